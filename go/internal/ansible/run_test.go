package ansible_test

import (
	"context"
	"encoding/base64"
	"errors"
	"fmt"
	"io"
	"math"
	"strings"
	"testing"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"daytwo.talos/internal/ansible"
	"daytwo.talos/internal/base/finding"
)

func TestModuleIsFoundByAnyOfItsNames(t *testing.T) {
	for name, test := range map[string]struct{ program, arguments string }{
		"our key outranks the launcher's name": {"bin", `{"_daytwo_module": "talos_test", "_ansible_module_name": "daytwo.talos.launch"}`},
		"Ansible's name may be qualified":      {"bin", `{"_ansible_module_name": "ansible.legacy.talos_test"}`},
		"Ansible renames its copy":             {"/tmp/x/AnsiballZ_talos_test", `{}`},
	} {
		t.Run(name, func(t *testing.T) {
			r := runner(idle)
			r.Program = test.program
			assert.Equal(t, false, r.Run(t.Context(), []byte(test.arguments))["failed"])
		})
	}
}

func TestBinaryOfAnotherVersionIsRefused(t *testing.T) {
	out := runner(idle).Run(t.Context(), []byte(`{"_daytwo_version": "1.1.0"}`))

	assert.Equal(t, "binary_mismatch", out["reason"])
	assert.Contains(t, out["msg"], "is version 1.0.0, but the collection is version 1.1.0")
}

func TestListsInResultsAreNeverNull(t *testing.T) {
	out := runner(func(_ context.Context, call *ansible.Call, _ *options, res *result) error {
		*res = result{ID: math.MaxUint64, ByName: map[string]member{"a": {}}, Extra: []member{{}}}

		call.Summarize("%d done", 2)

		return nil
	}).Run(t.Context(), []byte(`{}`))

	assert.Contains(t, toJSON(t, out), `"id":18446744073709551615`)
	assert.JSONEq(t, `{"changed": false, "failed": false, "msg": "2 done", "findings": [], "steps": [], "text": "", "id": 18446744073709551615,
		"members": [], "by_name": {"a": {"addresses": []}}, "extra": [{"addresses": []}]}`, toJSON(t, out))
}

func TestFailureKeepsWhatWasDone(t *testing.T) {
	for reason, fail := range map[string]func(*ansible.Call) error{
		"test_blocker": func(call *ansible.Call) error {
			return call.Tracker.Judge("No.", finding.Finding{Code: testBlocker, Severity: finding.Blocker})
		},
		"error":       func(*ansible.Call) error { panic("boom") },
		"unreachable": func(*ansible.Call) error { return finding.Failf(finding.Unreachable, "%s", strings.Repeat("é", 9000)) },
	} {
		t.Run(reason, func(t *testing.T) {
			out := runner(func(_ context.Context, call *ansible.Call, _ *options, res *result) error {
				res.Text = "partial"

				call.Tracker.Step("w1", "cordon")()
				call.Tracker.MarkChanged()

				return fail(call)
			}).Run(t.Context(), []byte(`{}`))

			assert.Subset(t, out, map[string]any{"failed": true, "changed": true, "reason": reason, "text": "partial"})
			assert.Len(t, out["steps"], 1)
			assert.Less(t, len(out["msg"].(string)), 4100)
		})
	}
}

func TestUnwritableResultStillReportsTheChange(t *testing.T) {
	out := runner(func(_ context.Context, call *ansible.Call, _ *options, res *result) error {
		res.Extra = math.NaN()

		call.Tracker.MarkChanged()

		return nil
	}).Run(t.Context(), []byte(`{}`))

	assert.Subset(t, out, map[string]any{"failed": true, "changed": true})
	assert.Contains(t, out["msg"], "cannot be written as JSON")
}

func TestAcceptedBlockersBecomeAFewWarnings(t *testing.T) {
	report := func(_ context.Context, call *ansible.Call, _ *options, _ *result) error {
		var findings []finding.Finding

		for i := range 50 {
			findings = append(findings,
				finding.Finding{Code: testBlocker, Severity: finding.Blocker, Object: fmt.Sprintf("pod%02d", i), Message: "stuck"},
				finding.Finding{Code: finding.Code(fmt.Sprint("z", i)), Severity: finding.Warning})
		}

		return call.Tracker.Judge("No.", findings...)
	}

	out := runner(report).Run(t.Context(), []byte(`{"accept": "test_blocker"}`))
	assert.Equal(t, false, out["failed"])
	assert.Len(t, out["findings"], 100)
	assert.Len(t, out["warnings"], 6)
	assert.Subset(t, out["warnings"], []any{
		"pod00: stuck [test_blocker, and 49 more like it under findings]", "46 more kinds of warning are listed under findings.",
	})

	assert.NotContains(t, runner(report).Run(t.Context(), []byte(`{"_ansible_no_log": true}`)), "warnings")
}

