package upgrade_test

import (
	"testing"

	"github.com/stretchr/testify/assert"

	"daytwo.talos/internal/lab/journal"
	"daytwo.talos/internal/labtest"
)

func TestARegistryThatFailsAfterThePullLeavesTheNodeAsItWas(t *testing.T) {
	const image = "ghcr.io/siderolabs/installer:v1.9.6"

	s := start(t, labtest.Options{Workers: 1, Talos: "v1.9.0"})
	request := args{"nodes": "w1", "image": image}

	s.Module(t, "talos_image_pull", args{"images": args{"w1": []string{image}}}).OK(t)
	s.Fault(t, "w1", "missing-image", "v1.9.6")

	assert.Contains(t, s.Module(t, "talos_upgrade", request).Fails(t, "node_refused").Msg, "failed to pull image")
	assert.Equal(t, []string{"cordon w1", "uncordon w1"}, s.Journal(t).Of(journal.Cordon, journal.Uncordon, journal.Upgrade).Lines())

	s.ClearFault(t, "w1", "missing-image")
	assert.Equal(t, "v1.9.6", s.Module(t, "talos_upgrade", request).OK(t).Get("nodes.0.version"))
}
