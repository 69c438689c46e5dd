package converge

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"slices"
	"strings"
	"time"

	"daytwo.talos/internal/base/finding"
	"daytwo.talos/internal/base/parallel"
	"daytwo.talos/internal/base/progress"
	"daytwo.talos/internal/base/wait"
	"daytwo.talos/internal/client/kube"
	"daytwo.talos/internal/cluster"
	"daytwo.talos/internal/cluster/etcd"
	"daytwo.talos/internal/cluster/probe"
	"daytwo.talos/internal/config/document"
	"daytwo.talos/internal/config/folder"
	"daytwo.talos/internal/config/identity"
	"daytwo.talos/internal/k8s/forecast"
	"daytwo.talos/internal/maintenance"
	"daytwo.talos/internal/ops/configure"
	"daytwo.talos/internal/ops/removal"
)

const (
	notJoined    = "No machine was given a config."
	joinInterval = 500 * time.Millisecond
)

// remains are the options for taking out what a rebuilt machine left. Its node comes back, so its pods may wait for it.
func (o Options) remains() removal.Options {
	opts := removal.Options{Options: o.Maintenance, DeleteNode: true, Rebuilt: true}
	opts.Drain.Purpose = forecast.Reboot

	return opts
}

// Forget removes the Node and the etcd member of machines that are in maintenance mode.
func Forget(ctx context.Context, cl *cluster.Cluster, tracker *progress.Tracker, names []string, opts Options) error {
	arrivals, err := opts.awaitMachines(ctx, names)
	if err != nil {
		return err
	}

	// One that has its config by now has replaced its own remains.
	if names = namesIn(arrivals, probe.Blank); len(names) > 0 {
		_, err = removal.Run(ctx, cl, tracker, names, opts.remains())
	}

	return err
}

func namesIn(arrivals []arrival, states ...probe.State) (names []string) {
	for _, one := range arrivals {
		if len(states) == 0 || slices.Contains(states, one.state) {
			names = append(names, one.Name)
		}
	}

	return names
}

// awaitMachines waits until something answers for each node.
func (o Options) awaitMachines(ctx context.Context, names []string) (arrivals []arrival, err error) {
	prober, err := o.prober()
	if err != nil {
		return nil, err
	}

	nodes := slices.DeleteFunc(o.Folder.Present(), func(node folder.Node) bool { return !slices.Contains(names, node.Name) })
	if len(nodes) < len(names) {
		return nil, finding.Failf(finding.InvalidArgument, "the folder does not describe all of %s", finding.Names(names))
	}

	err = wait.Until(ctx, joinInterval, o.JoinTimeout, func(ctx context.Context) (bool, string, error) {
		arrivals = cluster.Each(nodes, func(node folder.Node) arrival {
			return arrival{Node: node, state: prober.Probe(ctx, memberOf(node)).State}
		})
		silent := namesIn(arrivals, probe.Silent)

		return len(silent) == 0 || o.Maintenance.Check, "nothing answers at the address of " + finding.Names(silent), nil
	})

	return arrivals, err
}

// Join gives blank machines their first configs, and waits until each is a node, and on the control plane a voter.
func Join(ctx context.Context, cl *cluster.Cluster, tracker *progress.Tracker, names []string, opts Options) (Result, error) {
	var (
		arrivals []arrival
		admit    admission
	)

	err := maintenance.Perform(ctx, cl, tracker, opts.Maintenance, maintenance.Work{
		Headline: notJoined,
		Plan: func(ctx context.Context, session *maintenance.Session) (plan maintenance.Assessment, err error) {
			if plan.Changes, plan.Provisional = true, session == nil; plan.Provisional {
				return plan, nil
			}

			if arrivals, err = opts.awaitMachines(ctx, names); err == nil {
				admit, plan.Findings, err = opts.judgeJoin(ctx, cl, tracker, arrivals)
			}

			return plan, err
		},
		Act: func(ctx context.Context, session *maintenance.Session) error {
			if opts.Maintenance.Check {
				tracker.MarkChanged()

				return nil
			}

			if err := noteExpected(ctx, session.Kube, names, true); err != nil {
				return err
			}

			if err := admit.install(ctx, tracker, arrivals, func(context.Context) error { return session.Renew() }); err != nil {
				return err
			}

			if err := opts.awaitJoined(ctx, cl, tracker, arrivals); err != nil {
				return err
			}

			return cmp.Or(opts.noteJoined(names), noteExpected(ctx, session.Kube, names, false))
		},
	})

	return resultOf(arrivals, err == nil && !opts.Maintenance.Check), err
}

