package kubenode

import (
	"context"
	"encoding/json"

	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/types"

	"daytwo.talos/internal/client/kube"
)

// Annotate stores a value on a Node as JSON. Nil removes the annotation.
func Annotate(ctx context.Context, client *kube.Client, name, key string, value any) error {
	if value != nil {
		text, err := json.Marshal(value)
		if err != nil {
			return err
		}

		value = string(text)
	}

	patch, err := json.Marshal(map[string]any{"metadata": map[string]any{"annotations": map[string]any{key: value}}})
	if err != nil {
		return err
	}

	return kube.Retry(ctx, func(ctx context.Context) error {
		_, err := client.CoreV1().Nodes().Patch(ctx, name, types.MergePatchType, patch, metav1.PatchOptions{FieldManager: kube.FieldManager})

		return err
	})
}
