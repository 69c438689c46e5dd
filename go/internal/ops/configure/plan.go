package configure

import (
	"fmt"
	"slices"

	"daytwo.talos/internal/base/finding"
	"daytwo.talos/internal/cluster/machineconfig"
	"daytwo.talos/internal/config/document"
	"daytwo.talos/internal/config/patch"
)

// Plan is the change to one node's configs.
type Plan struct {
	Node            string
	Current, Wanted machineconfig.State
	// Mode is None if there is nothing to do. It is Auto until Resolve has been called.
	Mode     Mode
	Findings []finding.Finding

	whole bool
}

// NewPlan works out which configs a node should hold, and what speaks against that.
func NewPlan(node string, current machineconfig.State, opts Options) (*Plan, error) {
	p := &Plan{Node: node, Current: current, Mode: opts.Mode, whole: opts.Config != nil}

	if err := p.want(opts); err != nil {
		return nil, err
	}

	confirms := current.OnTrial && p.Wanted.Saved == nil && opts.Mode != Try && opts.Mode != Staged

	switch {
	case p.Wanted.HeldBy(current) && !confirms:
		p.Mode = None
	case !document.Equal(p.Wanted.Active, current.Active):
	case p.Wanted.Saved != nil, opts.Mode == Staged:
		p.Mode = Staged
	default:
		p.Mode = NoReboot
	}

	if p.Mode != None {
		p.Findings = append(p.Findings, belongs(node, current.Active, p.Submitted())...)
	}

	return p, nil
}

func (p *Plan) want(opts Options) (err error) {
	edit := func(config *document.Config) (*document.Config, error) {
		if p.whole {
			return opts.Config, nil
		}

		return p.patched(config, opts.Patches)
	}

	p.Wanted = machineconfig.State{Active: p.Current.Active, Saved: p.Current.Saved}

	switch {
	case opts.Mode == Staged:
		p.Wanted.Saved, err = edit(p.Current.Next())
	case opts.Mode == Try:
		p.Wanted.Saved = p.Current.Next()
		p.Wanted.Active, err = edit(p.Current.Active)
	case p.whole && p.Current.Staged() && document.Equal(opts.Config, p.Current.Active):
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

	p.Findings = append(p.Findings, IgnoredValues(once)...)

	if twice, err := patch.Apply(once.Config, patches); err == nil {
		for _, change := range document.Diff(once.Config, twice.Config) {
			p.add(NotRepeatable, finding.Blocker, change.Path, fmt.Sprintf("on %s, a second run of the patches %s", p.Node, change),
				"Before removing an item by position, test its value; or replace the whole list.")
		}
	}

	return once.Config, nil
}

// IgnoredValues warns of each empty value that a patch did not set.
func IgnoredValues(result patch.Result) []finding.Finding {
	var findings []finding.Finding

	for _, path := range result.Ignored {
		findings = append(findings, finding.Finding{
			Code: ValueIgnored, Severity: finding.Warning, Object: path,
			Message: "as with talosctl, an empty value or 0 in a strategic merge patch leaves the old value",
			Remedy:  "Use $patch: delete, or an RFC 6902 replace.",
		})
	}

	return findings
}

func (p *Plan) add(code finding.Code, severity finding.Severity, object, message, remedy string) {
	p.Findings = append(p.Findings, finding.Finding{Code: code, Severity: severity, Node: p.Node, Object: object, Message: message, Remedy: remedy})
}

// confirmsOwnTrial reports whether the config on trial is just what was asked
// for, as after mode: try or a run that was killed.
func (p *Plan) confirmsOwnTrial() bool {
	return p.Mode == NoReboot && document.Equal(p.Wanted.Active, p.Current.Active) && (p.whole || p.Current.Saved != nil)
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
	if p.whole || p.Mode == None {
		return "", nil
	}

	text, err := patch.Between(p.replaced(), p.Submitted()).Masked().Bytes()

	return string(text), err
}

// Resolve settles whether the node reboots, given its own answer to a dry run.
func (p *Plan) Resolve(nodeAsksForReboot bool) {
	var paths []string

	for _, change := range document.Diff(p.Current.Active, p.Wanted.Active) {
		if change.Place().Within(bootOnly...) {
			paths = append(paths, change.Path)
		}
	}

	inferred := len(paths) > 0 && !nodeAsksForReboot
	needed := nodeAsksForReboot || (inferred && p.Current.Talos.Minor >= 14)
	cause := "the change"

	if len(paths) > 0 {
		cause += " to " + finding.Names(slices.Compact(paths))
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
