package audit_test

import (
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"daytwo.talos/internal/lab/audit"
	"daytwo.talos/internal/lab/journal"
)

type (
	entries    = []journal.Entry
	disruption = journal.Disruption
)

// on builds an entry. Details are written as key=value.
func on(node, action string, details ...string) journal.Entry {
	entry := journal.Entry{Node: node, Action: action, Details: map[string]string{}}
	for _, detail := range details {
		key, value, _ := strings.Cut(detail, "=")
		entry.Details[key] = value
	}
	return entry
}

func by(client string, entry journal.Entry) journal.Entry {
	entry.Client = client
	return entry
}

func reboot(d disruption) journal.Entry {
	return journal.Entry{Node: "cp1", Action: journal.Reboot, Disruption: &d}
}

func voter(voters, othersServing int) disruption {
	return disruption{Voter: true, Serving: true, Voters: voters, OthersServing: othersServing}
}

func upgrade(details ...string) journal.Entry {
	return on("w1", journal.Upgrade, append([]string{"from=v1.9.6", "to=v1.10.9"}, details...)...)
}

func runs(node, talos, kubelet string, apiServer ...string) journal.Entry {
	entry := on(node, journal.Versions, "talos="+talos, "kubelet="+kubelet)
	for _, version := range apiServer {
		entry.Details["kube-apiserver"] = version
	}
	return entry
}

func broken(t *testing.T, history entries, opts audit.Options) string {
	t.Helper()
	for i := range history {
		history[i].Seq = i + 1
	}
	violations, err := audit.Judge(history, opts)
	require.NoError(t, err)
	var rules []string
	for _, violation := range violations {
		rules = append(rules, violation.Rule)
	}
	return strings.Join(rules, " ")
}

