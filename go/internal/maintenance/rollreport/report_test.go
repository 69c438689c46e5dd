package rollreport_test

import (
	"os"
	"path/filepath"
	"testing"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"daytwo.talos/internal/base/progress"
	"daytwo.talos/internal/maintenance"
	"daytwo.talos/internal/maintenance/rollreport"
)

func twoHops(results ...rollreport.TaskResult) rollreport.Run {
	started := time.Date(2030, 1, 31, 22, 0, 0, 0, time.UTC)
	run := rollreport.Run{Operation: "rolling_upgrade", Started: started, Ended: started.Add(100 * time.Second), Results: results}

	for _, name := range []string{"w1", "w2"} {
		run.Plan.Nodes = append(run.Plan.Nodes, maintenance.Outcome{Name: name, Status: maintenance.Pending, From: "v1.8.3", Version: "v1.8.3", To: "v1.10.9"})
	}

	return run
}

func saw(node string, status maintenance.Status, action, version string) rollreport.TaskResult {
	return rollreport.TaskResult{Nodes: []maintenance.Outcome{{Name: node, Status: status, Action: action, Version: version}}}
}

func TestANodeHalfWayRemains(t *testing.T) {
	report := rollreport.Build(twoHops(
		saw("w1", maintenance.Done, "upgrade", "v1.9.6"), saw("w2", maintenance.Done, "upgrade", "v1.9.6"), saw("w1", maintenance.Done, "upgrade", "v1.10.9")))

	assert.Equal(t, "rolling_upgrade paused after 1m40s. Done: w1. Remaining: w2.", report.Headline())
	assert.Equal(t, map[string]string{"w1": "v1.10.9", "w2": "v1.9.6"}, report.Stats().Versions)
}

func TestThePageShowsAFailureEscapedAndItsStepsInTime(t *testing.T) {
	run := twoHops(saw("w1", maintenance.Failed, "upgrade", "v1.9.6"), saw("w1", maintenance.Done, "rollback", "v1.8.3"))
	run.Failure = &rollreport.TaskResult{Reason: "timeout", Msg: "<script>", Steps: []progress.Step{
		{Node: "w1,w2", Action: "drain", Started: run.Started.Add(10 * time.Second), Seconds: 25},
	}}

	report, dest := rollreport.Build(run), filepath.Join(t.TempDir(), "new", "report.html")
	_, err := report.Save(dest, "")
	require.NoError(t, err)
	assert.Equal(t, "rolling_upgrade failed after 1m40s. Rolled back: w1. Remaining: w2.", report.Headline())

	page, err := os.ReadFile(dest)
	require.NoError(t, err)
	assert.Contains(t, string(page), "&lt;script&gt;")
	assert.Contains(t, string(page), `class="drain" style="left: 10.00%; width: 25.00%"`)
}
