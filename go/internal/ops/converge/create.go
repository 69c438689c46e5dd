package converge

import (
	"cmp"
	"context"
	"crypto/tls"
	"fmt"
	"net"
	"net/url"
	"slices"
	"strings"
	"time"

	"daytwo.talos/internal/base/finding"
	"daytwo.talos/internal/base/progress"
	"daytwo.talos/internal/base/version"
	"daytwo.talos/internal/base/wait"
	"daytwo.talos/internal/cluster"
	"daytwo.talos/internal/cluster/probe"
	"daytwo.talos/internal/config/folder"
	"daytwo.talos/internal/maintenance"
	"daytwo.talos/internal/ops/bootstrap"
)

const notCreated = "The cluster cannot be made, and nothing was changed."

// Start is what the control plane's addresses say of a cluster.
type Start int

// The starts.
const (
	// Exists is also a cluster that does not answer, which is left to the usual ways of reaching one.
	Exists Start = iota
	New
	// OtherSecrets is a cluster that the folder's secrets do not open.
	OtherSecrets
)

// StartOf tells a cluster that is yet to be bootstrapped. Begun is set if a run has set out to make it, or has no secrets to reach one with.
func StartOf(controlPlane []probe.Machine, begun bool) Start {
	some := func(holds func(probe.Machine) bool) bool { return slices.ContainsFunc(controlPlane, holds) }

	switch {
	case some(func(m probe.Machine) bool { return m.EtcdServes }):
		return Exists
	case some(func(m probe.Machine) bool { return m.State == probe.Foreign }) && !some(func(m probe.Machine) bool { return m.State == probe.Own }):
		return OtherSecrets
	case begun, some(func(m probe.Machine) bool {
		return m.State == probe.Blank || m.State == probe.Own && m.Booted && !m.EtcdData
	}):
		return New
	default:
		return Exists
	}
}

// ObserveStart dials the control plane, and stops at the first node whose etcd serves.
func (o Options) ObserveStart(ctx context.Context) (Start, error) {
	prober, err := o.prober()
	if err != nil {
		return Exists, err
	}

	probing, found := context.WithCancel(ctx)
	defer found()

	machines := cluster.Each(cluster.ControlPlanes(o.machinesThatExist()), func(member cluster.Member) probe.Machine {
		m := prober.Probe(probing, member)
		if m.EtcdServes {
			found()
		}

		return m
	})

	return StartOf(machines, o.SecretsPending || len(o.readCreation().Expected) > 0 || len(machines) == 0), ctx.Err()
}

// machinesThatExist has the absent nodes too, since they may be where the cluster lives.
func (o Options) machinesThatExist() (members []cluster.Member) {
	made := o.resize(o.Provider.plan, nil).Made

	for _, node := range o.Folder.Nodes {
		if node.Address != "" && !strings.HasSuffix(node.Address, unknownDomain) && !slices.Contains(made, node.Name) && (node.ControlPlane || !o.skips(node)) {
			members = append(members, memberOf(node))
		}
	}

	return members
}

// Endpoints are the addresses of the control plane. Those of absent nodes come last, since the cluster may live on them alone.
func (o Options) Endpoints() (addresses []string) {
	for _, absent := range []bool{false, true} {
		for _, node := range o.Folder.Nodes {
			if node.ControlPlane && node.Absent == absent && node.Address != "" && !strings.HasSuffix(node.Address, unknownDomain) {
				addresses = append(addresses, node.Address)
			}
		}
	}

	return addresses
}

