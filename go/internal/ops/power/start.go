package power

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"slices"
	"time"

	"daytwo.talos/internal/base/address"
	"daytwo.talos/internal/base/finding"
	"daytwo.talos/internal/base/parallel"
	"daytwo.talos/internal/base/progress"
	"daytwo.talos/internal/base/wait"
	"daytwo.talos/internal/client/wakeonlan"
	"daytwo.talos/internal/cluster"
	"daytwo.talos/internal/k8s/cordon"
	"daytwo.talos/internal/k8s/drain"
	"daytwo.talos/internal/maintenance"
)

// wakeInterval is how often a node that is still off gets another packet, since none is confirmed.
const wakeInterval = 10 * time.Second

var onOrder = []Group{ControlPlane, Storage, Workers}

// StartOptions says what is to come on, and how.
type StartOptions struct {
	// Groups are brought up in order. With Look, their nodes are only listed.
	Groups []Group
	Look   bool
	// Uncordon ends the start.
	Uncordon bool
	// Nodes is empty for the whole cluster. Skip names nodes that are not to be waited for.
	Nodes, Skip []string
	// Known are the nodes of a cluster folder, for a controller that has no record.
	Known     []cluster.Member
	RecordDir string
	// Wake is where Wake-on-LAN packets go, if anywhere.
	Wake        wakeonlan.Target
	NodeTimeout time.Duration
	Maintenance maintenance.Options
}

// Started is what a start did.
type Started struct {
	Result

	Off        []Machine `json:"found_off" doc:"The nodes of the groups asked for that do not answer."`
	Exclude    []string  `json:"exclude" doc:"The nodes that were not waited for, for M(daytwo.talos.talos_health)."`
	Uncordoned []string  `json:"uncordoned" doc:"The nodes whose cordon was lifted."`
}

type start struct {
	cluster *cluster.Cluster
	tracker *progress.Tracker
	opts    StartOptions
	record  Record
	nodes   []*node
	result  Started
}

// Start brings a cluster back. It never bootstraps: etcd's members find each other, or it fails.
func Start(ctx context.Context, cl *cluster.Cluster, tracker *progress.Tracker, opts StartOptions) (_ Started, err error) {
	s := &start{cluster: cl, tracker: tracker, opts: opts}
	defer func() { all(s.nodes, (*node).close) }()

	s.result.Record = recordPath(opts.RecordDir, cl.Talos)

	if s.record, err = readFile(s.result.Record); err == nil {
		err = s.run(ctx)
	}

	s.result.Nodes, s.result.Snapshot = describe(s.nodes), s.record.Snapshot
	s.result.Exclude = namesOf(where(s.nodes, func(n *node) bool { return n.State != On && !s.awaits(n) }))

	if opts.Uncordon || opts.Maintenance.Check {
		s.result.Table = table(s.nodes, onOrder)
	}

	return s.result, err
}

func (s *start) run(ctx context.Context) error {
	s.list(s.guessMembers())

	// Only the control plane has to be found without Kubernetes.
	if !slices.Contains(s.opts.Groups, ControlPlane) && !s.opts.Maintenance.Check {
		if err := s.awaitKubernetes(ctx); err != nil {
			return err
		}
	}

	for _, group := range s.opts.Groups {
		if err := s.bringUp(ctx, group); err != nil {
			return err
		}
	}

	if !s.opts.Uncordon || s.opts.Maintenance.Check {
		return nil
	}

	return s.uncordon(ctx)
}

// guessMembers has the nodes of the record and of the folder, or else takes the endpoints for the control plane.
func (s *start) guessMembers() []cluster.Member {
	members := slices.Clone(s.opts.Known)

	for _, machine := range s.record.Machines {
		if !slices.Contains(cluster.Names(members), machine.Name) {
			members = append(members, cluster.Member{Name: machine.Name, Address: machine.Address, ControlPlane: machine.Group == ControlPlane})
		}
	}

	if len(cluster.ControlPlanes(members)) == 0 {
		for _, endpoint := range s.cluster.Talos.Endpoints() {
			host, _ := address.ParseNode(endpoint) // The client has parsed it before.
			members = append(members, cluster.Member{Name: host, Address: host, ControlPlane: true})
		}
	}

	for _, member := range cluster.ControlPlanes(members) {
		s.cluster.Talos.AddFallbacks(member.Address)
	}

	return members
}

func (s *start) list(members []cluster.Member) {
	all(s.nodes, (*node).close)
	s.nodes = nil

	for _, member := range members {
		if len(s.opts.Nodes) == 0 || slices.ContainsFunc(s.opts.Nodes, member.Is) {
			s.nodes = append(s.nodes, newNode(s.cluster.Talos, machineOf(member, nil, s.record)))
		}
	}
}

func (s *start) awaits(n *node) bool {
	return !n.WasDown && !slices.Contains(s.opts.Skip, n.Name) && !slices.Contains(s.opts.Skip, n.Address)
}

