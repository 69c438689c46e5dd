package ansible_test

import (
	"bytes"
	"context"
	"encoding/base64"
	"errors"
	"testing"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"daytwo.talos/internal/ansible"
	"daytwo.talos/internal/base/finding"
	"daytwo.talos/internal/base/text"
)

func refusal(t *testing.T, arguments map[string]any) string {
	t.Helper()

	out := runner(idle).Run(t.Context(), []byte(toJSON(t, arguments)))
	require.Equal(t, "invalid_argument", out["reason"], "%v", arguments)

	return out["msg"].(string)
}

func TestDurationsAreReadAsPeopleTypeThem(t *testing.T) {
	for typed, want := range map[string]time.Duration{
		"5 min": 5 * time.Minute, "5mins": 5 * time.Minute, "5\u00a0Minutes": 5 * time.Minute, " '5m' ": 5 * time.Minute,
		"7d": 7 * 24 * time.Hour, "1.5 days": 36 * time.Hour, "2w": 14 * 24 * time.Hour, "1d12h": 36 * time.Hour,
		"1h 30m": 90 * time.Minute, "1 hour, 30 minutes": 90 * time.Minute, "1 hr and 30 min": 90 * time.Minute,
		"2 hours": 2 * time.Hour, "2H": 2 * time.Hour, "30 s": 30 * time.Second, "45 secs": 45 * time.Second, "500 ms": 500 * time.Millisecond,
	} {
		assert.Equal(t, want, decode(t, toJSON(t, map[string]any{"timeout": typed})).Timeout, typed)
	}

	for _, unclear := range []string{"6M", "1 month", "1,5h", "1:30", "1h 30", "-1d", "min", "5 min ago", "999999999999d", "NaN", " "} {
		assert.Contains(t, refusal(t, map[string]any{"timeout": unclear}), "must be seconds, or a duration", unclear)
	}
}

func TestStraySpacesQuotesAndCapitalsChangeNothing(t *testing.T) {
	clean := decode(t, `{"nodes": ["a", "b"], "mode": "powercycle", "drain": false, "owner": "ops", "version": "1.9.6", "talosconfig": "/a b"}`)

	for _, nodes := range []any{`'a', "b"`, `"a,b"`, "a\r\nb\r\n", "a,\nb,\n", []string{" a", "'b'"}} {
		assert.Equal(t, clean, decode(t, toJSON(t, map[string]any{
			"nodes": nodes, "mode": " PowerCycle", "drain": `"no"`, "owner": "ops\n", "version": "'1.9.6' ", "talosconfig": "\"/a b\"\n",
		})))
	}
}

func TestAListThatWasCutAtASpaceIsRefused(t *testing.T) {
	for option, cut := range map[string]string{"nodes": "w1,", "node": "w1,w2,", "accept": "[test_blocker,", "patches": "a.yaml,", "labels": "a=1,"} {
		assert.Contains(t, refusal(t, map[string]any{option: cut}), "space", option)
	}
}

func TestAKeyInTheWrongOptionIsNeverQuoted(t *testing.T) {
	key := "-----BEGIN ED25519 PRIVATE KEY-----\nhunter2\n-----END ED25519 PRIVATE KEY-----"
	encoded := base64.StdEncoding.EncodeToString([]byte(key))

	for _, option := range []string{"talosconfig", "owner", "nodes", "version", "accept", "mode", "timeout", "labels"} {
		for _, value := range []string{key, encoded} {
			message := refusal(t, map[string]any{option: value})

			assert.NotContains(t, message, "hunter2", option)
			assert.NotContains(t, message, encoded[:40], option)
		}
	}
}

func TestAClustersEscapesAreShownAsText(t *testing.T) {
	const hostile = "\x1b]0;title\a\u009b2J"

	var progress bytes.Buffer

	r := runner(func(_ context.Context, call *ansible.Call, _ *options, _ *result) error {
		call.Tracker.Sayf("pod %s", hostile)
		call.SetDiff("", hostile)
		require.NoError(t, call.Tracker.Judge("", finding.Finding{Code: testBlocker, Severity: finding.Warning, Message: hostile}))

		return errors.New(hostile)
	})
	r.Progress = &progress
	out := r.Run(t.Context(), []byte(`{"_daytwo_progress": true, "_ansible_diff": true}`))

	assert.Contains(t, progress.String(), `pod \x1b]0;title\a\u009b2J`)

	for _, key := range []string{"msg", "warnings", "findings", "diff"} {
		assert.Contains(t, toJSON(t, out[key]), `\\x1b]0;title\\a\\u009b2J`, key)
	}
}

func TestAVaultedValueIsReadAndNotShownInADiff(t *testing.T) {
	t.Cleanup(func() { text.Supply(nil) })

	var read text.File

	out := runner(func(_ context.Context, call *ansible.Call, _ *options, res *result) (err error) {
		read, err = text.ReadFile("patch.yaml", text.MachineConfig)
		res.Text = "worker-1"

		call.SetDiff("site: public", "site: swordfish")

		return err
	}).Run(t.Context(), []byte(toJSON(t, map[string]any{"_ansible_diff": true, "_daytwo_files": map[string]text.Supplied{
		"patch.yaml": {Path: "/files/patch.yaml", Vaulted: true, Content: []byte("site: swordfish\nhostname: worker-1\n")},
	}})))

	assert.Contains(t, string(read.Text), "swordfish")
	assert.Equal(t, map[string]any{"before": "site: public", "after": "site: ********"}, out["diff"])
	assert.Equal(t, "worker-1", out["text"], "a node's name is still usable")
}
