package ansible

import (
	"math"
	"regexp"
	"strconv"
	"strings"
	"time"
)

const day = 24 * time.Hour

var (
	durationPart = regexp.MustCompile(`^(\d+\.?\d*|\.\d+)[\s\p{Zs}]*(\pL+)[\s\p{Zs},]*(?:and\s+)?`)

	// Months and years are left out, since they have no fixed length.
	durationUnits = map[string]time.Duration{
		"ms": time.Millisecond, "msec": time.Millisecond, "millisecond": time.Millisecond,
		"s": time.Second, "sec": time.Second, "second": time.Second,
		"m": time.Minute, "min": time.Minute, "minute": time.Minute,
		"h": time.Hour, "hr": time.Hour, "hour": time.Hour,
		"d": day, "day": day,
		"w": 7 * day, "wk": 7 * day, "week": 7 * day,
	}
)

// parseDuration reads seconds, Go's notation, or words as in "1h 30m", "5 min" and "7d".
func parseDuration(text string) (time.Duration, bool) {
	if _, err := strconv.ParseFloat(text, 64); err == nil {
		text += "s"
	}

	if duration, err := time.ParseDuration(text); err == nil {
		return duration, duration >= 0
	}

	var total float64

	for {
		part := durationPart.FindStringSubmatch(text)
		if part == nil {
			return 0, false
		}

		count, err := strconv.ParseFloat(part[1], 64)
		unit, known := durationUnit(part[2])
		total += count * float64(unit)

		if err != nil || !known || total >= math.MaxInt64 {
			return 0, false
		}

		if text = text[len(part[0]):]; text == "" {
			return time.Duration(math.Round(total)), true
		}
	}
}

func durationUnit(word string) (time.Duration, bool) {
	// To many tools this is months. Read as minutes, keep_for: 6M would delete the backups.
	if word == "M" {
		return 0, false
	}

	word = strings.ToLower(word)
	if len(word) > len("ms") {
		word = strings.TrimSuffix(word, "s")
	}

	unit, known := durationUnits[word]

	return unit, known
}
