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
