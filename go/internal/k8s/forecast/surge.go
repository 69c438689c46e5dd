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
func (sim *simulation) considerSurge(p *drainedPod) {
	if !sim.opts.Surge || p.group.Kind != workload.Deployment || p.group.Desired != 1 || !sim.serving(p.pod) {
		return
	}

	why := sim.whyNoSecondCopy(p)
	if why != "" {
		sim.report(about(p.pod, SurgeRefused, finding.Warning, "no second copy is started, because "+why+".",
			"It is evicted in the ordinary way. To stop instead, refuse: [surge_refused]."))

		return
	}

	p.surge, p.destination = true, sim.trial.Place(p.candidate)
	p.candidate = nil
}

func (sim *simulation) whyNoSecondCopy(p *drainedPod) string {
	deployment := sim.deployments[p.group.String()]

	switch {
	case deployment == nil:
		return "its Deployment could not be read"
	case deployment.Spec.Strategy.Type == appsv1.RecreateDeploymentStrategyType:
		return "its strategy is Recreate"
	case forbidsSurge(deployment):
		return "its maxSurge is 0"
	case slices.ContainsFunc(sim.podsOf[p.group.Ref], func(pod *corev1.Pod) bool { return pod != p.pod && workload.Live(pod) }):
		return "it is in the middle of a rollout"
	case p.admission.Verdict == Refused || p.admission.Verdict == QuotaFull:
		return "the API server would refuse it: " + p.admission.Message
	case sim.IgnoresCordon(p.pod):
		return "the cordon would not keep it off this node"
	}

	for _, name := range workload.Claims(p.pod) {
		if claim := sim.claims[p.pod.Namespace+"/"+name]; claim == nil || !sharedAcrossNodes(claim) {
			return fmt.Sprintf("claim %q is not ReadWriteMany or ReadOnlyMany", name)
		}
	}

	for _, service := range sim.objects.Services {
		if _, byHash := service.Spec.Selector[appsv1.DefaultDeploymentUniqueLabelKey]; byHash && service.Namespace == p.pod.Namespace &&
			labels.SelectorFromValidatedSet(service.Spec.Selector).Matches(labels.Set(p.pod.Labels)) {
			return fmt.Sprintf("Service %q selects on pod-template-hash, and would lose the first", service.Name)
		}
	}

	if !sim.trial.Fits(p.candidate) {
		return "it has nowhere to run (" + sim.trial.Obstacles(p.candidate).String() + ")"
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
