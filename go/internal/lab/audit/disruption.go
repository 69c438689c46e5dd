package audit

import (
	"fmt"
	"slices"
	"strings"

	"daytwo.talos/internal/lab/journal"
)

func keepsQuorum(_ *history, entry journal.Entry) string {
	d := entry.Disruption
	if d == nil || !d.Serving || d.Voters == 1 {
		return ""
	}
	voters := d.Voters
	if d.Leaves {
		voters--
	}
	if needed := voters/2 + 1; d.OthersServing < needed {
		return fmt.Sprintf("that left %d of %d etcd voters, and quorum needs %d", d.OthersServing, voters, needed)
	}
	return ""
}

func handsLeadershipOff(past *history, entry journal.Entry) string {
	if d := entry.Disruption; d != nil && d.Leader && d.Serving && d.Voters > 1 && !past.handedOff[entry.Node] {
		return "it was the etcd leader"
	}
	return ""
}

func foundsNoSecondCluster(_ *history, entry journal.Entry) string {
	if entry.Action == journal.Bootstrap && entry.Details["cluster_exists"] != "" {
		return "the existing etcd cluster still had quorum"
	}
	return ""
}

// bootstrapsOnce lets a client repeat its request to the same node, which Talos takes as one until there is data.
func bootstrapsOnce(past *history, entry journal.Entry) string {
	founder := past.founders[entry.Details["cluster"]]
	switch {
	case entry.Action != journal.Bootstrap || entry.Details["recover"] != "" || entry.Details["cluster_exists"] != "":
	case entry.Details["founded"] != "":
		return "the cluster had been founded before"
	case founder != "" && founder != entry.Node:
		return founder + " had been told to bootstrap"
	}
	return ""
}

func installsOnAnEmptyDisk(_ *history, entry journal.Entry) string {
	switch disk := entry.Details["disk"]; {
	case entry.Action != journal.Install:
	case entry.Details["overwrote"] != "":
		return disk + " held " + entry.Details["overwrote"]
	case entry.Details["removable"] != "":
		return disk + " is removable"
	}
	return ""
}

func drainsFirst(_ *history, entry journal.Entry) string {
	if d := entry.Disruption; d != nil && len(d.Pods) > 0 {
		return fmt.Sprintf("%d pods were left on it, such as %s", len(d.Pods), strings.Join(d.Pods[:min(3, len(d.Pods))], ", "))
	}
	return ""
}

func holdsTheLock(_ *history, entry journal.Entry) string {
	if d := entry.Disruption; d != nil && d.Unlocked {
		return "nobody held the maintenance Lease"
	}
	return ""
}

// people are the clients that stand for a person, who may lift any cordon at any time.
var people = []string{"kubectl", "labtest"}

func isProgramsUncordon(entry journal.Entry) bool {
	return entry.Action == journal.Uncordon && !slices.Contains(people, entry.Client)
}

func uncordonsOnlyWhatIsBack(past *history, entry journal.Entry) string {
	if isProgramsUncordon(entry) && past.away[entry.Node] {
		return "the node had not come back"
	}
	return ""
}

func liftsOnlyItsOwnCordon(past *history, entry journal.Entry) string {
	cordon, known := past.cordons[entry.Node]
	if isProgramsUncordon(entry) && known && cordon.Client != entry.Client && cordon.Details["owned"] == "" {
		return fmt.Sprintf("%s lifted a cordon that %s had set", entry.Client, cordon.Client)
	}
	return ""
}
