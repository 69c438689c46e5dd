package rollreport_test

import (
	"strings"
	"testing"
	"time"

	"github.com/stretchr/testify/assert"

	"daytwo.talos/internal/base/finding"
	"daytwo.talos/internal/base/remedy"
	"daytwo.talos/internal/cluster/diagnose"
	"daytwo.talos/internal/cluster/etcd"
	"daytwo.talos/internal/maintenance"
	"daytwo.talos/internal/maintenance/rollreport"
	"daytwo.talos/internal/maintenance/status"
)

// roll is a run over cp1, cp2 and w1, all on v1.8.3.
func roll(operation, to string, results ...rollreport.TaskResult) rollreport.Run {
	started := time.Date(2030, 1, 31, 22, 0, 0, 0, time.UTC)
	run := rollreport.Run{
		Operation: operation, Started: started, Ended: started.Add(192 * time.Second), Results: results,
		Caller: remedy.Caller{Role: operation, Variables: []string{operation + "_skip"}, Arguments: []string{"-i", "prod.yml"}, CanReplace: true},
	}

	for _, node := range [][2]string{{"cp1", "controlplane"}, {"cp2", "controlplane"}, {"w1", "worker"}} {
		run.Plan.Nodes = append(run.Plan.Nodes, maintenance.Outcome{Name: node[0], Role: node[1], Status: maintenance.Pending, From: "v1.8.3", Version: "v1.8.3", To: to})
	}

	return run
}

// kill makes the run fail on a node that never answers again.
func kill(run *rollreport.Run, name string) {
	failure := rollreport.TaskResult{
		Reason: "timeout", Nodes: []maintenance.Outcome{{Name: name, Status: maintenance.Failed, Version: "v1.8.3", Diagnosis: &diagnose.Report{}}},
		Msg: name + " did not come back (context deadline exceeded).\n" +
			`  Talos could not be asked why: connection error: desc = "transport: Error while dialing: dial tcp 192.0.2.7:50000: connect: connection refused"`,
	}

	run.Outcome, run.Failure, run.Results = rollreport.Failed, &failure, append(run.Results, failure)
	run.Status = &status.Status{Etcd: status.Etcd{Quorum: true, Voters: 3, Healthy: 3}, Kubernetes: status.Kubernetes{Reachable: true}}

	for _, node := range rollreport.Build(*run).Nodes {
		run.Status.Nodes = append(run.Status.Nodes, status.Node{Name: node.Name, Role: node.Role, Reachable: node.Name != name, Cordoned: node.Name == name, Version: node.Version})
	}
}

func summary(run rollreport.Run) string {
	return strings.Join(rollreport.Build(run).Table("reports/prod.html"), "\n")
}

func TestADeadWorkerIsExplainedOnceWithWaysToGoOn(t *testing.T) {
	run := roll("rolling_upgrade", "v1.9.6", saw("cp1", maintenance.Done, "upgrade", "v1.9.6"))
	kill(&run, "w1")

	assert.Equal(t, `NODE  ROLE          BEFORE  NOW      WANTED  RESULT   TIME
cp1   controlplane  v1.8.3  v1.9.6   v1.9.6  done     0s
cp2   controlplane  v1.8.3  v1.8.3   v1.9.6  pending  0s
w1    worker        v1.8.3  unknown  v1.9.6  failed   0s
FAILED   w1 did not come back in time [timeout]
  Why      Talos could not be asked why: port 50000 refused
  Cluster  etcd 3/3, workloads Ready, lock released
  State    1.9.6: cp1 | 1.8.3: cp2 | unknown, cordoned: w1
  Next     look at w1's console; if it boots, run the same command again
           to go on without it: -e rolling_upgrade_skip=w1
           to replace it: ansible-playbook daytwo.talos.replace_node -i prod.yml -e replace_node_name=w1
  Report   reports/prod.html`, summary(run))
	assert.Equal(t, "rolling_upgrade failed after 3m12s. Done: cp1. Failed: w1. Remaining: cp2. [timeout]", rollreport.Build(run).Message())

	run.Status = nil
	assert.Contains(t, summary(run), "  State    1.9.6: cp1 | 1.8.3: cp2 | unknown: w1\n", "the run's own results show it too")

	run.Caller.CanReplace = false
	assert.NotContains(t, summary(run), "daytwo.talos.replace_node", "it would be refused for want of a way to make the machine")
	assert.Contains(t, summary(run), "ansible-playbook daytwo.talos.remove_node -i prod.yml -e remove_node_name=w1")
}

