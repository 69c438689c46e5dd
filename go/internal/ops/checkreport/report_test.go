package checkreport_test

import (
	"encoding/json"
	"os"
	"path/filepath"
	"testing"
	"time"

	"github.com/stretchr/testify/require"

	"daytwo.talos/internal/base/finding"
	"daytwo.talos/internal/k8s/forecast"
	"daytwo.talos/internal/maintenance/status"
	"daytwo.talos/internal/ops/checkreport"
)

const markup = `"><script>alert(1)</script>`

func results() checkreport.Results {
	var r checkreport.Results

	down := finding.Finding{Code: forecast.Downtime, Severity: finding.Warning, Object: "shop/web", Message: markup}
	r.Forecast.Findings = []finding.Finding{down}
	r.Forecast.Nodes = []forecast.Node{
		{Name: "w1", Pods: []forecast.Pod{{Workload: "shop/api", Outcome: forecast.Moves}, {Workload: "shop/api", Outcome: forecast.Moves}}},
		{Name: markup, Findings: []finding.Finding{down}, Pods: []forecast.Pod{{Workload: "shop/web", Outcome: forecast.Waits}}},
	}

	return r
}

func TestGridPutsTroubleFirst(t *testing.T) {
	require.Equal(t, []checkreport.Row{
		{Workload: "shop/web", Cells: []checkreport.Cell{{}, {Class: "warning", Text: "1 waits, downtime", Hint: markup}}},
		{Workload: "shop/api", Cells: []checkreport.Cell{{Class: "ok", Text: "2 move"}, {}}},
	}, checkreport.Build("", time.Now(), results(), finding.Policy{}).Grid())
}

func TestCheckThatCouldNotRunIsABlocker(t *testing.T) {
	r := results()
	require.True(t, checkreport.Build("", time.Now(), r, finding.Policy{}).Ready)

	r.Health.Outcome = checkreport.Outcome{Failed: true, Reason: finding.Credentials, Msg: "no talosconfig"}
	report := checkreport.Build("", time.Now(), r, finding.Policy{})
	require.False(t, report.Ready)
	require.Contains(t, report.Table(""), "  blocker  credentials no talosconfig")
}

func TestForecastThatJudgedNothingIsRefused(t *testing.T) {
	for result, valid := range map[string]bool{
		`{}`:                false,
		`{"skipped": true}`: false,
		`{"nodes": [{"name": "w1", "role": "worker"}]}`: false,
		`{"nodes": [{"name": "w1", "cordon": "none"}]}`: true,
		`{"failed": true}`: true,
	} {
		var r checkreport.Results

		require.NoError(t, json.Unmarshal([]byte(result), &r.Forecast))
		require.Equal(t, valid, r.Validate() == nil, result)
	}
}

func TestClusterTextIsEscaped(t *testing.T) {
	dest := filepath.Join(t.TempDir(), "check")
	_, err := checkreport.Build(markup, time.Now(), results(), finding.Policy{}).Save(dest)
	require.NoError(t, err)

	page, err := os.ReadFile(dest + ".html")
	require.NoError(t, err)
	require.NotContains(t, string(page), "<script")
	require.Contains(t, string(page), "&lt;script&gt;")
}

func TestAHalfDoneOperationIsNamedAndIsNotCalledReady(t *testing.T) {
	r := results()
	r.Status.Status = status.Status{
		Nodes: []status.Node{{Name: "w1"}}, Kubernetes: status.Kubernetes{Reachable: true}, Etcd: status.Etcd{Quorum: true, Voters: 3, Healthy: 3},
		Operation: &status.Operation{Kind: "rolling_upgrade", Target: "v1.9.6"},
	}

	report := checkreport.Build("prod", time.Now(), r, finding.Policy{})
	require.Contains(t, report.Verdict(), "rolling_upgrade v1.9.6 is half done")
	require.NotContains(t, report.Verdict(), "Ready for maintenance")
	require.True(t, report.Ready, "a playbook that checks first must be able to resume")
	require.Contains(t, report.Table(""), "  etcd     3 of 3 voters are healthy, so 1 may go down.")
	require.False(t, checkreport.Build("prod", time.Now(), r, finding.Policy{Refuse: []string{"unfinished_operation"}}).Ready)
}

func TestANodeOnAnotherTalosVersionIsAFinding(t *testing.T) {
	var r checkreport.Results

	require.NoError(t, json.Unmarshal([]byte(`{"nodes": [
		{"name": "cp1", "version": "v1.10.9"}, {"name": "w1", "version": "v1.8.3"}, {"name": "w2", "version": "v1.10.9"}, {"name": "silent"}]}`), &r.Info))

	findings := checkreport.Build("", time.Now(), r, finding.Policy{}).Findings
	require.Len(t, findings, 1)
	require.Equal(t, "talos_version_skew w1: it runs Talos v1.8.3, and 2 of the 3 nodes run v1.10.9.", string(findings[0].Code)+" "+findings[0].String())
}
