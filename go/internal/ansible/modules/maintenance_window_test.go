package modules

import (
	"testing"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"daytwo.talos/internal/base/finding"
	"daytwo.talos/internal/maintenance/wave"
)

func TestAWindowStartsOnlyWavesThatEndInIt(t *testing.T) {
	const tomorrow = "2030-02-01T20:00:00Z"

	// The window has half an hour left.
	now := time.Date(2030, 1, 31, 22, 30, 0, 0, time.UTC)
	spec := wave.WindowSpec{Start: "20:00", End: "23:00", Timezone: "UTC", FinishWaves: true}
	ago := func(minutes ...int) (starts []instant) {
		for _, count := range minutes {
			starts = append(starts, instant(now.Add(-time.Duration(count)*time.Minute)))
		}

		return starts
	}

	for name, c := range map[string]struct {
		opts  windowOptions
		start bool
	}{
		"with no estimate":                       {windowOptions{}, true},
		"one that just fits":                     {windowOptions{Expected: 30 * time.Minute}, true},
		"not one that the soak makes too long":   {windowOptions{Expected: 30 * time.Minute, Soak: time.Minute}, false},
		"not after a slow wave":                  {windowOptions{Expected: time.Minute, WaveStarts: ago(50, 10)}, false},
		"a slow wave of long ago is forgotten":   {windowOptions{WaveStarts: ago(90, 30, 20, 10)}, true},
		"a wave that outlasted a window is over": {windowOptions{WaveStarts: ago(200)}, false},
	} {
		t.Run(name, func(t *testing.T) {
			c.opts.WindowSpec = spec

			result, err := c.opts.judge(now)
			require.NoError(t, err)
			assert.True(t, result.Open)
			assert.Equal(t, c.start, result.Start)
			assert.Equal(t, map[bool]string{true: "2030-01-31T22:30:00Z", false: tomorrow}[c.start], result.NextStart)
			assert.Len(t, result.WaveStarts, len(c.opts.WaveStarts)+1)
		})
	}

	tooLong := windowOptions{WindowSpec: spec, Expected: 4 * time.Hour}

	_, err := tooLong.judge(now)
	assert.Equal(t, windowTooShort, finding.Reason(err))

	tooLong.FinishWaves = false

	result, err := tooLong.judge(now)
	require.NoError(t, err)
	assert.True(t, result.Start)
}
