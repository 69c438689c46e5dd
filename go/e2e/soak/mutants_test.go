package soak_test

import (
	"os"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"

	"daytwo.talos/internal/lab/fault"
	"daytwo.talos/internal/labtest"
)

// mutant is a safety rule switched off, and a trial that has to notice.
type mutant struct {
	name string
	// In the file under go/internal, the statement is put after the anchor, to run only in this mutant.
	file, anchor, statement string
	plan                    plan
	// caught is a part of the problem that the trial must report.
	caught string
}

func on(j job, node string, mishaps ...mishap) plan {
	return plan{job: j, nodes: []string{node}, batch: 1, leader: "cp1", mishaps: mishaps}
}

func after(steps int, node string, kind fault.Kind) mishap {
	return mishap{Fault: fault.Fault{Node: node, Kind: kind}, after: steps}
}

func (p plan) with(change func(*plan)) plan {
	change(&p)

	return p
}

var mutants = []mutant{
	{
		"quorum", "cluster/etcd/quorum.go", "func (s State) CanStop(node string) []finding.Finding {", "return nil",
		on(reboot, "cp2", after(1, "cp3", fault.EtcdDown)), "audit: quorum",
	},
	{
		"leadership-is-handed-off", "cluster/etcd/leadership.go", "own, _ = state.On(node)", "own.Leader = false",
		on(reboot, "cp1"), "audit: leader-handoff",
	},
	{
		"drain-first", "k8s/drain/drain.go", "if p.InPlace {\n\t\treturn nil\n\t}", "return nil",
		on(reboot, "").with(func(p *plan) { p.nodes = allNodes }), "audit: drain-first",
	},
	{
		"the-version-is-observed", "maintenance/verdict.go", "func Verify(want operation.Image, node cluster.Node) []finding.Finding {", "return nil",
		on(upgrade, "w1", after(0, "w1", fault.BootFallback)), "w1 is called done, but it booted",
	},
	{
		"the-new-boot-is-observed", "maintenance/await.go", "w.note(node, phase)", "return true, nil",
		on(reboot, "w1", after(0, "w1", fault.NeverReturns)), "audit: early-uncordon",
	},
	{
		"a-lost-reply-is-observed", "client/talos/node.go", "_, err = n.attempt(ctx, conn, timeout, rpc)", "if Transient(err) { _, err = n.attempt(ctx, conn, timeout, rpc) }",
		on(reboot, "w1", after(0, "w1", fault.DropReply)), "an extra reboot",
	},
	{
		"cordons-have-owners", "k8s/cordon/cordon.go", "func (h Holder) Is(owner string) bool {", "return h.Kind != None",
		on(reboot, "w1").with(func(p *plan) { p.cordoned = "w1" }), "audit: foreign-cordon",
	},
	{
		"one-maintenance-at-a-time", "maintenance/session.go", "func (s *Session) hold() error {", "return nil",
		on(upgrade, "w1"), "audit: lock",
	},
	{
		"state-lives-in-the-cluster", "maintenance/disrupt.go", "BootID(s.ctx)",
		"_ = s.updateRecord(s.ctx, func(stored *operation.Record) error { stored.Disruptions = nil; return nil })",
		on(reboot, "w1", after(3, "", sigkill)).with(func(p *plan) { p.cordoned = "w1" }), "an extra reboot",
	},
	{
		"preserve-is-never-sent", "client/talos/lifecycle.go", "RebootMode: machine.UpgradeRequest_DEFAULT}", "request.Preserve = true",
		on(upgrade, "w1"), "audit: unchecked-upgrade",
	},
	{
		"the-apply-mode-is-always-set", "cluster/machineconfig/send.go", "data, err := config.Bytes()", "mode = 0",
		on(configure, "w1", after(2, "", sigkill)), "an extra reboot",
	},
	{
		"no-secret-in-any-output", "config/document/mask.go", "func (p Place) isSecret(scalar *yaml.Node) bool {", "return false",
		on(configure, "w1"), "a secret is in the output",
	},
	{
		"calls-move-to-another-endpoint", "client/kube/failover.go", "func (d *failoverDialer) moveOn(failed string) {", "return",
		on(upgrade, "w1", after(1, fault.VIP, fault.KubernetesRefused)), "the run stopped, although it could have finished",
	},
	{
		"calls-have-deadlines", "client/talos/node.go", "rpc RPC) (elsewhere bool, err error) {",
		`if n.address != "" { return false, rpc(client.WithNode(ctx, n.address), conn.api) }`,
		on(upgrade, "w1", after(1, "cp1", fault.EndpointSilent)), "the run stopped, although it could have finished",
	},
}

// The mutants are built only by `make soak-mutation`, so a change to the code could leave one behind unnoticed.
func TestEachMutantHasItsAnchor(t *testing.T) {
	for _, m := range mutants {
		text, err := os.ReadFile(labtest.Path("go", "internal", m.file))
		if assert.NoError(t, err, m.name) {
			assert.Equal(t, 1, strings.Count(string(text), m.anchor), "the mutant %s needs %q once in %s", m.name, m.anchor, m.file)
		}
	}
}
