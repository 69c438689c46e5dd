package silence

import (
	"regexp"
	"testing"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"daytwo.talos/internal/client/alertmanager"
)

func TestThePlanLeavesOneSilenceForEachNode(t *testing.T) {
	now, opts := time.Unix(1e9, 0), Options{Cluster: "prod", Labels: []string{"node"}, Duration: time.Minute}
	stored := func(id, node string, of Options) alertmanager.Silence {
		silence := of.silence(Node{Name: node}, "node", now.Add(-time.Hour))
		silence.ID = id

		return silence
	}

	persons := stored("person", "w2", opts)
	persons.CreatedBy = "someone"

	present := []alertmanager.Silence{
		stored("kept", "w1", opts), stored("twice", "w1", opts), stored("earlier", "w2", opts), persons,
		stored("other", "w1", Options{Cluster: "preprod"}), stored("namesake", "w1", Options{Cluster: "prod", Matchers: map[string]string{"site": "b"}}),
	}

	put, expire := opts.Plan(present, []Node{{Name: "w1"}, {Name: "w3"}}, now)
	require.Len(t, put, 2)
	assert.Equal(t, []any{"kept", present[0].StartsAt, now.Add(time.Minute), ""}, []any{put[0].ID, put[0].StartsAt, put[0].EndsAt, put[1].ID})
	assert.Equal(t, present[1:3], expire)
}

func TestAnInstanceIsMatchedAsText(t *testing.T) {
	pattern := regexp.MustCompile("^(?:" + Options{}.silence(Node{"w1.lab", "fd00::1"}, "instance", time.Now()).Matchers[0].Value + ")$")

	for instance, want := range map[string]bool{"w1.lab": true, "w1.lab:9100": true, "[fd00::1]:9100": true, "w1xlab": false, "w1.lab2": false, "[fd00::12]:9100": false} {
		assert.Equal(t, want, pattern.MatchString(instance), instance)
	}
}
