package window_test

import (
	"math"
	"math/big"
	"math/rand/v2"
	"testing"

	"github.com/stretchr/testify/require"

	"github.com/rankcast/rankcast/rank/internal/input"
	"github.com/rankcast/rankcast/rank/internal/points"
	"github.com/rankcast/rankcast/rank/internal/window"
)

func TestFactorsAreExact(t *testing.T) {
	t.Parallel()
	for n, want := range map[input.Number]window.Factor{
		"0": 0, "1": window.One, "0.3": 3e8, "0.30000000000000004": 3e8, "1e-9": 1, "-1000000": -1e15, "999999.999999999": 1e15 - 1,
	} {
		got, err := window.ParseFactor("carry", n)
		require.NoError(t, err)
		require.Equal(t, want, got)
	}
	for _, n := range []input.Number{"", "1e-10", "0.1234567891", "1000000.1", "-1000001", "1e400"} {
		_, err := window.ParseFactor("carry", n)
		requireInvalid(t, err, "carry must be a number within ±1000000 with at most 9 decimals")
	}
}

func TestACarryRoundsTowardZero(t *testing.T) {
	t.Parallel()
	for _, c := range []struct {
		carry       window.Factor
		units, want int64
	}{{3e8, 1000, 300}, {3e8, 800, 240}, {3e8, 600, 180}, {29e7, 100, 29}, {5e8, 1, 0}, {5e8, -3, -1}, {window.One, -points.Max, -points.Max}} {
		require.Equal(t, c.want, c.carry.Of(c.units))
	}
}

func TestWeighRoundsOnce(t *testing.T) {
	t.Parallel()
	for _, c := range []struct {
		factors []window.Factor
		units   []int64
		want    int64
		fits    bool
	}{
		{nil, nil, 0, true},
		{[]window.Factor{1e9, 2e9, 1e9}, []int64{10, 20, 30}, 80, true},
		{[]window.Factor{5e8, 5e8}, []int64{1, 1}, 1, true},
		{[]window.Factor{1e15, -1e15}, []int64{points.Max, points.Max - 1}, 1e6, true},
		{[]window.Factor{1e9, 1e9}, []int64{points.Max, 1}, points.Max + 1, false},
		{[]window.Factor{-1e15}, []int64{points.Max}, -math.MaxInt64, false},
	} {
		sum, fits := window.Weigh(c.factors, c.units)
		require.Equal(t, c.want, sum)
		require.Equal(t, c.fits, fits)
	}
}

func TestWeighAgreesWithBigNumbers(t *testing.T) {
	t.Parallel()
	random := rand.New(rand.NewPCG(7, 8))
	within := func(limit int64) int64 { return (random.Int64N(2*limit) - limit) >> random.IntN(50) }
	for range 5000 {
		var factors []window.Factor
		var units []int64
		want := new(big.Int)
		for range random.IntN(8) {
			f, u := within(1e15), within(points.Max)
			factors, units = append(factors, window.Factor(f)), append(units, u)
			want.Add(want, new(big.Int).Mul(big.NewInt(f), big.NewInt(u)))
		}
		want.Quo(want, big.NewInt(1e9))
		sum, fits := window.Weigh(factors, units)
		require.Equal(t, want.CmpAbs(big.NewInt(points.Max)) <= 0, fits)
		if want.IsInt64() {
			require.Equal(t, want.Int64(), sum)
		}
	}
}

func BenchmarkOf(b *testing.B) {
	b.ReportAllocs()
	for b.Loop() {
		window.Factor(3e8).Of(123456)
	}
}
