package status

import (
	"strings"

	"daytwo.talos/internal/base/remedy"
)

// Advice is one thing that the operator can do next.
type Advice struct {
	Text    string `json:"text" doc:"What to do, or what the command is for."`
	Command string `json:"command" doc:"A whole command, or flags to add to the one that was run. It may be empty."`
}

// AdviceLines lays advice out. A command is never broken, so that it can be pasted.
func AdviceLines(advice []Advice) []string {
	var lines []string

	for _, one := range advice {
		if one.Command == "" {
			lines = append(lines, one.Text)
		} else {
			lines = append(lines, one.Text+": "+one.Command)
		}
	}

	return lines
}

// TakeOut says how to replace or remove a node that will not come back.
func (s Status) TakeOut(caller remedy.Caller, node Node) []Advice {
	memberID := ""

	for _, member := range s.Etcd.Members {
		if member.Node == node.Name {
			memberID = member.ID
		}
	}

	// Neither role starts without quorum, nor takes out a silent member without its ID.
	if node.ControlPlane() && memberID == "" || len(s.Etcd.Members) > 0 && !s.Etcd.Quorum {
		return nil
	}

	command := func(role string) string {
		variables := []string{role + "_name=" + node.Name}
		if memberID != "" {
			variables = append(variables, role+"_member_id="+memberID)
		}

		// Node names repeat between clusters, and this command wipes a machine.
		if s.Cluster != "" && !strings.ContainsAny(s.Cluster, " '\"") {
			variables = append(variables, "talos_cluster_name="+s.Cluster)
		}

		return caller.Playbook(role, variables...)
	}

	if caller.CanReplace {
		return []Advice{{Text: "to replace it", Command: command("replace_node")}}
	}

	return []Advice{
		{Text: "to replace it, run replace_node with replace_node_terraform_dir or replace_node_tasks"},
		{Text: "to remove it for good", Command: command("remove_node")},
	}
}

// Next says how to go on from here.
func (s Status) Next(caller remedy.Caller) []Advice {
	switch {
	case s.Lock != nil:
		return []Advice{{Text: "let the run that holds the lock end; if it is dead, the lock lapses by itself"}}
	case !s.Etcd.Quorum:
		return []Advice{{Text: "bring the control plane nodes back; if most are lost for good, restore a snapshot with etcd_recover"}}
	case !s.Kubernetes.Reachable:
		return []Advice{{Text: "repair Kubernetes, or the way to it: the lock and the record of what is half done are kept there"}}
	}

	var advice []Advice

	resume, resumable := s.resume(caller)

	for _, node := range s.Unreachable() {
		if open := s.Operation; open != nil && strings.HasSuffix(open.Kind, "_node") && open.Target == node.Name {
			continue
		}

		advice = append(advice, Advice{Text: "look at " + node.Name + "'s console"})

		if len(s.Unreachable()) == 1 {
			advice = append(advice, s.TakeOut(caller, node)...)
			advice = append(advice, s.without(caller, node, resume)...)
		}
	}

	if resumable {
		advice = append(advice, resume)
	}

	if resume.Command != "" {
		advice = append(advice, Advice{Text: "if the first run had a --limit or other variables, give them again"})
	}

	return advice
}

// without offers to resume a roll without a dead worker.
func (s Status) without(caller remedy.Caller, node Node, resume Advice) []Advice {
	if resume.Command == "" || node.ControlPlane() || strings.HasSuffix(s.Operation.Kind, "_node") {
		return nil
	}

	return []Advice{{Text: "to go on without it", Command: resume.Command + " " + caller.SkipFlagOf(s.Operation.Kind, node.Name)}}
}

// resume says how to finish what is open. It gives a command only where the record holds all that the command needs.
func (s Status) resume(caller remedy.Caller) (Advice, bool) {
	open := s.Operation
	if open == nil {
		return Advice{Text: "run the task or role that left this again: it does only what is left"}, !s.Idle
	}

	advice := Advice{Text: "to go on"}
	if len(s.Unreachable()) > 0 && !strings.HasSuffix(open.Kind, "_node") {
		advice.Text = "to go on once all nodes answer"
	}

	switch {
	case open.Kind == "rolling_reboot":
		advice.Command = caller.Playbook(open.Kind)
	case open.Target != "" && (open.Kind == "rolling_upgrade" || open.Kind == "upgrade_kubernetes"):
		advice.Command = caller.Playbook(open.Kind, open.Kind+"_version="+open.Target)
	case open.Kind == "remove_node" && open.Target != "", open.Kind == "replace_node" && caller.CanReplace:
		advice.Command = caller.Playbook(open.Kind, open.Kind+"_name="+open.Target)
	default:
		advice.Text += ", run " + open.Kind + " again with the same variables"
	}

	return advice, true
}
