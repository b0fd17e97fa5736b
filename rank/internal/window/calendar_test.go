package window_test

import (
	"math/rand/v2"
	"sync"
	"testing"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
	"go.uber.org/goleak"

	"github.com/rankcast/rankcast/rank/internal/fault"
	"github.com/rankcast/rankcast/rank/internal/window"
)

func TestMain(m *testing.M) { goleak.VerifyTestMain(m) }

func zone(t testing.TB, name string) *time.Location {
	t.Helper()
	location, err := window.Zone(name)
	require.NoError(t, err)
	return location
}

func calendar(t testing.TB, every, zoneName string) *window.Calendar {
	t.Helper()
	c, err := window.NewCalendar(every, zone(t, zoneName))
	require.NoError(t, err)
	return c
}

func instant(t testing.TB, text string) time.Time {
	t.Helper()
	at, err := time.Parse(time.RFC3339, text)
	require.NoError(t, err)
	return at
}

func requireInvalid(t *testing.T, err error, words string) {
	t.Helper()
	require.ErrorContains(t, err, words)
	require.Equal(t, fault.Invalid, fault.Of(err).Code)
}

func TestKnownPeriods(t *testing.T) {
	t.Parallel()
	const day = 24 * time.Hour
	for _, c := range []struct {
		every, zone, start, label string
		length                    time.Duration
	}{
		{"day", "America/New_York", "2026-03-08T00:00:00-05:00", "2026-03-08", 23 * time.Hour},
		{"day", "America/New_York", "2026-11-01T00:00:00-04:00", "2026-11-01", 25 * time.Hour},
		{"day", "America/Santiago", "2024-09-08T01:00:00-03:00", "2024-09-08", 23 * time.Hour},
		{"day", "America/Havana", "2024-11-03T00:00:00-04:00", "2024-11-03", 25 * time.Hour},
		{"day", "Africa/Cairo", "2024-04-26T01:00:00+03:00", "2024-04-26", 23 * time.Hour},
		{"day", "Pacific/Apia", "2011-12-31T00:00:00+14:00", "2011-12-31", day},
		{"week", "Pacific/Apia", "2011-12-26T00:00:00-10:00", "2011-W52", 6 * day},
		{"week", "UTC", "2024-12-30T00:00:00Z", "2025-W01", 7 * day},
		{"week", "UTC", "2026-12-28T00:00:00Z", "2026-W53", 7 * day},
		{"month", "Europe/London", "2026-03-01T00:00:00Z", "2026-03", 31*day - time.Hour},
		{"hour", "Asia/Kolkata", "2026-03-08T10:00:00+05:30", "", time.Hour},
		{"hour", "America/New_York", "2026-11-01T01:00:00-04:00", "", time.Hour},
		{"hour", "America/New_York", "2026-11-01T01:00:00-05:00", "", time.Hour},
		{"hour", "Australia/Lord_Howe", "2024-04-07T01:00:00+11:00", "", 90 * time.Minute},
		{"hour", "Australia/Lord_Howe", "2024-10-06T02:30:00+11:00", "", 30 * time.Minute},
		{"hour", "Africa/Monrovia", "1971-01-01T00:44:30Z", "", time.Hour},
		{"1s", "UTC", "2026-03-08T10:00:07Z", "", time.Second},
		{"36h", "Asia/Tokyo", "1970-01-02T21:00:00+09:00", "", 36 * time.Hour},
		{"7d", "UTC", "1969-12-25T00:00:00Z", "", 7 * day},
		{"30 2 * * *", "America/New_York", "2026-03-08T03:00:00-04:00", "", day - 30*time.Minute},
		{"30 1 * * *", "America/New_York", "2026-11-01T01:30:00-04:00", "", 25 * time.Hour},
		{"0 0 13 * FRI", "UTC", "2026-01-09T00:00:00Z", "", 4 * day},
		{"0 0 * * 7", "UTC", "2026-03-08T00:00:00Z", "", 7 * day},
		{"0 0 29 2 *", "UTC", "2096-02-29T00:00:00Z", "", (8*365 + 1) * day},
		{"0 0 29 2 */7", "UTC", "2088-02-29T00:00:00Z", "", (40*365 + 9) * day},
	} {
		t.Run(c.every+" "+c.start, func(t *testing.T) {
			t.Parallel()
			start := instant(t, c.start)
			want := window.Period{Start: start.Unix(), End: start.Add(c.length).Unix()}
			for _, second := range []int64{want.Start, (want.Start + want.End) / 2, want.End - 1} {
				require.Equal(t, want, calendar(t, c.every, c.zone).At(second))
			}
			if c.label == "" {
				c.label = c.start
			}
			require.Equal(t, c.label, calendar(t, c.every, c.zone).Label(want))
		})
	}
}

