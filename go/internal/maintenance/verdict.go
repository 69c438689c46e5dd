package maintenance

import (
	"cmp"
	"fmt"
	"slices"
	"strings"

	"daytwo.talos/internal/base/finding"
	"daytwo.talos/internal/cluster"
	"daytwo.talos/internal/maintenance/operation"
)

// Codes for nodes that are not as they should be.
var (
	VersionMismatch = finding.Define("version_mismatch", "The node came back on another version than the one wanted.")
	ExtensionsLost  = finding.Define("extensions_lost", "The node would lose, or has lost, its extensions or its schematic.")
	NodeNotBack     = finding.Define("node_not_back", "A node that an earlier run took down has not come back.")
	NodeBusy        = finding.Define("node_busy", "The node is going down, or being installed, on someone else's account.")
	NeverStarted    = finding.Define("not_started", "The node was told to go down and went on running.")
	NodeRefused     = finding.Define("node_refused", "The node refused the call that would have taken it down.")
)

// Phase is a step of a disruption.
type Phase int

// The phases, in order.
const (
	// NotStarted is the old boot, still running.
	NotStarted Phase = iota
	Leaving
	Away
	// Booted is a new boot that is not ready yet.
	Booted
	Ready
)

// PhaseOf says how far a disruption has come. Only a new boot ID shows that it has been down.
func PhaseOf(disruption operation.Disruption, node cluster.Node) Phase {
	switch {
	case node.Err != nil:
		return Away
	case !node.Up():
		return Leaving
	case node.BootID == disruption.BootID:
		return NotStarted
	case !node.Ready:
		return Booted
	default:
		return Ready
	}
}

// Verify compares what a node runs with what it should.
func Verify(want operation.Image, node cluster.Node) []finding.Finding {
	mismatch := finding.Finding{
		Code: VersionMismatch, Severity: finding.Blocker, Final: true, Node: node.Name,
		Remedy: "The install failed, the node fell back, or it booted from an ISO or PXE and not from its disk. Read why with talos_logs before you run again.",
	}

	switch {
	case !want.Version.IsZero() && node.Version != want.Version:
		mismatch.Message = fmt.Sprintf("wanted %s, but it is running %s.", want.Version, node.Version)
	case !want.NotVersion.IsZero() && node.Version == want.NotVersion:
		// As after a change of schematic, which is a fair thing to roll back.
		mismatch.Severity, mismatch.Message = finding.Warning, fmt.Sprintf("its other boot entry holds %s too, and it now runs that one.", node.Version)
		mismatch.Remedy = "For another version, use talos_upgrade."

		return append(verifyExtensions(want, node), mismatch)
	default:
		return verifyExtensions(want, node)
	}

	return []finding.Finding{mismatch}
}

func verifyExtensions(want operation.Image, node cluster.Node) []finding.Finding {
	running := node.ExtensionNames()
	missing := slices.DeleteFunc(slices.Clone(want.Extensions), func(name string) bool { return slices.Contains(running, name) })

	lost := finding.Finding{
		Code: ExtensionsLost, Severity: finding.Blocker, Node: node.Name,
		Remedy: "If it booted from an ISO or PXE, make it boot from its disk. " +
			"Otherwise run talos_upgrade again to install the right image, or roll back with talos_rollback.",
	}

	if len(missing) > 0 {
		lost.Message = "it runs without " + strings.Join(missing, ", ") + "."
	}

	switch {
	case want.Schematic != "" && node.Schematic != want.Schematic:
		lost.Message = strings.TrimSpace(fmt.Sprintf("wanted schematic %s, but it has %s. %s", want.Schematic, cmp.Or(node.Schematic, "none"), lost.Message))
	case len(missing) == 0:
		return nil
	case want.Schematic != "" && len(running) >= len(want.Extensions):
		// The factory renames extensions between releases, as it did i915-ucode.
		lost.Severity, lost.Remedy = finding.Warning, "Its schematic is unchanged, so they were probably renamed: it has "+strings.Join(running, ", ")+"."
	}

	return []finding.Finding{lost}
}

// Fit judges whether a node is in a state to be taken down.
func Fit(node cluster.Node) []finding.Finding {
	switch {
	case node.Err != nil:
		return []finding.Finding{node.Unreachable(finding.Blocker)}
	case !node.Up():
		return []finding.Finding{{
			Code: NodeBusy, Severity: finding.Blocker, Final: true, Node: node.Name,
			Message: "its stage is " + node.Stage + ".", Remedy: "Wait until it is running.",
		}}
	case !node.Ready:
		return []finding.Finding{{
			Code: cluster.TalosNotReady, Severity: finding.Warning, Node: node.Name,
			Message: "it is not ready: " + cmp.Or(strings.Join(node.Unmet, "; "), node.Stage) + ".",
			Remedy:  "If the reboot does not cure that, the run stops at this node.",
		}}
	default:
		return nil
	}
}
