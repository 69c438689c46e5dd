package power

import (
	"os"
	"testing"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"daytwo.talos/internal/labtest"
)

func TestTheScheduleWorksBackFromTheDeadline(t *testing.T) {
	now := time.Unix(0, 0)

	for deadline, want := range map[time.Duration][4]time.Duration{
		10 * time.Minute: {20 * time.Second, 305250 * time.Millisecond, 444 * time.Second, 555 * time.Second},
		time.Minute:      {3 * time.Second, 8250 * time.Millisecond, 12 * time.Second, 15 * time.Second},
		30 * time.Second: {3 * time.Second, 0, 0, 0},
		-time.Minute:     {3 * time.Second, 0, 0, 0},
	} {
		s := NewSchedule(now, now.Add(deadline), 45*time.Second)
		assert.Equal(t, want, [4]time.Duration{s.Looked.Sub(now), s.Cordoned.Sub(now), s.Off[Workers].Sub(now), s.Off[Storage].Sub(now)}, deadline)
	}

	assert.Zero(t, NewSchedule(now, time.Time{}, time.Minute))
}

func TestRecordFormats(t *testing.T) {
	first, err := os.ReadFile(labtest.ReleasedPath("0.2.0/shutdown.json"))
	require.NoError(t, err)

	record, err := Decode("file", first)
	require.NoError(t, err)
	assert.JSONEq(t, string(first), string(record.encode()))

	for text, want := range map[string]string{`{"version": 2, "nodes": 7}`: "newer release", `{"version": 1, "nodes": 7}`: "damaged", "": "damaged"} {
		_, err := Decode("file", []byte(text))
		assert.ErrorContains(t, err, want)
	}
}
