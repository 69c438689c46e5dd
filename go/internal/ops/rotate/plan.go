package rotate

import (
	"context"
	"fmt"
	"slices"

	corev1 "k8s.io/api/core/v1"

	"daytwo.talos/internal/base/finding"
	"daytwo.talos/internal/base/progress"
	"daytwo.talos/internal/base/report"
	"daytwo.talos/internal/cluster"
	"daytwo.talos/internal/config/rotation"
	"daytwo.talos/internal/k8s/restart"
	"daytwo.talos/internal/maintenance"
	"daytwo.talos/internal/maintenance/health"
	"daytwo.talos/internal/maintenance/operation"
)

// Step is what a wave does.
type Step string

// The steps, in order.
const (
	AcceptStep       Step = "accept"
	SwapStep         Step = "swap"
	DropStep         Step = "drop"
	MachineTokenStep Step = "machine_token"
	FinishStep       Step = "finish"
)

var passes = []struct {
	step   Step
	pass   rotation.Pass
	action string
}{
	{AcceptStep, rotation.Accept, "accept new"}, {SwapStep, rotation.Swap, "switch to new"}, {DropStep, rotation.Drop, "drop old"},
}

// Plan is a whole rotation.
type Plan struct {
	maintenance.Plan

	Secrets []rotation.Secret `json:"rotates" doc:"What is rotated. An unfinished rotation keeps to what it began with."`
	Pods    []string          `json:"pods" doc:"The pods that will be restarted, as namespace/name."`
}

// Planner plans a rotation around maintenance.Preview, which schedules the reboots that a machine token needs.
type Planner struct {
	cluster *cluster.Cluster
	tracker *progress.Tracker
	opts    Options

	run  *run
	pods []string
}

// NewPlanner reads nothing yet.
func NewPlanner(cl *cluster.Cluster, tracker *progress.Tracker, opts Options) *Planner {
	return &Planner{cluster: cl, tracker: tracker, opts: opts}
}

// Tasks is a maintenance.RollPlanner. It makes no key.
func (p *Planner) Tasks(ctx context.Context, subjects []maintenance.Subject) ([]maintenance.PassTasks, []finding.Finding, error) {
	r, err := open(ctx, p.cluster, p.tracker, p.opts)
	if err == nil {
		err = r.ensureFrom()
	}

	if err != nil {
		return nil, nil, err
	}

	findings, err := r.choose()
	if err != nil {
		return nil, nil, err
	}

	p.run, findings = r, append(findings, r.check()...)

	if r.podsPending() {
		pods, err := restart.Holders(ctx, r.kube)
		if err != nil {
			return nil, nil, err
		}

		findings = append(findings, p.judgePods(pods)...)
	}

	var tasks []maintenance.Task

	for _, subject := range subjects {
		at := slices.IndexFunc(r.nodes, func(n node) bool { return n.Name == subject.Name })
		if at >= 0 && r.nodes[at].err == nil && r.NeedsMachineToken(r.nodes[at].state.Active) {
			tasks = append(tasks, maintenance.Task{Node: subject.Node, Action: "new machine token", Want: operation.Image{Version: subject.Version}})
		}
	}

	if len(tasks) > 0 {
		findings = append(findings, finding.Finding{
			Code: TokenGap, Severity: finding.Warning,
			Message: "once the control plane has the new machine token, a worker cannot renew its certificate, which lasts a day, until it has that token too",
			Remedy:  "Let this run finish within 12 hours.",
		})
	}

	return []maintenance.PassTasks{{Tasks: tasks}}, findings, nil
}

// choose settles what is rotated: what an earlier run began, or else what is asked for.
func (r *run) choose() (findings []finding.Finding, err error) {
	asked := slices.Compact(slices.Sorted(slices.Values(r.opts.Secrets)))

	switch {
	case r.To != nil && !slices.Equal(asked, r.Secrets):
		return []finding.Finding{{
			Code: OtherSelection, Severity: finding.Warning, Message: fmt.Sprintf("this run finishes the rotation of %v that an earlier one began", r.Secrets),
			Remedy: "Run again afterwards for any other secret.",
		}}, nil
	case r.To != nil:
		return nil, nil
	case r.notes[stateNote] == finished:
		return []finding.Finding{{
			Code: OtherSelection, Severity: finding.Warning, Message: "an earlier run was stopped after its last step, so this one only closes that rotation and makes no new secrets",
			Remedy: "Commit the folder, and issue other credentials again. For a further rotation, run again.",
		}}, nil
	}

	if r.Secrets = asked; r.opts.Ephemeral {
		findings = append(findings, finding.Finding{
			Code: NotKept, Severity: finding.Blocker, Object: r.opts.Store.Dir,
			Message: "a job of AWX loses its files when it ends, and without the new secrets nobody could reach the cluster",
			Remedy:  "Rotate from a machine that keeps the folder. If it is on a volume that outlasts the job, accept: [secrets_not_kept].",
		})
	}

	if r.saved.Bundle != nil {
		return findings, r.opts.Store.CheckRotatable(r.saved)
	}

	_, chosen, err := r.opts.Store.Files.Choose(r.saved.Path, r.opts.Store.Encryption)

	return append(findings, chosen...), err
}

