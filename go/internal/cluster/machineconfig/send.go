package machineconfig

import (
	"context"
	"errors"
	"fmt"
	"strings"
	"time"

	"github.com/siderolabs/talos/pkg/machinery/client"
	"google.golang.org/grpc/codes"

	"daytwo.talos/internal/base/finding"
	"daytwo.talos/internal/base/progress"
	"daytwo.talos/internal/base/wait"
	"daytwo.talos/internal/client/talos"
	"daytwo.talos/internal/config/document"
	"daytwo.talos/internal/config/validate"
)

const (
	// maxDryRuns bounds how often a node that gives no verdict is asked for one.
	maxDryRuns   = 3
	pollInterval = 500 * time.Millisecond
)

// Writer sends configs to one node. It never asks for a reboot, which Talos would make without a drain.
type Writer struct {
	// Guard, if set, runs before every send, beside the check that the node still has the expected configs.
	Guard func() error

	name    string
	api     talos.Node
	tracker *progress.Tracker
	// known are the configs whose secrets the node's messages may quote.
	known []*document.Config
}

// NewWriter addresses a node.
func NewWriter(name string, api talos.Node, tracker *progress.Tracker) *Writer {
	return &Writer{name: name, api: api, tracker: tracker}
}

// Read fetches the node's configs.
func (w *Writer) Read(ctx context.Context) (State, error) { return Read(ctx, w.api) }

// Hide keeps the secrets of these configs out of the node's messages.
func (w *Writer) Hide(states ...State) {
	for _, state := range states {
		w.known = append(w.known, state.Active, state.Next())
	}
}

// Scrub masks every secret that the writer has seen.
func (w *Writer) Scrub(text string) string { return document.Scrub(text, w.known...) }

// DryRun has the node judge a config.
func (w *Writer) DryRun(ctx context.Context, active, config *document.Config) (needsReboot bool, err error) {
	w.known = append(w.known, config)

	text, err := config.Bytes()
	if err != nil {
		return false, err
	}

	asked := 0

	stopped := wait.Until(ctx, pollInterval, 0, func(ctx context.Context) (bool, string, error) {
		err, asked = w.api.DryRunConfig(ctx, text), asked+1
		busy := talos.Transient(err) || client.StatusCode(err) == codes.FailedPrecondition

		return !busy || asked == maxDryRuns, w.name + " has not judged the config", nil
	})
	if stopped != nil {
		return false, stopped
	}

	switch code := client.StatusCode(err); {
	case code == codes.InvalidArgument && strings.HasPrefix(err.Error(), needsRebootText):
		return true, nil
	case code == codes.Internal && strings.HasPrefix(err.Error(), "runtime error: index out of range"):
		// Talos 1.12 panics while it writes some diffs, which is after it has found the config valid.
		return AsksForReboot(document.Diff(active, config)), nil
	default:
		return false, w.scrubbed(err)
	}
}

const needsRebootText = "this config change can't be applied in immediate mode"

// send makes one request. If its outcome is unknown, the error matches talos.ErrReplyLost.
func (w *Writer) send(ctx context.Context, config *document.Config, mode talos.ApplyMode, revertAfter time.Duration) error {
	w.known = append(w.known, config)

	data, err := config.Bytes()
	if err != nil {
		return err
	}

	warnings, err := w.api.ApplyConfig(ctx, data, mode, revertAfter)
	for _, warning := range warnings {
		w.tracker.Report(finding.Finding{Code: validate.Advice, Severity: finding.Warning, Node: w.name, Message: w.Scrub(warning)})
	}

	if err == nil || errors.Is(err, talos.ErrReplyLost) {
		w.tracker.MarkChanged()
	}

	return w.scrubbed(err)
}

// scrubbed replaces an error in the node's own words, which may quote the config.
func (w *Writer) scrubbed(err error) error {
	switch {
	case err == nil, errors.Is(err, talos.ErrReplyLost), finding.Reason(err) != finding.Unexpected:
		return err
	case client.StatusCode(err) == codes.InvalidArgument:
		return finding.Failf(validate.Invalid, "%s rejects the config: %s", w.name, document.Scrub(err.Error(), w.known...))
	default:
		return fmt.Errorf("%s did not take the config: %s", w.name, document.Scrub(err.Error(), w.known...))
	}
}

// ErrNotReadBack marks a config that was sent to a node which then did not answer.
var ErrNotReadBack = errors.New("it could not be read back")

