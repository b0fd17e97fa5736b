package window

import (
	"strings"

	"github.com/netresearch/go-cron"

	"github.com/rankcast/rankcast/rank/internal/fault"
)

// The rarest schedule is a 29 February on a given weekday.
const maxYearsBetweenRuns = 40

// The two day fields combine as in crontab: either may match, unless one starts with *.
var cronParser = cron.MustNewParser(cron.Minute | cron.Hour | cron.Dom | cron.Month | cron.Dow | cron.DowOrDom | cron.StepWildcard).
	WithMaxSearchYears(maxYearsBetweenRuns + 1)

// cronRule is the rule of a cron line. The schedule is given wall times, as if they were
// in UTC, so that daylight saving is handled in the same way as for days.
type cronRule struct {
	clock    zoneClock
	schedule *cron.SpecSchedule
}

func parseCron(line string, clock zoneClock) (rule, error) {
	switch {
	case strings.Contains(line, "TZ="):
		return nil, fault.Invalid.New("every must not name a zone with TZ=; set the board's time zone instead")
	case strings.Contains(line, "@"):
		return nil, fault.Invalid.New(`every does not take %.64q; write hour, day, week, month, quarter, year, `+
			`a length of time such as "90m", or five cron fields`, line)
	}
	parsed, err := cronParser.Parse(line)
	if err != nil {
		return nil, fault.Invalid.New(`every %.64q must be a cron line of minute, hour, day, month and weekday, such as "0 9 * * MON": %.100q`, line, err)
	}
	schedule := parsed.(*cron.SpecSchedule) // only @ lines give another type
	// The parser lets an empty list through, and Next would try every minute for it.
	if schedule.Minute == 0 || schedule.Hour == 0 || schedule.Next(utc(0)).IsZero() {
		return nil, fault.Invalid.New("every %.64q never fires; choose a time and a date that exist", line)
	}
	return cronRule{clock, schedule}, nil
}

func (f cronRule) at(unix int64) Period { return f.clock.periodAt(unix, f.wallPeriod) }

func (f cronRule) wallPeriod(wallTime int64) Period {
	// Prev and Next both exclude the time that they are given.
	return Period{f.schedule.Prev(utc(wallTime + 1)).Unix(), f.schedule.Next(utc(wallTime)).Unix()}
}
