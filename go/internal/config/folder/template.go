package folder

import (
	"bytes"
	"errors"
	"maps"
	"slices"
	"strings"
	"sync"
	"text/template"

	sprig "github.com/go-task/slim-sprig/v3"

	"daytwo.talos/internal/base/text"
	"daytwo.talos/internal/config/document"
	"daytwo.talos/internal/config/patch"
)

// templateData has the names that topf gives its templates, so that those are read as they are.
type templateData struct {
	ClusterName, ClusterEndpoint, KubernetesVersion, TalosVersion, SchematicID string

	Data map[string]any
	Node templateNode
}

type templateNode struct {
	Host, Role, IP, Pool string

	Data map[string]any
}

// templateFunctions are sprig's, without those whose result depends on the time, the environment or chance.
var templateFunctions = sync.OnceValue(func() template.FuncMap {
	functions := sprig.HermeticTxtFuncMap()

	for _, impure := range []string{"ago", "randInt", "toDate", "mustToDate", "durationRound", "values", "set", "unset"} {
		delete(functions, impure)
	}

	functions["keys"] = func(mapping map[string]any) []string { return slices.Sorted(maps.Keys(mapping)) }

	return functions
})

func parseTemplate(source document.Source) (*template.Template, error) {
	decoded, err := text.Decode(source.Data, text.MachineConfig)
	if err != nil {
		return nil, source.Errorf(0, "%v", err)
	}

	parsed, err := template.New(source.Name).Funcs(templateFunctions()).Option("missingkey=error").Parse(string(decoded))
	if err != nil && strings.Contains(err.Error(), "not defined") {
		return nil, source.Errorf(0, "%v. Rendering is pure, so no function reads the environment or the clock. Put the value under data", err)
	} else if err != nil {
		return nil, source.Errorf(0, "%v", err)
	}

	return parsed, nil
}

func (r *patchReader) execute(parsed *template.Template, node Node) (patch.Patch, error) {
	if err := r.count(0); err != nil {
		return patch.Patch{}, err
	}

	data := templateData{
		ClusterName: r.d.Name, ClusterEndpoint: r.d.Endpoint, SchematicID: node.SchematicID(), Data: r.d.data,
		KubernetesVersion: strings.TrimPrefix(r.d.Kubernetes.String(), "v"), TalosVersion: strings.TrimPrefix(node.Talos.String(), "v"),
		Node: templateNode{Host: node.Name, Role: node.Levels()[1], IP: node.Address, Pool: node.Pool, Data: r.d.nodes[node.Name].data},
	}

	var made boundedBuffer

	source := document.Source{Name: parsed.Name() + ", as rendered for " + node.Name}
	if err := parsed.Execute(&made, data); err != nil {
		return patch.Patch{}, source.Errorf(0, "%v", err)
	}

	source.Data = made.text.Bytes()
	loaded, err := loadPatch(source)

	return loaded, errors.Join(err, r.count(len(source.Data)))
}

type boundedBuffer struct{ text bytes.Buffer }

func (b *boundedBuffer) Write(more []byte) (int, error) {
	if err := text.MachineConfig.Check(int64(b.text.Len() + len(more))); err != nil {
		return 0, err
	}

	return b.text.Write(more)
}
