package lock_test

import (
	"testing"
	"time"

	"github.com/stretchr/testify/assert"

	"daytwo.talos/internal/maintenance/lock"
)

func TestJustRenewed(t *testing.T) {
	now := time.Date(2030, 1, 31, 22, 0, 0, 0, time.UTC)

	for name, c := range map[string]struct {
		token          string
		left, duration time.Duration
		want           bool
	}{
		"a claim renewed half a second ago stands":     {"ours", 119500 * time.Millisecond, 2 * time.Minute, true},
		"one of twelve seconds ago is renewed":         {"ours", 108 * time.Second, 2 * time.Minute, false},
		"a short claim is renewed sooner":              {"ours", 1500 * time.Millisecond, 2 * time.Second, false},
		"a lapsed claim is renewed":                    {"ours", -time.Second, 2 * time.Minute, false},
		"one from a clock that runs ahead is renewed":  {"ours", 3 * time.Minute, 2 * time.Minute, false},
		"another run's fresh claim is not ours at all": {"theirs", 2 * time.Minute, 2 * time.Minute, false},
	} {
		t.Run(name, func(t *testing.T) {
			assert.Equal(t, c.want, lock.Holder{Token: c.token, Expires: now.Add(c.left)}.JustRenewed("ours", c.duration, now))
		})
	}
}
