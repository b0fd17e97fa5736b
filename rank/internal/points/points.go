// Package points converts the numbers that clients write to integers in a board's smallest
// unit, and back. It uses no floating point, so 0.1 + 0.2 is 0.3.
package points

import (
	"strconv"
	"strings"

	"github.com/shopspring/decimal"

	"github.com/rankcast/rankcast/rank/internal/fault"
	"github.com/rankcast/rankcast/rank/internal/input"
	"github.com/rankcast/rankcast/rank/store"
)

const (
	// Max is the largest absolute number of units.
	Max = store.MaxPlain

	// MaxDecimals is the most decimals that a board can have.
	MaxDecimals = 6

	// A double holds this many decimal digits. Further digits are taken for a client's rounding error.
	doubleDigits = 15

	// An int64 holds any number of this many digits.
	int64Digits = 18

	// These limits keep the arithmetic fast, and any double can be written within them.
	maxLength   = 400
	maxExponent = 400
)

var maxUnits = decimal.NewFromInt(Max)

// A Scale is a number of decimals. At scale 2, a unit is 0.01.
type Scale int

// Parse converts a number to units. If it has more decimals than the scale, Parse rounds
// it half away from zero if round is set, and otherwise refuses it.
func (s Scale) Parse(field string, n input.Number, round bool) (int64, error) {
	return s.ParseOf(field, "the board's", n, round)
}

// ParseOf is Parse for a scale that may not be the board's. Whose says in an error what has the scale.
func (s Scale) ParseOf(field, whose string, n input.Number, round bool) (int64, error) {
	if units, ok := s.parsePlain(string(n)); ok {
		return units, nil
	}
	units, err := s.exact(field, n)
	if err != nil {
		return 0, err
	}
	if !round && !units.IsInteger() {
		if s == 0 {
			return 0, fault.Invalid.New("%s must be a whole number here, not %.64s (see %s decimals and round)", field, n, whose)
		}
		return 0, fault.Invalid.New("%s %.64s has more than %s %d decimals; round it, or set round on the board", field, n, whose, s)
	}
	if units = units.Round(0); units.Abs().GreaterThan(maxUnits) {
		return 0, s.OutOfRange(field)
	}
	return units.IntPart(), nil
}

// parsePlain parses what nearly every number is: in range, with no exponent, and with no more decimals than the scale.
// That takes no allocation, where exact takes a dozen.
func (s Scale) parsePlain(text string) (units int64, ok bool) {
	whole, fraction, _ := strings.Cut(text, ".")
	if whole == "" || len(fraction) > int(s) || len(whole)+int(s) > int64Digits {
		return 0, false
	}
	units, err := strconv.ParseInt(whole+fraction, 10, 64)
	for range int(s) - len(fraction) {
		units *= 10
	}
	return units, err == nil && Fits(units)
}

// ParseWhole parses a number that must be whole whatever the board's decimals are, such as a count.
func ParseWhole(field string, n input.Number) (int64, error) {
	whole, err := Scale(0).Parse(field, n, false)
	if err == nil {
		return whole, nil
	}
	if exact, bad := Scale(0).exact(field, n); bad == nil && !exact.IsInteger() {
		return 0, fault.Invalid.New("%s must be a whole number, not %.64s", field, n)
	}
	return 0, err
}

// Bound converts n to units, rounding up, or down if atMost is set. Beyond the range, it returns ±(Max+1).
func (s Scale) Bound(field string, n input.Number, atMost bool) (int64, error) {
	units, err := s.exact(field, n)
	switch {
	case err != nil:
		return 0, err
	case units.Abs().GreaterThan(maxUnits):
		return int64(units.Sign()) * (Max + 1), nil
	case atMost:
		return units.Floor().IntPart(), nil
	default:
		return units.Ceil().IntPart(), nil
	}
}

// exact returns n in units, which may have a fraction. It removes floating-point rounding
// error, as in 0.30000000000000004.
func (s Scale) exact(field string, n input.Number) (decimal.Decimal, error) {
	if len(n) > maxLength {
		return decimal.Zero, fault.Invalid.New("%s has more than %d digits", field, maxLength)
	}
	number, err := decimal.NewFromString(string(n))
	if err != nil || number.Exponent() > maxExponent || number.Exponent() < -maxExponent {
		return decimal.Zero, fault.Invalid.New("%s must be a number of ordinary size, not %.64q", field, n)
	}
	// Round only digits after the decimal point, and only if the scale cannot hold the number as it is.
	places := doubleDigits - int32(number.NumDigits()) - number.Exponent()
	if places > 0 && !number.Shift(int32(s)).IsInteger() {
		number = number.Round(max(places, int32(s))) // never coarser than a unit
	}
	return number.Shift(int32(s)), nil
}

// Format writes units as a number, with no trailing zeros.
func (s Scale) Format(units int64) input.Number {
	if s <= 0 {
		return input.Number(strconv.FormatInt(units, 10))
	}
	sign, digits := "", strconv.FormatInt(units, 10)
	if units < 0 {
		sign, digits = "-", digits[1:]
	}
	digits = strings.Repeat("0", max(0, int(s)+1-len(digits))) + digits
	whole, fraction := digits[:len(digits)-int(s)], strings.TrimRight(digits[len(digits)-int(s):], "0")
	if fraction == "" {
		return input.Number(sign + whole)
	}
	return input.Number(sign + whole + "." + fraction)
}

// Fits reports whether a number of units is within Max.
func Fits(units int64) bool { return -Max <= units && units <= Max }

// OutOfRange returns the error for a number that does not fit.
func (s Scale) OutOfRange(what string) error {
	return fault.Invalid.New("%s must be within ±%s, the most that stays exact", what, s.Format(Max))
}
