package machineconfig

import (
	"context"
	"encoding/json"
	"fmt"
	"time"

	clusterres "github.com/siderolabs/talos/pkg/machinery/resources/cluster"
	corev1 "k8s.io/api/core/v1"
	apierrors "k8s.io/apimachinery/pkg/api/errors"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	corev1apply "k8s.io/client-go/applyconfigurations/core/v1"

	"daytwo.talos/internal/base/finding"
	"daytwo.talos/internal/client/kube"
	"daytwo.talos/internal/client/talos"
	"daytwo.talos/internal/cluster"
	"daytwo.talos/internal/config/document"
	"daytwo.talos/internal/config/drift"
)

const (
	baselineKey = "baseline.json"
	// storePatience rides out the restart of an API server, which a change of config may cause.
	storePatience = 45 * time.Second
)

// baselineStore is the Secret that holds one node's drift baseline.
type baselineStore struct {
	kube    *kube.Client
	node    string
	machine string

	// baseline is nil if there is none for this machine.
	baseline *drift.Baseline
	// err is why the store cannot be used.
	err error
}

func openBaseline(ctx context.Context, cl *cluster.Cluster, member cluster.Member) *baselineStore {
	store := &baselineStore{node: member.Name}

	if store.kube, store.err = cl.Kube(ctx); store.err == nil {
		store.err = store.load(ctx, cl.Talos.Node(member.Address))
	}

	return store
}

func baselineSecret(node string) string { return "daytwo-talos-config-" + node }

func (s *baselineStore) secretName() string { return baselineSecret(s.node) }

// DeleteBaseline drops the drift baseline of a node that leaves the cluster. It is idempotent.
func DeleteBaseline(ctx context.Context, client *kube.Client, node string) error {
	err := kube.Retry(ctx, func(ctx context.Context) error {
		return client.CoreV1().Secrets(metav1.NamespaceSystem).Delete(ctx, baselineSecret(node), metav1.DeleteOptions{})
	})
	if err != nil && !apierrors.IsNotFound(err) {
		return fmt.Errorf("the Secret kube-system/%s, if there is one, was not deleted: %w", baselineSecret(node), err)
	}

	return nil
}

func (s *baselineStore) load(ctx context.Context, node talos.Node) error {
	ctx, cancel := context.WithTimeout(ctx, storePatience)
	defer cancel()

	identity, found, err := talos.Get[*clusterres.Identity](ctx, node, clusterres.LocalIdentity)
	if err != nil {
		return err
	}

	if found {
		s.machine = identity.TypedSpec().NodeID
	}

	secret, err := kube.Call(ctx, func(ctx context.Context) (*corev1.Secret, error) {
		return s.kube.CoreV1().Secrets(metav1.NamespaceSystem).Get(ctx, s.secretName(), metav1.GetOptions{})
	})
	if apierrors.IsNotFound(err) {
		return nil
	}

	if err != nil {
		return err
	}

	baseline, err := drift.Decode(secret.Data[baselineKey])
	if err != nil {
		return fmt.Errorf("the Secret kube-system/%s cannot be used: %w", s.secretName(), err)
	}

	if baseline.Machine == s.machine {
		s.baseline = baseline
	}

	return nil
}

// record makes the config the baseline.
func (s *baselineStore) record(ctx context.Context, config *document.Config) error {
	if s.err != nil || s.baseline.Matches(config) {
		return s.err
	}

	ctx, cancel := context.WithTimeout(ctx, storePatience)
	defer cancel()

	data, err := json.Marshal(drift.Of(s.machine, config))
	if err != nil {
		return err
	}

	secret := corev1apply.Secret(s.secretName(), metav1.NamespaceSystem).
		WithType("talos.daytwo.dev/config-baseline").
		WithData(map[string][]byte{baselineKey: data})

	return kube.Retry(ctx, func(ctx context.Context) error {
		_, err := s.kube.CoreV1().Secrets(metav1.NamespaceSystem).Apply(ctx, secret, metav1.ApplyOptions{FieldManager: kube.FieldManager, Force: true})

		return err
	})
}

// recordIfNone is called before a live change, so that the change shows against a baseline afterwards.
func (s *baselineStore) recordIfNone(ctx context.Context, config *document.Config) error {
	if s.baseline != nil {
		return nil
	}

	return s.record(ctx, config)
}

func notRecorded(node string, err error) finding.Finding {
	return finding.Finding{
		Code: DriftNotChecked, Severity: finding.Warning, Node: node,
		Message: "the drift baseline was not recorded: " + err.Error(),
		Remedy:  "Apply the node's whole config when Kubernetes can be reached, which records it.",
	}
}
