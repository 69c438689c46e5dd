package maintenance

import (
	"cmp"
	"context"
	"errors"
	"maps"
	"slices"

	"daytwo.talos/internal/cluster"
	"daytwo.talos/internal/maintenance/operation"
)

// ReleaseCordon is the action of a wave that only lifts a cordon which an earlier run left.
const ReleaseCordon = "release"

// Plan is a whole operation, as the role roll follows it. Every planner returns one.
type Plan struct {
	Operation       string              `json:"operation" doc:"The kind of operation to open in the record."`
	Target          string              `json:"target" doc:"What it aims at, such as a version or a node."`
	Pending         bool                `json:"pending" doc:"Whether a run has anything to do: a wave, or an operation of this kind to close."`
	Nodes           []Outcome           `json:"nodes" doc:"One entry per selected node, from where it is to where it will end."`
	Passes          []Pass              `json:"hops" doc:"The passes over the cluster, in order. Empty if there is nothing to do."`
	Waves           int                 `json:"wave_count" doc:"The number of waves in all passes."`
	Limits          []string            `json:"limits" doc:"With C(batch_size: auto), what keeps the waves from being fewer."`
	ExpectedSeconds int                 `json:"expected_seconds" doc:"How long the waves that reboot should take, going by each node's last maintenance. 0 if no node has had one."`
	Images          map[string][]string `json:"images" doc:"By node, the installer images of all passes, for M(daytwo.talos.talos_image_pull)."`
	Skipped         []string            `json:"skipped" doc:"The nodes of the cluster that were not selected."`
	Exclude         []string            `json:"exclude" doc:"The nodes that the gates leave out."`
	StartExclude    []string            `json:"start_exclude" doc:"Further nodes that the gates leave out before the first wave, so that no fault of theirs is excused later."`
	StartAccept     []string            `json:"start_accept" doc:"Findings that the gates accept before the first wave, since the plan is there to mend them."`
	Endpoints       []string            `json:"endpoints" doc:"The Talos endpoints, with the control plane nodes after them, for later tasks to fall back on."`
	OpenOperation   string              `json:"open_operation" doc:"The kind of the operation that an earlier run left open, if any."`
	OpenTarget      string              `json:"open_target" doc:"The target of that operation."`
	Unfinished      []string            `json:"unfinished" doc:"The nodes of the first wave, if an earlier run left them all cordoned. It is for M(daytwo.talos.talos_health)."`
	Table           []string            `json:"table" doc:"The plan as lines of text."`
}

// Pass is one trip over the cluster, such as to the next minor.
type Pass struct {
	Version string   `json:"version" doc:"The version that the pass ends on. Empty if it changes none."`
	Waves   []Wave   `json:"waves" doc:"The waves, in order."`
	Order   []string `json:"order" doc:"The nodes of all its waves, in order."`
}

// Wave is nodes that are worked on together.
type Wave struct {
	Number          int               `json:"number" doc:"Its place among all waves of the plan, from 1."`
	Role            string            `json:"role" doc:"The role whose action does the wave."`
	Of              int               `json:"of" doc:"The number of waves in the plan."`
	Nodes           []string          `json:"nodes" doc:"The nodes' names."`
	Action          string            `json:"action" doc:"What is done, such as V(upgrade) or V(reboot); or V(release) for a node that an earlier run left done but cordoned."`
	Reboots         bool              `json:"reboots" doc:"Whether the nodes are drained and go down."`
	Canary          bool              `json:"canary" doc:"Whether the wave is the first to try the change."`
	Replan          bool              `json:"replan" doc:"Whether it is planned again when its turn comes, by M(daytwo.talos.talos_wave_plan)."`
	ExpectedSeconds int               `json:"expected_seconds" doc:"How long its slowest node took to drain and reboot last time. 0 if that is not known."`
	NextImages      map[string]string `json:"next_images" doc:"By node, the installer images of the next wave, to pull during this one."`
	Version         string            `json:"version" doc:"The version that the nodes end on."`
	Images          map[string]string `json:"images" doc:"By node, the installer image."`
	BootIDs         map[string]string `json:"boot_ids" doc:"By node, the boot that it was on when the plan was made."`
	Unfinished      []string          `json:"unfinished" doc:"The nodes of the next wave, if an earlier run left them all cordoned."`
	Options         map[string]any    `json:"options" doc:"Further options for the module that does the wave."`
	Accept          []string          `json:"accept" doc:"Findings that the gates accept after this wave, since a later one mends them."`
}