// write sends a config to a node that is seen, before each send, to be in the expected state.
// Talos has no way to make a write depend on what was read, so this only narrows the time in which another's change is overwritten.
func (w *Writer) write(
	ctx context.Context, expected State, config *document.Config, mode talos.ApplyMode, revertAfter time.Duration, observe func(context.Context, talos.Reply) error,
) error {
	err := talos.GuardedWrite{
		Guard: func(ctx context.Context) error {
			if w.Guard != nil {
				if err := w.Guard(); err != nil {
					return err
				}
			}

			return w.Expect(ctx, expected)
		},
		Send:    func(ctx context.Context) error { return w.send(ctx, config, mode, revertAfter) },
		Observe: observe,
	}.Run(ctx)
	if errors.Is(err, talos.ErrNoEffect) {
		return finding.Failf(NotApplied, "%s does not hold the config that it was sent. Someone else may be changing it; run again in check mode to see what it has", w.name)
	}

	return err
}

// Expect fails as config_superseded unless the node holds the configs of the state.
func (w *Writer) Expect(ctx context.Context, expected State) error {
	now, err := w.Read(ctx)
	if err == nil && !expected.HeldBy(now) {
		return finding.Failf(Superseded, "the config of %s changed after this change was planned, and was left as it is. Run again", w.name)
	}

	return err
}

// writeAndRead writes a config, and returns the state in which it was seen to have arrived.
func (w *Writer) writeAndRead(
	ctx context.Context, expected State, config *document.Config, mode talos.ApplyMode, revertAfter time.Duration, arrived func(State) bool,
) (now State, err error) {
	err = w.write(ctx, expected, config, mode, revertAfter, func(ctx context.Context, _ talos.Reply) (err error) {
		switch now, err = w.Read(ctx); {
		case err != nil:
			return fmt.Errorf("the config was sent to %s, but %w: %w", w.name, ErrNotReadBack, err)
		case !arrived(now):
			return talos.ErrNoEffect
		default:
			return nil
		}
	})

	return now, err
}

// Try activates a config that the node will revert by itself. The caller must
// watch the node: a change that cuts it off may take the reply with it.
func (w *Writer) Try(ctx context.Context, current State, config *document.Config, revertAfter time.Duration) error {
	return w.write(ctx, current, config, talos.ApplyTry, revertAfter, func(ctx context.Context, reply talos.Reply) error {
		if reply == talos.Accepted {
			return nil
		}

		// A second trial would revert to the first, so only a node that is seen to be untouched gets another.
		if now, err := w.Read(ctx); err == nil && now.Revision == current.Revision {
			return talos.ErrNoEffect
		}

		return nil
	})
}

// Stage saves a config for the next boot, and returns the node's new state.
func (w *Writer) Stage(ctx context.Context, current State, config *document.Config) (State, error) {
	return w.writeAndRead(ctx, current, config, talos.ApplyStaged, 0, func(now State) bool {
		return !now.OnTrial && document.Equal(now.Next(), config)
	})
}

// Activate gives a node the wanted configs for good.
func (w *Writer) Activate(ctx context.Context, current, wanted State) (err error) {
	isActive := func(now State) bool { return document.Equal(now.Active, wanted.Active) }
	isDone := func(now State) bool { return !now.OnTrial && wanted.HeldBy(now) }

	if wanted.Saved == nil {
		_, err = w.writeAndRead(ctx, current, wanted.Active, talos.ApplyNoReboot, 0, isDone)

		return err
	}

	// An ordinary apply would overwrite the staged config, and a run killed before
	// it was staged again would lose it. A trial leaves it alone, and staging ends the trial.
	if !isActive(current) {
		const untilStaged = 24 * time.Hour

		if current, err = w.writeAndRead(ctx, current, wanted.Active, talos.ApplyTry, untilStaged, isActive); err != nil {
			return err
		}
	}

	_, err = w.writeAndRead(ctx, current, wanted.Saved, talos.ApplyStaged, 0, isDone)

	return err
}

// AwaitTrial waits for someone's trial to end, since any write would cancel its
// revert. If the operator accepts that, it returns the state as it is.
func (w *Writer) AwaitTrial(ctx context.Context, current State, timeout time.Duration) (State, error) {
	obstacle := TrialFinding(w.name, finding.Blocker)

	if w.tracker.Policy.Blocks(obstacle) {
		defer w.tracker.Step(w.name, "wait for a config on trial to revert")()

		var now State

		err := wait.Until(ctx, pollInterval, timeout, func(ctx context.Context) (_ bool, _ string, err error) {
			now, err = w.Read(ctx)

			return !now.OnTrial || now.Revision != current.Revision, "a config is on trial", err
		})
		if _, timedOut := errors.AsType[*wait.Error](err); !timedOut {
			now.OnTrial = false

			return now, err
		}
	}

	return current, w.tracker.Judge("The config of "+w.name+" was not changed.", obstacle)
}

// TrialFinding says that a node runs a config on trial.
func TrialFinding(node string, severity finding.Severity) finding.Finding {
	return finding.Finding{
		Code: OnTrial, Severity: severity, Node: node,
		Message: "its active config was applied in try mode and is not saved; another change would cancel the revert",
		Remedy:  "Wait until it is confirmed or has reverted, or accept: [config_on_trial].",
	}
}
