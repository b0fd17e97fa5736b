package points_test

import (
	"math/big"
	"regexp"
	"strings"
	"testing"

	"github.com/stretchr/testify/require"

	"github.com/rankcast/rankcast/rank/internal/fault"
	"github.com/rankcast/rankcast/rank/internal/input"
	"github.com/rankcast/rankcast/rank/internal/points"
)

// ordinary matches the JSON numbers that are too short for any limit on length to refuse.
var ordinary = regexp.MustCompile(`^-?(0|[1-9]\d{0,40})(\.\d{1,40})?([eE][-+]?\d{1,2})?$`)

// FuzzParse holds Parse and Bound to exact fractions.
func FuzzParse(f *testing.F) {
	for _, seed := range []string{
		"0", "-0.0", "12", "-2.5", "0.30000000000000004", "0.49999999999999994", "9007199254740991", "-9007199254740992",
		"9007199254.740991", "900719925474099.15", "9007199254.7409911", "1234567890.1234562",
		"1e15", "15E-7", "1e401", "NaN", "1_000", "+5", ".5", "",
	} {
		f.Add(seed, uint8(0), false)
		f.Add(seed, uint8(1), true)
		f.Add(seed, uint8(6), false)
	}
	f.Fuzz(func(t *testing.T, text string, decimals uint8, round bool) {
		scale, n := points.Scale(decimals%(points.MaxDecimals+1)), input.Number(text)
		units, err := scale.Parse("score", n, round)
		if err == nil {
			require.True(t, points.Fits(units))
			again, err := scale.Parse("score", scale.Format(units), false)
			require.NoError(t, err)
			require.Equal(t, units, again)
		} else {
			require.True(t, fault.Is(err, fault.Invalid), err)
			require.True(t, strings.HasPrefix(err.Error(), "score "), err)
		}
		if !ordinary.MatchString(text) {
			return
		}

		exact, _ := new(big.Rat).SetString(text)
		exact.Mul(exact, new(big.Rat).SetInt(new(big.Int).Exp(big.NewInt(10), big.NewInt(int64(scale)), nil)))
		size := new(big.Rat).Abs(exact)
		switch {
		case size.Cmp(big.NewRat(points.Max+1, 1)) >= 0 && exact.IsInt():
			require.Error(t, err)
		case size.Cmp(big.NewRat(points.Max, 1)) > 0:
			require.True(t, err != nil || max(units, -units) == points.Max, units)
		case exact.IsInt():
			require.NoError(t, err)
			require.Equal(t, exact.Num().Int64(), units)
		case round:
			require.NoError(t, err)
			requireNear(t, exact, units, big.NewRat(1, 2))
		case err == nil:
			requireNear(t, exact, units, new(big.Rat))
		}

		least, err := scale.Bound("min_score", n, false)
		require.NoError(t, err)
		most, err := scale.Bound("max_score", n, true)
		require.NoError(t, err)
		require.Contains(t, []int64{0, 1}, least-most)
		if points.Fits(least) {
			requireNear(t, exact, least, big.NewRat(1, 1))
			require.True(t, !exact.IsInt() || least == units && most == units)
		}
	})
}

// requireNear allows, beyond the distance, the noise after a double's 15 digits, up to half a unit.
func requireNear(t *testing.T, exact *big.Rat, units int64, distance *big.Rat) {
	t.Helper()
	noise := new(big.Rat).Mul(new(big.Rat).Abs(exact), big.NewRat(1, 2e14))
	if half := big.NewRat(1, 2); noise.Cmp(half) > 0 {
		noise = half
	}
	off := new(big.Rat).Sub(exact, big.NewRat(units, 1))
	require.LessOrEqual(t, off.Abs(off).Cmp(noise.Add(noise, distance)), 0, "%d for %s", units, exact.FloatString(20))
}
