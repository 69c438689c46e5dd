package health

import (
	"context"
	"errors"
	"fmt"
	"slices"
	"sync/atomic"
	"time"

	corev1 "k8s.io/api/core/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"

	"daytwo.talos/internal/base/finding"
	"daytwo.talos/internal/base/progress"
	"daytwo.talos/internal/cluster"
	"daytwo.talos/internal/k8s/gate"
	"daytwo.talos/internal/maintenance/lock"
	"daytwo.talos/internal/maintenance/operation"
)

// waiter is the state of one Await: its baseline, and its last snapshot.
type waiter struct {
	Options
	observer

	checks []*gate.Check
	// extended is set once the timeout has been lengthened for a repair.
	extended bool
	tracker  *progress.Tracker

	recording bool

	observed   atomic.Bool
	snapshot   Snapshot
	problems   []Problem
	findings   []finding.Finding
	soundSince time.Time
	said       string
	saidAt     time.Time
}

// judge observes the cluster. A reading that fails leaves the last verdict standing.
func (w *waiter) judge(ctx context.Context, thorough bool) (fresh bool, err error) {
	var down error

	if w.client == nil {
		if down = w.connect(ctx); down != nil && !errors.Is(down, cluster.ErrKubernetesDown) {
			return false, down
		}
	}

	snapshot, fresh, err := w.observe(ctx, down, thorough)
	if err != nil {
		return false, err
	}

	w.snapshot, w.problems = snapshot, snapshot.Problems()

	switch {
	case w.recording:
		w.findings = AtStart(w.problems, w.tracker.Policy)
	case w.Mode == Record, w.Mode == Compared:
		w.findings = Postpone(Compare(w.problems, w.Baseline), snapshot.Members, w.Unfinished)
	default:
		w.findings = Compare(w.problems, nil)
	}

	// Whoever chose to work without the lock knows that Kubernetes is down.
	if w.tracker.Policy.Accepts(lock.Unavailable, "") {
		for i := range w.findings {
			if w.findings[i].Code == KubernetesUnavailable {
				w.findings[i].Severity = finding.Warning
			}
		}
	}

	w.observed.Store(true)

	return fresh, nil
}

func (w *waiter) connect(ctx context.Context) error {
	// Check mode stores no baseline, so there is none to compare with.
	w.recording = w.Baseline == nil && (w.Mode == Record || w.Mode == Compared && w.Check)

	client, err := w.cluster.RetryKube(ctx)
	if err == nil {
		err = w.follow(ctx, client)
	}

	if err == nil && !w.Detached && (w.Mode == Record || w.Mode == Compared) {
		err = w.loadBaseline(ctx)
	}

	if err != nil {
		return err
	}

	for _, check := range w.checks {
		w.gates = append(w.gates, check.Watch(client, w.Since, w.wake))
	}

	return nil
}

func (w *waiter) loadBaseline(ctx context.Context) error {
	record, err := operation.Read(ctx, w.client)
	if err != nil || record.Operation == nil || record.Operation.Baseline == nil {
		return err
	}

	w.Baseline, w.recording = record.Operation.Baseline, false

	// A run that resumes was not told when the node before the break came back.
	if back := LastReturn(w.nodes.Items()); w.Since.IsZero() && back.After(record.Operation.Started) {
		w.Since = back
	}

	return nil
}

// LastReturn is when a Node last became Ready.
func LastReturn(nodes []*corev1.Node) (last time.Time) {
	for _, node := range nodes {
		for _, condition := range node.Status.Conditions {
			if condition.Type == corev1.NodeReady && condition.Status == corev1.ConditionTrue && condition.LastTransitionTime.After(last) {
				last = condition.LastTransitionTime.Time
			}
		}
	}

	return last
}

// finish makes sure that the lock is still ours, and stores the baseline.
func (w *waiter) finish(ctx context.Context) error {
	if w.snapshot.KubernetesErr != nil {
		return nil //nolint:nilerr // The operator accepted that, and there is no lock or record to write.
	}

	if w.ConfirmLock != nil {
		if err := w.ConfirmLock(); err != nil {
			return err
		}
	}

	if !w.recording {
		return nil
	}

	w.Baseline = Baseline(w.problems)
	w.findings = append(w.findings, w.unusedGates(ctx)...)

	if w.Check || w.Detached {
		return nil
	}

	_, err := operation.Update(ctx, w.client, func(record *operation.Record) error {
		if record.Operation != nil && record.Operation.Baseline == nil {
			record.Operation.Baseline = w.Baseline
		}

		return nil
	})

	return err
}

const groupsURI = "/apis"

// unusedGates is advice, so a failure to list the API groups is passed over.
func (w *waiter) unusedGates(ctx context.Context) (advice []finding.Finding) {
	ctx, cancel := context.WithTimeout(ctx, askTimeout)
	defer cancel()

	var served metav1.APIGroupList

	_ = w.client.CoreV1().RESTClient().Get().AbsPath(groupsURI).Do(ctx).Into(&served)

	for _, group := range served.Groups {
		name, found := gate.ForGroup(group.Name)
		if found && !slices.ContainsFunc(w.Gates, func(spec gate.Spec) bool { return spec.Name == name }) {
			severity := finding.Info
			if gate.GuardsData(name) {
				severity = finding.Warning
			}

			advice = append(advice, finding.Finding{
				Code: GateAvailable, Severity: severity, Object: name,
				Message: fmt.Sprintf("the cluster serves %s, and nothing waits for it to recover between nodes.", group.Name),
				Remedy:  fmt.Sprintf("Add %s to the gates.", name),
			})
		}
	}

	return advice
}
