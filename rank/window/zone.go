package window

import (
	"regexp"
	"sort"
	"sync"
	"time"
	_ "time/tzdata" // for hosts with no zone files

	"github.com/rankcast/rankcast/rank/fault"
)

var (
	zones sync.Map // name to *time.Location

	// This keeps out what only some hosts would load: "localtime", "right/UTC",
	// and other paths to a zone's file.
	zoneName = regexp.MustCompile(`^[A-Z][\w+-]*(/[A-Z][\w+-]*)*$`)
)

// Zone returns the time zone with an IANA name.
func Zone(name string) (*time.Location, error) {
	if zone, ok := zones.Load(name); ok {
		return zone.(*time.Location), nil
	}
	if name != "Local" && zoneName.MatchString(name) {
		if zone, err := time.LoadLocation(name); err == nil {
			zones.Store(name, zone)
			return zone, nil
		}
	}
	return nil, fault.Invalid.New(`unknown time zone %.64q; give an IANA name, such as "UTC" or "America/New_York"`, name)
}

// A clock converts between instants and readings: what a zone's clocks show, as
// the Unix second at which UTC shows the same. It relies on changes of offset
// being more than two days apart, as they have been everywhere since 1970.
type clock struct{ zone *time.Location }

func (c clock) time(unix int64) time.Time { return time.Unix(unix, 0).In(c.zone) }

func (c clock) offset(unix int64) int64 {
	_, offset := c.time(unix).Zone()
	return int64(offset)
}

func (c clock) reading(unix int64) int64 { return unix + c.offset(unix) }

// reach returns the first instant with that reading or a later one. time.Date
// promises neither side of a missing or repeated time.
func (c clock) reach(reading int64) int64 {
	before, after := c.offset(reading-day), c.offset(reading+day)
	if before == after {
		return reading - before
	}
	change := c.change(reading-day, reading+day)
	if reading-before < change {
		return reading - before
	}
	return max(change, reading-after)
}

// change returns the first instant after from with another offset, or else to.
func (c clock) change(from, to int64) int64 {
	offset := c.offset(from)
	if c.offset(to) == offset {
		return to
	}
	return from + int64(sort.Search(int(to-from), func(i int) bool { return c.offset(from+int64(i)) != offset }))
}

// between returns the period that holds an instant, given how readings are cut.
func (c clock) between(unix int64, cut func(reading int64) Period) Period {
	for readings := cut(c.reading(unix)); ; readings = cut(readings.End) {
		// After the clocks go back, some readings ahead have been reached already.
		if end := c.reach(readings.End); end > unix {
			return Period{c.reach(readings.Start), end}
		}
	}
}

// utc returns a reading as a time, for its date.
func utc(reading int64) time.Time { return time.Unix(reading, 0).UTC() }
