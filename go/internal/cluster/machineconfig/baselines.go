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
	// storeTimeout rides out the restart of an API server, which a change of config may cause.
	storeTimeout = 45 * time.Second
)

// BaselineStore is the Secret that holds one node's drift baseline.
type BaselineStore struct {
	kube    *kube.Client
	node    string
	machine string

	// Baseline is nil if there is none for this machine.
	Baseline *drift.Baseline
	// Err is why the store cannot be used.
	Err error
}

// OpenBaseline reads a node's baseline. If that fails, the store says why.
func OpenBaseline(ctx context.Context, cl *cluster.Cluster, member cluster.Member) *BaselineStore {
	store := &BaselineStore{node: member.Name}

	if store.kube, store.Err = cl.Kube(ctx); store.Err == nil {
		store.Err = store.load(ctx, cl.Talos.Node(member.Address))
	}

	return store
}

func baselineSecret(node string) string { return "daytwo-talos-config-" + node }

func (s *BaselineStore) secretName() string { return baselineSecret(s.node) }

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

func (s *BaselineStore) load(ctx context.Context, node talos.Node) error {
	ctx, cancel := context.WithTimeout(ctx, storeTimeout)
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
		s.Baseline = baseline
	}

	return nil
}

// Record makes the config the baseline.
func (s *BaselineStore) Record(ctx context.Context, config *document.Config) error {
	if s.Err != nil || s.Baseline.Matches(config) {
		return s.Err
	}

	ctx, cancel := context.WithTimeout(ctx, storeTimeout)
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

// RecordIfNone is called before a live change, so that the change shows against a baseline afterwards.
func (s *BaselineStore) RecordIfNone(ctx context.Context, config *document.Config) error {
	if s.Baseline != nil {
		return nil
	}

	return s.Record(ctx, config)
}

// NotRecorded warns of a baseline that could not be written.
func NotRecorded(node string, err error) finding.Finding {
	return finding.Finding{
		Code: DriftNotChecked, Severity: finding.Warning, Node: node,
		Message: "the drift baseline was not recorded: " + err.Error(),
		Remedy:  "Apply the node's whole config when Kubernetes can be reached, which records it.",
	}
}
