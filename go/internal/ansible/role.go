package ansible

import (
	"encoding/json"
	"fmt"
	"reflect"
	"slices"
	"strings"

	"daytwo.talos/internal/base/finding"
	"daytwo.talos/internal/base/text"
)

// UnknownVariable is the code for a variable that has a role's prefix and means nothing to it.
var UnknownVariable = finding.Define("unknown_variable", "A variable has the role's prefix, but the role has no such variable.")

// Role declares a role. Its defaults, argument specs and settings are generated from this.
type Role struct {
	Name        string
	Summary     string
	Description []string
	// Examples is a YAML list of plays.
	Examples string
	// Added is the release that brought the role, if not the first.
	Added  string
	Groups []Group
	// Parts are the roles whose actions do this role's waves. Their variables apply too.
	Parts []Role
	// Outputs are the suffixes of the variables that the role sets.
	Outputs []string
}

// VariableName is the name under which users set a variable.
func (r Role) VariableName(v Variable) string { return r.Name + "_" + v.Suffix }

// Variables lists the variables of all groups.
func (r Role) Variables() []Variable {
	var all []Variable
	for _, group := range r.Groups {
		all = append(all, group.Variables...)
	}

	return all
}

// Variable finds the variable behind an option of a group.
func (r Role) Variable(group, option string) (Variable, bool) {
	for _, candidate := range r.Groups {
		at := slices.IndexFunc(candidate.Variables, func(v Variable) bool { return v.Name == option })
		if candidate.Name == group && at >= 0 {
			return candidate.Variables[at], true
		}
	}

	return Variable{}, false
}

// Unknown warns of the names that begin as the variables of the role or its parts do, and are none of them.
func (r Role) Unknown(names []string) []finding.Finding {
	var (
		findings []finding.Finding
		known    []string
	)

	for _, variable := range r.Variables() {
		known = append(known, variable.Suffix)
	}

	for _, name := range names {
		suffix, prefixed := strings.CutPrefix(name, r.Name+"_")
		if !prefixed || slices.Contains(known, suffix) || slices.Contains(r.Outputs, suffix) {
			continue
		}

		message := "the role has no such variable, so it has no effect."
		if match := text.Closest(suffix, known); match != "" {
			message += fmt.Sprintf(" Did you mean %s_%s?", r.Name, match)
		}

		findings = append(findings, finding.Finding{
			Code: UnknownVariable, Severity: finding.Warning, Object: name, Message: message,
			Remedy: "The variables are listed by: ansible-doc -t role daytwo.talos." + r.Name,
		})
	}

	for _, part := range r.Parts {
		findings = append(findings, part.Unknown(names)...)
	}

	return findings
}

// Settings are a role's variables as its generated vars/main.yml arranges them: by group, then by option.
type Settings struct {
	Role  Role
	Parts []Settings

	raw     map[string]any
	decoded map[[2]string]any
}

// Decode checks a role's settings as the modules will, and reports every mistake under the variable's own name.
func (r Role) Decode(raw map[string]any) (Settings, error) {
	// The decoder takes numbers as they were written.
	encoded, err := json.Marshal(raw)
	if err != nil {
		return Settings{}, err
	}

	var exact map[string]any
	if err := parseJSON(string(encoded), &exact); err != nil {
		return Settings{}, err
	}

	dec := decoder{given: map[string]bool{}, secrets: &masker{}}
	settings := r.decode(&dec, exact)

	if len(dec.problems) > 0 {
		return settings, finding.Failf(finding.InvalidArgument, "Nothing was changed: %s", strings.Join(dec.problems, "\n  "))
	}

	return settings, nil
}

func (r Role) decode(dec *decoder, raw map[string]any) Settings {
	settings := Settings{Role: r, raw: raw, decoded: map[[2]string]any{}}

	for _, group := range r.Groups {
		for _, variable := range group.Variables {
			value, field := settings.Raw(group.Name, variable.Name), reflect.New(variable.Type).Elem()
			if unset(value) || isEmptyCollection(value) {
				continue
			}

			dec.supplied(r.VariableName(variable), variable.Option, value, field)
			settings.decoded[[2]string{group.Name, variable.Name}] = field.Interface()
		}
	}

	for _, option := range []string{"accept", "refuse"} {
		dec.problems = append(dec.problems, entryProblems(r.Name+"_"+option, Setting[[]string](settings, "policy", option))...)
	}

	parts, _ := raw["parts"].(map[string]any)
	for _, part := range r.Parts {
		own, _ := parts[part.Name].(map[string]any)
		settings.Parts = append(settings.Parts, part.decode(dec, own))
	}

	return settings
}

func isEmptyCollection(value any) bool {
	kind := reflect.ValueOf(value).Kind()

	return (kind == reflect.Map || kind == reflect.Slice) && reflect.ValueOf(value).Len() == 0
}

// Raw is an option's value as the user gave it, or nil.
func (s Settings) Raw(group, option string) any {
	values, _ := s.raw[group].(map[string]any)

	return values[option]
}

// RawList is a list option's items as the user gave them.
func (s Settings) RawList(group, option string) []any {
	value := s.Raw(group, option)
	if unset(value) || isEmptyCollection(value) {
		return nil
	}

	return asList(value, false)
}

// Setting is an option's decoded value. It is zero if the variable is empty, or the role lacks it.
func Setting[T any](s Settings, group, option string) T {
	value, _ := s.decoded[[2]string{group, option}].(T)

	return value
}
