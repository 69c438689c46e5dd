package modules

import (
	"context"
	"time"

	"daytwo.talos/internal/ansible"
	"daytwo.talos/internal/base/finding"
	"daytwo.talos/internal/base/report"
	"daytwo.talos/internal/maintenance/wave"
)

type windowOptions struct {
	wave.WindowSpec

	Expected   time.Duration `option:"expected" default:"0" added:"0.2.0" doc:"For O(finish_waves), how long the next wave should take, as the plan has it."`
	Soak       time.Duration `option:"soak" default:"0" added:"0.2.0" doc:"The soak that follows the wave, which is added to O(expected)."`
	WaveStarts []instant     `option:"wave_starts" added:"0.2.0" doc:"For O(finish_waves), when the waves so far began: RV(wave_starts) of the last call. The next is expected to take as long as the longest of the last three, if that is more than O(expected)."`
}

type windowResult struct {
	Open   bool   `json:"open" doc:"Whether the window is open now."`
	Opens  string `json:"opens" doc:"When this window opened, or the next one opens."`
	Closes string `json:"closes" doc:"When that window closes."`

	Start      bool     `json:"start" doc:"Whether a wave may start now: the window is open, and with O(finish_waves) has the time left."`
	NextStart  string   `json:"next_start" doc:"When a wave may start."`
	WaveStarts []string `json:"wave_starts" doc:"O(wave_starts) with the present time added."`
}

var windowTooShort = finding.Define("window_too_short", "A wave is expected to take longer than the whole maintenance window.")

var _ = register(ansible.Module[windowOptions, windowResult]{
	Name:        "maintenance_window",
	Summary:     "Tell whether a maintenance window is open",
	Description: []string{"Judges by the wall clock of the given zone, daylight saving included. The rolling roles ask it before each wave."},
	ReadOnly:    true,
	Examples: `
- name: Ask whether it is Saturday night in Berlin
  daytwo.talos.maintenance_window:
    days: [sat]
    start: "22:00"
    end: "04:00"
    timezone: Europe/Berlin
  register: window
`,
	Run: func(_ context.Context, _ *ansible.Call, opts *windowOptions, result *windowResult) (err error) {
		*result, err = opts.judge(time.Now())

		return err
	},
})

func (o *windowOptions) judge(now time.Time) (windowResult, error) {
	window, err := o.Parse()
	if err != nil {
		return windowResult{}, finding.Failf(finding.InvalidArgument, "%w", err)
	}

	opens, closes := window.Around(now)
	result := windowResult{Open: !opens.After(now), Opens: opens.Format(time.RFC3339), Closes: closes.Format(time.RFC3339)}

	var (
		starts        []time.Time
		planned, seen time.Duration
	)

	for _, start := range o.WaveStarts {
		starts, result.WaveStarts = append(starts, time.Time(start)), append(result.WaveStarts, time.Time(start).Format(time.RFC3339))
	}

	if o.FinishWaves {
		planned, seen = o.Expected+o.Soak, wave.Longest(starts, now)
	}

	if _, possible := window.Start(now, planned); !possible {
		return result, finding.Failf(windowTooShort, "The next wave is expected to take %s, which is longer than the whole window. Lengthen the window, or turn finish_waves off",
			report.Duration(planned))
	}

	// What this run has seen does not hold for the next, which may start when the window opens again.
	next, possible := window.Start(now, max(planned, seen))
	if !possible {
		next, _ = window.Start(closes, planned)
	}

	result.Start, result.NextStart = next.Equal(now), next.In(closes.Location()).Format(time.RFC3339)
	result.WaveStarts = append(result.WaveStarts, now.Format(time.RFC3339))

	return result, nil
}
