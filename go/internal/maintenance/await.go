package maintenance

import (
	"context"
	"fmt"
	"strings"
	"time"

	"daytwo.talos/internal/base/progress"
	"daytwo.talos/internal/base/wait"
	"daytwo.talos/internal/client/talos"
	"daytwo.talos/internal/cluster"
	"daytwo.talos/internal/maintenance/operation"
)

// A node that is down cannot be watched, so it is polled.
const pollInterval = 200 * time.Millisecond

// nodeWatcher is what a returnWait needs to know of its node.
type nodeWatcher interface {
	read(ctx context.Context) cluster.Node
	// awaitChange briefly waits for another stage or readiness, and reports false if the node could not be watched.
	awaitChange(ctx context.Context, seen cluster.Status) bool
	// doubt says why a ready boot may not last, or nothing if it will.
	doubt(ctx context.Context, node cluster.Node) string
}

// returnWait follows one node from a disruptive call to its next boot.
type returnWait struct {
	watcher    nodeWatcher
	tracker    *progress.Tracker
	disruption operation.Disruption
	// until is Ready, which includes Kubernetes seeing the new boot, or Booted.
	until   Phase
	timeout time.Duration
	// startTimeout is how long the old boot may go on running before the call counts as having had no effect.
	startTimeout time.Duration

	// last is the latest reading in which the node answered, and state the latest reading in words.
	last  cluster.Node
	state string

	runningSince  time.Time
	deadline      time.Time
	confirmedBoot string
}

func (s *Session) newReturnWait(disruption operation.Disruption, startTimeout time.Duration) *returnWait {
	return &returnWait{
		watcher: liveNode{cluster: s.cluster, kube: s.Kube, disruption: disruption}, tracker: s.tracker,
		disruption: disruption, until: Ready, timeout: s.opts.RebootTimeout, startTimeout: startTimeout,
	}
}

// run returns once the node has reached the phase, or with talos.ErrNoEffect if it never went down.
func (w *returnWait) run(ctx context.Context) error {
	w.runningSince, w.deadline = time.Now(), time.Now().Add(w.timeout)

	return wait.Until(ctx, pollInterval, w.timeout, func(ctx context.Context) (bool, string, error) {
		done, err := w.follow(ctx)

		return done, "", err
	})
}

// follow reads the node again and again for as long as it can be watched.
func (w *returnWait) follow(ctx context.Context) (done bool, err error) {
	for {
		asked, node := time.Now(), w.watcher.read(ctx)

		switch {
		case ctx.Err() != nil:
			return false, ctx.Err()
		case wait.Permanent(node.Err):
			return false, node.Err
		}

		phase := PhaseOf(w.disruption, node)
		w.note(node, phase)

		switch {
		case phase == NotStarted && asked.Sub(w.runningSince) >= w.startTimeout:
			return false, talos.ErrNoEffect
		case phase >= Booted && w.until == Booted, phase == Ready && node.BootID == w.confirmedBoot:
			return true, nil
		case !w.advance(ctx, node, phase):
			return false, nil
		}
	}
}

// advance waits for the next thing that should happen, and reports whether the node is worth reading again at once.
func (w *returnWait) advance(ctx context.Context, node cluster.Node, phase Phase) bool {
	if phase != Ready {
		return phase != Away && w.watcher.awaitChange(ctx, node.Status)
	}

	doubt := w.watcher.doubt(ctx, node)
	if doubt == "" {
		// The next reading shows whether it fell back meanwhile.
		w.confirmedBoot = node.BootID
	} else if ctx.Err() == nil {
		w.say(fmt.Sprintf("up on %s, %s", node.Version, doubt))
	}

	return doubt == ""
}

func (w *returnWait) note(node cluster.Node, phase Phase) {
	if phase != Away {
		w.last = node
	}

	if phase != NotStarted {
		w.runningSince = time.Now()
	}

	switch phase {
	case Away:
		w.say("not answering")
		w.tracker.Waiting(w.disruption.Node, progress.Wait{State: "no answer", Detail: cause(node.Err), Deadline: w.deadline})
	case Leaving:
		w.say(node.Stage)
	case Booted:
		w.say(strings.TrimSuffix(fmt.Sprintf("up on %s, not ready; %s", node.Version, strings.Join(node.Unmet, "; ")), "; "))
	case NotStarted, Ready:
	}
}

func (w *returnWait) say(state string) {
	if state != w.state {
		w.state = state
		w.tracker.Sayf("%s: %s", w.disruption.Node, state)

		short, detail, _ := strings.Cut(state, "; ")
		w.tracker.Waiting(w.disruption.Node, progress.Wait{State: short, Detail: detail, Deadline: w.deadline})
	}
}

// cause drops the beginning of an error that only repeats that the node does not answer.
func cause(err error) string {
	if _, rest, found := strings.Cut(err.Error(), "does not answer: "); found {
		return rest
	}

	return err.Error()
}
