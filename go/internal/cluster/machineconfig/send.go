package machineconfig

import (
	"context"
	"errors"
	"fmt"
	"strings"
	"time"

	"github.com/siderolabs/talos/pkg/machinery/api/machine"
	"github.com/siderolabs/talos/pkg/machinery/client"
	"google.golang.org/grpc/codes"
	"google.golang.org/protobuf/types/known/durationpb"

	"daytwo.talos/internal/base/finding"
	"daytwo.talos/internal/base/progress"
	"daytwo.talos/internal/base/wait"
	"daytwo.talos/internal/client/talos"
	"daytwo.talos/internal/config/document"
	"daytwo.talos/internal/config/validate"
)

const (
	sendTimeout = 30 * time.Second
	// attempts bounds how often a request is made whose answer was lost.
	attempts  = 3
	pollPause = 500 * time.Millisecond
)

// target is one node's config API. It never sends AUTO or REBOOT, which reboot without a drain.
type target struct {
	name    string
	api     talos.Node
	tracker *progress.Tracker
	// known are the configs whose secrets the node's messages may quote.
	known []*document.Config
}

// dryRun has the node judge a config. It asks in try mode, since a dry run in
// any other cancels the revert of a config that someone is trying.
func (t *target) dryRun(ctx context.Context, active, config *document.Config) (needsReboot bool, err error) {
	request, err := t.request(config, machine.ApplyConfigurationRequest_TRY, time.Minute)
	if err != nil {
		return false, err
	}

	request.DryRun = true

	for range attempts {
		err = t.api.ReadWithin(ctx, sendTimeout, func(ctx context.Context, api *client.Client) error {
			_, err := api.MachineClient.ApplyConfiguration(ctx, request)

			return err
		})

		if !talos.Transient(err) || !wait.Pause(ctx, pollPause) {
			break
		}
	}

	switch code := client.StatusCode(err); {
	case code == codes.InvalidArgument && strings.HasPrefix(err.Error(), needsRebootText):
		return true, nil
	case code == codes.Internal && strings.HasPrefix(err.Error(), "runtime error: index out of range"):
		// Talos 1.12 panics while it writes some diffs, which is after it has found the config valid.
		return AsksForReboot(document.Diff(active, config)), nil
	default:
		return false, t.scrubbed(err)
	}
}

const needsRebootText = "this config change can't be applied in immediate mode"

func (t *target) request(config *document.Config, mode machine.ApplyConfigurationRequest_Mode, revertAfter time.Duration) (*machine.ApplyConfigurationRequest, error) {
	t.known = append(t.known, config)
	data, err := config.Bytes()

	return &machine.ApplyConfigurationRequest{Data: data, Mode: mode, TryModeTimeout: durationpb.New(revertAfter)}, err
}

func (t *target) send(ctx context.Context, config *document.Config, mode machine.ApplyConfigurationRequest_Mode, revertAfter time.Duration) error {
	request, err := t.request(config, mode, revertAfter)
	if err != nil {
		return err
	}

	err = t.api.Write(ctx, sendTimeout, func(ctx context.Context, api *client.Client) error {
		reply, err := api.MachineClient.ApplyConfiguration(ctx, request)
		t.reportWarnings(reply)

		return err
	})

	if err == nil || errors.Is(err, talos.ErrReplyLost) {
		t.tracker.MarkChanged()
	}

	return t.scrubbed(err)
}

func (t *target) reportWarnings(reply *machine.ApplyConfigurationResponse) {
	for _, message := range reply.GetMessages() {
		for _, warning := range message.GetWarnings() {
			t.tracker.Report(finding.Finding{Code: validate.Advice, Severity: finding.Warning, Node: t.name, Message: document.Scrub(warning, t.known...)})
		}
	}
}