func TestADeadControlPlaneNodeIsSkippedOnlyOnceItsPeersAreDone(t *testing.T) {
	for _, peerDone := range []bool{false, true} {
		run := roll("rolling_upgrade", "v1.9.6")
		if peerDone {
			run.Results = append(run.Results, saw("cp1", maintenance.Done, "upgrade", "v1.9.6"))
		}

		kill(&run, "cp2")
		run.Status.Etcd.Healthy, run.Status.Etcd.Members = 2, []etcd.Member{{Node: "cp2", ID: "8e9e05c52164694d"}}

		assert.Equal(t, peerDone, strings.Contains(summary(run), "-e rolling_upgrade_skip=cp2"))
		assert.Contains(t, summary(run), "-e replace_node_name=cp2 -e replace_node_member_id=8e9e05c52164694d")

		run.Status.Etcd.Quorum = false
		assert.NotContains(t, summary(run), " -e ", "nothing goes on without quorum")
	}
}

func TestARefusedPlanListsItsBlockers(t *testing.T) {
	run := roll("rolling_reboot", "v1.8.3")
	run.Plan.Findings = []finding.Finding{{Code: "unmanaged_pod", Severity: finding.Blocker, Node: "w1", Object: "tools/debug", Message: "nothing would recreate it.", Remedy: "Delete it."}}
	run.Plan.Reason, run.Plan.Msg = "unmanaged_pod", finding.Refusal("The roll cannot start.", run.Plan.Findings).Error()
	run.Failure = &run.Plan

	assert.Equal(t, `FAILED   The roll cannot start [unmanaged_pod]
  Why      tools/debug: nothing would recreate it.
             Delete it.
  State    1.8.3: cp1 cp2 w1
  Next     put the cause right, and run the same command again: what is done is not repeated
  Report   reports/prod.html`, summary(run))
	assert.Equal(t, []string{"w1"}, rollreport.Build(run).FailedNodes)
}

func TestARunThatWaitedWhileAnotherDidTheWorkIsFinishedOnTodaysVersions(t *testing.T) {
	run := roll("rolling_upgrade", "v1.9.6")
	run.Outcome = rollreport.Finished

	for _, node := range run.Plan.Nodes {
		run.LatestPlan.Nodes = append(run.LatestPlan.Nodes, maintenance.Outcome{Name: node.Name, Status: maintenance.Unchanged, Version: "v1.9.6"})
	}

	stats := rollreport.Build(run).Stats()
	assert.Equal(t, "finished", stats.Outcome)
	assert.Equal(t, map[string]string{"cp1": "v1.9.6", "cp2": "v1.9.6", "w1": "v1.9.6"}, stats.Versions)
	assert.Equal(t, []string{"cp1", "cp2", "w1"}, stats.Unchanged)
}

func TestANodeIsDoneOnlyWhenBothItsTalosAndItsKubernetesAre(t *testing.T) {
	kubelet := saw("cp1", maintenance.Done, "upgrade", "v1.31.2")
	kubelet.Module = "talos_k8s_upgrade"

	run := roll("upgrade_cluster", "v1.9.6", saw("cp1", maintenance.Done, "upgrade", "v1.9.6"), saw("cp2", maintenance.Done, "upgrade", "v1.9.6"), kubelet)
	run.Plan.Passes = []maintenance.Pass{{Waves: []maintenance.Wave{{Role: "upgrade_kubernetes", Nodes: []string{"cp1", "cp2", "w1"}, Version: "v1.31.2"}}}}

	assert.Equal(t, []string{"cp1"}, rollreport.Build(run).Stats().Done)
	assert.Contains(t, summary(run), "v1.9.6, Kubernetes v1.31.2")
}

func TestARemovedNodeHasNoVersionAndANodeBeingReplacedIsNotSentToItself(t *testing.T) {
	assert.Contains(t, summary(roll("remove_node", "", saw("w1", maintenance.Done, "remove", ""))), "w1    worker        v1.8.3  removed")

	run := roll("replace_node", "")
	kill(&run, "w1")
	assert.NotContains(t, summary(run), "ansible-playbook")
}

func TestAHooksFailureNeedsNoPlanAndNoReason(t *testing.T) {
	run := rollreport.Run{Operation: "rolling_config", Failure: &rollreport.TaskResult{Msg: strings.Repeat("x", 5000)}}

	lines := rollreport.Build(run).Table("")
	assert.Regexp(t, `^FAILED   x{400,500}\.* \[error\]$`, lines[0])
}
