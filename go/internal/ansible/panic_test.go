package ansible_test

import (
	"context"
	"testing"

	"github.com/stretchr/testify/assert"

	"daytwo.talos/internal/ansible"
	"daytwo.talos/internal/base/finding"
	"daytwo.talos/internal/base/parallel"
)

func explode() error { panic("boom") }

func TestAPanicInAnyGoroutineGivesTheSameResult(t *testing.T) {
	for name, work := range map[string]func(ctx context.Context) error{
		"the module's own": func(context.Context) error { return explode() },
		"one of a group, whose errors are passed over": func(context.Context) error {
			var group parallel.Group

			group.Go(explode)
			_ = group.Wait()

			return nil
		},
		"one that nobody waits for": func(ctx context.Context) error {
			parallel.Go(ctx, func() { _ = explode() })
			<-ctx.Done()

			return ctx.Err()
		},
	} {
		t.Run(name, func(t *testing.T) {
			out := runner(func(ctx context.Context, call *ansible.Call, _ *options, _ *result) error {
				call.Tracker.MarkChanged()
				call.Tracker.Report(finding.Finding{Code: finding.Timeout, Severity: finding.Warning, Message: "seen before."})

				return work(ctx)
			}).Run(t.Context(), []byte(`{}`))

			assert.Equal(t, true, out["changed"])
			assert.Equal(t, "error", out["reason"])
			assert.Len(t, out["findings"], 1)
			assert.Regexp(t, `(?s)^This is a bug.*panic: boom.*explode`, out["msg"])
		})
	}
}
