// Package generate renders a cluster folder as machine configs. The same folder and secrets always give the same bytes.
package generate

import (
	"fmt"
	"strings"

	"github.com/siderolabs/talos/pkg/machinery/config"
	"github.com/siderolabs/talos/pkg/machinery/config/encoder"
	machinery "github.com/siderolabs/talos/pkg/machinery/config/generate"
	"github.com/siderolabs/talos/pkg/machinery/config/machine"

	"daytwo.talos/internal/base/finding"
	"daytwo.talos/internal/config/document"
	"daytwo.talos/internal/config/folder"
	"daytwo.talos/internal/config/patch"
	"daytwo.talos/internal/config/secrets"
)

// machineryContract is the newest form that machinery generates. Asked for a newer one, it silently gives this.
const machineryContract = 13

// Generator renders the nodes of one folder. It is safe for concurrent use.
type Generator struct {
	folder               *folder.Folder
	controlPlane, worker *document.Config
}

// New generates what all nodes of each role share.
func New(f *folder.Folder, bundle *secrets.Bundle) (*Generator, error) {
	if bundle == nil {
		// Machinery would make secrets up.
		return nil, finding.Failf(finding.InvalidArgument, "there are no secrets to render with")
	}

	input, err := machinery.NewInput(f.Name, f.Endpoint, strings.TrimPrefix(f.Kubernetes.String(), "v"), machinery.WithSecretsBundle(bundle.Bundle),
		machinery.WithVersionContract(&config.VersionContract{Major: 1, Minor: min(f.Contract.Minor, machineryContract)}))
	if err != nil {
		return nil, fmt.Errorf("generating the configs: %w", err)
	}

	g := &Generator{folder: f}

	if g.controlPlane, err = g.base(input, machine.TypeControlPlane, bundle); err == nil {
		g.worker, err = g.base(input, machine.TypeWorker, bundle)
	}

	if err != nil {
		return nil, fmt.Errorf("generating the configs: %w", err)
	}

	return g, nil
}

func (g *Generator) base(input *machinery.Input, role machine.Type, bundle *secrets.Bundle) (*document.Config, error) {
	made, err := input.Config(role)
	if err != nil {
		return nil, err
	}

	text, err := made.EncodeBytes(encoder.WithComments(encoder.CommentsDisabled))
	if err != nil {
		return nil, err
	}

	roots, err := document.Source{Name: "the generated config", Data: text}.Parse()
	if err != nil {
		return nil, err
	}

	// Machinery writes one of the two keys, by the contract. Without the other, Secrets that it encrypted could not be read.
	for _, key := range [][2]string{
		{"aescbcEncryptionSecret", bundle.Secrets.AESCBCEncryptionSecret}, {"secretboxEncryptionSecret", bundle.Secrets.SecretboxEncryptionSecret},
	} {
		if role == machine.TypeControlPlane && key[1] != "" {
			put(roots[0], "cluster."+key[0], document.Text(key[1]))
		}
	}

	if g.folder.Contract.Minor > machineryContract {
		roots = split(roots[0], role == machine.TypeControlPlane)
	}

	return document.New(roots...), nil
}

// Render gives a node its disk, installer, labels and taints, then its patches, and then its name unless they set one.
func (g *Generator) Render(node folder.Node) (patch.Result, error) {
	unpatched, err := g.Unpatched(node)
	if err != nil {
		return patch.Result{}, err
	}

	patched, err := patch.Apply(unpatched, node.Patches)
	if err != nil {
		return patch.Result{}, fmt.Errorf("%w (in the config of %s)", err, node.Name)
	}

	return patch.Result{Config: g.Finish(node, patched.Config), Ignored: patched.Ignored}, nil
}
