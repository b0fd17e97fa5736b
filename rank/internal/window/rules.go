package window

import "time"

// A rule returns the period that holds a second.
type rule interface{ at(second int64) Period }

// A span is the rule of periods of one length, one of which starts at origin.
type span struct{ length, origin int64 }

// The first Monday of 1970 was 5 January.
var isoWeeks = span{length: week, origin: 4 * day}

func (s span) at(second int64) Period {
	past := (second - s.origin) % s.length
	if past < 0 {
		past += s.length
	}
	return Period{second - past, second - past + s.length}
}

// months is the rule of periods of some months in UTC, one of which starts in January. The count must divide 12.
type months struct{ count time.Month }

func (m months) at(second int64) Period {
	year, month, _ := utc(second).Date()
	first := time.Date(year, month-(month-time.January)%m.count, 1, 0, 0, 0, 0, time.UTC)
	return Period{first.Unix(), first.AddDate(0, int(m.count), 0).Unix()}
}

// dates is the rule of a zone's days, weeks, months, quarters or years.
type dates struct {
	clock zoneClock
	wall  rule
}

func (d dates) at(unix int64) Period { return d.clock.periodAt(unix, d.wall.at) }

// hours is the rule of a zone's hours. One starts whenever the clocks show a
// whole hour, or jump into another hour.
type hours struct{ clock zoneClock }

var wholeHours = span{length: hour}

func (h hours) at(unix int64) Period { return Period{h.start(unix), h.end(unix)} }

func (h hours) start(unix int64) int64 {
	start := h.hourAtFixedOffset(unix).Start
	if h.clock.offset(start) != h.clock.offset(unix) {
		start = h.clock.nextTransition(start, unix)
	}
	if !h.startsHour(start) {
		return h.start(start - 1)
	}
	return start
}

func (h hours) end(unix int64) int64 {
	end := h.clock.nextTransition(unix, h.hourAtFixedOffset(unix).End)
	if !h.startsHour(end) {
		return h.end(end)
	}
	return end
}

// hourAtFixedOffset returns the hour that would hold an instant if the zone's offset never changed.
func (h hours) hourAtFixedOffset(unix int64) Period {
	return span{length: hour, origin: -h.clock.offset(unix)}.at(unix)
}

func (h hours) startsHour(unix int64) bool {
	wallTime := h.clock.wallTime(unix)
	return wallTime%hour == 0 || wholeHours.at(wallTime) != wholeHours.at(h.clock.wallTime(unix-1))
}
