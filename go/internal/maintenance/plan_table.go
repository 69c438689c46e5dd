package maintenance

import (
	"cmp"
	"fmt"
	"regexp"
	"slices"
	"strconv"
	"strings"
	"time"

	"daytwo.talos/internal/base/report"
)

func (p *Plan) table() []string {
	if len(p.Passes) == 0 {
		return []string{fmt.Sprintf("Nothing to do on %d nodes.", len(p.Nodes))}
	}

	rows := [][]string{{"WAVE", "NODE", "ROLE", "ACTION", "FROM", "TO"}}
	running := map[[2]string]string{}

	for _, wave := range p.allWaves() {
		for _, name := range wave.Nodes {
			node, key := cmp.Or(p.Node(name), &Outcome{}), [2]string{name, wave.software()}

			// A node's own entry is about the software that the operation is named for.
			from := running[key]
			if from == "" && wave.software() == (Wave{Role: p.Operation}).software() {
				from = node.From
			}

			running[key] = cmp.Or(wave.Version, from)
			rows = append(rows, []string{strconv.Itoa(wave.Number), name, node.Role, wave.Action, cmp.Or(from, "-"), cmp.Or(running[key], "-")})
		}
	}

	for _, node := range p.Nodes {
		switch {
		case node.Status != Unchanged:
		case node.From == "":
			rows = append(rows, []string{"-", node.Name, node.Role, "unknown", "unknown", "-"})
		default:
			rows = append(rows, []string{"-", node.Name, node.Role, "none", node.From, node.From})
		}
	}

	return slices.Concat(report.Joined(p.headline(), ", "), report.Table(rows), p.imageLines(), report.Labelled("Limits", report.Joined(p.Limits, "; ")...), p.timeLines())
}

func (p *Plan) timeLines() []string {
	if p.ExpectedSeconds == 0 {
		return nil
	}

	return report.Labelled("Time", "about "+report.Duration(time.Duration(p.ExpectedSeconds)*time.Second)+" of drains and reboots, going by the last ones")
}

func (p *Plan) allWaves() []Wave {
	var waves []Wave
	for _, pass := range p.Passes {
		waves = append(waves, pass.Waves...)
	}

	return waves
}

// software is what the wave's version is of.
func (w Wave) software() string {
	if w.Role == "upgrade_kubernetes" {
		return "Kubernetes"
	}

	return "Talos"
}

// headline gives the route, the waves and the reboots.
func (p *Plan) headline() []string {
	var (
		parts                  []string
		reboots, controlPlanes int
	)

	for _, software := range []string{"Talos", "Kubernetes"} {
		if route := p.route(software); route != "" {
			parts = append(parts, software+" "+route)
		}
	}

	for _, wave := range p.allWaves() {
		if wave.Reboots {
			reboots += len(wave.Nodes)
		}
	}

	for _, node := range p.Nodes {
		if node.Role == "controlplane" {
			controlPlanes++
		}
	}

	return append(parts, report.Count(p.Waves, "wave"),
		fmt.Sprintf("%s (%d control plane, %s)", report.Count(reboots, "reboot"), controlPlanes, report.Count(len(p.Nodes)-controlPlanes, "worker")))
}

// route is the versions that the software passes through, or empty if it stays as it is.
func (p *Plan) route(software string) string {
	var starts, stops []string

	for _, wave := range p.allWaves() {
		if wave.software() != software || wave.Version == "" || wave.Action == ReleaseCordon {
			continue
		}

		stops = append(stops, report.Version(wave.Version))

		for _, name := range wave.Nodes {
			if node := p.Node(name); node != nil && node.From != "" && software == (Wave{Role: p.Operation}).software() {
				starts = append(starts, report.Version(node.From))
			}
		}
	}

	// A node that starts further along the route adds nothing to it.
	starts = slices.DeleteFunc(starts, func(start string) bool { return slices.Contains(stops, start) })
	stops = slices.Compact(stops)

	if len(starts) > 0 {
		stops = slices.Insert(stops, 0, strings.Join(slices.Compact(slices.Sorted(slices.Values(starts))), "/"))
	}

	return strings.Join(stops, " > ")
}

var schematicID = regexp.MustCompile(`\b([0-9a-f]{12})[0-9a-f]{52}\b`)

// imageLines names each installer once, with its schematic or digest cut short. The plan's images has them in full.
func (p *Plan) imageLines() []string {
	var images, lines []string

	users := map[string][]string{}

	for _, wave := range p.allWaves() {
		for _, name := range wave.Nodes {
			image := wave.Images[name]
			if image != "" && users[image] == nil {
				images = append(images, image)
			}

			users[image] = append(users[image], name)
		}
	}

	for _, image := range images {
		parts := []string{schematicID.ReplaceAllString(image, "$1...")}
		if len(users[image]) < len(p.Images) {
			parts = append(parts, "for "+strings.Join(users[image], " "))
		}

		lines = append(lines, report.Joined(parts, " ")...)
	}

	return report.Labelled("Images", lines...)
}
