package talos

import (
	"context"
	"errors"
	"fmt"
	"time"

	"github.com/cosi-project/runtime/pkg/resource"
	"github.com/cosi-project/runtime/pkg/resource/protobuf"
	"github.com/siderolabs/talos/pkg/machinery/api/machine"
	configpb "github.com/siderolabs/talos/pkg/machinery/api/resource/config"
	"github.com/siderolabs/talos/pkg/machinery/client"
	"google.golang.org/protobuf/proto"
	"google.golang.org/protobuf/types/known/durationpb"
)

const applyTimeout = 30 * time.Second

// ApplyMode is how a node takes a config.
type ApplyMode = machine.ApplyConfigurationRequest_Mode

// The modes that never reboot. Talos's zero value, and AUTO, reboot without a drain.
const (
	ApplyNoReboot = machine.ApplyConfigurationRequest_NO_REBOOT
	ApplyStaged   = machine.ApplyConfigurationRequest_STAGED
	ApplyTry      = machine.ApplyConfigurationRequest_TRY
)

// ApplyConfig sends a config at most once, and returns the node's warnings. RevertAfter is for ApplyTry.
// Warnings and errors are in the node's own words, and may quote secrets.
func (n Node) ApplyConfig(ctx context.Context, data []byte, mode ApplyMode, revertAfter time.Duration) (warnings []string, err error) {
	request := &machine.ApplyConfigurationRequest{Data: data, Mode: mode, TryModeTimeout: durationpb.New(revertAfter)}

	err = n.Write(ctx, applyTimeout, func(ctx context.Context, api *client.Client) error {
		reply, err := api.MachineClient.ApplyConfiguration(ctx, request)
		for _, message := range reply.GetMessages() {
			warnings = append(warnings, message.GetWarnings()...)
		}

		return err
	})

	return warnings, err
}

// DryRunConfig has the node judge a config. It asks in try mode, since a dry run in
// any other cancels the revert of a config that someone is trying.
func (n Node) DryRunConfig(ctx context.Context, data []byte) error {
	request := &machine.ApplyConfigurationRequest{Data: data, Mode: ApplyTry, TryModeTimeout: durationpb.New(time.Minute), DryRun: true}

	return n.ReadWithin(ctx, applyTimeout, func(ctx context.Context, api *client.Client) error {
		_, err := api.MachineClient.ApplyConfiguration(ctx, request)

		return err
	})
}

// FileModified is when a file on the node was last written, cut to whole seconds.
func (n Node) FileModified(ctx context.Context, path string) (modified time.Time, err error) {
	err = n.Read(ctx, func(ctx context.Context, api *client.Client) error {
		stream, err := api.MachineClient.List(ctx, &machine.ListRequest{Root: path})
		if err != nil {
			return err
		}

		return Receive(stream, func(file *machine.FileInfo) error {
			modified = time.Unix(file.GetModified(), 0)

			return nil
		})
	})

	return modified, err
}

// ConfigText is the text of a machine config that was read without being decoded.
func ConfigText(got resource.Resource) ([]byte, error) {
	raw, ok := got.(*protobuf.Resource)
	if !ok {
		return nil, fmt.Errorf("the machine config came as a %T", got)
	}

	wire, err := raw.Marshal()
	if err != nil {
		return nil, err
	}

	var spec configpb.MachineConfigSpec
	if proto.Unmarshal(wire.GetSpec().GetProtoSpec(), &spec) != nil {
		return nil, errors.New("the machine config resource cannot be decoded")
	}

	return spec.GetYamlMarshalled(), nil
}
