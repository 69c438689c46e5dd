package secrets

import (
	"fmt"
	"slices"
	"strings"
	"time"

	"github.com/siderolabs/talos/pkg/machinery/config"
	machinery "github.com/siderolabs/talos/pkg/machinery/config/generate/secrets"
)

// The values that can be made anew, by their paths in the bundle.
const (
	TalosCA           = talosCA
	KubernetesCA      = kubernetesCA
	EtcdCA            = etcdCA
	BootstrapToken    = bootstrapToken
	MachineToken      = trustdToken
	ServiceAccountKey = serviceAccountKey
	EncryptionKey     = secretboxKey
)

// Within reports whether a path of a bundle is the other, or a part of it.
func Within(path, other string) bool { return strings.HasPrefix(path+".", other+".") }

// Renewed is a copy of the bundle with new values at these paths.
func (b *Bundle) Renewed(paths []string) (*Bundle, error) {
	// That contract differs only in its service account key, which takes no time to find.
	contract := config.TalosVersion1_6
	if slices.Contains(paths, ServiceAccountKey) {
		contract = config.TalosVersionCurrent
	}

	made, err := machinery.NewBundle(machinery.NewFixedClock(time.Now().Add(-clockSkew)), contract)
	if err != nil {
		return nil, fmt.Errorf("cannot make the secrets: %w", err)
	}

	renewed, kept, fresh := Empty(), b.fields(), (&Bundle{made}).fields()

	for i, f := range renewed.fields() {
		source := kept[i]
		if slices.ContainsFunc(paths, func(path string) bool { return Within(f.path, path) }) {
			source = fresh[i]
		}

		f.set(source.String())
	}

	return renewed, nil
}
