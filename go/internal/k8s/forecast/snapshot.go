package forecast

import (
	"slices"
	"strings"
	"sync"
	"time"

	appsv1 "k8s.io/api/apps/v1"
	batchv1 "k8s.io/api/batch/v1"
	corev1 "k8s.io/api/core/v1"
	policyv1 "k8s.io/api/policy/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"
	"k8s.io/apimachinery/pkg/labels"

	"daytwo.talos/internal/k8s/forecast/operators"
	"daytwo.talos/internal/k8s/forecast/placement"
	"daytwo.talos/internal/k8s/forecast/workload"
)

// Objects is what was read from a cluster at one time.
type Objects struct {
	Now          time.Time
	Nodes        []*corev1.Node
	Pods         []*corev1.Pod
	Budgets      []*policyv1.PodDisruptionBudget
	Deployments  []*appsv1.Deployment
	ReplicaSets  []*appsv1.ReplicaSet
	StatefulSets []*appsv1.StatefulSet
	DaemonSets   []*appsv1.DaemonSet
	Jobs         []*batchv1.Job
	Claims       []*corev1.PersistentVolumeClaim
	Volumes      []*corev1.PersistentVolume
	Namespaces   []*corev1.Namespace
	Services     []*corev1.Service
	Longhorn     []*unstructured.Unstructured
	// Admissions holds the answer to a dry run of each controller's next pod, where one was made.
	Admissions map[workload.Ref]Admission
	// Autoscaled is set if the cluster autoscaler has left its status.
	Autoscaled bool
	// Denied lists the requests that the credentials were not allowed, such as "list jobs".
	Denied []string
}

// Snapshot is Objects, indexed for many forecasts. It is safe for concurrent use.
type Snapshot struct {
	mu      sync.Mutex
	objects Objects

	nodes      map[string]*corev1.Node
	podsOn     map[string][]*corev1.Pod
	podsOf     map[workload.Ref][]*corev1.Pod
	budgetsOf  map[*corev1.Pod][]*budget
	index      *workload.Index
	cluster    *placement.Cluster
	longhorn   operators.Longhorn
	autoscaled bool
	// claimsOn is built on first use, since only a wipe asks.
	claimsOn map[string][]*corev1.PersistentVolume

	deployments  map[string]*appsv1.Deployment
	replicaSets  map[string]*appsv1.ReplicaSet
	statefulSets map[string]*appsv1.StatefulSet
	daemonSets   map[string]*appsv1.DaemonSet
	jobs         map[string]*batchv1.Job
	claims       map[string]*corev1.PersistentVolumeClaim
	volumes      map[string]*corev1.PersistentVolume
}

// New indexes the objects, which must not change afterwards.
func New(objects Objects) *Snapshot {
	s := &Snapshot{
		objects: objects, nodes: map[string]*corev1.Node{}, volumes: map[string]*corev1.PersistentVolume{},
		podsOn: map[string][]*corev1.Pod{}, podsOf: map[workload.Ref][]*corev1.Pod{},
		index: workload.NewIndex(objects.Pods), longhorn: operators.ReadLonghorn(objects.Longhorn),
		autoscaled:  objects.Autoscaled || slices.ContainsFunc(objects.Pods, isAutoscaler) || slices.ContainsFunc(objects.Nodes, isProvisioned),
		deployments: byName(objects.Deployments), replicaSets: byName(objects.ReplicaSets), statefulSets: byName(objects.StatefulSets),
		daemonSets: byName(objects.DaemonSets), jobs: byName(objects.Jobs), claims: byName(objects.Claims),
	}

	for _, node := range objects.Nodes {
		s.nodes[node.Name] = node
	}

	for _, volume := range objects.Volumes {
		s.volumes[volume.Name] = volume
	}

	for _, pod := range objects.Pods {
		ref := workload.Of(pod)
		s.podsOf[ref] = append(s.podsOf[ref], pod)
		s.podsOn[pod.Spec.NodeName] = append(s.podsOn[pod.Spec.NodeName], pod)
	}

	namespaces := map[string]labels.Set{}
	for _, namespace := range objects.Namespaces {
		namespaces[namespace.Name] = namespace.Labels
	}

	s.cluster = placement.NewCluster(objects.Nodes, objects.Pods, s.index, namespaces)
	s.indexBudgets()

	return s
}

func byName[T metav1.Object](objects []T) map[string]T {
	named := make(map[string]T, len(objects))
	for _, object := range objects {
		named[workload.Name(object)] = object
	}

	return named
}

func isAutoscaler(pod *corev1.Pod) bool {
	return workload.Live(pod) && (strings.Contains(pod.Name, "cluster-autoscaler") || pod.Labels["app.kubernetes.io/name"] == "karpenter")
}

func isProvisioned(node *corev1.Node) bool { return node.Labels["karpenter.sh/nodepool"] != "" }

