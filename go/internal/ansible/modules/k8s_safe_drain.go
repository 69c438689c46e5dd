package modules

import (
	"cmp"
	"context"
	"fmt"
	"slices"
	"strings"
	"time"

	"k8s.io/apimachinery/pkg/labels"

	"daytwo.talos/internal/ansible"
	"daytwo.talos/internal/base/finding"
	"daytwo.talos/internal/k8s/drain"
	"daytwo.talos/internal/k8s/forecast"
	"daytwo.talos/internal/k8s/kubenode"
)

// standaloneDrainOptions is what a drain and its forecast both take, so that one set of arguments serves both.
type standaloneDrainOptions struct {
	drainOptions

	Purpose      string   `option:"purpose" default:"reboot" choices:"reboot,removal" doc:"Whether the node comes back. A pod that cannot move is a warning for a V(reboot), and a blocker for a V(removal)."`
	Owner        string   `option:"owner" default:"k8s_safe_drain" doc:"The name that the cordon is held under. Only the same owner lifts it."`
	PodSelectors []string `option:"pod_selectors" aliases:"label_selectors" doc:"Label selectors, all of which a pod must match to be drained."`
}

const defaultDrainTimeout = 10 * time.Minute

func (o standaloneDrainOptions) options(defaults forecast.Options, check bool) (drain.Options, error) {
	selector, err := labels.Parse(strings.Join(o.PodSelectors, ","))
	if err != nil {
		return drain.Options{}, finding.Failf(finding.InvalidArgument, "option pod_selectors is not a list of label selectors: %w", err)
	}

	defaults.Owner, defaults.Purpose, defaults.PodSelector = o.Owner, forecast.Purpose(o.Purpose), selector

	return o.over(defaults, check)
}

type safeDrainOptions struct {
	kubeAccess
	ansible.PolicyOptions
	standaloneDrainOptions

	Names   []string      `option:"name" aliases:"node,nodes" required:"true" doc:"Names or addresses of the nodes. Several are drained together, and no pod is moved between them."`
	State   string        `option:"state" default:"drain" choices:"drain,cordon,uncordon" doc:"What to do with the nodes."`
	Timeout time.Duration `option:"timeout" doc:"How long the whole task may take. The default is O(delete_options.wait_timeout), or without that 10 minutes."`
}

type safeDrainResult struct {
	drain.Result

	Summary string `json:"result" returned:"success" doc:"What was done, in a sentence, under the key that C(kubernetes.core.k8s_drain) uses."`
}

var _ = register(ansible.Module[safeDrainOptions, safeDrainResult]{
	Name:    "k8s_safe_drain",
	Summary: "Drain, cordon or uncordon Kubernetes nodes, keeping workloads up",
	Description: []string{
		"Forecasts the drain first, and refuses one that cannot finish before it changes anything. Check mode gives the same forecast.",
		"Evicts as fast as the disruption budgets allow, and returns once the pods are gone and their replacements are Ready.",
		"A drain that fails, times out or is interrupted lifts its own cordon. A cordon that someone else set is never lifted.",
		"It works on any Kubernetes cluster, and takes the options of C(kubernetes.core.k8s_drain).",
	},
	Diff: true,
	Examples: `
- name: Drain a node before its reboot
  daytwo.talos.k8s_safe_drain:
    name: w1
    delete_options:
      ignore_daemonsets: true
      delete_emptydir_data: true
    surge: true
    rules:
      - namespaces: [ci]
        action: wait
      - selector: app=ingress
        order: 10

- name: Give it back, and wait for the pods that could not move
  daytwo.talos.k8s_safe_drain:
    name: w1
    state: uncordon
`,
	Run: runSafeDrain,
})

func runSafeDrain(ctx context.Context, call *ansible.Call, opts *safeDrainOptions, result *safeDrainResult) error {
	var defaults forecast.Options
	if opts.Timeout == 0 {
		defaults.Timeout = defaultDrainTimeout
	}

	options, err := opts.options(defaults, call.Check)
	if err != nil {
		return err
	}

	if opts.State == "drain" {
		opts.readAhead = forecast.Reads()
	}

	client, err := opts.connect(ctx, call)
	if err != nil {
		return err
	}

	// Without a timeout the task has no deadline of its own, and the drain's has not begun.
	looking, cancel := context.WithTimeout(ctx, cmp.Or(opts.Timeout, options.Timeout, defaultDrainTimeout))
	defer cancel()

	names, err := kubenode.Names(looking, client, opts.Names)
	if err != nil {
		return err
	}

	act := drain.Drain

	switch opts.State {
	case "cordon":
		act = drain.Cordon
	case "uncordon":
		act = drain.Uncordon
	}

	if result.Result, err = act(ctx, client, call.Tracker, names, options); err != nil {
		return err
	}

	addDrainDiffs(call, names, result.Result)

	result.Summary = summarizeDrain(result.Result, call.Check)
	call.Summarize("%s", result.Summary)

	return nil
}

func addDrainDiffs(call *ansible.Call, names []string, done drain.Result) {
	for _, name := range names {
		var before, after strings.Builder

		if cordoned := slices.Contains(done.Cordoned, name); cordoned || slices.Contains(done.Uncordoned, name) {
			fmt.Fprintf(&before, "unschedulable: %t\n", !cordoned)
			fmt.Fprintf(&after, "unschedulable: %t\n", cordoned)
		}

		for _, pod := range done.Pods {
			if pod.Node != name {
				continue
			}

			fmt.Fprintf(&before, "pod: %s/%s\n", pod.Namespace, pod.Name)

			if pod.Action == forecast.Skip {
				fmt.Fprintf(&after, "pod: %s/%s\n", pod.Namespace, pod.Name)
			}
		}

		if before.String() != after.String() {
			call.AddDiff(name, before.String(), after.String())
		}
	}
}

func summarizeDrain(done drain.Result, check bool) string {
	var parts []string

	if len(done.Cordoned) > 0 {
		parts = append(parts, "cordoned "+finding.Names(done.Cordoned))
	}

	if len(done.Uncordoned) > 0 {
		parts = append(parts, "uncordoned "+finding.Names(done.Uncordoned))
	}

	if len(done.Evicted) > 0 {
		parts = append(parts, fmt.Sprintf("evicted %d pod(s)", len(done.Evicted)))
	}

	summary := cmp.Or(strings.Join(parts, " and "), "changed nothing") + "."
	if check {
		return "Would have " + summary
	}

	return strings.ToUpper(summary[:1]) + summary[1:]
}
