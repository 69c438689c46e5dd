// Package breakpoint holds a lab's clients at a chosen entry of the journal, so that a fault or a kill falls exactly
// between two of their steps. The cluster itself goes on running.
package breakpoint

import (
	"context"
	"errors"
	"net"
	"slices"
	"strings"
	"sync"

	"daytwo.talos/internal/lab/journal"
)

// AnyChange stands for every change where an action is expected.
const AnyChange = "change"

// ErrDropped is the end of a call that was held and then thrown away.
var ErrDropped = errors.New("the call was dropped at a breakpoint")

// Request lets go of the calls that are held, and sets the next breakpoint.
type Request struct {
	// At lists the entries that count, each as ACTION or ACTION:START-OF-OBJECT. With none, no breakpoint is set.
	At []string
	// Skip is how many of them pass first.
	Skip int
	// Drop throws the held calls away, as if their client had died before making them.
	Drop bool
}

// Matches says whether an entry counts.
func (r Request) Matches(entry journal.Entry) bool {
	return slices.ContainsFunc(r.At, func(at string) bool {
		action, object, _ := strings.Cut(at, ":")
		return (action == entry.Action || action == AnyChange && entry.Change) && strings.HasPrefix(entry.Object, object)
	})
}

// Gate is what every call of a client passes.
type Gate struct {
	// CatchUp shows Observe whatever has happened and is not yet in the journal.
	CatchUp func()

	turn sync.Mutex
	mu   sync.Mutex
	next Request
	stop *stop
}

type stop struct {
	over chan struct{}
	err  error
}

// Set carries a request out.
func (g *Gate) Set(request Request) {
	g.CatchUp()
	g.mu.Lock()
	defer g.mu.Unlock()
	if g.stop != nil {
		if request.Drop {
			g.stop.err = ErrDropped
		}
		close(g.stop.over)
	}
	g.next, g.stop = request, nil
}

// Observe reports whether the entry is the one at which the gate closes.
func (g *Gate) Observe(entry journal.Entry) bool {
	g.mu.Lock()
	defer g.mu.Unlock()
	if !g.next.Matches(entry) {
		return false
	}
	if g.next.Skip--; g.next.Skip >= 0 {
		return false
	}
	g.next, g.stop = Request{}, &stop{over: make(chan struct{})}
	return true
}

func (g *Gate) state() (armed bool, held *stop) {
	g.mu.Lock()
	defer g.mu.Unlock()
	return len(g.next.At) > 0, g.stop
}

// Pass returns once a call may go on.
func (g *Gate) Pass(ctx context.Context) error {
	if armed, _ := g.state(); armed {
		g.CatchUp()
	}
	_, held := g.state()
	if held == nil {
		return nil
	}
	select {
	case <-held.over:
		return held.err
	case <-ctx.Done():
		return ctx.Err()
	}
}

// Turn makes changes wait for each other while a breakpoint is set, so that none slips past it beside another.
func (g *Gate) Turn() (done func()) {
	if armed, held := g.state(); !armed && held == nil {
		return func() {}
	}
	g.turn.Lock()
	return g.turn.Unlock
}

// Guard makes what a client sends on a connection pass the gate.
func (g *Gate) Guard(conn net.Conn) net.Conn { return guarded{Conn: conn, gate: g} }

type guarded struct {
	net.Conn
	gate *Gate
}

func (c guarded) Read(data []byte) (int, error) {
	n, err := c.Conn.Read(data)
	if dropped := c.gate.Pass(context.Background()); dropped != nil {
		return 0, dropped
	}
	return n, err
}
