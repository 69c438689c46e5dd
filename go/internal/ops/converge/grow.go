package converge

import (
	"cmp"
	"context"
	"fmt"
	"slices"
	"time"

	"daytwo.talos/internal/base/finding"
	"daytwo.talos/internal/base/version"
	"daytwo.talos/internal/client/kube"
	"daytwo.talos/internal/cluster"
	"daytwo.talos/internal/cluster/etcd"
	"daytwo.talos/internal/cluster/machineconfig"
	"daytwo.talos/internal/cluster/probe"
	"daytwo.talos/internal/config/folder"
	"daytwo.talos/internal/config/images"
	"daytwo.talos/internal/config/secrets"
	"daytwo.talos/internal/maintenance"
	"daytwo.talos/internal/maintenance/health"
	"daytwo.talos/internal/maintenance/operation"
	"daytwo.talos/internal/ops/removal"
)

// unmade is the state of a machine that the provider is yet to make.
const unmade probe.State = "unmade"

// findArrivals takes the nodes that are yet to join out of those that are kept.
func (p *planner) findArrivals(ctx context.Context) (findings []finding.Finding, err error) {
	client, err := p.cluster.Kube(ctx)
	if err != nil {
		return nil, nil //nolint:nilerr // The plan for the members says what an API that is down means.
	}

	record, err := operation.Read(ctx, client)
	if err != nil {
		return nil, err
	}

	expected := slices.Concat(expectedIn(record), p.readCreation().Expected)
	wanted := slices.DeleteFunc(p.Folder.Present(), func(node folder.Node) bool { return p.skips(node) || !p.takes(node.Name) })

	for _, one := range cluster.Each(wanted, func(node folder.Node) arrival { return p.arrivalOf(ctx, node, slices.Contains(expected, node.Name)) }) {
		switch isMember := slices.Contains(cluster.Names(p.members), one.Name); {
		case one.state == "":
			continue
		case one.state == probe.Silent && !slices.Contains(expected, one.Name):
			findings = append(findings, finding.Finding{
				Code: MachineSilent, Severity: finding.Blocker, Final: true, Node: one.Name, Message: "it is not in the cluster, and nothing answers at " + one.Address + ".",
				Remedy: "Boot it from a Talos image, correct its address, or skip it.",
			})
		case one.rebuilt && isMember:
			p.returning = append(p.returning, memberOf(one.Node))
		}

		p.arrivals = append(p.arrivals, one)
		p.membership.Kept = slices.DeleteFunc(p.membership.Kept, func(m cluster.Member) bool { return m.Name == one.Name })
	}

	return findings, nil
}

// answerTimeout is how long a member has to answer before its address is looked at.
const answerTimeout = 3 * time.Second

// arrivalOf has no state for a member that is as it was.
func (p *planner) arrivalOf(ctx context.Context, node folder.Node, expected bool) arrival {
	at := slices.IndexFunc(p.members, func(m cluster.Member) bool { return m.Name == node.Name })
	joined := at >= 0 && (!expected || kube.NodeReady(p.members[at].Object) && !node.ControlPlane)

	if joined {
		asking, cancel := context.WithTimeout(ctx, answerTimeout)
		defer cancel()

		if _, err := cluster.ReadStatus(asking, p.cluster.Talos.Node(p.members[at].Address)); err == nil {
			return arrival{}
		}
	}

	one := arrival{Node: node, state: unmade}
	if !slices.Contains(p.machines.Made, node.Name) {
		one.state = p.direct.Probe(ctx, memberOf(node)).State
	}

	if one.rebuilt = at >= 0 && (one.state == probe.Blank || one.state == unmade); joined && !one.rebuilt {
		return arrival{}
	}

	return one
}

// observeRunning reads what a new node has to fit, and refuses a folder whose secrets are not the cluster's.
func (o Options) observeRunning(ctx context.Context, cl *cluster.Cluster, members []cluster.Member, arrivals []arrival) (Running, []finding.Finding, error) {
	running := Running{Names: cluster.Names(members)}
	staying := slices.DeleteFunc(cluster.ControlPlanes(members), func(m cluster.Member) bool {
		return slices.ContainsFunc(arrivals, func(one arrival) bool { return one.Name == m.Name && one.state != probe.Own })
	})

	var (
		findings []finding.Finding
		failure  error
	)

	for _, member := range staying {
		live, err := machineconfig.Read(ctx, cl.Talos.Node(member.Address))
		if failure = cmp.Or(failure, err); err != nil {
			continue
		}

		running.Talos, running.Kubernetes = older(running.Talos, live.Talos), older(running.Kubernetes, version.OfImage(images.APIServer.Get(live.Active)))
		if member.Object != nil && images.APIServer.Get(live.Active) == "" {
			running.Kubernetes = older(running.Kubernetes, version.Of(member.Object.Status.NodeInfo.KubeletVersion))
		}

		if bundle, err := secrets.FromConfig(live.Active); err == nil && len(bundle.Differences(o.Secrets)) > 0 {
			findings = []finding.Finding{Foreign("the folder's secrets differ from the cluster's in " + finding.Names(bundle.Differences(o.Secrets)) + ".")}
		}
	}

	if running.Talos.IsZero() {
		return running, nil, cmp.Or(failure, finding.Failf(finding.Unreachable, "no control plane node has joined the cluster"))
	}

	return running, findings, nil
}

func older(a, b version.Version) version.Version {
	if a.IsZero() || !b.IsZero() && b.Compare(a) < 0 {
		return b
	}

	return a
}

