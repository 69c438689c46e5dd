package report

import (
	"fmt"
	"strings"
	"text/tabwriter"
)

// Table aligns rows into lines of text.
func Table(rows [][]string) []string {
	var text strings.Builder

	writer := tabwriter.NewWriter(&text, 0, 0, 2, ' ', 0)

	for _, row := range rows {
		_, _ = fmt.Fprintln(writer, strings.Join(row, "\t"))
	}

	_ = writer.Flush()

	var lines []string
	for line := range strings.Lines(text.String()) {
		lines = append(lines, strings.TrimRight(line, " \n"))
	}

	return lines
}
