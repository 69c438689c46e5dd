package recovery_test

import (
	"testing"
	"time"

	"github.com/stretchr/testify/assert"

	"daytwo.talos/internal/ops/recovery"
)

func TestUnrecorded(t *testing.T) {
	at := func(second float64) time.Time { return time.Unix(1e9, int64(second*1e9)) }

	for name, c := range map[string]struct {
		restored, recorded, taken time.Time
		want                      int
	}{
		"a member that was never restored is a plain quorum":  {},
		"a restore without a marker may be this one":          {restored: at(5), want: 1},
		"the snapshot may hold an older recovery's marker":    {restored: at(5), recorded: at(1), taken: at(2), want: 1},
		"a file's time has no fractions":                      {restored: at(5), taken: at(5.2), want: 1},
		"a recorded restore was of another snapshot":          {restored: at(5), recorded: at(5)},
		"a snapshot taken afterwards cannot have been in use": {restored: at(5), taken: at(6)},
	} {
		t.Run(name, func(t *testing.T) {
			assert.Len(t, recovery.Unrecorded("cp1", c.restored, c.recorded, c.taken), c.want)
		})
	}
}
