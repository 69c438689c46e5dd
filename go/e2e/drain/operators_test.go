package drain_test

import (
	"fmt"
	"strings"
	"testing"

	"github.com/stretchr/testify/require"
	corev1 "k8s.io/api/core/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/runtime"
	"k8s.io/apimachinery/pkg/runtime/schema"
	"k8s.io/apimachinery/pkg/types"

	. "daytwo.talos/internal/k8s/forecast/fixture"
	"daytwo.talos/internal/labtest"
)

// The operators do not run here. Each test plays its operator's part, as read from that operator's source.

func (s *stage) defineKinds(group, version string, kinds ...string) {
	for _, kind := range kinds {
		plural := strings.ToLower(kind) + "s"
		s.lab.Apply(s, fmt.Sprintf(`
apiVersion: apiextensions.k8s.io/v1
kind: CustomResourceDefinition
metadata: {name: %[1]s.%[2]s}
spec:
  group: %[2]s
  scope: Namespaced
  names: {kind: %[3]s, plural: %[1]s}
  versions:
    - {name: %[4]s, served: true, storage: true, schema: {openAPIV3Schema: {type: object, x-kubernetes-preserve-unknown-fields: true}}}
`, plural, group, kind, version))

		labtest.Eventually(s, "the kind to be served", func() bool {
			_, err := s.dynamic.Resource(schema.GroupVersionResource{Group: group, Version: version, Resource: plural}).List(s.Context(), metav1.ListOptions{})

			return err == nil
		})
	}
}

func postgres(cluster string, instance int, role, node string) *corev1.Pod {
	return Pod(fmt.Sprint(cluster, "-", instance), OwnedBy("postgresql.cnpg.io/v1", "Cluster", cluster), NodeSelector(host+"="+node),
		Labelled("cnpg.io/cluster="+cluster+",cnpg.io/instanceRole="+role))
}

func primaryBudget(cluster string) runtime.Object {
	return Selecting(MinAvailable("", "1"), cluster+"-primary", "cnpg.io/cluster="+cluster+",cnpg.io/instanceRole=primary")
}

func TestOnlyALonePostgresInstanceBlocks(t *testing.T) {
	s := newStage(t)
	spares := s.addNodes("b", "c")
	s.run(
		postgres("lone", 1, "primary", s.a), primaryBudget("lone"),
		postgres("trio", 1, "primary", s.a), postgres("trio", 2, "replica", spares[0]), postgres("trio", 3, "replica", spares[1]), primaryBudget("trio"),
		Selecting(MinAvailable("", "1"), "trio", "cnpg.io/cluster=trio,cnpg.io/instanceRole=replica"),
	)

	result := s.refuses("pdb_never_allows", nil, s.object("lone"), "has one instance", "spec.instances")
	require.NotContains(t, result.Msg, "trio")
	require.Equal(t, s.object("trio"), result.Finding(t, "pdb_operator").Object)

	p := s.proxy(nil)
	run := s.start(p.with(args{"pod_selectors": "cnpg.io/cluster=trio"}))
	labtest.Eventually(t, "the primary's budget to refuse", func() bool { return p.refusals.Load() > 0 })

	s.patchPod("trio-2", `{"metadata":{"labels":{"cnpg.io/instanceRole":"primary"}}}`)
	s.patchPod("trio-1", `{"metadata":{"labels":{"cnpg.io/instanceRole":"replica"}}}`)
	require.Equal(t, s.object("trio-1"), evicted(run.Wait(t).OK(t)))
}

func TestLonghornsLastReplicaFollowsItsPolicy(t *testing.T) {
	const manager = "longhorn.io/component=instance-manager"

	s := newStage(t)
	s.defineKinds("longhorn.io", "v1beta2", "Setting", "Replica", "Volume")

	claim, volume := Storage(s.namespace, "data", "")
	volume.Spec.CSI.Driver = "driver.longhorn.io"
	s.fill(
		volume, claim, StatefulSet("db", 1, Claiming("data")),
		Pod("manager", OwnedBy("longhorn.io/v1beta1", "InstanceManager", "manager"), Labelled(manager)), Selecting(MinAvailable("", "1"), "manager", manager),
		LonghornPolicy("block-if-contains-last-replica"), LonghornReplica(volume.Name, s.a), LonghornVolume(volume.Name, s.a),
	)

	removal := args{"purpose": "removal"}
	s.refuses("pdb_never_allows", nil, "Longhorn volume "+volume.Name, "block-if-contains-last-replica")
	s.refuses("pdb_never_allows", removal, "last healthy replica")

	_, err := s.dynamic.Resource(schema.GroupVersionResource{Group: "longhorn.io", Version: "v1beta2", Resource: "settings"}).Namespace(s.namespace).
		Patch(t.Context(), "node-drain-policy", types.MergePatchType, []byte(`{"value":"allow-if-replica-is-stopped"}`), metav1.PatchOptions{})
	require.NoError(t, err)
	s.refuses("volume_pinned", removal, volume.Name+": the node holds the last healthy replica")

	run := s.start(nil)
	s.awaitPod("db", s.elsewhere)
	require.Equal(t, []string{"manager"}, s.left())
	require.Len(t, s.budgets(), 1, "the budget is Longhorn's to delete")

	require.NoError(t, s.kube.PolicyV1().PodDisruptionBudgets(s.namespace).Delete(t.Context(), "manager", metav1.DeleteOptions{}))
	run.Wait(t).OK(t)
	require.Empty(t, s.left())
}
