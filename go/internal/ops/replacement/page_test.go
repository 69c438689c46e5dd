package replacement

import (
	"os"
	"path/filepath"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"daytwo.talos/internal/base/finding"
	"daytwo.talos/internal/base/report"
	"daytwo.talos/internal/cluster/etcd"
)

func TestThePageStartsWithWhatIsLeftToDoAndShowsNoJSON(t *testing.T) {
	dest := filepath.Join(t.ArtifactDir(), "replacement.html")

	require.NoError(t, report.Write(dest, Report{
		Cluster: "prod", Node: "cp3", Role: "controlplane", Address: "192.0.2.13", Nodes: []Row{{Name: "cp3", Ready: true, Detail: "Talos (v1.8.3)"}},
		MembersBefore: []etcd.Member{{ID: "8e9e05c52164694d", Name: "cp3", Problem: "it does not answer"}},
		Findings:      []finding.Finding{{Code: WorkloadNotBack, Severity: finding.Warning, Object: "shop/db", Message: "its pod is not Ready.", Remedy: "Restore its claim."}},
		Evidence: map[string]any{
			"reason": "Its disk failed", "details": map[string]any{},
			"plan": map[string]any{"changes": []any{map[string]any{"address": "vm.cp3", "actions": []any{"delete", "create"}}}},
		},
	}, page))

	text, err := os.ReadFile(dest)
	require.NoError(t, err)

	_, body, _ := strings.Cut(string(text), "<body>")
	top, _, _ := strings.Cut(body, "<h2>")

	assert.Regexp(t, `(?s)cp3 is replaced.*Talos \(v1\.8\.3\).*Restore its claim\.`, top)
	assert.Contains(t, body, "<th>address</th><td>vm.cp3</td>")
	assert.NotContains(t, body, "{")
}
