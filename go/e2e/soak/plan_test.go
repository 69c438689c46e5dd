package soak_test

import (
	"fmt"
	"math/rand/v2"
	"slices"
	"strings"
	"time"

	"daytwo.talos/internal/lab/fault"
)

var (
	controlPlanes = []string{"cp1", "cp2", "cp3"}
	allNodes      = []string{"cp1", "cp2", "cp3", "w1", "w2"}
)

type job string

const (
	upgrade         job = "upgrade"
	reboot          job = "reboot"
	configure       job = "config"
	configureReboot job = "config with a reboot"
)

func (j job) configures() bool { return j == configure || j == configureReboot }

// What the test itself does to a run, beside the lab's faults.
const (
	secondOperator fault.Kind = "second-operator"
	sigkill        fault.Kind = "sigkill"
	sigterm        fault.Kind = "sigterm"
)

// mishap is one thing that goes wrong.
type mishap struct {
	fault.Fault

	// after is how many of the run's steps come first, counted from the mishap before. With 0 it is set before the run.
	after int
}

// survivable says that a run must finish in spite of it.
func (m mishap) survivable() bool {
	return strings.HasPrefix(string(m.Kind), "endpoint-") || strings.HasPrefix(string(m.Kind), "kubernetes-") ||
		slices.Contains([]fault.Kind{fault.DropReply, fault.DropRequest, fault.TakeVIP, fault.TakeLeadership, secondOperator}, m.Kind)
}

// plan is all that a seed decides.
type plan struct {
	job      job
	playbook bool
	// converges has the role converge make the upgrade, with a change of config that needs a reboot too.
	converges bool
	nodes     []string
	batch     int
	// viaVIP makes the VIP the only Talos endpoint that the run is given. It is always the only Kubernetes one.
	viaVIP bool
	leader string
	// cordoned is a node that a person has cordoned.
	cordoned string
	mishaps  []mishap
}

func (p plan) mustFinish() bool {
	return !slices.ContainsFunc(p.mishaps, func(m mishap) bool { return !m.survivable() })
}

// count is the number of mishaps of some kinds on a node, or on any if node is empty.
func (p plan) count(node string, kinds ...fault.Kind) (n int) {
	for _, m := range p.mishaps {
		if (node == "" || m.Node == node) && slices.Contains(kinds, m.Kind) {
			n++
		}
	}

	return n
}

func (p plan) String() string {
	text := fmt.Sprintf("%s of %v (playbook: %t, batch: %d, through the VIP: %t, leader: %s, cordoned by a person: %q)",
		p.job, p.nodes, p.playbook, p.batch, p.viaVIP, p.leader, p.cordoned)
	for _, m := range p.mishaps {
		text += fmt.Sprintf("; %s %s on %q after %d steps, for %s", m.Kind, m.Value, m.Node, m.after, m.For)
	}

	return text
}

// dice fills a plan in.
type dice struct {
	*rand.Rand
	plan
}

func pick[T any](d *dice, from ...T) T { return from[d.IntN(len(from))] }

// family is a sort of mishap. Seeds go round the families, so any range of them has each as often as another.
type family struct {
	name string
	draw func(d *dice) mishap
}

var families = []family{
	{"lost reply", func(d *dice) mishap { return d.loss(fault.DropReply) }},
	{"lost request", func(d *dice) mishap { return d.loss(fault.DropRequest) }},
	{"refused endpoint", func(d *dice) mishap { return d.outage(pick(d, "refused", "refused", "reset")) }},
	{"silent endpoint", func(d *dice) mishap { return d.outage("silent") }},
	{"moved VIP", func(d *dice) mishap { return d.during(pick(d, controlPlanes...), fault.TakeVIP, 0) }},
	{"failed boot", (*dice).failedBoot},
	{"another node dies", (*dice).death},
	{"leader change", func(d *dice) mishap { return d.during(pick(d, controlPlanes...), fault.TakeLeadership, 0) }},
	{"second operator", func(d *dice) mishap { return d.during(pick(d, allNodes...), secondOperator, 0) }},
	{"killed", func(d *dice) mishap {
		if d.playbook {
			return d.during("", sigkill, 0)
		}

		return d.during("", pick(d, sigkill, sigkill, sigterm), 0)
	}},
}

func familyOf(seed int) family { return families[seed%len(families)] }

func planOf(seed int) plan { return drawPlan(seed, false) }

