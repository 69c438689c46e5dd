package rollreport

import (
	_ "embed"
	"fmt"
	"html/template"
	"strings"
	"time"

	"daytwo.talos/internal/base/progress"
	"daytwo.talos/internal/base/report"
	"daytwo.talos/internal/maintenance"
)

//go:embed page.html
var body string

// Save writes the report as JSON and HTML. If the run has saved one already, replaces is its path.
func (r Report) Save(dest, replaces string) (report.Files, error) {
	if replaces != "" {
		return report.Rewrite(dest, replaces, r, r.page())
	}

	return report.Save(dest, r.Cluster, r.Started, r, r.page())
}

func (r Report) page() *template.Template {
	return report.Page(body, template.FuncMap{
		"tone": tone, "phase": phase, "left": r.left, "width": r.width, "ticks": r.ticks, "duration": r.duration, "join": strings.Join,
		"title": func() string { title, _ := r.verdict(); return title },
	})
}

func tone(node Node) string {
	if node.Unreachable && node.Status != maintenance.Done {
		return "blocker"
	}

	return map[maintenance.Status]string{maintenance.Done: "ok", maintenance.Failed: "blocker", RolledBack: "warning", maintenance.Pending: "info"}[node.Status]
}

// phase picks a step's colour on the timeline.
func phase(node Node, step progress.Step) string {
	switch verb, _, _ := strings.Cut(step.Action, " "); {
	case node.Status == maintenance.Failed && step == node.Steps[len(node.Steps)-1]:
		return "failed"
	case verb == "upgrade", verb == maintenance.Reboot, verb == maintenance.Rollback:
		return "down"
	case verb == "cordon", verb == "drain", verb == "evict":
		return "drain"
	default:
		return "other"
	}
}

// tick is a mark on the time axis.
type tick struct{ Left, Label string }

// ticks marks round times, at the shortest interval that leaves room for the labels.
func (r Report) ticks() []tick {
	const mostTicks = 7

	length, interval, format := r.Ended.Sub(r.Started), time.Second, "15:04:05"

	for _, seconds := range []int{2, 5, 10, 15, 30, 60, 120, 300, 600, 900, 1800, 3600} {
		if length/interval >= mostTicks {
			interval = time.Duration(seconds) * time.Second
		}
	}

	for length/interval >= mostTicks {
		interval *= 2
	}

	if interval >= time.Minute {
		format = "15:04"
	}

	var ticks []tick

	for at := r.Started.Add(interval - 1).Truncate(interval); !at.After(r.Ended); at = at.Add(interval) {
		ticks = append(ticks, tick{Left: r.percent(at.Sub(r.Started).Seconds()), Label: at.Format(format)})
	}

	return ticks
}

func (r Report) left(step progress.Step) string {
	return r.percent(step.Started.Sub(r.Started).Seconds())
}

func (r Report) width(step progress.Step) string { return r.percent(step.Seconds) }

func (r Report) percent(seconds float64) string {
	return fmt.Sprintf("%.2f", min(100, max(0, 100*seconds/max(1, r.Ended.Sub(r.Started).Seconds()))))
}
