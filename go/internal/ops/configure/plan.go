package configure

import (
	"fmt"
	"slices"

	"daytwo.talos/internal/base/finding"
	"daytwo.talos/internal/cluster/machineconfig"
	"daytwo.talos/internal/config/document"
	"daytwo.talos/internal/config/identity"
	"daytwo.talos/internal/config/patch"
	"daytwo.talos/internal/config/validate"
)

// Plan is the change to one node's configs.
type Plan struct {
	Node            string
	Current, Wanted machineconfig.State
	// Mode is None if there is nothing to do. It is Auto until Resolve has been called.
	Mode     Mode
	Findings []finding.Finding

	node identity.Node
	// config is the whole config that was asked for, or nil for patches on the live one.
	config *document.Config
}

// NewPlan works out which configs a node should hold, and what speaks against that.
func NewPlan(node identity.Node, current machineconfig.State, change Change, mode Mode) (*Plan, error) {
	p := &Plan{Node: node.Name, Current: current, Mode: mode, Findings: slices.Clone(change.Findings), node: node, config: change.Config}

	if err := p.want(change.Patches); err != nil {
		return nil, err
	}

	confirms := current.OnTrial && p.Wanted.Saved == nil && mode != Try && mode != Staged

	switch {
	case p.Wanted.HeldBy(current) && !confirms:
		p.Mode = None
	case !document.Equal(p.Wanted.Active, current.Active):
	case p.Wanted.Saved != nil, mode == Staged:
		p.Mode = Staged
	default:
		p.Mode = NoReboot
	}

	switch {
	case p.Mode == None:
	case p.Submitted().Role() == "":
		p.Findings = append(p.Findings, notWhole(p.Node))
	default:
		p.Findings = slices.Concat(p.Findings, identity.Compare(node, current.Active, p.Submitted()), deferred(p.Node, p.Changes()))
		p.checkUsability(validate.Usability(current.Active, current.Talos))
	}

	return p, nil
}

func (p *Plan) whole() bool { return p.config != nil }

func notWhole(node string) finding.Finding {
	return finding.Finding{
		Code: validate.Invalid, Severity: finding.Blocker, Final: true, Node: node,
		Message: "the config has no machine.type, so it is not a whole one", Remedy: "If it is a patch, give it under patches.",
	}
}

// checkUsability adds the faults of the submitted config, apart from those that are excused.
func (p *Plan) checkUsability(excused []finding.Finding) {
	for _, fault := range validate.Usability(p.Submitted(), p.Current.Talos) {
		if !slices.Contains(excused, fault) {
			fault.Node, fault.Message = p.Node, "on "+p.Node+", "+fault.Message

			if !slices.Contains(p.Findings, fault) {
				p.Findings = append(p.Findings, fault)
			}
		}
	}
}

func (p *Plan) want(patches []patch.Patch) (err error) {
	edit := func(config *document.Config) (*document.Config, error) {
		if p.whole() {
			return p.config, nil
		}

		return p.patched(config, patches)
	}

	p.Wanted = machineconfig.State{Active: p.Current.Active, Saved: p.Current.Saved}

	switch {
	case p.Mode == Staged:
		p.Wanted.Saved, err = edit(p.Current.Next())
	case p.Mode == Try:
		p.Wanted.Saved = p.Current.Next()
		p.Wanted.Active, err = edit(p.Current.Active)
	case p.whole() && p.Current.Staged() && document.Equal(p.config, p.Current.Active):
		// The node runs this config already, which is no reason to withdraw what someone staged.
	default:
		p.Wanted, err = p.Current.Edited(edit)
	}

	if err == nil && p.Wanted.Saved != nil && document.Equal(p.Wanted.Saved, p.Wanted.Active) {
		p.Wanted.Saved = nil
	}

	return err
}

func (p *Plan) patched(config *document.Config, patches []patch.Patch) (*document.Config, error) {
	once, err := patch.Apply(config, patches)
	if err != nil {
		return nil, err
	}

	p.Findings = append(p.Findings, once.Findings()...)

	if twice, err := patch.Apply(once.Config, patches); err == nil {
		for _, change := range document.Diff(once.Config, twice.Config) {
			p.add(NotRepeatable, finding.Blocker, change.Path, fmt.Sprintf("on %s, a second run of the patches %s", p.Node, change),
				"Before removing an item by position, test its value; or replace the whole list.")
		}
	}

	return once.Config, nil
}

