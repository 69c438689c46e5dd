package cordon_test

import (
	"testing"
	"time"

	"github.com/stretchr/testify/assert"
	corev1 "k8s.io/api/core/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"

	"daytwo.talos/internal/k8s/cordon"
)

func cordoned(key, value string) *corev1.Node {
	return &corev1.Node{ObjectMeta: metav1.ObjectMeta{Annotations: map[string]string{key: value}}, Spec: corev1.NodeSpec{Unschedulable: true}}
}

func TestOf(t *testing.T) {
	ours := cordon.Mark("roll", time.Now())
	lifted := cordoned(cordon.Annotation, ours)
	lifted.Spec.Unschedulable = false

	for name, c := range map[string]struct {
		node         *corev1.Node
		kind         cordon.Kind
		rolls, newer bool
	}{
		"a marked cordon is its owner's":          {node: cordoned(cordon.Annotation, ours), kind: cordon.Owned, rolls: true},
		"and no other owner's":                    {node: cordoned(cordon.Annotation, cordon.Mark("other", time.Now())), kind: cordon.Owned},
		"a mark without a cordon is nothing":      {node: lifted, kind: cordon.None},
		"Talos marks its own":                     {node: cordoned("talos.dev/cordoned", "true"), kind: cordon.Talos},
		"an unmarked cordon is someone else's":    {node: cordoned("a", "b"), kind: cordon.Foreign},
		"so is one whose mark cannot be read":     {node: cordoned(cordon.Annotation, "roll"), kind: cordon.Foreign},
		"a newer format is nobody's, and a fault": {node: cordoned(cordon.Annotation, `{"version":2,"owner":"roll","since":7}`), kind: cordon.Owned, newer: true},
	} {
		t.Run(name, func(t *testing.T) {
			holder := cordon.Of(c.node)
			assert.Equal(t, c.kind, holder.Kind)
			assert.Equal(t, c.rolls, holder.Is("roll"))
			assert.Equal(t, c.newer, holder.Err() != nil)
		})
	}
}

func FuzzOf(f *testing.F) {
	f.Add(cordon.Mark("roll", time.Now()))
	f.Add(`{"version":-1,"owner":[]}`)
	f.Fuzz(func(t *testing.T, mark string) {
		holder := cordon.Of(cordoned(cordon.Annotation, mark))
		assert.Contains(t, []cordon.Kind{cordon.Owned, cordon.Foreign}, holder.Kind)
		assert.False(t, holder.Err() != nil && holder.Is(holder.Owner))
	})
}
