// Package machineconfig reads and changes the configs of running nodes.
package machineconfig

import (
	"context"
	"time"

	"github.com/cosi-project/runtime/pkg/resource"
	"github.com/cosi-project/runtime/pkg/state"
	"github.com/siderolabs/talos/pkg/machinery/client"
	configres "github.com/siderolabs/talos/pkg/machinery/resources/config"
	"google.golang.org/grpc/codes"

	"daytwo.talos/internal/base/finding"
	"daytwo.talos/internal/base/version"
	"daytwo.talos/internal/client/talos"
	"daytwo.talos/internal/config/document"
)

// State is the configs that a node holds.
type State struct {
	// Active is the config that it runs.
	Active *document.Config
	// Saved is the config that it would boot with, or nil if that is Active.
	// It is a staged config, unless OnTrial is set.
	Saved *document.Config
	// OnTrial says that Active seems to have been applied in try mode, and may still revert.
	OnTrial bool
	// Talos is the node's version.
	Talos version.Version
	// Revision counts the changes of Active since the node booted.
	Revision uint64
}

// Next is the config that the node would boot with.
func (s State) Next() *document.Config {
	if s.Saved != nil {
		return s.Saved
	}

	return s.Active
}

// Staged reports whether another config waits for the next boot.
func (s State) Staged() bool {
	return s.Saved != nil && !s.OnTrial
}

// held is one of a node's two configs, and when it was last set.
type held struct {
	config   *document.Config
	set      time.Time
	revision uint64
}

// Read fetches a node's configs as text, so it works on any Talos version. It needs os:admin.
func Read(ctx context.Context, node talos.Node) (State, error) {
	release, err := node.Release(ctx)
	if err != nil {
		return State{}, err
	}

	active, err := readResource(ctx, node, configres.ActiveID)
	if err != nil {
		return State{}, err
	}

	if active.config == nil {
		return State{}, finding.Failf(Unconfigured, "%s has no machine config", node.Address())
	}

	var saved held

	if before(release.Version, 10) {
		saved, err = readSavedFile(ctx, node)
	} else {
		saved, err = readResource(ctx, node, configres.PersistentID)
	}

	current := stateOf(active, saved, time.Now())
	current.Talos = release.Version

	return current, err
}

func before(talosVersion version.Version, minor int) bool {
	return talosVersion.Major == 1 && talosVersion.Minor < minor
}

// longestTrial is how long an unsaved config is believed to be on trial. After
// that its revert was cancelled, which leaves the node just as staging would.
const longestTrial = 15 * time.Minute

// stateOf tells a trial from a staged config, which Talos does not, by which config was set last.
func stateOf(active, saved held, now time.Time) State {
	current := State{Active: active.config, Revision: active.revision}
	recent := active.revision > 1 && now.Sub(active.set) < longestTrial

	switch {
	case saved.config == nil:
		// Nothing has been saved since boot, so each revision is a trial or its revert.
		current.OnTrial = recent && active.revision%2 == 0
	case !document.Equal(active.config, saved.config):
		current.Saved, current.OnTrial = saved.config, recent && active.set.After(saved.set)
	}

	return current
}

func readResource(ctx context.Context, node talos.Node, id resource.ID) (found held, err error) {
	err = node.Read(ctx, func(ctx context.Context, api *client.Client) error {
		pointer := resource.NewMetadata(configres.NamespaceName, configres.MachineConfigType, id, resource.VersionUndefined)

		got, err := api.COSI.Get(ctx, pointer, state.WithGetUnmarshalOptions(state.WithSkipProtobufUnmarshal()))
		if state.IsNotFoundError(err) {
			return nil
		}

		if err != nil {
			return err
		}

		text, err := talos.ConfigText(got)
		if err != nil {
			return err
		}

		found = held{set: got.Metadata().Updated(), revision: got.Metadata().Version().Value()}
		found.config, err = document.FromNode(document.Source{Name: "the config of " + node.Address(), Data: text})

		return err
	})

	return found, err
}

// readSavedFile is for Talos before 1.10, which has no resource for the saved config.
func readSavedFile(ctx context.Context, node talos.Node) (held, error) {
	const (
		path         = "/system/state/config.yaml"
		largestReply = 32 << 20
	)

	text, err := node.File(ctx, path, largestReply)
	if client.StatusCode(err) == codes.NotFound {
		return held{}, nil
	}

	if err != nil {
		return held{}, err
	}

	var saved held

	if saved.config, err = document.FromNode(document.Source{Name: "the saved config of " + node.Address(), Data: text}); err != nil {
		return held{}, err
	}

	modified, err := node.FileModified(ctx, path)
	// The time is cut to whole seconds. A tie goes to the file.
	saved.set = modified.Add(time.Second)

	return saved, err
}

// ExplainSilence improves on the error of a node that does not answer because it has no config.
func ExplainSilence(ctx context.Context, address string, err error) error {
	if talos.InMaintenance(ctx, address) {
		return finding.Failf(Unconfigured, "%s is in maintenance mode. To give it its first config, use talos_config with maintenance: true", address)
	}

	return err
}