// founding is the machines of a new cluster, for package bootstrap. Those that a run has set going get the time to start.
func (o Options) founding(ctx context.Context) (bootstrap.Cluster, error) {
	prober, err := o.prober()
	if err != nil {
		return bootstrap.Cluster{}, err
	}

	notes := o.readCreation()
	founding := bootstrap.Cluster{Prober: prober, Node: notes.Bootstrap, Patience: o.Patience}

	switch {
	case o.Maintenance.Check || o.NoWait:
		founding.Patience = 0
	case len(notes.Expected) > 0:
		founding.Patience = o.JoinTimeout
	case o.SecretsPending:
		founding.Patience = 0
	}

	present := o.Folder.Present()

	// An absent node that has gone is as it should be.
	for _, m := range prober.All(ctx, o.machinesThatExist()) {
		if m.State == probe.Own || slices.ContainsFunc(present, func(node folder.Node) bool { return node.Name == m.Name }) {
			founding.Members = append(founding.Members, m.Member)
		}
	}

	return founding, nil
}

// judgeCreation returns no arrivals if the cluster turns out to exist.
func (o Options) judgeCreation(ctx context.Context, tracker *progress.Tracker) (arrivals []arrival, findings []finding.Finding, err error) {
	founding, err := o.founding(ctx)
	if err != nil {
		return nil, nil, err
	}

	machines, verdict, err := founding.Settle(ctx, true)
	if err != nil || verdict.Exists {
		return nil, nil, err
	}

	for _, node := range slices.DeleteFunc(o.Folder.Present(), func(node folder.Node) bool { return !node.ControlPlane && o.skips(node) }) {
		one := arrival{Node: node, state: unmade}
		if at := slices.IndexFunc(machines, func(m probe.Machine) bool { return m.Name == node.Name }); at >= 0 {
			one.state = machines[at].State
		}

		arrivals = append(arrivals, one)
	}

	judged, err := o.admission(Running{}, tracker.Policy).judge(ctx, arrivals)

	return arrivals, slices.Concat(verdict.Findings, checkEndpoint(ctx, o.Folder.Endpoint), o.checkNewVersions(), judged), err
}

// checkEndpoint finds a cluster that lives on nodes which the folder leaves out.
func checkEndpoint(ctx context.Context, endpoint string) []finding.Finding {
	ctx, cancel := context.WithTimeout(ctx, answerTimeout)
	defer cancel()

	parsed, _ := url.Parse(endpoint) // The folder has checked it.

	//nolint:gosec // Only the certificate's name is read, and nothing is sent.
	dialer := tls.Dialer{Config: &tls.Config{InsecureSkipVerify: true}}

	connection, err := dialer.DialContext(ctx, "tcp", net.JoinHostPort(parsed.Hostname(), cmp.Or(parsed.Port(), "443")))
	if err != nil {
		return nil
	}

	defer connection.Close()

	if secured, ok := connection.(*tls.Conn); !ok || secured.ConnectionState().PeerCertificates[0].Subject.CommonName != "kube-apiserver" {
		return nil
	}

	return []finding.Finding{{
		Code: bootstrap.Unsafe, Severity: finding.Blocker, Final: true, Object: "endpoint",
		Message: "a Kubernetes API server answers at " + endpoint + " already.", Remedy: "If that is this cluster, describe its control plane nodes. Otherwise choose another endpoint.",
	}}
}

func (o Options) checkNewVersions() (findings []finding.Finding) {
	for _, node := range o.Folder.Present() {
		if from, to := version.KubernetesMinors(node.Talos); !version.Supports(node.Talos, o.Folder.Kubernetes) {
			findings = append(findings, finding.Finding{
				Code: version.KubernetesIncompatible, Severity: finding.Blocker, Node: node.Name,
				Message: fmt.Sprintf("Talos %s supports Kubernetes 1.%d to 1.%d, and not %s.", node.Talos, from, to, o.Folder.Kubernetes),
			})
		}
	}

	return append(findings, checkVoters(o.Folder.Nodes, nil, nil, nil)...)
}

