package ansible_test

import (
	"context"
	"encoding/json"
	"errors"
	"strings"
	"testing"
	"time"

	"github.com/stretchr/testify/require"

	"daytwo.talos/internal/ansible"
	"daytwo.talos/internal/base/finding"
)

var testBlocker = finding.Define("test_blocker", "A code of these tests.")

type release struct{ Text string }

func (r *release) UnmarshalText(text []byte) error {
	if r.Text = strings.TrimPrefix(string(text), "v"); !strings.Contains(r.Text, ".") {
		return errors.New("a release is written as 1.9.6")
	}

	return nil
}

type access struct {
	Talosconfig string `option:"talosconfig" path:"true"`
	Content     string `option:"talosconfig_content" secret:"true"`
}

type deleteOptions struct {
	Force   bool `option:"force"`
	Retries int  `option:"retries" default:"3"`
}

type gate struct {
	Name string `option:"name" required:"true"`
}

type options struct {
	access
	ansible.PolicyOptions

	Nodes   []string          `option:"nodes" aliases:"node"`
	Mode    string            `option:"mode" default:"default" choices:"default,powercycle"`
	Owner   string            `option:"owner"`
	Drain   bool              `option:"drain" default:"true"`
	Surge   *bool             `option:"surge"`
	ID      uint64            `option:"id"`
	Ratio   float64           `option:"ratio"`
	PIN     int               `option:"pin" secret:"true"`
	Timeout time.Duration     `option:"timeout" default:"30m"`
	Version release           `option:"version"`
	Value   any               `option:"value"`
	Patches []any             `option:"patches"`
	Labels  map[string]string `option:"labels"`
	Delete  deleteOptions     `option:"delete_options"`
	Gates   []gate            `option:"gates"`
}

type member struct {
	Addresses []string `json:"addresses"`
}

type result struct {
	Text    string            `json:"text"`
	ID      uint64            `json:"id"`
	Members []member          `json:"members"`
	ByName  map[string]member `json:"by_name"`
	Extra   any               `json:"extra"`
}

type work = func(ctx context.Context, call *ansible.Call, opts *options, res *result) error

func runner(run work) ansible.Runner {
	modules := ansible.Registry{}
	modules.Add(ansible.Module[options, result]{Name: "talos_test", Run: run}.Definition())

	return ansible.Runner{Modules: modules, Program: "talos_test", Version: "1.0.0"}
}

func idle(context.Context, *ansible.Call, *options, *result) error { return nil }

// decode returns the options that a module would get from the arguments.
func decode(t *testing.T, arguments string) options {
	t.Helper()

	var got options

	out := runner(func(_ context.Context, _ *ansible.Call, opts *options, _ *result) error {
		got = *opts

		return nil
	}).Run(t.Context(), []byte(arguments))
	require.Equal(t, false, out["failed"], out["msg"])

	return got
}

func toJSON(t testing.TB, value any) string {
	t.Helper()

	text, err := json.Marshal(value)
	require.NoError(t, err)

	return string(text)
}
