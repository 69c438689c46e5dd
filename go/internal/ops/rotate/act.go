package rotate

import (
	"context"
	"errors"
	"fmt"
	"slices"
	"sync"
	"time"

	"daytwo.talos/internal/base/finding"
	"daytwo.talos/internal/base/progress"
	"daytwo.talos/internal/client/talos"
	"daytwo.talos/internal/cluster"
	"daytwo.talos/internal/cluster/access"
	"daytwo.talos/internal/cluster/machineconfig"
	"daytwo.talos/internal/config/document"
	"daytwo.talos/internal/config/rotation"
	"daytwo.talos/internal/config/secrets"
	"daytwo.talos/internal/maintenance"
)

// workersAtOnce bounds how many kubelets restart together.
const workersAtOnce = 10

// Request is one step.
type Request struct {
	Step Step
	// Begin names the secrets of a new rotation. Without it, only one that is saved goes on.
	Begin []rotation.Secret
	// Targets are the nodes of MachineTokenStep. The other steps take every node.
	Targets []string
}

// Result is what a step did.
type Result struct {
	Nodes     []maintenance.Outcome `json:"nodes" doc:"The nodes whose config it changed."`
	Restarted []string              `json:"restarted" doc:"The pods that it restarted."`
	BackAt    string                `json:"back_at" doc:"When the last node that rebooted was seen to be back."`
}

type action struct {
	*run

	session *maintenance.Session
	result  Result
	mu      sync.Mutex
}

// Act does one step under the lock. It is safe to repeat.
func Act(ctx context.Context, cl *cluster.Cluster, tracker *progress.Tracker, opts Options, request Request) (Result, error) {
	session, err := maintenance.Begin(ctx, cl, tracker, opts.Maintenance)
	if err != nil {
		return Result{}, err
	}

	a := &action{session: session}

	if a.run, err = open(session.Context(), cl, tracker, opts); err == nil {
		err = a.do(session.Context(), request)
	}

	return a.result, session.End(err)
}

func (a *action) do(ctx context.Context, request Request) error {
	if a.To == nil && len(request.Begin) == 0 {
		if request.Step == FinishStep && a.notes[stateNote] != begun || request.Step == MachineTokenStep && a.notes[stateNote] == finished {
			return nil
		}

		return finding.Failf(OutOfOrder, "%s holds no unfinished rotation. If its files were moved, put them back", a.opts.Store.Dir)
	}

	if err := a.begin(ctx, request.Begin); err != nil {
		return err
	}

	switch request.Step {
	case AcceptStep:
		return a.accept(ctx)
	case SwapStep:
		return a.swap(ctx)
	case DropStep:
		return a.drop(ctx)
	case MachineTokenStep:
		return a.changeMachineToken(ctx, request.Targets)
	default:
		return a.finish(ctx)
	}
}

// begin checks every node, and saves the new secrets if an earlier step has not.
func (a *action) begin(ctx context.Context, wanted []rotation.Secret) (err error) {
	if err := a.ensureFrom(); err != nil {
		return err
	}

	isNew := a.To == nil
	if isNew {
		a.Secrets = wanted
	}

	if err := a.tracker.Judge("No further node was changed.", a.check()...); err != nil {
		return err
	}

	if isNew {
		if err := a.saveSecrets(ctx); err != nil {
			return fmt.Errorf("%w. No node was changed", err)
		}
	}

	if a.notes[stateNote] == finished && !isNew {
		return nil
	}

	return a.note(ctx, stateNote, begun)
}

func (a *action) saveSecrets(ctx context.Context) (err error) {
	defer a.tracker.Step("", "save the new secrets")()

	if a.saved, err = a.opts.Store.Ensure(ctx, func() (*secrets.Bundle, error) { return a.From, nil }); err != nil {
		return err
	}

	if a.To, err = a.NewBundle(); err != nil {
		return err
	}

	return a.opts.Store.SaveNext(ctx, a.saved, a.To)
}

func (a *action) accept(ctx context.Context) error {
	// Once the bundles have changed places, every node has had this pass.
	if len(a.behind(rotation.Accept)) > 0 {
		if err := a.writeAccess(ctx, a.From, a.To); err != nil {
			return err
		}
	}

	return a.pass(ctx, rotation.Accept)
}

func (a *action) swap(ctx context.Context) error {
	if err := a.leave(ctx, rotation.Accept); err != nil {
		return err
	}

	if err := a.pass(ctx, rotation.Swap); err != nil {
		return err
	}

	return a.restartPods(ctx)
}

