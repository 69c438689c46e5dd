package report_test

import (
	"crypto/rand"
	"os"
	"path/filepath"
	"strings"
	"testing"
	"time"
	"unicode/utf8"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"daytwo.talos/internal/base/finding"
	"daytwo.talos/internal/base/report"
	"daytwo.talos/internal/base/vault"
)

var (
	night = time.Date(2026, 12, 26, 2, 31, 7, 0, time.UTC)
	page  = report.Page(`{{define "body"}}{{template "value" .}}{{end}}`, nil)
)

func read(t *testing.T, path string) string {
	t.Helper()

	text, err := os.ReadFile(path)
	require.NoError(t, err)

	return string(text)
}

func TestAWideTableFitsAndLosesNothing(t *testing.T) {
	lines := report.Table([][]string{{"NODE", "STATE", "NOTE"}, {strings.Repeat("é", 253), "Ready", strings.Repeat("word ", 40)}})

	for _, line := range lines {
		assert.LessOrEqual(t, utf8.RuneCountInString(line), report.Width)
	}

	assert.Equal(t, 253, strings.Count(strings.Join(lines, ""), "é"))
	assert.Equal(t, 40, strings.Count(strings.Join(lines, "\n"), "word"))
}

func TestTheLibrariesErrorsAreSaidPlainly(t *testing.T) {
	for raw, want := range map[string]string{
		`w1 does not answer: connection error: desc = "transport: Error while dialing: dial tcp 192.0.2.7:50000: connect: connection refused".`:            "w1 does not answer: port 50000 refused.",
		`rpc error: code = Unavailable desc = connection error: desc = "transport: Error while dialing: dial tcp [2001:db8::7]:50000: i/o timeout"`:        "port 50000 timed out",
		`last connection error: connection error: desc = "transport: Error while dialing: dial tcp 192.0.2.7:50000: connect: no route to host"; and so on`: "no route to host; and so on",
		"w1 did not come back (context deadline exceeded).": "w1 did not come back in time.",
	} {
		assert.Equal(t, want, report.Plain(raw))
	}
}

func TestProseBreaksBetweenSentencesAndBoundsALine(t *testing.T) {
	long := "It " + strings.Repeat("goes on ", 12) + "and ends."

	assert.Equal(t, []string{"Short. Too.", long, "Last."}, report.Prose("Short. Too. "+long+" Last."))
	assert.Less(t, len(report.Prose(strings.Repeat("x", 4000))[0]), 500)
}

func TestADurationReadsAsPeopleSayIt(t *testing.T) {
	for seconds, want := range map[int]string{0: "0s", 10: "10s", 192: "3m12s", 300: "5m", 600: "10m", 3600: "1h", 3850: "1h4m"} {
		assert.Equal(t, want, report.Duration(time.Duration(seconds)*time.Second))
	}
}

func TestReportsInAFolderNeverShareAName(t *testing.T) {
	folder := t.TempDir() + "/reports/"

	for _, run := range [][2]string{
		{"prod", "prod-20261226T0231Z"}, {"prod", "prod-20261226T0231Z-2"}, {"../a b", "_a_b-20261226T0231Z"}, {"", "20261226T0231Z"},
	} {
		files, err := report.Save(folder, run[0], night, run[1], page)
		require.NoError(t, err)
		assert.Equal(t, report.Files{HTML: folder + run[1] + ".html", JSON: folder + run[1] + ".json"}, files)
	}
}

func TestANamedPathHoldsTheNewestReportAndEveryEarlierOneIsKept(t *testing.T) {
	dest := filepath.Join(t.TempDir(), "upgrade")
	require.NoError(t, report.Write(dest, "by release 0.1", page))

	for _, run := range []string{"first", "second"} {
		_, err := report.Save(dest+".html", "prod", night, run, page)
		require.NoError(t, err)
		assert.Contains(t, read(t, dest+".json"), run)
		assert.Contains(t, read(t, dest+".html"), run)
	}

	paths, err := filepath.Glob(dest + "-*.json")
	require.NoError(t, err)

	var kept []string
	for _, path := range paths {
		kept = append(kept, strings.Trim(read(t, path), "\"\n"))
	}

	assert.ElementsMatch(t, []string{"by release 0.1", "first", "second"}, kept)
}

func TestAPathThatCannotBeWrittenIsRefusedAndTheCheckLeavesNothing(t *testing.T) {
	folder := t.TempDir()

	require.NoError(t, report.CheckWritable(folder+"/new/deeper/report"))

	entries, err := os.ReadDir(folder)
	require.NoError(t, err)
	assert.Empty(t, entries)

	require.NoError(t, os.WriteFile(folder+"/file", nil, 0o600))
	require.NoError(t, os.Mkdir(folder+"/taken.json", 0o700))

	for _, dest := range []string{"/file/report", "/file/", "/file/a/b/", "/taken", "/" + strings.Repeat("n", 250)} {
		assert.Equal(t, finding.InvalidArgument, finding.Reason(report.CheckWritable(folder+dest)), dest)
	}
}

func TestDataOfAnyShapeIsShownAsTables(t *testing.T) {
	files, err := report.Save(t.TempDir(), "", night, map[string]any{"size": 2.5e7, "gates": []any{"<b>", map[string]any{"none": nil}}}, page)
	require.NoError(t, err)

	_, body, _ := strings.Cut(read(t, files.HTML), "<body>")
	assert.Contains(t, body, "<th>size</th><td>25000000</td>")
	assert.Contains(t, body, "&lt;b&gt;")
	assert.NotContains(t, body, "{")
}

func TestAReportDoesNotHoldThePasswordOfAKeptConfig(t *testing.T) {
	password := rand.Text()

	files, err := report.Save(t.TempDir(), "prod", night, []any{"It is kept in w1.yaml for ansible-vault, " + vault.TellPassword(password) + "."}, page)
	require.NoError(t, err)

	for _, path := range []string{files.JSON, files.HTML} {
		assert.NotContains(t, read(t, path), password)
		assert.Contains(t, read(t, path), "kept in w1.yaml")
	}
}
