package version_test

import (
	"fmt"
	"testing"

	"github.com/siderolabs/talos/pkg/machinery/api/machine"
	"github.com/siderolabs/talos/pkg/machinery/compatibility"
	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"daytwo.talos/internal/base/version"
)

func TestParse(t *testing.T) {
	for text, want := range map[string]string{"1.9.6": "v1.9.6", "v1.14.0-rc.1": "v1.14.0-rc.1", "v1.30.1+k3s1": "v1.30.1"} {
		assert.Equal(t, want, version.MustParse(text).String())
	}

	assert.Equal(t, version.MustParse("1.9.6"), version.MustParse(" v1.9.6\n"))

	for _, text := range []string{"", "1.10", "latest", "1.9.6.1", "v0.0.0", "1.99999999999.0"} {
		_, err := version.Parse(text)
		assert.ErrorContains(t, err, "such as v1.9.6", text)
	}
}

func TestOrder(t *testing.T) {
	ordered := []version.Version{{}, version.MustParse("1.9.6"), version.MustParse("1.10.0-rc.2"), version.MustParse("1.10.0-rc.10"), version.MustParse("1.10.0")}

	for i := 1; i < len(ordered); i++ {
		assert.Negative(t, ordered[i-1].Compare(ordered[i]))
	}
}

func TestSupportAgreesWithTalosWhereItsLibraryKnowsTheVersion(t *testing.T) {
	for minor := version.OldestTalosMinor; minor <= 12; minor++ {
		tag := fmt.Sprintf("v1.%d.0", minor)

		talos, err := compatibility.ParseTalosVersion(&machine.VersionInfo{Tag: tag})
		require.NoError(t, err)

		for kubernetesMinor := 24; kubernetesMinor <= 38; kubernetesMinor++ {
			text := fmt.Sprintf("1.%d.1", kubernetesMinor)

			kubernetes, err := compatibility.ParseKubernetesVersion(text)
			require.NoError(t, err)
			assert.Equal(t, kubernetes.SupportedWith(talos) == nil, version.Supports(version.MustParse(tag), version.MustParse(text)), "%s with %s", tag, text)
		}
	}
}

func TestSplitImage(t *testing.T) {
	for reference, want := range map[string]version.Image{
		"registry.example:5000/kubelet":        {Repository: "registry.example:5000/kubelet"},
		"registry.example:5000/kubelet:v1-fat": {Repository: "registry.example:5000/kubelet", Tag: "v1-fat"},
		"kubelet:v1@sha256:ab":                 {Repository: "kubelet", Tag: "v1", Digest: "sha256:ab"},
	} {
		assert.Equal(t, want, version.SplitImage(reference))
		assert.Equal(t, reference, want.String())
	}

	assert.Equal(t, "v1.30.0", version.OfImage("kubelet:v1.30.0-fat").String())
}

func TestAVersionIsReadAsPeopleTypeIt(t *testing.T) {
	for _, typed := range []string{"V1.9.6", " 1.9.6\r\n", `"v1.9.6"`, "'V1.9.6' "} {
		assert.Equal(t, "v1.9.6", version.MustParse(typed).String(), typed)
	}
}
