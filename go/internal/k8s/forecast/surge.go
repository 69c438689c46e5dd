package forecast

import (
	"fmt"
	"slices"

	appsv1 "k8s.io/api/apps/v1"
	corev1 "k8s.io/api/core/v1"
	"k8s.io/apimachinery/pkg/labels"
	"k8s.io/apimachinery/pkg/util/intstr"

	"daytwo.talos/internal/base/finding"
	"daytwo.talos/internal/k8s/forecast/workload"
)

// considerSurge places a second copy of a Deployment's only pod while the first still runs, if that is safe.
func (r *rehearsal) considerSurge(m *mover) {
	if !r.opts.Surge || m.group.Kind != workload.Deployment || m.group.Desired != 1 || !r.serving(m.pod) {
		return
	}

	why := r.whyNoSecondCopy(m)
	if why != "" {
		r.report(about(m.pod, SurgeRefused, finding.Warning, "no second copy is started, because "+why+".",
			"It is evicted in the ordinary way. To stop instead, refuse: [surge_refused]."))

		return
	}

	m.surge, m.destination = true, r.trial.Place(m.candidate)
	m.candidate = nil
}

func (r *rehearsal) whyNoSecondCopy(m *mover) string {
	deployment := r.deployments[m.group.String()]

	switch {
	case deployment == nil:
		return "its Deployment could not be read"
	case deployment.Spec.Strategy.Type == appsv1.RecreateDeploymentStrategyType:
		return "its strategy is Recreate"
	case forbidsSurge(deployment):
		return "its maxSurge is 0"
	case slices.ContainsFunc(r.podsOf[m.group.Ref], func(pod *corev1.Pod) bool { return pod != m.pod && workload.Live(pod) }):
		return "it is in the middle of a rollout"
	case m.admission.Verdict == Refused || m.admission.Verdict == QuotaFull:
		return "the API server would refuse it: " + m.admission.Message
	case r.IgnoresCordon(m.pod):
		return "the cordon would not keep it off this node"
	}

	for _, name := range workload.Claims(m.pod) {
		if claim := r.claims[m.pod.Namespace+"/"+name]; claim == nil || !sharedAcrossNodes(claim) {
			return fmt.Sprintf("claim %q is not ReadWriteMany or ReadOnlyMany", name)
		}
	}

	for _, service := range r.objects.Services {
		if _, byHash := service.Spec.Selector[appsv1.DefaultDeploymentUniqueLabelKey]; byHash && service.Namespace == m.pod.Namespace &&
			labels.SelectorFromValidatedSet(service.Spec.Selector).Matches(labels.Set(m.pod.Labels)) {
			return fmt.Sprintf("Service %q selects on pod-template-hash, and would lose the first", service.Name)
		}
	}

	if !r.trial.Fits(m.candidate) {
		return "it has nowhere to run (" + r.trial.Obstacles(m.candidate).String() + ")"
	}

	return ""
}

func forbidsSurge(deployment *appsv1.Deployment) bool {
	update := deployment.Spec.Strategy.RollingUpdate
	if update == nil || update.MaxSurge == nil {
		return false
	}

	extra, err := intstr.GetScaledValueFromIntOrPercent(update.MaxSurge, 1, true)

	return err != nil || extra == 0
}

func sharedAcrossNodes(claim *corev1.PersistentVolumeClaim) bool {
	return slices.Contains(claim.Spec.AccessModes, corev1.ReadWriteMany) || slices.Contains(claim.Spec.AccessModes, corev1.ReadOnlyMany)
}
