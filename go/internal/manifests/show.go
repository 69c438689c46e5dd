package manifests

import (
	"reflect"

	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"
	"sigs.k8s.io/yaml"
)

// essence is an object without what the server keeps about it. Nil stays nil.
func essence(object *unstructured.Unstructured) map[string]any {
	if object == nil {
		return nil
	}

	content := object.DeepCopy().Object
	delete(content, "status")

	for _, field := range []string{"managedFields", "resourceVersion", "generation", "uid", "creationTimestamp"} {
		unstructured.RemoveNestedField(content, "metadata", field)
	}

	// The first of these repeats the whole object, a Secret's data included.
	for _, annotation := range []string{"kubectl.kubernetes.io/last-applied-configuration", "deprecated.daemonset.template.generation", "deployment.kubernetes.io/revision"} {
		unstructured.RemoveNestedField(content, "metadata", "annotations", annotation)
	}

	if annotations, _, _ := unstructured.NestedMap(content, "metadata", "annotations"); len(annotations) == 0 {
		unstructured.RemoveNestedField(content, "metadata", "annotations")
	}

	return content
}

func same(a, b *unstructured.Unstructured) bool { return reflect.DeepEqual(essence(a), essence(b)) }

// Sides are the two texts of a diff. Either object may be nil. A Secret's values are hidden, and still show whether they change.
func Sides(before, after *unstructured.Unstructured) (string, string) {
	old, wanted := essence(before), essence(after)

	if old["kind"] == "Secret" || wanted["kind"] == "Secret" {
		for _, field := range []string{"data", "stringData"} {
			oldData, _ := old[field].(map[string]any)
			wantedData, _ := wanted[field].(map[string]any)

			for key, value := range wantedData {
				if wantedData[key] = "********"; !reflect.DeepEqual(value, oldData[key]) {
					wantedData[key] = "******** (new)"
				}
			}

			for key := range oldData {
				oldData[key] = "********"
			}
		}
	}

	return asYAML(old), asYAML(wanted)
}

func asYAML(content map[string]any) string {
	if content == nil {
		return ""
	}

	text, _ := yaml.Marshal(content) // It was decoded from JSON.

	return string(text)
}
