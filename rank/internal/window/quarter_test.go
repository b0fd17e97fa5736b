package window_test

import (
	"fmt"
	"math/rand/v2"
	"testing"
	"time"

	"github.com/stretchr/testify/require"
)

func TestQuartersAndYearsAreMadeOfTheZonesMonths(t *testing.T) {
	t.Parallel()
	random := rand.New(rand.NewPCG(5, 6))
	for _, place := range awkward {
		months := calendar(t, "month", place.zone)
		for _, year := range []int{instant(t, place.date+"T00:00:00Z").Year(), 1970 + random.IntN(230)} {
			for month := 1; month <= 12; month++ {
				inner := months.At(time.Date(year, time.Month(month), 15, 0, 0, 0, 0, time.UTC).Unix())
				quarter := " 111222333444"[month : month+1]
				for every, label := range map[string]string{"quarter": fmt.Sprint(year, "-Q", quarter), "year": fmt.Sprint(year)} {
					c := calendar(t, every, place.zone)
					named, err := c.Parse(label)
					require.NoError(t, err)
					require.Equal(t, label, c.Label(named))
					require.Equal(t, named, c.At(inner.Start), "%s in %s", label, place.zone)
					require.Equal(t, named, c.At(inner.End-1), "%s in %s", label, place.zone)
				}
			}
		}
	}
}

func TestOnlyExactLabelsNameQuartersAndYears(t *testing.T) {
	t.Parallel()
	for every, labels := range map[string][]string{
		"quarter": {"2026-Q0", "2026-Q5", "2026-Q11", "2026-q1", "26-Q1", "2026-01", "2026"},
		"year":    {"26", "02026", "+202", "2026-Q1", "2026-01"},
	} {
		for _, label := range labels {
			_, err := calendar(t, every, "Asia/Seoul").Parse(label)
			requireInvalid(t, err, "is not in this calendar")
		}
	}
}

func TestAPeriodMustStartAndEndInAFourDigitYear(t *testing.T) {
	t.Parallel()
	for every, label := range map[string]string{
		"year": "9999", "quarter": "9999-Q4", "month": "9999-12", "day": "9999-12-31", "hour": "9999-12-31T23:30:00Z", "week": "0000-01-01T12:00:00Z",
	} {
		_, err := calendar(t, every, "Asia/Seoul").Parse(label)
		requireInvalid(t, err, "within the years 0000 to 9999")
	}
	_, err := calendar(t, "quarter", "Asia/Seoul").Parse("9999-Q3")
	require.NoError(t, err)
}
