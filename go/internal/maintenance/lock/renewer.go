package lock

import (
	"context"
	"time"

	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"

	"daytwo.talos/internal/base/wait"
	"daytwo.talos/internal/client/kube"
)

// releaseInterval is how soon KeepUntilReleased notices that its work is over.
const releaseInterval = 2 * time.Second

// KeepUntilReleased renews the Lease on behalf of another process, until ctx ends or our token is no longer on it.
// Unlike Keep, it never makes the Lease anew, since that process may just have released it.
func (l *Lock) KeepUntilReleased(ctx context.Context) error {
	return wait.Until(ctx, min(releaseInterval, l.duration/8), 0, func(ctx context.Context) (bool, string, error) {
		released, err := kube.Update(ctx, func(ctx context.Context) (bool, error) {
			stored, err := l.get(ctx)
			if err != nil {
				return false, err
			}

			switch holder, now := HolderOf(stored), time.Now(); {
			case holder.Token != l.token:
				return true, nil
			case holder.Expires.Sub(now) < l.duration*3/4:
				_, err = l.leases.Update(ctx, l.claimed(stored, now), metav1.UpdateOptions{})
			}

			return false, err
		})

		return released, "", err
	})
}
