package window

import (
	"math"
	"math/bits"

	"github.com/rankcast/rankcast/rank/internal/fault"
	"github.com/rankcast/rankcast/rank/internal/input"
	"github.com/rankcast/rankcast/rank/internal/points"
)

// A Factor is a carry or a weight, in billionths.
type Factor int64

// One is the factor that changes nothing.
const One Factor = 1e9

const (
	factorScale points.Scale = 9
	maxFactor                = 1_000_000 * One
)

// ParseFactor parses a number within ±1,000,000 that has at most nine decimals. It ignores
// floating-point rounding error.
func ParseFactor(field string, n input.Number) (Factor, error) {
	billionths, err := factorScale.Parse(field, n, false)
	if f := Factor(billionths); err == nil && -maxFactor <= f && f <= maxFactor {
		return f, nil
	}
	return 0, fault.Invalid.New("%s must be a number within ±%d with at most %d decimals, not %.64q", field, maxFactor/One, factorScale, n)
}

// Of returns units times f, rounded toward zero. A factor from 0 to 1 cannot overflow.
func (f Factor) Of(units int64) int64 {
	share, _ := Weigh([]Factor{f}, []int64{units})
	return share
}

// Weigh returns the sum of each units[i] times factors[i], rounded toward zero once. It is exact for millions of terms that
// each satisfy points.Fits, and reports whether the sum does too. The sum saturates at the limits of an int64.
func Weigh(factors []Factor, units []int64) (sum int64, fits bool) {
	var total int128
	for i, f := range factors {
		total = total.plus(product(int64(f), units[i]))
	}
	sign := int64(1)
	if int64(total.high) < 0 {
		sign, total = -1, int128{^total.high, ^total.low}.plus(int128{low: 1})
	}
	size := uint64(math.MaxInt64)
	if total.high < uint64(One) {
		quotient, _ := bits.Div64(total.high, total.low, uint64(One))
		size = min(size, quotient)
	}
	sum = sign * int64(size)
	return sum, points.Fits(sum)
}

// An int128 is in two's complement.
type int128 struct{ high, low uint64 }

func product(a, b int64) int128 {
	high, low := bits.Mul64(uint64(a), uint64(b))
	// Read as unsigned, a negative operand is 2^64 too large.
	return int128{high - uint64(a>>63&b) - uint64(b>>63&a), low}
}

func (a int128) plus(b int128) int128 {
	low, carry := bits.Add64(a.low, b.low, 0)
	return int128{a.high + b.high + carry, low}
}