func (p *Plan) add(code finding.Code, severity finding.Severity, object, message, remedy string) {
	p.Findings = append(p.Findings, finding.Finding{Code: code, Severity: severity, Node: p.Node, Object: object, Message: message, Remedy: remedy})
}

// confirmsOwnTrial reports whether the config on trial is just what was asked
// for, as after mode: try or a run that was killed.
func (p *Plan) confirmsOwnTrial() bool {
	return p.Mode == NoReboot && document.Equal(p.Wanted.Active, p.Current.Active) && (p.whole() || p.Current.Saved != nil)
}

// Submitted is the config that is to take effect, now or at the next boot.
func (p *Plan) Submitted() *document.Config {
	if p.Mode == Staged || p.Mode == Reboot {
		return p.Wanted.Next()
	}

	return p.Wanted.Active
}

// replaced is the config whose place Submitted takes.
func (p *Plan) replaced() *document.Config {
	if p.Mode == Staged || (p.Current.OnTrial && p.Mode != Try) {
		return p.Current.Next()
	}

	return p.Current.Active
}

// Changes is what the plan changes.
func (p *Plan) Changes() []document.Change {
	if p.Mode == None {
		return nil
	}

	return document.Diff(p.replaced(), p.Submitted())
}

// MergeBack is the net effect of live patches as one patch, with secrets masked.
func (p *Plan) MergeBack() (string, error) {
	if p.whole() || p.Mode == None {
		return "", nil
	}

	text, err := patch.Between(p.replaced(), p.Submitted()).Masked().Bytes()

	return string(text), err
}

// Resolve settles whether the node reboots, given its own answer to a dry run.
func (p *Plan) Resolve(nodeAsksForReboot bool) {
	p.resolveMode(nodeAsksForReboot)

	// What was applied or staged earlier need not stop another change, but this boot would bring it in.
	if p.Mode == Reboot {
		p.checkUsability(nil)

		for _, found := range identity.Compare(p.node, p.Current.Active, p.Submitted()) {
			if !slices.Contains(p.Findings, found) {
				p.Findings = append(p.Findings, found)
			}
		}
	}

	// From 1.14, Talos restarts the CRI when its config changes.
	if p.Mode == NoReboot && p.Current.Talos.Minor < 14 {
		p.Findings = append(p.Findings, deferredCredentials(p.Node, p.Changes())...)
	}
}

func (p *Plan) resolveMode(nodeAsksForReboot bool) {
	paths := bootOnlyChanges(p.Current.Active, p.Wanted.Active)
	inferred := len(paths) > 0 && !nodeAsksForReboot
	needed := nodeAsksForReboot || inferred
	cause := "the change"

	if len(paths) > 0 {
		cause += " to " + finding.Names(paths)
	}

	switch {
	case p.Mode == None || p.Mode == Staged || p.Mode == Reboot:
		return
	case needed && p.Mode == Auto:
		p.Mode = Reboot
	case needed:
		p.Findings = append(p.Findings, finding.Finding{
			Code: machineconfig.RebootRequired, Severity: finding.Blocker, Final: nodeAsksForReboot, Node: p.Node,
			Message: cause + " takes effect only with a reboot", Remedy: "Use mode: auto to drain and reboot the node, or mode: staged.",
		})
	case p.Mode == Auto:
		p.Mode = NoReboot
	}

	if inferred {
		p.add(RebootInferred, finding.Warning, "",
			fmt.Sprintf("Talos %s does not ask for a reboot, but by our own table %s takes effect only at boot", p.Current.Talos, cause),
			"To choose for yourself, use mode: reboot, mode: staged, or mode: no_reboot with accept: [reboot_required].")
	}
}

func pathsOf(changes []document.Change) string {
	paths := make([]string, len(changes))
	for i, change := range changes {
		paths[i] = change.Path
	}

	return finding.Names(slices.Compact(paths))
}
