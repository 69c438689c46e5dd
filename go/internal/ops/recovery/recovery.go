// Package recovery restores etcd from a snapshot after quorum is lost for good.
//
// There is no cluster to keep a lock or a record in. Each step is chosen from what the nodes hold, so a rerun does what is left.
package recovery

import (
	"cmp"
	"context"
	"fmt"
	"path/filepath"
	"slices"
	"time"

	"daytwo.talos/internal/base/address"
	"daytwo.talos/internal/base/finding"
	"daytwo.talos/internal/base/progress"
	"daytwo.talos/internal/base/wait"
	"daytwo.talos/internal/client/kube"
	"daytwo.talos/internal/cluster"
	"daytwo.talos/internal/cluster/etcd"
	"daytwo.talos/internal/cluster/snapshot"
)

// Options says what to restore, and where.
type Options struct {
	Src string
	// AllowBare takes a copied database file, which has no digest.
	AllowBare bool
	// Confirm must be the cluster's name.
	Confirm string
	// On is the node to restore on. The default is the first that can.
	On string
	// Nodes are control plane nodes besides those that are found.
	Nodes []string
	// SalvageDir takes the survivors' data. The default is the snapshot's folder.
	SalvageDir string
	Check      bool
}

// NodeResult is one control plane node's part in a recovery.
type NodeResult struct {
	Name    string `json:"name" doc:"The node's name, or its address if it never answered."`
	Address string `json:"address" doc:"Its address."`
	State   State  `json:"state" doc:"What it held at the start: V(stranded) is etcd data without a leader, V(empty) none, V(serving) a quorum. Or V(unconfigured), or V(unknown)."`
}

// Result is valid after a failure too.
type Result struct {
	Cluster     string        `json:"cluster" doc:"The cluster's name."`
	Revision    int64         `json:"revision" doc:"The snapshot's etcd revision."`
	SHA256      string        `json:"sha256" doc:"The snapshot's digest."`
	Nodes       []NodeResult  `json:"nodes" doc:"The control plane nodes."`
	RecoveredOn string        `json:"recovered_on" doc:"The node that takes the snapshot. Empty if there was nothing to do."`
	Wiped       []string      `json:"wiped" doc:"The nodes whose EPHEMERAL partition is wiped."`
	Missing     []string      `json:"missing" doc:"The nodes that take no part, and have yet to be made anew or configured."`
	Salvaged    []string      `json:"salvaged" doc:"The snapshots that were saved from surviving members."`
	Members     []etcd.Member `json:"members" doc:"etcd's members afterwards."`
	Endpoints   []string      `json:"endpoints" doc:"The addresses of the nodes that take part, for later tasks."`
}

const (
	nothingWiped = "Nothing was wiped or restored."
	// A member believes in a leader that has died for about this long.
	electionTimeout = 3 * time.Second
	kubeTimeout     = 4 * time.Second
)

type run struct {
	cluster    *cluster.Cluster
	tracker    *progress.Tracker
	opts       Options
	file       *snapshot.File
	identity   cluster.Identity
	candidates []cluster.Member
	// kube is made from a kubeconfig that Talos issues, which it does without etcd.
	kube   *kube.Client
	result Result
}

// Run verifies all that it can, and only then wipes and restores.
func Run(ctx context.Context, cl *cluster.Cluster, tracker *progress.Tracker, opts Options, mask func(secrets ...string)) (Result, error) {
	r := &run{cluster: cl, tracker: tracker, opts: opts}
	err := r.run(ctx, mask)

	return r.result, err
}

func (r *run) run(ctx context.Context, mask func(secrets ...string)) (err error) {
	if err := r.cluster.Talos.RequireAdmin("a recovery"); err != nil {
		return err
	}

	done := r.tracker.Step("", "verify "+r.opts.Src)
	r.file, err = snapshot.Verify(r.opts.Src, r.opts.AllowBare)

	done()

	if err != nil {
		return fmt.Errorf("%s %w", nothingWiped, err)
	}

	r.result.Revision, r.result.SHA256 = r.file.Revision, r.file.SHA256

	findings, err := r.identify(ctx, mask)
	if err != nil {
		return err
	}

	nodes, plan := r.decide(ctx)
	if r.awaitEarlierRestore(ctx, nodes) {
		nodes, plan = r.decide(ctx)
	}

	r.describe(nodes, plan)

	if before := r.findEarlier(ctx, inState(nodes, Serving)); before.restored {
		if err := r.tracker.Judge(nothingWiped, append(findings, before.doubts...)...); err != nil {
			return err
		}

		return r.finish(ctx, nodes, before.marked)
	}

	if err := r.tracker.Judge(nothingWiped, append(findings, plan.Findings...)...); err != nil {
		return cmp.Or(ctx.Err(), err)
	}

	if r.opts.Check {
		r.tracker.MarkChanged()

		return nil
	}

	return r.carryOut(ctx, plan)
}

