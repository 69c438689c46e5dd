package forecast

import (
	"fmt"
	"path"
	"slices"
	"strings"

	corev1 "k8s.io/api/core/v1"
	"k8s.io/component-helpers/scheduling/corev1/nodeaffinity"

	"daytwo.talos/internal/base/finding"
	"daytwo.talos/internal/k8s/forecast/operators"
	"daytwo.talos/internal/k8s/forecast/workload"
)

// LosesData reports whether a code stands for data that goes with a node's disk. Those hold for a dead node too, whose
// disk may be intact.
func LosesData(code finding.Code) bool { return code == VolumePinned || code == HostPathData }

// LocalData finds what wiping the node would destroy, whether or not a pod uses it now. It fails if the volumes could
// not be read.
func (s *Snapshot) LocalData(node string) ([]finding.Finding, error) {
	if slices.Contains(s.objects.Denied, listVolumes) {
		return nil, finding.Failf(finding.Credentials, "the credentials may not %s, so the data on %s is unknown", listVolumes, node)
	}

	s.mu.Lock()
	defer s.mu.Unlock()

	found := s.localClaims(node)
	for _, pod := range s.podsOn[node] {
		found = append(found, s.hostPathData(pod)...)
	}

	return found, nil
}

func (s *Snapshot) localClaims(node string) []finding.Finding {
	if s.claimsOn == nil {
		s.claimsOn = map[string][]*corev1.PersistentVolume{}

		for _, volume := range s.objects.Volumes {
			if home := HomeOf(volume, s.objects.Nodes); home != "" {
				s.claimsOn[home] = append(s.claimsOn[home], volume)
			}
		}
	}

	var found []finding.Finding

	for _, volume := range s.claimsOn[node] {
		found = append(found, finding.Finding{
			Code: VolumePinned, Severity: finding.Blocker, Node: node, Object: claimOf(volume),
			Message: fmt.Sprintf("the data of this claim (volume %s) is on %s alone, and goes with it.", volume.Name, node),
			Remedy:  dataRemedy(VolumePinned, claimOf(volume)),
		})
	}

	return found
}

func dataRemedy(code finding.Code, object string) string {
	return fmt.Sprintf("Move it, or verify that it can be restored and accept: [%s:%s].", code, object)
}

// claimOf returns namespace/name, or "" if there is no such volume or nobody has claimed it.
func claimOf(volume *corev1.PersistentVolume) string {
	if volume == nil || volume.Spec.ClaimRef == nil {
		return ""
	}

	return volume.Spec.ClaimRef.Namespace + "/" + volume.Spec.ClaimRef.Name
}

// HomeOf names the one node that holds a claimed volume's data, or is empty. A zone's network disk outlives even the
// zone's last node.
func HomeOf(volume *corev1.PersistentVolume, nodes []*corev1.Node) string {
	if volume.Spec.ClaimRef == nil || !hasNodeAffinity(volume) {
		return ""
	}

	required := volume.Spec.NodeAffinity.Required
	reach := nodeaffinity.NewLazyErrorNodeSelector(required)

	var home string

	for _, node := range nodes {
		if reaches, _ := reach.Match(node); !reaches {
			continue
		}

		if home != "" {
			return ""
		}

		home = node.Name
	}

	namesNode := slices.ContainsFunc(required.NodeSelectorTerms, func(term corev1.NodeSelectorTerm) bool {
		return slices.ContainsFunc(slices.Concat(term.MatchExpressions, term.MatchFields), func(sim corev1.NodeSelectorRequirement) bool {
			return sim.Key == corev1.LabelHostname || slices.Contains(sim.Values, home)
		})
	})
	if volume.Spec.CSI != nil && !namesNode {
		return ""
	}

	return home
}

func hasNodeAffinity(volume *corev1.PersistentVolume) bool {
	return volume.Spec.NodeAffinity != nil && volume.Spec.NodeAffinity.Required != nil
}

// hostPathData reports the files that a pod keeps on its node with nothing to tell the scheduler so: its replacement
// starts elsewhere, without them.
func (s *Snapshot) hostPathData(pod *corev1.Pod) []finding.Finding {
	ref := workload.Of(pod)

	// What a node's own agents keep is about that node, and Longhorn's data is judged by its replicas.
	if _, static := pod.Annotations[corev1.MirrorPodAnnotationKey]; static || ref.Kind == workload.DaemonSet || operators.PartOfLonghorn(pod) {
		return nil
	}

	sources := workload.WritableHostPaths(pod)

	for _, volume := range s.lasting(pod) {
		if volume.Spec.HostPath != nil && !hasNodeAffinity(volume.PersistentVolume) {
			sources = append(sources, volume.Spec.HostPath)
		}
	}

	var paths []string

	for _, source := range sources {
		if mayHoldData(source) {
			paths = append(paths, source.Path)
		}
	}

	if len(paths) == 0 {
		return nil
	}

	slices.Sort(paths)

	return []finding.Finding{about(pod, HostPathData, finding.Blocker,
		fmt.Sprintf("it can write to %s on the node, and what it keeps there does not move with it.", finding.Names(slices.Compact(paths))),
		dataRemedy(HostPathData, ref.String()))}
}

// systemPaths are mounted to reach the node itself, or hold nothing that is meant to last.
var systemPaths = []string{
	"/dev", "/etc", "/lib", "/opt/cni", "/proc", "/run", "/sys", "/tmp", "/usr",
	"/var/lib/containerd", "/var/lib/kubelet", "/var/log", "/var/run", "/var/tmp",
}

func mayHoldData(source *corev1.HostPathVolumeSource) bool {
	if kind := source.Type; kind != nil && (*kind == corev1.HostPathSocket || *kind == corev1.HostPathCharDev) {
		return false
	}

	// A disk that is used whole is data, although it is under /dev.
	if kind := source.Type; kind != nil && *kind == corev1.HostPathBlockDev {
		return true
	}

	where := path.Clean(source.Path)

	return where != "/" && !slices.ContainsFunc(systemPaths, func(system string) bool { return strings.HasPrefix(where+"/", system+"/") })
}
