package maintenance

import (
	"context"
	"slices"
	"time"

	"daytwo.talos/internal/base/finding"
	"daytwo.talos/internal/cluster"
	"daytwo.talos/internal/k8s/cordon"
	"daytwo.talos/internal/k8s/drain"
	"daytwo.talos/internal/maintenance/operation"
)

// RollingReboot is the kind of operation in which a node that is done is not rebooted again.
const RollingReboot = operation.RollingReboot

// Subject is a node, with what the record adds to it.
type Subject struct {
	cluster.Node

	// ExpectedImage is the image that it should have come back with, and did not.
	ExpectedImage *operation.Image
	// PendingInstall is an image that an earlier run installed, or may have, and did not boot.
	PendingInstall *operation.Install
	// Rebooted is set if this run, or the one that it resumes, has rebooted it already.
	Rebooted bool
	// staleness speaks against believing Rebooted.
	staleness []finding.Finding
	// RolledBack is set if its present boot came of a rollback within one version.
	RolledBack bool
	// Held is set if it has our cordon, or is still on the record as disrupted.
	Held bool
	// Awaited is set if an earlier run has not seen its workloads come back.
	Awaited bool
}

// Keeps is the image that the node should have for as long as nobody asks for another.
func (s Subject) Keeps() operation.Image {
	if s.ExpectedImage != nil {
		return *s.ExpectedImage
	}

	return operation.Image{Schematic: s.Schematic, Extensions: s.ExtensionNames()}
}

// Planner says what to do with nodes that all answer. It must change nothing:
// it may run before the lock is taken, and again under it.
type Planner func(ctx context.Context, subjects []Subject) ([]Task, []finding.Finding, error)

// observation is the cluster at one moment.
type observation struct {
	record   operation.Record
	members  []cluster.Member
	subjects []Subject
}

func (s *Session) observe(targets []cluster.Member) (observation, error) {
	members, err := s.cluster.Members(s.ctx)
	if err != nil {
		return observation{}, err
	}

	fresh := slices.Clone(targets)

	for i, target := range fresh {
		if at := slices.IndexFunc(members, func(m cluster.Member) bool { return m.Name == target.Name }); at >= 0 {
			fresh[i].Object = members[at].Object
		}
	}

	nodes := cluster.Each(fresh, func(member cluster.Member) cluster.Node { return s.cluster.Confirm(s.ctx, member, "") })

	// The record is read last, so that it explains any node that was seen going down.
	if slices.ContainsFunc(nodes, func(node cluster.Node) bool { return node.Err != nil || !node.Ready }) {
		s.Kube.Forget()
	}

	record, err := s.record()
	seen := observation{record: record, members: members}

	for _, node := range nodes {
		seen.subjects = append(seen.subjects, s.subject(node, record))
	}

	return seen, err
}

func (s *Session) subject(node cluster.Node, record operation.Record) Subject {
	subject := Subject{Node: node, RolledBack: node.BootID != "" && record.RolledBack[node.Name] == node.BootID}

	subject.PendingInstall = record.PendingInstall(node.Name, node.BootID)

	_, inFlight := record.Disruption(node.Name)
	subject.Held = inFlight || node.Object != nil && cordon.Of(node.Object).Is(s.opts.Drain.Owner)
	subject.Awaited = node.Object != nil && drain.Awaited(node.Object, s.opts.Drain.Owner)

	expected, isExpected := record.ExpectedImages[node.Name]
	waived := s.tracker.Policy.Accepts(ExtensionsLost, node.Name)

	// A node that someone has given another image and uncordoned is as they want it.
	if isExpected && (subject.Held || len(node.Extensions) == 0) && !waived && len(finding.Blockers(Verify(expected, node))) > 0 {
		subject.ExpectedImage = &expected
	}

	open := record.Operation

	resumed := s.opts.Resume && open != nil && open.Kind == RollingReboot && slices.Contains(open.Done, node.Name)
	if resumed {
		subject.staleness = open.Staleness(time.Now())
	}

	subject.Rebooted = resumed ||
		slices.ContainsFunc(s.Returns(), func(l Return) bool {
			return l.Disruption.Node == node.Name && l.Disruption.Action == Reboot && l.Err == nil
		})

	return subject
}

// answering splits off the nodes that cannot be planned for.
func answering(subjects []Subject) (fit []Subject, findings []finding.Finding) {
	for _, subject := range subjects {
		if found := Fit(subject.Node); len(finding.Blockers(found)) > 0 {
			findings = append(findings, found...)
		} else {
			fit = append(fit, subject)
		}
	}

	return fit, findings
}

// releasable keeps the nodes that need no more than our cordon lifted and their workloads waited for, since they are seen to be right.
func releasable(subjects []Subject, tasks []Task) []Subject {
	return slices.DeleteFunc(slices.Clone(subjects), func(s Subject) bool {
		return !s.Held && !s.Awaited || s.ExpectedImage != nil || s.PendingInstall != nil || !s.Ready || slices.Contains(names(tasks), s.Name)
	})
}

// PlanReboot reboots each node once. A node that boots names is rebooted only if it is still on that boot.
func PlanReboot(cl *cluster.Cluster, powerCycle bool, boots map[string]string) Planner {
	return func(_ context.Context, subjects []Subject) ([]Task, []finding.Finding, error) {
		var (
			tasks    []Task
			findings []finding.Finding
		)

		if i := slices.IndexFunc(subjects, func(s Subject) bool { return s.staleness != nil }); i >= 0 {
			findings = slices.Clone(subjects[i].staleness)
		}

		for _, subject := range subjects {
			if boot, named := boots[subject.Name]; subject.Rebooted || named && boot != subject.BootID {
				findings = append(findings, finding.Finding{
					Code: operation.Resumed, Severity: finding.Warning, Node: subject.Name, Message: "an earlier run rebooted it, so this one does not.",
					Remedy: "To reboot it again, run once more when this run has ended, or set the role's resume to false.",
				})

				continue
			}

			want := subject.Keeps()
			want.Version = subject.Version

			tasks = append(tasks, Task{Node: subject.Node, Action: Reboot, Want: want, Send: func(ctx context.Context) error {
				return cl.Talos.Node(subject.Address).Reboot(ctx, powerCycle)
			}})
		}

		return tasks, findings, nil
	}
}
