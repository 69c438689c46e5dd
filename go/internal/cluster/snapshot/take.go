package snapshot

import (
	"cmp"
	"context"
	"fmt"
	"net"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"time"

	"daytwo.talos/internal/base/address"
	"daytwo.talos/internal/base/finding"
	"daytwo.talos/internal/base/progress"
	"daytwo.talos/internal/client/talos"
	"daytwo.talos/internal/cluster"
	"daytwo.talos/internal/cluster/etcd"
)

// Options says which snapshot to take.
type Options struct {
	// Dest is a file, or a folder if it is one or ends in a slash.
	Dest string
	// Nodes are those that it may be taken from. The default is any.
	Nodes []string
	// MaxAge, if set, makes an intact snapshot that is younger do instead of a new one.
	MaxAge    time.Duration
	Retention Retention
	Check     bool
}

// Result is the snapshot that is now the latest.
type Result struct {
	Stored

	// Taken is false if an earlier snapshot was young enough.
	Taken   bool
	Deleted []string
}

// Take makes sure that there is a current snapshot, and only then prunes.
func Take(ctx context.Context, cl *cluster.Cluster, tracker *progress.Tracker, opts Options) (result Result, err error) {
	info, err := os.Stat(opts.Dest)

	inFolder := strings.HasSuffix(opts.Dest, "/") || err == nil && info.IsDir()
	if !inFolder && opts.Retention != (Retention{}) {
		return result, finding.Failf(finding.InvalidArgument, "keep and keep_for need dest to be a folder: end it with a slash")
	}

	if !inFolder && err == nil && !info.Mode().IsRegular() {
		return result, finding.Failf(finding.InvalidArgument, "dest: %s is neither a file nor a folder", opts.Dest)
	}

	if err := addFallbacks(cl.Talos, opts.Nodes); err != nil {
		return result, err
	}

	identity, err := cl.Identity(ctx)
	if err != nil {
		return result, err
	}

	result.Path = opts.Dest
	earlier := storedAt(opts.Dest, identity)

	if inFolder {
		result.Path = filepath.Join(opts.Dest, Name(identity.Name, time.Now()))

		if earlier, err = List(opts.Dest, identity); err != nil {
			return result, err
		}
	}

	if len(earlier) > 0 && time.Since(earlier[0].Manifest.Time).Abs() < opts.MaxAge && earlier[0].Intact() {
		result.Stored, earlier = earlier[0], earlier[1:]
	} else if result.Manifest, err = take(ctx, cl, tracker, opts, result.Path, identity); err != nil {
		return result, err
	} else {
		result.Taken = true
	}

	result.Deleted, err = prune(tracker, opts, earlier)

	return result, err
}

func addFallbacks(api *talos.Client, nodes []string) error {
	for _, text := range nodes {
		host, err := address.ParseNode(text)
		if err != nil {
			return finding.Failf(finding.InvalidArgument, "nodes: %w", err)
		}

		if net.ParseIP(host) != nil {
			api.AddFallbacks(host)
		}
	}

	return nil
}

func take(ctx context.Context, cl *cluster.Cluster, tracker *progress.Tracker, opts Options, path string, identity cluster.Identity) (Manifest, error) {
	source, err := findSource(ctx, cl, tracker, opts.Nodes)
	manifest := Manifest{Format: manifestFormat, Cluster: identity, Node: cmp.Or(source.Label(), source.Address, "the endpoint"), EtcdVersion: source.Version}

	if err == nil && !opts.Check {
		defer tracker.Milestone(manifest.Node, "save an etcd snapshot")()

		manifest, err = Save(ctx, path, FromMember(cl.Talos.Node(source.Address)), manifest)
	}

	if err == nil {
		tracker.MarkChanged()
	}

	return manifest, err
}

func findSource(ctx context.Context, cl *cluster.Cluster, tracker *progress.Tracker, given []string) (etcd.Member, error) {
	hosts := make([]string, len(given))
	for i, text := range given {
		hosts[i], _ = address.ParseNode(text)
	}

	if cl.Talos.BackupOnly() {
		return etcd.AskBlindly(ctx, cl.Talos, hosts)
	}

	nodes, err := cl.TalosMembersWith(ctx, given)
	if err != nil {
		return etcd.Member{}, err
	}

	// A VIP or an alias stands for the node that answers there.
	for i, host := range hosts {
		if !slices.ContainsFunc(nodes, func(node cluster.Member) bool { return node.Is(host) }) {
			hosts[i] = cl.Inspect(ctx, cluster.Member{Address: host}).Name
		}
	}

	state, err := etcd.ObserveSettled(ctx, cl.Talos, nodes)
	if err != nil {
		return etcd.Member{}, err
	}

	source, findings := ChooseSource(state, hosts)

	return source, tracker.Judge("No snapshot was taken.", findings...)
}

// ChooseSource picks the healthy voter that is least behind, a follower if one
// is level with the leader. Without quorum it offers the one that knows the most.
func ChooseSource(state etcd.State, among []string) (etcd.Member, []finding.Finding) {
	state = state.DespiteSpaceAlarm()

	named := state.Members
	if len(among) > 0 {
		named = state.Named(among...)
	}

	usable := slices.DeleteFunc(slices.Clone(named), func(m etcd.Member) bool { return m.Learner || !m.Alive || state.HasQuorum() && !m.Healthy })

	switch {
	case len(usable) == 0 && !state.HasQuorum():
		return etcd.Member{}, []finding.Finding{state.FinallyLost()}
	case len(usable) == 0:
		return etcd.Member{}, []finding.Finding{{
			Code: etcd.MemberUnhealthy, Severity: finding.Blocker, Final: true,
			Message: fmt.Sprintf("there is no healthy voter to take it from: %s.", cmp.Or(strings.Join(etcd.Unhealthy(named), "; "), "none runs on "+finding.Names(among))),
			Remedy:  "Leave out nodes, so that any healthy member is used.",
		}}
	}

	best := slices.MaxFunc(usable, func(a, b etcd.Member) int {
		if a.RaftIndex == b.RaftIndex && b.Leader {
			return 1
		}

		return cmp.Compare(a.RaftIndex, b.RaftIndex)
	})

	if state.HasQuorum() {
		return best, nil
	}

	lost := state.Lost()
	lost.Remedy = fmt.Sprintf("To save what %s holds, which may lack the last writes, accept: [quorum_lost].", best.Label())

	return best, []finding.Finding{lost}
}

func prune(tracker *progress.Tracker, opts Options, earlier []Stored) (deleted []string, err error) {
	expired, damaged := opts.Retention.Expired(earlier, time.Now(), Stored.Intact)

	var findings []finding.Finding

	for _, stored := range damaged {
		findings = append(findings, finding.Finding{
			Code: Damaged, Severity: finding.Warning, Object: stored.Path,
			Message: "it no longer matches its digest, so an older snapshot is kept in its place.", Remedy: "Check the disk.",
		})
	}

	if err := tracker.Judge("The snapshot is stored, and none was deleted.", findings...); err != nil {
		return nil, err
	}

	for _, stored := range expired {
		if !opts.Check {
			if err := stored.remove(); err != nil {
				return deleted, err
			}
		}

		tracker.MarkChanged()

		deleted = append(deleted, stored.Path)
	}

	return deleted, nil
}
