package window_test

import (
	"testing"

	"github.com/stretchr/testify/require"

	"github.com/rankcast/rankcast/rank/internal/fault"
	"github.com/rankcast/rankcast/rank/internal/window"
)

// FuzzCalendar checks that any every is refused, or cuts time with no gap or
// overlap into periods that their labels find again.
func FuzzCalendar(f *testing.F) {
	zones := []string{"UTC", "America/New_York", "Australia/Lord_Howe", "Pacific/Apia", "Africa/Monrovia", "America/Sao_Paulo"}
	for i, every := range []string{
		"hour", "day", "week", "month", "90m", "1.5d", "106751d", "0.5s", "30 2 * * *", "*/7 1-3 29 FEB MON", "0 0 31 2 *", "0 0 , * *", "@daily",
	} {
		f.Add(every, uint8(i), uint32(1772953200), "2026-03-08")
		f.Add(every, uint8(i+1), uint32(1325239200), "2020-W53")
		f.Add(every, uint8(i+2), uint32(0), "2026-11-01t01:30:00 04:00")
	}
	f.Fuzz(func(t *testing.T, every string, place uint8, second uint32, label string) {
		zone, err := window.Zone(zones[int(place)%len(zones)])
		require.NoError(t, err)
		calendar, err := window.NewCalendar(every, zone)
		if err != nil {
			require.True(t, fault.Is(err, fault.Invalid), err)
			return
		}
		// A calendar remembers periods, so only a new one can disagree with it.
		at := func(unix int64) window.Period {
			fresh, err := window.NewCalendar(every, zone)
			require.NoError(t, err)
			return fresh.At(unix)
		}
		p := calendar.At(int64(second))
		require.True(t, p.Start <= int64(second) && int64(second) < p.End, p)
		require.Equal(t, p, at(p.Start))
		require.Equal(t, p, at(p.End-1))
		require.Equal(t, p.End, at(p.End).Start)
		require.Equal(t, p.Start, at(p.Start-1).End)

		found, err := calendar.Parse(calendar.Label(p))
		require.NoError(t, err)
		require.Equal(t, p, found)

		if found, err = calendar.Parse(label); err != nil {
			require.True(t, fault.Is(err, fault.Invalid), err)
			return
		}
		require.Less(t, found.Start, found.End)
		require.Equal(t, found, at(found.Start))
	})
}
