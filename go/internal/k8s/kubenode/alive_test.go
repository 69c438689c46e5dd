package kubenode_test

import (
	"testing"
	"testing/synctest"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
	coordinationv1 "k8s.io/api/coordination/v1"
	corev1 "k8s.io/api/core/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"

	"daytwo.talos/internal/base/progress"
	"daytwo.talos/internal/k8s/kubenode"
)

func renewed() *coordinationv1.Lease {
	return &coordinationv1.Lease{
		ObjectMeta: metav1.ObjectMeta{Namespace: corev1.NamespaceNodeLease, Name: "w1"},
		Spec:       coordinationv1.LeaseSpec{RenewTime: new(metav1.NowMicro()), LeaseDurationSeconds: new(int32(40))},
	}
}

func TestIsAlive(t *testing.T) {
	for name, c := range map[string]struct {
		// The heartbeat comes so long after the end of the outage.
		outage, heartbeat time.Duration
		want              bool
	}{
		"a kubelet that renews its Lease is":       {heartbeat: 10 * time.Second, want: true},
		"a silent one is not":                      {heartbeat: time.Hour},
		"an outage of the API is not its silence":  {outage: 28 * time.Second, heartbeat: 7 * time.Second, want: true},
		"nor is one that outlasts the whole Lease": {outage: 59 * time.Second, heartbeat: 7 * time.Second, want: true},
		"but silence after an outage is":           {outage: 28 * time.Second, heartbeat: time.Hour},
	} {
		t.Run(name, func(t *testing.T) {
			synctest.Test(t, func(t *testing.T) {
				node, old, back := addressed("w1"), renewed(), time.Now().Add(c.outage)
				node.Status.Conditions = []corev1.NodeCondition{{Type: corev1.NodeReady, Status: corev1.ConditionTrue}}

				lists := 0
				api := &cluster{nodes: []corev1.Node{node}, leaseEvents: make(chan *coordinationv1.Lease, 2), leases: func() []coordinationv1.Lease {
					if lists++; lists > 1 {
						time.Sleep(time.Until(back))
					}

					return []coordinationv1.Lease{*old}
				}}

				if c.outage > 0 {
					api.leaseEvents <- nil
				}

				defer time.AfterFunc(c.outage+c.heartbeat, func() { api.leaseEvents <- renewed() }).Stop()

				alive, err := kubenode.IsAlive(t.Context(), api.client(), &progress.Tracker{}, "w1")
				require.NoError(t, err)
				assert.Equal(t, c.want, alive)
			})
		})
	}
}