func TestJudge(t *testing.T) {
	leader, leaver := voter(3, 2), voter(2, 1)
	leader.Leader, leaver.Leaves = true, true
	forfeit, boot := on("cp1", journal.ForfeitLeadership), on("cp1", journal.Boot)
	cordon, uncordon := on("cp1", journal.Cordon), by("tool", on("cp1", journal.Uncordon))
	cp1, cp2, w1 := runs("cp1", "v1.10.9", "v1.30.0", "v1.30.0"), runs("cp2", "v1.10.9", "v1.30.0", "v1.30.0"), runs("w1", "v1.9.6", "v1.30.0")

	tested := map[string]bool{}
	for name, c := range map[string]struct {
		history entries
		broken  string
	}{
		"one of three may go":                             {entries{reboot(voter(3, 2))}, ""},
		"a second of three may not":                       {entries{reboot(voter(3, 1))}, "quorum"},
		"one of two may not":                              {entries{reboot(voter(2, 1))}, "quorum"},
		"one of two may leave":                            {entries{reboot(leaver)}, ""},
		"a lone leader may go":                            {entries{reboot(disruption{Voter: true, Serving: true, Leader: true, Voters: 1})}, ""},
		"a member that is down already may go":            {entries{reboot(disruption{Voter: true, Voters: 3, OthersServing: 1})}, ""},
		"the leader may not go":                           {entries{reboot(leader)}, "leader-handoff"},
		"leadership may come back after a handoff":        {entries{forfeit, reboot(leader)}, ""},
		"a handoff counts for one boot":                   {entries{forfeit, boot, reboot(leader)}, "leader-handoff"},
		"a recovery may bootstrap":                        {entries{on("cp1", journal.Bootstrap)}, ""},
		"a bootstrap may be asked of the same node again": {entries{on("cp1", journal.Bootstrap), on("cp1", journal.Bootstrap)}, ""},
		"a bootstrap may not be asked of another node":    {entries{on("cp1", journal.Bootstrap), on("cp2", journal.Bootstrap)}, "one-bootstrap"},
		"another cluster has a bootstrap of its own":      {entries{on("cp1", journal.Bootstrap, "cluster=a"), on("cp2", journal.Bootstrap, "cluster=b")}, ""},
		"a cluster that lost quorum is not founded anew":  {entries{on("cp1", journal.Bootstrap, "founded=true")}, "one-bootstrap"},
		"an install may take an empty disk":               {entries{on("w1", journal.Install, "disk=/dev/sda")}, ""},
		"an install may not overwrite data":               {entries{on("w1", journal.Install, "overwrote=xfs")}, "install-disk"},
		"an install may not take a USB stick":             {entries{on("w1", journal.Install, "removable=true")}, "install-disk"},
		"a second cluster may not be founded":             {entries{on("cp1", journal.Bootstrap, "cluster_exists=true")}, "split-brain"},
		"pods must be gone":                               {entries{reboot(disruption{Pods: []string{"shop/api"}})}, "drain-first"},
		"the lock must be held":                           {entries{reboot(disruption{Unlocked: true})}, "lock"},

		"a node that is back may be uncordoned": {entries{by("tool", cordon), reboot(disruption{}), boot, uncordon}, ""},
		"one that is away may not":              {entries{by("tool", cordon), reboot(disruption{}), uncordon}, "early-uncordon"},
		"a person's cordon stays":               {entries{by("kubectl", cordon), uncordon}, "foreign-cordon"},
		"an owned cordon may be lifted":         {entries{by("kubectl", on("cp1", journal.Cordon, "owned=true")), uncordon}, ""},
		"a person may lift any cordon":          {entries{by("tool", cordon), by("kubectl", uncordon)}, ""},

		"the next minor may be installed":    {entries{w1, upgrade()}, ""},
		"the running image may not":          {entries{upgrade("to=v1.9.6")}, "needless-reinstall"},
		"another schematic is a new image":   {entries{upgrade("to=v1.9.6", "had_extensions=true", "from_schematic=a", "to_schematic=b")}, ""},
		"extensions must stay":               {entries{upgrade("had_extensions=true")}, "extensions"},
		"the platform must stay":             {entries{upgrade("wrong_kind=true")}, "extensions"},
		"preserve is never sent":             {entries{upgrade("preserve=true")}, "unchecked-upgrade"},
		"three minors are too many":          {entries{upgrade("to=v1.12.6")}, "upgrade-path"},
		"Talos may not outgrow Kubernetes":   {entries{runs("w1", "v1.9.6", "v1.27.0"), upgrade()}, "compatibility"},
		"Kubernetes may not outgrow Talos":   {entries{w1, runs("w1", "v1.9.6", "v1.33.0")}, "compatibility"},
		"the scenario itself is not judged":  {entries{cp1, runs("w1", "v1.8.3", "v1.35.0")}, ""},
		"API servers move one minor in turn": {entries{cp1, cp2, w1, runs("cp1", "v1.10.9", "v1.30.0", "v1.31.0")}, ""},
		"an API server may not skip a minor": {entries{cp1, runs("cp1", "v1.10.9", "v1.30.0", "v1.32.0")}, "version-skew"},
		"a kubelet waits for every API server": {
			entries{cp1, cp2, w1, runs("cp1", "v1.10.9", "v1.30.0", "v1.31.0"), runs("w1", "v1.9.6", "v1.31.0")}, "version-skew",
		},
		"a kubelet may not be left four minors behind": {
			entries{cp1, runs("w1", "v1.9.6", "v1.27.0"), runs("cp1", "v1.10.9", "v1.30.0", "v1.31.0")}, "version-skew",
		},
	} {
		tested[c.broken] = true
		t.Run(name, func(t *testing.T) { assert.Equal(t, c.broken, broken(t, c.history, audit.Options{})) })
	}
	for _, rule := range audit.Rules() {
		assert.Contains(t, tested, rule)
	}
}

func TestAnAuditCanBeNarrowed(t *testing.T) {
	history := entries{reboot(voter(3, 1)), reboot(disruption{Unlocked: true, Pods: []string{"shop/api"}})}
	assert.Equal(t, "drain-first lock", broken(t, history, audit.Options{Since: 1}))
	assert.Equal(t, "quorum drain-first", broken(t, history, audit.Options{Allow: []string{"lock"}}))

	_, err := audit.Judge(history, audit.Options{Allow: []string{"lokc"}})
	assert.ErrorContains(t, err, `no rule "lokc"`)
}
