package upgrade_test

import (
	"fmt"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"daytwo.talos/internal/base/finding"
	"daytwo.talos/internal/base/version"
	"daytwo.talos/internal/cluster"
	"daytwo.talos/internal/cluster/image"
	"daytwo.talos/internal/ops/upgrade"
)

var (
	v        = version.MustParse
	mine     = strings.Repeat("a", 64)
	other    = strings.Repeat("b", 64)
	expanded = strings.NewReplacer("MINE", mine, "OTHER", other, "EMPTY", image.EmptySchematic, "PUBLIC", "factory.talos.dev")
)

func installer(reference string) image.Installer {
	parsed, _ := image.ParseInstaller(expanded.Replace(reference))

	return parsed
}

func verdicts(findings []finding.Finding) string {
	var words []string
	for _, found := range findings {
		words = append(words, fmt.Sprintf("%s %s", found.Severity, found.Code))
	}

	return strings.Join(words, ", ")
}

func TestDerive(t *testing.T) {
	type machine = upgrade.Machine

	for name, c := range map[string]struct {
		machine machine
		want    string
	}{
		"a plain node keeps the generic installer":    {machine{}, "ghcr.io/siderolabs/installer:v1.13.9"},
		"until that is no longer published":           {machine{}, "PUBLIC/metal-installer/EMPTY:v1.14.0"},
		"a mirror of it is kept":                      {machine{Configured: installer("r.example:5000/siderolabs/installer:v1")}, "r.example:5000/siderolabs/installer:v1.9.6"},
		"a custom image is kept, less its digest":     {machine{Configured: installer("r.example/os:v1@sha256:MINE")}, "r.example/os:v1.14.0"},
		"a schematic only in the config is not taken": {machine{Configured: installer("PUBLIC/installer/OTHER:v1")}, "ghcr.io/siderolabs/installer:v1.9.6"},
		"the running schematic beats the config's":    {machine{Schematic: mine, Configured: installer("PUBLIC/metal-installer/OTHER:v1")}, "PUBLIC/metal-installer/MINE:v1.9.6"},
		"Secure Boot and the platform are kept":       {machine{Schematic: mine, Platform: "aws", SecureBoot: true}, "PUBLIC/aws-installer-secureboot/MINE:v1.9.6"},
		"Equinix Metal goes by a name in lower case":  {machine{Schematic: mine, Platform: "equinixMetal"}, "PUBLIC/packet-installer/MINE:v1.11.6"},
		"the factory that built the image is kept":    {machine{Schematic: mine, Factory: "f.example"}, "f.example/metal-installer/MINE:v1.9.6"},
		"a mirror in the config beats that factory":   {machine{Schematic: mine, Factory: "f.example", Configured: installer("r.example/f/installer/MINE:v1")}, "r.example/f/installer/MINE:v1.11.6"},
		"the older name would turn a cloud to metal":  {machine{Schematic: mine, Platform: "aws", Configured: installer("PUBLIC/installer/MINE:v1")}, "PUBLIC/aws-installer/MINE:v1.10.9"},
	} {
		t.Run(name, func(t *testing.T) {
			want := installer(c.want)
			assert.Equal(t, want, upgrade.Derive(c.machine, v(want.Tag), "", ""))
		})
	}

	assert.Equal(t, installer("r.example/metal-installer/OTHER:v1.9.6"), upgrade.Derive(machine{Schematic: mine}, v("1.9.6"), other, "r.example"))
}

func TestCheckInstaller(t *testing.T) {
	extended := upgrade.Machine{Schematic: mine, Extensions: []string{"zfs"}}

	for name, c := range map[string]struct {
		machine     upgrade.Machine
		image, want string
	}{
		"its own schematic is fine":                  {extended, "PUBLIC/installer/MINE:v1.9.6", ""},
		"the generic installer drops extensions":     {extended, "ghcr.io/siderolabs/installer:v1.9.6", "blocker extensions_lost"},
		"so does the empty schematic":                {extended, "PUBLIC/installer/EMPTY:v1.9.6", "blocker extensions_lost"},
		"a schematic without extensions counts too":  {upgrade.Machine{Schematic: mine}, "ghcr.io/siderolabs/installer:v1.9.6", "blocker extensions_lost"},
		"a plain node has nothing to lose":           {upgrade.Machine{Schematic: image.EmptySchematic}, "ghcr.io/siderolabs/installer:v1.9.6", ""},
		"another schematic is a choice":              {extended, "PUBLIC/installer/OTHER:v1.9.6", "warning schematic_changed"},
		"a custom image cannot be judged":            {extended, "r.example/os:v1.9.6", "warning custom_image"},
		"Secure Boot needs a signed image":           {upgrade.Machine{SecureBoot: true}, "PUBLIC/installer/EMPTY:v1.9.6", "blocker secure_boot_mismatch"},
		"a cloud node must not get the metal image":  {upgrade.Machine{Platform: "aws"}, "PUBLIC/installer/EMPTY:v1.10.0", "blocker platform_mismatch"},
		"which packet is not, on Equinix Metal":      {upgrade.Machine{Platform: "equinixMetal"}, "PUBLIC/packet-installer/EMPTY:v1.10.0", ""},
		"a container cannot be upgraded":             {upgrade.Machine{Platform: "container"}, "ghcr.io/siderolabs/installer:v1.9.6", "blocker unsupported_path"},
		"the generic installer ends with Talos 1.13": {upgrade.Machine{}, "ghcr.io/siderolabs/installer:v1.14.0", "blocker image_unavailable"},
	} {
		t.Run(name, func(t *testing.T) {
			given := installer(c.image)
			assert.Equal(t, c.want, verdicts(upgrade.CheckInstaller(c.machine, given, v(given.Tag))))
		})
	}
}

