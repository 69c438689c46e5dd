//go:build bench

package bench_test

import (
	"fmt"
	"strings"
)

type group struct {
	title string
	bars  []bar
}

type bar struct {
	tool string
	timing
}

// chart draws the medians as horizontal bars on one scale.
func chart(groups []group) string {
	const left, longest, row = 190, 430, 20

	var (
		slowest float64
		body    strings.Builder
	)

	for _, g := range groups {
		for _, b := range g.bars {
			slowest = max(slowest, median(b.seconds))
		}
	}

	y := 0

	for _, g := range groups {
		y += row + 10
		fmt.Fprintf(&body, `<text x="10" y="%d" font-weight="bold">%s</text>`+"\n", y, g.title)

		for _, b := range g.bars {
			y += row
			width, colour := longest*median(b.seconds)/slowest, "#9ca3af"

			if strings.HasPrefix(b.tool, "ours") {
				colour = "#2563eb"
			}

			if b.failed {
				width = 0
			}

			fmt.Fprintf(&body, `<text x="%d" y="%d" text-anchor="end">%s</text><rect x="%d" y="%d" width="%.0f" height="14" fill="%s"/><text x="%.0f" y="%d">%s</text>`+"\n",
				left-8, y, b.tool, left, y-12, width, colour, left+width+6, y, b.timing)
		}
	}

	return fmt.Sprintf(`<svg xmlns="http://www.w3.org/2000/svg" width="760" height="%d" font-family="sans-serif" font-size="13">
<rect width="100%%" height="100%%" fill="#fff"/>
%s</svg>
`, y+row, body.String())
}
