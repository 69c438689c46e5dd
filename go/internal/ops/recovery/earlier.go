package recovery

import (
	"context"
	"fmt"
	"path"
	"regexp"
	"slices"
	"strconv"
	"strings"
	"time"

	"github.com/siderolabs/talos/pkg/machinery/constants"

	"daytwo.talos/internal/base/finding"
	"daytwo.talos/internal/client/talos"
	"daytwo.talos/internal/cluster"
	"daytwo.talos/internal/cluster/diagnose"
)

// earlier is what shows that the quorum which a run finds came from its own snapshot.
type earlier struct {
	restored, marked bool
	// doubts must be accepted first.
	doubts []finding.Finding
}

// findEarlier asks the marker, then the kernel logs, then the disks. The log fills the gap before the marker, until a reboot.
func (r *run) findEarlier(ctx context.Context, serving []Node) earlier {
	if len(serving) == 0 {
		return earlier{}
	}

	last, err := r.lastRecorded(ctx)

	switch {
	case last.sha256 == r.file.SHA256:
		return earlier{restored: true, marked: true}
	case r.restorer(ctx, serving) >= 0:
		return earlier{restored: true}
	case err != nil:
		return earlier{}
	}

	var taken time.Time
	if r.file.Manifest != nil {
		taken = r.file.Manifest.Time
	}

	for _, node := range serving {
		if doubts := Unrecorded(node.Name, restoredAt(ctx, r.cluster.Talos.Node(node.Address)), last.at, taken); len(doubts) > 0 {
			return earlier{restored: true, doubts: doubts}
		}
	}

	return earlier{}
}

// Unrecorded finds a restore that may be of this snapshot: later than it was taken, and than the last recovery on record.
// A time is zero if there is none. Only the operator can know which snapshot it was, and a wrong guess would report lost writes as restored.
func Unrecorded(node string, restored, recorded, taken time.Time) []finding.Finding {
	if !restored.After(recorded) || restored.Before(taken.Truncate(time.Second)) {
		return nil
	}

	return []finding.Finding{{
		Code: Unverified, Severity: finding.Blocker, Node: node,
		Message: fmt.Sprintf("etcd has a quorum. It was restored here at %s, no recovery was finished since, and the kernel log does not show that it was from this snapshot.",
			restored.UTC().Format(time.RFC3339)),
		Remedy: fmt.Sprintf("If it was, accept: [%s], which finishes that recovery and wipes nothing. No other snapshot is restored while there is a quorum.", Unverified),
	}}
}

// restoreStamp is raft's snapshot of term 1 and index 1, which only a restore writes. etcd keeps it until it has five later ones.
const restoreStamp = "0000000000000001-0000000000000001.snap"

// restoredAt is when the node's member was made from a snapshot, or zero.
func restoredAt(ctx context.Context, node talos.Node) (at time.Time) {
	// A folder that cannot be listed proves nothing, like one without the file.
	entries, _ := node.ListFolder(ctx, constants.EtcdDataPath+"/member/snap")

	for _, entry := range entries {
		if path.Base(entry.GetName()) == restoreStamp {
			at = time.Unix(entry.GetModified(), 0)
		}
	}

	return at
}

// Talos writes this to the kernel log, which lasts as long as the boot.
var restoreLine = regexp.MustCompile(`recovering etcd from snapshot: hash \w+, revision (\d+),`)

// restorer is the index of the node whose last restore in this boot was of the snapshot, or -1.
func (r *run) restorer(ctx context.Context, nodes []Node) int {
	return slices.Index(cluster.Each(nodes, func(node Node) bool {
		log, _ := diagnose.KernelLog(ctx, r.cluster.Talos.Node(node.Address), diagnose.MostLines)
		restores := restoreLine.FindAllStringSubmatch(strings.Join(log.Lines, "\n"), -1)

		return len(restores) > 0 && restores[len(restores)-1][1] == strconv.FormatInt(r.file.Revision, 10)
	}), true)
}

// awaitEarlierRestore gives a restore that is still under way time to start etcd, lest its node be taken for a survivor and wiped.
// It reports whether it waited.
func (r *run) awaitEarlierRestore(ctx context.Context, nodes []Node) bool {
	if len(inState(nodes, Serving)) > 0 {
		return false
	}

	readable := inState(nodes, Stranded, Empty)

	i := r.restorer(ctx, readable)
	if i < 0 {
		return false
	}

	defer r.tracker.Step(readable[i].Name, "wait for an earlier restore")()

	// The reading that follows shows what came of it.
	began := time.Now()
	_, _ = r.await(ctx, readable[i].Member, func(now Node) bool { return now.State == Serving || time.Since(began) > restoreTimeout })

	return true
}
