package points

import (
	"cmp"

	"github.com/rankcast/rankcast/rank/internal/input"
)

// Clamp returns the number of units within Max that is nearest to n.
func Clamp(n int64) int64 { return max(-Max, min(n, Max)) }

// Nearest converts a valid number to units, rounded half away from zero and held within Max. An empty number is zero.
func (s Scale) Nearest(n input.Number) int64 {
	if n == "" {
		return 0
	}
	units, err := s.Parse("", n, true)
	if err != nil {
		units, _ = s.Bound("", n, false) // it is out of range
	}
	return Clamp(units)
}

// CheckKept refuses a number that no board could have kept.
func CheckKept(field string, n input.Number) error {
	const longest = len("-9007199254740991.000000")
	_, err := Scale(0).Parse(field, n, true)
	return cmp.Or(err, input.CheckText(field, string(n), longest))
}
