package docs_test

import (
	"flag"
	"fmt"
	"os"
	"strconv"
	"strings"
	"testing"
	"time"

	"github.com/stretchr/testify/require"

	"github.com/rankcast/rankcast/rank/ranktest"
	"github.com/rankcast/rankcast/web/webtest"
)

var update = flag.Bool("update", false, "draw windows.svg again")

// The picture's products, and what each sells in a given hour of the two weeks.
var products = []struct {
	name, colour string
	sales        func(hour int) int
}{
	{"old hit", "#8a63d2", func(hour int) int { return max(0, 12-hour/12) }},
	{"steady seller", "#1a9e77", func(int) int { return 3 }},
	{"sudden fad", "#e8710a", func(hour int) int { return max(0, 14-max(hour-228, 228-hour)/2) }},
}

var windows = []struct{ name, rule string }{
	{"all", ``},
	{"daily", `"every":"day"`},
	{"carried", `"every":"day","carry":0.5`},
	{"sliding", `"last":"48h","step":"1h"`},
	{"decayed", `"decay":0.5,"per":"24h"`},
	{"summed", `"sum":"daily","periods":3`},
}

const hours, every = 14 * 24, 3

func TestThePictureOfWindowsIsWhatTheServerAnswers(t *testing.T) {
	t.Parallel()
	clock := ranktest.NewClock(t, "2026-03-02T00:00:00Z")
	n := webtest.Start(t, ranktest.Embedded(t)(), webtest.At(clock))
	var specs []string
	for _, w := range windows {
		specs = append(specs, strings.TrimSuffix(fmt.Sprintf(`{"name":%q,%s`, w.name, w.rule), ",")+"}")
	}
	n.OK("PUT", "shop", `{"windows":[`+strings.Join(specs, ",")+`]}`)

	lines := map[[2]string][]float64{}
	for hour := 0; hour < hours; hour += every {
		for _, p := range products {
			n.OK("POST", "shop/scores", map[string]any{"player": p.name, "score": every * p.sales(hour)})
		}
		for _, w := range windows {
			page := n.Page("shop/entries?fresh=true&window=" + w.name)
			for page.Settling {
				page = n.Page("shop/entries?fresh=true&window=" + w.name)
			}
			scores := map[string]float64{}
			for _, e := range page.Entries {
				scores[e.Player], _ = strconv.ParseFloat(string(e.Score), 64)
			}
			for _, p := range products {
				lines[[2]string{w.name, p.name}] = append(lines[[2]string{w.name, p.name}], scores[p.name])
			}
		}
		clock.Advance(every * time.Hour)
	}

	picture := draw(lines)
	if *update {
		require.NoError(t, os.WriteFile("windows.svg", []byte(picture), 0o644))
	}
	drawn, err := os.ReadFile("windows.svg")
	require.NoError(t, err)
	require.Equal(t, string(drawn), picture, "run go test ./docs -update")
}

func draw(lines map[[2]string][]float64) string {
	var svg strings.Builder
	svg.WriteString(`<svg xmlns="http://www.w3.org/2000/svg" viewBox="0 0 900 440" font-family="system-ui,sans-serif" font-size="13" fill="#24292f">` + "\n")
	svg.WriteString(`<rect width="900" height="440" rx="8" fill="#fff"/>` + "\n")
	for i, p := range products {
		fmt.Fprintf(&svg, `<text x="%d" y="26" fill="%s" font-weight="700">— %s</text>`+"\n", 20+130*i, p.colour, p.name)
	}
	svg.WriteString(`<text x="880" y="26" text-anchor="end">Score over 14 days; each panel has its own scale</text>` + "\n")
	for i, w := range windows {
		fmt.Fprintf(&svg, `<g transform="translate(%d %d)">`+"\n", 20+295*(i%3), 60+195*(i/3))
		fmt.Fprintf(&svg, `<text font-weight="700">%s</text><text x="270" text-anchor="end" font-size="11">%s</text>`+"\n", w.name, w.rule)
		svg.WriteString(`<rect y="10" width="270" height="155" fill="#f6f8fa"/>` + "\n")
		top := 0.0
		for _, p := range products {
			for _, score := range lines[[2]string{w.name, p.name}] {
				top = max(top, score)
			}
		}
		for _, p := range products {
			fmt.Fprintf(&svg, `<polyline fill="none" stroke="%s" stroke-width="1.8" stroke-linejoin="round" points="`, p.colour)
			for step, score := range lines[[2]string{w.name, p.name}] {
				fmt.Fprintf(&svg, "%.1f,%.0f ", float64(step*every*270)/hours, 163-148*score/top)
			}
			svg.WriteString("\"/>\n")
		}
		svg.WriteString("</g>\n")
	}
	return svg.String() + "</svg>\n"
}
