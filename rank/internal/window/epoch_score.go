package window

import (
	"encoding/binary"
	"math"
)

// EpochScoreKeyLen is the length of a key made by EpochScore.Key.
const EpochScoreKeyLen = 16

const (
	// A sum this small, relative to its larger operand, is taken for rounding error.
	roundingError = 0x1p-44

	// A key's first word is zeroWord plus the sign times the biased exponent.
	zeroWord     = 1 << 63
	exponentBias = 1 << 62
)

// An EpochScore is a decaying score as it is stored: a floating-point number with a 64-bit
// exponent, which cannot overflow. The zero value is zero, and == compares values.
type EpochScore struct {
	mantissa float64 // signed; zero, or from ½ up to 1 in size
	exponent int64
}

// newEpochScore returns x × 2^exponent.
func newEpochScore(x float64, exponent int64) EpochScore {
	if x == 0 {
		return EpochScore{}
	}
	mantissa, more := math.Frexp(x)
	return EpochScore{mantissa, exponent + int64(more)}
}

// ldexp is math.Ldexp for an exponent that may not fit an int.
func ldexp(x float64, exponent int64) float64 {
	return math.Ldexp(x, int(max(math.MinInt16, min(exponent, math.MaxInt16))))
}

// Plus returns the sum, which is zero if it cancels to within rounding error.
func (w EpochScore) Plus(other EpochScore) EpochScore {
	switch {
	case w.mantissa == 0:
		return other
	case other.mantissa == 0:
		return w
	case w.exponent < other.exponent:
		w, other = other, w
	}
	sum := w.mantissa + ldexp(other.mantissa, other.exponent-w.exponent)
	if math.Abs(sum) < roundingError {
		return EpochScore{}
	}
	return newEpochScore(sum, w.exponent)
}

// Neg returns the score with the other sign.
func (w EpochScore) Neg() EpochScore { return newEpochScore(-w.mantissa, w.exponent) }

// Key returns EpochScoreKeyLen bytes that sort as the values do, ascending.
func (w EpochScore) Key() string {
	first, second := uint64(zeroWord), math.Float64bits(math.Abs(w.mantissa))
	switch biased := uint64(w.exponent + exponentBias); {
	case w.mantissa > 0:
		first += biased
	case w.mantissa < 0:
		first, second = first-biased, ^second
	}
	var key [EpochScoreKeyLen]byte
	binary.BigEndian.PutUint64(key[:8], first)
	binary.BigEndian.PutUint64(key[8:], second)
	return string(key[:])
}

// ParseEpochScore decodes the key that a string starts with.
func ParseEpochScore(key string) EpochScore {
	first, second := binary.BigEndian.Uint64([]byte(key[:8])), binary.BigEndian.Uint64([]byte(key[8:EpochScoreKeyLen]))
	switch {
	case first > zeroWord:
		return EpochScore{math.Float64frombits(second), int64(first-zeroWord) - exponentBias}
	case first < zeroWord:
		return EpochScore{-math.Float64frombits(^second), int64(zeroWord-first) - exponentBias}
	default:
		return EpochScore{}
	}
}
