// Package rotate gives a running cluster new CAs, keys and tokens. The new ones are on disk before any node hears of
// them, and each node's progress is read from its config, so that a run can be killed at any point and run again.
package rotate

import (
	"context"
	"slices"
	"time"

	"daytwo.talos/internal/base/finding"
	"daytwo.talos/internal/base/progress"
	"daytwo.talos/internal/client/kube"
	"daytwo.talos/internal/cluster"
	"daytwo.talos/internal/cluster/machineconfig"
	"daytwo.talos/internal/cluster/secretstore"
	"daytwo.talos/internal/config/rotation"
	"daytwo.talos/internal/config/secrets"
	"daytwo.talos/internal/maintenance"
	"daytwo.talos/internal/maintenance/operation"
)

// Kind is the operation in the record.
const Kind = "rotate_ca"

// The codes of this package.
var (
	NotKept        = finding.Define("secrets_not_kept", "The run's files are thrown away when it ends, and the new secrets would be lost with them.")
	PodsRestart    = finding.Define("pods_restart", "These pods hold the old Kubernetes CA or an old token, and will be restarted.")
	PodsLeft       = finding.Define("pods_not_restarted", "These pods hold the old Kubernetes CA or an old token, and will not be restarted.")
	TokenGap       = finding.Define("machine_token_gap", "Talos knows one machine token at a time, so a worker that still has the old one cannot get a certificate.")
	Reissue        = finding.Define("credentials_to_reissue", "Credentials that were issued before the rotation no longer work.")
	OutOfOrder     = finding.Define("rotation_out_of_order", "A step of a rotation was asked for before every node had had the one before it.")
	OtherSelection = finding.Define("rotation_resumed", "This run finishes an earlier rotation, and does not make all the secrets that were asked for.")
)

// Options says what to rotate, and where the secrets are kept.
type Options struct {
	Secrets []rotation.Secret
	Store   secretstore.Store
	// Name and Endpoints are for the credentials in access/.
	Name      string
	Endpoints []string

	RestartPods bool
	// PodTimeout bounds the restart of all pods, and NodeTimeout the wait for one node to follow its config.
	PodTimeout, NodeTimeout time.Duration
	// Ephemeral says that the folder does not outlast the run.
	Ephemeral   bool
	Maintenance maintenance.Options
}

// What the record's notes say, where neither the configs nor the files can.
const (
	// stateNote keeps other operations out, and tells a finished rotation from none.
	stateNote = "rotation"
	// podsNote is the time up to which pods count as old, and then that they were restarted.
	podsNote = "pods"
	begun    = "begun"
	finished = "finished"
)

// run is a rotation and the cluster that it is of.
type run struct {
	rotation.Rotation

	cluster *cluster.Cluster
	kube    *kube.Client
	tracker *progress.Tracker
	opts    Options
	saved   secretstore.Saved
	notes   map[string]string
	// nodes has the control plane first.
	nodes []node
}

type node struct {
	cluster.Member

	state machineconfig.State
	err   error
}

func open(ctx context.Context, cl *cluster.Cluster, tracker *progress.Tracker, opts Options) (_ *run, err error) {
	r := &run{cluster: cl, tracker: tracker, opts: opts}

	if err := cl.Talos.RequireAdmin("a rotation"); err != nil {
		return nil, err
	}

	if r.kube, err = cl.Kube(ctx); err != nil {
		return nil, err
	}

	record, err := operation.Read(ctx, r.kube)
	if err != nil {
		return nil, err
	}

	if record.Operation != nil && record.Operation.Kind == Kind {
		r.notes = record.Operation.Notes
	}

	if r.saved, err = opts.Store.Load(ctx); err == nil {
		r.Rotation, err = opts.Store.LoadRotation(ctx, r.saved)
	}

	if err != nil {
		return nil, err
	}

	return r, r.readNodes(ctx)
}

func (r *run) readNodes(ctx context.Context) error {
	members, err := r.cluster.Members(ctx)
	if err != nil {
		return err
	}

	workers := slices.DeleteFunc(slices.Clone(members), func(member cluster.Member) bool { return member.ControlPlane })

	r.nodes = cluster.Each(append(cluster.ControlPlanes(members), workers...), func(member cluster.Member) node {
		state, err := machineconfig.Read(ctx, r.cluster.Talos.Node(member.Address))

		return node{Member: member, state: state, err: err}
	})

	return nil
}

// ensureFrom takes the present secrets from a control plane node if the folder has none.
func (r *run) ensureFrom() (err error) {
	switch {
	case r.From != nil:
	case len(r.nodes) == 0 || !r.nodes[0].ControlPlane:
		err = finding.Failf(finding.Unreachable, "no control plane node was found")
	case r.nodes[0].err != nil:
		err = r.nodes[0].err
	default:
		if r.From, err = secrets.FromConfig(r.nodes[0].state.Active); err == nil {
			r.opts.Store.Mask(r.From.Values()...)
		}
	}

	return err
}

// reached counts a staged config too, which would otherwise take the node back at its next boot.
func (r *run) reached(n node) rotation.Pass {
	return min(r.Reached(n.state.Active), r.Reached(n.state.Next()))
}

// behind lists the nodes that have yet to have a pass.
func (r *run) behind(pass rotation.Pass) []node {
	return slices.DeleteFunc(slices.Clone(r.nodes), func(n node) bool { return n.err != nil || r.reached(n) >= pass })
}

// check finds what speaks against going on.
func (r *run) check() (findings []finding.Finding) {
	for _, n := range r.nodes {
		if n.err != nil {
			findings = append(findings, finding.Finding{
				Code: finding.Reason(n.err), Severity: finding.Blocker, Final: true, Node: n.Name,
				Message: "its config cannot be read, and a node that misses a rotation is locked out for good: " + n.err.Error(),
				Remedy:  "Bring it back, or take it out of the cluster with remove_node.",
			})

			continue
		}

		for _, found := range r.Check(n.Name, n.state.Active) {
			// One that is about the cluster is said once.
			if found.Code != rotation.NoOverlap || !slices.ContainsFunc(findings, func(f finding.Finding) bool { return f.Code == found.Code && f.Object == found.Object }) {
				findings = append(findings, found)
			}
		}
	}

	return findings
}

func (r *run) affectsPods() bool { return r.Has(rotation.KubernetesCA, rotation.ServiceAccountKey) }

func (r *run) note(ctx context.Context, key, value string) error {
	if r.notes[key] == value {
		return nil
	}

	_, err := operation.Update(ctx, r.kube, func(record *operation.Record) error {
		if record.Operation != nil && record.Operation.Kind == Kind {
			if record.Operation.Notes == nil {
				record.Operation.Notes = map[string]string{}
			}

			record.Operation.Notes[key], r.notes = value, record.Operation.Notes
		}

		return nil
	})

	return err
}

func names(nodes []node) (names []string) {
	for _, n := range nodes {
		names = append(names, n.Name)
	}

	return names
}
