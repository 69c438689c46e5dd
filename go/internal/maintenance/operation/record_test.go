package operation_test

import (
	"encoding/json"
	"os"
	"testing"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"daytwo.talos/internal/base/finding"
	"daytwo.talos/internal/maintenance/operation"
)

func TestAStoredRecordOpensWhole(t *testing.T) {
	stored, err := os.ReadFile("testdata/format-1.json")
	require.NoError(t, err)

	record, err := operation.Decode(string(stored))
	require.NoError(t, err)

	again, err := json.Marshal(record)
	require.NoError(t, err)
	assert.JSONEq(t, string(stored), string(again))
}

func TestARecordThatCannotBeTrustedIsRefused(t *testing.T) {
	for text, want := range map[string]string{`{"version": 2, "in_flight": 3}`: "newer release", "": "damaged", "{}": "damaged", `{"version": 1, "in_flight": 3}`: "damaged"} {
		_, err := operation.Decode(text)

		require.ErrorContains(t, err, want)
		assert.Equal(t, operation.Unreadable, finding.Reason(err))
	}
}

func TestOpen(t *testing.T) {
	for name, c := range map[string]struct {
		earlier operation.Operation
		resume  bool
		want    finding.Severity
		keeps   bool
	}{
		"the same operation resumes":        {operation.Operation{Kind: "roll", Target: "a"}, true, finding.Info, true},
		"unless told to start over":         {operation.Operation{Kind: "roll", Target: "a"}, false, "", false},
		"another target replaces it":        {operation.Operation{Kind: "roll", Target: "b"}, true, finding.Warning, false},
		"progress in notes is not given up": {operation.Operation{Kind: "replace", Notes: map[string]string{"step": "2"}}, true, finding.Blocker, false},
	} {
		t.Run(name, func(t *testing.T) {
			c.earlier.Done, c.earlier.Started = []string{"w1"}, time.Now()
			record := operation.Record{Operation: &c.earlier}

			var severity finding.Severity
			for _, found := range record.Open("roll", "a", c.resume, time.Now()) {
				severity = found.Severity
			}

			assert.Equal(t, c.want, severity)
			assert.Equal(t, c.keeps, len(record.Operation.Done) == 1)
		})
	}
}

func TestClose(t *testing.T) {
	closed := func(outcome operation.Outcome, done ...string) *operation.Operation {
		record := operation.Record{Operation: &operation.Operation{Baseline: []string{"broken"}, Done: done}}
		record.Close(outcome)

		return record.Operation
	}

	assert.Nil(t, closed(operation.Finished, "w1"))
	assert.Nil(t, closed(operation.Failed), "a run that did nothing leaves nothing")
	assert.Equal(t, []string{"broken"}, closed(operation.Failed, "w1").Baseline, "a rerun must not take the damage for the start")
	assert.Nil(t, closed(operation.Paused, "w1").Baseline)
}
