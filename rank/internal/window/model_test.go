package window_test

import (
	"math/rand/v2"
	"testing"
	"time"

	"github.com/stretchr/testify/require"

	"github.com/rankcast/rankcast/rank/internal/window"
)

// Each zone's clocks do something awkward on the date.
var awkward = []struct{ zone, date string }{
	{"America/New_York", "2026-03-08"},
	{"America/New_York", "2199-11-03"},
	{"America/Santiago", "2024-04-07"},
	{"America/Santiago", "2024-09-08"},
	{"America/Havana", "2024-03-10"},
	{"America/Havana", "2020-11-01"},
	{"Africa/Cairo", "2024-04-26"},
	{"Africa/Cairo", "2024-11-01"},
	{"Australia/Lord_Howe", "2024-04-07"},
	{"Australia/Lord_Howe", "2024-10-06"},
	{"Pacific/Chatham", "2024-04-07"},
	{"Pacific/Chatham", "2024-09-29"},
	{"America/St_Johns", "2009-03-08"},
	{"America/St_Johns", "2009-11-01"}, // from 00:01 back into October
	{"Antarctica/Troll", "2024-10-27"},
	{"Asia/Kathmandu", "1986-01-01"},
	{"Asia/Kolkata", "2026-03-01"},
	{"Pacific/Apia", "2011-12-30"},
	{"Pacific/Kiritimati", "1994-12-31"},
}

// opens says whether a period starts at a wall time.
var opens = map[string]func(time.Time) bool{
	"day":          midnight,
	"week":         func(r time.Time) bool { return midnight(r) && r.Weekday() == time.Monday },
	"month":        func(r time.Time) bool { return midnight(r) && r.Day() == 1 },
	"0 0 * * *":    midnight,
	"30 1,2 * * *": func(r time.Time) bool { return r.Minute() == 30 && (r.Hour() == 1 || r.Hour() == 2) },
	"*/20 * * * *": func(r time.Time) bool { return r.Minute()%20 == 0 },
	"hour":         func(r time.Time) bool { return r.Minute() == 0 },
}

func midnight(r time.Time) bool { return r.Hour() == 0 && r.Minute() == 0 }

// watch lists the periods that someone sees who looks at the clock every minute.
func watch(every string, zone *time.Location, from, to time.Time) (periods []window.Period) {
	read := func(t time.Time) time.Time {
		_, offset := t.In(zone).Zone()
		return t.Add(time.Duration(offset) * time.Second)
	}
	var start int64
	for t, latest := from, read(from); t.Before(to); t = t.Add(time.Minute) {
		now, opened := read(t), false
		for latest.Before(now) {
			latest = latest.Add(time.Minute)
			opened = opened || opens[every](latest)
		}
		if every == "hour" {
			opened = opens[every](now) || !now.Truncate(time.Hour).Equal(read(t.Add(-time.Minute)).Truncate(time.Hour))
		}
		if opened {
			if start != 0 {
				periods = append(periods, window.Period{Start: start, End: t.Unix()})
			}
			start = t.Unix()
		}
	}
	return periods
}

func TestPeriodsAreThoseThatAClockWatcherSees(t *testing.T) {
	t.Parallel()
	for _, place := range awkward {
		t.Run(place.zone+" "+place.date, func(t *testing.T) {
			t.Parallel()
			random, date := rand.New(rand.NewPCG(1, 2)), instant(t, place.date+"T00:00:00Z")
			for every := range opens {
				days := max(3, map[string]int{"day": 5, "week": 15, "month": 35}[every])
				want := watch(every, zone(t, place.zone), date.AddDate(0, 0, -days), date.AddDate(0, 0, days))
				require.NotEmpty(t, want)
				for _, p := range want {
					for _, second := range []int64{p.Start, p.Start + random.Int64N(p.End-p.Start), p.End - 1} {
						require.Equal(t, p, calendar(t, every, place.zone).At(second), "%s at %d", every, second)
					}
					c := calendar(t, every, place.zone)
					named, err := c.Parse(c.Label(p))
					require.NoError(t, err)
					require.Equal(t, p, named)
				}
			}
		})
	}
}

func TestPeriodsTileTimeUntil2200(t *testing.T) {
	t.Parallel()
	random, end := rand.New(rand.NewPCG(3, 4)), instant(t, "2201-01-01T00:00:00Z").Unix()
	for _, place := range awkward {
		for _, every := range []string{"hour", "day", "week", "month", "quarter", "year", "10s", "36h", "15 0 * * SUN", "0 0 29 2 *"} {
			for range 30 {
				second := random.Int64N(end)
				p := calendar(t, every, place.zone).At(second)
				require.True(t, p.Start <= second && second < p.End, "%s in %s at %d", every, place.zone, second)
				require.Equal(t, p.Start, calendar(t, every, place.zone).At(p.Start-1).End)
				require.Equal(t, p.End, calendar(t, every, place.zone).At(p.End).Start)
			}
		}
	}
}
