package status_test

import (
	"strings"
	"testing"
	"time"

	"github.com/stretchr/testify/assert"

	"daytwo.talos/internal/base/remedy"
	"daytwo.talos/internal/maintenance/lock"
	"daytwo.talos/internal/maintenance/status"
)

var now = time.Date(2030, 1, 31, 22, 30, 0, 0, time.UTC)

func halfDone() status.Status {
	return status.Status{
		Cluster: "prod", Etcd: status.Etcd{Quorum: true, Voters: 1, Healthy: 1}, Kubernetes: status.Kubernetes{Reachable: true, Unready: []string{"shop/db"}},
		Nodes: []status.Node{
			{Name: "cp1", Role: "controlplane", Reachable: true, Version: "v1.9.6", KubernetesVersion: "v1.30.0"},
			{Name: "w1", Role: "worker", KubernetesVersion: "v1.30.0", Problem: "dial tcp 192.0.2.7:50000: i/o timeout", Cordoned: true, CordonOwner: "talos_maintenance"},
		},
		Operation: &status.Operation{Kind: "rolling_upgrade", Target: "v1.9.6", Started: now.Add(-30 * time.Minute)},
		InFlight:  []status.InFlight{{Node: "w1", Action: "upgrade", From: "v1.8.3", To: "v1.9.6", Since: now.Add(-21 * time.Minute)}},
	}
}

func shown(s status.Status) string {
	caller := remedy.Caller{CanReplace: true, Skip: map[string][]string{"rolling_upgrade": {"w9"}}}

	return strings.Join(s.Table(s.Next(caller), now), "\n")
}

func TestAHalfDoneUpgradeIsShownWithTheWaysToGoOn(t *testing.T) {
	assert.Equal(t, `NODE  ROLE          TALOS    KUBELET  STATE      CORDON
cp1   controlplane  v1.9.6   v1.30.0  Ready      -
w1    worker        unknown  unknown  no answer  cordoned by talos_maintenance
STATUS   prod: rolling_upgrade v1.9.6 is half done, and no run is at work.
  Cluster  etcd 1/1, not Ready: shop/db
  Trouble  w1: port 50000 timed out
  Open     rolling_upgrade v1.9.6, since 2030-01-31 22:00 UTC (30m ago)
  Lock     free
  Down     w1: upgrade from 1.8.3 to 1.9.6 in flight, since 2030-01-31 22:09 UTC (21m ago)
  Next     look at w1's console
           to replace it: ansible-playbook daytwo.talos.replace_node -e replace_node_name=w1 -e talos_cluster_name=prod
           to go on without it: ansible-playbook daytwo.talos.rolling_upgrade -e rolling_upgrade_version=v1.9.6 -e rolling_upgrade_skip=w1,w9
           to go on once all nodes answer: ansible-playbook daytwo.talos.rolling_upgrade -e rolling_upgrade_version=v1.9.6
           if the first run had a --limit or other variables, give them again`, shown(halfDone()))
}

func TestNoCommandIsOfferedThatWouldBeRefused(t *testing.T) {
	for name, change := range map[string]func(s *status.Status){
		"a run is at work":   func(s *status.Status) { s.Lock = &lock.Holder{Name: "jo"} },
		"quorum is lost":     func(s *status.Status) { s.Etcd.Quorum = false },
		"Kubernetes is down": func(s *status.Status) { s.Kubernetes.Reachable = false },
		"the record lacks the config": func(s *status.Status) {
			s.Operation.Kind, s.Nodes = "rolling_config", s.Nodes[:1]
		},
	} {
		s := halfDone()
		change(&s)
		assert.NotContains(t, shown(s), "ansible-playbook", name)
		assert.Contains(t, shown(s), "  Next     ", name)
	}
}