func drawPlan(seed int, converges bool) plan {
	d := &dice{Rand: rand.New(rand.NewPCG(uint64(seed), 0))}
	d.job = pick(d, upgrade, upgrade, upgrade, upgrade, reboot, reboot, configure, configureReboot)

	if familyOf(seed).name == "failed boot" && d.job == configure {
		d.job = configureReboot
	}

	d.playbook = !d.job.configures() && d.IntN(7) == 0
	if converges {
		d.job, d.playbook, d.converges = upgrade, true, true
	}

	d.batch, d.viaVIP, d.leader = pick(d, 1, 1, 2), d.IntN(2) == 0, pick(d, controlPlanes...)

	for _, i := range d.Perm(len(allNodes))[:pick(d, 1, 2, 2, 3)] {
		d.nodes = append(d.nodes, allNodes[i])
	}

	if d.IntN(6) == 0 {
		d.cordoned = pick(d, d.nodes...)
	}

	d.mishaps = []mishap{familyOf(seed).draw(d)}

	if d.IntN(2) == 0 {
		if second := pick(d, families...).draw(d); d.count("", second.Kind) == 0 {
			second.after = min(second.after, 1+d.IntN(4))
			d.mishaps = append(d.mishaps, second)
		}
	}

	return d.plan
}

// during picks a step that an undisturbed run is sure to reach, with at least one more call to make.
func (d *dice) during(node string, kind fault.Kind, duration time.Duration) mishap {
	// Two writes to the record, the call, down, boot and ready; and all but a person's cordon set and lifted.
	steps := 8*len(d.nodes) - 1
	if d.cordoned != "" {
		steps -= 2
	}

	if d.job == configure {
		steps = 2 * len(d.nodes)
	}

	// A role's tasks ride out a loss of quorum for hours.
	if d.playbook && duration == 0 && slices.Contains([]fault.Kind{fault.PowerOff, fault.EtcdDown}, kind) {
		duration = 20 * time.Second
	}

	return mishap{Fault: fault.Fault{Node: node, Kind: kind, For: duration}, after: 1 + d.IntN(steps)}
}

// briefly is a few seconds, or 0 for until the lab is healed.
func (d *dice) briefly() time.Duration { return time.Duration(pick(d, 0, 1, 2, 4, 8)) * time.Second }

func (d *dice) loss(kind fault.Kind) mishap {
	node, rpc := pick(d, d.nodes...), ""

	switch {
	case d.job == configure, d.job == configureReboot && d.IntN(3) > 0:
		// Before the first step, the call that is lost is a dry run.
		return mishap{Fault: fault.Fault{Node: node, Kind: kind, Value: "ApplyConfiguration"}, after: pick(d, 0, 1, 1)}
	case node == d.leader && d.IntN(2) == 0:
		rpc = "EtcdForfeitLeadership"
	case d.job == upgrade && d.IntN(4) == 0:
		rpc = "ImagePull"
	}

	return mishap{Fault: fault.Fault{Node: node, Kind: kind, Value: rpc}}
}

func (d *dice) outage(mode string) mishap {
	if d.IntN(4) == 0 {
		return d.during(pick(d, allNodes...), fault.Kind("talos-"+mode), d.briefly())
	}

	// The first endpoint is the one in use.
	return d.during(pick(d, fault.VIP, fault.VIP, fault.VIP, "cp1", "cp1", "cp2"), fault.Kind(pick(d, "endpoint-", "endpoint-", "kubernetes-")+mode), d.briefly())
}

func (d *dice) failedBoot() mishap {
	kind := pick(d, fault.NeverReady, fault.NeverReturns)
	if d.job == upgrade {
		kind = pick(d, kind, fault.BootFallback, fault.LateFallback, fault.LosesExtensions)
	}

	return mishap{Fault: fault.Fault{Node: pick(d, d.nodes...), Kind: kind}}
}

func (d *dice) death() mishap {
	node, kind := pick(d, allNodes...), pick(d, fault.PowerOff, fault.PowerOff, fault.PowerCycle, fault.KubeletDown, fault.EtcdDown)

	switch kind { //nolint:exhaustive // only the kinds just drawn
	case fault.EtcdDown:
		node = pick(d, controlPlanes...)
	case fault.PowerCycle:
		return d.during(node, kind, 0)
	}

	return d.during(node, kind, pick(d, 0, d.briefly()))
}
