package etcd_test

import (
	"encoding/json"
	"fmt"
	"os"
	"path/filepath"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"daytwo.talos/internal/lab/journal"
	"daytwo.talos/internal/labtest"
)

const (
	replacePlaybook = "playbooks/replace_node.yml"
	secretMarker    = "MARKER-CLUSTER-SECRET"
	userDataMarker  = "MARKER-USER-DATA"
)

var replacementActions = []string{journal.Snapshot, journal.Cordon, journal.Reset, journal.RemoveMember, journal.DeleteNode, journal.Replace, journal.Bootstrap}

// estate is a lab whose machines the real OpenTofu manages.
type estate struct {
	*site

	terraform, output string
}

func newEstate(t *testing.T, controlPlanes, workers int) *estate {
	t.Helper()

	// The machine w1 is made from an older image than the others.
	scenario := `{format: 1, talos: v1.11.6, rebootTime: 500ms, nodes: {w1: {talos: v1.11.3}}}`
	lab := labtest.Start(t, labtest.Options{ControlPlanes: controlPlanes, Workers: workers, Scenario: scenario})

	e := &estate{site: &site{Lab: lab}, terraform: t.TempDir(), output: t.TempDir()}
	require.NoError(t, os.CopyFS(e.terraform, os.DirFS(labtest.Path("tests", "integration", "etcd", "terraform"))))

	variables, err := json.Marshal(args{"lab_binary": labtest.LabBinary(), "lab_dir": e.Dir, "nodes": e.nodeNames(t)})
	require.NoError(t, err)
	require.NoError(t, os.WriteFile(filepath.Join(e.terraform, "lab.auto.tfvars.json"), variables, 0o600))

	e.tofu(t, "apply", "-auto-approve", "-var=live=false")

	return e
}

func (e *estate) tofu(t *testing.T, arguments ...string) string {
	t.Helper()

	out := e.Run(t, "tofu", append([]string{"-chdir=" + e.terraform}, arguments...)...)
	require.Zero(t, out.Code, out.String())

	return out.Stdout
}

func (e *estate) common(node string) args {
	return args{"replace_node_name": node, "replace_node_snapshot_dest": e.output, "replace_node_report": filepath.Join(e.output, node)}
}

func (e *estate) byTerraform(node string) args {
	return with(e.common(node), args{
		"replace_node_terraform_dir":     e.terraform,
		"replace_node_terraform_replace": fmt.Sprintf("terraform_data.vm[%q]", node),
		"replace_node_terraform_allow":   []string{fmt.Sprintf("terraform_data.config[%q]", node)},
		"replace_node_terraform_keep":    []string{"input"},
	})
}

// steps lists what was done to a node. The snapshot may come from any.
func (e *estate) steps(t *testing.T) (steps []string) {
	t.Helper()

	for _, entry := range e.Journal(t).Since(e.mark).Of(replacementActions...) {
		steps = append(steps, entry.Action)
	}

	return steps
}

func (e *estate) report(t *testing.T, node string) labtest.Result {
	t.Helper()

	text := string(read(t, filepath.Join(e.output, node+".json")))
	assert.NotContains(t, text, secretMarker)
	assert.Contains(t, string(read(t, filepath.Join(e.output, node+".html"))), "Replacement of "+node)

	return labtest.Result{Output: labtest.Output{Stdout: text}}
}

func (e *estate) requireNewVoter(t *testing.T, node, oldID string) {
	t.Helper()

	info := e.Module(t, "talos_etcd_info", nil).OK(t)
	require.Equal(t, []any{true, 3.0}, []any{info.Get("healthy"), info.Get("voters")}, info.String())

	report := e.report(t, node)
	assert.Equal(t, oldID, report.Get("old_machine.member_id"))
	assert.Equal(t, e.members(t)[node].ID, report.Get("new_machine.member_id"))
	assert.NotEqual(t, oldID, report.Get("new_machine.member_id"))
	assert.Len(t, report.Get("members_before"), 3)
	assert.Len(t, report.Get("members_after"), 3)
}

