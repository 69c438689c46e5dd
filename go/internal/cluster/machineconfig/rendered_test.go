package machineconfig_test

import (
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"daytwo.talos/internal/base/version"
	"daytwo.talos/internal/cluster/machineconfig"
	"daytwo.talos/internal/config/configtest"
	"daytwo.talos/internal/config/images"
)

func TestCompareRendered(t *testing.T) {
	const kubelet = "ghcr.io/siderolabs/kubelet:"

	image := func(name string) string { return "kubelet: {image: '" + name + "'}" }
	current := image(kubelet + "v1.34.3")

	for name, c := range map[string]struct {
		live, rendered, running, wanted string
		want                            machineconfig.Comparison
	}{
		"the same config needs nothing": {live: current, rendered: current, wanted: kubelet + "v1.34.3"},
		"another install image is no reason": {
			live: current + ", install: {image: 'old:v1'}", rendered: current + ", install: {image: 'new:v2'}", wanted: kubelet + "v1.34.3",
		},
		"nor is a missing one": {live: current, rendered: current + ", install: {image: 'new:v2'}", wanted: kubelet + "v1.34.3"},
		"any other setting is": {
			live: current, rendered: current + ", sysctls: {a: b}", wanted: kubelet + "v1.34.3", want: machineconfig.Comparison{Differs: true},
		},
		"an older Kubernetes is kept for its upgrade, digest and all": {
			live: image(kubelet + "v1.33.0@sha256:00"), rendered: current, wanted: kubelet + "v1.33.0@sha256:00", want: machineconfig.Comparison{Behind: true},
		},
		"a mirror is a change of config, at the version that runs": {
			live: image(kubelet + "v1.33.0"), rendered: image("mirror/kubelet:v1.34.3"), wanted: "mirror/kubelet:v1.33.0",
			want: machineconfig.Comparison{Differs: true, Behind: true},
		},
		"Talos's own choice is left alone": {live: "token: ''", rendered: current, running: "1.34.3", want: machineconfig.Comparison{Unpinned: true}},
		"and is behind if it is another": {
			live: "token: ''", rendered: current, running: "1.33.0", want: machineconfig.Comparison{Unpinned: true, Behind: true},
		},
		"a patch that names another version is a change of config": {
			live: current, rendered: image(kubelet + "v1.33.0"), wanted: kubelet + "v1.33.0",
			want: machineconfig.Comparison{Differs: true, Overridden: []string{"machine.kubelet.image"}},
		},
	} {
		t.Run(name, func(t *testing.T) {
			worker := func(fields string) string { return "version: v1alpha1\nmachine: {type: worker, " + fields + "}" }

			got, err := machineconfig.CompareRendered(
				configtest.Load(t, worker(c.live)), configtest.Load(t, worker(c.rendered)), version.MustParse("1.34.3"), version.Of(c.running))
			require.NoError(t, err)
			assert.Equal(t, c.wanted, images.Kubelet.Get(got.Wanted))

			got.Wanted = nil
			assert.Equal(t, c.want, got)
		})
	}
}
