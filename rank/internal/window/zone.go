package window

import (
	"regexp"
	"sort"
	"sync"
	"time"
	_ "time/tzdata" // for hosts with no zone files

	"github.com/rankcast/rankcast/rank/internal/fault"
)

var (
	zones sync.Map // name to *time.Location

	// zoneName excludes names that only some hosts would load, such as "localtime", "right/UTC" and other file paths.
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

// A zoneClock converts between instants and wall times. A wall time is what the zone's clocks
// show, encoded as the Unix second at which UTC shows the same. It assumes that changes of
// offset are more than two days apart, as they have been everywhere since 1970.
type zoneClock struct{ zone *time.Location }

func (c zoneClock) time(unix int64) time.Time { return time.Unix(unix, 0).In(c.zone) }

func (c zoneClock) offset(unix int64) int64 {
	_, offset := c.time(unix).Zone()
	return int64(offset)
}

func (c zoneClock) wallTime(unix int64) int64 { return unix + c.offset(unix) }

// firstInstantAt returns the first instant whose wall time is the given one or later.
// time.Date does not specify which instant it returns for a skipped or repeated time.
func (c zoneClock) firstInstantAt(wallTime int64) int64 {
	before, after := c.offset(wallTime-day), c.offset(wallTime+day)
	if before == after {
		return wallTime - before
	}
	transition := c.nextTransition(wallTime-day, wallTime+day)
	if wallTime-before < transition {
		return wallTime - before
	}
	return max(transition, wallTime-after)
}

// nextTransition returns the first instant between from and to at which the offset
// changes. If there is none, it returns to.
func (c zoneClock) nextTransition(from, to int64) int64 {
	offset := c.offset(from)
	if c.offset(to) == offset {
		return to
	}
	return from + int64(sort.Search(int(to-from), func(i int) bool { return c.offset(from+int64(i)) != offset }))
}

// periodAt returns the period that holds an instant. The function cut divides wall time into periods.
func (c zoneClock) periodAt(unix int64, cut func(wallTime int64) Period) Period {
	for wall := cut(c.wallTime(unix)); ; wall = cut(wall.End) {
		// After the clocks go back, a later wall time can belong to an instant that has already passed.
		if end := c.firstInstantAt(wall.End); end > unix {
			return Period{c.firstInstantAt(wall.Start), end}
		}
	}
}

// utc converts a wall time to a time.Time with the same date and time of day.
func utc(wallTime int64) time.Time { return time.Unix(wallTime, 0).UTC() }
