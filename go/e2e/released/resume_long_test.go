//go:build long

package released_test

import (
	"os"
	"os/exec"
	"path/filepath"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"daytwo.talos/internal/lab/journal"
	"daytwo.talos/internal/labtest"
)

// releaseCommit is release 0.1.0.
const releaseCommit = "f79070e"

// releasedTree returns a built checkout of the release: the one in DAYTWO_TALOS_RELEASED, or else a new one.
func releasedTree(t *testing.T) string {
	t.Helper()

	if tree := os.Getenv("DAYTWO_TALOS_RELEASED"); tree != "" {
		return tree
	}

	tree, archive := t.TempDir(), filepath.Join(t.TempDir(), "release.tar")

	for _, command := range [][]string{
		{"git", "-C", labtest.Path(), "archive", "--output", archive, releaseCommit},
		{"tar", "-C", tree, "-xf", archive},
		{"make", "-C", tree, "build-modules"},
	} {
		output, err := exec.CommandContext(t.Context(), command[0], command[1:]...).CombinedOutput()
		require.NoError(t, err, "%v needs a clone with its history\n%s", command, output)
	}

	return tree
}

func TestARollThatTheReleaseBeganIsFinishedWithNoExtraReboot(t *testing.T) {
	tree := releasedTree(t)
	lab := labtest.Start(t, labtest.Options{ControlPlanes: 1, Workers: 2})
	lab.Kubectl(t, "create", "deployment", "api", "--image=api", "--replicas=3")
	lab.Kubectl(t, "rollout", "status", "deployment/api")

	// Each run is killed in its second wave: the record then has one node done, one in flight, and one to come.
	for i, c := range []struct{ role, version, killAt string }{
		{"rolling_upgrade", "v1.9.6", journal.Upgrade},
		{"rolling_reboot", "v1.9.6", journal.Reboot},
		{"rolling_upgrade", "v1.10.9", journal.Cordon},
	} {
		mark, vars := lab.Mark(t), labtest.Args{"talos_version": c.version, c.role + "_lock_duration": "15s"}
		env := append(labtest.AnsibleEnv(t), "ANSIBLE_COLLECTIONS_PATH="+filepath.Join(tree, "playbooks", "collections"),
			"DAYTWO_TALOS_BINARY=", "PYTHONDONTWRITEBYTECODE=1")

		require.Zero(t, lab.Run(t, labtest.LabBinary(), "break", "--dir", lab.Dir, "--at", c.killAt, "--skip", "1").Code)

		old := labtest.StartProcess(t, env, "ansible-playbook", "-i", lab.Inventory, filepath.Join(tree, "playbooks", c.role+".yml"),
			"-e", "talos_version="+c.version, "-e", c.role+"_lock_duration=15s")
		labtest.Eventually(t, "the second wave", func() bool { return !old.Running() || len(lab.Journal(t).Since(mark).Of(journal.Break)) > 0 })
		require.True(t, old.Running(), old.Output())
		old.KillAll()
		require.Zero(t, lab.Run(t, labtest.LabBinary(), "break", "--dir", lab.Dir, "--drop").Code)

		lab.Playbook(t, "playbooks/"+c.role+".yml", vars).OK(t)

		var info struct {
			Nodes []struct{ Name, Version string }
		}

		lab.Module(t, "talos_info", nil).OK(t).Decode(t, &info)
		require.Len(t, info.Nodes, 3)

		for _, node := range info.Nodes {
			assert.Equal(t, c.version, node.Version, node.Name)
			assert.Equal(t, i+1, lab.Boots(t, node.Name), "%s after a kill at %s", node.Name, c.killAt)
		}

		assert.Empty(t, lab.Kubectl(t, "get", "nodes", "--field-selector=spec.unschedulable=true", "-o", "name"))
		assert.Empty(t, lab.Kubectl(t, "get", "-n", "kube-system", "configmap/daytwo-talos-operation", "--ignore-not-found"))
		lab.RequireCleanAudit(t)
	}
}
