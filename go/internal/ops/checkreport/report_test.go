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
	}, checkreport.Build("", time.Now(), results()).Grid())
}

func TestCheckThatCouldNotRunIsABlocker(t *testing.T) {
	r := results()
	require.True(t, checkreport.Build("", time.Now(), r).Ready)

	r.Health.Outcome = checkreport.Outcome{Failed: true, Reason: finding.Credentials, Msg: "no talosconfig"}
	report := checkreport.Build("", time.Now(), r)
	require.False(t, report.Ready)
	require.Contains(t, report.Table(), "blocker credentials no talosconfig")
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
	require.NoError(t, checkreport.Build(markup, time.Now(), results()).Write(dest))

	page, err := os.ReadFile(dest + ".html")
	require.NoError(t, err)
	require.NotContains(t, string(page), "<script")
	require.Contains(t, string(page), "&lt;script&gt;")
}
