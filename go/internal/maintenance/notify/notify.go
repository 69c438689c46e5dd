// Package notify words what a run tells a webhook.
package notify

import (
	"cmp"
	"fmt"
	"strings"
	"time"

	"daytwo.talos/internal/base/finding"
	"daytwo.talos/internal/base/text"
	"daytwo.talos/internal/base/vault"
)

// Failed is a warning: a run never depends on being heard.
var Failed = finding.Define("notification_failed", "The webhook did not take a notification.")

const (
	// Format is the version of the JSON.
	Format = 1
	// longestMessage stays below the 4,000 characters that Slack advises.
	longestMessage = 3000
)

// Event is a moment of a run.
type Event struct {
	Format    int       `json:"format"`
	Kind      string    `json:"event"`
	Operation string    `json:"operation"`
	Cluster   string    `json:"cluster"`
	Target    string    `json:"target"`
	Time      time.Time `json:"time"`
	Wave      int       `json:"wave"`
	Waves     int       `json:"waves"`
	Nodes     []string  `json:"nodes"`
	Reason    string    `json:"reason"`
	Message   string    `json:"message"`
	// Text says it all in a line or two.
	Text string `json:"text"`
}

// Worded fills in the format and the text.
func (e Event) Worded() Event {
	e.Format, e.Nodes = Format, append([]string{}, e.Nodes...)
	e.Message = finding.Shorten(text.Printable(vault.HidePassword(e.Message)), longestMessage)

	what := map[string]string{
		"start": "has started", "pause": "has paused", "end": "has finished", "failure": "has failed [" + e.Reason + "]",
		"wave": fmt.Sprintf("is at wave %d of %d", e.Wave, e.Waves),
	}[e.Kind]

	if len(e.Nodes) > 0 {
		what += ": " + finding.Names(e.Nodes)
	}

	subject := e.Operation
	if e.Target != "" {
		subject += " (" + e.Target + ")"
	}

	e.Text = strings.TrimSpace(text.PrintableLine(subject+" on "+cmp.Or(e.Cluster, "the cluster")+" "+what+".") + "\n" + e.Message)

	return e
}

// Slack is the event for an incoming webhook. Nothing in it can mention a channel, make a link, or be taken for markup.
func (e Event) Slack() map[string]any {
	escaped := strings.NewReplacer("&", "&amp;", "<", "&lt;", ">", "&gt;").Replace(e.Text)

	return map[string]any{"text": escaped, "mrkdwn": false, "parse": "none", "link_names": false, "unfurl_links": false, "unfurl_media": false}
}
