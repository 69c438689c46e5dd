package removal

import (
	"fmt"
	"slices"

	"daytwo.talos/internal/base/finding"
	"daytwo.talos/internal/cluster/etcd"
	"daytwo.talos/internal/k8s/forecast"
)

// NothingToDo reports whether the node is as the options want it already.
func (t Target) NothingToDo(opts Options) bool {
	if opts.DeleteNode || t.Gone() {
		return t.Gone()
	}

	return t.Err != nil && len(t.Members) == 0 && (t.Unconfigured || t.Intent != nil)
}

// Judge says what stands in the way of taking the machine and its etcd member out.
func (t Target) Judge(state etcd.State, opts Options) []finding.Finding {
	if opts.Rebuilt && !t.Unconfigured {
		return []finding.Finding{{
			Code: finding.Unreachable, Severity: finding.Blocker, Final: true, Node: t.Name,
			Message: "it was to be brought back from maintenance mode, and is not in that mode now.", Remedy: "Run again.",
		}}
	}

	if opts.Rebuilt {
		opts.MemberID = t.Etcd().ID
	}

	findings := t.judgeMember(state, opts.MemberID)

	switch {
	case t.Err == nil && !t.Up():
		return append(findings, finding.Finding{
			Code: finding.Unreachable, Severity: finding.Blocker, Final: true, Node: t.Name,
			Message: "it is " + t.Stage + ".", Remedy: "Run again once that is over.",
		})
	case t.Err == nil, t.Unconfigured, t.Intent != nil:
		return findings
	case !opts.DeleteNode:
		silent := t.Unreachable(finding.Blocker)
		silent.Remedy = "A machine that does not answer cannot be wiped. To take it out of the cluster all the same, use the role remove_node."

		return []finding.Finding{silent}
	default:
		return append(findings, finding.Finding{
			Code: NotWiped, Severity: finding.Warning, Node: t.Name,
			Message: fmt.Sprintf("it cannot be wiped: %s.", t.Err), Remedy: "Destroy the machine, or wipe its disks, before it is ever started again.",
		})
	}
}

func (t Target) judgeMember(state etcd.State, givenID string) []finding.Finding {
	member := t.Etcd()
	refusal := finding.Finding{Code: etcd.MemberAmbiguous, Severity: finding.Blocker, Final: true, Node: t.Name}

	switch other, listed := state.ByID(givenID); {
	case len(t.Members) > 1:
		refusal.Message = "several etcd members claim to be it: " + etcd.Identities(t.Members) + "."
		refusal.Remedy = "Remove the stale ones by their IDs, with talos_etcd_member."
	case listed && other.ID != member.ID:
		refusal.Message = fmt.Sprintf("the ID given is that of %s.", other.Identity())
	case member.ID == "":
		return nil
	case givenID != "" && givenID != member.ID:
		refusal.Message = fmt.Sprintf("it is %s, not %s.", member.Identity(), givenID)
		refusal.Remedy = "It may have been replaced already. Check with talos_etcd_info."
	case t.Err != nil && member.Alive:
		refusal.Message = fmt.Sprintf("%s, yet %s is running.", t.Err, member.Identity())
		refusal.Remedy = "Run again. If only its Node is stale, delete that with k8s_node."
	case t.Err != nil && givenID == "" && (t.Intent == nil || t.Intent.Member != member.ID):
		return append(state.CanRemove(member), member.Unconfirmed("member_id"))
	default:
		return state.CanRemove(member)
	}

	return []finding.Finding{refusal}
}

// WeighForecast adapts a drain's findings to a wipe. Lost data always stops it,
// and nothing else does on a dead node, which has nothing left to protect.
func WeighForecast(findings []finding.Finding, dead bool) []finding.Finding {
	weighed := slices.Clone(findings)

	for i, f := range weighed {
		if forecast.LosesData(f.Code) {
			weighed[i].Severity = finding.Blocker
		} else if dead && f.Severity == finding.Blocker {
			weighed[i].Severity = finding.Warning
		}
	}

	return weighed
}
