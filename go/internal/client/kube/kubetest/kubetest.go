// Package kubetest is an API server in memory for one Lease and one ConfigMap, with real conflicts. It works under testing/synctest.
package kubetest

import (
	"context"
	"strconv"
	"sync"

	coordinationv1 "k8s.io/api/coordination/v1"
	corev1 "k8s.io/api/core/v1"
	apierrors "k8s.io/apimachinery/pkg/api/errors"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/runtime"
	"k8s.io/apimachinery/pkg/runtime/schema"
	"k8s.io/apimachinery/pkg/watch"
	"k8s.io/client-go/kubernetes"
	coordinationclient "k8s.io/client-go/kubernetes/typed/coordination/v1"
	coreclient "k8s.io/client-go/kubernetes/typed/core/v1"

	"daytwo.talos/internal/client/kube"
)

type object interface {
	comparable
	runtime.Object
	metav1.Object
}

// Store holds at most one object.
type Store[T object] struct {
	mu       sync.Mutex
	stored   T
	writes   int
	failure  error
	watchers []*watch.RaceFreeFakeWatcher
}

// Fail makes every request fail with the error, until it is called with nil.
func (s *Store[T]) Fail(err error) {
	s.mu.Lock()
	defer s.mu.Unlock()

	s.failure = err
}

// Writes counts the changes so far.
func (s *Store[T]) Writes() int {
	s.mu.Lock()
	defer s.mu.Unlock()

	return s.writes
}

func clone[T object](original T) T {
	copied, _ := original.DeepCopyObject().(T)

	return copied
}

// Get implements the typed clients' method.
func (s *Store[T]) Get(_ context.Context, name string, _ metav1.GetOptions) (none T, _ error) {
	s.mu.Lock()
	defer s.mu.Unlock()

	switch {
	case s.failure != nil:
		return none, s.failure
	case s.stored == none:
		return none, apierrors.NewNotFound(schema.GroupResource{}, name)
	default:
		return clone(s.stored), nil
	}
}

// Create implements the typed clients' method.
func (s *Store[T]) Create(_ context.Context, created T, _ metav1.CreateOptions) (T, error) {
	return s.replace("", clone(created))
}

// Update implements the typed clients' method.
func (s *Store[T]) Update(_ context.Context, updated T, _ metav1.UpdateOptions) (T, error) {
	return s.replace(updated.GetResourceVersion(), clone(updated))
}

// Delete implements the typed clients' method. It insists on a precondition.
func (s *Store[T]) Delete(_ context.Context, _ string, opts metav1.DeleteOptions) error {
	var none T

	_, err := s.replace(*opts.Preconditions.ResourceVersion, none)

	return err
}

func (s *Store[T]) replace(version string, next T) (none T, _ error) {
	s.mu.Lock()
	defer s.mu.Unlock()

	switch {
	case s.failure != nil:
		return none, s.failure
	case s.stored == none && version != "":
		return none, apierrors.NewNotFound(schema.GroupResource{}, "")
	case s.stored != none && version == "":
		return none, apierrors.NewAlreadyExists(schema.GroupResource{}, "")
	case s.stored != none && version != s.stored.GetResourceVersion():
		return none, apierrors.NewConflict(schema.GroupResource{}, "", nil)
	}

	s.writes++

	kind, subject := watch.Deleted, s.stored
	if next != none {
		next.SetResourceVersion(strconv.Itoa(s.writes))
		kind, subject = watch.Modified, next
	}

	s.stored = next

	for _, watcher := range s.watchers {
		watcher.Action(kind, clone(subject))
	}

	return clone(subject), nil
}

// Watch implements the typed clients' method, from now on.
func (s *Store[T]) Watch(ctx context.Context, _ metav1.ListOptions) (watch.Interface, error) {
	s.mu.Lock()
	defer s.mu.Unlock()

	watcher := watch.NewRaceFreeFake()
	s.watchers = append(s.watchers, watcher)
	context.AfterFunc(ctx, watcher.Stop)

	return watcher, nil
}

// Server is the two stores. Its zero value is empty.
type Server struct {
	Lease     Store[*coordinationv1.Lease]
	ConfigMap Store[*corev1.ConfigMap]
}

// Client reaches the server. A request for anything else panics.
func (s *Server) Client() *kube.Client { return &kube.Client{Interface: clientset{server: s}} }

type clientset struct {
	kubernetes.Interface

	server *Server
}

type coordination struct {
	coordinationclient.CoordinationV1Interface

	server *Server
}

type core struct {
	coreclient.CoreV1Interface

	server *Server
}

// The interfaces are embedded one level further down than the stores, so that the stores' methods win.
type (
	otherLeaseCalls struct {
		coordinationclient.LeaseInterface
	}
	otherConfigMapCalls struct{ coreclient.ConfigMapInterface }
)

type leases struct {
	*Store[*coordinationv1.Lease]
	otherLeaseCalls
}

type configMaps struct {
	*Store[*corev1.ConfigMap]
	otherConfigMapCalls
}

func (c clientset) CoordinationV1() coordinationclient.CoordinationV1Interface {
	return coordination{server: c.server}
}

func (c clientset) CoreV1() coreclient.CoreV1Interface { return core{server: c.server} }

func (c coordination) Leases(string) coordinationclient.LeaseInterface {
	return leases{Store: &c.server.Lease}
}

func (c core) ConfigMaps(string) coreclient.ConfigMapInterface {
	return configMaps{Store: &c.server.ConfigMap}
}

func (l leases) List(ctx context.Context, _ metav1.ListOptions) (*coordinationv1.LeaseList, error) {
	switch lease, err := l.Get(ctx, "", metav1.GetOptions{}); {
	case apierrors.IsNotFound(err):
		return &coordinationv1.LeaseList{}, nil
	case err != nil:
		return nil, err
	default:
		return &coordinationv1.LeaseList{Items: []coordinationv1.Lease{*lease}}, nil
	}
}