// NewPlan starts the plan of an operation with what an earlier run left open. The planner adds its nodes and passes, and calls Finish.
func NewPlan(ctx context.Context, cl *cluster.Cluster, kind, target string) (Plan, error) {
	client, err := cl.Kube(ctx)
	if errors.Is(err, cluster.ErrKubernetesDown) {
		return newPlan(kind, target, operation.Record{}, cl.Talos.Endpoints()), nil
	}

	if err != nil {
		return Plan{}, err
	}

	record, err := operation.Read(ctx, client)

	return newPlan(kind, target, record, cl.Talos.Endpoints()), err
}

func newPlan(kind, target string, record operation.Record, endpoints []string) Plan {
	plan := Plan{Operation: kind, Target: target, Images: map[string][]string{}, Endpoints: endpoints}

	if open := record.Operation; open != nil {
		plan.OpenOperation, plan.OpenTarget = open.Kind, open.Target
	}

	return plan
}

// Node finds a selected node's entry, or returns nil.
func (p *Plan) Node(name string) *Outcome {
	at := slices.IndexFunc(p.Nodes, func(o Outcome) bool { return o.Name == name })
	if at < 0 {
		return nil
	}

	return &p.Nodes[at]
}

func (p *Plan) addPass(version string, waves [][]Task, replanned []string, past history) {
	pass := Pass{Version: version}

	for _, tasks := range waves {
		wave := Wave{Nodes: names(tasks), Action: tasks[0].Action, Version: version, Images: map[string]string{}, BootIDs: map[string]string{}}

		for _, task := range tasks {
			p.Node(task.Node.Name).plan(task)
			wave.BootIDs[task.Node.Name] = task.Node.BootID
			wave.Reboots = wave.Reboots || !task.StaysUp

			if task.Installer != "" {
				wave.Images[task.Node.Name] = task.Installer
				p.Images[task.Node.Name] = append(p.Images[task.Node.Name], task.Installer)
			}
		}

		if wave.Replan = slices.Contains(replanned, wave.Nodes[0]); wave.Reboots {
			wave.ExpectedSeconds = past.expect(wave.Nodes)
		}

		pass.Waves = append(pass.Waves, wave)
	}

	if len(waves) > 0 {
		p.Passes = append(p.Passes, pass)
	}
}

// addReleases puts the releases ahead of all else, since they give capacity back.
func (p *Plan) addReleases(released []Subject) {
	var releases []Wave

	for _, subject := range released {
		releases = append(releases, Wave{Nodes: []string{subject.Name}, Action: ReleaseCordon, Version: subject.Version.String()})

		if node := p.Node(subject.Name); node.Status == Unchanged {
			node.Status, node.Action = Pending, ReleaseCordon
		}
	}

	if len(releases) == 0 {
		return
	}

	if len(p.Passes) == 0 {
		p.Passes = []Pass{{}}
	}

	p.Passes[0].Waves = append(releases, p.Passes[0].Waves...)
}

// Finish numbers the waves and draws the table. It can be called again after a change.
func (p *Plan) Finish() {
	p.Waves, p.ExpectedSeconds = 0, 0
	all := p.allWaves()

	for i := range p.Passes {
		pass := &p.Passes[i]
		pass.Order = nil

		for j := range pass.Waves {
			p.Waves++
			wave := &pass.Waves[j]
			wave.Number, wave.Of, wave.Role = p.Waves, len(all), cmp.Or(wave.Role, p.Operation)
			pass.Order = append(pass.Order, wave.Nodes...)
			p.ExpectedSeconds += wave.ExpectedSeconds
			wave.NextImages = map[string]string{}

			if p.Waves < len(all) {
				maps.Copy(wave.NextImages, all[p.Waves].Images)
			}
		}
	}

	leftOpen := p.OpenOperation == p.Operation && (p.Target == "" || p.Target == p.OpenTarget)
	if leftOpen {
		p.Target = p.OpenTarget
	}

	p.Pending, p.Table = p.Waves > 0 || leftOpen, p.table()
}

// NoteUnfinished tells the health check before each wave of the first pass whether that wave takes only cordoned nodes.
func (p *Plan) NoteUnfinished(cordoned []string) {
	if len(p.Passes) == 0 {
		return
	}

	before, waves := &p.Unfinished, p.Passes[0].Waves

	for i := range waves {
		if !slices.ContainsFunc(waves[i].Nodes, func(node string) bool { return !slices.Contains(cordoned, node) }) {
			*before = waves[i].Nodes
		}

		before = &waves[i].Unfinished
	}
}
