package upgrade_test

import (
	"os"
	"path/filepath"
	"strings"
	"testing"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"daytwo.talos/internal/lab/journal"
	"daytwo.talos/internal/labtest"
)

// waveSizes counts the nodes that were cordoned at one time.
func (s *site) waveSizes(t *testing.T) (sizes []int) {
	t.Helper()

	cordoned := 0

	for _, entry := range s.Journal(t).Since(s.mark).Of(journal.Cordon, journal.Uncordon) {
		if entry.Action == journal.Uncordon {
			cordoned--

			continue
		}

		if cordoned++; cordoned == 1 {
			sizes = append(sizes, 0)
		}

		sizes[len(sizes)-1]++
	}

	return sizes
}

// windowEndingIn opened an hour ago. It ends on the minute before that time.
func windowEndingIn(left time.Duration) args {
	now := time.Now().UTC()

	return args{"start": now.Add(-time.Hour).Format("15:04"), "end": now.Add(left).Format("15:04"), "finish_waves": true}
}

func TestAutoBatches(t *testing.T) {
	t.Parallel()

	s := start(t, labtest.Options{Scenario: `{format: 1, controlPlanes: 1, workers: 4, rebootTime: 1s}`})
	s.deploy(t, "web", 8, "", "")
	s.Apply(t, `{apiVersion: apps/v1, kind: DaemonSet, metadata: {name: edge, namespace: web}, spec: {selector: {matchLabels: {app: edge}},
  template: {metadata: {labels: {app: edge}}, spec: {containers: [{name: edge, image: edge}]}}}}`)
	s.Kubectl(t, "rollout", "status", "-n", "web", "daemonset/edge")

	vars := args{"rolling_reboot_batch_size": "auto", "rolling_reboot_skip": "cp1"}

	s.step(t, "a budget that appears after the canary splits the wave that was planned", func(t *testing.T) {
		hook := filepath.Join(t.TempDir(), "budget.yml")
		require.NoError(t, os.WriteFile(hook, []byte(`
- command: kubectl --kubeconfig `+s.Kubeconfig+` create pdb edge -n web --selector app=edge --min-available 2
  when: roll_wave.number == 1
- command: kubectl --kubeconfig `+s.Kubeconfig+` rollout status -n web daemonset/edge
`), 0o600))

		output := s.Playbook(t, rebootPlaybook, args{
			"rolling_reboot_batch_size": "auto", "rolling_reboot_skip": "cp1",
			"rolling_reboot_hooks": args{"after_wave": hook}, "rolling_reboot_window": windowEndingIn(time.Hour),
		}).OK(t).Stdout

		assert.Contains(t, output, "2 waves, 4 reboots")
		assert.Contains(t, output, "planned again: 2 waves to go; the budget web/edge allows 2 pods to be away")
		assert.Contains(t, output, "[3/3]")
		assert.NotContains(t, output, "WARNING")
		assert.ElementsMatch(t, []int{1, 1, 2}, s.waveSizes(t))
		assert.Len(t, s.did(t, journal.Boot), 4)
		s.requireNothingLeft(t)
	})

	s.step(t, "the next plan has an estimate, and a window starts no wave that would not end in it", func(t *testing.T) {
		assert.Equal(t, 4, strings.Count(s.Kubectl(t, "get", "nodes", "-o", "yaml"), "talos.daytwo.dev/took"))
		s.Kubectl(t, "annotate", "nodes", "--all", "--overwrite", `talos.daytwo.dev/took={"format":1,"seconds":1200}`)

		vars["rolling_reboot_window"] = windowEndingIn(10 * time.Minute)
		output := s.Playbook(t, rebootPlaybook, vars).OK(t).Stdout

		assert.Contains(t, output, "  Limits   the budget web/edge allows 2 pods to be away")
		assert.Contains(t, output, "  Time     about 1h of drains and reboots")
		assert.Contains(t, output, "PAUSED")
		s.requireUntouched(t)
	})
}
