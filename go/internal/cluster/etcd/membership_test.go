package etcd_test

import (
	"fmt"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"daytwo.talos/internal/base/finding"
	"daytwo.talos/internal/cluster/etcd"
)

// membership makes cp1, cp2 ... from letters: L leads, F follows, D is down and N is a learner.
func membership(letters string) etcd.State {
	state := etcd.State{Listed: strings.Contains(letters, "L")}

	for i, letter := range letters {
		name := fmt.Sprint("cp", i+1)
		member := etcd.Member{
			ID: fmt.Sprintf("%016x", i+1), Name: name, Node: name, PeerURLs: []string{fmt.Sprintf("https://192.0.2.%d:2380", i+1)},
			Leader: letter == 'L', Learner: letter == 'N', Alive: letter != 'D', Healthy: letter != 'D',
		}

		if letter == 'D' {
			member.Problem = "down"
		}

		state.Members = append(state.Members, member)
	}

	return state
}

func verdicts(findings []finding.Finding) string {
	var lines []string
	for _, f := range finding.Sorted(findings) {
		lines = append(lines, fmt.Sprint(f.Severity, " ", f.Code))
	}

	return strings.Join(lines, ", ")
}

func TestRemovalIsJudgedOnWhatResults(t *testing.T) {
	for name, c := range map[string]struct {
		letters string
		byName  bool
		want    string
	}{
		"a dead one of three goes by ID":              {letters: "LFD", want: "warning no_quorum_margin"},
		"but not by name":                             {letters: "LFD", byName: true, want: "blocker member_unconfirmed, warning no_quorum_margin"},
		"a live one needs consent":                    {letters: "LFFFF", want: "blocker member_alive"},
		"a live one stays while another is down":      {letters: "LDF", want: "blocker quorum_at_risk, blocker member_alive"},
		"of five it may go while another is down":     {letters: "LDFFF", want: "blocker member_alive, warning no_quorum_margin"},
		"one of two dead among five may go":           {letters: "LFFDD", want: "warning no_quorum_margin"},
		"a learner does not make up for a lost voter": {letters: "LDNF", want: "blocker quorum_at_risk, blocker member_alive"},
		"removing a learner costs no vote":            {letters: "LDFN", want: "blocker member_alive"},
		"two may become one":                          {letters: "LF", want: "blocker member_alive, warning no_quorum_margin"},
		"the last voter stays":                        {letters: "NL", want: "blocker last_member, blocker member_alive"},
		"nothing goes without quorum":                 {letters: "FDD", want: "blocker quorum_lost"},
	} {
		t.Run(name, func(t *testing.T) {
			state := membership(c.letters)
			last := state.Members[len(state.Members)-1]

			selector := etcd.Selector{ID: last.ID}
			if c.byName {
				selector = etcd.Selector{Name: last.Name}
			}

			assert.Equal(t, c.want, verdicts(state.JudgeRemoval(last, selector)))
		})
	}
}

func TestNoOptionWaivesTheArithmetic(t *testing.T) {
	state := membership("LDF")
	judged := finding.Policy{Accept: []string{"quorum_at_risk"}}.Apply(state.CanRemove(state.Members[2]))

	require.Len(t, finding.Blockers(judged), 1)
	assert.Equal(t, "without cp3, 1 of 2 voters would be healthy, and quorum needs 2. Not healthy: cp2 (down).", judged[0].Message)
}

