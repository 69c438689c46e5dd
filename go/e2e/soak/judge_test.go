package soak_test

import (
	"fmt"
	"maps"
	"regexp"
	"slices"
	"strings"
	"time"

	"daytwo.talos/internal/lab/fault"
	"daytwo.talos/internal/lab/journal"
	"daytwo.talos/internal/labtest"
)

func pause() { time.Sleep(25 * time.Millisecond) }

const nodeList = `((?:(?:cp|w)\d(?:, and |, | and )?)+)`

var (
	nodeName      = regexp.MustCompile(`(?:cp|w)\d`)
	saysCordoned  = regexp.MustCompile(`(?i)` + nodeList + ` (?:is back, but )?(?:is|are) still cordoned|still cordoned: ` + nodeList)
	saysLifted    = regexp.MustCompile(`cordon was lifted from ` + nodeList + `|cordon of ` + nodeList + ` was lifted|` + nodeList + ` (?:is|was) not cordoned`)
	saysStayedUp  = regexp.MustCompile(nodeList + ` (?:was not taken down|was not drained|were not drained|never began)|of ` + nodeList + ` did not begin`)
	saysRunning   = regexp.MustCompile(nodeList + `: wanted \S+ but it is running (v[\d.]+\d)`)
	saysUntouched = regexp.MustCompile(`Nothing was changed|No node was drained or rebooted`)
	keyMaterial   = regexp.MustCompile(secret + `|PRIVATE KEY|LS0tLS1CRUdJTi`)
)

// named lists the nodes of which a message makes a claim.
func named(claim *regexp.Regexp, message string) []string {
	return nodeName.FindAllString(strings.Join(claim.FindAllString(message, -1), " "), -1)
}

// judgeAnswer holds what a run said against the journal up to its end.
func (tr *trial) judgeAnswer(o order, said answer, entries labtest.Entries) {
	tr.outputs += "--- " + string(o.job) + " of " + strings.Join(o.nodes, ", ") + "\n" + said.output + "\n"

	if leak := keyMaterial.FindString(said.output); leak != "" {
		tr.faultf("a secret is in the output: %s", leak)
	}

	if said.Failed && (said.Reason == "" || said.Reason == "error" || said.Msg == "") {
		tr.faultf("the run stopped without a reason of its own: %q, %s", said.Reason, said.Msg)
	}

	for _, node := range said.Nodes {
		if node.Status == "done" && slices.Contains(o.nodes, node.Name) {
			tr.judgeDone(o, node.Name, entries)
		}

		if node.Status == "pending" && len(tr.operators) == 1 && len(entries[tr.start:].On(node.Name).Where(takesDown)) > 0 {
			tr.faultf("%s is called pending, but it was taken down", node.Name)
		}
	}

	if said.Failed {
		tr.judgeMessage(o, said.Msg, entries)

		return
	}

	for _, node := range o.nodes {
		tr.judgeDone(o, node, entries)

		if ourCordon(entries, node) && len(tr.operators) == 1 {
			tr.faultf("the run finished, but %s is still cordoned", node)
		}
	}
}

func ourCordon(entries labtest.Entries, node string) bool {
	entry := last(entries, node, journal.Cordon, journal.Uncordon)

	return entry.Action == journal.Cordon && entry.Client != "labtest"
}

func (tr *trial) judgeDone(o order, node string, entries labtest.Entries) {
	own, boot := entries[tr.start:], last(entries, node, journal.Boot)

	if o.job != configure && last(own, node, journal.Ready).Seq == 0 {
		tr.faultf("%s is called done, but it has not been ready on a new boot", node)
	}

	if o.job == upgrade && (boot.Details["version"] != o.version || boot.Details["schematic"] != schematic) {
		tr.faultf("%s is called done, but it booted %s with the schematic %q", node, boot.Details["version"], boot.Details["schematic"])
	}

	if applied := last(own, node, journal.ApplyConfig, journal.RevertConfig); o.job.configures() && (applied.Action != journal.ApplyConfig || isTrial(applied)) {
		tr.faultf("%s is called done, but its config was not applied for good", node)
	}
}

func isTrial(entry labtest.Entry) bool { return strings.EqualFold(entry.Details["mode"], "try") }

// judgeMessage wants a message to be true. Beside a second operator, it need only have been when a lock was given up.
func (tr *trial) judgeMessage(o order, message string, entries labtest.Entries) {
	for _, entry := range entries[tr.start:] {
		unlocks := entry.Details["verb"] == "delete" && strings.HasPrefix(entry.Object, "leases/")
		if unlocks && len(tr.operators) > 1 && len(tr.untruths(o, message, entries[:entry.Seq])) == 0 {
			return
		}
	}

	for _, untruth := range tr.untruths(o, message, entries) {
		tr.faultf("%s", untruth)
	}
}