// awaitKubernetes waits for quorum, without which the API server does not answer, and then lists the nodes as the cluster has them.
func (s *start) awaitKubernetes(ctx context.Context) error {
	waiting, cancel := wait.WithTimeout(ctx, s.opts.NodeTimeout)
	defer cancel()

	if err := s.cluster.AwaitKube(waiting); err != nil {
		return fmt.Errorf("the control plane has no quorum, and nothing was bootstrapped. Start more of its nodes, check their clocks, or use etcd_recover: %w", err)
	}

	client, err := s.cluster.Kube(ctx)
	if err != nil {
		return err
	}

	stored, err := readStored(ctx, client)
	if err != nil {
		return err
	}

	if stored.Version > 0 {
		s.record = stored
	}

	members, err := s.cluster.Members(ctx)
	if err != nil {
		return err
	}

	for _, given := range slices.Concat(s.opts.Nodes, s.opts.Skip) {
		if _, err := cluster.NameOf(members, "nodes", given); err != nil {
			return err
		}
	}

	s.list(members)

	return nil
}

func (s *start) bringUp(ctx context.Context, group Group) error {
	nodes := where(s.nodes, func(n *node) bool { return n.Group == group })
	all(nodes, func(n *node) { n.probe(ctx) })

	// A machine that is still on its way down would ignore its power button.
	if !s.opts.Maintenance.Check {
		awaitOff(ctx, where(nodes, func(n *node) bool { return n.State == Stopping }), time.Now().Add(s.opts.NodeTimeout))
	}

	off := where(nodes, func(n *node) bool { return n.State != On })
	for _, n := range off {
		s.result.Off = append(s.result.Off, n.Machine)
	}

	if len(where(off, s.awaits)) > 0 && (s.opts.Maintenance.Check || !s.opts.Look && s.opts.Wake.IsValid()) {
		s.tracker.MarkChanged()
	}

	if s.opts.Look || s.opts.Maintenance.Check {
		return nil
	}

	if len(off) > 0 {
		defer s.tracker.Milestone("", "start "+finding.Names(namesOf(off)))()
	}

	waking, stop := context.WithCancel(ctx)
	defer stop()

	if err := s.keepWaking(waking, off); err != nil {
		return err
	}

	if group == ControlPlane {
		return s.awaitKubernetes(ctx)
	}

	s.awaitOn(ctx, nodes)

	return nil
}

// keepWaking sends to all until ctx ends. A machine that is on ignores the packet.
func (s *start) keepWaking(ctx context.Context, nodes []*node) error {
	var macs []string
	for _, n := range nodes {
		macs = append(macs, n.MACs...)
	}

	if !s.opts.Wake.IsValid() || len(nodes) == 0 {
		return nil
	}

	if unknown := where(nodes, func(n *node) bool { return len(n.MACs) == 0 && s.awaits(n) }); len(unknown) > 0 {
		s.tracker.Announcef("no record has the MAC addresses of %s, which must be switched on another way", finding.Names(namesOf(unknown)))
	}

	send := func() (err error) {
		for _, mac := range macs {
			err = cmp.Or(err, s.opts.Wake.Send(mac))
		}

		return err
	}

	parallel.Go(ctx, func() {
		for wait.Pause(ctx, wakeInterval) {
			_ = send() // The first has shown that it can be sent.
		}
	})

	return send()
}

// awaitOn gives up on a node after the timeout, so that one dead machine does not keep all the others cordoned.
func (s *start) awaitOn(ctx context.Context, nodes []*node) {
	up := func(n *node) bool { return n.State == On && n.status.Ready }

	_ = wait.Until(ctx, pollInterval, s.opts.NodeTimeout, func(ctx context.Context) (bool, string, error) {
		all(where(nodes, func(n *node) bool { return s.awaits(n) && !up(n) }), func(n *node) { n.probe(ctx) })

		return len(where(nodes, func(n *node) bool { return s.awaits(n) && !up(n) })) == 0, "", nil
	})

	for _, n := range where(nodes, func(n *node) bool { return s.awaits(n) && n.State != On }) {
		s.tracker.Report(finding.Finding{Code: StillOff, Severity: finding.Warning, Node: n.Name, Message: "it does not answer, and the start goes on without it"})
	}
}

// uncordon lifts our cordons in one go, so that the pods spread over all nodes. A node that is still off keeps its own.
func (s *start) uncordon(ctx context.Context) error {
	all(s.nodes, func(n *node) { n.probe(ctx) })
	s.awaitOn(ctx, where(s.nodes, func(n *node) bool { return n.Group == ControlPlane }))

	session, err := maintenance.Continue(ctx, s.cluster, s.tracker, s.opts.Maintenance)
	if err != nil {
		return err
	}

	return session.End(s.liftCordons(session))
}

func (s *start) liftCordons(session *maintenance.Session) error {
	ctx := session.Context()

	objects, err := session.Kube.Nodes(ctx)
	if err != nil {
		return err
	}

	for i := range objects {
		if name := objects[i].Name; cordon.Of(&objects[i]).Is(Owner) && len(where(s.nodes, func(n *node) bool { return n.Name == name && n.State == On })) > 0 {
			s.result.Uncordoned = append(s.result.Uncordoned, name)
		}
	}

	err = errors.Join(cluster.Each(s.result.Uncordoned, func(name string) error {
		_, err := drain.Uncordon(ctx, session.Kube, s.tracker, []string{name}, s.opts.Maintenance.Drain)

		return err
	})...)
	if err != nil || len(s.opts.Nodes) > 0 {
		return err
	}

	// The file stays for the addresses in it.
	if s.record.Started = true; s.record.Version > 0 {
		err = s.record.writeFile(s.result.Record)
	}

	return errors.Join(err, deleteStored(ctx, session.Kube))
}
