package forecast

import (
	"context"
	"slices"

	appsv1 "k8s.io/api/apps/v1"
	corev1 "k8s.io/api/core/v1"
	apierrors "k8s.io/apimachinery/pkg/api/errors"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/client-go/kubernetes"
	appsclient "k8s.io/client-go/kubernetes/typed/apps/v1"
	coreclient "k8s.io/client-go/kubernetes/typed/core/v1"
	kubectl "k8s.io/kubectl/pkg/drain"
)

// A kubectlResult is kubectl's on one pod: whether a drain takes it, and which flags that drain needs.
type kubectlResult struct {
	taken                                       bool
	needsForce, needsEmptyDir, needsIgnoredSets bool
}

// askKubectl runs kubectl's own filters on the pod. They report only prose, so each flag is tried in turn.
func (s *Snapshot) askKubectl(pod *corev1.Pod) kubectlResult {
	ask := func(force, emptyDir, ignoreSets bool) (taken, refused bool) {
		helper := kubectl.Helper{
			Client: onePodCluster{snapshot: s, pod: pod},
			Force:  force, DeleteEmptyDirData: emptyDir, IgnoreAllDaemonSets: ignoreSets,
		}
		list, refusals := helper.GetPodsForDeletion(pod.Spec.NodeName)

		return list != nil && len(list.Pods()) > 0, len(refusals) > 0
	}

	var sim kubectlResult

	if taken, refused := ask(false, false, false); !refused {
		return kubectlResult{taken: taken}
	}

	sim.taken, _ = ask(true, true, true)
	_, sim.needsForce = ask(false, true, true)
	_, sim.needsEmptyDir = ask(true, false, true)
	_, sim.needsIgnoredSets = ask(true, true, false)

	return sim
}

// onePodCluster answers, from the snapshot, the two requests that kubectl's filters make.
type onePodCluster struct {
	kubernetes.Interface

	snapshot *Snapshot
	pod      *corev1.Pod
}

type (
	onePodCore struct {
		coreclient.CoreV1Interface

		pod *corev1.Pod
	}
	onePodList struct {
		coreclient.PodInterface

		pod *corev1.Pod
	}
	snapshotApps struct {
		appsclient.AppsV1Interface

		snapshot *Snapshot
	}
	snapshotDaemonSets struct {
		appsclient.DaemonSetInterface

		snapshot  *Snapshot
		namespace string
	}
)

func (c onePodCluster) CoreV1() coreclient.CoreV1Interface { return onePodCore{pod: c.pod} }

func (c onePodCluster) AppsV1() appsclient.AppsV1Interface { return snapshotApps{snapshot: c.snapshot} }

func (c onePodCore) Pods(string) coreclient.PodInterface { return onePodList{pod: c.pod} }

func (l onePodList) List(context.Context, metav1.ListOptions) (*corev1.PodList, error) {
	return &corev1.PodList{Items: []corev1.Pod{*l.pod}}, nil
}

func (a snapshotApps) DaemonSets(namespace string) appsclient.DaemonSetInterface {
	return snapshotDaemonSets{snapshot: a.snapshot, namespace: namespace}
}

func (d snapshotDaemonSets) Get(_ context.Context, name string, _ metav1.GetOptions) (*appsv1.DaemonSet, error) {
	set := d.snapshot.daemonSets[d.namespace+"/"+name]
	if set == nil && !slices.Contains(d.snapshot.objects.Denied, listDaemonSets) {
		return nil, apierrors.NewNotFound(appsv1.Resource("daemonsets"), name)
	}

	return set, nil
}