func resultOf(arrivals []arrival, done bool) (result Result) {
	for _, one := range arrivals {
		outcome := one.outcome()
		if outcome.To = cmp.Or(one.lands, one.Talos).String(); done {
			outcome.Status, outcome.Version = maintenance.Done, outcome.To
		}

		result.Nodes = append(result.Nodes, outcome)
	}

	return result
}

func (o Options) judgeJoin(ctx context.Context, cl *cluster.Cluster, tracker *progress.Tracker, arrivals []arrival) (admission, []finding.Finding, error) {
	members, err := cl.Members(ctx)
	if err != nil {
		return admission{}, nil, err
	}

	running, findings, err := o.observeRunning(ctx, cl, members, arrivals)
	if err != nil {
		return admission{}, nil, err
	}

	admit := o.admission(running, tracker.Policy)

	judged, err := admit.judge(ctx, arrivals)
	if err != nil {
		return admit, nil, err
	}

	state, err := etcd.ObserveSettled(ctx, cl.Talos, members)

	for _, one := range arrivals {
		if one.state == probe.Blank {
			findings = append(findings, CheckJoin(one.Node, running.Names, state)...)
		}
	}

	// The plan has shown the warnings.
	return admit, append(findings, finding.Blockers(judged)...), err
}

// CheckJoin refuses a first config under a name that is in use, and a new member for an etcd that is not whole.
func CheckJoin(node folder.Node, names []string, state etcd.State) []finding.Finding {
	refusal := finding.Finding{Severity: finding.Blocker, Final: true, Node: node.Name, Remedy: "Run again."}

	switch learner := slices.IndexFunc(state.Members, func(m etcd.Member) bool { return m.Learner }); {
	case slices.Contains(names, node.Name) || len(state.Named(node.Name)) > 0:
		refusal.Code, refusal.Message = identity.Changed, "the cluster has a node of this name, which the new machine would push out."
	case !node.ControlPlane:
		return nil
	case !state.HasQuorum():
		return []finding.Finding{state.FinallyLost()}
	case learner >= 0:
		refusal.Code, refusal.Message = etcd.MemberLearning, "etcd takes one learner at a time, and has "+state.Members[learner].Identity()+"."
	case len(etcd.Unhealthy(state.Members)) > 0:
		refusal.Code, refusal.Message = etcd.QuorumAtRisk, "etcd takes no new member while one is not healthy: "+strings.Join(etcd.Unhealthy(state.Members), "; ")+"."
		refusal.Remedy = "Repair that member, or remove its node first with the role remove_node."
	default:
		return nil
	}

	return []finding.Finding{refusal}
}

// install sends the blank machines their configs, all at once, and waits until every machine runs from its disk.
func (a admission) install(ctx context.Context, tracker *progress.Tracker, arrivals []arrival, confirm func(context.Context) error) error {
	prober, err := a.prober()
	if err != nil {
		return err
	}

	ctx, cancel := wait.WithTimeout(ctx, a.JoinTimeout)
	defer cancel()

	// Each has a machine of its own to wait for, so no limit applies to how many do.
	failures := make([]error, len(arrivals))

	var group parallel.Group

	for i, one := range arrivals {
		group.Go(func() error {
			failures[i] = a.installOne(ctx, tracker, prober, one, confirm)

			return nil
		})
	}

	return errors.Join(append(failures, group.Wait())...)
}

func (a admission) installOne(ctx context.Context, tracker *progress.Tracker, prober probe.Prober, one arrival, confirm func(context.Context) error) error {
	client, err := prober.Connect(one.Address)
	if err != nil {
		return err
	}

	defer client.Close()
	defer tracker.Milestone(one.Name, "install")()

	if one.state != probe.Blank {
		return configure.AwaitInstall(ctx, client.Node(""), one.Address)
	}

	aside := tracker.Aside()

	_, err = configure.ApplyFirst(ctx, aside, one.Address, configure.FirstOptions{
		Change: configure.Change{Config: one.first}, Fingerprints: a.pinned(one), Verifier: client, Confirm: confirm,
	})
	if aside.Changed() {
		tracker.MarkChanged()
	}

	return err
}

