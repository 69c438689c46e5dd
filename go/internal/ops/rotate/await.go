package rotate

import (
	"context"
	"crypto/x509"
	"fmt"
	"maps"
	"slices"
	"strings"
	"time"

	"github.com/siderolabs/talos/pkg/machinery/resources/k8s"
	secretsres "github.com/siderolabs/talos/pkg/machinery/resources/secrets"
	corev1 "k8s.io/api/core/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"sigs.k8s.io/yaml"

	"daytwo.talos/internal/base/wait"
	"daytwo.talos/internal/client/kube"
	"daytwo.talos/internal/client/talos"
	"daytwo.talos/internal/config/document"
	"daytwo.talos/internal/config/identity"
	"daytwo.talos/internal/config/rotation"
	"daytwo.talos/internal/config/secrets"
)

const pollInterval = 250 * time.Millisecond

// awaitTrust waits until the node's Talos API acts on a pass. A worker's does not follow its config, but what trustd sent it.
func (a *action) awaitTrust(ctx context.Context, n node, pass rotation.Pass) error {
	if !a.Has(rotation.TalosCA) {
		return nil
	}

	return wait.Until(ctx, pollInterval, a.opts.NodeTimeout, func(ctx context.Context) (bool, string, error) {
		certificates, found, err := talos.Get[*secretsres.API](ctx, a.cluster.Talos.Node(n.Address), secretsres.APIID)

		return found && servedPass(a.Rotation, certificates.TypedSpec()) >= pass, "the Talos API of " + n.Name + " has yet to get its new certificates", err
	})
}

// servedPass is the pass that the certificates of a Talos API show.
func servedPass(r rotation.Rotation, served *secretsres.APICertsSpec) rotation.Pass {
	trusts := func(bundle *secrets.Bundle) bool {
		for _, accepted := range served.AcceptedCAs {
			if strings.Contains(identity.PEM(string(accepted.Crt)), identity.PEM(string(bundle.Certs.OS.Crt))) {
				return true
			}
		}

		return false
	}

	var own *x509.Certificate
	if served.Server != nil {
		own, _ = served.Server.GetCert() // One that cannot be read is not the new one.
	}

	switch {
	case !trusts(r.To):
		return rotation.NotBegun
	case own == nil || !r.To.Issued(own):
		return rotation.Accept
	case trusts(r.From):
		return rotation.Swap
	default:
		return rotation.Drop
	}
}

func restartsAPIServer(change document.Change) bool {
	return !strings.HasPrefix(change.Place().String(), "machine.") && change.Place().String() != "cluster.token"
}

// wantedAPIServer is the static pod that Talos has given the kubelet. It is empty for a worker.
func (a *action) wantedAPIServer(ctx context.Context, n node) (pod corev1.Pod, err error) {
	if !n.ControlPlane {
		return pod, nil
	}

	wanted, found, err := talos.Get[*k8s.StaticPod](ctx, a.cluster.Talos.Node(n.Address), k8s.APIServerID)
	if !found {
		return pod, err
	}

	text, err := yaml.Marshal(wanted.TypedSpec().Pod)
	if err == nil {
		err = yaml.Unmarshal(text, &pod)
	}

	return pod, err
}

// versionOf changes whenever Talos restarts a static pod for its keys or its settings.
func versionOf(pod corev1.Pod) string {
	maps.DeleteFunc(pod.Annotations, func(key, _ string) bool { return !strings.HasPrefix(key, "talos.dev/") })

	return fmt.Sprint(pod.Annotations)
}

// awaitKubernetes waits for the node's kubelet, and for an API server that is of another version than before.
func (a *action) awaitKubernetes(ctx context.Context, n node, before string) error {
	if !a.Has(rotation.KubernetesCA, rotation.BootstrapToken, rotation.ServiceAccountKey, rotation.EncryptionKey) {
		return nil
	}

	return wait.Until(ctx, pollInterval, a.opts.NodeTimeout, func(ctx context.Context) (bool, string, error) {
		if _, healthy, err := a.cluster.KubeletOf(ctx, n.Member); err != nil || !healthy || !n.ControlPlane {
			return healthy, "the kubelet of " + n.Name + " is not healthy", err
		}

		state := "the API server of " + n.Name + " is not ready with its new keys"

		wanted, err := a.wantedAPIServer(ctx, n)
		if err != nil || versionOf(wanted) == before {
			return false, state, err
		}

		// A node that registers no Node has no mirror pod to show its version.
		if n.Object == nil {
			pods, err := a.cluster.StaticPodsOf(ctx, n.Member)

			return len(pods) > 0 && !slices.ContainsFunc(pods, func(pod corev1.Pod) bool { return !kube.PodReady(&pod) }), state, err
		}

		// Any refusal may come from an API server that is half started.
		running, err := a.kube.CoreV1().Pods(metav1.NamespaceSystem).Get(ctx, k8s.APIServerID+"-"+n.Name, metav1.GetOptions{})
		if err != nil {
			return false, state + ": " + err.Error(), nil //nolint:nilerr // It is the state that a timeout reports.
		}

		return kube.PodReady(running) && versionOf(*running) == versionOf(wanted), state, nil
	})
}