func TestBadZonesAndCalendarsAreRefused(t *testing.T) {
	t.Parallel()
	for _, name := range []string{"", "Local", "localtime", "right/UTC", "Mars/Olympus", "America", "America//New_York", "+02:00"} {
		_, err := window.Zone(name)
		requireInvalid(t, err, "IANA")
	}
	for every, words := range map[string]string{
		"": "must be hour", "daily": "must be hour", "0s": "must be hour", "-1h": "must be hour", "10": "must be hour",
		"500ms": "whole number", "1.5s": "whole number",
		"TZ=UTC 0 0 * * *": "TZ=", "CRON_TZ=UTC 0 0 * * *": "TZ=", "@every 1h": "five cron", "@daily": "five cron",
		" ": "cron line", "* * * *": "cron line", "0 0 0 * * *": "cron line", "61 * * * *": "cron line",
		"0 0 30 2 *": "never fires", "0 0 31 4,6 *": "never fires", ", * * * *": "never fires",
	} {
		_, err := window.NewCalendar(every, time.UTC)
		requireInvalid(t, err, words)
	}
}

func TestZonesAreLoadedOnce(t *testing.T) {
	t.Parallel()
	for _, name := range []string{"Etc/GMT+5", "America/Port-au-Prince", "America/Argentina/Buenos_Aires"} {
		first := zone(t, name)
		require.Same(t, first, zone(t, name))
	}
}

func TestAnInstantNamesThePeriodThatHoldsIt(t *testing.T) {
	t.Parallel()
	weekly := calendar(t, "week", "UTC")
	for _, text := range []string{"2024-12-31T12:00:00Z", "2025-01-06T05:29:59.9+05:30", "2025-01-06T05:29:59 05:30", "2024-12-31t12:00:00z"} {
		p, err := weekly.Parse(text)
		require.NoError(t, err)
		require.Equal(t, "2025-W01", weekly.Label(p))
	}
}

func TestABadLabelIsShownTheForm(t *testing.T) {
	t.Parallel()
	for _, c := range []struct{ every, label, form string }{
		{"day", "", "2026-03-08"},
		{"day", "2026-02-30", "2026-03-08"},
		{"day", "2011-12-30", "2026-03-08"},
		{"week", "2025-W53", "2025-W01"},
		{"week", "2025-W00", "2025-W01"},
		{"week", "2025-W01x", "2025-W01"},
		{"month", "2025-01-01", "2026-03"},
		{"hour", "2025-01-01T10:00:00", "2026-03-08T10:00:00Z"},
	} {
		_, err := calendar(t, c.every, "Pacific/Apia").Parse(c.label)
		requireInvalid(t, err, c.form)
	}
}

func TestManyGoroutinesShareACalendar(t *testing.T) {
	t.Parallel()
	daily := calendar(t, "day", "UTC")
	var group sync.WaitGroup
	for seed := range uint64(8) {
		group.Go(func() {
			random := rand.New(rand.NewPCG(seed, 0))
			for range 2000 {
				start := random.Int64N(20) * 86400
				assert.Equal(t, window.Period{Start: start, End: start + 86400}, daily.At(start+random.Int64N(86400)))
			}
		})
	}
	group.Wait()
}

func BenchmarkCalendar(b *testing.B) {
	for _, every := range []string{"10s", "hour", "day", "month", "0 9 * * *"} {
		c := calendar(b, every, "America/New_York")
		p := c.At(1_800_000_000)
		b.Run("At/"+every, func(b *testing.B) {
			for b.Loop() {
				c.At(p.Start)
			}
		})
	}
}
