package operation

import (
	"context"
	"encoding/json"
	"fmt"
	"sync/atomic"

	corev1 "k8s.io/api/core/v1"
	apierrors "k8s.io/apimachinery/pkg/api/errors"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"

	"daytwo.talos/internal/client/kube"
)

const (
	configMapName = "daytwo-talos-operation"
	location      = "(ConfigMap " + metav1.NamespaceSystem + "/" + configMapName + ")"
	dataKey       = "record.json"
)

// URI is what a read of the record requests, for kube.Client.ReadAhead.
const URI = "/api/v1/namespaces/" + metav1.NamespaceSystem + "/configmaps/" + configMapName

// Read returns the record, which is empty if there is none.
func Read(ctx context.Context, client *kube.Client) (Record, error) {
	return NewStore(client).Read(ctx)
}

// Update is Store.Update, for a single change.
func Update(ctx context.Context, client *kube.Client, change func(record *Record) error) (Record, error) {
	return NewStore(client).Update(ctx, change)
}

// Store reads and writes the record. It remembers the last version, which spares most writes their read.
type Store struct {
	client *kube.Client
	last   atomic.Pointer[stored]
}

// stored is one version of the record. Its ConfigMap is nil if there is none.
type stored struct{ configMap *corev1.ConfigMap }

// NewStore reads nothing yet.
func NewStore(client *kube.Client) *Store { return &Store{client: client} }

// Read returns the record as the cluster has it, which is empty if there is none.
func (s *Store) Read(ctx context.Context) (Record, error) {
	current, err := kube.Call(ctx, s.get)
	if err != nil {
		return Record{}, err
	}

	s.last.Store(current)

	return current.decode()
}

// Update changes the record, and deletes it once it holds nothing. The change
// is made again after a conflict or a lost reply, so it must be safe to repeat.
func (s *Store) Update(ctx context.Context, change func(record *Record) error) (Record, error) {
	return kube.Update(ctx, func(ctx context.Context) (Record, error) {
		// Only a write shows whether the remembered version is still the latest.
		if last := s.last.Swap(nil); last != nil {
			if record, sent, err := s.apply(ctx, last, change); sent {
				return record, err
			}
		}

		current, err := s.get(ctx)
		if err != nil {
			return Record{}, err
		}

		record, _, err := s.apply(ctx, current, change)

		return record, err
	})
}

func (s *Store) get(ctx context.Context) (*stored, error) {
	configMap, err := s.client.CoreV1().ConfigMaps(metav1.NamespaceSystem).Get(ctx, configMapName, metav1.GetOptions{})
	if apierrors.IsNotFound(err) {
		return &stored{}, nil
	}

	if err != nil {
		return nil, fmt.Errorf("cannot read the operation record: %w", err)
	}

	return &stored{configMap}, nil
}

func (s *stored) decode() (Record, error) {
	if s.configMap == nil {
		return Record{Version: FormatVersion}, nil
	}

	return Decode(s.configMap.Data[dataKey])
}

// apply changes one version of the record, and reports whether that called for a write.
func (s *Store) apply(ctx context.Context, from *stored, change func(record *Record) error) (record Record, sent bool, err error) {
	if record, err = from.decode(); err == nil {
		err = change(&record)
	}

	if err != nil {
		return record, false, err
	}

	text, err := json.MarshalIndent(record, "", "  ")
	if err != nil {
		return record, false, err
	}

	configMaps, data := s.client.CoreV1().ConfigMaps(metav1.NamespaceSystem), map[string]string{dataKey: string(text)}

	var written *corev1.ConfigMap

	switch old := from.configMap; {
	case record.empty() && old == nil:
		return record, false, nil
	case record.empty():
		err = configMaps.Delete(ctx, configMapName, *metav1.NewRVDeletionPrecondition(old.ResourceVersion))
	case old == nil:
		written, err = configMaps.Create(ctx, &corev1.ConfigMap{ObjectMeta: metav1.ObjectMeta{Name: configMapName}, Data: data}, metav1.CreateOptions{})
	case old.Data[dataKey] == data[dataKey]:
		return record, false, nil
	default:
		changed := old.DeepCopy()
		changed.Data = data
		written, err = configMaps.Update(ctx, changed, metav1.UpdateOptions{})
	}

	if err == nil {
		s.last.Store(&stored{written})
	}

	return record, true, err
}
