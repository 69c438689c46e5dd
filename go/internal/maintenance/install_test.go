package maintenance

import (
	"testing"

	"github.com/stretchr/testify/assert"

	"daytwo.talos/internal/base/finding"
	"daytwo.talos/internal/maintenance/operation"
)

func TestOnlyAnUpgradeOrARollbackMayRebootANodeWithAPendingInstall(t *testing.T) {
	for name, c := range map[string]struct {
		task Task
		done bool
		want []finding.Severity
	}{
		"the same upgrade finishes it":                    {Task{Installer: "a"}, false, nil},
		"another upgrade costs the way back":              {Task{Installer: "b"}, true, []finding.Severity{finding.Warning}},
		"a reboot would change the version":               {Task{Action: Reboot}, true, []finding.Severity{finding.Blocker}},
		"a change with no reboot does not":                {Task{StaysUp: true}, true, nil},
		"a rollback returns to the running system":        {Task{Action: Rollback}, true, nil},
		"a rollback goes elsewhere if the install failed": {Task{Action: Rollback}, false, []finding.Severity{finding.Blocker}},
	} {
		var got []finding.Severity
		for _, found := range checkPendingInstall(c.task, operation.Install{Installer: "a", Done: c.done}) {
			got = append(got, found.Severity)
		}

		assert.Equal(t, c.want, got, name)
	}
}
