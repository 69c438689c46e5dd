package talos

import (
	"context"
	"sync"
	"time"

	"github.com/siderolabs/talos/pkg/machinery/client"
	"google.golang.org/protobuf/types/known/emptypb"
)

const (
	// answerTimeout is how long a node has to show that it is there, when nothing is waited for.
	answerTimeout = 5 * time.Second
	// silenceRemembered is long enough for one plan, and short enough for a wait that was asked for to see the node return.
	silenceRemembered = 30 * time.Second
)

// presence is whether a node answered when it was last probed.
type presence struct {
	mu     sync.Mutex
	probed time.Time
	err    error
}

// NoWait reports whether the caller wants an answer now, as in check mode, and would rather hear that a node is down than wait for it.
func (c *Client) NoWait() bool { return c.noWait }

// requirePresent probes a node once, so that a dead one costs one short timeout and not a long one for every read.
func (n Node) requirePresent(ctx context.Context) error {
	if !n.client.noWait || n.address == "" {
		return nil
	}

	stored, _ := n.client.presences.LoadOrStore(n.address, &presence{})
	known, _ := stored.(*presence)

	known.mu.Lock()
	defer known.mu.Unlock()

	if !known.probed.IsZero() && (known.err == nil || time.Since(known.probed) < silenceRemembered) {
		return known.err
	}

	err := n.read(ctx, min(answerTimeout, n.client.connectTimeout/2), func(ctx context.Context, api *client.Client) error {
		_, err := api.MachineClient.Version(ctx, &emptypb.Empty{})

		return err
	})
	if ctx.Err() != nil {
		return err
	}

	// A refusal is an answer too.
	if !Transient(err) {
		err = nil
	}

	known.probed, known.err = time.Now(), err

	return err
}