// grow plans the nodes that join.
func (p *planner) grow(ctx context.Context) (plan maintenance.Plan, err error) {
	if plan.Passes, _ = p.machineWaves(p.machines); len(p.arrivals) == 0 {
		return plan, nil
	}

	running, findings, err := p.observeRunning(ctx, p.cluster, p.members, p.arrivals)
	if err != nil {
		return plan, err
	}

	judged, err := p.admission(running, p.tracker.Policy).judge(ctx, p.arrivals)
	if err != nil {
		return plan, err
	}

	remains, err := p.judgeRemains(ctx)
	if err != nil {
		return plan, err
	}

	plan.Passes = append(plan.Passes, maintenance.Pass{Waves: p.joinWaves(p.arrivals)})

	for _, one := range p.arrivals {
		plan.Nodes, plan.StartExclude = append(plan.Nodes, one.outcome()), append(plan.StartExclude, one.Name)

		for _, code := range []finding.Code{etcd.MemberUnhealthy, etcd.MemberLearning} {
			plan.StartAccept = append(plan.StartAccept, fmt.Sprint(code, ":", one.Name))
		}
	}

	if len(plan.Passes) > 1 {
		plan.Passes[0].Waves[0].Accept = slices.Concat(plan.StartAccept, excuses(plan.StartExclude))
	}

	return plan, p.tracker.Judge(blocked, slices.Concat(findings, judged, remains)...)
}

// excuses are the findings of nodes that are known to be down.
func excuses(names []string) (accept []string) {
	for _, name := range names {
		for _, code := range []finding.Code{health.NodeNotReady, cluster.TalosNotReady, health.StaticPodNotReady, health.DaemonSetNotReady} {
			accept = append(accept, fmt.Sprint(code, ":", name))
		}
	}

	return accept
}

// judgeRemains marks the blank machines whose etcd member outlasted their Node, and judges the removal of all that rebuilt machines left.
func (p *planner) judgeRemains(ctx context.Context) ([]finding.Finding, error) {
	state, err := etcd.ObserveSettled(ctx, p.cluster.Talos, p.members)
	if err != nil {
		return nil, err
	}

	var rebuilt []string

	for i, one := range p.arrivals {
		if one.state == probe.Blank && (one.rebuilt || len(state.Named(one.Name)) > 0) {
			p.arrivals[i].rebuilt, rebuilt = true, append(rebuilt, one.Name)
		}
	}

	if len(rebuilt) == 0 {
		return nil, nil
	}

	aside := p.tracker.Aside()

	if _, err = removal.Preview(ctx, p.cluster, aside, rebuilt, nil, p.remains()); len(finding.Blockers(aside.Findings())) > 0 {
		err = nil
	}

	return aside.Findings(), err
}

func (a arrival) outcome() maintenance.Outcome {
	return maintenance.Outcome{Name: a.Name, Address: a.Address, Role: a.Role(), Status: maintenance.Pending, Action: "join", To: a.Talos.String()}
}

// joinWaves clears what rebuilt machines left, and sees those through that are on their way already.
// Then the control plane joins one by one, since etcd takes one learner at a time, and the workers together.
func (o Options) joinWaves(arrivals []arrival) (waves []maintenance.Wave) {
	named := func(keep func(arrival) bool) (names []string) {
		for _, one := range arrivals {
			if keep(one) {
				names = append(names, one.Name)
			}
		}

		return names
	}

	begun := named(func(one arrival) bool { return one.state == probe.Own || one.state == probe.Silent })
	groups := [][]string{begun}

	for _, name := range named(func(one arrival) bool { return one.ControlPlane && !slices.Contains(begun, one.Name) }) {
		groups = append(groups, []string{name})
	}

	groups = append(groups, named(func(one arrival) bool { return !one.ControlPlane && !slices.Contains(begun, one.Name) }))

	if rebuilt := named(func(one arrival) bool { return one.rebuilt }); len(rebuilt) > 0 {
		waves = append(waves, o.wave(ForgetStep, "forget the old machine", rebuilt))
		waves[0].Accept = excuses(begun)
	}

	for _, names := range groups {
		if len(names) > 0 {
			waves = append(waves, o.wave(JoinStep, "join", names))
		}
	}

	return waves
}

// catchUp adds the passes that arrivals will need once they have joined. Each is planned in full when its turn comes.
func (o Options) catchUp(parts *Parts, arrivals []arrival) {
	for _, one := range arrivals {
		if one.otherConfig {
			if parts.Late == nil {
				parts.Late = []maintenance.Pass{{}}
			}

			parts.Late[0].Waves = append(parts.Late[0].Waves, o.wave(ConfigureStep, "configure", []string{one.Name}))
		}

		request := o.Talos
		request.Version = one.Talos

		goal, err := request.Goal()
		if err != nil || !one.otherImage {
			continue
		}

		hops, _ := goal.Hops(one.lands)
		for _, hop := range hops {
			wave := o.wave(UpgradeStep, upgradeAction, []string{one.Name})
			wave.Version, wave.Reboots = hop.String(), true

			if !addToPass(parts.Talos, wave) && !addToPass(parts.Grow, wave) {
				parts.Grow = append(parts.Grow, maintenance.Pass{Version: wave.Version, Waves: []maintenance.Wave{wave}})
			}
		}
	}
}

func addToPass(passes []maintenance.Pass, wave maintenance.Wave) bool {
	at := slices.IndexFunc(passes, func(pass maintenance.Pass) bool { return pass.Version == wave.Version })
	if at >= 0 {
		passes[at].Waves = append(passes[at].Waves, wave)
	}

	return at >= 0
}
