package modules

import (
	"context"
	"time"

	"daytwo.talos/internal/ansible"
	"daytwo.talos/internal/base/finding"
	"daytwo.talos/internal/maintenance/wave"
)

type windowResult struct {
	Open   bool   `json:"open" doc:"Whether the window is open now."`
	Opens  string `json:"opens" doc:"When this window opened, or the next one opens."`
	Closes string `json:"closes" doc:"When that window closes."`
}

var _ = register(ansible.Module[wave.WindowSpec, windowResult]{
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
	Run: func(_ context.Context, _ *ansible.Call, opts *wave.WindowSpec, result *windowResult) error {
		window, err := opts.Parse()
		if err != nil {
			return finding.Failf(finding.InvalidArgument, "%w", err)
		}

		now := time.Now()
		opens, closes := window.Around(now)
		*result = windowResult{Open: !opens.After(now), Opens: opens.Format(time.RFC3339), Closes: closes.Format(time.RFC3339)}

		return nil
	},
})
