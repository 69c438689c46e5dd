package rollreport

import (
	_ "embed"
	"fmt"
	"html/template"
	"strings"

	"daytwo.talos/internal/base/progress"
	"daytwo.talos/internal/base/report"
	"daytwo.talos/internal/maintenance"
)

//go:embed page.html
var body string

// Write writes the report as JSON and HTML.
func (r Report) Write(dest string) error {
	return report.Write(dest, r, report.Page(body, template.FuncMap{"tone": tone, "phase": phase, "left": r.left, "width": r.width}))
}

func tone(status maintenance.Status) string {
	return map[maintenance.Status]string{maintenance.Done: "ok", maintenance.Failed: "blocker", RolledBack: "warning", maintenance.Pending: "info"}[status]
}

// phase picks a step's colour on the timeline.
func phase(step progress.Step) string {
	verb, _, _ := strings.Cut(step.Action, " ")

	switch verb {
	case "upgrade", maintenance.Reboot, maintenance.Rollback:
		return "down"
	case "cordon", "drain", "evict":
		return "drain"
	default:
		return "other"
	}
}

func (r Report) left(step progress.Step) string {
	return r.percent(step.Started.Sub(r.Started).Seconds())
}

func (r Report) width(step progress.Step) string { return r.percent(step.Seconds) }

func (r Report) percent(seconds float64) string {
	return fmt.Sprintf("%.2f", min(100, max(0, 100*seconds/max(1, r.Ended.Sub(r.Started).Seconds()))))
}
