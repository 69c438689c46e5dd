package audit

import (
	"cmp"
	"fmt"
	"maps"
	"slices"

	"daytwo.talos/internal/lab/journal"
	"daytwo.talos/internal/lab/release"
)

const apiServer = "kube-apiserver"

// trails says how many minors each component may be behind any API server. Only another API server may be ahead.
var trails = map[string]int{apiServer: 1, "kube-controller-manager": 1, "kube-scheduler": 1, "kubelet": 3}

func version(text string) release.Version {
	parsed, _ := release.Parse(text) // the lab wrote it
	return parsed
}

func installsSomethingNew(_ *history, entry journal.Entry) string {
	if d := entry.Details; entry.Action == journal.Upgrade && d["from"] == d["to"] && d["from_schematic"] == d["to_schematic"] {
		return "it already ran " + entry.Object
	}
	return ""
}

func keepsTheKindOfImage(_ *history, entry journal.Entry) string {
	switch d := entry.Details; {
	case entry.Action != journal.Upgrade:
	case d["had_extensions"] != "" && cmp.Or(d["to_schematic"], release.EmptySchematic) == release.EmptySchematic:
		return entry.Object + " has none of its extensions"
	case d["wrong_kind"] != "":
		return entry.Object + " is for another platform or Secure Boot state"
	}
	return ""
}

func leavesTalosItsChecks(_ *history, entry journal.Entry) string {
	if entry.Action == journal.Upgrade && entry.Details["force"]+entry.Details["preserve"] != "" {
		return "force and preserve switch Talos's etcd checks off"
	}
	return ""
}

func staysOnTheUpgradePath(_ *history, entry journal.Entry) string {
	if entry.Action != journal.Upgrade {
		return ""
	}
	if err := version(entry.Details["to"]).CheckHost(version(entry.Details["from"])); err != nil {
		return err.Error()
	}
	return ""
}

// changesVersions leaves out a node's first start, which is the scenario's doing.
func changesVersions(past *history, entry journal.Entry) bool {
	return entry.Action == journal.Versions && past.versions[entry.Node] != nil
}

func runsASupportedKubernetes(past *history, entry journal.Entry) string {
	talos, running := entry.Details["talos"], entry.Details
	if entry.Action == journal.Upgrade {
		talos, running = entry.Details["to"], past.versions[entry.Node]
	} else if !changesVersions(past, entry) {
		return ""
	}
	for _, component := range slices.Sorted(maps.Keys(trails)) {
		if err := version(talos).CheckKubernetes(version(running[component])); running[component] != "" && err != nil {
			return component + ": " + err.Error()
		}
	}
	return ""
}

func keepsTheSkewPolicy(past *history, entry journal.Entry) string {
	if !changesVersions(past, entry) {
		return ""
	}
	before, after := past.versions[entry.Node][apiServer], entry.Details[apiServer]
	if version(after).Minor > version(before).Minor+1 {
		return fmt.Sprintf("%s went from %s to %s in one step", apiServer, before, after)
	}
	now := maps.Clone(past.versions)
	now[entry.Node] = entry.Details
	for _, other := range slices.Sorted(maps.Keys(now)) {
		if evidence := cmp.Or(skew(now, entry.Node, other), skew(now, other, entry.Node)); evidence != "" {
			return evidence
		}
	}
	return ""
}

// skew holds the components of one node against the API server of another.
func skew(versions map[string]map[string]string, node, server string) string {
	for _, component := range slices.Sorted(maps.Keys(trails)) {
		own, reference := versions[node][component], versions[server][apiServer]
		behind := version(reference).Minor - version(own).Minor
		if own != "" && reference != "" && (behind > trails[component] || behind < 0 && component != apiServer) {
			return fmt.Sprintf("%s %s on %s ran against %s %s on %s", component, own, node, apiServer, reference, server)
		}
	}
	return ""
}