func TestReplacement(t *testing.T) {
	e := newEstate(t, 3, 2)

	e.step(t, "a real plan that replaces the secrets is refused, and no secret is shown", func(t *testing.T) {
		saved := filepath.Join(t.TempDir(), "plan")
		e.tofu(t, "plan", "-out="+saved, `-replace=terraform_data.vm["w1"]`, "-var=secrets_generation=2")

		shown := e.tofu(t, "show", "-json", saved)
		require.Contains(t, shown, secretMarker)
		require.NoError(t, os.WriteFile(saved+".json", []byte(shown), 0o600))

		options := args{"plan_json": saved + ".json", "replace": `terraform_data.vm["w1"]`, "allow": "*", "accept": "plan_out_of_scope"}
		for _, given := range []args{labtest.Check(options), options, labtest.Check(options), options} {
			refused := labtest.Module(t, "terraform_plan_check", given).Fails(t, "plan_out_of_scope")
			assert.Equal(t, "terraform_data.talos_machine_secrets", refused.Finding(t, "plan_out_of_scope").Object)
			assert.NotContains(t, refused.String(), secretMarker)
		}
	})

	e.step(t, "a worker is replaced once, in its window, with a hook and the evidence", func(t *testing.T) {
		e.deploy(t, "api", "w1")

		hookLog, runReport := filepath.Join(t.TempDir(), "hooks"), filepath.Join(t.TempDir(), "run")
		vars := with(e.byTerraform("w1"), args{"replace_node_reason": "bad disk", "replace_node_run_report": runReport})

		e.Playbook(t, replacePlaybook, with(vars, args{"replace_node_window": closedWindow()})).OK(t)
		assert.Empty(t, e.steps(t))
		assert.Equal(t, "paused", readJSON(t, runReport+".json").Get("outcome"))

		shown := e.Playbook(t, replacePlaybook, with(vars, drainHook("replace_node", hookLog)), "-vvv").OK(t).String()
		assert.NotContains(t, shown, secretMarker)
		assert.NotContains(t, shown, userDataMarker)
		assert.Regexp(t, `(?s)left to do by hand.*w1: it runs Talos v1.11.3`, shown)
		assert.Equal(t, "w1 cordoned=true\n", string(read(t, hookLog)))
		assert.Equal(t, "finished", readJSON(t, runReport+".json").Get("outcome"))
		assert.Equal(t, []string{"cordon", "etcd-snapshot", "reset", "node-delete", "replace"}, e.steps(t))

		report := e.report(t, "w1")
		assert.Equal(t, "bad disk", report.Get("evidence.reason"))
		assert.Equal(t, true, report.Get("evidence.validation.healthy"))
		assert.Contains(t, report.Get("disrupted_workloads"), "default/api")
		assert.Contains(t, fmt.Sprint(report.Get("evidence.plan.changes")), `address:terraform_data.vm["w1"] identity:map[input:w1]`)
		assert.FileExists(t, fmt.Sprint(report.Get("evidence.snapshot.path")))
		assert.NotEqual(t, report.Get("old_machine.machine_id"), report.Get("new_machine.machine_id"))

		assert.Zero(t, e.Playbook(t, replacePlaybook, vars).OK(t).Recap.Changed)
	})

	e.step(t, "a healthy control plane node that leads and is the endpoint is replaced", func(t *testing.T) {
		e.Fault(t, "cp1", "take-leadership")
		e.Fault(t, "cp1", "late-promotion", "3s")
		oldID := e.members(t)["cp1"].ID

		e.Playbook(t, replacePlaybook, e.byTerraform("cp1")).OK(t)
		assert.Equal(t, []string{"etcd-snapshot", "cordon", "reset", "node-delete", "replace"}, e.steps(t))
		e.requireNewVoter(t, "cp1", oldID)
	})

	e.step(t, "an unreachable control plane node is replaced by its member ID, with the lock renewed during the apply", func(t *testing.T) {
		oldID := e.members(t)["cp3"].ID
		e.kill(t, "cp3")

		assert.Contains(t, e.Module(t, "talos_replace_node", args{"node": "cp3"}).Fails(t, "member_unconfirmed").Msg, oldID)
		e.Module(t, "talos_replace_node", args{"node": "cp3", "member_id": e.members(t)["cp2"].ID}).Fails(t, "member_ambiguous")
		e.requireUntouched(t)

		hold := filepath.Join(e.terraform, "hold")
		require.NoError(t, os.WriteFile(hold, nil, 0o600))

		run := e.StartPlaybook(t, replacePlaybook, with(e.byTerraform("cp3"), args{"replace_node_member_id": oldID, "replace_node_lock_duration": "4s"}))
		labtest.Eventually(t, "the apply", func() bool { return len(files(t, e.terraform, "held")) > 0 || !run.Running() })
		require.True(t, run.Running(), run.Output())

		before := e.lockField(t, "renewTime")

		labtest.Eventually(t, "a renewal during the apply", func() bool { return e.lockField(t, "renewTime") != before })
		require.NoError(t, os.Remove(hold))
		run.Wait(t).OK(t)

		assert.Equal(t, []string{"etcd-snapshot", "cordon", "etcd-remove-member", "node-delete", "replace"}, e.steps(t))
		e.requireNewVoter(t, "cp3", oldID)
	})
}