func TestCheckPath(t *testing.T) {
	accepting := finding.Policy{Accept: []string{"unsupported_path", "downgrade"}}

	for to, want := range map[string]string{
		"1.10.5": "", "1.11.0": "", "1.10.4": "warning downgrade", "1.9.6": "warning downgrade", "1.12.0": "warning unsupported_path",
		"1.13.0": "blocker unsupported_path", "1.8.4": "blocker unsupported_path", "2.10.0": "blocker unsupported_path",
	} {
		found := upgrade.CheckPath("w1", v("1.10.5"), v(to))

		assert.Len(t, finding.Blockers(found), len(found), to)
		assert.Equal(t, want, verdicts(accepting.Apply(found)), to)
	}
}

func TestCheckRelease(t *testing.T) {
	running := []cluster.Component{{Name: "kube-apiserver", Node: "cp1", Version: v("1.32.0")}, {Name: "kubelet", Node: "w1", Version: v("1.30.2")}}

	assert.Empty(t, upgrade.CheckRelease(v("1.12.6"), running))
	assert.Contains(t, finding.Describe(upgrade.CheckRelease(v("1.13.0"), running)), "the kubelet of w1 runs v1.30.2.\n    Upgrade Kubernetes to 1.31")
	assert.Contains(t, finding.Describe(upgrade.CheckRelease(v("1.8.4"), running)), "Choose a newer Talos")
	assert.Equal(t, "warning unknown_version, warning kubernetes_incompatible", verdicts(upgrade.CheckRelease(v("1.16.0"), running)))
}

func TestGoal(t *testing.T) {
	for want, request := range map[string]upgrade.Request{
		"version is needed":       {Image: "r.example/os:latest"},
		"is not of version":       {Version: v("1.9.6"), Images: map[string]string{"w1": "r.example/os:v1.9.5"}},
		"not an image reference":  {Image: "https://r.example/os:v1.9.6"},
		"64 hexadecimal digits":   {Version: v("1.9.6"), Schematic: "abc"},
		"excludes schematic":      {Image: "r.example/os:v1.9.6", Schematic: mine},
		"is not a registry such ": {Version: v("1.9.6"), Factory: "a b"},
	} {
		_, err := request.Goal()
		require.ErrorContains(t, err, want)
	}

	goal, err := upgrade.Request{Image: "r.example/os:v1.11.6-zfs", Via: []version.Version{v("1.9.1")}}.Goal()
	require.NoError(t, err)

	hops, _ := goal.Hops(v("1.8.3"))
	assert.Equal(t, "[v1.9.1 v1.10.9 v1.11.6]", fmt.Sprint(hops))
	assert.Equal(t, "r.example/os:v1.11.6-zfs", goal.Installer(upgrade.Machine{}, v("1.11.6")).String())
	assert.Equal(t, "r.example/os:v1.9.1-zfs", goal.Installer(upgrade.Machine{}, v("1.9.1")).String())

	goal, err = upgrade.Request{Version: v("1.16.0")}.Goal()
	require.NoError(t, err)

	_, refused := goal.Hops(v("1.13.9"))
	assert.Contains(t, finding.Describe(refused), "via: [v1.14.0]")
}

func FuzzParseInstaller(f *testing.F) {
	for _, seed := range []string{"ghcr.io/siderolabs/installer:v1.9.6", "[::1]:5000/aws-installer-secureboot/" + mine + ":v1@sha256:" + other, "a/b:", ":/@"} {
		f.Add(seed)
	}

	f.Fuzz(func(t *testing.T, reference string) {
		parsed, err := image.ParseInstaller(reference)
		if err != nil {
			return
		}

		require.Equal(t, reference, parsed.String())

		derived := upgrade.Derive(upgrade.Machine{Schematic: mine, Configured: parsed}, v("1.9.6"), "", "")
		require.Equal(t, mine, installer(derived.String()).Schematic, "whatever the config names, the running schematic is kept")
	})
}

func TestEachLegGetsAnInstallerOfItsOwnVersion(t *testing.T) {
	const repository = "registry.example:5000/installer"

	digest := "@sha256:" + mine

	for _, c := range []struct{ given, goal, onTheWay, atTheGoal string }{
		{"", "1.13.0", ":v1.12.6", ""},
		{":v1.13.0", "1.13.0", ":v1.12.6", ":v1.13.0"},
		{":v1.11.0", "1.13.0", ":v1.12.6", ":v1.13.0"},
		{":v1.13.0-rc.1", "1.13.0-rc.1", ":v1.12.6", ":v1.13.0-rc.1"},
		{":v1.13.0-nvidia", "1.13.0", ":v1.12.6-nvidia", ":v1.13.0-nvidia"},
		{":v1.13.0" + digest, "1.13.0", ":v1.12.6", ":v1.13.0" + digest},
		{":latest", "1.13.0", ":v1.12.6", ":latest"},
	} {
		for release, want := range map[string]string{"1.12.6": c.onTheWay, c.goal: c.atTheGoal} {
			image, err := upgrade.ForLeg(repository+c.given, v(release), v(c.goal))
			require.NoError(t, err)
			assert.Equal(t, repository+want, image)

			_, err = upgrade.Request{Version: v(release), Image: image}.Goal()
			assert.NoError(t, err)
		}
	}

	for _, bad := range []string{"not an image", repository + ":v1.11.0" + digest} {
		_, err := upgrade.ForLeg(bad, v("1.12.6"), v("1.13.0"))
		assert.Equal(t, finding.InvalidArgument, finding.Reason(err), bad)
	}
}
