package manifests_test

import (
	"errors"
	"strings"
	"testing"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
	apierrors "k8s.io/apimachinery/pkg/api/errors"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"
	"k8s.io/apimachinery/pkg/runtime/schema"
	"k8s.io/apimachinery/pkg/util/validation/field"
	"sigs.k8s.io/yaml"

	"daytwo.talos/internal/cluster/manifests"
)

func object(t *testing.T, kind, fields string) *unstructured.Unstructured {
	t.Helper()

	text, err := yaml.YAMLToJSON([]byte("{apiVersion: v1, kind: " + kind + ", " + fields + "}"))
	require.NoError(t, err)

	made := &unstructured.Unstructured{}
	require.NoError(t, made.UnmarshalJSON(text))

	return made
}

func TestWhoOwnsAnObject(t *testing.T) {
	const templated = "labels: {app.kubernetes.io/managed-by: Helm}"

	for live, owner := range map[string]string{
		templated + ", managedFields: [{manager: talos}, {manager: kubectl-rollout}]": "",
		templated + ", annotations: {meta.helm.sh/release-name: cilium}":              "the Helm release cilium",
		"labels: {kustomize.toolkit.fluxcd.io/name: apps}":                            "Flux's Kustomization apps",
		"annotations: {argocd.argoproj.io/tracking-id: dns}":                          "Argo CD's application dns",
		"ownerReferences: [{kind: Addon, name: dns, controller: true}]":               "Addon dns",
		"managedFields: [{manager: helm-controller}]":                                 "helm-controller",
	} {
		assert.Equal(t, owner, manifests.Owner(object(t, "X", "metadata: {"+live+"}"), object(t, "X", "metadata: {"+templated+"}")), live)
	}
}

func TestOnlyOthersConflictsCountAndScalingIsApart(t *testing.T) {
	managers, scaled := manifests.Conflicts(apierrors.NewApplyConflict([]metav1.StatusCause{
		{Message: `conflict with "talos" using apps/v1`, Field: ".spec.template"},
		{Message: `conflict with "talosctl-linux-amd64" using apps/v1`, Field: ".spec.template"},
		{Message: `conflict with "talosctl.exe" using apps/v1`, Field: ".spec.template"},
		{Message: `conflict with "kubectl" with subresource "scale"`, Field: ".spec.replicas"},
		{Message: `conflict with "kubectl-edit" using v1`, Field: ".data.Corefile"},
	}, ""))

	assert.Equal(t, []string{"kubectl-edit"}, managers)
	assert.True(t, scaled)
}

func TestASecretsDiffShowsWhichKeysChangeAndNoValue(t *testing.T) {
	before, after := manifests.Sides(
		object(t, "Secret", "metadata: {annotations: {kubectl.kubernetes.io/last-applied-configuration: marker}}, data: {kept: marker0, changed: marker1}"),
		object(t, "Secret", "metadata: {}, data: {kept: marker0, changed: marker2}"))

	assert.NotContains(t, before+after, "marker")
	assert.Contains(t, after, "changed: '******** (new)'")
	assert.Contains(t, after, "kept: '********'")
}

func TestADiffHidesTheOtherPlacesOfSecrets(t *testing.T) {
	const pod = "{containers: [{name: a, env: [{name: KEPT, value: marker}, {name: TOKEN, value: marker-@}, {name: NODE, valueFrom: {fieldRef: {}}}]}]}"

	for kind, fields := range map[string]string{
		"Secret":     "metadata: {annotations: {kapp.k14s.io/original: marker-@}}",
		"Pod":        "spec: " + pod,
		"Deployment": "spec: {template: {spec: " + pod + "}}",
	} {
		before, after := manifests.Sides(object(t, kind, strings.ReplaceAll(fields, "@", "old")), object(t, kind, strings.ReplaceAll(fields, "@", "new")))

		assert.NotContains(t, before+after, "marker", kind)
		assert.Equal(t, 1, strings.Count(after, "(new)"), kind)

		pruned, _ := manifests.Sides(object(t, kind, strings.ReplaceAll(fields, "@", "old")), nil)
		assert.Equal(t, before, pruned, kind)
	}
}

