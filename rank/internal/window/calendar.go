// Package window is the arithmetic of time windows: calendars that cut time
// into periods, exact shares of scores, and decay. It reads no clock and no
// store, so nodes with the same zone data give the same answers.
package window

import (
	"strings"
	"sync/atomic"
	"time"

	"github.com/rankcast/rankcast/rank/internal/fault"
	"github.com/rankcast/rankcast/rank/internal/input"
)

// Lengths in seconds, without daylight saving.
const (
	hour = 60 * 60
	day  = 24 * hour
	week = 7 * day
)

// A Period is the Unix seconds from Start up to, but not including, End.
type Period struct{ Start, End int64 }

// A Calendar cuts time into periods, with no gap or overlap. It is safe for
// concurrent use.
type Calendar struct {
	rule   rule
	clock  zoneClock
	labels *labelFormat // nil if periods are labelled by their start

	recent [8]atomic.Pointer[Period]
	misses atomic.Uint32
}

// NewCalendar makes the calendar of "hour", "day", "week" (ISO), "month", "quarter" or "year"
// in a zone, of a duration counted from the Unix epoch, or of a five-field cron line.
//
// A boundary in a time that the zone's clocks skip moves to the moment of the jump. A boundary in a repeated
// time counts only the first time, except that "hour" makes two periods of a repeated hour.
func NewCalendar(every string, zone *time.Location) (*Calendar, error) {
	c := &Calendar{clock: zoneClock{zone}}
	var err error
	switch {
	case every == "hour":
		c.rule = hours{c.clock}
	case every == "day":
		c.rule, c.labels = dates{c.clock, span{length: day}}, &dayLabels
	case every == "week":
		c.rule, c.labels = dates{c.clock, isoWeeks}, &weekLabels
	case every == "month":
		c.rule, c.labels = dates{c.clock, months{1}}, &monthLabels
	case every == "quarter":
		c.rule, c.labels = dates{c.clock, months{3}}, &quarterLabels
	case every == "year":
		c.rule, c.labels = dates{c.clock, months{12}}, &yearLabels
	case strings.ContainsAny(every, " \t@"):
		c.rule, err = parseCron(every, c.clock)
	default:
		c.rule, err = parseSpan(every)
	}
	if err != nil {
		return nil, err
	}
	return c, nil
}

func parseSpan(every string) (rule, error) {
	var length input.Duration
	if length.UnmarshalText([]byte(every)) != nil {
		return nil, fault.Invalid.New(`every must be hour, day, week, month, quarter, year, a length of time such as "10s" or "7d", `+
			`or a cron line such as "0 9 * * MON", not %.64q`, every)
	}
	if length.Duration%time.Second != 0 {
		return nil, fault.Invalid.New(`every must be a whole number of seconds, "1s" or more, not %.64q`, every)
	}
	return span{length: int64(length.Duration / time.Second)}, nil
}

// At returns the period that holds a second.
func (c *Calendar) At(unix int64) Period {
	if fixed, ok := c.rule.(span); ok {
		return fixed.at(unix) // one division, which is not worth caching
	}
	for i := range c.recent {
		if p := c.recent[i].Load(); p != nil && p.Start <= unix && unix < p.End {
			return *p
		}
	}
	p := c.rule.at(unix)
	c.recent[c.misses.Add(1)%uint32(len(c.recent))].Store(&p)
	return p
}

// Earliest returns the earlier of two times, where the zero time means never.
func Earliest(a, b time.Time) time.Time {
	if a.IsZero() || !b.IsZero() && b.Before(a) {
		return b
	}
	return a
}
