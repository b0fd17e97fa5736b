package window

import (
	"fmt"
	"strings"
	"time"

	"github.com/rankcast/rankcast/rank/internal/fault"
)

// A labelFormat is a way to label periods by date.
type labelFormat struct {
	example string
	format  func(time.Time) string
	parse   func(label string) (time.Time, error) // the first date, in UTC
}

var (
	dayLabels     = layoutFormat("2026-03-08", time.DateOnly)
	weekLabels    = labelFormat{"2025-W01", formatWeek, parseWeek}
	monthLabels   = layoutFormat("2026-03", "2006-01")
	quarterLabels = labelFormat{"2026-Q1", formatQuarter, parseQuarter}
	yearLabels    = layoutFormat("2026", "2006")
)

func layoutFormat(example, layout string) labelFormat {
	return labelFormat{
		example: example,
		format:  func(t time.Time) string { return t.Format(layout) },
		parse:   func(label string) (time.Time, error) { return time.Parse(layout, label) },
	}
}

func formatWeek(t time.Time) string {
	year, number := t.ISOWeek()
	return fmt.Sprintf("%04d-W%02d", year, number)
}

func parseWeek(label string) (time.Time, error) {
	var year, number int
	_, err := fmt.Sscanf(label, "%4d-W%2d", &year, &number)
	// 4 January is always in the first week.
	inWeek := time.Date(year, time.January, 4+7*(number-1), 0, 0, 0, 0, time.UTC)
	return utc(isoWeeks.at(inWeek.Unix()).Start), err
}

func formatQuarter(t time.Time) string {
	return fmt.Sprintf("%04d-Q%d", t.Year(), (t.Month()+2)/3)
}

func parseQuarter(label string) (time.Time, error) {
	var year, number int
	_, err := fmt.Sscanf(label, "%4d-Q%1d", &year, &number)
	return time.Date(year, time.Month(3*number-2), 1, 0, 0, 0, 0, time.UTC), err
}

// Label names a period: 2026-03-08, 2025-W01, 2026-03, 2026-Q1, 2026, or else its start in
// RFC 3339. No two periods of a calendar share a label.
func (c *Calendar) Label(p Period) string {
	start := c.clock.time(p.Start)
	if c.labels != nil {
		return c.labels.format(start)
	}
	if c.clock.offset(p.Start)%60 != 0 {
		start = start.UTC() // RFC 3339 cannot write the seconds of an offset
	}
	return start.Format(time.RFC3339)
}

// Parse returns the period that has a label, or that holds an RFC 3339 instant.
// It refuses a period whose start or end RFC 3339 cannot write, because replies give both.
func (c *Calendar) Parse(label string) (Period, error) {
	p, err := c.find(label)
	if err == nil && (c.clock.time(p.Start).Year() < 0 || c.clock.time(p.End).Year() > 9999) {
		return Period{}, fault.Invalid.New("period %.64q must start and end within the years 0000 to 9999", label)
	}
	return p, err
}

func (c *Calendar) find(label string) (Period, error) {
	// A query string turns an unescaped + into a space.
	if instant, err := time.Parse(time.RFC3339, strings.ToUpper(strings.Replace(label, " ", "+", 1))); err == nil {
		return c.At(instant.Unix()), nil
	}
	const anInstant = `a time with its zone, such as "2026-03-08T10:00:00Z"`
	if c.labels == nil {
		return Period{}, fault.Invalid.New("period must be %s, not %.64q", anInstant, label)
	}
	if date, err := c.labels.parse(label); err == nil {
		// The labels differ for a week or quarter that the year lacks, or a day that the zone skipped.
		if p := c.At(c.clock.firstInstantAt(date.Unix())); c.Label(p) == label {
			return p, nil
		}
	}
	return Period{}, fault.Invalid.New("period %.64q is not in this calendar; give a label such as %q, or %s", label, c.labels.example, anInstant)
}
