package maintenance

import (
	"testing"

	"github.com/stretchr/testify/assert"
	corev1 "k8s.io/api/core/v1"

	"daytwo.talos/internal/k8s/forecast"
	"daytwo.talos/internal/k8s/forecast/fixture"
)

func nodeThatTook(name, labels, annotation string) *corev1.Node {
	node := fixture.Node(name, labels)
	node.Annotations = map[string]string{tookAnnotation: annotation}

	return node
}

func TestAWaveIsExpectedToTakeAsLongAsItsSlowestNode(t *testing.T) {
	past := historyOf([]*corev1.Node{
		nodeThatTook("a", "", `{"format":1,"seconds":60}`), nodeThatTook("b", "", `{"format":1,"seconds":90}`), nodeThatTook("c", "", `{"format":1,"seconds":600}`),
		nodeThatTook("newer", "", `{"format":2,"seconds":5}`), nodeThatTook("damaged", "", `{`), nil,
	})

	assert.Equal(t, 600, past.expect([]string{"a", "c"}))
	assert.Equal(t, 90, past.expect([]string{"newer"}), "a node with no figure is taken for a usual one")
	assert.Equal(t, 90, past.expect([]string{"a", "damaged"}))
	assert.Zero(t, historyOf(nil).expect([]string{"a"}))
}

func TestRegroupedWavesKeepEachNodesImageAndBoot(t *testing.T) {
	const east, west = corev1.LabelTopologyZone + "=east", corev1.LabelTopologyZone + "=west"

	snapshot := forecast.New(forecast.Objects{Nodes: []*corev1.Node{
		nodeThatTook("a", east, `{"format":1,"seconds":60}`), nodeThatTook("b", east, `{"format":1,"seconds":90}`), nodeThatTook("c", west, `{"format":1,"seconds":30}`),
	}})

	var waves []Wave

	for i, name := range []string{"c", "a", "b"} {
		waves = append(waves, Wave{
			Number: 4 + i, Of: 9, Replan: true, Nodes: []string{name}, Images: map[string]string{name: "image-" + name}, BootIDs: map[string]string{name: "boot-" + name},
			NextImages: map[string]string{"cp1": "next-pass"},
		})
	}

	images := map[string]string{"a": "image-a", "b": "image-b"}

	assert.Equal(t, Regrouped{Differs: true, Limits: []string{"a wave stays within one zone"}, Waves: []Wave{
		{
			Number: 4, Of: 8, Replan: true, Nodes: []string{"a", "b"}, ExpectedSeconds: 90,
			Images: images, BootIDs: map[string]string{"a": "boot-a", "b": "boot-b"}, NextImages: map[string]string{"c": "image-c"},
		},
		{
			Number: 5, Of: 8, Replan: true, Nodes: []string{"c"}, ExpectedSeconds: 30,
			Images: map[string]string{"c": "image-c"}, BootIDs: map[string]string{"c": "boot-c"}, NextImages: map[string]string{"cp1": "next-pass"},
		},
	}}, regroup(waves, snapshot, forecast.Options{}))
}
