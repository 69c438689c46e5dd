package soak_test

import (
	"context"
	"fmt"
	"slices"
	"syscall"
	"testing"

	"github.com/stretchr/testify/require"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/types"

	"daytwo.talos/internal/lab/breakpoint"
	"daytwo.talos/internal/lab/control"
	"daytwo.talos/internal/lab/fault"
	"daytwo.talos/internal/lab/journal"
	"daytwo.talos/internal/lab/layout"
	"daytwo.talos/internal/labtest"
)

const schematic = "5ca1ab1e5ca1ab1e5ca1ab1e5ca1ab1e5ca1ab1e5ca1ab1e5ca1ab1e5ca1ab1e"

var trialLab = scenario("controlPlanes: 3", "workers: 2", "talos: v1.9.0", "vip: true", "addons: false", "scheduleOnControlPlanes: true",
	"schematics: {"+schematic+": [iscsi-tools]}", "defaults: {schematic: "+schematic+"}")

var (
	// ownSteps are what a run writes. It makes none of them between its last look at etcd and a call that takes a
	// node down, which is the one gap in which no client could notice a death.
	ownSteps = []string{breakpoint.AnyChange, journal.Write + ":configmaps/kube-system/daytwo-talos-operation"}
	// allSteps are the run's own only until a mishap has struck.
	allSteps = append([]string{journal.Down, journal.Boot, journal.Ready}, ownSteps...)
)

// trial is one plan carried out: the disturbed run, the healing, and the rerun.
type trial struct {
	*site
	plan

	t *testing.T
	// binary is the build that makes the disturbed run.
	binary string
	limits limits

	start     int
	version   string
	operators []*operator
	struck    []fault.Kind
	// outcome is finished, killed, or the reason for the stop.
	outcome  string
	problems []string
	outputs  string
	// tidy says that the lab is fit for another trial.
	tidy bool
}

func newTrial(t *testing.T, s *site, p plan) *trial {
	tr := &trial{site: s, plan: p, t: t, binary: labtest.ModuleBinary(), limits: hasty, version: s.nextVersion()}
	if p.mustFinish() {
		tr.limits = patient
	}

	return tr
}

func (tr *trial) faultf(format string, values ...any) {
	if problem := fmt.Sprintf(format, values...); !slices.Contains(tr.problems, problem) {
		tr.problems = append(tr.problems, problem)
	}
}

func (tr *trial) run() {
	tr.setStage()
	tr.disturb()
	tr.collect()
	tr.heal()
	tr.rerun()
	tr.judgeJournal()
	tr.judgeEndState()
}

func (tr *trial) setStage() {
	tr.start = tr.mark(tr.t)
	tr.inject(tr.t, fault.Fault{Node: tr.leader, Kind: fault.TakeLeadership})
	tr.cordonByHand(true)
}

func (tr *trial) cordonByHand(cordoned bool) {
	if tr.cordoned != "" {
		patch := fmt.Appendf(nil, `{"spec": {"unschedulable": %t}}`, cordoned)
		_, err := tr.Kube(tr.t).CoreV1().Nodes().Patch(context.Background(), tr.cordoned, types.MergePatchType, patch, metav1.PatchOptions{})
		require.NoError(tr.t, err)
	}
}

// disturb starts the run, and holds it at each mishap's step while that strikes.
func (tr *trial) disturb() {
	t, wanted := tr.t, order{job: tr.job, playbook: tr.playbook, nodes: tr.nodes, batch: tr.batch, version: tr.version}
	if tr.viaVIP {
		wanted.endpoints = []string{tr.VIP(t)}
	}

	if tr.converges {
		wanted.folder = t.TempDir()
		tr.Module(t, "talos_adopt", args{"cluster_dir": wanted.folder}).OK(t)
	}

	start := tr.prepare(t, tr.binary, wanted, tr.limits)

	var timed []mishap

	for _, m := range tr.mishaps {
		if m.after == 0 {
			tr.strike(m)
		} else {
			timed = append(timed, m)
		}
	}

	breaks := make([]breakpoint.Request, len(timed)+1)
	for i, m := range timed {
		breaks[i] = breakpoint.Request{At: ownSteps, Skip: m.after - 1}
	}

	if len(timed) > 0 {
		breaks[0].At = allSteps
	}

	mark := tr.breakAt(t, breaks[0])
	run := start()
	tr.operators = []*operator{run}

	for i, m := range timed {
		if !tr.awaitBreak(t, mark, run.Process) {
			break
		}

		tr.strike(m)
		mark = tr.breakAt(t, breaks[i+1])
	}

	tr.breakAt(t, breakpoint.Request{})
}