func (r *run) podsPending() bool {
	return r.affectsPods() && (r.To == nil || r.notes[podsNote] != finished && len(r.behind(rotation.Drop)) > 0)
}

func (p *Planner) judgePods(pods []*corev1.Pod) (findings []finding.Finding) {
	var left []string

	for _, pod := range pods {
		if p.opts.RestartPods && restart.Restartable(pod) {
			p.pods = append(p.pods, restart.Name(pod))
		} else {
			left = append(left, restart.Name(pod))
		}
	}

	if len(p.pods) > 0 {
		findings = append(findings, finding.Finding{
			Code: PodsRestart, Severity: finding.Info,
			Message: fmt.Sprintf("%s will be restarted, within their budgets: %s", report.Count(len(p.pods), "pod"), finding.Names(p.pods)),
		})
	}

	if len(left) > 0 {
		findings = append(findings, finding.Finding{
			Code: PodsLeft, Severity: finding.Warning,
			Message: fmt.Sprintf("%s may lose the Kubernetes API, and will not be restarted: %s", report.Count(len(left), "pod"), finding.Names(left)),
			Remedy:  "Restart those that use the API yourself. A Job's pod, and one without a controller, would not come back as it was.",
		})
	}

	return findings
}

// Complete puts the passes before the waves that Preview made.
func (p *Planner) Complete(previewed maintenance.Plan) Plan {
	plan, r := Plan{Plan: previewed, Pods: p.pods}, p.run
	if r == nil {
		return plan
	}

	waves := r.waves(&plan.Plan)

	for _, pass := range plan.Passes {
		for _, wave := range pass.Waves {
			wave.Options = map[string]any{"step": MachineTokenStep}
			waves = append(waves, wave)
		}
	}

	if plan.Passes, plan.Secrets = nil, r.Secrets; len(waves) > 0 {
		plan.Passes = []maintenance.Pass{{Waves: waves}}
	}

	if r.To == nil && len(waves) > 0 {
		waves[0].Options["begin"] = r.Secrets
	}

	// Half a pass leaves kubelets and pods without the API, which the rest of it mends.
	if r.To != nil && r.affectsPods() && len(r.behind(rotation.Drop)) > 0 {
		for _, code := range []finding.Code{health.NodeNotReady, health.DaemonSetNotReady, health.DNSNotReady, health.StaticPodNotReady, cluster.TalosNotReady} {
			plan.StartAccept = append(plan.StartAccept, string(code))
		}
	}

	plan.Finish()
	plan.Pending = plan.Pending || r.To != nil

	return plan
}

func (r *run) waves(plan *maintenance.Plan) (waves []maintenance.Wave) {
	for _, each := range passes {
		nodes := r.behind(each.pass)
		if r.To == nil && each.pass == rotation.Drop {
			nodes = slices.DeleteFunc(nodes, func(n node) bool { return !r.hasOwnDrop(n) })
		}

		if len(nodes) == 0 && each.pass == rotation.Swap && r.podsPending() {
			nodes = r.nodes[:1]
		}

		for _, n := range nodes {
			if outcome := plan.Node(n.Name); outcome != nil {
				outcome.Status, outcome.Action = maintenance.Pending, "rotate"
			}
		}

		if len(nodes) > 0 {
			waves = append(waves, maintenance.Wave{Nodes: names(nodes), Action: each.action, Options: map[string]any{"step": each.step}})
		}
	}

	return waves
}

// hasOwnDrop is false for a node that the pass before leaves with nothing old.
func (r *run) hasOwnDrop(n node) bool {
	return r.Has(rotation.TalosCA) || n.ControlPlane && r.Has(rotation.KubernetesCA, rotation.ServiceAccountKey, rotation.EncryptionKey)
}
