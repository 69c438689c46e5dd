package machineconfig

import (
	"context"
	"time"

	"daytwo.talos/internal/base/finding"
	"daytwo.talos/internal/base/progress"
	"daytwo.talos/internal/cluster"
	"daytwo.talos/internal/config/document"
)

// Editor returns a config with a change made to it. It is called for the active
// config and again for a staged one, and must change nothing a second time.
type Editor func(*document.Config) (*document.Config, error)

// EditOptions describe a small change that needs no reboot.
type EditOptions struct {
	// Action names the step, as in "set the kubelet image".
	Action string
	Edit   Editor
	// Check has the node judge the change, and writes nothing.
	Check bool
	// Guard, if set, runs before every send. It proves that the lock is still ours.
	Guard func() error
}

// DefaultTryTimeout is how long a config stays on trial, and how long someone else's is waited for.
const DefaultTryTimeout = 90 * time.Second

// Edit makes one change to a node's active config, and the same to a staged one.
// It is safe to repeat, and returns what differs in the active config. The change
// counts as a live one, so a whole config that would undo it raises config_drift.
func Edit(ctx context.Context, cl *cluster.Cluster, tracker *progress.Tracker, member cluster.Member, opts EditOptions) ([]document.Change, error) {
	node := NewWriter(member.Name, cl.Talos.Node(member.Address), tracker)
	node.Guard = opts.Guard

	current, wanted, err := readEdited(ctx, node, opts)
	if err != nil || wanted.HeldBy(current) {
		return nil, err
	}

	node.Hide(current, wanted)

	needsReboot, err := node.DryRun(ctx, current.Active, wanted.Active)
	if err != nil {
		return nil, err
	}

	if needsReboot {
		return nil, finding.Failf(RebootRequired, "%s would need a reboot to %s, so its config was not changed", member.Name, opts.Action)
	}

	changes := document.Diff(current.Active, wanted.Active)

	if opts.Check {
		tracker.MarkChanged()

		return changes, nil
	}

	defer tracker.Step(member.Name, opts.Action)()

	if err := OpenBaseline(ctx, cl, member).RecordIfNone(ctx, current.Next()); err != nil {
		tracker.Report(NotRecorded(member.Name, err))
	}

	return changes, node.Activate(ctx, current, wanted)
}

func readEdited(ctx context.Context, node *Writer, opts EditOptions) (current, wanted State, err error) {
	if current, err = Read(ctx, node.api); err != nil {
		return current, wanted, err
	}

	wanted, err = current.Edited(opts.Edit)

	// A trial that already has the change is an interrupted edit, or is no obstacle.
	if err != nil || !current.OnTrial || opts.Check || document.Equal(wanted.Active, current.Active) {
		return current, wanted, err
	}

	if current, err = node.AwaitTrial(ctx, current, DefaultTryTimeout); err != nil {
		return current, wanted, err
	}

	wanted, err = current.Edited(opts.Edit)

	return current, wanted, err
}

// Edited is the state with a change made to both of its configs.
func (s State) Edited(edit Editor) (wanted State, err error) {
	if wanted.Active, err = edit(s.Active); err != nil || s.Saved == nil {
		return wanted, err
	}

	if wanted.Saved, err = edit(s.Saved); err == nil && document.Equal(wanted.Saved, wanted.Active) {
		wanted.Saved = nil
	}

	return wanted, err
}

// HeldBy reports whether a node in the current state has both configs of s.
func (s State) HeldBy(current State) bool {
	return document.Equal(s.Active, current.Active) && document.Equal(s.Next(), current.Next())
}

// SetInstallImage keeps the config's install image in step with an upgrade,
// which never touches it. A config that names no image is left alone.
func SetInstallImage(ctx context.Context, cl *cluster.Cluster, tracker *progress.Tracker, member cluster.Member, image string, check bool) error {
	_, err := Edit(ctx, cl, tracker, member, EditOptions{
		Action: "set the install image to " + image,
		Check:  check,
		Edit: func(config *document.Config) (*document.Config, error) {
			if InstallImage.Get(config) == "" {
				return config, nil
			}

			return InstallImage.Set(config, image)
		},
	})

	return err
}
