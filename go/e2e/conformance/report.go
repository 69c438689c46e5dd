package main

import (
	"fmt"
	"io"
	"regexp"
	"slices"
	"strings"
	"unicode"
)

const maxDetail = 300

// anyPrivate finds IPv4 and IPv6 addresses, URLs, and words that are long enough to be a key or a token.
var anyPrivate = regexp.MustCompile(`\w+://\S+|\b\d{1,3}(\.\d{1,3}){3}\b|[0-9a-fA-F]*(:[0-9a-fA-F]{0,4}){2,}|[\w+/=]{32,}|\b[a-z0-9]{6}\.[a-z0-9]{16}\b`)

// redact makes an error fit for a public report, and for a cell of its table.
func (c *cluster) redact(text string) string {
	private := slices.Concat(c.private, []string{c.name, c.installer})
	slices.SortFunc(private, func(a, b string) int { return len(b) - len(a) })
	for _, word := range private {
		if word != "" {
			text = regexp.MustCompile(`\b`+regexp.QuoteMeta(word)+`\b`).ReplaceAllString(text, "(hidden)")
		}
	}
	text = anyPrivate.ReplaceAllString(strings.ReplaceAll(text, "\n", "; "), "(hidden)")
	shown := []rune(strings.Map(func(r rune) rune {
		if !unicode.IsPrint(r) || strings.ContainsRune("|`<>[]", r) {
			return ' '
		}
		return r
	}, text))
	return string(shown[:min(len(shown), maxDetail)])
}

func summary(results []result) string {
	counts := map[outcome]int{}
	for _, r := range results {
		counts[r.outcome]++
	}
	return fmt.Sprintf("%d hold, %d broken, %d not tried", counts[holds], counts[broken], counts[skipped])
}

func writeReport(out io.Writer, c *cluster, results []result) error {
	var text strings.Builder
	fmt.Fprintf(&text, "# Talos conformance\n\n%s.\n\n| Node | Talos | Platform |\n|---|---|---|\n", summary(results))
	for _, n := range c.nodes {
		fmt.Fprintf(&text, "| %s | %s | %s |\n", n.alias, n.version, c.redact(n.platform))
	}
	text.WriteString("\n| Result | Assumption | Detail |\n|---|---|---|\n")
	for _, r := range results {
		fmt.Fprintf(&text, "| %s | %s | %s |\n", r.outcome, r.statement, r.detail)
	}
	_, err := io.WriteString(out, text.String())
	return err
}
