package talos

import (
	"context"
	"errors"
	"strings"
	"testing"
	"testing/synctest"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
)

func TestGuardedWrite(t *testing.T) {
	var (
		noQuorum = errors.New("no quorum")
		refusal  = errors.New("refused")
		unseen   = errors.New("the node did not come back")
	)

	type results = []error

	for name, c := range map[string]struct {
		guards, sends, observations results
		calls                       string
		err                         error
		notStarted                  bool
	}{
		"an accepted call is observed":          {results{nil}, results{nil}, results{nil}, "guard send observe", nil, false},
		"the guard stops the first send":        {results{noQuorum}, nil, nil, "guard", noQuorum, true},
		"a first refusal is conclusive":         {results{nil}, results{refusal}, nil, "guard send", refusal, true},
		"an accepted call is never repeated":    {results{nil}, results{nil}, results{ErrNoEffect}, "guard send observe", ErrNoEffect, true},
		"a lost call that worked is not either": {results{nil}, results{ErrReplyLost}, results{nil}, "guard send observe", nil, false},
		"nor one whose effect is unknown":       {results{nil}, results{ErrReplyLost}, results{unseen}, "guard send observe", unseen, false},
		"a lost call is guarded again before it is repeated": {
			results{nil, nil}, results{ErrReplyLost, nil}, results{ErrNoEffect, nil}, "guard send observe guard send observe", nil, false,
		},
		"a member that dies in between stops the repeat": {
			results{nil, noQuorum}, results{ErrReplyLost}, results{ErrNoEffect, ErrNoEffect}, "guard send observe guard observe", noQuorum, true,
		},
		"the guard may fail because the lost call arrived late": {
			results{nil, noQuorum}, results{ErrReplyLost}, results{ErrNoEffect, nil}, "guard send observe guard observe", nil, false,
		},
		"a refused repeat does not prove that nothing began": {
			results{nil, nil}, results{ErrReplyLost, refusal}, results{ErrNoEffect, unseen}, "guard send observe guard send observe", unseen, false,
		},
		"three lost calls are the last": {
			results{nil, nil, nil},
			results{ErrReplyLost, ErrReplyLost, ErrReplyLost},
			results{ErrNoEffect, ErrNoEffect, ErrNoEffect},
			"guard send observe guard send observe guard send observe", ErrNoEffect, true,
		},
	} {
		t.Run(name, func(t *testing.T) {
			var calls []string

			next := func(call string, script *results) error {
				require.NotEmpty(t, *script, "%s after %v", call, calls)

				err := (*script)[0]
				calls, *script = append(calls, call), (*script)[1:]

				return err
			}

			err := GuardedWrite{
				Guard:   func(context.Context) error { return next("guard", &c.guards) },
				Send:    func(context.Context) error { return next("send", &c.sends) },
				Observe: func(context.Context, Reply) error { return next("observe", &c.observations) },
			}.Run(t.Context())

			_, notStarted := errors.AsType[*NotStartedError](err)

			require.ErrorIs(t, err, c.err)
			assert.Equal(t, c.calls, strings.Join(calls, " "))
			assert.Equal(t, c.notStarted, notStarted)
		})
	}
}

func TestAGuardThatHasAgedRunsAgainBeforeAnythingIsSent(t *testing.T) {
	noQuorum := errors.New("no quorum")

	// Quorum holds at the start only.
	write := func(node Node) GuardedWrite {
		began := time.Now()

		return GuardedWrite{
			Guard: func(context.Context) error {
				if time.Since(began) > time.Second {
					return noQuorum
				}

				return nil
			},
			Send:    func(ctx context.Context) error { return node.Reboot(ctx, false) },
			Observe: func(context.Context, Reply) error { return nil },
		}
	}

	t.Run("no endpoint answered for a while", func(t *testing.T) {
		synctest.Test(t, func(t *testing.T) {
			cp1 := &fakeEndpoint{}
			cp1.set(refusing)
			time.AfterFunc(30*time.Second, func() { cp1.set(answering) })

			require.ErrorIs(t, write(connectTo(cp1).Node("w1")).Run(t.Context()), noQuorum)
			assert.Zero(t, cp1.reboots.Load())
		})
	})

	t.Run("the lock was slow to confirm", func(t *testing.T) {
		synctest.Test(t, func(t *testing.T) {
			cp1 := &fakeEndpoint{}
			slow := write(connectTo(cp1).Node("w1"))
			slow.Confirm = func(context.Context) error {
				time.Sleep(time.Minute)

				return nil
			}

			require.ErrorIs(t, slow.Run(t.Context()), noQuorum)

			slow.Guard = func(context.Context) error { return nil }
			require.ErrorContains(t, slow.Run(t.Context()), "nothing was sent", "it does not go on for ever")

			slow.Confirm = func(context.Context) error { return errors.New("the lock is lost") }
			require.EqualError(t, slow.Run(t.Context()), "the lock is lost")
			assert.Zero(t, cp1.reboots.Load())
		})
	})
}
