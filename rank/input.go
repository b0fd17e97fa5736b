package rank

import "github.com/rankcast/rankcast/rank/internal/input"

// DecodeJSON reads a client's JSON object into the struct at dst. It refuses, by name, unknown
// and repeated fields, and null anywhere but in the top-level fields named nullable.
func DecodeJSON(data []byte, dst any, nullable ...string) error {
	return input.Decode(data, dst, nullable...)
}

// CheckName refuses what cannot name a board or a window. Like the checks below, it names the field in its error.
func CheckName(field, name string) error { return input.CheckName(field, name) }

// CheckID refuses what cannot be the id of a segment, an event or a request.
func CheckID(field, id string) error { return input.CheckID(field, id) }

// CheckPlayer refuses what cannot be a player's id.
func CheckPlayer(field, id string) error { return input.CheckPlayer(field, id) }

// CheckText refuses text with control characters, or with more than limit characters.
func CheckText(field, text string, limit int) error { return input.CheckText(field, text, limit) }

// CheckRange refuses a number below low or above high.
func CheckRange(field string, n, low, high int) error { return input.CheckRange(field, n, low, high) }
