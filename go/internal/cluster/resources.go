package cluster

import (
	"bytes"
	"cmp"
	"context"
	"encoding/json"
	"fmt"

	"github.com/cosi-project/runtime/pkg/resource"
	"github.com/cosi-project/runtime/pkg/resource/meta"
	configres "github.com/siderolabs/talos/pkg/machinery/resources/config"
	"go.yaml.in/yaml/v4"
	sigsyaml "sigs.k8s.io/yaml"

	"daytwo.talos/internal/client/talos"
	"daytwo.talos/internal/config/document"
)

// Resource is one of a node's resources, in the form of `talosctl get -o json`.
type Resource struct {
	Node     string         `json:"node" yaml:"node" doc:"The address of the node."`
	Metadata map[string]any `json:"metadata" yaml:"metadata" doc:"Its C(namespace), C(type), C(id), C(version), C(owner), C(phase) and times."`
	Spec     any            `json:"spec" yaml:"spec" doc:"What it holds. That of a sensitive kind is masked whole, unless it was asked for."`
}

// Resources reads all of a kind from a node. An empty namespace is the kind's own.
func Resources(ctx context.Context, node talos.Node, kind meta.ResourceDefinitionSpec, namespace string, showSecrets bool) ([]Resource, error) {
	items, err := node.ListRaw(ctx, cmp.Or(namespace, kind.DefaultNamespace), kind.Type)
	if err != nil {
		return nil, err
	}

	resources := make([]Resource, len(items))

	for i, item := range items {
		resources[i] = Resource{Node: node.Address(), Spec: document.Mask}

		err := recode(item.Metadata(), &resources[i].Metadata)
		if err == nil && (showSecrets || kind.Sensitivity != meta.Sensitive) {
			resources[i].Spec, err = specOf(item)
		}

		// The parser's words may quote a secret.
		if err != nil {
			return nil, fmt.Errorf("%s sent the %s %q in a form that cannot be read", node.Address(), kind.DisplayType, item.Metadata().ID())
		}
	}

	return resources, nil
}

// specOf gives a machine config as text on every version: before 1.12 its documents do not make one YAML value.
func specOf(item resource.Resource) (spec any, err error) {
	if item.Metadata().Type() == configres.MachineConfigType {
		text, err := talos.ConfigText(item)

		return string(text), err
	}

	err = recode(item.Spec(), &spec)

	return spec, err
}

func recode(from, into any) error {
	text, err := yaml.Marshal(from)
	if err == nil {
		text, err = sigsyaml.YAMLToJSON(text)
	}

	if err != nil {
		return err
	}

	decoder := json.NewDecoder(bytes.NewReader(text))
	decoder.UseNumber()

	return decoder.Decode(into)
}
