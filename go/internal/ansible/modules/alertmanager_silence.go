package modules

import (
	"context"
	"slices"
	"time"

	"daytwo.talos/internal/ansible"
	"daytwo.talos/internal/base/finding"
	"daytwo.talos/internal/client/alertmanager"
	"daytwo.talos/internal/client/webhook"
	"daytwo.talos/internal/maintenance/silence"
)

type silenceOptions struct {
	URL      string            `option:"url" required:"true" secret:"true" doc:"The URL of Alertmanager, with a user and a password if it needs them."`
	Headers  map[string]string `option:"headers" secret:"true" doc:"HTTP headers for Alertmanager, such as C(Authorization) or C(X-Scope-OrgID)."`
	CACert   string            `option:"ca_cert" path:"true" file:"credentials" doc:"Path of Alertmanager's CA certificate, if the system does not trust it."`
	Labels   []string          `option:"labels" default:"node" doc:"The labels by which alerts name a node. V(node) must be its name. Any other, such as V(instance), may be its name or address, with a port."`
	Matchers map[string]string `option:"matchers" doc:"Further labels that a silenced alert must have, such as the cluster's name."`
	Duration time.Duration     `option:"duration" default:"10m" doc:"How long a silence lasts unless it is renewed, and so how long it outlives a run that was killed."`
}

func (o silenceOptions) open(call *ansible.Call) (alertmanager.Client, error) {
	service, err := webhook.Open("url", o.URL, o.Headers, o.CACert)

	switch {
	case err != nil:
	case o.Duration < time.Second || len(o.Labels) == 0:
		err = finding.Failf(finding.InvalidArgument, "a silence needs a duration of at least a second, and a label")
	default:
		call.Mask(service.Secrets()...)
	}

	return alertmanager.Client{Service: service}, err
}

type alertmanagerSilenceOptions struct {
	silenceOptions
	ansible.PolicyOptions

	Cluster     string            `option:"cluster" required:"true" doc:"The cluster's name, by which its silences are found again."`
	Nodes       []string          `option:"nodes" aliases:"node" doc:"The names of the nodes to silence. The cluster's other silences of ours are ended, so none ends them all."`
	Addresses   map[string]string `option:"addresses" doc:"By name, the nodes' addresses."`
	KeepRenewed bool              `option:"keep_renewed" default:"false" doc:"Keep the silences renewed, by a background process that ends with them or with the playbook."`
	Timeout     time.Duration     `option:"timeout" default:"30s" doc:"How long the whole task may take."`
}

type silenceResult struct {
	IDs []string `json:"silence_ids" doc:"The silences that are in force."`
}

var _ = register(ansible.Module[alertmanagerSilenceOptions, silenceResult]{
	Name:    "alertmanager_silence",
	Summary: "Silence the alerts of the nodes that are being worked on",
	Description: []string{
		"Leaves exactly one short silence for each of the nodes, and ends those that it made for the cluster's others. The roles call it around each wave when C(talos_alertmanager_url) is set.",
		"If Alertmanager cannot be reached, that is a warning. To stop there instead, refuse C(silence_failed).",
	},
	Added: release020,
	Examples: `
- name: Silence a node for as long as this playbook works on it
  daytwo.talos.alertmanager_silence:
    url: https://alertmanager.example.com
    cluster: prod
    nodes: [w1]
    keep_renewed: true
`,
	Run: func(ctx context.Context, call *ansible.Call, opts *alertmanagerSilenceOptions, result *silenceResult) error {
		client, err := opts.open(call)
		if err != nil {
			return err
		}

		var (
			nodes   []silence.Node
			changed bool
		)

		for _, name := range slices.Compact(slices.Sorted(slices.Values(opts.Nodes))) {
			nodes = append(nodes, silence.Node{Name: name, Address: opts.Addresses[name]})
		}

		wanted := silence.Options{Cluster: opts.Cluster, Labels: opts.Labels, Matchers: opts.Matchers, Duration: opts.Duration}
		if result.IDs, changed, err = silence.Set(ctx, client, wanted, nodes, call.Check); changed {
			call.Tracker.MarkChanged()
		}

		if err == nil {
			return nil
		}

		failed := finding.Finding{Code: silence.Failed, Severity: finding.Warning, Message: "alerts may fire, or a silence stay until it runs out: " + err.Error()}
		if len(nodes) == 0 {
			call.Tracker.Policy = finding.Policy{}
		}

		return call.Tracker.Judge("The nodes were not silenced.", failed)
	},
})
