package k8supgrade_test

import (
	"flag"
	"fmt"
	"slices"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
	"pgregory.net/rapid"

	"daytwo.talos/internal/base/finding"
	"daytwo.talos/internal/base/version"
	"daytwo.talos/internal/ops/k8supgrade"
)

type (
	part = k8supgrade.Part
	goal = k8supgrade.Goal
)

// at is two API servers, a scheduler, kube-proxy and a worker's kubelet, in that order.
func at(release string) (parts []part) {
	for _, p := range []part{
		{Node: "cp1", Component: k8supgrade.APIServer}, {Node: "cp2", Component: k8supgrade.APIServer}, {Node: "cp1", Component: k8supgrade.Scheduler},
		{Node: "cp1", Component: k8supgrade.Proxy, Unwatched: true}, {Node: "w1", Component: k8supgrade.Kubelet},
	} {
		p.Image, p.Running, p.Ready = "image:v"+release, v(release), true
		parts = append(parts, p)
	}

	return parts
}

func with(parts []part, index int, change func(p *part)) []part {
	change(&parts[index])

	return parts
}

func on(release string) func(p *part) {
	return func(p *part) { p.Image, p.Running = "image:v"+release, v(release) }
}

func steps(hops []k8supgrade.Hop) (lines []string) {
	for _, hop := range hops {
		for _, move := range hop.Moves {
			lines = append(lines, fmt.Sprintf("%s %s %s", hop.Version, move.Node, move.Component))
		}
	}

	return lines
}

func versions(parts []part, g goal) (passed []string) {
	hops, _ := k8supgrade.Plan(parts, g)
	for _, hop := range hops {
		passed = append(passed, hop.Version)
	}

	return passed
}

func TestTheVersionsPassed(t *testing.T) {
	to := goal{Version: v("1.33.1")}

	assert.Empty(t, versions(at("1.33.1"), to))
	assert.Equal(t, []string{"v1.31.4", "v1.32.4", "v1.33.1"}, versions(at("1.30.0"), to))
	assert.Equal(t, []string{"v1.32.9", "v1.33.1"}, versions(at("1.31.0"), goal{Version: to.Version, Via: []version.Version{v("1.32.9")}}))
	assert.Equal(t, []string{"v1.32.7", "v1.33.1"}, versions(with(at("1.32.7"), 4, on("1.31.0")), to), "a lagging kubelet first catches up with the API servers")
}

func TestTheSteps(t *testing.T) {
	unpinned := func(p *part) { p.Image = "" }

	for name, c := range map[string]struct {
		parts []part
		pin   bool
		want  []string
	}{
		"a config that is ahead of its pod is waited for": {parts: with(at("1.31.0"), 1, func(p *part) { p.Running = v("1.30.0") }), want: []string{"v1.31.0 cp2 kube-apiserver"}},
		"a staged config that is behind is brought along": {parts: with(at("1.31.0"), 4, func(p *part) { p.Staged = "image:v1.30.0" }), want: []string{"v1.31.0 w1 kubelet"}},
		"an image left to Talos stays so":                 {parts: with(at("1.31.0"), 4, unpinned)},
		"unless it is to be pinned":                       {parts: with(at("1.31.0"), 4, unpinned), pin: true, want: []string{"v1.31.0 w1 kubelet"}},
		"a broken API server goes before a healthy one": {
			parts: with(with(at("1.31.0"), 0, on("1.30.0")), 1, func(p *part) { on("1.30.0")(p); p.Ready = false }),
			want:  []string{"v1.31.0 cp2 kube-apiserver", "v1.31.0 cp1 kube-apiserver"},
		},
	} {
		t.Run(name, func(t *testing.T) {
			hops, _ := k8supgrade.Plan(c.parts, goal{Version: v("1.31.0"), Pin: c.pin})

			assert.Equal(t, c.want, steps(hops))
		})
	}
}

