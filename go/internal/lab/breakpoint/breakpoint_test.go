package breakpoint_test

import (
	"testing"
	"testing/synctest"

	"github.com/stretchr/testify/assert"

	"daytwo.talos/internal/lab/breakpoint"
	"daytwo.talos/internal/lab/journal"
)

func TestTheGateClosesOnceAtTheChosenEntry(t *testing.T) {
	gate := &breakpoint.Gate{CatchUp: func() {}}
	gate.Set(breakpoint.Request{At: []string{breakpoint.AnyChange, "write:configmaps/"}, Skip: 1})

	assert.False(t, gate.Observe(journal.Entry{Action: journal.Write, Object: "leases/a"}))
	assert.False(t, gate.Observe(journal.Entry{Action: journal.Write, Object: "configmaps/a"}))
	assert.NoError(t, gate.Pass(t.Context()))
	assert.True(t, gate.Observe(journal.Entry{Action: journal.Cordon, Change: true}))
	assert.False(t, gate.Observe(journal.Entry{Action: journal.Evict, Change: true}))
}

func TestAHeldCallGoesOnOrIsDropped(t *testing.T) {
	for drop, want := range map[bool]error{false: nil, true: breakpoint.ErrDropped} {
		synctest.Test(t, func(t *testing.T) {
			gate, passed := &breakpoint.Gate{}, make(chan error, 1)
			gate.CatchUp = func() { gate.Observe(journal.Entry{Action: journal.Cordon}) }
			gate.Set(breakpoint.Request{At: []string{journal.Cordon}})

			go func() { passed <- gate.Pass(t.Context()) }()
			synctest.Wait()
			assert.Empty(t, passed, "the entry was not yet in the journal when the call came")

			gate.Set(breakpoint.Request{Drop: drop})
			assert.Equal(t, want, <-passed)
		})
	}
}
