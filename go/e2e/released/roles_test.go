package released_test

import (
	"encoding/json"
	"maps"
	"os"
	"path/filepath"
	"regexp"
	"slices"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"daytwo.talos/internal/labtest"
)

const workloads = `
apiVersion: apps/v1
kind: Deployment
metadata: {name: api, namespace: default}
spec:
  selector: {matchLabels: {app: api}}
  template:
    metadata: {labels: {app: api}}
    spec: {containers: [{name: api, image: api}], nodeSelector: {kubernetes.io/hostname: w1}}
`

// runRoles runs each role that shows something to hooks, statistics or a report. The reports are left in the folder.
func runRoles(t *testing.T, lab *labtest.Lab, folder string) (shown map[string]any) {
	t.Helper()
	t.Setenv("ANSIBLE_SHOW_CUSTOM_STATS", "1")

	lab.Apply(t, workloads)
	lab.Kubectl(t, "rollout", "status", "deployment/api")

	stats, saved, save := map[string]any{}, filepath.Join(t.TempDir(), "saved.json"), labtest.Path("tests", "integration", "released", "save.yml")
	shown = map[string]any{"stats": stats}

	run := func(role string, vars labtest.Args, flags ...string) {
		vars["saved_to"] = saved
		play := lab.Playbook(t, "playbooks/"+role+".yml", vars, flags...).OK(t)

		if match := regexp.MustCompile(`RUN: (.*)`).FindStringSubmatch(play.Stdout); match != nil {
			var byRole map[string]map[string]any

			require.NoError(t, json.Unmarshal([]byte(match[1]), &byRole))
			stats[role] = byRole[role]["localhost"]
		}

		if vars["saved"] != nil {
			maps.Copy(shown, readJSON(t, saved))
		}
	}

	run("maintenance_check", labtest.Args{"maintenance_check_report": filepath.Join(folder, "check-report")})
	run("rolling_reboot", labtest.Args{}, "--check")
	run("upgrade_kubernetes", labtest.Args{"kubernetes_version": "v1.31.0"}, "--check")
	run("rolling_upgrade", labtest.Args{
		"talos_version": "v1.8.4", "rolling_upgrade_nodes": "w1", "rolling_upgrade_report": filepath.Join(folder, "roll-report"),
		"rolling_upgrade_hooks": labtest.Args{"before_wave": save}, "saved": "roll_wave",
	})
	lab.Kubectl(t, "patch", "deployment/api", "--type=json", `--patch=[{"op": "remove", "path": "/spec/template/spec/nodeSelector"}]`)
	lab.Kubectl(t, "rollout", "status", "deployment/api")
	run("replace_node", labtest.Args{
		"replace_node_name": "w1", "replace_node_reason": "bad disk", "replace_node_snapshot_dest": folder,
		"replace_node_report": filepath.Join(folder, "replacement-report"), "replace_node_tasks": save, "saved": "replace_node_target",
		"lab_binary": labtest.LabBinary(), "lab_dir": lab.Dir,
	})

	return shown
}

func TestHooksStatisticsAndReportsKeepTheirKeys(t *testing.T) {
	folder := t.TempDir()
	shown := keys("run ", runRoles(t, labtest.Start(t, labtest.Options{Scenario: "{format: 1, controlPlanes: 1, workers: 1, rebootTime: 500ms, scheduleOnControlPlanes: true}"}), folder))

	for _, file := range glob(t, os.DirFS("."), "testdata/*/interface.yml") {
		for name := range readYAML[names](t, os.DirFS("."), file) {
			assert.True(t, shown[name] || !strings.HasPrefix(name, "run "), "%s: %s is gone", file, name)
		}
	}

	for _, file := range glob(t, os.DirFS("."), "testdata/*/*-report.json") {
		written := keys("", readJSON(t, filepath.Join(folder, filepath.Base(file))))

		for _, key := range slices.Sorted(maps.Keys(keys("", readJSON(t, file)))) {
			assert.True(t, written[key], "%s: %s is gone", file, key)
		}
	}
}

// keys lists the paths in a JSON value. The items of a list count as one.
func keys(prefix string, value any) map[string]bool {
	found := map[string]bool{}

	switch node := value.(type) {
	case []any:
		for _, item := range node {
			maps.Copy(found, keys(prefix, item))
		}
	case map[string]any:
		for key, inner := range node {
			found[prefix+key] = true
			maps.Copy(found, keys(prefix+key+".", inner))
		}
	}

	return found
}

func readJSON(t *testing.T, file string) (value map[string]any) {
	t.Helper()

	text, err := os.ReadFile(file)
	require.NoError(t, err)
	require.NoError(t, json.Unmarshal(text, &value), file)

	return value
}
