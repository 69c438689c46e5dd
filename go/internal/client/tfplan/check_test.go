package tfplan_test

import (
	"fmt"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"daytwo.talos/internal/base/finding"
	"daytwo.talos/internal/client/tfplan"
)

const (
	vm      = `module.vms.vm.node["w2"]`
	secrets = "talos_machine_secrets.cluster"
	marker  = "MARKER-SECRET"
)

// change is an entry of resource_changes. Actions are separated by commas, and more is JSON for its change.
func change(address, actions string, more ...string) string {
	base, _, _ := strings.Cut(address, "[")
	parts := strings.Split(base, ".")

	if len(more) == 0 {
		more = []string{`"before":{"token":"` + marker + `"}`}
	}

	return fmt.Sprintf(`{"address":%q,"mode":"managed","type":%q,"name":%q,"change":{"actions":["%s"],%s}}`,
		address, parts[len(parts)-2], parts[len(parts)-1], strings.ReplaceAll(actions, ",", `","`), strings.Join(more, ","))
}

func plan(changes ...string) string {
	return `{"format_version":"1.2","planned_values":{},"resource_changes":[` + strings.Join(changes, ",") + `]}`
}

func check(t *testing.T, text string, scope tfplan.Scope) ([]tfplan.Change, []finding.Finding) {
	t.Helper()

	parsed, err := tfplan.Parse([]byte(text))
	require.NoError(t, err)

	scope.Replace = []string{vm}
	changes, findings := parsed.Check(scope)
	assert.NotContains(t, fmt.Sprint(changes, findings), marker)

	return changes, findings
}

func TestCheck(t *testing.T) {
	kept, replaced := change(secrets, "no-op"), change(vm, "delete,create")
	stray := func(address string) []string { return []string{"blocker plan_out_of_scope " + address} }
	final := func(address string) []string { return []string{"final plan_out_of_scope " + address} }

	for name, c := range map[string]struct {
		plan  string
		scope tfplan.Scope
		want  []string
	}{
		"replacing just the machine passes": {plan: plan(kept, replaced, change("vm.other", "no-op"), change("data.a.b", "read"))},
		"so does create before destroy":     {plan: plan(kept, change(vm, "create,delete"))},
		"another machine is refused":        {plan: plan(kept, replaced, change("vm.other", "delete,create")), want: stray("vm.other")},
		"an update elsewhere is refused":    {plan: plan(kept, replaced, change("net.shared", "update")), want: stray("net.shared")},
		"an unknown action is refused":      {plan: plan(kept, replaced, change("net.shared", "transmute")), want: stray("net.shared")},
		"an import is refused":              {plan: plan(kept, replaced, change("net.shared", "no-op", `"importing":{"id":"x"}`)), want: stray("net.shared")},
		"an allowed dependent passes": {
			plan: plan(kept, replaced, change(`apply.node["w2"]`, "delete,create")), scope: tfplan.Scope{Allow: []string{`apply.*["w2"]`}},
		},
		"the brackets of a pattern are not a character class": {
			plan: plan(kept, replaced, change(`apply.node["w3"]`, "update")), scope: tfplan.Scope{Allow: []string{`apply.node["w2"]`}}, want: stray(`apply.node["w3"]`),
		},
		"no pattern allows the secrets": {plan: plan(change(secrets, "delete,create"), replaced), scope: tfplan.Scope{Allow: []string{"*"}}, want: final(secrets)},
		"nor may they be updated":       {plan: plan(change(secrets, "update"), replaced), want: final(secrets)},
		"secrets of another type are protected when named": {
			plan: plan(change("vault.keys[0]", "delete"), replaced), scope: tfplan.Scope{Secrets: []string{"vault.keys"}, Allow: []string{"*"}}, want: final("vault.keys[0]"),
		},
		"named secrets must be in the state": {
			plan: plan(replaced), scope: tfplan.Scope{Secrets: []string{secrets}}, want: []string{"blocker secrets_not_in_state " + secrets},
		},
		"a state without any is a warning":       {plan: plan(replaced), want: []string{"warning secrets_not_in_state "}},
		"a plan that keeps the machine fails":    {plan: plan(kept, change(vm, "no-op")), want: final(vm)},
		"so does one that only destroys it":      {plan: plan(kept, change(vm, "delete")), want: final(vm)},
		"so does one that does not know it":      {plan: plan(kept), want: final(vm)},
		"a machine destroyed already is created": {plan: plan(kept, change(vm, "create", `"before":null`)), want: []string{"warning plan_only_creates " + vm}},
		"another VM ID is refused": {
			plan:  plan(kept, change(vm, "delete,create", `"before":{"vm_id":104}`, `"after":{"vm_id":105}`)),
			scope: tfplan.Scope{Keep: []string{"vm_id"}}, want: []string{"blocker plan_changes_identity " + vm},
		},
		"an invoked action is refused": {
			plan: strings.Replace(plan(kept, replaced), "{", `{"action_invocations":[{"address":"action.run.it"}],`, 1), want: stray("action.run.it"),
		},
	} {
		t.Run(name, func(t *testing.T) {
			_, findings := check(t, c.plan, c.scope)

			var got []string

			for _, f := range findings {
				if f.Final {
					f.Severity = "final"
				}

				got = append(got, fmt.Sprint(f.Severity, " ", f.Code, " ", f.Object))
			}

			assert.Equal(t, c.want, got)
		})
	}
}

