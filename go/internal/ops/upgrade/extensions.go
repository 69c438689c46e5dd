package upgrade

import (
	"cmp"
	"context"
	"slices"
	"strings"

	"daytwo.talos/internal/base/finding"
	"daytwo.talos/internal/base/version"
	"daytwo.talos/internal/client/factory"
	"daytwo.talos/internal/cluster/image"
	"daytwo.talos/internal/config/schematic"
	"daytwo.talos/internal/maintenance"
)

// SchematicUnknown is the code for a schematic whose extensions cannot be replaced without losing the rest of it.
var SchematicUnknown = finding.Define("schematic_unknown", "Neither the node nor its factory shows what the node's schematic holds besides extensions.")

// officialExtensions goes by the schematic where it can, since an extension may report another name than the factory has for it.
func (m Machine) officialExtensions() []string {
	if m.Definition != nil {
		return m.Definition.Extensions()
	}

	return m.Extensions
}

func (m Machine) has(extensions []string) bool {
	return schematic.SameExtensions(m.officialExtensions(), extensions)
}

// keepsSchematic reports whether the machine's own schematic has just these extensions, in whatever order.
func (m Machine) keepsSchematic(extensions []string) bool {
	return m.has(extensions) && (m.Schematic != "" || len(extensions) == 0)
}

// schematicWith is the machine's schematic with these extensions, as far as it is known.
func (m Machine) schematicWith(extensions []string) schematic.Schematic {
	own := *cmp.Or(m.Definition, &schematic.Schematic{})
	if m.Definition != nil && m.has(extensions) {
		return own
	}

	return own.WithExtensions(extensions)
}

// schematicID is empty for a machine that is to stay without a schematic.
func (m Machine) schematicID(extensions []string) string {
	if m.keepsSchematic(extensions) {
		return cmp.Or(m.registered, m.Schematic)
	}

	return cmp.Or(m.registered, m.schematicWith(extensions).ID())
}

// CheckExtensions judges what a list of extensions would take from a machine.
func CheckExtensions(machine Machine, extensions []string) (findings []finding.Finding) {
	if machine.has(extensions) {
		return nil
	}

	if lost := schematic.Difference(machine.officialExtensions(), extensions); len(lost) > 0 {
		findings = append(findings, finding.Finding{
			Code: maintenance.ExtensionsLost, Severity: finding.Blocker, Node: machine.Name, Message: "the list of extensions lacks its " + strings.Join(lost, ", ") + ".",
			Remedy: "List every extension that the node is to have. To drop these: accept: [extensions_lost].",
		})
	}

	if added := schematic.Difference(extensions, machine.officialExtensions()); len(added) > 0 {
		findings = append(findings, finding.Finding{
			Code: SchematicChanged, Severity: finding.Warning, Node: machine.Name, Message: "it gets " + strings.Join(added, ", ") + ".",
		})
	}

	if machine.Schematic != "" && machine.Definition == nil {
		findings = append(findings, finding.Finding{
			Code: SchematicUnknown, Severity: finding.Blocker, Node: machine.Name,
			Message: "any overlay or kernel arguments of its schematic " + machine.Schematic + " would be lost, since it cannot be read.",
			Remedy:  "Make the whole schematic with talos_schematic, and give its ID as schematic. If it has only extensions: accept: [schematic_unknown].",
		})
	}

	return findings
}

// api is the factory to ask about a machine. The one that built its image comes before the config's, which may be a mirror.
func (g Goal) api(machine Machine) string {
	return cmp.Or(g.request.Factory, machine.Factory, machine.factory())
}