func (tr *trial) strike(m mishap) {
	switch m.Kind { //nolint:exhaustive // the rest are the lab's
	case secondOperator:
		rival := order{job: upgrade, nodes: []string{m.Node}, batch: 1, version: tr.version}
		tr.operators = append(tr.operators, tr.prepare(tr.t, tr.binary, rival, tr.limits)())
	case sigkill:
		tr.operators[0].KillAll()
		tr.operators[0].killed = true

		// The calls that are held may be the second operator's too.
		if len(tr.operators) == 1 {
			tr.kill(tr.t, tr.operators[0].Process)
		}
	case sigterm:
		tr.operators[0].Signal(tr.t, syscall.SIGTERM)
	default:
		if away := tr.away(); m.Kind == fault.TakeLeadership && len(away) > 1 {
			return
		} else if m.Kind == fault.TakeLeadership && slices.Contains(away, m.Node) {
			m.Node = controlPlanes[(slices.Index(controlPlanes, m.Node)+1)%len(controlPlanes)]
		}

		// A node that is down can neither lose a service nor take the VIP.
		if err := control.Send(layout.Dir(tr.Dir), control.Command{Fault: &m.Fault}); err != nil {
			require.ErrorContains(tr.t, err, "is not running")

			return
		}
	}

	tr.struck = append(tr.struck, m.Kind)
}

// away lists the control plane nodes that have been taken down or harmed, and have not been ready since.
func (tr *trial) away() []string {
	entries := tr.since(tr.t, tr.start)

	return slices.DeleteFunc(slices.Clone(controlPlanes), func(node string) bool {
		return len(entries.On(node).Since(last(entries, node, journal.Ready).Seq).Where(func(entry labtest.Entry) bool {
			return takesDown(entry) || entry.Action == journal.Down || entry.Object == string(fault.EtcdDown)
		})) == 0
	})
}

// collect judges each operator's answer as it comes.
func (tr *trial) collect() {
	waiting := slices.DeleteFunc(slices.Clone(tr.operators), func(run *operator) bool { return run.killed })
	changed := false
	tr.outcome = "killed"

	for len(waiting) > 0 {
		at := 0

		for len(waiting) > 1 && waiting[at].Running() {
			at = (at + 1) % len(waiting)
			pause()
		}

		run := waiting[at]
		waiting = slices.Delete(waiting, at, at+1)

		run.Wait(tr.t)
		tr.mark(tr.t)

		entries := tr.entries
		said := run.answer()
		changed = changed || said.Changed
		tr.judgeAnswer(run.order, said, entries)

		if said.Failed && tr.mustFinish() {
			tr.faultf("the run stopped, although it could have finished: %s", said.Msg)
		}

		if run == tr.operators[0] {
			tr.outcome = map[bool]string{true: said.Reason, false: "finished"}[said.Failed]
			tr.t.Logf("%s\n%s: %.400s", tr.plan, tr.outcome, said.Msg)
		}
	}

	if !tr.operators[0].killed {
		tr.judgeChanged(changed, tr.start)
	}
}

func (tr *trial) heal() {
	for _, m := range tr.mishaps {
		if _, err := m.Describe(); err == nil {
			tr.inject(tr.t, fault.Fault{Node: m.Node, Kind: m.Kind, Clear: true})
		}
	}

	// A node whose failure to return was already decided may still be on its way down.
	labtest.Eventually(tr.t, "every node to run", func() bool {
		tr.send(tr.t, control.Command{Wait: len(tr.away()) == 0})

		entries := tr.since(tr.t, 0)
		off := slices.DeleteFunc(slices.Clone(allNodes), func(node string) bool { return last(entries, node, journal.Boot, journal.Down).Action == journal.Boot })

		for _, node := range off {
			if tr.count(node, fault.NeverReturns) > 0 {
				tr.inject(tr.t, fault.Fault{Node: node, Kind: fault.PowerOn})
			}
		}

		return len(off) == 0
	})

	tr.send(tr.t, control.Command{Wait: true})
}

// rerun repeats each run that did not finish. An upgrade or a config is repeated in any case, and must then do nothing.
func (tr *trial) rerun() {
	for i, first := range tr.operators {
		finished := i == 0 && tr.outcome == "finished"
		if finished && (first.job == reboot || first.playbook) {
			continue
		}

		mark := tr.mark(tr.t)
		said := tr.prepare(tr.t, labtest.ModuleBinary(), first.order, healed)().answer()
		tr.mark(tr.t)
		tr.judgeAnswer(first.order, said, tr.entries)
		tr.judgeChanged(said.Changed, mark)

		if said.Failed {
			tr.faultf("the rerun failed: %s", said.Msg)
		}

		if finished && said.Changed && len(tr.operators) == 1 {
			tr.faultf("the run had finished, yet its rerun changed something")
		}
	}
}

// evidence is what a person needs to see why a trial failed.
func (tr *trial) evidence() string {
	return fmt.Sprintf("%s\n%s\njournal:\n%s", tr.plan, tr.outputs, story(tr.since(tr.t, tr.start)))
}
