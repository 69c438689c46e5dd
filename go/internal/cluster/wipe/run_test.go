package wipe

import (
	"context"
	"errors"
	"testing"
	"testing/synctest"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"daytwo.talos/internal/base/finding"
	"daytwo.talos/internal/base/progress"
	"daytwo.talos/internal/client/talos"
	"daytwo.talos/internal/cluster"
)

// fakeMachine gives its replies in turn. After the send numbered resetsAfter, it goes to maintenance mode.
type fakeMachine struct {
	replies     []error
	resetsAfter int
	// refusal, if set, is the answer to every read after a send.
	refusal error
	sends   int
}

func (m *fakeMachine) reset(context.Context, Request) error {
	m.sends++

	return m.replies[m.sends-1]
}

func (m *fakeMachine) inspect(ctx context.Context) cluster.Node {
	if m.inMaintenance(ctx) {
		return cluster.Node{Err: errors.New("no answer")}
	}

	return cluster.Node{BootID: "boot", Status: cluster.Status{Stage: "running"}, Err: m.refusal}
}

func (m *fakeMachine) installation(context.Context) (string, error) { return "old", nil }

func (m *fakeMachine) inMaintenance(context.Context) bool {
	return m.resetsAfter > 0 && m.sends >= m.resetsAfter
}

func (m *fakeMachine) pingEndpoint(context.Context) error { return m.refusal }

func TestEverySendOfAResetIsGuarded(t *testing.T) {
	lost, busy := talos.ErrReplyLost, errors.New("a sequence is running")
	atRisk := finding.Failf("quorum_at_risk", "another member died")

	for name, c := range map[string]struct {
		machine fakeMachine
		guards  []error
		reason  finding.Code
		sends   int
		intact  bool
	}{
		"a lost reply to a reset that began is not repeated": {machine: fakeMachine{replies: []error{lost}, resetsAfter: 1}, guards: []error{nil}, sends: 1},
		"a lost call is repeated":                            {machine: fakeMachine{replies: []error{lost, nil}, resetsAfter: 2}, guards: []error{nil, nil}, sends: 2},
		"but not once another member has died": {
			machine: fakeMachine{replies: []error{lost}}, guards: []error{nil, atRisk}, sends: 1, reason: "quorum_at_risk", intact: true,
		},
		"a refused repeat is no proof that nothing began": {
			machine: fakeMachine{replies: []error{lost, busy}, resetsAfter: 2}, guards: []error{nil, nil}, sends: 2,
		},
		"a first refusal is": {machine: fakeMachine{replies: []error{busy}}, guards: []error{nil}, sends: 1, reason: Failed, intact: true},
		"an accepted reset that never begins is not repeated": {
			machine: fakeMachine{replies: []error{nil}}, guards: []error{nil}, sends: 1, reason: Failed, intact: true,
		},
		"credentials that the endpoint refuses end the wait, with the outcome unknown": {
			machine: fakeMachine{replies: []error{nil}, refusal: finding.Failf(finding.Credentials, "expired")}, guards: []error{nil}, sends: 1, reason: finding.Credentials,
		},
		"so does the timeout": {
			machine: fakeMachine{replies: []error{nil}, refusal: errors.New("no route")}, guards: []error{nil}, sends: 1, reason: finding.Timeout,
		},
	} {
		t.Run(name, func(t *testing.T) {
			synctest.Test(t, func(t *testing.T) {
				ctx, cancel := context.WithTimeout(t.Context(), 5*time.Minute)
				defer cancel()

				guarded := 0
				err := Request{Scope: State, Reboot: true}.run(ctx, &c.machine, &progress.Tracker{}, cluster.Node{BootID: "boot"}, func(context.Context) error {
					guarded++

					return c.guards[guarded-1]
				})

				assert.Equal(t, []int{c.sends, len(c.guards)}, []int{c.machine.sends, guarded})

				if c.reason == "" {
					require.NoError(t, err)
				} else {
					assert.Equal(t, []any{c.reason, c.intact}, []any{finding.Reason(err), Intact(err)}, "%v", err)
				}
			})
		})
	}
}
