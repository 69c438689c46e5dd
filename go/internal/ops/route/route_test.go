package route_test

import (
	"fmt"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"daytwo.talos/internal/base/finding"
	"daytwo.talos/internal/base/version"
	"daytwo.talos/internal/config/hazard"
	"daytwo.talos/internal/ops/k8supgrade"
	"daytwo.talos/internal/ops/route"
)

var v = version.MustParse

func start(talos, kubernetes string) route.Start {
	s := route.Start{OldestTalos: v(talos), NewestTalos: v(talos)}

	for _, component := range []k8supgrade.Component{k8supgrade.APIServer, k8supgrade.Kubelet} {
		s.Parts = append(s.Parts, k8supgrade.Part{Component: component, Image: "image:" + kubernetes, Running: v(kubernetes), Ready: true})
	}

	return s
}

func goal(talos, kubernetes string) route.Goal {
	return route.Goal{Talos: v(talos), Kubernetes: k8supgrade.Goal{Version: v(kubernetes)}}
}

func legs(t *testing.T, from route.Start, to route.Goal) string {
	t.Helper()

	hops, findings := route.Plan(from, to)
	require.Empty(t, findings)

	var shown []string
	for _, leg := range route.Legs(hops) {
		shown = append(shown, fmt.Sprintf("{%s %s %v}", leg.Kind, leg.Version, leg.Via))
	}

	return fmt.Sprint(shown)
}

func TestRoutes(t *testing.T) {
	t.Run("Talos goes all the way first where it can", func(t *testing.T) {
		assert.Equal(t, "[{talos v1.10.1 [v1.9.6]} {kubernetes v1.32.0 [v1.31.4]}]", legs(t, start("1.8.3", "1.30.0"), goal("1.10.1", "1.32.0")))
	})

	t.Run("they take turns where it cannot", func(t *testing.T) {
		assert.Equal(t, "[{talos v1.9.6 []} {kubernetes v1.28.3 []} {talos v1.10.1 []} {kubernetes v1.29.0 []}]", legs(t, start("1.8.3", "1.27.0"), goal("1.10.1", "1.29.0")))
	})

	t.Run("the manifests are seen to after a last hop of Talos", func(t *testing.T) {
		assert.Equal(t, "[{talos v1.9.0 []} {kubernetes v1.30.0 []}]", legs(t, start("1.8.3", "1.30.0"), goal("1.9.0", "1.30.0")))
	})

	t.Run("images that Talos would choose are pinned first", func(t *testing.T) {
		from := start("1.8.3", "1.31.1")
		from.Parts[1].Image = ""

		assert.Equal(t, "[{kubernetes v1.31.1 []} {talos v1.9.0 []} {kubernetes v1.32.0 []}]", legs(t, from, goal("1.9.0", "1.32.0")))
	})

	t.Run("a half-made Kubernetes hop is finished first", func(t *testing.T) {
		from := start("1.8.3", "1.30.0")
		from.Parts[0].Image = "image:1.31.2"

		assert.Equal(t, "[{kubernetes v1.31.2 []} {talos v1.9.0 []} {kubernetes v1.32.0 []}]", legs(t, from, goal("1.9.0", "1.32.0")))
	})

	t.Run("a half-made Talos hop is finished on the version that it began with", func(t *testing.T) {
		from := start("1.8.3", "1.30.0")
		from.NewestTalos = v("1.9.2")

		assert.Equal(t, "[{talos v1.10.0 [v1.9.2]} {kubernetes v1.30.0 []}]", legs(t, from, goal("1.10.0", "1.30.0")))
	})

	t.Run("a roll that was killed after its last reboot gets to lift its cordon", func(t *testing.T) {
		from := start("1.9.0", "1.30.0")
		from.Unfinished = true

		assert.Equal(t, "[{talos v1.9.0 []} {kubernetes v1.31.0 []}]", legs(t, from, goal("1.9.0", "1.31.0")))
	})
}

func TestGoalsWithNoRoute(t *testing.T) {
	for to, code := range map[[2]string]finding.Code{
		{"1.10.0", "1.34.0"}: version.KubernetesIncompatible,
		{"1.13.0", "1.30.0"}: version.KubernetesIncompatible,
		{"1.8.0", "1.30.0"}:  version.UnsupportedPath,
		{"1.9.0", "1.29.0"}:  version.UnsupportedPath,
	} {
		hops, findings := route.Plan(start("1.9.0", "1.30.0"), goal(to[0], to[1]))

		assert.Empty(t, hops, to)
		assert.Equal(t, code, finding.Reason(finding.Refusal("", findings)), to)
	}
}

func TestEveryStateOnEveryRouteIsSupported(t *testing.T) {
	type pair struct{ talos, kubernetes int }

	var pairs []pair

	for talos := version.OldestTalosMinor; talos <= version.NewestTalosMinor; talos++ {
		for kubernetes, newest := version.KubernetesMinors(version.Version{Major: 1, Minor: talos}); kubernetes <= newest; kubernetes++ {
			pairs = append(pairs, pair{talos, kubernetes})
		}
	}

	release := func(minor, patch int) string { return fmt.Sprintf("v1.%d.%d", minor, patch) }

	for _, from := range pairs {
		for _, to := range pairs {
			if to.talos < from.talos || to.kubernetes < from.kubernetes {
				continue
			}

			hops, findings := route.Plan(start(release(from.talos, 0), release(from.kubernetes, 0)), goal(release(to.talos, 1), release(to.kubernetes, 1)))
			require.Empty(t, findings, "%v to %v", from, to)

			now := from

			for _, hop := range hops {
				next := pair{v(hop.Talos).Minor, v(hop.Kubernetes).Minor}

				require.Contains(t, pairs, next, "%v to %v", from, to)
				require.Contains(t, []pair{now, {now.talos + 1, now.kubernetes}, {now.talos, now.kubernetes + 1}}, next)
				now = next
			}

			last := hops[len(hops)-1]
			require.Equal(t, [2]string{release(to.talos, 1), release(to.kubernetes, 1)}, [2]string{last.Talos, last.Kubernetes})
		}
	}
}

func TestTheControlPlaneTakesThePatchThatEtcdNeeds(t *testing.T) {
	from := start("1.10.3", "1.28.0")
	from.Nodes = []hazard.Node{{Name: "w1", Talos: v("1.10.3")}, {Name: "cp1", ControlPlane: true, Talos: v("1.10.3")}}
	to := goal("1.11.6", "1.29.0")

	talosHops := func() (shown []string) {
		hops, _ := route.Plan(from, to)
		for _, hop := range hops {
			if hop.Kind == route.Talos {
				shown = append(shown, fmt.Sprint(hop.Talos, " ", hop.ControlPlaneOnly))
			}
		}

		return shown
	}

	assert.Equal(t, []string{"v1.10.9 true", "v1.11.6 false"}, talosHops())
	assert.Equal(t, "[{kubernetes v1.29.0 []} {talos v1.11.6 []} {kubernetes v1.29.0 []}]", legs(t, from, to))

	from.NewestTalos = v("1.10.5")
	assert.Equal(t, []string{"v1.10.9 true", "v1.11.6 false"}, talosHops(), "one node's newer patch is no hop")

	to.TalosVia = []version.Version{v("1.10.9")}
	assert.Equal(t, []string{"v1.10.9 false", "v1.11.6 false"}, talosHops())
}
