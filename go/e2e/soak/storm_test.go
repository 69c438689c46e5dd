//go:build soak

package soak_test

import (
	"flag"
	"fmt"
	"hash/crc32"
	"math/rand/v2"
	"testing"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"daytwo.talos/internal/lab/breakpoint"
	"daytwo.talos/internal/lab/control"
	"daytwo.talos/internal/lab/fault"
	"daytwo.talos/internal/lab/layout"
)

var stormSeed = flag.Uint64("storm", 0, "with a seed, a fault follows each change of a role instead of a kill")

// endure puts a role through its ordeal.
func (s *site) endure(t *testing.T, o ordeal) {
	t.Helper()

	switch {
	case *stormSeed != 0:
		s.weather(t, o)
	case o.everyWrite:
		s.killAfterEachWrite(t, o)
	default:
		s.killAfterEachChange(t, o)
	}
}

// weather runs the role once, with a fault after each of its changes. All are faults that it must ride out.
func (s *site) weather(t *testing.T, o ordeal) {
	t.Helper()

	d := &dice{Rand: rand.New(rand.NewPCG(*stormSeed, uint64(crc32.ChecksumIEEE([]byte(t.Name())))))}
	start, next := s.mark(t), o.breakpoint()

	var struck []fault.Fault

	defer func() {
		if t.Failed() {
			t.Logf("struck by %+v\njournal:\n%s\nReplay it with: make soak-storm STORM=%d", struck, story(s.since(t, start)), *stormSeed)
		}
	}()

	mark := s.breakAt(t, next)
	run := s.startRole(t, o.role, o.vars)

	for s.awaitBreak(t, mark, run.Process) {
		gust := d.gust(s.controlPlanes(t), s.stoppedAt(t, mark, next).Node)

		// A node that is down cannot be struck.
		if err := control.Send(layout.Dir(s.Dir), control.Command{Fault: &gust}); err == nil {
			struck = append(struck, gust)
		} else {
			require.ErrorContains(t, err, "is not running")
		}

		mark = s.breakAt(t, next)
	}

	s.breakAt(t, breakpoint.Request{})
	run.Wait(t).OK(t)

	for _, gust := range struck {
		s.inject(t, fault.Fault{Node: gust.Node, Kind: gust.Kind, Clear: true})
	}

	s.awaitSound(t)
	s.judgeEnd(t, o, start)
	assert.NotEmpty(t, struck)
	t.Logf("%s rode out %d faults: %s", o.role, len(struck), describe(struck))
}

// gust is a lost call to the node that is being worked on, or a short outage of a control plane node's address.
func (d *dice) gust(controlPlanes []string, atWork string) fault.Fault {
	if atWork != "" && d.IntN(2) == 0 {
		return fault.Fault{Node: atWork, Kind: pick(d, fault.DropReply, fault.DropReply, fault.DropRequest)}
	}

	kind := pick(d, "endpoint-", "endpoint-", "kubernetes-") + pick(d, "refused", "reset", "silent")

	return fault.Fault{Node: pick(d, controlPlanes[0], pick(d, controlPlanes...)), Kind: fault.Kind(kind), For: time.Duration(1+d.IntN(3)) * time.Second}
}

func (s *site) controlPlanes(t *testing.T) (names []string) {
	t.Helper()

	for _, node := range s.Nodes(t) {
		if node.Role == "controlplane" {
			names = append(names, node.Name)
		}
	}

	return names
}

func describe(faults []fault.Fault) (text string) {
	for _, f := range faults {
		text += fmt.Sprintf("%s on %s; ", f.Kind, f.Node)
	}

	return text
}
