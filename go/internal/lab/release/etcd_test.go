package release_test

import (
	"testing"

	"github.com/stretchr/testify/assert"

	"daytwo.talos/internal/lab/member"
	"daytwo.talos/internal/lab/release"
)

func TestEtcdFollowsTheTalosRelease(t *testing.T) {
	for talos, etcd := range map[release.Version]string{
		release.At(8, 3): "3.5.16", release.At(9, 0): "3.5.17", release.At(10, 8): "3.5.21", release.At(10, 9): "3.5.26",
		release.At(11, 6): "3.6.5", release.At(12, 11): "3.6.11", release.At(13, 0): "3.6.9", release.At(18, 0): "3.7.1",
	} {
		assert.Equal(t, etcd, talos.Etcd().String(), talos)
	}
}

func TestAnImageNamesItsEtcdOnlyByItsTag(t *testing.T) {
	for image, want := range map[string]release.Etcd{
		"gcr.io/etcd-development/etcd:v3.5.21-arm64": {Minor: 5, Patch: 21},
		"registry.k8s.io/etcd:3.6.4-0@sha256:ab":     {Minor: 6, Patch: 4},
		"mirror.example:5000/etcd:latest":            {},
	} {
		got, found := release.EtcdOfImage(image)
		assert.Equal(t, want, got, image)
		assert.Equal(t, want != release.Etcd{}, found, image)
	}
}

func TestEachTalosGivesItsOwnEtcdOnlyFlagsThatItHas(t *testing.T) {
	for minor := release.OldestMinor; minor <= release.NewestMinor; minor++ {
		talos := release.At(minor, 0)
		for _, flag := range talos.EtcdFlags() {
			assert.True(t, member.HasFlag(talos.Etcd().Minor, flag), "%s on %s", flag, talos)
		}
	}
}

func TestEtcdFlagsComeAndGo(t *testing.T) {
	for flag, minors := range map[string][3]bool{
		"election-timeout": {true, true, true}, "election-timeot": {}, "enable-v2": {true, false, false},
		"experimental-corrupt-check-time": {true, true, false}, "feature-gates": {false, true, true},
	} {
		assert.Equal(t, minors, [3]bool{member.HasFlag(5, flag), member.HasFlag(6, flag), member.HasFlag(7, flag)}, flag)
	}
}
