package operation

import (
	"context"
	"encoding/json"
	"fmt"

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

// Read returns the record, which is empty if there is none.
func Read(ctx context.Context, client *kube.Client) (Record, error) {
	return kube.Call(ctx, func(ctx context.Context) (Record, error) {
		record, _, err := read(ctx, client)

		return record, err
	})
}

// Update changes the record, and deletes it once it holds nothing. The change
// is made again after a conflict or a lost reply, so it must be safe to repeat.
func Update(ctx context.Context, client *kube.Client, change func(record *Record) error) (Record, error) {
	return kube.Update(ctx, func(ctx context.Context) (Record, error) {
		record, stored, err := read(ctx, client)
		if err == nil {
			err = change(&record)
		}

		if err != nil {
			return record, err
		}

		return record, write(ctx, client, record, stored)
	})
}

func read(ctx context.Context, client *kube.Client) (Record, *corev1.ConfigMap, error) {
	stored, err := client.CoreV1().ConfigMaps(metav1.NamespaceSystem).Get(ctx, configMapName, metav1.GetOptions{})
	if apierrors.IsNotFound(err) {
		return Record{Version: FormatVersion}, nil, nil
	}

	if err != nil {
		return Record{}, nil, fmt.Errorf("cannot read the operation record: %w", err)
	}

	record, err := Decode(stored.Data[dataKey])

	return record, stored, err
}

func write(ctx context.Context, client *kube.Client, record Record, stored *corev1.ConfigMap) error {
	configMaps := client.CoreV1().ConfigMaps(metav1.NamespaceSystem)

	text, err := json.MarshalIndent(record, "", "  ")
	if err != nil {
		return err
	}

	data := map[string]string{dataKey: string(text)}

	switch {
	case record.empty() && stored == nil:
	case record.empty():
		err = configMaps.Delete(ctx, configMapName, *metav1.NewRVDeletionPrecondition(stored.ResourceVersion))
	case stored == nil:
		_, err = configMaps.Create(ctx, &corev1.ConfigMap{ObjectMeta: metav1.ObjectMeta{Name: configMapName}, Data: data}, metav1.CreateOptions{})
	case stored.Data[dataKey] != data[dataKey]:
		stored.Data = data
		_, err = configMaps.Update(ctx, stored, metav1.UpdateOptions{})
	}

	return err
}
