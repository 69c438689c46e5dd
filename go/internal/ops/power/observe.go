package power

import (
	"cmp"
	"context"
	"slices"

	"daytwo.talos/internal/base/finding"
	"daytwo.talos/internal/base/parallel"
	"daytwo.talos/internal/cluster"
	"daytwo.talos/internal/cluster/etcd"
	"daytwo.talos/internal/k8s/cordon"
	"daytwo.talos/internal/maintenance"
)

// observe finds the nodes through whatever still answers: Kubernetes, Talos, or the record of an earlier run.
func (s *shutdown) observe(ctx context.Context) error {
	looking, cancel := until(ctx, s.schedule.Looked)
	defer cancel()

	local, err := readFile(s.path)
	if err != nil {
		s.tracker.Report(skipped("reading the last record", err))
	}

	members, storage, err := s.findMembers(looking)
	if s.resumed = s.record.Version > 0 || s.kube == nil && local.Version > 0 && !local.Started; s.record.Version == 0 {
		s.record = local
	}

	if err != nil && (local.Version == 0 || finding.Reason(err) == finding.Credentials) {
		return err
	}

	for _, member := range members {
		s.nodes = append(s.nodes, newNode(s.cluster.Talos, machineOf(member, append(storage, s.opts.StorageNodes...), s.record)))
	}

	for _, machine := range s.record.Machines {
		if s.kube == nil && !slices.Contains(namesOf(s.nodes), machine.Name) {
			s.nodes = append(s.nodes, newNode(s.cluster.Talos, machine))
			members = append(members, cluster.Member{Name: machine.Name, Address: machine.Address})
		}
	}

	s.members = members

	if err := s.choose(); err != nil {
		return err
	}

	all(s.nodes, func(n *node) {
		if n.probe(ctx) == On {
			reading, cancel := context.WithTimeout(ctx, probeTimeout)
			defer cancel()

			n.readMACs(reading)
		}

		// To a rerun, the nodes that it has switched off look the same.
		n.WasDown = n.State == Off && (n.WasDown || !s.resumed) && !s.hasOurCordon(n.Name)
	})

	return nil
}

func (s *shutdown) hasOurCordon(name string) bool {
	return slices.ContainsFunc(s.members, func(member cluster.Member) bool { return member.Name == name && cordon.Of(member.Object).Is(Owner) })
}

// findMembers asks Talos beside Kubernetes, since there may be no time to ask it afterwards.
func (s *shutdown) findMembers(ctx context.Context) (members []cluster.Member, storage []string, err error) {
	var (
		group   parallel.Group
		ofTalos []cluster.Member
	)

	group.Go(func() (err error) {
		ofTalos, err = s.cluster.TalosMembers(ctx)

		return err
	})

	if client, err := s.cluster.Kube(ctx); err == nil {
		if members, err = s.cluster.Members(ctx); err == nil {
			s.kube, storage = client, storageNodes(ctx, client)

			if s.record, err = readStored(ctx, client); err != nil {
				s.tracker.Report(skipped("reading the last record", err))
			}
		}
	} else if finding.Reason(err) == cluster.Mismatch {
		return nil, nil, cmp.Or(err, group.Wait())
	}

	if err = group.Wait(); s.kube != nil {
		return members, storage, nil
	}

	return ofTalos, nil, err
}

// choose keeps the nodes that were named. To name them all is to shut the cluster down.
func (s *shutdown) choose() error {
	var named []string

	for _, given := range s.opts.Nodes {
		name, err := cluster.NameOf(s.members, "nodes", given)
		if err != nil {
			return err
		}

		named = append(named, name)
	}

	// A mistake in what only orders the nodes must not leave them all running on a failing supply.
	for _, given := range s.opts.StorageNodes {
		if _, err := cluster.NameOf(s.members, "storage_nodes", given); err != nil && s.opts.Deadline.IsZero() {
			return err
		}
	}

	chosen := where(s.nodes, func(n *node) bool { return len(named) == 0 || slices.Contains(named, n.Name) })
	s.whole, s.nodes = len(chosen) == len(s.nodes), chosen

	return nil
}

// judge lists what speaks against the shutdown. Against a deadline, nothing does but credentials that no node takes.
func (s *shutdown) judge(ctx context.Context) (findings []finding.Finding, err error) {
	severity := finding.Blocker
	if !s.opts.Deadline.IsZero() {
		severity = finding.Warning
	}

	if refused := where(s.nodes, func(n *node) bool { return n.err != nil }); len(refused) > 0 && (severity == finding.Blocker || len(refused) == len(s.nodes)) {
		return nil, refused[0].err
	}

	if s.whole && !s.resumed && len(where(s.nodes, func(n *node) bool { return n.State != Off })) == 0 {
		return nil, finding.Failf(finding.Unreachable, "no node answers, and no record says that the cluster was shut down")
	}

	for _, n := range s.nodes {
		switch {
		case n.WasDown && !s.resumed:
			findings = append(findings, finding.Finding{
				Code: finding.Unreachable, Severity: severity, Node: n.Name, Message: "it does not answer, and may be running all the same",
				Remedy: "If it is off, accept: [unreachable:" + n.Name + "].",
			})
		case n.State == On && !n.status.Up():
			findings = append(findings, finding.Finding{
				Code: maintenance.NodeBusy, Severity: severity, Node: n.Name, Message: "it is " + n.status.Stage + ", which a shutdown would cut short",
				Remedy: "Wait until it is running.",
			})
		}
	}

	if s.whole {
		return findings, nil
	}

	ofQuorum, err := s.judgeQuorum(ctx)

	return append(findings, ofQuorum...), err
}

// judgeQuorum is for a shutdown that leaves the cluster running.
func (s *shutdown) judgeQuorum(ctx context.Context) ([]finding.Finding, error) {
	voters := where(s.nodes, func(n *node) bool { return n.Group == ControlPlane && n.State == On })

	switch len(voters) {
	case 0:
		return nil, nil
	case 1:
		state, err := etcd.Observe(ctx, s.cluster.Talos, s.members)

		return state.CanStop(voters[0].Name), err
	default:
		return nil, finding.Failf(finding.InvalidArgument, "nodes: name one control plane node at a time, or every node of the cluster")
	}
}