func TestAPlanCutOffAnywhereResumesWithJustTheRest(t *testing.T) {
	if flag.Lookup("rapid.seed").Value.String() == "0" {
		require.NoError(t, flag.Set("rapid.seed", "131"))
	}

	rapid.Check(t, func(t *rapid.T) {
		from := rapid.IntRange(27, 34).Draw(t, "from")
		parts := at(fmt.Sprintf("1.%d.0", from))
		to := goal{Version: version.Version{Major: 1, Minor: rapid.IntRange(from, 36).Draw(t, "to"), Patch: 9}}

		hops, _ := k8supgrade.Plan(parts, to)
		all := steps(hops)
		done, halfDone := rapid.IntRange(0, len(all)-1).Draw(t, "done"), rapid.Bool().Draw(t, "half")
		made := 0

		for _, hop := range hops {
			for _, move := range hop.Moves {
				p := &parts[slices.IndexFunc(parts, func(p part) bool { return p.Node == move.Node && p.Component == move.Component })]

				if made < done {
					require.LessOrEqual(t, v(hop.Version).Minor-p.Running.Minor, 1)
					p.Image, p.Running = move.Image, v(hop.Version)
					require.LessOrEqual(t, parts[4].Running.Compare(parts[1].Running), 0, "the kubelet is never ahead of the last API server")
				} else if made == done && halfDone && !p.Unwatched {
					p.Image = move.Image
				}

				made++
			}
		}

		rest, _ := k8supgrade.Plan(parts, to)
		require.ElementsMatch(t, all[done:], steps(rest))
		require.Equal(t, all[done], steps(rest)[0])
	})
}

func TestWhatSpeaksAgainstAPlan(t *testing.T) {
	type versionsByNode = map[string]version.Version

	for name, c := range map[string]struct {
		facts k8supgrade.Facts
		to    string
		want  string
	}{
		"nothing":                        {k8supgrade.Facts{Parts: at("1.30.0"), Talos: versionsByNode{"cp1": v("1.9.0")}}, "1.32.0", ""},
		"one node's older Talos":         {k8supgrade.Facts{Parts: at("1.30.0"), Talos: versionsByNode{"cp1": v("1.9.0"), "w1": v("1.8.0")}}, "1.32.0", "blocker kubernetes_incompatible"},
		"an unknown Talos only warns":    {k8supgrade.Facts{Parts: at("1.30.0"), Talos: versionsByNode{"cp1": v("1.20.0")}}, "1.31.0", "warning unknown_version"},
		"a skipped kubelet three behind": {k8supgrade.Facts{Parts: at("1.30.0"), Bystanders: versionsByNode{"w2": v("1.29.0")}}, "1.32.0", ""},
		"one four behind":                {k8supgrade.Facts{Parts: at("1.30.0"), Bystanders: versionsByNode{"w2": v("1.28.0")}}, "1.32.0", "blocker version_skew"},
		"an older patch":                 {k8supgrade.Facts{Parts: at("1.30.5")}, "1.30.0", "blocker downgrade"},
		"an older minor":                 {k8supgrade.Facts{Parts: at("1.30.5")}, "1.29.0", "blocker unsupported_path"},
		"taking back a half-made hop":    {k8supgrade.Facts{Parts: with(at("1.30.0"), 0, on("1.31.0"))}, "1.30.0", "blocker downgrade"},
		"taking back one that every API server made, though one has since broken": {
			k8supgrade.Facts{Parts: with(at("1.31.0"), 0, func(p *part) { p.Ready = false })}, "1.30.0", "blocker unsupported_path",
		},
		"a minor that is not known": {k8supgrade.Facts{Parts: at("1.36.0")}, "1.38.0", "blocker unsupported_path"},
		"a tag with no version":     {k8supgrade.Facts{Parts: with(at("1.30.0"), 4, func(p *part) { p.Image = "image:latest" })}, "1.31.0", "blocker image_unversioned"},
		"a digest":                  {k8supgrade.Facts{Parts: with(at("1.30.0"), 4, func(p *part) { p.Image += "@sha256:0" })}, "1.31.0", "warning digest_dropped"},
		"a Node that is not Ready":  {k8supgrade.Facts{Parts: with(at("1.30.0"), 4, func(p *part) { p.Ready = false })}, "1.31.0", "blocker node_not_ready"},
	} {
		t.Run(name, func(t *testing.T) {
			to := goal{Version: v(c.to)}
			hops, findings := k8supgrade.Plan(c.facts.Parts, to)

			var got string
			for _, f := range finding.Sorted(append(findings, c.facts.Check(to, hops)...)) {
				got += fmt.Sprint(f.Severity, " ", f.Code)
			}

			assert.Equal(t, c.want, got)
		})
	}
}