func (tr *trial) untruths(o order, message string, entries labtest.Entries) (found []string) {
	own, alone := entries[tr.start:], len(tr.operators) == 1

	for _, node := range named(saysCordoned, message) {
		if last(entries, node, journal.Cordon, journal.Uncordon).Action != journal.Cordon {
			found = append(found, fmt.Sprintf("the message calls %s cordoned, and it is not", node))
		}
	}

	for _, node := range named(saysLifted, message) {
		if last(entries, node, journal.Cordon, journal.Uncordon).Action == journal.Cordon {
			found = append(found, fmt.Sprintf("the message calls %s released, and it is cordoned", node))
		}
	}

	for _, claim := range saysRunning.FindAllStringSubmatch(message, -1) {
		if running := last(entries, claim[1], journal.Boot).Details["version"]; running != claim[2] {
			found = append(found, fmt.Sprintf("the message has %s on %s, and it runs %s", claim[1], claim[2], running))
		}
	}

	// The journal does not say which of two operators made a call.
	if !alone {
		return found
	}

	for _, node := range o.nodes {
		if ourCordon(entries, node) && !slices.Contains(named(saysCordoned, message), node) {
			found = append(found, fmt.Sprintf("the message does not say that %s is still cordoned", node))
		}
	}

	for _, node := range named(saysStayedUp, message) {
		if len(own.On(node).Where(takesDown)) > 0 {
			found = append(found, fmt.Sprintf("the message says that %s stayed up, and it was taken down", node))
		}
	}

	touched := byRuns(own).Where(func(entry labtest.Entry) bool { return entry.Action != journal.ImagePull })
	if claim := saysUntouched.FindString(message); claim != "" && len(touched) > 0 {
		found = append(found, fmt.Sprintf("the message says %q, after %v", claim, touched.Lines()))
	}

	return found
}

func (tr *trial) judgeChanged(changed bool, mark int) {
	tr.mark(tr.t)

	// Nobody can tell a call that was lost on its way from one whose reply was.
	mayBeLost := slices.ContainsFunc(tr.struck, func(kind fault.Kind) bool {
		return kind == fault.DropRequest || kind == sigterm || kind == fault.PowerOff || strings.HasPrefix(string(kind), "talos-")
	})

	switch changes := byRuns(tr.entries[mark:]); {
	case !changed && len(changes) > 0:
		tr.faultf("changed is false, after %v", changes.Lines())
	case changed && len(changes) == 0 && (!mayBeLost || mark != tr.start):
		tr.faultf("changed is true, and the journal has no change")
	}
}

// judgeJournal looks at all runs of the trial together.
func (tr *trial) judgeJournal() {
	for _, breach := range tr.breaches(tr.t, tr.start) {
		tr.faultf("%s", breach)
	}

	own, away := tr.entries[tr.start:], map[string]bool{}

	for _, entry := range own {
		if entry.Action == journal.Ready {
			delete(away, entry.Node)
		}

		if entry.Disruption == nil {
			continue
		}

		away[entry.Node] = true

		down := slices.Sorted(maps.Keys(away))
		if len(down) > tr.batch || len(down) > 1 && slices.Contains(controlPlanes, down[0]) {
			tr.faultf("too many nodes were down at once: %v", down)
		}
	}

	for _, node := range allNodes {
		calls, allowed := len(own.On(node).Where(takesDown)), tr.callsAllowed(node)
		if calls > allowed {
			tr.faultf("an extra reboot: %s was told to go down %d times, and %d would do", node, calls, allowed)
		}

		if boots := len(own.On(node).Of(journal.Boot)); boots > calls+tr.count(node, fault.PowerOff, fault.PowerCycle, fault.LateFallback) {
			tr.faultf("an extra reboot: %s booted %d times after %d calls", node, boots, calls)
		}
	}
}

// callsAllowed is one for each job on the node, and one for each upgrade that a fault has spoilt.
func (tr *trial) callsAllowed(node string) int {
	jobs := map[job]bool{}

	for _, run := range tr.operators {
		if slices.Contains(run.nodes, node) && run.job != configure {
			jobs[run.job] = true
		}

		// The other operator's upgrade brings no config along.
		if slices.Contains(run.nodes, node) && tr.converges && run.folder == "" {
			jobs[configureReboot] = true
		}
	}

	if !jobs[upgrade] {
		return len(jobs)
	}

	return len(jobs) + tr.count(node, fault.BootFallback, fault.LateFallback, fault.LosesExtensions, fault.PowerOff, fault.PowerCycle)
}

func (tr *trial) judgeEndState() {
	// A lock that a dead run left has lapsed, and keeps nobody out.
	left := slices.DeleteFunc(tr.leftovers(tr.t), func(thing string) bool { return thing == "lock" })

	if tr.cordoned != "" && !slices.Contains(left, "cordon on "+tr.cordoned) {
		tr.faultf("the person's cordon on %s is gone", tr.cordoned)
	}

	if left = slices.DeleteFunc(left, func(thing string) bool { return thing == "cordon on "+tr.cordoned }); len(left) > 0 {
		tr.faultf("left behind: %s", strings.Join(left, "; "))
	}

	tr.tidy = len(left) == 0

	for _, node := range tr.nodes {
		if (tr.job.configures() || tr.converges) && !strings.Contains(tr.config(tr.t, node), secret+tr.version) {
			tr.faultf("%s does not have the new config", node)
		}
	}

	tr.cordonByHand(false)
	tr.awaitSound(tr.t)
}
