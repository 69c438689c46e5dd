package manifests

import (
	"errors"
	"regexp"
	"slices"
	"strings"

	apierrors "k8s.io/apimachinery/pkg/api/errors"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"
)

// fieldManager is the name that Talos and talosctl write under, so that neither meets a conflict after us.
const fieldManager = "talos"

var (
	talosManagers = []string{fieldManager, "talosctl", "machined", "before-first-apply"}
	conflictWith  = regexp.MustCompile(`conflict with "([^"]+)"`)

	// The marks that deployment tools leave as labels or annotations, the most telling first.
	marks = []struct{ key, tool string }{
		{"helm.toolkit.fluxcd.io/name", "Flux's HelmRelease"},
		{"kustomize.toolkit.fluxcd.io/name", "Flux's Kustomization"},
		{"argocd.argoproj.io/tracking-id", "Argo CD's application"},
		{"argocd.argoproj.io/instance", "Argo CD's application"},
		{"meta.helm.sh/release-name", "the Helm release"},
		{"app.kubernetes.io/managed-by", "the tool"},
	}
	toolManagers = []string{"helm-controller", "kustomize-controller", "argocd-controller", "argocd-application-controller", "helm", "Terraform"}
)

// Owner names whoever has taken a live object over, or is empty. A mark that
// the manifest has too means nothing: `helm template` leaves those.
func Owner(live, desired *unstructured.Unstructured) string {
	markOf := func(object *unstructured.Unstructured, key string) string {
		return object.GetLabels()[key] + object.GetAnnotations()[key]
	}

	for _, mark := range marks {
		if value := markOf(live, mark.key); value != "" && value != markOf(desired, mark.key) {
			return mark.tool + " " + value
		}
	}

	if controller := metav1.GetControllerOf(live); controller != nil {
		return controller.Kind + " " + controller.Name
	}

	for _, entry := range live.GetManagedFields() {
		if slices.Contains(toolManagers, entry.Manager) {
			return entry.Manager
		}
	}

	return ""
}

// Conflicts reads a refused server-side apply: who besides Talos has set fields that it would overwrite.
// A changed number of replicas is reported apart, since scaling takes nothing over.
func Conflicts(err error) (managers []string, scaled bool) {
	var status apierrors.APIStatus
	if !errors.As(err, &status) || status.Status().Details == nil {
		return nil, false
	}

	for _, cause := range status.Status().Details.Causes {
		match := conflictWith.FindStringSubmatch(cause.Message)

		switch {
		case match == nil, slices.Contains(talosManagers, strings.TrimSuffix(match[1], ".exe")):
		case cause.Field == ".spec.replicas":
			scaled = true
		default:
			managers = append(managers, match[1])
		}
	}

	slices.Sort(managers)

	return slices.Compact(managers), scaled
}

func madeByTalos(live *unstructured.Unstructured) bool {
	return slices.ContainsFunc(live.GetManagedFields(), func(entry metav1.ManagedFieldsEntry) bool {
		return entry.Manager == fieldManager || entry.Manager == "talosctl"
	})
}
