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
	conflictWith = regexp.MustCompile(`conflict with "([^"]+)"`)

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
		case match == nil, isTalos(match[1]), match[1] == "before-first-apply":
		case cause.Field == ".spec.replicas":
			scaled = true
		default:
			managers = append(managers, match[1])
		}
	}

	slices.Sort(managers)

	return slices.Compact(managers), scaled
}

// isTalos allows for talosctl before 1.13, which writes under the name of its own file, such as talosctl-linux-amd64.
func isTalos(manager string) bool {
	return manager == fieldManager || manager == "machined" || strings.HasPrefix(manager, "talosctl")
}

// OnlyTalosKeeps reports whether Talos wrote an object and nobody has adopted it since, as one does who turns an add-on off to run it themselves.
func OnlyTalosKeeps(live *unstructured.Unstructured) bool {
	byTalos := func(entry metav1.ManagedFieldsEntry) bool { return isTalos(entry.Manager) }
	adopts := func(entry metav1.ManagedFieldsEntry) bool {
		return !byTalos(entry) && entry.Subresource == "" &&
			(entry.Operation == metav1.ManagedFieldsOperationApply || entry.Manager == "kubectl-client-side-apply")
	}

	return slices.ContainsFunc(live.GetManagedFields(), byTalos) && !slices.ContainsFunc(live.GetManagedFields(), adopts) && !takenOver(live)
}

// takenOver cannot tell a tool's managed-by label from the one that the vanished manifest had, so that alone does not count.
func takenOver(live *unstructured.Unstructured) bool {
	const managedBy = "app.kubernetes.io/managed-by"

	former := &unstructured.Unstructured{}
	former.SetLabels(map[string]string{managedBy: live.GetLabels()[managedBy]})

	return Owner(live, former) != ""
}
