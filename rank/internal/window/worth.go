package window

import (
	"encoding/binary"
	"math"
)

// WorthKeyLen is the length of a key made by Worth.Key.
const WorthKeyLen = 16

const (
	// A sum this small, relative to its larger operand, is taken for rounding error.
	roundingError = 0x1p-44

	// A key's first word is zeroWord plus the sign times the biased exponent.
	zeroWord     = 1 << 63
	exponentBias = 1 << 62
)

// A Worth is a decaying score as it is stored: a floating-point number with a 64-bit
// exponent, which cannot overflow. The zero value is zero, and == compares values.
type Worth struct {
	mantissa float64 // signed; zero, or from ½ up to 1 in size
	exponent int64
}

// newWorth returns x × 2^exponent.
func newWorth(x float64, exponent int64) Worth {
	if x == 0 {
		return Worth{}
	}
	mantissa, more := math.Frexp(x)
	return Worth{mantissa, exponent + int64(more)}
}

// ldexp is math.Ldexp for an exponent that may not fit an int.
func ldexp(x float64, exponent int64) float64 {
	return math.Ldexp(x, int(max(math.MinInt16, min(exponent, math.MaxInt16))))
}

// Plus returns the sum, which is zero if it cancels to within rounding error.
func (w Worth) Plus(other Worth) Worth {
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
		return Worth{}
	}
	return newWorth(sum, w.exponent)
}

// Neg returns the worth with the other sign.
func (w Worth) Neg() Worth { return newWorth(-w.mantissa, w.exponent) }

// Key returns WorthKeyLen bytes that sort as the values do, ascending.
func (w Worth) Key() string {
	first, second := uint64(zeroWord), math.Float64bits(math.Abs(w.mantissa))
	switch biased := uint64(w.exponent + exponentBias); {
	case w.mantissa > 0:
		first += biased
	case w.mantissa < 0:
		first, second = first-biased, ^second
	}
	var key [WorthKeyLen]byte
	binary.BigEndian.PutUint64(key[:8], first)
	binary.BigEndian.PutUint64(key[8:], second)
	return string(key[:])
}

// KeyWorth decodes the key that a string starts with.
func KeyWorth(key string) Worth {
	first, second := binary.BigEndian.Uint64([]byte(key[:8])), binary.BigEndian.Uint64([]byte(key[8:WorthKeyLen]))
	switch {
	case first > zeroWord:
		return Worth{math.Float64frombits(second), int64(first-zeroWord) - exponentBias}
	case first < zeroWord:
		return Worth{-math.Float64frombits(^second), int64(zeroWord-first) - exponentBias}
	default:
		return Worth{}
	}
}
