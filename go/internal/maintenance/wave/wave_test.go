package wave_test

import (
	"fmt"
	"slices"
	"strings"
	"testing"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"daytwo.talos/internal/maintenance/wave"
)

// nodes reads names such as cp1* (the leader), w1@a (in zone a) and w2! (drained).
func nodes(text string) []wave.Node {
	var parsed []wave.Node

	for word := range strings.FieldsSeq(text) {
		name, zone, _ := strings.Cut(strings.Trim(word, "*!"), "@")
		parsed = append(parsed, wave.Node{
			Name: name, Zone: zone, ControlPlane: strings.HasPrefix(name, "cp"), Leader: strings.HasSuffix(word, "*"), Drained: strings.HasSuffix(word, "!"),
		})
	}

	return parsed
}

func size(t *testing.T, text string) (parsed wave.Size) {
	t.Helper()
	require.NoError(t, parsed.UnmarshalText([]byte(text)))

	return parsed
}

func TestCompose(t *testing.T) {
	apart := func(names []string) bool { return !slices.Contains(names, "w1") || !slices.Contains(names, "w2") }

	for name, c := range map[string]struct {
		nodes string
		opts  wave.Options
		want  string
	}{
		"the control plane goes first and singly, its leader last": {"w1 cp1* cp2 cp3", wave.Options{Size: size(t, "9")}, "[[cp2] [cp3] [cp1] [w1]]"},
		"a canary goes alone":                        {"w1 w2 w3 w4", wave.Options{Canary: true, Size: size(t, "2")}, "[[w1] [w2 w3] [w4]]"},
		"a percentage rounds down":                   {"w1 w2 w3 w4 w5", wave.Options{Size: size(t, "50%")}, "[[w1 w2] [w3 w4] [w5]]"},
		"a percentage is of all workers on a rerun":  {"w7 w8", wave.Options{Size: size(t, "25%"), Workers: 8}, "[[w7 w8]]"},
		"a small percentage still makes progress":    {"w1 w2", wave.Options{Size: size(t, "1%")}, "[[w1] [w2]]"},
		"zones go one at a time":                     {"w1@a w2@b w3@a w4@b w5@a", wave.Options{Size: size(t, "2")}, "[[w1 w3] [w5] [w2 w4]]"},
		"nodes that do not fit together are parted":  {"w1 w2 w3", wave.Options{Size: size(t, "3"), Together: apart}, "[[w1 w3] [w2]]"},
		"a worker that is drained already goes next": {"cp1 w1 w2!", wave.Options{}, "[[cp1] [w2] [w1]]"},
		"and shares its wave with no fresh one":      {"w1 w2! w3!", wave.Options{Size: size(t, "3")}, "[[w2 w3] [w1]]"},
	} {
		t.Run(name, func(t *testing.T) {
			assert.Equal(t, c.want, fmt.Sprint(wave.Compose(nodes(c.nodes), c.opts)))
		})
	}
}

func TestBadSizes(t *testing.T) {
	for _, text := range []string{"0", "-1", "101%", "half", "2.5"} {
		assert.ErrorContains(t, new(wave.Size).UnmarshalText([]byte(text)), "such as 25%")
	}
}

func TestWindow(t *testing.T) {
	saturdayNight, err := wave.ParseWindow([]string{"Sat"}, "22:00", "04:00", "Europe/Berlin")
	require.NoError(t, err)

	for name, c := range map[string]struct{ now, opens, closes string }{
		"before it opens":                   {"2027-01-02T20:59:00Z", "2027-01-02T21:00:00Z", "2027-01-03T03:00:00Z"},
		"past midnight it is still open":    {"2027-01-03T02:59:00Z", "2027-01-02T21:00:00Z", "2027-01-03T03:00:00Z"},
		"at its end the next is a week off": {"2027-01-03T03:00:00Z", "2027-01-09T21:00:00Z", "2027-01-10T03:00:00Z"},
		"summer time takes an hour from it": {"2027-03-27T22:00:00Z", "2027-03-27T21:00:00Z", "2027-03-28T02:00:00Z"},
	} {
		t.Run(name, func(t *testing.T) {
			now, err := time.Parse(time.RFC3339, c.now)
			require.NoError(t, err)

			opens, closes := saturdayNight.Around(now)
			assert.Equal(t, c.opens, opens.UTC().Format(time.RFC3339))
			assert.Equal(t, c.closes, closes.UTC().Format(time.RFC3339))
		})
	}

	_, err = wave.ParseWindow(nil, "1320", "04:00", "UTC")
	require.ErrorContains(t, err, "quote it")

	_, err = wave.ParseWindow([]string{"someday"}, "22:00", "04:00", "UTC")
	require.ErrorContains(t, err, "days")

	_, err = wave.ParseWindow(nil, "22:00", "04:00", "Berlin")
	require.ErrorContains(t, err, "timezone")
}

func TestAnOrderThatWasShownOutlastsANewLeader(t *testing.T) {
	nodes := []wave.Node{{Name: "cp1", ControlPlane: true}, {Name: "cp2", ControlPlane: true, Leader: true}, {Name: "w1"}, {Name: "w2"}}

	assert.Equal(t, [][]string{{"cp2"}, {"cp1"}, {"w2"}, {"w1"}}, wave.Compose(nodes, wave.Options{Order: []string{"cp2", "cp1", "gone", "w2"}}))
}

func TestANamedNodeGoesFirstAfterThoseThatAreDrained(t *testing.T) {
	nodes := []wave.Node{{Name: "cp1", ControlPlane: true}, {Name: "w1"}, {Name: "w2"}, {Name: "w3", Drained: true}}

	assert.Equal(t, [][]string{{"w3"}, {"w2"}, {"cp1"}, {"w1"}}, wave.Compose(nodes, wave.Options{First: "w2"}))
}
