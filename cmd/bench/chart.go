package main

import (
	"fmt"
	"html"
	"os"
	"strings"
)

// A bar is one server's rate for one workload.
type bar struct {
	work, server, colour string
	rate                 float64
}

// The chart has no background, so these colours must be legible on both light and dark pages.
const textColour, ourColour, peerColour, baselineColour = "#767e88", "#2f81f7", "#d9822b", "#9aa1a9"

// writeChart draws the bars to one scale, under a heading for each kind of work.
func writeChart(path, caption string, bars []bar) error {
	const width, left, longest, line = 800, 250, 470, 22
	var top float64
	for _, b := range bars {
		top = max(top, b.rate)
	}

	var body strings.Builder
	y := 0
	for i, b := range bars {
		if i == 0 || b.work != bars[i-1].work {
			y += line * 3 / 2
			fmt.Fprintf(&body, `<text y="%d" font-weight="bold" font-size="15">%s</text>`+"\n", y, html.EscapeString(b.work))
		}
		y += line
		length := longest * b.rate / top
		fmt.Fprintf(&body, `<text x="%d" y="%d" text-anchor="end">%s</text>`, left-8, y, html.EscapeString(b.server))
		fmt.Fprintf(&body, `<rect x="%d" y="%d" width="%.1f" height="16" rx="2" fill="%s"/>`, left, y-13, length, b.colour)
		fmt.Fprintf(&body, `<text x="%.1f" y="%d">%s</text>`+"\n", left+length+6, y, perSecond(b.rate))
	}
	y += line * 3 / 2
	svg := fmt.Sprintf(`<svg xmlns="http://www.w3.org/2000/svg" role="img" width="%d" viewBox="0 0 %[1]d %d" font-family="system-ui, sans-serif" font-size="14" fill="%s">
<title>%s</title>
%s<text y="%d" font-size="13">%[4]s</text>
</svg>
`, width, y+line/2, textColour, html.EscapeString(caption), &body, y)
	return os.WriteFile(path, []byte(svg), 0o644) //nolint:gosec // a picture to publish
}
