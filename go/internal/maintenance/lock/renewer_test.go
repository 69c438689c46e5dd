package lock

import (
	"context"
	"sync/atomic"
	"testing"
	"testing/synctest"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
	coordinationv1 "k8s.io/api/coordination/v1"
	apierrors "k8s.io/apimachinery/pkg/api/errors"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	coordinationclient "k8s.io/client-go/kubernetes/typed/coordination/v1"
)

// existingLease can be read and updated. Any other call, such as one that makes a Lease, panics.
type existingLease struct {
	coordinationclient.LeaseInterface

	stored atomic.Pointer[coordinationv1.Lease]
}

func (e *existingLease) Get(context.Context, string, metav1.GetOptions) (*coordinationv1.Lease, error) {
	if lease := e.stored.Load(); lease != nil {
		return lease, nil
	}

	return nil, apierrors.NewNotFound(coordinationv1.Resource("leases"), leaseName)
}

func (e *existingLease) Update(_ context.Context, lease *coordinationv1.Lease, _ metav1.UpdateOptions) (*coordinationv1.Lease, error) {
	e.stored.Store(lease)

	return lease, nil
}

func TestARenewerEndsWithItsLockAndNeverMakesItAnew(t *testing.T) {
	for name, successor := range map[string]*coordinationv1.Lease{
		"released": nil, "taken over": {Spec: coordinationv1.LeaseSpec{HolderIdentity: new("another-run")}},
	} {
		t.Run(name, func(t *testing.T) {
			synctest.Test(t, func(t *testing.T) {
				leases, ended := &existingLease{}, make(chan error, 1)
				held := &Lock{leases: leases, token: "this-run", duration: DefaultDuration}
				leases.stored.Store(held.claimed(nil, time.Now()))

				go func() { ended <- held.KeepUntilReleased(t.Context()) }()

				time.Sleep(time.Hour + time.Second/2)
				assert.True(t, HolderOf(leases.stored.Load()).Holds(time.Now()))

				leases.stored.Store(successor)
				time.Sleep(releaseInterval)
				require.Len(t, ended, 1)
				require.NoError(t, <-ended)
				assert.Equal(t, successor, leases.stored.Load())
			})
		})
	}
}
