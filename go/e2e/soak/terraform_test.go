//go:build soak

package soak_test

import (
	"encoding/json"
	"os"
	"path/filepath"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"daytwo.talos/internal/lab/journal"
	"daytwo.talos/internal/labtest"
)

// adopt returns a folder in which the real OpenTofu manages a node's machine.
func (s *site) adopt(t *testing.T, node string) string {
	t.Helper()

	folder := t.TempDir()
	require.NoError(t, os.CopyFS(folder, os.DirFS(labtest.Path("tests", "integration", "soak", "terraform"))))

	variables, err := json.Marshal(args{"lab_binary": labtest.LabBinary(), "lab_dir": s.Dir, "node": node})
	require.NoError(t, err)
	require.NoError(t, os.WriteFile(filepath.Join(folder, "lab.auto.tfvars.json"), variables, 0o600))

	out := s.Run(t, "tofu", "-chdir="+folder, "apply", "-auto-approve", "-var=live=false")
	require.Zero(t, out.Code, out.String())

	return folder
}

func TestKilledInsideTofuApply(t *testing.T) {
	t.Parallel()

	s := startSite(t, "controlPlanes: 1", "workers: 2", "addons: false")
	terraform, reports, temp := s.adopt(t, "w1"), t.TempDir(), t.TempDir()
	start := s.mark(t)

	replace := func(more args) labtest.PlaybookRun {
		vars, err := json.Marshal(merged(args{
			"replace_node_name": "w1", "replace_node_terraform_dir": terraform, "replace_node_terraform_replace": "terraform_data.vm",
			"replace_node_terraform_allow": []string{"terraform_data.config"}, "replace_node_lock_duration": "1s", "replace_node_boot_wait": "2s",
			"replace_node_join_timeout": "1m", "replace_node_snapshot_dest": t.TempDir(), "replace_node_report": filepath.Join(reports, "w1"),
		}, more))
		require.NoError(t, err)

		return labtest.PlaybookRun{Process: labtest.StartProcess(t, append(labtest.AnsibleEnv(t), "TMPDIR="+temp),
			"ansible-playbook", "-i", s.Inventory, labtest.Path("playbooks", "replace_node.yml"), "-e", string(vars))}
	}

	plans := func() []string {
		found, _ := filepath.Glob(filepath.Join(temp, "replace-node-*"))

		return found
	}

	killAt := func(point string) {
		hold := filepath.Join(terraform, "hold-"+point)
		require.NoError(t, os.WriteFile(hold, nil, 0o600))

		run := replace(nil)

		labtest.Eventually(t, "the apply", func() bool {
			_, err := os.Stat(filepath.Join(terraform, "at-"+point))

			return err == nil || !run.Running()
		})
		require.True(t, run.Running(), run.Output())
		run.KillAll()

		require.NoError(t, os.Remove(hold))
		require.Len(t, plans(), 1, "only the plan of the run just killed is left")
	}

	killAt("destroyed")
	require.Empty(t, s.since(t, start).Of(journal.Replace))

	killAt("made")
	s.WaitJournalSince(t, start, labtest.Is(journal.Boot, "w1"))

	// Nothing would configure the machine, so waiting for it to join would be in vain.
	replace(nil).Wait(t).Fails(t, "Run again with replace_node_config")

	finished := replace(args{"replace_node_config": s.MachineConfig("w1")}).Wait(t).OK(t)
	assert.Regexp(t, `(?s)left to do by hand.*still describe the old one`, finished.Stdout)
	s.awaitSound(t)

	assert.Equal(t, []string{"reset w1", "node-delete w1", "replace w1", "apply-config w1"},
		s.since(t, start).Of(journal.Reset, journal.DeleteNode, journal.Replace, journal.ApplyConfig).Lines())
	assert.Empty(t, s.breaches(t, start))
	assert.Empty(t, s.leftovers(t))
	assert.Empty(t, plans(), "a plan holds the state's secrets")

	report, err := os.ReadFile(filepath.Join(reports, "w1.json"))
	require.NoError(t, err)
	assert.Contains(t, string(report), "recreation_cut_off")
}
