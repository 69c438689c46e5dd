package recovery

import (
	"context"
	"regexp"
	"slices"
	"strconv"
	"strings"
	"time"

	"daytwo.talos/internal/cluster"
	"daytwo.talos/internal/diagnose"
)

// Talos writes this to the kernel log, which lasts as long as the boot.
var restoreLine = regexp.MustCompile(`recovering etcd from snapshot: hash \w+, revision (\d+),`)

// restoredUnmarked recognises the restore of a run that was cut off before it could write the marker.
func (r *run) restoredUnmarked(ctx context.Context, serving []Node) bool {
	return r.restorer(ctx, serving) >= 0
}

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

	// The survey that follows shows what came of it.
	began := time.Now()
	_, _ = r.await(ctx, readable[i].Member, func(now Node) bool { return now.State == Serving || time.Since(began) > restorePatience })

	return true
}
