package maintenance

import (
	"context"
	"maps"
	"reflect"
	"slices"

	corev1 "k8s.io/api/core/v1"

	"daytwo.talos/internal/client/kube"
	"daytwo.talos/internal/k8s/forecast"
	"daytwo.talos/internal/maintenance/wave"
)

// Compose is wave.Compose, or for the size auto wave.Choose on the cluster as it is now.
// It is for work that orders its own nodes. With no client, auto is one at a time.
func Compose(ctx context.Context, client *kube.Client, nodes []wave.Node, shape wave.Options, opts forecast.Options) ([][]string, error) {
	if !shape.Size.Auto() || client == nil || len(nodes) < 2 {
		return wave.Compose(nodes, shape), nil
	}

	var names []string
	for _, node := range nodes {
		names = append(names, node.Name)
	}

	snapshot, err := loadWorkloads(ctx, client, names, opts)
	if err != nil {
		return nil, err
	}

	return wave.Choose(nodes, shape, snapshot.Project(opts)).Waves, nil
}

func loadWorkloads(ctx context.Context, client *kube.Client, drained []string, opts forecast.Options) (*forecast.Snapshot, error) {
	snapshot, err := forecast.Load(ctx, client)
	if err != nil {
		return nil, err
	}

	return snapshot, snapshot.Probe(ctx, client, slices.Compact(slices.Sorted(slices.Values(drained))), opts)
}

// Regrouped is the rest of a pass, planned again.
type Regrouped struct {
	Waves  []Wave   `json:"waves" doc:"The same nodes, in the waves that the cluster allows now."`
	Limits []string `json:"limits" doc:"What keeps the waves from being fewer."`
	// Differs is set if the waves are not those that were given.
	Differs bool `json:"-"`
}

// Regroup plans waves that are marked Replan again, for the cluster as it is now. It judges nothing: each wave's action does.
func Regroup(ctx context.Context, client *kube.Client, waves []Wave, opts forecast.Options) (Regrouped, error) {
	var names []string
	for _, each := range waves {
		names = append(names, each.Nodes...)
	}

	if len(names) < 2 || slices.ContainsFunc(waves, func(w Wave) bool { return !w.canShare(waves[0]) }) {
		return Regrouped{Waves: waves}, nil
	}

	snapshot, err := loadWorkloads(ctx, client, names, opts)
	if err != nil {
		return Regrouped{}, err
	}

	return regroup(waves, snapshot, opts), nil
}

// canShare reports whether the nodes of two waves could be in one.
func (w Wave) canShare(other Wave) bool {
	return w.Replan && w.Role == other.Role && w.Version == other.Version && reflect.DeepEqual(w.Options, other.Options) && slices.Equal(w.Accept, other.Accept)
}

func regroup(waves []Wave, snapshot *forecast.Snapshot, opts forecast.Options) Regrouped {
	var (
		nodes []wave.Node
		shape wave.Options
	)

	images, boots := map[string]string{}, map[string]string{}

	for _, each := range waves {
		shape.Earlier = append(shape.Earlier, each.Nodes)
		maps.Copy(images, each.Images)
		maps.Copy(boots, each.BootIDs)

		for _, name := range each.Nodes {
			node := wave.Node{Name: name}
			if object := snapshot.Node(name); object != nil {
				node.Zone = object.Labels[corev1.LabelTopologyZone]
			}

			nodes = append(nodes, node)
		}
	}

	choice, history := wave.Choose(nodes, shape, snapshot.Project(opts)), historyOf(snapshot.Nodes())
	result := Regrouped{Limits: choice.Limits, Differs: !reflect.DeepEqual(choice.Waves, shape.Earlier)}

	for i, names := range choice.Waves {
		next := waves[0]
		next.Number, next.Of = next.Number+i, next.Of+len(choice.Waves)-len(waves)
		next.Nodes, next.Images, next.BootIDs, next.ExpectedSeconds = names, only(images, names), only(boots, names), history.expect(names)
		next.NextImages = waves[len(waves)-1].NextImages

		if i+1 < len(choice.Waves) {
			next.NextImages = only(images, choice.Waves[i+1])
		}

		result.Waves = append(result.Waves, next)
	}

	return result
}

func only(byNode map[string]string, names []string) map[string]string {
	kept := map[string]string{}

	for _, name := range names {
		if value, found := byNode[name]; found {
			kept[name] = value
		}
	}

	return kept
}
