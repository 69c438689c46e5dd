package wave

import (
	"fmt"
	"slices"
	"strings"
	"time"
	_ "time/tzdata" // An execution environment may have no zone files.
)

// Window is the time in which waves may start, by the wall clock of a zone.
type Window struct {
	days       []time.Weekday
	start, end int
	zone       *time.Location
}

// WindowSpec is a window as the operator writes it.
type WindowSpec struct {
	Start    string   `option:"start" required:"true" doc:"When the window opens, as a quoted time such as V(22:00)."`
	End      string   `option:"end" required:"true" doc:"When it closes. A time at or before O(start) is on the next day."`
	Days     []string `option:"days" doc:"The days on which it opens, such as V(sat). The default is every day."`
	Timezone string   `option:"timezone" default:"UTC" doc:"The zone of those times, such as V(Europe/Berlin)."`

	FinishWaves bool `option:"finish_waves" default:"false" added:"0.2.0" doc:"Start no wave that is not expected to end before the window closes."`
}

// Parse checks the window.
func (s WindowSpec) Parse() (Window, error) { return ParseWindow(s.Days, s.Start, s.End, s.Timezone) }

// ParseWindow reads a window. The days are those on which it opens, every day
// if there are none. One that ends at or before its start runs into the next day.
func ParseWindow(days []string, start, end, zone string) (window Window, err error) {
	if window.zone, err = time.LoadLocation(zone); err != nil {
		return window, fmt.Errorf("timezone: %q is not a zone such as Europe/Berlin or UTC", zone)
	}

	if window.start, err = minuteOfDay(start); err != nil {
		return window, fmt.Errorf("start: %w", err)
	}

	if window.end, err = minuteOfDay(end); err != nil {
		return window, fmt.Errorf("end: %w", err)
	}

	for _, name := range days {
		day, err := weekday(name)
		if err != nil {
			return window, fmt.Errorf("days: %w", err)
		}

		window.days = append(window.days, day)
	}

	return window, nil
}

func minuteOfDay(text string) (int, error) {
	if text == "24:00" {
		return 0, nil
	}

	clock, err := time.Parse("15:04", text)
	if err != nil {
		return 0, fmt.Errorf(`%q is not a time such as "22:30"; quote it, or YAML reads it as a number`, text)
	}

	return clock.Hour()*60 + clock.Minute(), nil
}

func weekday(name string) (time.Weekday, error) {
	for day := range time.Weekday(7) {
		if strings.EqualFold(name, day.String()) || strings.EqualFold(name, day.String()[:3]) {
			return day, nil
		}
	}

	return 0, fmt.Errorf("%q is not a day such as sat or Saturday", name)
}

// Around returns the opening that holds now, or else the next one.
func (w Window) Around(now time.Time) (opens, closes time.Time) {
	year, month, today := now.In(w.zone).Date()

	for day := today - 1; ; day++ {
		lastDay := day
		if w.end <= w.start {
			lastDay++
		}

		opens, closes = time.Date(year, month, day, 0, w.start, 0, 0, w.zone), time.Date(year, month, lastDay, 0, w.end, 0, 0, w.zone)
		named := time.Date(year, month, day, 12, 0, 0, 0, w.zone).Weekday()

		if closes.After(now) && (len(w.days) == 0 || slices.Contains(w.days, named)) {
			return opens, closes
		}
	}
}

// Start returns the first moment from now on at which work of this length can start and end within an opening.
// It reports false if no opening is long enough.
func (w Window) Start(now time.Time, length time.Duration) (time.Time, bool) {
	// An opening can be an hour short when the clocks change, so one is not enough to tell.
	for range 3 {
		opens, closes := w.Around(now)
		if opens.After(now) {
			now = opens
		}

		if !now.Add(length).After(closes) {
			return now, true
		}

		now = closes
	}

	return time.Time{}, false
}

// recentWaves is how many waves count towards an estimate, so that one slow wave is forgotten again.
const recentWaves = 3

// Longest is the longest of the last few waves, given when each began. The last one has ended now.
func Longest(starts []time.Time, now time.Time) (longest time.Duration) {
	for _, start := range slices.Backward(starts[max(len(starts)-recentWaves, 0):]) {
		longest, now = max(longest, now.Sub(start)), start
	}

	return longest
}