// resolve completes a machine whose extensions are named: it reads the schematic if the node does not show it, and
// registers the new one. A schematic that the factory cannot build for the goal is not posted.
func (g Goal) resolve(ctx context.Context, machine *Machine, policy finding.Policy) (_ []finding.Finding, err error) {
	extensions := g.wanted(machine.Name).Extensions
	if extensions == nil || machine.Schematic == "" && machine.keepsSchematic(extensions) {
		return nil, nil
	}

	address := g.api(*machine)

	if machine.Schematic != "" && machine.Definition == nil && !machine.has(extensions) {
		if machine.Definition, err = g.factories.Read(ctx, address, machine.Schematic); err != nil {
			return acceptable(err)
		}
	}

	wanted := machine.schematicWith(extensions)

	// A schematic that stays is known to its own factory, and cannot be taken to another without its text.
	known := machine.keepsSchematic(extensions) && (machine.Definition == nil || sameFactory(address, machine.Factory))
	if known || !g.request.Register {
		return nil, nil
	}

	// The pass to the goal reports these findings.
	findings, err := g.factories.Check(ctx, address, wanted, g.Version)
	if err != nil || slices.ContainsFunc(findings, func(f finding.Finding) bool { return !policy.Accepts(f.Code, f.Object) }) {
		return acceptable(err)
	}

	machine.registered, err = g.factories.Register(ctx, address, wanted)

	return acceptable(err)
}

func sameFactory(a, b string) bool {
	parsed, _ := schematic.ParseFactory(a) // what is no address is no factory's

	return parsed.Registry == b
}

// checkAvailable finds the named extensions that the factory lacks for a release.
func (g Goal) checkAvailable(ctx context.Context, machine Machine, release version.Version) ([]finding.Finding, error) {
	extensions := g.wanted(machine.Name).Extensions
	if len(extensions) == 0 {
		return nil, nil
	}

	findings, err := g.factories.Check(ctx, g.api(machine), machine.schematicWith(extensions), release)
	if err != nil {
		return acceptable(err)
	}

	return findings, nil
}

// acceptable turns a factory that does not answer into a finding.
func acceptable(err error) ([]finding.Finding, error) {
	if err == nil || finding.Reason(err) != factory.Unavailable {
		return nil, err
	}

	return []finding.Finding{image.FactorySilent(err)}, nil
}

// addOnce is for findings that many nodes share.
func (s *planState) addOnce(findings []finding.Finding) {
	for _, found := range findings {
		if !slices.Contains(s.findings, found) {
			s.findings = append(s.findings, found)
		}
	}
}

// resolveExtensions leaves out the candidates that turn out to be at the goal.
func (s *planState) resolveExtensions(ctx context.Context) error {
	var behind []candidate

	for _, c := range s.candidates {
		found, err := s.Goal.resolve(ctx, &c.machine, s.Tracker.Policy)
		if err != nil {
			return err
		}

		s.addOnce(found)

		if extensions := s.Goal.wanted(c.machine.Name).Extensions; extensions != nil {
			s.findings = append(s.findings, CheckExtensions(c.machine, extensions)...)
		}

		if c.cameBackWrong || !s.Goal.Reached(c.machine) {
			behind = append(behind, c)
		}
	}

	s.candidates = behind

	return nil
}

// checkExtensionsExist asks for each version that each node is to install.
func (s *planState) checkExtensionsExist(ctx context.Context) error {
	machines := map[string]Machine{}
	for _, c := range s.candidates {
		machines[c.machine.Name] = c.machine
	}

	for _, pass := range s.passes {
		for _, task := range pass.Tasks {
			found, err := s.Goal.checkAvailable(ctx, machines[task.Node.Name], task.Want.Version)
			if err != nil {
				return err
			}

			s.addOnce(found)
		}
	}

	return nil
}

// definitionOf reads a schematic off its node. One with only extensions, in order, follows from its ID.
func definitionOf(machine Machine, reported string) *schematic.Schematic {
	if machine.Schematic == "" {
		return nil
	}

	if own := image.Definition(machine.Schematic, reported); own != nil {
		return own
	}

	if plain := schematic.OfExtensions(machine.Extensions); plain.ID() == machine.Schematic {
		return &plain
	}

	return nil
}
