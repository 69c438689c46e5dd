package report

import (
	"fmt"
	"regexp"
	"strings"
	"time"

	"daytwo.talos/internal/base/finding"
)

const (
	labelWidth = 11
	// longestSentence keeps a line, with its label and a host's prefix, under 600 characters.
	longestSentence = 480
)

// Labelled puts a label before the first line, and aligns the others under it.
func Labelled(label string, lines ...string) []string {
	labelled := make([]string, len(lines))
	for i, line := range lines {
		labelled[i], label = fmt.Sprintf("  %-*s%s", labelWidth-2, label, line), ""
	}

	return labelled
}

// Joined packs items into lines that fit beside a label. It splits an item only if that alone is too long.
func Joined(items []string, separator string) []string {
	const room = Width - labelWidth

	var lines []string

	for _, item := range items {
		if last := len(lines) - 1; last >= 0 && len(lines[last])+len(separator)+len(item) <= room {
			lines[last] += separator + item

			continue
		}

		for item != "" {
			var part string

			part, item = cut(item, room)
			lines = append(lines, part)
		}
	}

	return lines
}

var sentenceEnd = regexp.MustCompile(`\. [A-Z]`)

// Prose lays a message out beside a label, in plain words. It breaks lines only between sentences, so that a phrase can be searched for
// and a setting can be copied.
func Prose(message string) []string {
	var lines []string

	for line := range strings.Lines(Plain(message)) {
		line = strings.TrimRight(line, " \r\n")
		indent := line[:len(line)-len(strings.TrimLeft(line, " "))]

		for strings.TrimSpace(line) != "" {
			end := breakPoint(line)
			lines = append(lines, finding.Shorten(line[:end], longestSentence))
			line = indent + strings.TrimSpace(line[end:])
		}
	}

	return lines
}

// breakPoint is the end of the last sentence that fits, or else of the first.
func breakPoint(line string) int {
	const room = Width - labelWidth

	end := len(line)

	for i, at := range sentenceEnd.FindAllStringIndex(line, -1) {
		if len(line) > room && (i == 0 || at[0] < room) {
			end = at[0] + 1
		}
	}

	return end
}

// plainWords turns what gRPC and Go's network code say into what it means. The order matters.
var plainWords = []struct {
	pattern *regexp.Regexp
	plain   string
}{
	{regexp.MustCompile(`rpc error: code = \w+ desc = `), ""},
	{regexp.MustCompile(`(?:last )?connection error: (?:connection error: )?desc = "(?:transport: )?(?:[Ee]rror while dialing:? )?(.*?)"(\W|$)`), "$1$2"},
	{regexp.MustCompile(`dial tcp \S+:(\d+): connect: connection refused`), "port $1 refused"},
	{regexp.MustCompile(`dial tcp \S+:(\d+): (?:i/o timeout|connect: connection timed out)`), "port $1 timed out"},
	{regexp.MustCompile(`dial tcp \S+:\d+: connect: `), ""},
	{regexp.MustCompile(`(?:error reading from server: )?read tcp \S+: read: connection reset by peer|error reading from server: EOF`), "the connection broke"},
	{regexp.MustCompile(` \(context deadline exceeded\)`), " in time"},
	{regexp.MustCompile(`context deadline exceeded(?: while waiting for connections to become ready)?`), "timed out"},
	{regexp.MustCompile(`context canceled`), "stopped"},
}

// Plain rewords the libraries' errors in a message for people. Results keep the original.
func Plain(message string) string {
	for _, words := range plainWords {
		message = words.pattern.ReplaceAllString(message, words.plain)
	}

	return message
}

// Duration is a length of time as people say it: 45s, 3m12s, 5m, 1h4m.
func Duration(d time.Duration) string {
	if d = d.Round(time.Second); d >= time.Hour {
		d = d.Round(time.Minute)
	}

	text := d.String()
	if d >= time.Minute && d%time.Minute == 0 {
		text = strings.TrimSuffix(text, "0s")
	}

	if d >= time.Hour && d%time.Hour == 0 {
		text = strings.TrimSuffix(text, "0m")
	}

	return text
}

// Count is a number with its noun: 1 wave, 2 waves.
func Count(n int, noun string) string {
	if n == 1 {
		return "1 " + noun
	}

	return fmt.Sprintf("%d %ss", n, noun)
}

// Version is a version without its v, for running text.
func Version(version string) string { return strings.TrimPrefix(version, "v") }