func TestAnObjectIsAnOrphanOnlyWhileNobodyElseAppliesIt(t *testing.T) {
	for managers, want := range map[string]bool{
		"{manager: talos}":                true,
		"{manager: talosctl-linux-amd64}": true,
		"{manager: talos, operation: Apply}, {manager: kube-controller-manager, operation: Update}, {manager: kubectl-rollout}": true,
		"{manager: talos}, {manager: operator, operation: Apply, subresource: status}":                                          true,
		"{manager: talos}, {manager: kubectl-client-side-apply, operation: Update}":                                             false,
		"{manager: talos}, {manager: kubectl, operation: Apply}":                                                                false,
		"{manager: talos}, {manager: helm}":                                                                                     false,
		"{manager: kubectl-create}":                                                                                             false,
	} {
		assert.Equal(t, want, manifests.OnlyTalosKeeps(object(t, "Service", "metadata: {managedFields: ["+managers+"]}")), managers)
	}
}

func TestARejectionIsToldFromPassingTroubleAndQuotesNoValue(t *testing.T) {
	misfit := apierrors.NewInternalError(errors.New("failed to create typed patch object (a/b; /v1, Kind=Secret): .stringData.pin: expected string, got marker"))
	webhook := apierrors.NewInternalError(errors.New(`failed calling webhook "policy"`))
	immutable := apierrors.NewInvalid(schema.GroupKind{Kind: "Job"}, "a", field.ErrorList{field.Invalid(field.NewPath("spec", "template"), "marker", "field is immutable")})

	for name, test := range map[string]struct {
		kind   string
		err    error
		waited time.Duration
		want   string
	}{
		"success is none":                   {kind: "Job"},
		"a conflict is for the caller":      {kind: "Job", err: apierrors.NewApplyConflict(nil, "conflict")},
		"a server in trouble is waited for": {kind: "Job", err: apierrors.NewInternalError(errors.New("etcdserver: leader changed")), waited: time.Hour},
		"a webhook is waited for at first":  {kind: "Job", err: webhook},
		"but not for ever":                  {kind: "Job", err: webhook, waited: time.Hour, want: webhook.Error()},
		"a misfit names its field":          {kind: "Secret", err: misfit, want: "it does not fit its schema (.stringData.pin: expected string)"},
		"so does an invalid object":         {kind: "Job", err: immutable, want: "it is invalid (spec.template: field is immutable)"},
		"a denial is quoted":                {kind: "Job", err: apierrors.NewBadRequest("denied by policy"), want: "denied by policy"},
		"unless it is of a Secret":          {kind: "Secret", err: apierrors.NewBadRequest("marker"), want: "the API server answers Bad Request"},
	} {
		t.Run(name, func(t *testing.T) {
			assert.Equal(t, test.want, manifests.Rejection(object(t, test.kind, "metadata: {}"), test.err, test.waited))
		})
	}
}

func TestWhatARolloutLacks(t *testing.T) {
	for want, workload := range map[string]*unstructured.Unstructured{
		"its controller has not seen the change": object(t, "DaemonSet", "metadata: {generation: 2}, status: {observedGeneration: 1}"),
		"2 of 5 pods are new":                    object(t, "DaemonSet", "status: {updatedNumberScheduled: 2, desiredNumberScheduled: 5}"),
		"2 of 3 pods are new":                    object(t, "Deployment", "spec: {replicas: 2}, status: {updatedReplicas: 2, replicas: 3}"),
		"":                                       object(t, "DaemonSet", "spec: {updateStrategy: {type: OnDelete}}, status: {desiredNumberScheduled: 5}"),
	} {
		assert.Equal(t, want, manifests.Rolling(workload))
	}
}

func TestAnInventoryEntryMayHaveAColonInItsName(t *testing.T) {
	entry, valid := manifests.ParseEntry("_system__coredns_rbac.authorization.k8s.io_ClusterRole")

	assert.True(t, valid)
	assert.Equal(t, manifests.Entry{Name: "system:coredns", Kind: schema.GroupKind{Group: "rbac.authorization.k8s.io", Kind: "ClusterRole"}}, entry)
}

func FuzzParseEntry(f *testing.F) {
	f.Add("kube-system_coredns__ConfigMap")
	f.Add("____")

	f.Fuzz(func(t *testing.T, key string) {
		// An empty name would address every object of the kind.
		if entry, valid := manifests.ParseEntry(key); valid {
			require.NotEmpty(t, entry.Name)
		}
	})
}
