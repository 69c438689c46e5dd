package rotation_test

import (
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"daytwo.talos/internal/base/finding"
	"daytwo.talos/internal/config/document"
	"daytwo.talos/internal/config/folder"
	"daytwo.talos/internal/config/generate"
	"daytwo.talos/internal/config/identity"
	"daytwo.talos/internal/config/rotation"
	"daytwo.talos/internal/config/secrets"
)

var (
	both = []rotation.Secret{rotation.KubernetesCA, rotation.TalosCA}
	all  = []rotation.Secret{rotation.BootstrapToken, rotation.EncryptionKey, rotation.KubernetesCA, rotation.ServiceAccountKey, rotation.TalosCA}
)

func begin(t *testing.T, which []rotation.Secret) rotation.Rotation {
	t.Helper()

	from, err := secrets.StandIn()
	require.NoError(t, err)

	r := rotation.Rotation{Secrets: which, From: from}
	r.To, err = r.NewBundle()
	require.NoError(t, err)

	return r
}

func render(t *testing.T, talos, role string, bundle *secrets.Bundle) *document.Config {
	t.Helper()

	dir := t.TempDir()
	description := "{format: 1, name: lab, endpoint: 'https://127.0.0.1:6443', kubernetes: v1.31.0, talos: " + talos + ", contract: " + talos[:strings.LastIndex(talos, ".")] +
		", defaults: {disk: /dev/sda}, nodes: {controlplane: {address: 127.0.0.1, role: controlplane}, worker: {address: 127.0.0.2, role: worker}}}"
	if talos == "v1.14.0" {
		description = strings.Replace(description, "v1.31.0", "v1.35.0", 1)
	}

	require.NoError(t, os.WriteFile(filepath.Join(dir, "cluster.yaml"), []byte(description), 0o600))

	described, err := folder.Load(folder.Source{Dir: dir})
	require.NoError(t, err)

	generator, err := generate.New(described, bundle)
	require.NoError(t, err)

	config, _, err := generator.RenderChecked(described.Nodes[slices.IndexFunc(described.Nodes, func(node folder.Node) bool { return node.Name == role })])
	require.NoError(t, err)

	return config
}

func TestEachSecretIsRenewedAlone(t *testing.T) {
	for _, secret := range append([]rotation.Secret{rotation.MachineToken}, all...) {
		r := begin(t, []rotation.Secret{secret})
		assert.Equal(t, r.Secrets, rotation.Between(r.From, r.To).Secrets)
		assert.LessOrEqual(t, len(r.From.Differences(r.To)), 2, secret)
	}
}

func TestThePassesLeadToWhatTheNewBundleRenders(t *testing.T) {
	for talos, which := range map[string][]rotation.Secret{"v1.8.3": both, "v1.12.6": both, "v1.14.0": all} {
		r := begin(t, which)

		for _, role := range []string{"controlplane", "worker"} {
			t.Run(talos+" "+role, func(t *testing.T) {
				config := render(t, talos, role, r.From)
				require.Empty(t, r.Check("node", config))
				require.Equal(t, rotation.NotBegun, r.Reached(config))
				require.Equal(t, rotation.NotBegun, rotation.Rotation{Secrets: which, From: r.From}.Reached(config), "before there are new values")

				for pass := rotation.Accept; pass <= rotation.Drop; pass++ {
					edited, err := r.Edit(config, pass)
					require.NoError(t, err)
					require.Equal(t, pass, r.Reached(edited))
					require.Empty(t, r.Check("node", edited))

					again, err := r.Edit(edited, rotation.Accept)
					require.NoError(t, err)
					require.True(t, document.Equal(edited, again), "a pass is never taken back")

					config = edited
				}

				assert.Empty(t, document.Diff(config, render(t, talos, role, r.To)))
			})
		}
	}
}

func TestWhatIsRefused(t *testing.T) {
	r, other := begin(t, both), begin(t, both)
	old := render(t, "v1.12.6", "controlplane", r.From)

	interrupted, err := rotation.Rotation{Secrets: both, From: r.From, To: other.To}.Edit(old, rotation.Accept)
	require.NoError(t, err)

	for name, c := range map[string]struct {
		secret rotation.Secret
		config *document.Config
		code   finding.Code
	}{
		"etcd's CA":                    {rotation.EtcdCA, render(t, "v1.14.0", "controlplane", r.From), rotation.NoOverlap},
		"one service account key":      {rotation.ServiceAccountKey, old, rotation.NoOverlap},
		"one encryption key":           {rotation.EncryptionKey, old, rotation.NoOverlap},
		"another cluster":              {rotation.TalosCA, render(t, "v1.12.6", "worker", other.From), identity.Foreign},
		"the CA of another's rotation": {rotation.TalosCA, interrupted, secrets.Rotating},
	} {
		findings := rotation.Rotation{Secrets: []rotation.Secret{c.secret}, From: r.From, To: r.To}.Check("node", c.config)
		require.Len(t, findings, 1, name)
		assert.Equal(t, c.code, findings[0].Code, name)
	}

	done, err := r.Edit(interrupted, rotation.Drop)
	require.NoError(t, err)
	assert.Equal(t, []string{identity.PEM(string(r.To.Certs.OS.Crt)), identity.PEM(string(other.To.Certs.OS.Crt))}, identity.TalosCA.Trusted(done), "an accepted stranger stays")
}