// Nodes returns the cluster's nodes.
func (s *Snapshot) Nodes() []*corev1.Node { return s.objects.Nodes }

// Node returns the named node, or nil.
func (s *Snapshot) Node(name string) *corev1.Node { return s.nodes[name] }

// PodsOn returns the pods that are bound to the named node.
func (s *Snapshot) PodsOn(name string) []*corev1.Pod { return s.podsOn[name] }

// siblings lists the other pods of a pod's workload that have not finished.
func (s *Snapshot) siblings(pod *corev1.Pod) []*corev1.Pod {
	return slices.DeleteFunc(slices.Clone(s.podsOf[workload.Of(pod)]), func(other *corev1.Pod) bool { return other == pod || workload.Finished(other) })
}

// Mounted returns all of a pod's bound claims, those that end with it included.
func (s *Snapshot) Mounted(pod *corev1.Pod) []placement.Volume {
	claims := workload.Claims(pod)

	for _, volume := range pod.Spec.Volumes {
		if volume.Ephemeral != nil {
			claims = append(claims, pod.Name+"-"+volume.Name)
		}
	}

	return s.bound(pod, claims)
}

// lasting returns the bound claims that the pod's replacement will mount too.
func (s *Snapshot) lasting(pod *corev1.Pod) []placement.Volume {
	return s.bound(pod, workload.Claims(pod))
}

func (s *Snapshot) bound(pod *corev1.Pod, claims []string) []placement.Volume {
	var volumes []placement.Volume

	for _, name := range claims {
		if claim := s.claims[pod.Namespace+"/"+name]; claim != nil && s.volumes[claim.Spec.VolumeName] != nil {
			volumes = append(volumes, placement.Volume{Claim: workload.Name(claim), PersistentVolume: s.volumes[claim.Spec.VolumeName]})
		}
	}

	return volumes
}

// replicas returns the number of pods that a workload should have, if the snapshot holds its controller.
func (s *Snapshot) replicas(ref workload.Ref) (int, bool) {
	var stated *int32

	switch name := ref.String(); {
	case ref.Kind == workload.Deployment && s.deployments[name] != nil:
		stated = s.deployments[name].Spec.Replicas
	case ref.Kind == workload.StatefulSet && s.statefulSets[name] != nil:
		stated = s.statefulSets[name].Spec.Replicas
	case ref.Kind == workload.ReplicaSet && s.replicaSets[name] != nil && metav1.GetControllerOfNoCopy(s.replicaSets[name]) == nil:
		stated = s.replicaSets[name].Spec.Replicas
	}

	if stated == nil {
		return 0, false
	}

	return int(*stated), true
}

// template returns what the pod's controller makes pods from, or nil.
func (s *Snapshot) template(pod *corev1.Pod) *corev1.PodTemplateSpec {
	controller := workload.Controller(pod)

	switch name := controller.String(); {
	case controller.Kind == workload.ReplicaSet && s.replicaSets[name] != nil:
		return &s.replicaSets[name].Spec.Template
	case controller.Kind == workload.StatefulSet && s.statefulSets[name] != nil:
		return &s.statefulSets[name].Spec.Template
	case controller.Kind == workload.Job && s.jobs[name] != nil:
		return &s.jobs[name].Spec.Template
	default:
		return nil
	}
}

// candidate prepares the pod's replacement for placing. The pod itself is the best model of it, since it shows what
// admission adds, unless its StatefulSet has a newer template waiting.
func (s *Snapshot) candidate(pod *corev1.Pod) *placement.Candidate {
	model := pod

	if set := s.statefulSetOf(pod); set != nil && set.Spec.UpdateStrategy.Type == appsv1.OnDeleteStatefulSetStrategyType &&
		set.Status.UpdateRevision != pod.Labels[appsv1.StatefulSetRevisionLabel] {
		model = &corev1.Pod{ObjectMeta: pod.ObjectMeta, Spec: set.Spec.Template.Spec}
		model.Spec.Priority = pod.Spec.Priority
	}

	return s.cluster.Candidate(model, s.lasting(pod))
}

func (s *Snapshot) statefulSetOf(pod *corev1.Pod) *appsv1.StatefulSet {
	if ref := workload.Controller(pod); ref.Kind == workload.StatefulSet {
		return s.statefulSets[ref.String()]
	}

	return nil
}

// namesNode reports whether the pod's template names a node, which bypasses the scheduler and so the cordon.
func (s *Snapshot) namesNode(pod *corev1.Pod) bool {
	template := s.template(pod)

	return template != nil && template.Spec.NodeName != ""
}

// IgnoresCordon reports whether a pod like this one can be put on a cordoned node.
func (s *Snapshot) IgnoresCordon(pod *corev1.Pod) bool {
	return placement.ToleratesCordon(pod) || s.namesNode(pod)
}
