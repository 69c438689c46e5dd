package rollreport_test

import (
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"

	"daytwo.talos/internal/maintenance"
	"daytwo.talos/internal/maintenance/rollreport"
)

func TestTheSummarySaysWhatCameOfARestore(t *testing.T) {
	nodes := func(status maintenance.Status, action string) []maintenance.Outcome {
		return []maintenance.Outcome{{Name: "w1", Status: status, Action: action}}
	}

	for restored, want := range map[maintenance.Status]maintenance.Status{
		maintenance.Done: rollreport.RolledBack, maintenance.Failed: maintenance.Failed, maintenance.Unchanged: maintenance.Pending,
	} {
		report := rollreport.Build(rollreport.Run{
			Operation: "rolling_config", Plan: rollreport.TaskResult{Nodes: nodes(maintenance.Pending, "configure")}, Failure: &rollreport.TaskResult{Msg: "A gate failed."},
			Results: []rollreport.TaskResult{{Nodes: nodes(restored, maintenance.Rollback), Restored: []string{}, Msg: "It is kept in /tmp/w1.yaml"}},
		})

		assert.Equal(t, want, report.Nodes[0].Status)
		assert.Regexp(t, `Restore +It is kept in /tmp/w1.yaml`, strings.Join(report.Table(""), "\n"))
	}
}

func TestTheSummarySaysWhyARollbackFailed(t *testing.T) {
	run := roll("rolling_upgrade", "v1.11.6", rollreport.TaskResult{Module: "talos_rollback", Reason: "etcd_downgrade", Msg: "etcd cannot go back."})
	run.Failure = &rollreport.TaskResult{Reason: "gate_failed", Msg: "A gate failed."}

	assert.Regexp(t, `(?s)FAILED +A gate failed.*Restore +The rollback failed \[etcd_downgrade\]\.\s+etcd cannot go back`, summary(run))
}
