package report

import (
	"slices"
	"strings"
	"unicode/utf8"

	"daytwo.talos/internal/base/text"
)

// Width is the number of columns that a table fits.
const Width = 100

const gap = 2

// Table aligns rows into lines of text. Where they would be wider than Width, the widest cells go on in the next line.
func Table(rows [][]string) []string {
	rows = printable(rows)
	widths := columnWidths(rows)

	var lines []string

	for _, row := range rows {
		for rest := slices.Clone(row); ; {
			var line strings.Builder

			for i := range rest {
				var part string

				part, rest[i] = cut(rest[i], widths[i])
				line.WriteString(part + strings.Repeat(" ", widths[i]+gap-utf8.RuneCountInString(part)))
			}

			lines = append(lines, strings.TrimRight(line.String(), " "))

			if strings.Join(rest, "") == "" {
				break
			}
		}
	}

	return lines
}

func printable(rows [][]string) [][]string {
	shown := make([][]string, len(rows))

	for i, row := range rows {
		for _, cell := range row {
			shown[i] = append(shown[i], text.PrintableLine(cell))
		}
	}

	return shown
}

func columnWidths(rows [][]string) []int {
	var widths []int

	for _, row := range rows {
		for i, cell := range row {
			if i == len(widths) {
				widths = append(widths, 1)
			}

			widths[i] = max(widths[i], min(Width, utf8.RuneCountInString(cell)))
		}
	}

	total := -gap
	for _, width := range widths {
		total += width + gap
	}

	for ; total > Width && slices.Max(widths) > 1; total-- {
		widths[slices.Index(widths, slices.Max(widths))]--
	}

	return widths
}

// cut takes as much of the text as fits the width, ending at a space if it can.
func cut(text string, width int) (part, rest string) {
	runes := []rune(text)
	if len(runes) <= width {
		return text, ""
	}

	if at := strings.LastIndex(string(runes[:width+1]), " "); at > 0 {
		return text[:at], text[at+1:]
	}

	return string(runes[:width]), string(runes[width:])
}