func TestDiffIsReturnedOnlyWhenAskedFor(t *testing.T) {
	r := runner(func(_ context.Context, call *ansible.Call, _ *options, _ *result) error {
		call.AddDiff("w1", "a", "b")
		call.AddDiff("w2", "c", "d")

		return nil
	})

	assert.NotContains(t, r.Run(t.Context(), []byte(`{}`)), "diff")
	assert.JSONEq(t, `[{"before_header": "w1", "after_header": "w1", "before": "a", "after": "b"}, {"before_header": "w2", "after_header": "w2", "before": "c", "after": "d"}]`,
		toJSON(t, r.Run(t.Context(), []byte(`{"_ansible_diff": true}`))["diff"]))
}

func TestEndOfTheContextNamesItsCause(t *testing.T) {
	libraryError := func(ctx context.Context, call *ansible.Call, _ *options, res *result) error {
		call.Tracker.Sayf("working")
		<-ctx.Done()

		res.Text = "cleaned up"

		return errors.New("rpc error")
	}

	t.Run("a timeout", func(t *testing.T) {
		out := runner(libraryError).Run(t.Context(), []byte(`{"timeout": "1ms"}`))
		assert.Subset(t, out, map[string]any{"reason": "timeout", "text": "cleaned up"})
	})

	t.Run("a signal", func(t *testing.T) {
		ctx, cancel := context.WithCancel(t.Context())
		cancel()
		assert.Subset(t, runner(libraryError).Run(ctx, []byte(`{}`)), map[string]any{"reason": "interrupted", "text": "cleaned up"})
	})

	t.Run("progress that nobody reads", func(t *testing.T) {
		reader, writer := io.Pipe()
		require.NoError(t, reader.Close())

		r := runner(libraryError)
		r.Progress = writer
		assert.Equal(t, "interrupted", r.Run(t.Context(), []byte(`{"_daytwo_progress": true}`))["reason"])
	})

	t.Run("work that never stops is abandoned", func(t *testing.T) {
		r := runner(func(context.Context, *ansible.Call, *options, *result) error {
			<-t.Context().Done()

			return nil
		})
		r.Grace = time.Millisecond

		out := r.Run(t.Context(), []byte(`{"timeout": "1ms"}`))
		assert.Equal(t, "timeout", out["reason"])
		assert.Contains(t, out["msg"], "abandoned")
	})
}

func TestSecretsAreMaskedEverywhere(t *testing.T) {
	const (
		body      = "MC4CAQAwBQYDK2VwBCIEIHRoaXMgaXMgbm90IGEgcmVhbCBrZXku"
		token     = "abc123.0123456789abcdef"
		schematic = "376567988ad370138ad8b2698212367b8edcb69b5fd68c80be1f2ec7d603b4ba"
		public    = "context: production, endpoints: - 192.0.2.1, " + schematic
	)

	encode := func(text string) string { return base64.StdEncoding.EncodeToString([]byte(text)) }
	key := encode("-----BEGIN KEY-----\n" + body + "\n-----END KEY-----\n")
	document := "context: production\r\nendpoints:\r\n  - 192.0.2.1\r\nkey: " + key + "\r\ntoken: " + token + "\r\nimage: " + schematic + "\r\n"

	for name, leak := range map[string]string{
		"the document": document, "the document in base64": encode(document), "a key in it": key, "that key's PEM body": body,
		"a token in it": token, "a line of a later secret": "first line", "that secret quoted": `first line\nsecond line`,
		"overlapping secrets": "aaaabbbbcccc",
	} {
		t.Run(name, func(t *testing.T) {
			var progress strings.Builder

			r := runner(func(_ context.Context, call *ansible.Call, _ *options, res *result) error {
				call.Mask("first line\nsecond line", "aaaabbbb", "bbbbcccc")
				call.Tracker.Sayf("<%s>", leak)
				call.Tracker.Report(finding.Finding{Code: testBlocker, Severity: finding.Warning, Message: leak})
				call.SetDiff(leak, map[string]any{"nested": []string{leak}})

				res.Text, res.Members = public, []member{{Addresses: []string{leak}}}

				return fmt.Errorf("<%s>", leak)
			})
			r.Progress = &progress

			out := r.Run(t.Context(), []byte(toJSON(t, map[string]any{"talosconfig_content": document, "_daytwo_progress": true, "_ansible_diff": true})))

			assert.Equal(t, "progress: <********>\n", progress.String())
			assert.Equal(t, "<********>", out["msg"])
			assert.Equal(t, public, out["text"])
			assert.NotContains(t, toJSON(t, out), strings.Trim(toJSON(t, leak), `"`))
		})
	}
}
