package member

import (
	"net"
	"net/netip"
	"slices"
	"sync"

	"daytwo.talos/internal/lab/door"
)

// Relay connects the one API server to a member that is serving. While there is none it keeps connections waiting:
// a refused client would back off, and Kubernetes would stay down long after etcd was back.
type Relay struct {
	door *door.Door

	mu      sync.Mutex
	changed *sync.Cond
	target  string
}

// NewRelay listens on the etcd port of address.
func NewRelay(address netip.Addr) (*Relay, error) {
	r := &Relay{}
	r.changed = sync.NewCond(&r.mu)
	r.door = door.New(2379, r.serve)
	return r, r.door.Set(door.Open, address)
}

// SetTargets names the client addresses that may be used.
func (r *Relay) SetTargets(targets []string) {
	r.mu.Lock()
	defer r.mu.Unlock()
	if slices.Contains(targets, r.target) {
		return
	}
	if r.target != "" {
		r.door.Cut()
	}
	r.target = ""
	if len(targets) > 0 {
		r.target = targets[0]
		r.changed.Broadcast()
	}
}

func (r *Relay) serve(client net.Conn) {
	r.mu.Lock()
	for r.target == "" {
		r.changed.Wait()
	}
	target := r.target
	r.mu.Unlock()
	door.Forward(client, target)
}
