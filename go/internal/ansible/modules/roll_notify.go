package modules

import (
	"context"
	"net/http"
	"slices"
	"time"

	"daytwo.talos/internal/ansible"
	"daytwo.talos/internal/base/finding"
	"daytwo.talos/internal/client/webhook"
	"daytwo.talos/internal/maintenance/notify"
)

type notifyOptions struct {
	URL     string            `option:"url" required:"true" secret:"true" doc:"The webhook to tell. It is kept out of all output."`
	Format  string            `option:"format" default:"json" choices:"json,slack" doc:"V(json) posts the event's fields. V(slack) posts its text, for an incoming webhook of Slack's kind."`
	Events  []string          `option:"events" default:"start,wave,pause,failure,end" choices:"start,wave,pause,failure,end" doc:"The events to tell it of."`
	Headers map[string]string `option:"headers" secret:"true" doc:"HTTP headers for the webhook, such as C(Authorization)."`
	CACert  string            `option:"ca_cert" path:"true" file:"credentials" doc:"Path of the webhook's CA certificate, if the system does not trust it."`
	Timeout time.Duration     `option:"timeout" default:"5s" doc:"How long a notification may take."`
}

type rollNotifyOptions struct {
	notifyOptions

	Event     string   `option:"event" required:"true" choices:"start,wave,pause,failure,end" doc:"What has happened."`
	Operation string   `option:"operation" required:"true" doc:"The name of the run, such as V(rolling_upgrade)."`
	Cluster   string   `option:"cluster" doc:"The name of the cluster."`
	Target    string   `option:"target" doc:"What the run aims at, such as a version."`
	Wave      int      `option:"wave" doc:"The number of the wave."`
	Waves     int      `option:"waves" doc:"How many waves there are."`
	Nodes     []string `option:"nodes" aliases:"node" doc:"The nodes of the wave, or those that failed."`
	Reason    string   `option:"reason" doc:"The code of the failure."`
	Message   string   `option:"message" doc:"Further text."`
}

type rollNotifyResult struct {
	Sent bool `json:"sent" doc:"Whether the webhook took it."`
}

var _ = register(ansible.Module[rollNotifyOptions, rollNotifyResult]{
	Name:    "roll_notify",
	Summary: "Tell a webhook how a run is going",
	Description: []string{
		"Posts one event. The roles call it when C(talos_notify_url) is set. A failure is a warning, check mode sends nothing, and the task never reports a change.",
	},
	Added: release020,
	Examples: `
- name: Say that the window has begun
  daytwo.talos.roll_notify:
    url: "{{ vault_slack_url }}"
    format: slack
    event: start
    operation: firmware update
`,
	Run: func(ctx context.Context, call *ansible.Call, opts *rollNotifyOptions, result *rollNotifyResult) error {
		service, err := webhook.Open("url", opts.URL, opts.Headers, opts.CACert)
		if err != nil || call.Check || !slices.Contains(opts.Events, opts.Event) {
			return err
		}

		call.Mask(service.Secrets()...)

		event := notify.Event{
			Kind: opts.Event, Operation: opts.Operation, Cluster: opts.Cluster, Target: opts.Target, Time: time.Now().UTC().Truncate(time.Second),
			Wave: opts.Wave, Waves: opts.Waves, Nodes: opts.Nodes, Reason: opts.Reason, Message: opts.Message,
		}.Worded()

		var body any = event
		if opts.Format == "slack" {
			body = event.Slack()
		}

		err = webhook.Retry(ctx, func() error { return service.Call(ctx, http.MethodPost, "", body, nil) })
		if result.Sent = err == nil; err != nil {
			call.Tracker.Report(finding.Finding{Code: notify.Failed, Severity: finding.Warning, Message: "the webhook was not told of the " + opts.Event + ": " + err.Error()})
		}

		return nil
	},
})
