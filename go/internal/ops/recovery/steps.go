package recovery

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"path/filepath"
	"time"

	"daytwo.talos/internal/base/finding"
	"daytwo.talos/internal/base/wait"
	"daytwo.talos/internal/cluster"
	"daytwo.talos/internal/cluster/diagnose"
	"daytwo.talos/internal/cluster/snapshot"
	"daytwo.talos/internal/cluster/wipe"
)

// salvage saves each survivor's data as a snapshot that can itself be restored.
func (r *run) salvage(ctx context.Context, survivors []Node, folder string) error {
	var findings []finding.Finding

	for _, node := range survivors {
		path := filepath.Join(folder, "salvaged-"+snapshot.Name(r.identity.Name+"-"+node.Name, time.Now()))

		switch manifest, err := r.salvageOne(ctx, node, path); {
		case err != nil:
			findings = append(findings, finding.Finding{
				Code: NotSalvaged, Severity: finding.Blocker, Node: node.Name, Message: fmt.Sprintf("its etcd data could not be saved: %v.", err),
				Remedy: fmt.Sprintf("Set salvage_dir to a folder with room. If that data is beyond use, accept: [%s:%s].", NotSalvaged, node.Name),
			})
		case manifest.Revision > r.file.Revision:
			findings = append(findings, finding.Finding{
				Code: Outdated, Severity: finding.Warning, Node: node.Name,
				Message: fmt.Sprintf("it holds revision %d, and the snapshot %d. Its data is saved as %s.", manifest.Revision, r.file.Revision, path),
				Remedy:  "To keep those writes, restore that file instead.",
			})
		}
	}

	return cmp.Or(ctx.Err(), r.tracker.Judge(nothingWiped, findings...))
}

func (r *run) salvageOne(ctx context.Context, node Node, path string) (manifest snapshot.Manifest, err error) {
	defer r.tracker.Milestone(node.Name, "save its etcd data")()

	api := r.cluster.Talos.Node(node.Address)

	sources := []snapshot.Source{snapshot.FromDisk(api)}
	if node.Answers {
		sources = append([]snapshot.Source{snapshot.FromMember(api)}, sources...)
	}

	for _, source := range sources {
		if manifest, err = snapshot.Save(ctx, path, source, snapshot.Manifest{Cluster: r.identity, Node: node.Name}); err == nil {
			r.tracker.MarkChanged()
			r.result.Salvaged = append(r.result.Salvaged, path)

			break
		}
	}

	return manifest, err
}

// guardWipe refuses to wipe a member that has found a leader since the plan was made.
func (r *run) guardWipe(node Node) func(context.Context) error {
	return func(ctx context.Context) error {
		if read(ctx, r.cluster, node.Member).State == Serving {
			return r.tracker.Judge(node.Name+" was not wiped.", quorumExists(node.Name+" reaches a leader again"))
		}

		return ctx.Err()
	}
}

// wipeAll empties every survivor before anything is restored, so that the old cluster can never meet the new.
func (r *run) wipeAll(ctx context.Context, survivors []Node) error {
	request := wipe.Request{Scope: wipe.Ephemeral, Reboot: true, Graceful: false}

	// One at a time, since each may be the only way to the others.
	for _, node := range survivors {
		if err := request.Run(ctx, r.cluster, r.tracker, node.Node, r.guardWipe(node)); err != nil {
			return err
		}

		if now, err := r.await(ctx, node.Member, func(now Node) bool { return now.State != Unknown }); err != nil || now.State != Empty {
			return cmp.Or(err, finding.Failf(wipe.Failed, "%s still has etcd data after its reset", node.Name))
		}
	}

	return nil
}

func (r *run) await(ctx context.Context, member cluster.Member, reached func(now Node) bool) (now Node, err error) {
	err = wait.Until(ctx, pollInterval, 0, func(ctx context.Context) (bool, string, error) {
		now = read(ctx, r.cluster, member)
		if wait.Permanent(now.Err) {
			return false, "", now.Err
		}

		return reached(now), "its state is " + string(now.State), ctx.Err()
	})
	if _, ended := errors.AsType[*wait.Error](err); ended {
		err = fmt.Errorf("%s did not get there in time (%w).\n%s", member.Name, err, diagnose.Node(ctx, r.cluster.Talos.Node(member.Address)))
	}

	return now, err
}
