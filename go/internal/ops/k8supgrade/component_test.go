package k8supgrade_test

import (
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"daytwo.talos/internal/base/version"
	"daytwo.talos/internal/config/configtest"
	"daytwo.talos/internal/config/document"
	"daytwo.talos/internal/ops/k8supgrade"
)

var v = version.MustParse

func TestOnlyTheVersionOfAnImageChanges(t *testing.T) {
	for before, after := range map[string]string{
		"registry.example:5000/a/kubelet:v1.30.0": "registry.example:5000/a/kubelet:v1.31.2",
		"kubelet:v1.30.0-fat":                     "kubelet:v1.31.2-fat",
		"kubelet:v1.31.0-rc.1-slim":               "kubelet:v1.31.2-slim",
		"kubelet:1.30.0":                          "kubelet:1.31.2",
		"kubelet:v1.30.0@sha256:0123":             "kubelet:v1.31.2",
		"kubelet:v1.31.2@sha256:0123":             "kubelet:v1.31.2@sha256:0123",
		"":                                        "ghcr.io/siderolabs/kubelet:v1.31.2",
	} {
		assert.Equal(t, after, k8supgrade.Kubelet.Retag(before, v("1.31.2")))
	}
}

func TestAnImageIsSetInTheFormThatTheConfigUses(t *testing.T) {
	config := configtest.Load(t, `
version: v1alpha1
machine: {type: controlplane}
cluster: {proxy: {disabled: true}}
---
apiVersion: v1alpha1
kind: KubeSchedulerConfig
enabled: false
image: mirror.example/scheduler:v1.35.0
`)

	for _, component := range []k8supgrade.Component{k8supgrade.Scheduler, k8supgrade.APIServer} {
		var err error

		config, err = component.Set(config, v("1.36.0"))
		require.NoError(t, err)
	}

	assert.Equal(t, "mirror.example/scheduler:v1.36.0", config.Get("KubeSchedulerConfig", "image"))
	assert.Empty(t, config.Get(document.V1Alpha1, "cluster.scheduler.image"))
	assert.Equal(t, "registry.k8s.io/kube-apiserver:v1.36.0", config.Get(document.V1Alpha1, "cluster.apiServer.image"))
	assert.True(t, k8supgrade.Scheduler.Disabled(config))
	assert.True(t, k8supgrade.Proxy.Disabled(config))
	assert.False(t, k8supgrade.APIServer.Disabled(config))
}

func TestOnlyRequestsToAPIsThatGoOnTheWayAreReported(t *testing.T) {
	findings := k8supgrade.Deprecated(`# HELP apiserver_requested_deprecated_apis x
apiserver_requested_deprecated_apis{group="",removed_release="",resource="endpoints",subresource="",version="v1"} 1
apiserver_requested_deprecated_apis{group="flowcontrol.apiserver.k8s.io",removed_release="1.32",resource="flowschemas",subresource="",version="v1beta3"} 1
apiserver_requested_deprecated_apis{group="later.k8s.io",removed_release="1.37",resource="things",subresource="",version="v1beta1"} 1
`, v("1.32.0"))

	require.Len(t, findings, 1)
	assert.Equal(t, "flowcontrol.apiserver.k8s.io/v1beta3/flowschemas", findings[0].Object)
}

func FuzzRetag(f *testing.F) {
	f.Add("registry.example:5000/kubelet:v1.30.0-fat@sha256:0")

	f.Fuzz(func(t *testing.T, image string) {
		if repository := version.SplitImage(image).Repository; repository != "" {
			require.Equal(t, repository, version.SplitImage(k8supgrade.Kubelet.Retag(image, v("1.31.2"))).Repository)
		}
	})
}