func TestSelect(t *testing.T) {
	state := membership("LFFDD")
	state.Members[3].Name, state.Members[3].Node = "cp3", ""
	state.Members[4].Name, state.Members[4].Node, state.Members[4].ID = "", "", "f000000000000001"

	t.Run("a nameless member above 2^63 is found by its ID", func(t *testing.T) {
		member, found, err := state.Select(etcd.Selector{ID: "f000000000000001"})
		require.NoError(t, err)
		assert.True(t, found)
		assert.Equal(t, state.Members[4], member)
	})

	t.Run("an ID that is gone is not looked for by name", func(t *testing.T) {
		_, found, err := state.Select(etcd.Selector{ID: "00000000000000ff", Name: "cp2"})
		require.NoError(t, err)
		assert.False(t, found)
	})

	for name, c := range map[string]struct {
		selector etcd.Selector
		shows    []string
	}{
		"an empty name is refused":           {etcd.Selector{}, []string{"f000000000000001 (no name, peer https://192.0.2.5:2380)"}},
		"a name that two have is refused":    {etcd.Selector{Name: "cp3"}, []string{"0000000000000003", "0000000000000004"}},
		"an ID of another member is refused": {etcd.Selector{Name: "cp2", ID: "0000000000000001"}, []string{"is not cp2"}},
	} {
		t.Run(name, func(t *testing.T) {
			_, _, err := state.Select(c.selector)
			for _, text := range c.shows {
				assert.ErrorContains(t, err, text)
			}
		})
	}
}

func TestParseID(t *testing.T) {
	for given, want := range map[any]string{
		"FFFFFFFFFFFFFFFE": "fffffffffffffffe", "1234567890123456": "1234567890123456", int64(1234567890123456): "1234567890123456",
		"0xabc": "0000000000000abc", nil: "",
	} {
		id, err := etcd.ParseID(given)
		require.NoError(t, err)
		assert.Equal(t, want, id)
	}

	// The decimal form, and what YAML makes of 0123456701234567 and of 123456789012e345.
	for _, given := range []any{"17293822569102704641", int64(5744368105847), 1.2e300, "cp3", "0", "-1", true} {
		_, err := etcd.ParseID(given)
		assert.Error(t, err, given)
	}
}

func TestAStuckLearnerIsDescribed(t *testing.T) {
	state := membership("LFN")
	state.Members[2].Lag = 42

	why, err := state.NotVoting(etcd.Selector{Name: "cp3"})
	require.NoError(t, err)
	assert.Equal(t, "member 0000000000000003 (cp3, peer https://192.0.2.3:2380) is still a learner, with a lag of 42 entries", why)
}

func TestPlanDefrag(t *testing.T) {
	const mib = 1 << 20

	full := []etcd.Alarm{{MemberID: "0000000000000001", Alarm: "NOSPACE"}}

	for name, c := range map[string]struct {
		letters  string
		free     []int64
		alarms   []etcd.Alarm
		members  []string
		findings string
	}{
		"the leader goes last":                 {letters: "LFF", free: []int64{60, 60, 60}, members: []string{"cp2", "cp3", "cp1"}},
		"members below the threshold are left": {letters: "LFF", free: []int64{29, 30, 5}, members: []string{"cp2"}},
		"a full database lowers the threshold": {letters: "FLF", free: []int64{2, 2, 0}, alarms: full, members: []string{"cp1", "cp2"}},
		"nothing pauses while one is down":     {letters: "LFD", free: []int64{0, 60, 0}, members: []string{"cp2"}, findings: "blocker quorum_at_risk"},
		"corruption is never disarmed":         {letters: "LFF", free: []int64{0, 0, 0}, alarms: []etcd.Alarm{{Alarm: "CORRUPT"}}, findings: "blocker etcd_alarm"},
	} {
		t.Run(name, func(t *testing.T) {
			state := membership(c.letters)

			for i := range state.Members {
				member := &state.Members[i]
				member.Size, member.SizeInUse = 100*mib, (100-c.free[i])*mib

				if len(c.alarms) > 0 {
					member.Healthy, member.Problem = false, "memberID:1 alarm:"+c.alarms[0].Alarm
				}
			}

			plan := state.PlanDefrag(etcd.Threshold{Percent: 30, Bytes: 10 * mib}, c.alarms)

			var members []string
			for _, member := range plan.Members {
				members = append(members, member.Node)
			}

			assert.Equal(t, c.members, members)
			assert.Equal(t, c.findings, verdicts(plan.Findings))
		})
	}
}
