package machine

import (
	"crypto/sha256"
	"encoding/json"
	"fmt"
	"strconv"
	"strings"
	"time"

	"github.com/cosi-project/runtime/pkg/resource"
	"github.com/siderolabs/talos/pkg/machinery/constants"
	"github.com/siderolabs/talos/pkg/machinery/resources/k8s"
	corev1 "k8s.io/api/core/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"

	"daytwo.talos/internal/lab/kubelet"
	"daytwo.talos/internal/lab/manifest"
	"daytwo.talos/internal/lab/nodeconfig"
)

// configureControlPlane makes the static pods and bootstrap manifests of the active config. It needs the lock.
func (b *boot) configureControlPlane() {
	b.followKeys()
	cluster := b.config.Cluster()
	apiServer, controllers, scheduler := k8s.NewAPIServerConfig(), k8s.NewControllerManagerConfig(), k8s.NewSchedulerConfig()
	*apiServer.TypedSpec() = k8s.APIServerConfigSpec{
		Image: b.image(nodeconfig.APIServer), ExtraArgs: argValues(cluster.APIServer().ExtraArgs()),
		ControlPlaneEndpoint: cluster.Endpoint().String(), LocalPort: kubernetesPort,
	}
	*controllers.TypedSpec() = k8s.ControllerManagerConfigSpec{Enabled: true, Image: b.image(nodeconfig.ControllerManager), ExtraArgs: argValues(cluster.ControllerManager().ExtraArgs())}
	*scheduler.TypedSpec() = k8s.SchedulerConfigSpec{Enabled: true, Image: b.image(nodeconfig.Scheduler), ExtraArgs: argValues(cluster.Scheduler().ExtraArgs())}

	before := b.store.Version(apiServer)
	b.store.Publish("control plane", apiServer, controllers, scheduler)
	if before != "" && before != b.store.Version(apiServer) {
		b.apiServerBack = time.Now().Add(restartTime)
		b.after(restartTime, func() {})
	}

	b.staticPods = []*corev1.Pod{
		b.staticPod(apiServer, cluster.APIServer().ExtraArgs()),
		b.staticPod(controllers, cluster.ControllerManager().ExtraArgs()),
		b.staticPod(scheduler, cluster.Scheduler().ExtraArgs()),
	}
	var resources []resource.Resource
	for _, pod := range b.staticPods {
		r := k8s.NewStaticPod(k8s.NamespaceName, pod.Labels["k8s-app"])
		r.TypedSpec().Pod = asMap(pod)
		resources = append(resources, r)
	}
	b.store.Publish("static pods", resources...)
	b.publishManifests()
}

func argValues(args map[string][]string) map[string]k8s.ArgValues {
	values := map[string]k8s.ArgValues{}
	for name, list := range args {
		values[name] = k8s.ArgValues{Values: list}
	}
	return values
}

func (b *boot) staticPod(config resource.Resource, args map[string][]string) *corev1.Pod {
	component := config.Metadata().ID()
	container := corev1.Container{Name: component, Image: b.image(component), Command: append([]string{"/usr/local/bin/" + component}, flags(args)...)}
	pod := &corev1.Pod{
		TypeMeta: metav1.TypeMeta{APIVersion: "v1", Kind: "Pod"},
		ObjectMeta: metav1.ObjectMeta{
			Namespace: metav1.NamespaceSystem, Name: component + "-" + b.nodename,
			Labels: map[string]string{"k8s-app": component, "component": component, "tier": "control-plane"},
			Annotations: map[string]string{
				constants.AnnotationStaticPodConfigVersion: b.store.Version(config), constants.AnnotationStaticPodSecretsVersion: strconv.Itoa(b.keysVersion),
			},
		},
		Spec: corev1.PodSpec{
			NodeName: b.nodename, HostNetwork: true, PriorityClassName: "system-cluster-critical", Containers: []corev1.Container{container},
			Tolerations: []corev1.Toleration{{Operator: corev1.TolerationOpExists, Effect: corev1.TaintEffectNoExecute}},
		},
	}
	works := b.works(container.Image)
	hash := sha256.Sum256(fmt.Append(nil, container.Image, container.Command, pod.Annotations, works, b.uuid))
	kubelet.Mirror(pod, fmt.Sprintf("%x", hash[:16]), works)
	return pod
}

func (b *boot) publishManifests() {
	manifests := manifest.Bootstrap(b.config, b.system.Version)
	var resources []resource.Resource
	for id, text := range manifests {
		objects, err := manifest.Parse(text)
		if err != nil {
			b.say("error parsing manifest %s: %v", id, err)
			delete(manifests, id)
			continue
		}
		r := k8s.NewManifest(k8s.ControlPlaneNamespaceName, id)
		owner := "k8s.ManifestController"
		if strings.HasPrefix(id, "99-") {
			owner = "k8s.ExtraManifestController"
		}
		_ = r.Metadata().SetOwner(owner) // a new resource has none yet
		for _, object := range objects {
			r.TypedSpec().Items = append(r.TypedSpec().Items, k8s.SingleManifest{Object: asMap(object)})
		}
		resources = append(resources, r)
	}
	b.store.Publish("manifests", resources...)
	if b.inCluster() {
		b.world.Manifests(manifests)
	}
}

// asMap gives a Kubernetes object in the form that Talos's resources hold.
func asMap(object any) (fields map[string]any) {
	data, _ := json.Marshal(object) // API types always encode, and as an object
	_ = json.Unmarshal(data, &fields)
	return fields
}
