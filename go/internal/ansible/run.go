package ansible

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"io"
	"reflect"
	"strings"
	"time"

	"daytwo.talos/internal/base/finding"
	"daytwo.talos/internal/base/parallel"
	"daytwo.talos/internal/base/progress"
	"daytwo.talos/internal/base/text"
	"daytwo.talos/internal/base/wait"
)

// Runner runs modules.
type Runner struct {
	Modules Registry
	// Version is that of the collection that the binary was built from.
	Version string
	// Program is the name that the binary was started under.
	Program string
	// Progress receives live progress, if the arguments ask for it.
	Progress io.Writer
	// Grace is how long a module may clean up after its context ends. Zero means 45 seconds.
	Grace time.Duration
}

const (
	defaultGrace = 45 * time.Second
	// progressPrefix tells progress from a crash report, which shares the stream.
	progressPrefix = "progress: "
	longestLine    = 500
)

// Run runs the module that the input names, and returns the result whatever happens.
func (r Runner) Run(ctx context.Context, input []byte) map[string]any {
	call := &Call{Tracker: &progress.Tracker{}}

	var own any

	req, failure := parseRequest(input)
	if failure == nil {
		call.Caller, call.HookOf = req.Caller, req.HookOf
		failure = finding.Recover(func() (err error) {
			own, err = r.dispatch(ctx, req, call)

			return err
		})
	}

	var result map[string]any

	if err := finding.Recover(func() (err error) {
		result, err = call.result(req, own, failure)

		return err
	}); err != nil {
		result = failedResult(errors.New(call.secrets.mask(errors.Join(failure, err).Error())))
		result["changed"] = call.Tracker.Changed()
	}

	return result
}

func failedResult(err error) map[string]any {
	return map[string]any{
		"failed": true, "changed": false, "findings": []any{}, "steps": []any{},
		"reason": string(finding.Reason(err)), "msg": finding.Shorten(err.Error(), longestMsg),
	}
}

func (r Runner) dispatch(ctx context.Context, req request, call *Call) (any, error) {
	if req.Version != "" && req.Version != r.Version {
		return nil, finding.Failf(binaryMismatch,
			"%s is version %s, but the collection is version %s, so nothing was done. Replace the binary with one of version %[3]s, or remove it.",
			r.Program, r.Version, req.Version)
	}

	module, err := req.module(r.Modules, r.Program)
	if err != nil {
		return nil, err
	}

	own := reflect.New(module.Result).Interface()

	opts, err := req.options(module, call)
	if err != nil {
		return own, err
	}

	call.Check = req.Check

	if holder, ok := opts.(policyHolder); ok {
		call.Tracker.Policy = holder.policy()
	}

	ctx, cancel := parallel.WithCancel(ctx)
	defer cancel(nil)

	if req.Progress {
		parallel.Go(ctx, func() { cancelWhenOrphaned(ctx, cancel) })

		if !req.NoLog {
			call.Tracker.Say, call.Tracker.Brief = r.sayer(call, cancel), req.Brief

			parallel.Go(ctx, func() { call.Tracker.Remind(ctx) })
		}
	}

	// A variable of its own, since the goroutines above read ctx.
	work := ctx

	if timeout := deadlineOf(opts, call.given); timeout > 0 {
		var stop context.CancelFunc

		work, stop = wait.WithTimeout(ctx, timeout)
		defer stop()
	}

	return r.await(work, own, func() error { return module.run(work, call, opts, own) })
}

func (r Runner) sayer(call *Call, cancel context.CancelCauseFunc) func(string) {
	return func(said string) {
		for line := range strings.Lines(text.Printable(call.secrets.mask(said))) {
			line = finding.Shorten(strings.TrimRight(line, "\r\n"), longestLine)

			if _, err := fmt.Fprintln(r.Progress, progressPrefix+line); err != nil {
				cancel(errOrphaned)
			}
		}
	}
}

// await gives up on work that outlives its context by more than the grace period.
// The module's own result is then withheld, since the work may still be writing it.
func (r Runner) await(ctx context.Context, own any, work func() error) (any, error) {
	done := make(chan error, 1)

	go func() { done <- finding.Recover(work) }()

	select {
	case err := <-done:
		return own, explain(ctx, err)
	case <-ctx.Done():
	}

	grace := cmp.Or(r.Grace, defaultGrace)

	select {
	case err := <-done:
		return own, explain(ctx, err)
	case <-time.After(grace):
		return nil, explain(ctx, fmt.Errorf("the work was abandoned %s later, still running. Run it again to see where it stands", grace))
	}
}

// explain blames a failure on the context's end, which libraries report in many ways of their own.
func explain(ctx context.Context, err error) error {
	_, hasReason := errors.AsType[*finding.Failure](err)

	switch {
	case finding.IsPanic(context.Cause(ctx)):
		return errors.Join(context.Cause(ctx), err)
	case err == nil || ctx.Err() == nil:
		return err
	case errors.Is(ctx.Err(), context.Canceled):
		return finding.Failf(finding.Interrupted, "Interrupted (%v): %w", context.Cause(ctx), err)
	case hasReason:
		return err
	default:
		return finding.Failf(finding.Timeout, "The timeout ran out: %w", err)
	}
}
