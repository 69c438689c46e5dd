package manifests

import (
	"fmt"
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

// Sides are the two texts of a diff. Either object may be nil. Values that may be secrets are hidden, and still show whether they change.
func Sides(before, after *unstructured.Unstructured) (string, string) {
	const hidden = "********"

	old, wanted, oldValues := essence(before), essence(after), map[string]any{}

	replaceSecrets(old, func(id string, value any) string {
		oldValues[id] = value

		return hidden
	})

	replaceSecrets(wanted, func(id string, value any) string {
		if reflect.DeepEqual(value, oldValues[id]) {
			return hidden
		}

		return hidden + " (new)"
	})

	return asYAML(old), asYAML(wanted)
}

// replacer gives the text to show for a value. The id is the same in each version of the object.
type replacer func(id string, value any) string

func replaceSecrets(content map[string]any, replace replacer) {
	if content["kind"] != "Secret" {
		replaceEnvironment(content, replace)

		return
	}

	// Deployment tools keep a copy of the data in an annotation.
	for _, path := range [][]string{{"data"}, {"stringData"}, {"metadata", "annotations"}} {
		field, _, _ := unstructured.NestedFieldNoCopy(content, path...)
		values, _ := field.(map[string]any)

		for key, value := range values {
			values[key] = replace(path[0]+"/"+key, value)
		}
	}
}

// replaceEnvironment finds containers at any depth, since each kind of workload has them elsewhere.
func replaceEnvironment(node any, replace replacer) {
	switch node := node.(type) {
	case []any:
		for _, item := range node {
			replaceEnvironment(item, replace)
		}
	case map[string]any:
		variables, _ := node["env"].([]any)

		for _, item := range variables {
			if variable, _ := item.(map[string]any); variable["value"] != nil {
				variable["value"] = replace(fmt.Sprintf("%v/%v", node["name"], variable["name"]), variable["value"])
			}
		}

		for _, child := range node {
			replaceEnvironment(child, replace)
		}
	}
}

func asYAML(content map[string]any) string {
	if content == nil {
		return ""
	}

	text, _ := yaml.Marshal(content) // It was decoded from JSON.

	return string(text)
}
