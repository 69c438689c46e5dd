package route_test

import (
	"testing"

	"github.com/stretchr/testify/assert"

	"daytwo.talos/internal/maintenance"
	"daytwo.talos/internal/ops/route"
)

func TestPassesFollowTheHops(t *testing.T) {
	talos := func(to string) route.Hop { return route.Hop{Kind: route.Talos, Talos: to} }
	kubernetes := func(to string) route.Hop { return route.Hop{Kind: route.Kubernetes, Kubernetes: to} }

	for name, c := range map[string]struct {
		hops         []route.Hop
		passes, want []string
	}{
		"in turns": {
			[]route.Hop{talos("v1.11.6"), kubernetes("v1.30.5"), talos("v1.12.6"), kubernetes("v1.31.0")},
			[]string{"v1.11.6", "v1.12.6"}, []string{"v1.11.6", "v1.30.5", "v1.12.6", "v1.31.0"},
		},
		"a patch that the route does not name comes before its hop": {
			[]route.Hop{talos("v1.11.6"), kubernetes("v1.31.0")}, []string{"v1.10.9", "v1.11.6"}, []string{"v1.10.9", "v1.11.6", "v1.31.0"},
		},
		"a pass that changes no version comes last": {[]route.Hop{kubernetes("v1.31.0")}, []string{"v1.11.6"}, []string{"v1.31.0", "v1.11.6"}},
	} {
		var (
			passes []maintenance.Pass
			got    []string
		)

		for _, version := range c.passes {
			passes = append(passes, maintenance.Pass{Version: version})
		}

		for _, pass := range route.Interleave(c.hops, passes, nil) {
			got = append(got, pass.Version)
		}

		assert.Equal(t, c.want, got, name)
	}
}
