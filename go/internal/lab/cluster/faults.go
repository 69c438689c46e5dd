package cluster

import (
	"context"
	"log"
	"slices"
	"time"

	"daytwo.talos/internal/lab/fault"
	"daytwo.talos/internal/lab/journal"
)

// pendingFault waits for an entry in the journal, or for the time at which it is cleared.
type pendingFault struct {
	fault.Fault
	expiry *time.Timer
}

// Fault implements control.Lab. A request takes the place of any earlier one for the same node and kind.
func (l *lab) Fault(ctx context.Context, f fault.Fault) error {
	if err := l.world.CheckFault(f); err != nil {
		return err
	}
	l.requests.CatchUp()
	l.mu.Lock()
	l.pending = slices.DeleteFunc(l.pending, func(p *pendingFault) bool {
		same := p.Node == f.Node && p.Kind == f.Kind
		if same && p.expiry != nil {
			p.expiry.Stop()
		}
		return same
	})
	if f.On != "" {
		l.pending = append(l.pending, &pendingFault{Fault: f})
	}
	l.mu.Unlock()
	if f.On != "" {
		return nil
	}
	return l.strike(ctx, f)
}

func (l *lab) strike(ctx context.Context, f fault.Fault) error {
	if err := l.world.Inject(ctx, f); err != nil || f.For == 0 {
		return err
	}
	cleared := fault.Fault{Node: f.Node, Kind: f.Kind, Clear: true}
	l.mu.Lock()
	defer l.mu.Unlock()
	l.pending = append(l.pending, &pendingFault{Fault: cleared, expiry: time.AfterFunc(f.For, func() { l.strikeLater(cleared) })})
	return nil
}

func (l *lab) strikeLater(f fault.Fault) {
	if err := l.strike(l.ctx, f); err != nil {
		log.Printf("fault %s on %s: %v", f.Kind, f.Node, err)
	}
}

// trigger sets off the faults that wait for an entry.
func (l *lab) trigger(entry journal.Entry) {
	l.mu.Lock()
	defer l.mu.Unlock()
	l.pending = slices.DeleteFunc(l.pending, func(p *pendingFault) bool {
		due := p.On == entry.Action || p.On == entry.Action+":"+entry.Node
		if due {
			go l.strikeLater(p.Fault)
		}
		return due
	})
}
