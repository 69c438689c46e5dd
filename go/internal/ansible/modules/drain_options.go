package modules

import (
	"time"

	"k8s.io/apimachinery/pkg/labels"

	"daytwo.talos/internal/base/finding"
	"daytwo.talos/internal/k8s/drain"
	"daytwo.talos/internal/k8s/forecast"
)

// drainOptions is how every module that empties a node is told to do so.
type drainOptions struct {
	DeleteOptions       deleteOptions `option:"delete_options" doc:"Which pods may be deleted, and how, as in C(kubernetes.core.k8s_drain)."`
	KeepAvailable       bool          `option:"keep_available" default:"true" doc:"Keep one pod of each workload with several replicas Ready throughout, even with no budget. It gives way, with a C(downtime) warning, where a workload has nowhere to go."`
	WaitForReplacements bool          `option:"wait_for_replacements" default:"true" doc:"End the drain only when the pods that can move are Ready elsewhere, and the uncordon only when those that waited are back."`
	Surge               bool          `option:"surge" default:"false" doc:"Move a single-replica Deployment by starting a second copy first, without writing to the Deployment. This also gets past a budget that allows no downtime."`
	Rules               []drainRule   `option:"rules" doc:"Special treatment for some pods. The first rule that matches a pod decides."`
}

type deleteOptions struct {
	TerminateGracePeriod *int           `option:"terminate_grace_period" doc:"Seconds that each pod gets to stop, instead of its own grace period. V(0) deletes at once, and a negative number keeps the pod's own."`
	Force                bool           `option:"force" default:"false" doc:"Evict pods that no controller would recreate."`
	IgnoreDaemonSets     *bool          `option:"ignore_daemonsets" doc:"Leave DaemonSet pods running instead of refusing the drain. The default is V(false) in M(daytwo.talos.k8s_safe_drain), and V(true) in all other modules."`
	DeleteEmptyDirData   *bool          `option:"delete_emptydir_data" doc:"Evict pods with emptyDir volumes, whose data is lost. The default is V(false) in the C(k8s_*) modules, and V(true) in those that take a node down."`
	DisableEviction      bool           `option:"disable_eviction" default:"false" doc:"Delete pods instead of evicting them, which overrides their disruption budgets."`
	WaitTimeout          *time.Duration `option:"wait_timeout" doc:"How long the drain may take before it fails. V(0) sets no limit besides the module's timeout."`
	WaitSleep            int            `option:"wait_sleep" doc:"Accepted and ignored: the drain watches, and does not poll."`
}

type drainRule struct {
	Namespaces []string `option:"namespaces" aliases:"namespace" doc:"The namespaces whose pods the rule is for. The default is all."`
	Selector   string   `option:"selector" doc:"A label selector for the pods, such as V(app=db,tier!=cache). The default is all."`
	Action     string   `option:"action" default:"evict" choices:"evict,skip,wait" doc:"V(skip) leaves the pods on the node, and V(wait) lets them run to completion."`
	Order      int      `option:"order" default:"0" doc:"Pods of a lower order are gone before those of a higher one are evicted. Pods with no rule have order 0."`
}

// forMaintenance gives the options of a module that takes the node down, where a DaemonSet's pod and scratch data are
// lost whatever the drain does.
func (o drainOptions) forMaintenance(owner string, purpose forecast.Purpose, check bool) (drain.Options, error) {
	return o.over(forecast.Options{Owner: owner, Purpose: purpose, IgnoreDaemonSets: true, DeleteEmptyDirData: true}, check)
}

// over lays the options over a module's defaults.
func (o drainOptions) over(opts forecast.Options, check bool) (drain.Options, error) {
	given := o.DeleteOptions
	opts.Force, opts.DisableEviction, opts.KeepAvailable, opts.Surge = given.Force, given.DisableEviction, o.KeepAvailable, o.Surge

	if given.IgnoreDaemonSets != nil {
		opts.IgnoreDaemonSets = *given.IgnoreDaemonSets
	}

	if given.DeleteEmptyDirData != nil {
		opts.DeleteEmptyDirData = *given.DeleteEmptyDirData
	}

	if seconds := given.TerminateGracePeriod; seconds != nil && *seconds >= 0 {
		opts.GracePeriod = new(int64(*seconds))
	}

	if given.WaitTimeout != nil {
		opts.Timeout = *given.WaitTimeout
	}

	for i, rule := range o.Rules {
		selector, err := labels.Parse(rule.Selector)
		if err != nil {
			return drain.Options{}, finding.Failf(finding.InvalidArgument, "option rules[%d].selector is not a label selector: %w", i, err)
		}

		opts.Rules = append(opts.Rules, forecast.Rule{
			Namespaces: rule.Namespaces, Selector: selector, Action: forecast.Action(rule.Action), Order: rule.Order,
		})
	}

	return drain.Options{Options: opts, Check: check, WaitForReplacements: o.WaitForReplacements}, nil
}