// scrubbed replaces an error in the node's own words, which may quote the config.
func (t *target) scrubbed(err error) error {
	switch {
	case err == nil, errors.Is(err, talos.ErrReplyLost), finding.Reason(err) != finding.Unexpected:
		return err
	case client.StatusCode(err) == codes.InvalidArgument:
		return finding.Failf(validate.Invalid, "%s rejects the config: %s", t.name, document.Scrub(err.Error(), t.known...))
	default:
		return fmt.Errorf("%s did not take the config: %s", t.name, document.Scrub(err.Error(), t.known...))
	}
}

var errNotReadBack = errors.New("it could not be read back")

// sendUntil sends a config and observes the result. It sends again only if a
// lost request is seen to have had no effect.
func (t *target) sendUntil(
	ctx context.Context, config *document.Config, mode machine.ApplyConfigurationRequest_Mode, revertAfter time.Duration, arrived func(State) bool,
) error {
	for range attempts {
		sendErr := t.send(ctx, config, mode, revertAfter)
		if sendErr != nil && !errors.Is(sendErr, talos.ErrReplyLost) {
			return sendErr
		}

		current, err := Read(ctx, t.api)
		if err != nil {
			return fmt.Errorf("the config was sent to %s, but %w: %w", t.name, errNotReadBack, err)
		}

		if arrived(current) {
			return nil
		}

		if sendErr == nil {
			break
		}
	}

	return finding.Failf(NotApplied, "%s does not hold the config that it was sent. Someone else may be changing it; run again in check mode to see what it has", t.name)
}

// stage saves a config for the next boot.
func (t *target) stage(ctx context.Context, config *document.Config) error {
	return t.sendUntil(ctx, config, machine.ApplyConfigurationRequest_STAGED, 0, func(current State) bool {
		return !current.OnTrial && document.Equal(current.Next(), config)
	})
}

// activate makes a config the active one for good, with next, if it is not nil, staged after it.
func (t *target) activate(ctx context.Context, current State, active, next *document.Config) error {
	if next == nil {
		return t.sendUntil(ctx, active, machine.ApplyConfigurationRequest_NO_REBOOT, 0, func(now State) bool {
			return !now.OnTrial && now.Saved == nil && document.Equal(now.Active, active)
		})
	}

	// An ordinary apply would overwrite the staged config, and a run killed before
	// it was staged again would lose it. A trial leaves it alone, and staging ends the trial.
	if !document.Equal(current.Active, active) {
		const untilStaged = 24 * time.Hour

		err := t.sendUntil(ctx, active, machine.ApplyConfigurationRequest_TRY, untilStaged, func(now State) bool { return document.Equal(now.Active, active) })
		if err != nil {
			return err
		}
	}

	return t.sendUntil(ctx, next, machine.ApplyConfigurationRequest_STAGED, 0, func(now State) bool {
		return !now.OnTrial && document.Equal(now.Active, active) && document.Equal(now.Next(), next)
	})
}

// awaitTrial waits for someone's trial to end, since any write would cancel its
// revert. If the operator accepts that, it returns the state as it is.
func (t *target) awaitTrial(ctx context.Context, current State, patience time.Duration) (State, error) {
	obstacle := trialFinding(t.name, finding.Blocker)

	if len(finding.Blockers(t.tracker.Policy.Apply([]finding.Finding{obstacle}))) > 0 {
		defer t.tracker.Step(t.name, "wait for a config on trial to revert")()

		for deadline := time.Now().Add(patience); time.Now().Before(deadline) && wait.Pause(ctx, pollPause); {
			now, err := Read(ctx, t.api)
			if err == nil && (!now.OnTrial || now.revision != current.revision) {
				now.OnTrial = false

				return now, nil
			}
		}
	}

	return current, t.tracker.Judge("The config of "+t.name+" was not changed.", obstacle)
}

func trialFinding(node string, severity finding.Severity) finding.Finding {
	return finding.Finding{
		Code: OnTrial, Severity: severity, Node: node,
		Message: "its active config was applied in try mode and is not saved; another change would cancel the revert",
		Remedy:  "Wait until it is confirmed or has reverted, or accept: [config_on_trial].",
	}
}
