package forecast

import (
	"context"
	"slices"

	corev1 "k8s.io/api/core/v1"
	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"
	"k8s.io/apimachinery/pkg/runtime/schema"

	"daytwo.talos/internal/base/finding"
	"daytwo.talos/internal/client/kube"
	"daytwo.talos/internal/k8s/forecast/operators"
	"daytwo.talos/internal/k8s/forecast/workload"
)

func isLonghornVolume(volume *corev1.PersistentVolume) bool {
	return volume.Spec.CSI != nil && volume.Spec.CSI.Driver == "driver.longhorn.io"
}

func loadLonghorn(ctx context.Context, client *kube.Client, o *Objects) error {
	var lists [3][]*unstructured.Unstructured

	l := newLoader(ctx, o)

	for i, resource := range []string{"settings", "replicas", "volumes"} {
		source := client.Dynamic.Resource(schema.GroupVersionResource{Group: "longhorn.io", Version: "v1beta2", Resource: resource})
		l.try("list "+resource+".longhorn.io", into(&lists[i], source.List, trim))
	}

	err := l.wait()
	o.Longhorn = slices.Concat(lists[:]...)

	return err
}

// RefreshLonghorn reads Longhorn's objects again, and leaves the rest of the snapshot as it is.
func (s *Snapshot) RefreshLonghorn(ctx context.Context, client *kube.Client) error {
	var fresh Objects
	if err := loadLonghorn(ctx, client, &fresh); err != nil {
		return err
	}

	s.mu.Lock()
	defer s.mu.Unlock()

	s.longhorn = operators.ReadLonghorn(fresh.Longhorn)

	return nil
}

func (sim *simulation) reportLonghorn(node *corev1.Node) {
	for _, volume := range sim.operators.LastReplicaVolumes(node.Name) {
		sim.report(finding.Finding{
			Code: VolumePinned, Severity: sim.opts.ImmovableSeverity(), Node: node.Name, Object: volume, Alias: claimOf(sim.volumes[volume]),
			Message: "the node holds the last healthy replica of this Longhorn volume.",
			Remedy:  "Give the volume a replica on another node, or have Longhorn evict the node's replicas.",
		})
	}

	for _, volume := range sim.operators.Rebuilding(node.Name) {
		sim.report(sim.rebuildFinding(node.Name, volume))
	}
}

func (sim *simulation) rebuildFinding(node, volume string) finding.Finding {
	return finding.Finding{
		Code: VolumeRebuilding, Severity: finding.Warning, Node: node, Object: volume, Alias: claimOf(sim.volumes[volume]),
		Message: "the node holds the last healthy replica of this Longhorn volume until another is rebuilt, and the drain waits for that.",
		Remedy:  "Add longhorn to the gates, so that a roll waits for every volume after each node. If the rebuild is stuck, see the volume's events.",
	}
}

// keptMounted leaves out a shared volume, which is attached where its share manager runs.
func (sim *simulation) keptMounted(node, volume string) string {
	for _, pod := range sim.podsOn[node] {
		for _, mounted := range sim.Mounted(pod) {
			exclusive := isLonghornVolume(mounted.PersistentVolume) && !slices.Contains(mounted.Spec.AccessModes, corev1.ReadWriteMany)

			if exclusive && mounted.Spec.CSI.VolumeHandle == volume && workload.Live(pod) && sim.Classify(pod, sim.opts).Action == Skip {
				return workload.Name(pod)
			}
		}
	}

	return ""
}
