package power

import (
	"context"
	"time"
)

// Schedule says when each step of a shutdown is cut short. Without a deadline, every time is zero and nothing is.
type Schedule struct {
	Looked, Locked, Saved, Cordoned time.Time
	// Off is, by group, until when its nodes are waited for.
	Off map[Group]time.Time
}

// leastLook is what finding the nodes gets even if the deadline has passed, since nothing can be done without it.
const leastLook = 3 * time.Second

// NewSchedule works back from the deadline. The control plane must be told powerOff before it, since a node takes
// that long to stop its pods. Half of the time until then is for the optional steps, and half for the workers.
func NewSchedule(now, deadline time.Time, powerOff time.Duration) Schedule {
	if deadline.IsZero() {
		return Schedule{}
	}

	span := max(0, deadline.Sub(now)-powerOff)
	at := func(percent int64) time.Time { return now.Add(time.Duration(int64(span) * percent / 100)) }
	looked := now.Add(min(max(leastLook, span/5), 20*time.Second))

	return Schedule{
		Looked: looked, Locked: at(30), Saved: at(45), Cordoned: at(55),
		Off: map[Group]time.Time{Workers: at(80), Storage: at(100), ControlPlane: deadline},
	}
}

// until ends at a time of the schedule, if there is one.
func until(ctx context.Context, end time.Time) (context.Context, context.CancelFunc) {
	if end.IsZero() {
		return context.WithCancel(ctx)
	}

	return context.WithDeadline(ctx, end)
}
