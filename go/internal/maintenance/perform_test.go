package maintenance

import (
	"context"
	"strings"
	"testing"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"daytwo.talos/internal/base/finding"
	"daytwo.talos/internal/base/progress"
	"daytwo.talos/internal/client/kube/kubetest"
	"daytwo.talos/internal/cluster"
	"daytwo.talos/internal/maintenance/lock"
	"daytwo.talos/internal/maintenance/operation"
)

func performOn(t *testing.T, server *kubetest.Server, opts Options, work Work) error {
	t.Helper()

	tracker := &progress.Tracker{}
	err := perform(t.Context(), tracker, work, func() (*Session, error) {
		return &Session{Kube: server.Client(), tracker: tracker, opts: opts, ctx: t.Context(), store: operation.NewStore(server.Client())}, nil
	})

	holder, peekErr := lock.Peek(t.Context(), server.Client())
	require.NoError(t, peekErr)
	assert.Empty(t, holder.Token, "the lock is released, whatever happened")

	return err
}

func TestPerform(t *testing.T) {
	var (
		idle    = Assessment{}
		changes = Assessment{Changes: true}
		blocked = Assessment{Changes: true, Findings: []finding.Finding{{Code: NodeBusy, Severity: finding.Blocker}}}
	)

	for name, c := range map[string]struct {
		first, second Assessment
		check         bool
		calls         string
		locks, fails  bool
	}{
		"work is planned again under the lock":  {changes, changes, false, "plan replan act", true, false},
		"nothing to do takes no lock":           {idle, changes, false, "plan", false, false},
		"nor does a refusal":                    {blocked, changes, false, "plan", false, true},
		"another run did the work meanwhile":    {changes, idle, false, "plan replan", true, false},
		"a blocker arose during the wait":       {changes, blocked, false, "plan replan", true, true},
		"a node under way is always waited for": {Assessment{Provisional: true}, changes, false, "plan replan act", true, false},
		"check mode plans once, with no lock":   {changes, idle, true, "plan act", false, false},
	} {
		t.Run(name, func(t *testing.T) {
			var (
				server kubetest.Server
				calls  []string
			)

			err := performOn(t, &server, Options{Check: c.check}, Work{
				Plan: func(_ context.Context, session *Session) (Assessment, error) {
					if session == nil {
						calls = append(calls, "plan")

						return c.first, nil
					}

					calls = append(calls, "replan")

					return c.second, nil
				},
				Act: func(context.Context, *Session) error {
					calls = append(calls, "act")

					return nil
				},
			})

			assert.Equal(t, c.fails, err != nil, err)
			assert.Equal(t, c.calls, strings.Join(calls, " "))
			assert.Equal(t, c.locks, server.Lease.Writes() > 0)
		})
	}
}

func TestAPanicOnOneOfSeveralNodesReleasesTheLock(t *testing.T) {
	err := performOn(t, &kubetest.Server{}, Options{}, Work{
		Plan: func(context.Context, *Session) (Assessment, error) { return Assessment{Changes: true}, nil },
		Act: func(context.Context, *Session) error {
			cluster.Each([]*Task{{}, nil}, func(task *Task) string { return task.Action })

			return nil
		},
	})

	assert.True(t, finding.IsPanic(err))
}

func TestAnOldRollingRebootIsNamedAndNotResumedUnasked(t *testing.T) {
	var server kubetest.Server

	record, err := operation.Update(t.Context(), server.Client(), func(record *operation.Record) error {
		record.Operation = &operation.Operation{Kind: RollingReboot, Started: time.Now().Add(-100 * 24 * time.Hour), Done: []string{"w1"}}

		return nil
	})
	require.NoError(t, err)

	acquire := func(resume bool, accept ...string) (Hold, error) {
		tracker := &progress.Tracker{Policy: finding.Policy{Accept: accept}}

		return Acquire(t.Context(), server.Client(), tracker, HoldOptions{Kind: RollingReboot, Resume: resume, Lock: lock.Options{Token: "ours"}})
	}

	session := &Session{tracker: &progress.Tracker{}, opts: Options{Resume: true}}
	subject := session.subject(cluster.Node{Member: cluster.Member{Name: "w1"}}, record)

	_, findings, err := PlanReboot(nil, false, nil)(t.Context(), []Subject{subject})
	require.NoError(t, err)
	require.ErrorContains(t, finding.Refusal("", findings), "100 days old and was never finished. Resuming it would leave out w1")

	_, err = acquire(true)
	assert.Equal(t, operation.Stale, finding.Reason(err))

	resumed, err := acquire(true, "stale_operation")
	require.NoError(t, err)
	assert.Equal(t, []string{"w1"}, resumed.Done)

	anew, err := acquire(false)
	require.NoError(t, err)
	assert.Empty(t, anew.Done)
}