// finish does what an earlier run left undone after its restore. It wipes nothing.
func (r *run) finish(ctx context.Context, nodes []Node, marked bool) error {
	if !marked {
		r.tracker.MarkChanged()
	}

	if r.opts.Check {
		return nil
	}

	if !marked {
		if err := r.markRestored(ctx); err != nil {
			return fmt.Errorf("etcd is restored, but Kubernetes does not answer: %w", err)
		}
	}

	return r.awaitVoters(ctx, inState(nodes, Serving, Empty))
}

func (r *run) decide(ctx context.Context) ([]Node, Plan) {
	on, _ := address.ParseNode(r.opts.On)
	nodes := r.observe(ctx)

	if serving := len(inState(nodes, Serving)); serving > 0 && serving < etcd.Majority(len(nodes)) && wait.Pause(ctx, electionTimeout) {
		nodes = r.observe(ctx)
	}

	// Members that Talos cannot ask, or that were slow to answer, may hold the quorum between them.
	if len(inState(nodes, Serving)) > 0 || !r.kubernetesAnswers(ctx) {
		return nodes, Decide(nodes, on)
	}

	// The quorum may have formed since they were read.
	nodes = r.observe(ctx)
	plan := Decide(nodes, on)

	if len(inState(nodes, Serving)) == 0 {
		plan.Findings = append(plan.Findings, quorumExists("Kubernetes serves consistent reads"))
	}

	return nodes, plan
}

func (r *run) describe(nodes []Node, plan Plan) {
	r.result.RecoveredOn, r.result.Wiped, r.result.Missing = plan.On.Name, names(plan.Wipe), names(inState(nodes, Unknown, Unconfigured))

	for _, node := range nodes {
		r.result.Nodes = append(r.result.Nodes, NodeResult{Name: node.Name, Address: node.Address, State: node.State})

		if !slices.Contains(r.result.Missing, node.Name) {
			r.result.Endpoints = append(r.result.Endpoints, node.Address)
		}
	}
}

func (r *run) carryOut(ctx context.Context, plan Plan) error {
	if err := r.salvage(ctx, plan.Wipe, cmp.Or(r.opts.SalvageDir, filepath.Dir(r.opts.Src))); err != nil {
		return err
	}

	// Saving takes time, in which a lost node may have come back.
	if len(plan.Wipe) > 0 {
		_, fresh := r.decide(ctx)
		if err := r.tracker.Judge(nothingWiped, fresh.Findings...); err != nil {
			return err
		}

		if !slices.Equal(names(fresh.Join), names(plan.Join)) || len(fresh.Wipe) != len(plan.Wipe) {
			return finding.Failf(Failed, "%s The control plane nodes changed while their data was being saved. Run again", nothingWiped)
		}
	}

	if err := r.wipeAll(ctx, plan.Wipe); err != nil {
		return fmt.Errorf("%w\nThe snapshot is not restored yet. A rerun goes on from here", err)
	}

	if err := r.restore(ctx, plan.On); err != nil {
		return err
	}

	if err := r.markRestored(ctx); err != nil {
		return fmt.Errorf("etcd is restored on %s, but Kubernetes does not answer: %w", plan.On.Name, err)
	}

	return r.awaitVoters(ctx, plan.Join)
}

func (r *run) awaitVoters(ctx context.Context, nodes []Node) error {
	members := make([]cluster.Member, len(nodes))
	for i, node := range nodes {
		members[i] = node.Member
	}

	for _, node := range nodes {
		state, err := etcd.AwaitVoter(ctx, r.cluster.Talos, r.tracker, members, etcd.Selector{Name: node.Name})
		r.result.Members = state.Members

		if err != nil {
			return fmt.Errorf("the snapshot is restored, but %w", err)
		}
	}

	return nil
}
