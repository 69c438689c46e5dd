package placement

import (
	"cmp"
	"slices"

	corev1 "k8s.io/api/core/v1"
	"k8s.io/apimachinery/pkg/api/resource"
	resourcehelper "k8s.io/component-helpers/resource"
)

// Resources are numbered, so that the inner loop compares slices and hashes no names.
const (
	podSlots = iota
	cpu
	memory
)

type resourceNames []corev1.ResourceName

// amounts is indexed by resource number. A node has none of a resource beyond its end.
type amounts []int64

type request struct {
	resource int
	amount   int64
}

func newResourceNames() resourceNames {
	return resourceNames{podSlots: corev1.ResourcePods, cpu: corev1.ResourceCPU, memory: corev1.ResourceMemory}
}

func (r *resourceNames) number(name corev1.ResourceName) int {
	if i := slices.Index(*r, name); i >= 0 {
		return i
	}

	*r = append(*r, name)

	return len(*r) - 1
}

func (r *resourceNames) amounts(list corev1.ResourceList) amounts {
	for name := range list {
		r.number(name)
	}

	all := make(amounts, len(*r))
	for name, quantity := range list {
		all[r.number(name)] = amount(name, quantity)
	}

	return all
}

func (r *resourceNames) requests(pod *corev1.Pod) []request {
	requests := []request{{podSlots, 1}}

	for name, quantity := range resourcehelper.PodRequests(pod, resourcehelper.PodResourcesOptions{}) {
		if !quantity.IsZero() {
			requests = append(requests, request{r.number(name), amount(name, quantity)})
		}
	}

	slices.SortFunc(requests, func(a, b request) int { return cmp.Compare(a.resource, b.resource) })

	return requests
}

func amount(name corev1.ResourceName, quantity resource.Quantity) int64 {
	if name == corev1.ResourceCPU {
		return quantity.MilliValue()
	}

	return quantity.Value()
}

func (a amounts) of(resource int) int64 {
	if resource >= len(a) {
		return 0
	}

	return a[resource]
}

// take subtracts the requests, or adds them back if times is -1.
func (a amounts) take(requests []request, times int64) {
	for _, r := range requests {
		if r.resource < len(a) {
			a[r.resource] -= times * r.amount
		}
	}
}

// lacks returns the first resource of which there is too little.
func (a amounts) lacks(requests []request) (resource int, short bool) {
	for _, r := range requests {
		if r.amount > a.of(r.resource) {
			return r.resource, true
		}
	}

	return 0, false
}

func hostPorts(pod *corev1.Pod) []corev1.ContainerPort {
	var ports []corev1.ContainerPort

	collect := func(container *corev1.Container) {
		for _, port := range container.Ports {
			if port.HostPort > 0 {
				ports = append(ports, port)
			}
		}
	}

	for i := range pod.Spec.InitContainers {
		if sidecar := &pod.Spec.InitContainers[i]; sidecar.RestartPolicy != nil && *sidecar.RestartPolicy == corev1.ContainerRestartPolicyAlways {
			collect(sidecar)
		}
	}

	for i := range pod.Spec.Containers {
		collect(&pod.Spec.Containers[i])
	}

	return ports
}

func portsClash(wanted, held []corev1.ContainerPort) bool {
	const anyAddress = "0.0.0.0"

	for _, a := range wanted {
		for _, b := range held {
			first, second := cmp.Or(a.HostIP, anyAddress), cmp.Or(b.HostIP, anyAddress)

			if a.HostPort == b.HostPort && cmp.Or(a.Protocol, corev1.ProtocolTCP) == cmp.Or(b.Protocol, corev1.ProtocolTCP) &&
				(first == second || first == anyAddress || second == anyAddress) {
				return true
			}
		}
	}

	return false
}
