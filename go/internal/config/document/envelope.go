package document

import "go.yaml.in/yaml/v3"

// isEnvelope recognises a resource as `talosctl get` prints it.
func isEnvelope(root *yaml.Node) bool {
	return Child(root, "kind") == nil && Scalar(root, "metadata", "type") != "" && Child(root, "spec") != nil
}

// unwrap takes the active config out of the resources that talosctl printed.
// The spec is text from Talos 1.12. Before that it is the first document, and
// the others may follow the envelope.
func unwrap(source Source, roots []*yaml.Node) (*Config, error) {
	var (
		chosen    *yaml.Node
		following []*yaml.Node
		inChosen  bool
	)

	for _, root := range roots {
		switch id := Scalar(root, "metadata", "id"); {
		case !isEnvelope(root):
			if inChosen {
				following = append(following, root)
			} else if root == roots[0] {
				return nil, source.Errorf(root.Line, "a document comes before the resource that holds the config")
			}
		case Scalar(root, "metadata", "type") != "MachineConfigs.config.talos.dev":
			return nil, source.Errorf(root.Line, "this resource is not a machine config")
		case id == V1Alpha1 && chosen != nil:
			return nil, source.Errorf(root.Line, "holds the configs of several nodes; save one node to a file")
		case id == V1Alpha1, len(roots) == 1:
			chosen, inChosen = root, true
		default:
			inChosen = false
		}
	}

	if chosen == nil {
		return nil, source.Errorf(0, "holds no resource with the id v1alpha1, which is the active config")
	}

	spec := Child(chosen, "spec")
	if spec.Kind != yaml.ScalarNode {
		return assemble(source, append([]*yaml.Node{spec}, following...), false)
	}

	inner := Source{Name: "the spec in " + source.Name, Data: []byte(spec.Value)}

	documents, plain, err := inner.parse()
	if err != nil {
		return nil, err
	}

	return assemble(inner, append(documents, following...), plain && len(following) == 0)
}