func TestIdentityWithholdsSensitiveValues(t *testing.T) {
	changes, findings := check(t, plan(change(secrets, "no-op"), change(vm, "delete,create",
		`"before":{"name":"`+marker+`1","disk":[{"store":"ssd"}]}`,
		`"after":{"name":"`+marker+`2","vm_id":1000104,"disk":[{"store":"ssd"}],"init":[{"key":"`+marker+`"}]}`,
		`"after_sensitive":{"name":true,"disk":[{}],"init":true}`,
	)), tfplan.Scope{Keep: []string{"name", "vm_id", "disk.0.store", "init.0.key", "disk", "absent"}})

	assert.Equal(t, map[string]string{
		"name": "(sensitive)", "vm_id": "1000104", "disk.0.store": "ssd", "init.0.key": "(sensitive)", "disk": "(not a single value)",
	}, changes[0].Identity)
	require.Len(t, findings, 1)
	assert.Equal(t, "name would change from (sensitive) to (sensitive).", findings[0].Message)
}

func TestParseRefuses(t *testing.T) {
	for text, want := range map[string]string{
		"PK\x03\x04":                             "the saved plan itself",
		"":                                       "not one whole JSON plan",
		`{"format_version":"1.2","` + marker:     "not one whole JSON plan",
		`{"format_version":"1.0","values":{}}`:   "not a plan",
		strings.Replace(plan(), "1.2", "2.0", 1): "plan format 2",
		strings.Replace(plan(), "{", `{"errored":true,`, 1): "planning failed",
	} {
		_, err := tfplan.Parse([]byte(text))
		require.ErrorContains(t, err, want)
		assert.NotContains(t, err.Error(), marker)
	}
}

func FuzzCheck(f *testing.F) {
	f.Add(plan(change(vm, "delete,create", `"before":{"a":[1]}`, `"after":{"a":[{"b":2}]}`)), "a.0.b")

	f.Fuzz(func(t *testing.T, text, word string) {
		parsed, err := tfplan.Parse([]byte(text))
		if err != nil {
			assert.Less(t, len(err.Error()), 200, "an error quotes nothing")

			return
		}

		changes, findings := parsed.Check(tfplan.Scope{Replace: []string{vm}, Allow: []string{word}, Keep: []string{word}})
		assert.True(t, len(changes) > 0 || len(finding.Blockers(findings)) > 0, "a plan that does nothing never passes")
	})
}
