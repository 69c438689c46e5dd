package lock

import (
	"cmp"
	"fmt"
	"strconv"
	"time"

	coordinationv1 "k8s.io/api/coordination/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/utils/ptr"

	"daytwo.talos/internal/base/finding"
)

const (
	leaseName         = "daytwo-talos-maintenance"
	formatAnnotation  = "talos.daytwo.dev/format"
	purposeAnnotation = "talos.daytwo.dev/holder"
	formatVersion     = 1

	// URI is what a read of the lock requests, for kube.Client.ReadAhead.
	URI = "/apis/coordination.k8s.io/v1/namespaces/" + metav1.NamespaceSystem + "/leases/" + leaseName
)

// Codes of the lock.
var (
	Locked      = finding.Define("locked", "Another run holds the cluster's maintenance lock.")
	Lost        = finding.Define("lock_lost", "Another run took the lock over, so this one stopped.")
	Unavailable = finding.Define("lock_unavailable", "Kubernetes is down, so there is no lock, no record and no drain.")
)

// Holder is who has the lock.
type Holder struct {
	Token   string    `json:"-"`
	Name    string    `json:"name" doc:"What it is doing, and who runs it where."`
	Since   time.Time `json:"since" doc:"When it took the lock."`
	Expires time.Time `json:"expires" doc:"When the lock lapses unless it is renewed."`
}

func (h Holder) String() string {
	return fmt.Sprintf("%s since %s", cmp.Or(h.Name, h.Token), h.Since.UTC().Format(time.RFC3339))
}

// Holds reports whether the holder's claim still stands.
func (h Holder) Holds(now time.Time) bool { return h.Token != "" && now.Before(h.Expires) }

// JustRenewed reports whether renewing the token's claim for the duration would add less than a tenth of it.
func (h Holder) JustRenewed(token string, duration time.Duration, now time.Time) bool {
	gain := now.Add(duration).Sub(h.Expires)

	return h.Token == token && gain >= 0 && gain < duration/10
}

// HolderOf reads a Lease, which may be nil. It needs only the standard fields,
// so a Lease of any later format excludes us just as well.
func HolderOf(lease *coordinationv1.Lease) Holder {
	if lease == nil {
		return Holder{}
	}

	spec, never := lease.Spec, metav1.MicroTime{}

	return Holder{
		Token:   ptr.Deref(spec.HolderIdentity, ""),
		Name:    lease.Annotations[purposeAnnotation],
		Since:   ptr.Deref(spec.AcquireTime, never).UTC(),
		Expires: ptr.Deref(spec.RenewTime, never).UTC().Add(time.Duration(ptr.Deref(spec.LeaseDurationSeconds, 0)) * time.Second),
	}
}

// claimed is the Lease as it is once we hold it.
func (l *Lock) claimed(stored *coordinationv1.Lease, now time.Time) *coordinationv1.Lease {
	lease := &coordinationv1.Lease{ObjectMeta: metav1.ObjectMeta{Name: leaseName}}
	if stored != nil {
		lease = stored.DeepCopy()
	}

	if HolderOf(stored).Token != l.token {
		lease.Annotations = map[string]string{formatAnnotation: strconv.Itoa(formatVersion), purposeAnnotation: l.name}
		lease.Spec = coordinationv1.LeaseSpec{HolderIdentity: &l.token, AcquireTime: &metav1.MicroTime{Time: now}}
	}

	lease.Spec.RenewTime = &metav1.MicroTime{Time: now}
	lease.Spec.LeaseDurationSeconds = new(int32(l.duration.Seconds()))

	return lease
}
