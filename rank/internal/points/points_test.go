package points_test

import (
	"math/rand/v2"
	"strconv"
	"strings"
	"testing"

	"github.com/stretchr/testify/require"
	"go.uber.org/goleak"

	"github.com/rankcast/rankcast/rank/internal/fault"
	"github.com/rankcast/rankcast/rank/internal/input"
	"github.com/rankcast/rankcast/rank/internal/points"
)

func TestMain(m *testing.M) { goleak.VerifyTestMain(m) }

func TestNumbersBecomeUnits(t *testing.T) {
	t.Parallel()
	for _, c := range []struct {
		scale points.Scale
		n     input.Number
		round bool
		want  int64
	}{
		{0, "9007199254740991", false, points.Max},
		{6, "-9007199254.740991", false, -points.Max},
		{0, "-0", false, 0},
		{0, "1.50e2", false, 150},
		{1, "0.30000000000000004", false, 3},
		{1, "0.7999999999999999", false, 8},
		{0, "2.5", true, 3},
		{0, "-2.5", true, -3},
		{2, "1.005", true, 101},
		{2, "1.0049999999999999", true, 101},
		{0, "5e-324", true, 0},
		{6, "1234567890.1234562", false, 1234567890123456},
		{6, "1234567890.1234567", true, 1234567890123457},
	} {
		got, err := c.scale.Parse("score", c.n, c.round)
		require.NoError(t, err)
		require.Equal(t, c.want, got, "%+v", c)
	}
}

func TestBadNumbersAreRefusedByName(t *testing.T) {
	t.Parallel()
	for _, c := range []struct {
		scale points.Scale
		n     input.Number
		words string
	}{
		{0, "9007199254740992", "within ±9007199254740991"},
		{0, "-9223372036854775808", "within"},
		{2, "1e300", "within ±90071992547409.91"},
		{0, "1.5", "whole number"},
		{2, "0.001", "2 decimals"},
		{0, "", "ordinary size"},
		{0, "NaN", "ordinary size"},
		{0, "1e999999999", "ordinary size"},
		{0, "1e-999999999", "ordinary size"},
		{0, input.Number(strings.Repeat("1", 401)), "400 digits"},
	} {
		_, err := c.scale.Parse("score", c.n, false)
		require.True(t, fault.Is(err, fault.Invalid), "%+v: %v", c, err)
		require.Regexp(t, "^score .*"+c.words, err.Error())
	}
}

func TestBoundsRoundInwards(t *testing.T) {
	t.Parallel()
	for n, want := range map[input.Number][2]int64{
		"1.25":                {13, 12},
		"-1.25":               {-12, -13},
		"0.30000000000000004": {3, 3},
		"1e30":                {points.Max + 1, points.Max + 1},
		"-1e30":               {-points.Max - 1, -points.Max - 1},
	} {
		for i, atMost := range []bool{false, true} {
			got, err := points.Scale(1).Bound("min", n, atMost)
			require.NoError(t, err)
			require.Equal(t, want[i], got, n)
		}
	}
	_, err := points.Scale(1).Bound("min", "low", false)
	require.ErrorContains(t, err, "min must be a number")
}

func TestFormatHasNoTrailingZeros(t *testing.T) {
	t.Parallel()
	for units, want := range map[int64]input.Number{0: "0", 1: "0.000001", -1_500_000: "-1.5", 1e8: "100"} {
		require.Equal(t, want, points.Scale(6).Format(units))
	}
}

func TestEveryScoreComesBackDigitForDigit(t *testing.T) {
	t.Parallel()
	random := rand.New(rand.NewPCG(1, 2))
	for range 5000 {
		scale := points.Scale(random.IntN(points.MaxDecimals + 1))
		units := (random.Int64N(2*points.Max) - points.Max) >> random.IntN(53)
		got, err := scale.Parse("score", scale.Format(units), false)
		require.NoError(t, err)
		require.Equal(t, units, got)
	}
}

func TestAClientMayAddInDoubles(t *testing.T) {
	t.Parallel()
	random := rand.New(rand.NewPCG(3, 4))
	for range 5000 {
		a, b := random.Int64N(1e13)>>random.IntN(40), random.Int64N(1000)
		sum := strconv.FormatFloat(float64(a)/100+float64(b)/100, 'g', -1, 64)
		got, err := points.Scale(2).Parse("score", input.Number(sum), false)
		require.NoError(t, err)
		require.Equal(t, a+b, got)
	}
}

func TestAWholeNumbersErrorDoesNotAdviseDecimals(t *testing.T) {
	t.Parallel()
	_, err := points.ParseWhole("count", "1.5")
	require.ErrorContains(t, err, "count must be a whole number, not 1.5")
	require.NotContains(t, err.Error(), "decimals")
}