// PreviewCreation plans a new cluster. A plan without NewCluster means that the cluster has come up meanwhile.
func PreviewCreation(ctx context.Context, tracker *progress.Tracker, opts Options) (Plan, error) {
	arrivals, findings, err := opts.judgeCreation(ctx, tracker)
	if err != nil || arrivals == nil {
		return Plan{}, err
	}

	plan := Plan{Plan: maintenance.Plan{Operation: Kind, Endpoints: opts.Endpoints()}, NewCluster: true, Digest: opts.Folder.Digest}
	pass := maintenance.Pass{Waves: []maintenance.Wave{opts.wave(CreateStep, "install and bootstrap", nil), opts.wave(CreateStep, "join", nil)}}

	for _, one := range arrivals {
		wave := &pass.Waves[1]
		if one.ControlPlane {
			wave = &pass.Waves[0]
		}

		wave.Nodes, plan.Nodes = append(wave.Nodes, one.Name), append(plan.Nodes, one.outcome())
	}

	pass.Waves = slices.DeleteFunc(pass.Waves, func(wave maintenance.Wave) bool { return len(wave.Nodes) == 0 })
	machines := opts.resize(opts.Provider.plan, nil)

	var parts Parts

	parts.Grow, parts.Destroy = opts.machineWaves(machines)
	parts.Grow = append(parts.Grow, pass)
	opts.catchUp(&parts, arrivals)

	bringsCNI, err := opts.bringsCNI()
	if err != nil {
		return plan, err
	}

	plan.Passes, plan.WithoutCNI, plan.joins = parts.Order(), !bringsCNI, joinLines(arrivals)
	plan.finish(Kind, "Talos "+opts.Folder.Talos.String(), version.Version{})

	return plan, tracker.Judge(notCreated, append(findings, machines.Findings...)...)
}

// MakeFirstMachines is MakeMachines for a cluster that has no lock yet.
func MakeFirstMachines(ctx context.Context, tracker *progress.Tracker, opts Options) error {
	return opts.makeMachines(ctx, tracker, nil, func(names []string) error { return opts.noteCreation(names, "") })
}

// Create installs the control plane, bootstraps it, and has the workers join. The secrets must be saved by now.
// Connect is called once the control plane has its configs.
func Create(ctx context.Context, tracker *progress.Tracker, opts Options, connect func() (*cluster.Cluster, error)) (Result, error) {
	arrivals, findings, err := opts.judgeCreation(ctx, tracker)

	// The plan has shown the warnings.
	if err = cmp.Or(err, tracker.Judge(notCreated, finding.Blockers(findings)...)); err != nil || arrivals == nil || opts.Maintenance.Check {
		return Result{}, err
	}

	admit := opts.admission(Running{}, tracker.Policy)
	workers := slices.IndexFunc(append(slices.Clone(arrivals), arrival{}), func(one arrival) bool { return !one.ControlPlane })

	if err := opts.noteCreation(namesIn(arrivals[:workers]), ""); err != nil {
		return Result{}, err
	}

	if err := admit.install(ctx, tracker, arrivals[:workers], nil); err != nil {
		return resultOf(arrivals, false), err
	}

	if err := opts.bootstrap(ctx, tracker); err != nil {
		return resultOf(arrivals, false), err
	}

	// The workers come after it, since they may find no control plane node before its endpoint is up.
	if err := opts.noteCreation(namesIn(arrivals), ""); err != nil {
		return resultOf(arrivals, false), err
	}

	if err := admit.install(ctx, tracker, arrivals[workers:], nil); err != nil {
		return resultOf(arrivals, false), err
	}

	cl, err := connect()
	if err != nil {
		return resultOf(arrivals, false), err
	}

	defer cl.Close()

	if err = opts.awaitJoined(ctx, cl, tracker, arrivals); err == nil {
		WriteAccess(ctx, cl.Talos, tracker, opts)
		err = opts.forgetCreation()
	}

	return resultOf(arrivals, err == nil), err
}

func (o Options) bootstrap(ctx context.Context, tracker *progress.Tracker) error {
	founding, err := o.founding(ctx)
	if err != nil {
		return err
	}

	ctx, cancel := wait.WithTimeout(ctx, o.JoinTimeout+time.Minute)
	defer cancel()

	founding.BeforeSend = func(node string) error { return o.noteCreation(nil, node) }
	_, err = founding.Run(ctx, tracker)

	return err
}