func (a *action) drop(ctx context.Context) error {
	if err := a.leave(ctx, rotation.Swap); err != nil {
		return err
	}

	if err := a.restartPods(ctx); err != nil {
		return err
	}

	if err := a.rewriteSecrets(ctx); err != nil {
		return err
	}

	return a.pass(ctx, rotation.Drop)
}

// leave proves that every node has had a pass and acts on it, and then saves credentials that outlast the next.
func (a *action) leave(ctx context.Context, pass rotation.Pass) error {
	if behind := a.behind(pass); len(behind) > 0 {
		return finding.Failf(OutOfOrder, "the pass before this one has not reached %s. Run rotate_ca again", finding.Names(names(behind)))
	}

	if err := errors.Join(cluster.Each(a.nodes, func(n node) error { return a.awaitTrust(ctx, n, pass) })...); err != nil {
		return err
	}

	if err := a.saved.Promote(); err != nil {
		return err
	}

	if pass == rotation.Drop {
		return a.writeAccess(ctx, a.To, a.To)
	}

	return a.writeAccess(ctx, a.To, a.From)
}

func (a *action) writeAccess(ctx context.Context, issuer, other *secrets.Bundle) error {
	files := access.Files{Dir: a.opts.Store.Dir, Name: a.opts.Name, Endpoints: a.opts.Endpoints, Secrets: issuer, Renew: a.Has(rotation.KubernetesCA)}
	if a.Has(rotation.TalosCA) && other != issuer {
		files.AlsoTrusted = other.Certs.OS.Crt
	}

	return files.Write(ctx, a.cluster.Talos)
}

// pass takes the control plane one by one, since workers get their trust from it. Then one worker goes, and then the others.
func (a *action) pass(ctx context.Context, pass rotation.Pass) error {
	first := len(slices.DeleteFunc(slices.Clone(a.nodes), func(n node) bool { return !n.ControlPlane }))

	for _, n := range a.nodes[:first] {
		if err := a.change(ctx, n, pass); err != nil {
			return err
		}
	}

	if err := a.awaitBootstrapToken(ctx, pass); err != nil {
		return err
	}

	for workers, size := a.nodes[first:], 1; len(workers) > 0; size = workersAtOnce {
		batch := workers[:min(size, len(workers))]
		if err := errors.Join(cluster.Each(batch, func(n node) error { return a.change(ctx, n, pass) })...); err != nil {
			return err
		}

		workers = workers[len(batch):]
	}

	// A worker can finish two passes in one.
	return a.readNodes(ctx)
}

// change gives a node its config if it lacks it, and waits for the node either way: an earlier run may have been killed in between.
func (a *action) change(ctx context.Context, n node, pass rotation.Pass) error {
	var before string

	if a.reached(n) < pass {
		pod, err := a.wantedAPIServer(ctx, n)
		if err != nil {
			return err
		}

		changes, err := machineconfig.Edit(ctx, a.cluster, a.tracker, n.Member, machineconfig.EditOptions{
			Action: passes[pass-rotation.Accept].action + " secrets", Guard: a.session.Renew,
			Edit: func(config *document.Config) (*document.Config, error) { return a.Edit(config, pass) },
		})
		if err != nil {
			return err
		}

		if slices.ContainsFunc(changes, restartsAPIServer) {
			before = versionOf(pod)
		}

		a.done(n)
	}

	if err := a.awaitTrust(ctx, n, pass); err != nil {
		return err
	}

	return a.awaitKubernetes(ctx, n, before)
}

func (a *action) done(n node) {
	a.mu.Lock()
	defer a.mu.Unlock()

	outcome := maintenance.OutcomeOf(cluster.Node{Member: n.Member, Release: talos.Release{Version: n.state.Talos}})
	outcome.Status, outcome.Action = maintenance.Done, "rotate"
	a.result.Nodes = append(a.result.Nodes, outcome)
}

// finish leaves only the new secrets, in the cluster and in the folder.
func (a *action) finish(ctx context.Context) error {
	if at := slices.IndexFunc(a.nodes, func(n node) bool { return a.NeedsMachineToken(n.state.Active) }); at >= 0 {
		return finding.Failf(OutOfOrder, "%s has yet to get the new machine token. Run rotate_ca again", a.nodes[at].Name)
	}

	if err := a.leave(ctx, rotation.Drop); err != nil {
		return err
	}

	if err := a.deleteBootstrapToken(ctx); err != nil {
		return err
	}

	// Without the note, a rerun that finds no file would begin another rotation.
	if err := a.note(ctx, stateNote, finished); err != nil {
		return err
	}

	kept, err := a.saved.EndRotation(a.Has(rotation.EncryptionKey), time.Now())
	if err == nil {
		a.tracker.MarkChanged()
		a.tracker.Report(toReissue(a.Rotation, a.saved.Path, kept)...)
	}

	return err
}
