package folder

import (
	"encoding/json"
	"maps"
)

// SchemaPath is where the collection ships the JSON Schema of cluster.yaml.
const SchemaPath = "schemas/cluster.schema.json"

type schema map[string]any

var (
	textSchema    = schema{"type": "string"}
	scalarSchema  = schema{"type": []string{"string", "number", "boolean", "null"}}
	versionSchema = schema{"type": "string", "pattern": `^v?\d+\.\d+\.\d+`}
	roleSchema    = schema{"enum": []string{"controlplane", "control-plane", "worker"}}
	diskSchema    = anyOf(schema{"type": "string", "pattern": "^/dev/"}, objectOf(selectorKeys))
	nodesSchema   = anyOf(mapOf(anyOf(definition("node"), textSchema)), listOf(definition("node")))
)

func definition(name string) schema { return schema{"$ref": "#/definitions/" + name} }
func listOf(item schema) schema     { return schema{"type": "array", "items": item} }
func mapOf(item schema) schema      { return schema{"type": "object", "additionalProperties": item} }
func anyOf(forms ...schema) schema  { return schema{"anyOf": forms} }

func objectOf[T any](keys []key[T]) schema {
	properties := schema{}

	for _, k := range keys {
		property := schema{"description": k.doc}
		maps.Copy(property, k.schema)
		properties[k.name] = property
	}

	return schema{"type": []string{"object", "null"}, "additionalProperties": false, "properties": properties}
}

// Schema is the JSON Schema of cluster.yaml, for editors. It requires no key, since a variable may supply any.
func Schema() []byte {
	root := objectOf(descriptionKeys)
	root["$schema"], root["title"] = "http://json-schema.org/draft-07/schema#", "cluster.yaml of daytwo.talos"
	root["definitions"] = schema{"defaults": objectOf(settingKeys), "pool": objectOf(poolKeys), "node": objectOf(nodeKeys)}

	encoded, err := json.MarshalIndent(root, "", "  ")
	if err != nil {
		panic(err) // It holds only text, lists and maps.
	}

	return append(encoded, '\n')
}
