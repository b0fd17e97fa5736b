package window_test

import (
	"cmp"
	"crypto/sha256"
	"fmt"
	"math"
	"math/big"
	"math/rand/v2"
	"strings"
	"testing"
	"time"

	"github.com/stretchr/testify/require"

	"github.com/rankcast/rankcast/rank/internal/input"
	"github.com/rankcast/rankcast/rank/internal/window"
)

var today = time.Date(2026, 3, 8, 10, 0, 0, 123456789, time.UTC)

func decay(t testing.TB, rate input.Number, per time.Duration) window.Decay {
	t.Helper()
	d, err := window.NewDecay(rate, per)
	require.NoError(t, err)
	return d
}

func anyTime(random *rand.Rand) time.Time { return time.Unix(0, random.Int64N(7.29e18)) } // to 2201

func TestAHundredPointsAge(t *testing.T) {
	t.Parallel()
	for rate, byAge := range map[input.Number]map[int]string{
		"0.9":  {1: "90.0", 3: "72.9", 7: "47.8"},
		"0.99": {1: "99.0", 7: "93.2", 30: "74.0"},
		"0.7":  {1: "70.0", 7: "8.2", 30: "0.002"},
	} {
		d := decay(t, rate, 24*time.Hour)
		for days, want := range byAge {
			_, decimals, _ := strings.Cut(want, ".")
			require.Equal(t, want, fmt.Sprintf("%.*f", len(decimals), d.Units(d.AtEpoch(100, today), today.AddDate(0, 0, days))))
		}
	}
}

func TestBadDecaysAreRefused(t *testing.T) {
	t.Parallel()
	for _, rate := range []input.Number{"", "0", "1", "-0.5", "1.5", "NaN", "1e-999999999"} {
		_, err := window.NewDecay(rate, time.Hour)
		requireInvalid(t, err, "above 0 and below 1")
	}
	_, err := window.NewDecay("0.5", 0)
	requireInvalid(t, err, "needs per")
	_, err = window.NewDecay("0.5", 9*time.Millisecond)
	requireInvalid(t, err, "raise decay or per")
}

func TestDecayKeepsTwelveDigits(t *testing.T) {
	t.Parallel()
	random := rand.New(rand.NewPCG(9, 10))
	for _, c := range []struct {
		rate input.Number
		per  time.Duration
		ages int64
	}{
		{"0.5", time.Second, 900},
		{"0.51", 10 * time.Millisecond, 900},
		{"0.9", 24 * time.Hour, 5000},
		{"1e-12", time.Minute, 20},
		{"0.9057236642639067", 1234567891, 5000},
		{"0.999999999", time.Millisecond, 1e11},
	} {
		d := decay(t, c.rate, c.per)
		for range 300 {
			at, age, units := anyTime(random), random.Int64N(c.ages), random.NormFloat64()*1e6
			exact := big.NewFloat(units).SetPrec(200)
			power, _ := new(big.Float).SetPrec(200).SetString(string(c.rate))
			for n := age; n > 0; n /= 2 {
				if n%2 == 1 {
					exact.Mul(exact, power)
				}
				power.Mul(power, power)
			}
			want, _ := exact.Float64()
			require.InEpsilon(t, want, d.Units(d.AtEpoch(units, at), at.Add(time.Duration(age)*c.per)), 5e-13, "%+v", c)
		}
	}
}

func TestEpochScoresAddUpAndRefundsCancel(t *testing.T) {
	t.Parallel()
	random, d := rand.New(rand.NewPCG(11, 12)), decay(t, "0.5", time.Minute)
	for range 1000 {
		at, age, x, y := anyTime(random), time.Duration(random.Int64N(6e10)), 1+random.Float64(), 1+random.Float64()
		a, b := d.AtEpoch(x, at.Add(-age)), d.AtEpoch(y, at)
		require.InEpsilon(t, x*math.Pow(0.5, age.Minutes())+y, d.Units(a.Plus(b), at), 1e-13)
		require.Equal(t, a.Plus(b), b.Plus(a))
		require.Equal(t, b, window.EpochScore{}.Plus(b).Plus(window.EpochScore{}))
		require.Zero(t, b.Plus(d.AtEpoch(-y, at)))
		require.Zero(t, a.Plus(b).Plus(a.Neg()).Plus(b.Neg()))
	}
	require.InDelta(t, 1, d.Units(d.AtEpoch(1e12+1, today).Plus(d.AtEpoch(-1e12, today)), today), 1e-3, "a true remainder stays")
}

func TestEpochScoresOutliveDoubles(t *testing.T) {
	t.Parallel()
	d, later := decay(t, "0.5", time.Second), today.AddDate(170, 0, 0)
	old, fresh := d.AtEpoch(-5, today), d.AtEpoch(1, later)
	require.Equal(t, "0", fmt.Sprint(d.Units(old, later)))
	require.Equal(t, math.MaxFloat64, d.Units(fresh, today))
	require.Equal(t, fresh, old.Plus(fresh))
}

func TestKeysSortAsValuesDo(t *testing.T) {
	t.Parallel()
	random, d := rand.New(rand.NewPCG(13, 14)), decay(t, "0.5", time.Second)
	for i := range 5000 {
		now := anyTime(random)
		if i%2 == 0 {
			now = time.Unix(0, 0) // where exponents change sign
		}
		score := func() window.EpochScore {
			return d.AtEpoch(float64(random.IntN(9)-4), now.Add(time.Duration(random.Int64N(2e10)-1e10)))
		}
		a, b := score(), score().Neg()
		require.Len(t, a.Key(), window.EpochScoreKeyLen)
		require.Equal(t, a, window.ParseEpochScore(a.Key()+"and more"))
		require.Equal(t, cmp.Compare(d.Units(a, now), d.Units(b, now)), strings.Compare(a.Key(), b.Key()))
	}
}

// Keys are stored, and nodes on different processors must make the same ones.
func TestKeysNeverChange(t *testing.T) {
	t.Parallel()
	d, digest := decay(t, "0.9", time.Minute), sha256.New()
	var sum window.EpochScore
	for i := range int64(1000) {
		sum = sum.Plus(d.AtEpoch(float64(i-300), today.Add(time.Duration(i*987654321))))
		digest.Write([]byte(sum.Key()))
	}
	require.Equal(t, "9b8923f091461380", fmt.Sprintf("%.8x", digest.Sum(nil)))
}

func BenchmarkDecayedWrite(b *testing.B) {
	d := decay(b, "0.9", time.Hour)
	key := d.AtEpoch(1, today).Key()
	for b.Loop() {
		key = window.ParseEpochScore(key).Plus(d.AtEpoch(1, today)).Key()
	}
}
