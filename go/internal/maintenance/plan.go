package maintenance

import (
	"cmp"
	"fmt"
	"slices"
	"strconv"
	"strings"
	"text/tabwriter"
)

// Plan is a whole roll, as a role follows it.
type Plan struct {
	Nodes      []Outcome           `json:"nodes" doc:"One entry per selected node, from where it is to where it will end."`
	Hops       []Hop               `json:"hops" doc:"The passes over the cluster, in order. Empty if there is nothing to do."`
	Images     map[string][]string `json:"images" doc:"By node, the installer images of all hops, for M(daytwo.talos.talos_image_pull)."`
	Skipped    []string            `json:"skipped" doc:"The nodes of the cluster that were not selected."`
	Endpoints  []string            `json:"endpoints" doc:"The Talos endpoints, with the control plane nodes after them, for later tasks to fall back on."`
	Operation  string              `json:"open_operation" doc:"The kind of the operation that an earlier run left open, if any."`
	Target     string              `json:"open_target" doc:"The target of that operation."`
	Unfinished []string            `json:"unfinished" doc:"The nodes of the first wave, if an earlier run left them all cordoned. It is for M(daytwo.talos.talos_health)."`
	Table      []string            `json:"table" doc:"The plan as lines of text."`
}

// Hop is one pass over the cluster.
type Hop struct {
	Version string `json:"version" doc:"The Talos version that the hop ends on. Empty for a reboot."`
	Waves   []Wave `json:"waves" doc:"The waves, in order."`
}

// Wave is nodes that go down together.
type Wave struct {
	Nodes      []string          `json:"nodes" doc:"The nodes' names."`
	Action     string            `json:"action" doc:"V(upgrade) or V(reboot); or V(release) for a node that an earlier run left done but cordoned."`
	Version    string            `json:"version" doc:"The version that the nodes end on."`
	Images     map[string]string `json:"images" doc:"By node, the installer image."`
	BootIDs    map[string]string `json:"boot_ids" doc:"By node, the boot that it was on when the plan was made."`
	Unfinished []string          `json:"unfinished" doc:"The nodes of the next wave, if an earlier run left them all cordoned."`
}

func newPlan(seen survey, endpoints []string) Plan {
	plan := Plan{Images: map[string][]string{}, Endpoints: endpoints}

	for _, subject := range seen.subjects {
		plan.Nodes = append(plan.Nodes, outcomeOf(subject.Node))
	}

	for _, member := range seen.members {
		if plan.node(member.Name) == nil {
			plan.Skipped = append(plan.Skipped, member.Name)
		}
	}

	if open := seen.record.Operation; open != nil {
		plan.Operation, plan.Target = open.Kind, open.Target
	}

	return plan
}

func (p *Plan) node(name string) *Outcome {
	if at := slices.IndexFunc(p.Nodes, func(o Outcome) bool { return o.Name == name }); at >= 0 {
		return &p.Nodes[at]
	}

	return nil
}

func (p *Plan) addHop(version string, waves [][]Task) {
	hop := Hop{Version: version}

	for _, tasks := range waves {
		wave := Wave{Nodes: names(tasks), Action: tasks[0].Action, Version: version, Images: map[string]string{}, BootIDs: map[string]string{}}

		for _, task := range tasks {
			p.node(task.Node.Name).plan(task)
			wave.BootIDs[task.Node.Name] = task.Node.BootID

			if task.Installer != "" {
				wave.Images[task.Node.Name] = task.Installer
				p.Images[task.Node.Name] = append(p.Images[task.Node.Name], task.Installer)
			}
		}

		hop.Waves = append(hop.Waves, wave)
	}

	if len(waves) > 0 {
		p.Hops = append(p.Hops, hop)
	}
}

// finish puts the releases ahead of all else, since they give capacity back, and draws the table.
func (p *Plan) finish(released []Subject) {
	var releases []Wave

	for _, subject := range released {
		releases = append(releases, Wave{Nodes: []string{subject.Name}, Action: "release", Version: subject.Version.String(),
			Images: map[string]string{}, BootIDs: map[string]string{}})

		if node := p.node(subject.Name); node.Status == Unchanged {
			node.Status, node.Action = Pending, "release"
		}
	}

	if len(releases) > 0 && len(p.Hops) == 0 {
		p.Hops = []Hop{{}}
	}

	if len(releases) > 0 {
		p.Hops[0].Waves = append(releases, p.Hops[0].Waves...)
	}

	p.Table = p.table()
}

// NoteUnfinished tells the health check before each wave of the first pass whether that wave takes only cordoned nodes.
func (p *Plan) NoteUnfinished(cordoned []string) {
	if len(p.Hops) == 0 {
		return
	}

	before, waves := &p.Unfinished, p.Hops[0].Waves

	for i := range waves {
		if !slices.ContainsFunc(waves[i].Nodes, func(node string) bool { return !slices.Contains(cordoned, node) }) {
			*before = waves[i].Nodes
		}

		before = &waves[i].Unfinished
	}
}

func (p *Plan) table() []string {
	if len(p.Hops) == 0 {
		return []string{fmt.Sprintf("Nothing to do on %d nodes.", len(p.Nodes))}
	}

	rows, running, number := [][]string{{"WAVE", "NODE", "ROLE", "ACTION", "FROM", "TO", "IMAGE"}}, map[string]string{}, 0

	for _, hop := range p.Hops {
		for _, wave := range hop.Waves {
			number++

			for _, name := range wave.Nodes {
				node := p.node(name)
				from := cmp.Or(running[name], node.From)
				running[name] = cmp.Or(wave.Version, from)
				rows = append(rows, []string{strconv.Itoa(number), name, node.Role, wave.Action, from, running[name], wave.Images[name]})
			}
		}
	}

	for _, node := range p.Nodes {
		if node.Status == Unchanged {
			rows = append(rows, []string{"-", node.Name, node.Role, "none", node.From, node.From, ""})
		}
	}

	return Table(rows)
}

// Table aligns rows into lines of text.
func Table(rows [][]string) []string {
	var text strings.Builder

	writer := tabwriter.NewWriter(&text, 0, 0, 2, ' ', 0)

	for _, row := range rows {
		_, _ = fmt.Fprintln(writer, strings.Join(row, "\t"))
	}

	_ = writer.Flush()

	var lines []string
	for line := range strings.Lines(text.String()) {
		lines = append(lines, strings.TrimRight(line, " \n"))
	}

	return lines
}
