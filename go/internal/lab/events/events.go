// Package events keeps what one boot of a node has to tell: its events and its logs.
package events

import (
	"context"
	"encoding/base32"
	"encoding/binary"
	"errors"
	"fmt"
	"slices"
	"sync"
	"time"

	"github.com/siderolabs/talos/pkg/machinery/api/machine"
	"google.golang.org/protobuf/proto"
	"google.golang.org/protobuf/types/known/anypb"
)

// feed is a list that only grows, and that readers can follow.
type feed[T any] struct {
	mu    sync.Mutex
	items []T
	grown chan struct{}
}

func (f *feed[T]) add(item T) {
	f.mu.Lock()
	defer f.mu.Unlock()
	f.items = append(f.items, item)
	if f.grown != nil {
		close(f.grown)
		f.grown = nil
	}
}

func (f *feed[T]) snapshot() ([]T, <-chan struct{}) {
	f.mu.Lock()
	defer f.mu.Unlock()
	if f.grown == nil {
		f.grown = make(chan struct{})
	}
	return f.items, f.grown
}

// follow sends the items from an index on, and ends cleanly with ctx.
func (f *feed[T]) follow(ctx context.Context, from int, send func(T) error) error {
	for {
		ended := ctx.Err() != nil
		items, grown := f.snapshot()
		for ; from < len(items); from++ {
			if err := send(items[from]); err != nil {
				return err
			}
		}
		if ended {
			return nil //nolint:nilerr // a node that goes down ends its streams cleanly
		}
		select {
		case <-grown:
		case <-ctx.Done():
		}
	}
}

type timedEvent struct {
	*machine.Event
	at time.Time
}

// Stream is a node's events. The zero value is ready for use.
type Stream struct{ feed feed[timedEvent] }

// Publish adds an event. actor is the ID of the request that caused it, if any.
func (s *Stream) Publish(actor string, payload proto.Message) {
	data, _ := proto.Marshal(payload) // the lab's events hold only valid text
	s.feed.add(timedEvent{at: time.Now(), Event: &machine.Event{
		Id: newID(), ActorId: actor,
		Data: &anypb.Any{TypeUrl: "talos/runtime/" + string(proto.MessageName(payload)), Value: data},
	}})
}

var idEncoding = base32.NewEncoding("0123456789abcdefghijklmnopqrstuv").WithPadding(base32.NoPadding)

// newID has the form of an xid, so it sorts by time.
func newID() string {
	now := time.Now()
	return idEncoding.EncodeToString(binary.BigEndian.AppendUint64(binary.BigEndian.AppendUint32(nil, uint32(now.Unix())), uint64(now.UnixNano())))
}

// Serve answers the Events call.
func (s *Stream) Serve(ctx context.Context, req *machine.EventsRequest, send func(*machine.Event) error) error {
	past, _ := s.feed.snapshot()
	if err := send(&machine.Event{Id: newID(), ActorId: req.GetWithActorId()}); err != nil {
		return err
	}
	from, err := firstToSend(past, req)
	if err != nil {
		return err
	}
	return s.feed.follow(ctx, from, func(event timedEvent) error {
		if req.GetWithActorId() != "" && event.GetActorId() != req.GetWithActorId() {
			return nil
		}
		return send(event.Event)
	})
}

func firstToSend(past []timedEvent, req *machine.EventsRequest) (int, error) {
	from := -1
	switch {
	case req.GetTailSeconds() != 0 && (req.GetTailEvents() != 0 || req.GetTailId() != ""):
		return 0, errors.New("WithTailDuration can't be specified at the same time with WithTailEvents or WithTailID")
	case req.GetTailEvents() < 0:
		from = 0
	case req.GetTailEvents() > 0:
		from = max(0, len(past)-int(req.GetTailEvents()))
	case req.GetTailId() != "":
		if id, err := idEncoding.DecodeString(req.GetTailId()); err != nil || len(id) != 12 {
			return 0, errors.New("error parsing tail_id: xid: invalid ID")
		}
		from = slices.IndexFunc(past, func(event timedEvent) bool { return event.GetId() > req.GetTailId() })
	case req.GetTailSeconds() != 0:
		from = slices.IndexFunc(past, func(event timedEvent) bool { return time.Since(event.at).Seconds() < float64(req.GetTailSeconds()) })
	}
	if from < 0 {
		return len(past), nil
	}
	return from, nil
}

// Log is the log of a service or of the kernel. The zero value is ready for use.
type Log struct{ feed feed[string] }

// Printf adds a line.
func (l *Log) Printf(format string, args ...any) { l.feed.add(fmt.Sprintf(format, args...) + "\n") }

// Serve sends the last lines, or all if tail is negative, and with follow also those that come later.
func (l *Log) Serve(ctx context.Context, tail int, follow bool, send func(line string) error) error {
	lines, _ := l.feed.snapshot()
	if tail < 0 {
		tail = len(lines)
	}
	ctx, cancel := context.WithCancel(ctx)
	defer cancel()
	if !follow {
		cancel()
	}
	return l.feed.follow(ctx, max(0, len(lines)-tail), send)
}
