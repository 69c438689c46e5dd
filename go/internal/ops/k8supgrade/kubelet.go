package k8supgrade

import (
	"context"
	"errors"
	"fmt"
	"slices"
	"time"

	corev1 "k8s.io/api/core/v1"

	"daytwo.talos/internal/base/finding"
	"daytwo.talos/internal/cluster"
	"daytwo.talos/internal/cluster/machineconfig"
	"daytwo.talos/internal/config/document"
	"daytwo.talos/internal/k8s/cordon"
	"daytwo.talos/internal/k8s/drain"
	"daytwo.talos/internal/k8s/forecast"
	"daytwo.talos/internal/maintenance"
	"daytwo.talos/internal/maintenance/operation"
	"daytwo.talos/internal/maintenance/wave"
)

func (r *run) edit(ctx context.Context, move Move, hop Hop) error {
	if err := r.session.Renew(); err != nil {
		return err
	}

	if err := r.noteTouched(ctx, move.Node); err != nil {
		return err
	}

	_, err := machineconfig.Edit(ctx, r.cluster, r.tracker, r.member(move.Node), machineconfig.EditOptions{
		Action: fmt.Sprintf("set %s to %s", move.Component, move.Image),
		Guard:  r.session.Renew,
		Edit:   func(config *document.Config) (*document.Config, error) { return move.Component.Set(config, hop.to) },
	})

	return err
}

// noteTouched keeps the role's operation open after a failure. A rerun then has
// the first run's baseline, and does not take what the upgrade broke for old trouble.
func (r *run) noteTouched(ctx context.Context, node string) error {
	if r.opts.Lock.Token == "" || r.result.Operation == "" || r.result.Operation == maintenance.RollingReboot {
		return nil
	}

	_, err := operation.Update(ctx, r.client, func(record *operation.Record) error {
		if open := record.Operation; open != nil && !slices.Contains(open.Done, node) {
			open.Done = append(open.Done, node)
		}

		return nil
	})

	return err
}

func (r *run) drains(move Move) bool { return r.opts.Drain && move.Component == Kubelet && move.minor }

// kubeletWaves keeps the order of the moves, and a node that is drained goes alone.
// With the size auto, a wave is as many nodes as the cluster could do without.
func (r *run) kubeletWaves(ctx context.Context, moves []*Move) ([][]*Move, error) {
	var (
		nodes []wave.Node
		order []string
		waves [][]*Move
	)

	byNode := map[string]*Move{}

	for _, move := range moves {
		byNode[move.Node], order = move, append(order, move.Node)
		node := wave.Node{Name: move.Node, ControlPlane: r.member(move.Node).ControlPlane}

		if r.opts.BatchSize.Auto() {
			node.Zone = r.member(move.Node).Labels()[corev1.LabelTopologyZone]
		}

		nodes = append(nodes, node)
	}

	composed, err := maintenance.Compose(ctx, r.client, nodes, wave.Options{
		Canary: true, Size: r.opts.BatchSize, Workers: len(r.Members) - len(cluster.ControlPlanes(r.Members)), Order: order,
		Together: func(names []string) bool {
			return !slices.ContainsFunc(names, func(name string) bool { return r.drains(*byNode[name]) })
		},
	}, r.opts.Draining.Options)

	for _, names := range composed {
		var together []*Move
		for _, name := range names {
			together = append(together, byNode[name])
		}

		waves = append(waves, together)
	}

	return waves, err
}

func (r *run) moveKubelets(ctx context.Context, batch []*Move, hop Hop) error {
	var drained []string

	for _, move := range batch {
		if r.drains(*move) && r.member(move.Node).Object != nil {
			drained = append(drained, move.Node)
		}
	}

	if len(drained) > 0 {
		if err := r.session.Renew(); err != nil {
			return err
		}

		if _, err := drain.Drain(ctx, r.client, r.tracker, drained, r.opts.Draining); err != nil {
			return err
		}
	}

	return errors.Join(cluster.Each(batch, func(move *Move) error { return r.moveKubelet(ctx, move, hop) })...)
}

func (r *run) moveKubelet(ctx context.Context, move *Move, hop Hop) error {
	node := []string{move.Node}
	drains := r.drains(*move) && r.member(move.Node).Object != nil
	cordoned := drains || slices.Contains(r.leftCordoned(), move.Node)

	err := r.edit(ctx, *move, hop)
	if err == nil {
		err = r.verify(ctx, *move, hop.to)
	}

	move.Done = err == nil

	if !cordoned {
		return err
	}

	if err != nil {
		return fmt.Errorf("%w\n%s stays cordoned until a rerun sees its kubelet right.", err, move.Node)
	}

	return r.release(ctx, node)
}

func (r *run) release(ctx context.Context, nodes []string) error {
	if err := r.session.Renew(); err != nil {
		return err
	}

	_, err := drain.Uncordon(ctx, r.client, r.tracker, nodes, r.opts.Draining)

	r.mu.Lock()
	defer r.mu.Unlock()

	r.since = time.Now()

	return err
}

// leftCordoned names the nodes that had our cordon when the run began.
func (r *run) leftCordoned() (nodes []string) {
	for _, member := range r.Members {
		if cordon.Of(member.Object).Is(r.opts.Draining.Owner) {
			nodes = append(nodes, member.Name)
		}
	}

	return nodes
}

// releaseFinished lifts an interrupted run's cordons from the nodes whose kubelet is as its config says.
func (r *run) releaseFinished(ctx context.Context) error {
	nodes := slices.DeleteFunc(r.leftCordoned(), func(node string) bool {
		return slices.ContainsFunc(r.Parts, func(p Part) bool { return p.Node == node && p.Component == Kubelet && (p.underWay() || !p.Ready) })
	})
	if len(nodes) == 0 {
		return nil
	}

	return r.release(ctx, nodes)
}

// forecast says what each drain would meet.
func (r *run) forecast(ctx context.Context) (findings []finding.Finding, err error) {
	var nodes []string

	for _, hop := range r.result.Hops {
		for _, move := range hop.Moves {
			if r.drains(move) && !slices.Contains(nodes, move.Node) {
				nodes = append(nodes, move.Node)
			}
		}
	}

	if len(nodes) == 0 {
		return nil, nil
	}

	snapshot, err := forecast.Load(ctx, r.client)
	if err == nil {
		err = snapshot.Probe(ctx, r.client, nodes, r.opts.Draining.Options)
	}

	if err != nil {
		return nil, err
	}

	for _, node := range nodes {
		findings = append(findings, snapshot.Drain([]string{node}, r.opts.Draining.Options).Findings...)
	}

	return findings, nil
}
