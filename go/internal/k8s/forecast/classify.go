package forecast

import (
	"fmt"
	"slices"
	"time"

	batchv1 "k8s.io/api/batch/v1"
	corev1 "k8s.io/api/core/v1"

	"daytwo.talos/internal/base/finding"
	"daytwo.talos/internal/k8s/forecast/workload"
)

// Classification is what a drain does with one pod, taken alone.
type Classification struct {
	Action Action
	Order  int
	// Findings may hold blockers. The action is the one to take if they are accepted.
	Findings []finding.Finding
}

// Classify decides on a pod, which need not be in the snapshot.
func (s *Snapshot) Classify(pod *corev1.Pod, opts Options) Classification {
	if !matches(opts.PodSelector, pod) {
		return Classification{Action: Skip}
	}

	kubectl, rule := s.askKubectl(pod), opts.ruleFor(pod)
	t := Classification{Action: rule.Action, Order: rule.Order}
	note := func(code finding.Code, severity finding.Severity, message, remedy string) {
		t.Findings = append(t.Findings, about(pod, code, severity, message, remedy))
	}

	switch {
	case !kubectl.taken:
		if kubectl.needsIgnoredSets && !opts.IgnoreDaemonSets && rule.Action != Skip {
			note(DaemonSetPod, finding.Blocker, "its DaemonSet would put the pod straight back.", "Set delete_options.ignore_daemonsets to leave it running.")
		}

		t.Action = Skip
	case rule.Action == Skip:
		note(PodSkipped, finding.Info, "a rule leaves its pod on the node.", "")
	case !workload.Live(pod):
		t.Action = Evict
	case rule.Action == Wait:
		if workload.Of(pod).Replicated() {
			note(NeverEnds, finding.Blocker, "a rule waits for its pod to complete, but the pod is restarted whenever it ends.",
				"Narrow the rule to pods that run to completion.")
		}
	default:
		t.Findings = slices.Concat(losses(pod, kubectl, opts), s.jobFailure(pod), longGrace(pod, opts))
	}

	return t
}

func about(pod *corev1.Pod, code finding.Code, severity finding.Severity, message, remedy string) finding.Finding {
	return finding.Finding{
		Code: code, Severity: severity, Node: pod.Spec.NodeName, Object: workload.Of(pod).String(), Message: message, Remedy: remedy,
	}
}

// losses are what evicting the pod destroys.
func losses(pod *corev1.Pod, kubectl kubectlResult, opts Options) []finding.Finding {
	var found []finding.Finding

	if kubectl.needsForce {
		message := "no controller would recreate this pod."
		if workload.Of(pod).Kind == workload.DaemonSet {
			message = "the DaemonSet of pod " + pod.Name + " no longer exists, so " + message
		}

		f := about(pod, UnmanagedPod, finding.Blocker, message, "Delete it, set delete_options.force, or accept: [unmanaged_pod].")
		if opts.Force {
			f.Severity, f.Remedy = finding.Warning, ""
		}

		found = append(found, f)
	}

	if kubectl.needsEmptyDir {
		f := about(pod, EmptyDirData, finding.Blocker, "the data in its emptyDir volume is deleted with the pod.",
			"Set delete_options.delete_emptydir_data if it is scratch data.")
		if opts.DeleteEmptyDirData {
			f.Severity, f.Remedy = finding.Info, ""
		}

		found = append(found, f)
	}

	return found
}

func longGrace(pod *corev1.Pod, opts Options) []finding.Finding {
	seconds := opts.GracePeriod
	if seconds == nil {
		seconds = pod.Spec.TerminationGracePeriodSeconds
	}

	// Nearly every pod has the default, and nearly none uses it up.
	if seconds == nil || *seconds <= corev1.DefaultTerminationGracePeriodSeconds || opts.Timeout == 0 || float64(*seconds) <= opts.Timeout.Seconds() {
		return nil
	}

	return []finding.Finding{about(pod, LongGrace, finding.Warning,
		fmt.Sprintf("its grace period of %d s is longer than the timeout of %s.", *seconds, opts.Timeout.Round(time.Second)),
		"Raise the timeout if the pod needs that long. Only delete_options.terminate_grace_period shortens it.")}
}

func (s *Snapshot) jobFailure(pod *corev1.Pod) []finding.Finding {
	ref := workload.Controller(pod)

	job := s.jobs[ref.String()]
	if ref.Kind != workload.Job || job == nil {
		return nil
	}

	why := whyJobFails(job, s.runningBeside(pod))
	if why == "" {
		return nil
	}

	return []finding.Finding{about(pod, JobFails, finding.Warning, "the eviction makes this Job fail for good: "+why+".",
		"Add a rule with action: wait, give the Job a podFailurePolicy that ignores DisruptionTarget, or refuse: [job_fails].")}
}

// runningBeside counts the live pods of the pod's workload on its node, itself included.
func (s *Snapshot) runningBeside(pod *corev1.Pod) int {
	count := 1

	for _, sibling := range s.podsOf[workload.Of(pod)] {
		if sibling.Name != pod.Name && sibling.Spec.NodeName == pod.Spec.NodeName && workload.Live(sibling) {
			count++
		}
	}

	return count
}

func whyJobFails(job *batchv1.Job, evictions int) string {
	if job.Spec.PodFailurePolicy != nil {
		for _, rule := range job.Spec.PodFailurePolicy.Rules {
			if !slices.ContainsFunc(rule.OnPodConditions, isDisruption) {
				continue
			}

			if rule.Action == batchv1.PodFailurePolicyActionIgnore {
				return ""
			}

			if rule.Action != batchv1.PodFailurePolicyActionCount {
				return "its podFailurePolicy answers a disruption with " + string(rule.Action)
			}

			break
		}
	}

	if limit := job.Spec.BackoffLimitPerIndex; limit != nil && *limit == 0 {
		return "its backoffLimitPerIndex is 0"
	}

	if limit := job.Spec.BackoffLimit; limit != nil && int(job.Status.Failed)+evictions > int(*limit) {
		return fmt.Sprintf("its backoffLimit is %d, with %d failed so far and %d to be evicted", *limit, job.Status.Failed, evictions)
	}

	return ""
}

func isDisruption(pattern batchv1.PodFailurePolicyOnPodConditionsPattern) bool {
	return pattern.Type == corev1.DisruptionTarget && pattern.Status != corev1.ConditionFalse
}
