package configure

import (
	"fmt"
	"slices"

	"daytwo.talos/internal/base/finding"
	"daytwo.talos/internal/base/version"
	"daytwo.talos/internal/cluster/machineconfig"
	"daytwo.talos/internal/config/document"
	"daytwo.talos/internal/config/drift"
	"daytwo.talos/internal/config/images"
)

// Protect adds a finding for each change of someone else's that the plan would discard.
// The baseline is nil if there is none; whyNone then says why.
func (p *Plan) Protect(baseline *drift.Baseline, whyNone string) {
	staged := p.protectStaged(baseline)
	p.warnOfHiddenStaged()

	if !p.whole() || p.Mode == None || whyNone == untracked {
		return
	}

	undone, known := baseline.Undone(p.Current.Next(), p.Submitted())
	if !known {
		p.add(machineconfig.DriftNotChecked, finding.Warning, "", "live changes that this config would undo were not looked for: "+whyNone, "Check the diff.")
	}

	for _, change := range document.Diff(p.Current.Next(), p.Submitted()) {
		if slices.Contains(staged, change.Leaf()) {
			continue
		}

		changedLive := slices.ContainsFunc(undone, func(other document.Change) bool { return other.Leaf() == change.Leaf() })

		// A baseline that is missing, or was taken after an upgrade, does not show that upgrade.
		switch what, from, to := p.setsBack(change); {
		case what != "" && changedLive, what == kubernetes && to.Minor < from.Minor:
			p.add(Drift, finding.Blocker, change.Path, fmt.Sprintf("this config would downgrade %s on %s from %s to %s", what, p.Node, from, to),
				fmt.Sprintf("Put %s into the config. Only if the downgrade is meant: accept: [config_drift].", from))
		case changedLive:
			p.add(Drift, finding.Blocker, change.Path, fmt.Sprintf("it was changed on %s, and this config would undo that: it %s", p.Node, change),
				"Merge the live change into the config, or accept: [config_drift].")
		}
	}
}

const kubernetes = "Kubernetes"

var versionedImages = map[document.Setting]string{
	images.APIServer: kubernetes, images.ControllerManager: kubernetes, images.Scheduler: kubernetes, images.Proxy: kubernetes, images.Kubelet: kubernetes,
	machineconfig.InstallImage: "the install image",
}

// setsBack names what a change takes to an older release, if anything.
func (p *Plan) setsBack(change document.Change) (what string, from, to version.Version) {
	for setting, what := range versionedImages {
		if !setting.IsAt(change.Place()) || change.Action == document.Added {
			continue
		}

		from, to := version.OfImage(setting.Get(p.Current.Next())), version.OfImage(setting.Get(p.Submitted()))
		if !to.IsZero() && to.Compare(from) < 0 {
			return what, from, to
		}
	}

	return "", from, to
}

// untracked is the reason for having no baseline that needs no warning.
const untracked = "drift is not tracked"

// protectStaged returns the staged leaves that it reported as lost.
func (p *Plan) protectStaged(baseline *drift.Baseline) (lost []string) {
	if !p.Current.Staged() {
		return nil
	}

	pending := document.Diff(p.Current.Active, p.Current.Saved)

	switch {
	case p.whole() && p.Mode != None && p.Mode != Try:
	case p.Mode == Reboot:
		p.add(StagedPending, finding.Warning, "", "the reboot also brings in what was staged: "+pathsOf(pending), "")

		return nil
	default:
		p.add(StagedPending, finding.Warning, "", "a staged config is kept for the next boot; it differs in "+pathsOf(pending), "")

		return nil
	}

	// A config that we staged may give way to a later version of itself.
	severity := finding.Blocker
	if p.Mode == Staged && baseline.Matches(p.Current.Saved) {
		severity = finding.Warning
	}

	for _, change := range document.Diff(p.Current.Saved, p.Submitted()) {
		if slices.ContainsFunc(pending, func(staged document.Change) bool { return staged.Leaf() == change.Leaf() }) {
			lost = append(lost, change.Leaf())
			p.add(StagedLost, severity, change.Path, fmt.Sprintf("a change is staged on %s, and this config would discard it: it %s", p.Node, change),
				"Merge the staged change into the config, or accept: [staged_config_lost].")
		}
	}

	return lost
}

// warnOfHiddenStaged covers a staged config that passes for what a trial would revert to, as it does
// after another trial has reverted. A blocker would stop every confirmation, and every rerun after a kill.
func (p *Plan) warnOfHiddenStaged() {
	if !p.whole() || !p.Current.OnTrial || p.Current.Saved == nil || document.Equal(p.Wanted.Next(), p.Current.Saved) {
		return
	}

	p.add(StagedLost, finding.Warning, "",
		"the active config is taken to be on trial, so this config replaces the saved one, which differs in "+
			pathsOf(document.Diff(p.Current.Saved, p.Submitted()))+". A staged config looks the same after someone's trial has reverted",
		"If those changes were staged, stage them again. To stop here instead, refuse: [staged_config_lost].")
}
