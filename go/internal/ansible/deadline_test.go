package ansible_test

import (
	"context"
	"encoding/json"
	"testing"
	"testing/synctest"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"daytwo.talos/internal/ansible"
)

type waitingOptions struct {
	Nodes          []string      `option:"nodes"`
	RebootTimeout  time.Duration `option:"reboot_timeout" default:"20m"`
	ConnectTimeout time.Duration `option:"connect_timeout"`
	Timeout        time.Duration `option:"timeout" default:"1h"`
	Delete         struct {
		WaitTimeout *time.Duration `option:"wait_timeout"`
	} `option:"delete_options"`
}

func TestNoHiddenDeadlineCutsAWaitThatTheUserSet(t *testing.T) {
	const endless = 30 * time.Hour

	modules := ansible.Registry{}
	modules.Add(ansible.Module[waitingOptions, struct{}]{
		Name: "waits",
		Run: func(ctx context.Context, _ *ansible.Call, _ *waitingOptions, _ *struct{}) error {
			select {
			case <-ctx.Done():
			case <-time.After(endless):
			}

			return nil
		},
	}.Definition())

	for name, c := range map[string]struct {
		given map[string]any
		want  time.Duration
	}{
		"the default alone":              {map[string]any{"connect_timeout": "5m"}, time.Hour},
		"a long reboot":                  {map[string]any{"reboot_timeout": "90m"}, 150 * time.Minute},
		"for each of the nodes":          {map[string]any{"reboot_timeout": "90m", "nodes": "w1,w2"}, 4 * time.Hour},
		"a long drain":                   {map[string]any{"delete_options": map[string]any{"wait_timeout": "5h"}}, 6 * time.Hour},
		"a drain with no limit":          {map[string]any{"delete_options": map[string]any{"wait_timeout": 0}}, endless},
		"a timeout that was given holds": {map[string]any{"reboot_timeout": "90m", "timeout": "10m"}, 10 * time.Minute},
	} {
		input, err := json.Marshal(c.given)
		require.NoError(t, err)

		synctest.Test(t, func(t *testing.T) {
			began := time.Now()
			ansible.Runner{Modules: modules, Program: "waits"}.Run(t.Context(), input)

			assert.Equal(t, c.want, time.Since(began), name)
		})
	}
}
