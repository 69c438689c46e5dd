package wipe_test

import (
	"testing"
	"time"

	"github.com/siderolabs/talos/pkg/machinery/api/machine"
	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"daytwo.talos/internal/cluster/wipe"
)

func TestDown(t *testing.T) {
	for name, c := range map[string]struct {
		evidence wipe.Evidence
		silence  time.Duration
		down     bool
	}{
		"one failed read proves nothing":          {wipe.Evidence{Acknowledged: true, SeenResetting: true}, 0, false},
		"a node seen resetting is soon down":      {wipe.Evidence{SeenResetting: true}, 2 * time.Second, true},
		"a reply alone needs a longer silence":    {wipe.Evidence{Acknowledged: true}, 2 * time.Second, false},
		"a reply and that silence are enough":     {wipe.Evidence{Acknowledged: true}, 6 * time.Second, true},
		"a lost reply and an outage are no reset": {wipe.Evidence{}, time.Minute, false},
		"with no evidence only minutes will do":   {wipe.Evidence{}, 3 * time.Minute, true},
	} {
		t.Run(name, func(t *testing.T) { assert.Equal(t, c.down, c.evidence.Down(c.silence)) })
	}
}

func TestMessage(t *testing.T) {
	for name, c := range map[string]struct {
		request   wipe.Request
		dedicated []string
		mode      machine.ResetRequest_WipeMode
		labels    []string
	}{
		"ephemeral keeps the config":         {wipe.Request{Scope: wipe.Ephemeral, Reboot: true}, nil, machine.ResetRequest_SYSTEM_DISK, []string{"EPHEMERAL"}},
		"a dedicated etcd volume goes too":   {wipe.Request{Scope: wipe.Ephemeral}, []string{"ETCD"}, machine.ResetRequest_SYSTEM_DISK, []string{"EPHEMERAL", "ETCD"}},
		"only system_disk lists no labels":   {wipe.Request{Scope: wipe.SystemDisk, Graceful: true}, []string{"ETCD"}, machine.ResetRequest_SYSTEM_DISK, nil},
		"user disks need the mode that fits": {wipe.Request{Scope: wipe.State, UserDisks: []string{"/dev/sdb"}}, nil, machine.ResetRequest_ALL, []string{"EPHEMERAL", "STATE"}},
	} {
		t.Run(name, func(t *testing.T) {
			message, err := c.request.Message(c.dedicated)
			require.NoError(t, err)

			var labels []string

			for _, partition := range message.GetSystemPartitionsToWipe() {
				assert.True(t, partition.GetWipe(), "with none to wipe, older nodes wipe the whole disk")

				labels = append(labels, partition.GetLabel())
			}

			assert.Equal(t, c.labels, labels)
			assert.Equal(t, []any{c.mode, c.request.Reboot, c.request.Graceful, c.request.UserDisks},
				[]any{message.GetMode(), message.GetReboot(), message.GetGraceful(), message.GetUserDisksToWipe()})
		})
	}

	t.Run("no scope is not the whole disk", func(t *testing.T) {
		_, err := wipe.Request{}.Message(nil)
		assert.Error(t, err)
	})
}
