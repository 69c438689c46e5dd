// Package manifests brings the objects of Talos's bootstrap manifests up to
// date. Talos itself only creates the missing ones, and never changes any.
package manifests

import (
	"context"
	"encoding/json"
	"fmt"
	"path"
	"slices"

	"github.com/siderolabs/talos/pkg/machinery/resources/k8s"
	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"

	"daytwo.talos/internal/base/finding"
	"daytwo.talos/internal/client/talos"
)

// Codes for objects that are not brought up to date.
var (
	LeftAlone = finding.Define("manifest_left_alone", "An object differs from the user's inline or extra manifest, and is left as it is.")
	Foreign   = finding.Define("manifest_foreign", "An object differs from its bootstrap manifest, but another manager owns it, so it is left as it is.")
	Rejected  = finding.Define("manifest_rejected", "Kubernetes would not take an object of a bootstrap manifest.")
	Orphaned  = finding.Define("manifest_orphaned", "An object came from a bootstrap manifest that no longer has it.")
)

// talosController renders Talos's own manifests. Another one loads the user's.
const talosController = "k8s.ManifestController"

// Manifest is one bootstrap manifest, as a control plane node renders it.
type Manifest struct {
	Name string
	// Own is set for Talos's own, as opposed to the user's inline and extra ones.
	Own     bool
	Objects []*unstructured.Unstructured
}

// Read lists a control plane node's manifests. It needs os:admin.
func Read(ctx context.Context, node talos.Node) ([]Manifest, error) {
	listed, err := talos.List[*k8s.Manifest](ctx, node)
	if err != nil {
		return nil, fmt.Errorf("cannot read the bootstrap manifests: %w", err)
	}

	manifests := make([]Manifest, len(listed))

	for i, resource := range listed {
		manifests[i] = Manifest{Name: resource.Metadata().ID(), Own: resource.Metadata().Owner() == talosController}

		for _, item := range resource.TypedSpec().Items {
			// Every number arrives as a float, and a trip through JSON makes integers of them.
			object := &unstructured.Unstructured{}

			text, err := json.Marshal(item.Object)
			if err != nil || object.UnmarshalJSON(text) != nil {
				return nil, fmt.Errorf("the bootstrap manifest %s holds something that is not a Kubernetes object", manifests[i].Name)
			}

			manifests[i].Objects = append(manifests[i].Objects, object)
		}
	}

	return manifests, nil
}

// Name is how findings and options name an object, as in DaemonSet/kube-system/kube-proxy.
func Name(object *unstructured.Unstructured) string {
	return path.Join(object.GetKind(), object.GetNamespace(), object.GetName())
}

// Proxy is the name of kube-proxy's DaemonSet.
const Proxy = "DaemonSet/kube-system/kube-proxy"

// proxyContainer points into Talos's own manifest of kube-proxy, or is nil.
func proxyContainer(manifests []Manifest) map[string]any {
	for _, manifest := range manifests {
		at := slices.IndexFunc(manifest.Objects, func(object *unstructured.Unstructured) bool { return Name(object) == Proxy })
		if !manifest.Own || at < 0 {
			continue
		}

		field, _, _ := unstructured.NestedFieldNoCopy(manifest.Objects[at].Object, "spec", "template", "spec", "containers")
		if containers, _ := field.([]any); len(containers) > 0 {
			container, _ := containers[0].(map[string]any)

			return container
		}
	}

	return nil
}

// ProxyImage is the image in Talos's own manifest of kube-proxy. It is empty if that is turned off.
func ProxyImage(manifests []Manifest) string {
	image, _ := proxyContainer(manifests)["image"].(string)

	return image
}

// ForeseeProxyImage makes the manifests what they will be once the config names that image.
func ForeseeProxyImage(manifests []Manifest, image string) {
	if container := proxyContainer(manifests); container != nil {
		container["image"] = image
	}
}
