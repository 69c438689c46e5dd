package forecast

import (
	"slices"
	"time"

	corev1 "k8s.io/api/core/v1"
	"k8s.io/apimachinery/pkg/labels"

	"daytwo.talos/internal/base/finding"
)

// Purpose says whether the node comes back.
type Purpose string

// The purposes. The zero value is a reboot.
const (
	Reboot  Purpose = "reboot"
	Removal Purpose = "removal"
)

// Options describe the drain. The zero value is as strict as kubectl without flags.
type Options struct {
	// Owner is the holder of the drain's cordon.
	Owner   string
	Purpose Purpose

	Force              bool
	IgnoreDaemonSets   bool
	DeleteEmptyDirData bool
	DisableEviction    bool
	KeepAvailable      bool
	Surge              bool

	// GracePeriod, in seconds, replaces each pod's own.
	GracePeriod *int64
	// PodSelector, if set, limits the drain to the pods that it matches.
	PodSelector labels.Selector
	Rules       []Rule
	// Timeout bounds the drain. Zero sets no bound of its own.
	Timeout time.Duration
	// Policy decides which pods are called blocked. It does not change the findings.
	Policy finding.Policy
}

// Action is what a drain does with a pod.
type Action string

// The actions.
const (
	Evict Action = "evict"
	Skip  Action = "skip"
	Wait  Action = "wait"
)

// Rule gives some pods their own treatment. The first rule that matches a pod decides.
type Rule struct {
	// Namespaces and Selector match everything when unset.
	Namespaces []string
	Selector   labels.Selector
	Action     Action
	// Order puts pods in groups, each of which is gone before the next higher one starts.
	Order int
}

func (o Options) ruleFor(pod *corev1.Pod) Rule {
	for _, rule := range o.Rules {
		if (len(rule.Namespaces) == 0 || slices.Contains(rule.Namespaces, pod.Namespace)) && matches(rule.Selector, pod) {
			return rule
		}
	}

	return Rule{Action: Evict}
}

func matches(selector labels.Selector, pod *corev1.Pod) bool {
	return selector == nil || selector.Matches(labels.Set(pod.Labels))
}

// ImmovableSeverity is the severity of a pod that cannot move: normal for a reboot, and the end of the pod for a removal.
func (o Options) ImmovableSeverity() finding.Severity {
	if o.Purpose == Removal {
		return finding.Blocker
	}

	return finding.Warning
}
