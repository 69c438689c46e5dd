package main

import (
	"context"
	"errors"
	"strings"
	"time"

	"github.com/siderolabs/talos/pkg/machinery/api/machine"
	"github.com/siderolabs/talos/pkg/machinery/resources/config"
	"google.golang.org/grpc/codes"
	"google.golang.org/grpc/status"
	"google.golang.org/protobuf/types/known/durationpb"

	"daytwo.talos/internal/base/wait"
)

const (
	// comment changes a config's bytes, and nothing that it means.
	comment   = "# conformance\n"
	trialTime = 3 * time.Second
	// missingImage has a tag that Sidero will not publish.
	missingImage = "ghcr.io/siderolabs/installer:v1.99.0"

	auto     = machine.ApplyConfigurationRequest_AUTO
	noReboot = machine.ApplyConfigurationRequest_NO_REBOOT
	staged   = machine.ApplyConfigurationRequest_STAGED
	trial    = machine.ApplyConfigurationRequest_TRY
)

// configWrites include dry runs, since one can keep somebody's trial from being reverted.
var configWrites = []assumption{
	{"A dry run of the active config finds no changes, and one of a broken config is InvalidArgument.", oneNode, withConfig(answersDryRuns)},
	{"A node keeps the exact bytes of the config that it is given.", oneNode, withConfig(func(ctx context.Context, n *node, active string) error {
		return n.applyAndSee(ctx, noReboot, comment+active, config.ActiveID)
	})},
	{"A config applied in try mode is reverted after its timeout.", oneNode, withConfig(revertsATrial)},
	{"A dry run in another mode cancels that revert.", oneNode, withConfig(keepsATrialAfterADryRun)},
	{"From 1.10 a staged config shows as `persistent`, and the next apply overwrites it.", oneNode, from(10, withConfig(overwritesAStagedConfig))},
}

var otherWrites = []assumption{
	{"The pull of an image that does not exist is NotFound.", oneNode, func(ctx context.Context, n *node) error {
		return expectCode(n.pull(ctx, missingImage), codes.NotFound)
	}},
	{"When the etcd leader forfeits, another member leads.", controlPlanes, handsOverLeadership},
	{"A member can be defragmented, and answers afterwards.", oneControlPlane, func(ctx context.Context, n *node) error {
		return errors.Join(errorOf(n.api.MachineClient.EtcdDefragment(ctx, empty)), errorOf(n.etcdStatus(ctx)))
	}},
	{"After Reboot a node has a new boot ID, and becomes running and ready.", oneNode, onDisk(func(ctx context.Context, n *node) error {
		return n.restartsInto(ctx, n.version, n.reboot)
	})},
}

// withConfig gives an attempt the active config, and applies that again afterwards.
func withConfig(try func(ctx context.Context, n *node, active string) error) func(context.Context, *node) error {
	return func(ctx context.Context, n *node) error {
		active, err := n.config(ctx, config.ActiveID)
		if err != nil {
			return err
		}
		err = try(ctx, n, active)
		ctx, cancel := context.WithTimeout(context.WithoutCancel(ctx), callTimeout)
		defer cancel()
		return errors.Join(err, n.applyAndSee(ctx, noReboot, active, config.ActiveID))
	}
}

// apply keeps only the code of a refusal, whose text can hold keys.
func (n *node) apply(ctx context.Context, mode machine.ApplyConfigurationRequest_Mode, text string, dryRun bool) (details string, err error) {
	reply, err := n.api.MachineClient.ApplyConfiguration(ctx,
		&machine.ApplyConfigurationRequest{Data: []byte(text), Mode: mode, DryRun: dryRun, TryModeTimeout: durationpb.New(trialTime)})
	if err != nil {
		return "", status.Errorf(status.Code(err), "a config in mode %s was refused", mode)
	}
	for _, message := range reply.GetMessages() {
		details += message.GetModeDetails()
	}
	return details, nil
}

func (n *node) checkConfig(ctx context.Context, id, want string) error {
	got, err := n.config(ctx, id)
	if err != nil {
		return err
	}
	return expect(got == want, "the config %s has other bytes", id)
}

func (n *node) applyAndSee(ctx context.Context, mode machine.ApplyConfigurationRequest_Mode, text, id string) error {
	if _, err := n.apply(ctx, mode, text, false); err != nil {
		return err
	}
	return n.awaitConfig(ctx, id, text)
}

func (n *node) awaitConfig(ctx context.Context, id, want string) error {
	ctx, cancel := context.WithTimeout(ctx, time.Minute)
	defer cancel()
	return eventually(ctx, func(ctx context.Context) error { return n.checkConfig(ctx, id, want) })
}

func answersDryRuns(ctx context.Context, n *node, active string) error {
	details, err := n.apply(ctx, auto, active, true)
	if err != nil {
		return err
	}
	return errors.Join(
		expect(strings.Contains(details, "No changes."), "the dry run does not say that nothing changes"),
		expectCode(errorOf(n.apply(ctx, auto, "machine: [", true)), codes.InvalidArgument))
}

func revertsATrial(ctx context.Context, n *node, active string) error {
	if err := n.applyAndSee(ctx, trial, comment+active, config.ActiveID); err != nil {
		return err
	}
	return n.awaitConfig(ctx, config.ActiveID, active)
}

func keepsATrialAfterADryRun(ctx context.Context, n *node, active string) error {
	if _, err := n.apply(ctx, trial, comment+active, false); err != nil {
		return err
	}
	if _, err := n.apply(ctx, auto, active, true); err != nil {
		return err
	}
	wait.Pause(ctx, trialTime+time.Second)
	return n.checkConfig(ctx, config.ActiveID, comment+active)
}

func overwritesAStagedConfig(ctx context.Context, n *node, active string) error {
	if err := n.applyAndSee(ctx, staged, comment+active, config.PersistentID); err != nil {
		return err
	}
	if err := n.checkConfig(ctx, config.ActiveID, active); err != nil {
		return err
	}
	return n.applyAndSee(ctx, noReboot, active, config.PersistentID)
}

func (n *node) pull(ctx context.Context, image string) error {
	if n.version.Minor >= 13 {
		return discard(n.api.ImageClient.Pull(ctx, &machine.ImageServicePullRequest{Containerd: systemImages, ImageRef: image}))
	}
	return errorOf(n.api.MachineClient.ImagePull(ctx, &machine.ImagePullRequest{Namespace: systemImages.GetNamespace(), Reference: image}))
}

func handsOverLeadership(ctx context.Context, n *node) error {
	before, err := n.etcdStatus(ctx)
	if err != nil {
		return err
	}
	if before.GetLeader() != before.GetMemberId() || len(controlPlanes(n.cluster)) == 1 {
		return skipError("it needs a second member")
	}
	if _, err := n.api.MachineClient.EtcdForfeitLeadership(ctx, &machine.EtcdForfeitLeadershipRequest{}); err != nil {
		return err
	}
	return eventually(ctx, func(ctx context.Context) error {
		now, err := n.etcdStatus(ctx)
		return errors.Join(err, expect(now.GetLeader() != 0 && now.GetLeader() != before.GetLeader(), "no other member leads"))
	})
}