func (o Options) awaitJoined(ctx context.Context, cl *cluster.Cluster, tracker *progress.Tracker, arrivals []arrival) error {
	defer tracker.Milestone("", "wait for "+finding.Names(namesIn(arrivals))+" to join")()

	rendered, err := o.renderer()
	if err != nil {
		return err
	}

	var (
		registered, voters []cluster.Member
		bringsCNI          bool
	)

	for _, one := range arrivals {
		_, config, _, err := rendered.render(one.Name)
		if err != nil {
			return err
		}

		if one.ControlPlane {
			voters = append(voters, memberOf(one.Node))
		}

		if !skipsRegistration(config) {
			registered = append(registered, memberOf(one.Node))
		}
	}

	if bringsCNI, err = o.bringsCNI(); err != nil {
		return err
	}

	err = wait.Until(ctx, joinInterval, o.JoinTimeout, func(ctx context.Context) (bool, string, error) {
		awaited, err := lacking(ctx, cl, registered, voters, bringsCNI)

		return awaited == "", awaited, err
	})
	if err != nil {
		return fmt.Errorf("%s did not join: %w. A rerun goes on from here", finding.Names(namesIn(arrivals)), err)
	}

	return nil
}

func skipsRegistration(config *document.Config) bool {
	return document.Setting{Main: "machine.kubelet.skipNodeRegistration", Kind: "KubeNodeConfig", Path: "skipNodeRegistration"}.Get(config) == "true"
}

// lacking says what is still to happen, or nothing if all have joined.
func lacking(ctx context.Context, cl *cluster.Cluster, registered, voters []cluster.Member, bringsCNI bool) (string, error) {
	if _, err := cl.RetryKube(ctx); err != nil {
		return "Kubernetes does not answer: " + err.Error(), nil //nolint:nilerr // It is what the wait is for.
	}

	members, err := cl.Members(ctx)
	if err != nil {
		return "", err
	}

	for _, node := range registered {
		if awaited, err := AwaitedOf(node, members, bringsCNI); awaited != "" || err != nil {
			return awaited, err
		}
	}

	if len(voters) == 0 {
		return "", nil
	}

	for _, voter := range voters {
		if !slices.Contains(cluster.Names(members), voter.Name) {
			members = append(members, voter)
		}
	}

	state, err := etcd.Observe(ctx, cl.Talos, members)
	if err != nil {
		return "", err
	}

	for _, voter := range voters {
		if awaited, err := state.NotVoting(etcd.Selector{Name: voter.Name}); awaited != "" || err != nil {
			return awaited, err
		}
	}

	return "", nil
}

// AwaitedOf says what a node's Node lacks. Where no network plugin is to be expected, it need not be Ready.
func AwaitedOf(node cluster.Member, members []cluster.Member, bringsCNI bool) (string, error) {
	at := slices.IndexFunc(members, func(m cluster.Member) bool { return m.Name == node.Name && m.Object != nil })
	other := slices.IndexFunc(members, func(m cluster.Member) bool {
		return m.Name != node.Name && m.Is(node.Address) && kube.NodeReady(m.Object)
	})

	switch {
	case at < 0 && other >= 0:
		return "", finding.Failf(identity.Changed, "the machine at %s has joined as %s. Call it that in the folder", node.Address, members[other].Name)
	case at < 0:
		return node.Name + " has no Node yet", nil
	case !kube.NodeReady(members[at].Object) && (bringsCNI || anyReady(members)):
		return "the Node of " + node.Name + " is not Ready", nil
	default:
		return "", nil
	}
}

func anyReady(members []cluster.Member) bool {
	return slices.ContainsFunc(members, func(m cluster.Member) bool { return kube.NodeReady(m.Object) })
}

// bringsCNI reports whether Talos installs the cluster's network plugin.
func (o Options) bringsCNI() (bool, error) {
	rendered, err := o.renderer()
	if err != nil {
		return false, err
	}

	// The control plane comes first.
	_, config, _, err := rendered.render(o.Folder.Present()[0].Name)
	if err != nil {
		return false, err
	}

	if config.Has("KubeNetworkConfig") {
		return config.Has("KubeFlannelCNIConfig"), nil
	}

	return config.Get(document.V1Alpha1, "cluster.network.cni.name") != "none", nil
}
