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
	// attempts bounds how often a request is made whose answer was lost.
	attempts     = 3
	pollInterval = 500 * time.Millisecond
)

// Writer sends configs to one node. It never asks for a reboot, which Talos would make without a drain.
type Writer struct {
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

	for range attempts {
		err = w.api.DryRunConfig(ctx, text)
		if !talos.Transient(err) || !wait.Pause(ctx, pollInterval) {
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
		return false, w.scrubbed(err)
	}
}

const needsRebootText = "this config change can't be applied in immediate mode"

// Send makes one request. If its outcome is unknown, the error matches talos.ErrReplyLost.
func (w *Writer) Send(ctx context.Context, config *document.Config, mode talos.ApplyMode, revertAfter time.Duration) error {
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

// sendUntil sends a config and observes the result. It sends again only if a
// lost request is seen to have had no effect.
func (w *Writer) sendUntil(
	ctx context.Context, config *document.Config, mode talos.ApplyMode, revertAfter time.Duration, arrived func(State) bool,
) error {
	for range attempts {
		sendErr := w.Send(ctx, config, mode, revertAfter)
		if sendErr != nil && !errors.Is(sendErr, talos.ErrReplyLost) {
			return sendErr
		}

		current, err := Read(ctx, w.api)
		if err != nil {
			return fmt.Errorf("the config was sent to %s, but %w: %w", w.name, ErrNotReadBack, err)
		}

		if arrived(current) {
			return nil
		}

		if sendErr == nil {
			break
		}
	}

	return finding.Failf(NotApplied, "%s does not hold the config that it was sent. Someone else may be changing it; run again in check mode to see what it has", w.name)
}

// Stage saves a config for the next boot.
func (w *Writer) Stage(ctx context.Context, config *document.Config) error {
	return w.sendUntil(ctx, config, talos.ApplyStaged, 0, func(current State) bool {
		return !current.OnTrial && document.Equal(current.Next(), config)
	})
}

// Activate makes a config the active one for good, with next, if it is not nil, staged after it.
func (w *Writer) Activate(ctx context.Context, current State, active, next *document.Config) error {
	if next == nil {
		return w.sendUntil(ctx, active, talos.ApplyNoReboot, 0, func(now State) bool {
			return !now.OnTrial && now.Saved == nil && document.Equal(now.Active, active)
		})
	}

	// An ordinary apply would overwrite the staged config, and a run killed before
	// it was staged again would lose it. A trial leaves it alone, and staging ends the trial.
	if !document.Equal(current.Active, active) {
		const untilStaged = 24 * time.Hour

		err := w.sendUntil(ctx, active, talos.ApplyTry, untilStaged, func(now State) bool { return document.Equal(now.Active, active) })
		if err != nil {
			return err
		}
	}

	return w.sendUntil(ctx, next, talos.ApplyStaged, 0, func(now State) bool {
		return !now.OnTrial && document.Equal(now.Active, active) && document.Equal(now.Next(), next)
	})
}

// AwaitTrial waits for someone's trial to end, since any write would cancel its
// revert. If the operator accepts that, it returns the state as it is.
func (w *Writer) AwaitTrial(ctx context.Context, current State, patience time.Duration) (State, error) {
	obstacle := TrialFinding(w.name, finding.Blocker)

	if len(finding.Blockers(w.tracker.Policy.Apply([]finding.Finding{obstacle}))) > 0 {
		defer w.tracker.Step(w.name, "wait for a config on trial to revert")()

		for deadline := time.Now().Add(patience); time.Now().Before(deadline) && wait.Pause(ctx, pollInterval); {
			now, err := Read(ctx, w.api)
			if err == nil && (!now.OnTrial || now.Revision != current.Revision) {
				now.OnTrial = false

				return now, nil
			}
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
