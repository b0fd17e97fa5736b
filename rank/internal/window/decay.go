package window

import (
	"math"
	"math/big"
	"strconv"
	"time"

	"github.com/rankcast/rankcast/rank/internal/fault"
	"github.com/rankcast/rankcast/rank/internal/input"
)

const (
	// With a shorter half-life, the rounding of times would affect the twelfth digit.
	minHalfLife = 10 * time.Millisecond

	maxRateLength = 400

	// Twice the number of bits needed for the logarithm of a rate just below 1.
	logPrecision = 256
)

// A Decay makes a score worth score × rate^(age ÷ per), to about 12 significant digits. It scales every
// score to the Unix epoch, so the passing of time changes no stored EpochScore and no order.
//
// Results are identical on every architecture. To keep them so, this file avoids math.Exp2
// and math.Log2. Each product that is added to something uses math.FMA or is rounded by a
// conversion, so that the compiler has no choice of fusing it.
type Decay struct {
	halvings float64 // per second
}

// NewDecay returns the decay that multiplies a score by rate in each interval per.
func NewDecay(rate input.Number, per time.Duration) (Decay, error) {
	share, ok := parseRate(rate)
	if !ok {
		return Decay{}, fault.Invalid.New("decay must be above 0 and below 1, such as 0.9, not %.64q", rate)
	}
	if per <= 0 {
		return Decay{}, fault.Invalid.New(`decay needs per, a length of time above zero, such as "24h"`)
	}
	halvings := -log2(share) * float64(time.Second) / float64(per)
	if halvings > float64(time.Second/minHalfLife) {
		return Decay{}, fault.Invalid.New("decay %.64s per %v halves a score in under %v, too fast to keep accurate; raise decay or per", rate, per, minHalfLife)
	}
	return Decay{halvings}, nil
}

// parseRate parses a rate with more precision than a double. For 0.999999999, a double
// would keep only seven digits of the distance from 1.
func parseRate(rate input.Number) (*big.Float, bool) {
	if rough, err := strconv.ParseFloat(string(rate), 64); err != nil || rough <= 0 || rough >= 1 || len(rate) > maxRateLength {
		return nil, false
	}
	share, _, err := big.ParseFloat(string(rate), 10, logPrecision, big.ToNearestEven)
	return share, err == nil
}

// log2 computes the logarithm one bit at a time: squaring a mantissa doubles its logarithm.
func log2(x *big.Float) float64 {
	mantissa, sum := new(big.Float).Set(x), new(big.Float).SetPrec(logPrecision)
	for bit := range logPrecision / 2 {
		whole := big.NewFloat(float64(mantissa.MantExp(mantissa)))
		sum.Add(sum, whole.SetMantExp(whole, -bit))
		mantissa.Mul(mantissa, mantissa)
	}
	log, _ := sum.Float64()
	return log
}

// AtEpoch returns the EpochScore of a finite number of units scored at a time.
func (d Decay) AtEpoch(units float64, at time.Time) EpochScore {
	scale, exponent := d.growth(at)
	return newEpochScore(units*scale, exponent)
}

// Units returns the value of an EpochScore at a time. It returns 0 on underflow, and the largest double on
// overflow. The last digits are inexact, so round the result rather than truncate it.
func (d Decay) Units(w EpochScore, now time.Time) float64 {
	scale, exponent := d.growth(now)
	units := ldexp(w.mantissa/scale, w.exponent-exponent)
	if units == 0 {
		return 0 // never −0
	}
	return max(-math.MaxFloat64, min(units, math.MaxFloat64))
}

// growth returns 2 to the power of the halvings from the epoch to t, as
// scale × 2^exponent.
func (d Decay) growth(t time.Time) (scale float64, exponent int64) {
	seconds := float64(t.Unix())
	rough := float64(d.halvings * seconds)
	lost := math.FMA(d.halvings, seconds, -rough)
	whole := math.Round(rough)
	rest := math.FMA(d.halvings, float64(t.Nanosecond())/1e9, rough-whole+lost)
	carry := math.Round(rest)
	return exp2(rest - carry), int64(whole + carry)
}

// The Taylor series of e^x, highest power first.
var expSeries = [...]float64{
	1.0 / 6227020800, 1.0 / 479001600, 1.0 / 39916800, 1.0 / 3628800, 1.0 / 362880, 1.0 / 40320,
	1.0 / 5040, 1.0 / 720, 1.0 / 120, 1.0 / 24, 1.0 / 6, 1.0 / 2, 1, 1,
}

// exp2 returns 2^x for an x within ±½.
func exp2(x float64) (power float64) {
	for _, coefficient := range expSeries {
		power = math.FMA(power, x*math.Ln2, coefficient)
	}
	return power
}
