package rank

import (
	"context"
	"maps"
)

// A PlayerField is a field that a feature adds to a score's Result, a player's Standing and their live rank.
// Its value is about one period of a window, and may change only with that period's visible rows.
type PlayerField struct {
	Name string

	// Window returns the window that the field is about, or nil if the board has no such field. It must be fast.
	Window func(*Board) *Window

	// InOp returns the value just after a write, and Read that of each of some players. A nil value leaves the field out.
	InOp func(*PlayerTx, Slot) any
	Read func(ctx context.Context, slot Slot, players []string) ([]any, error)
}

// AddPlayerField registers a field. Call it before the engine is used.
func (h *Host) AddPlayerField(field PlayerField) { h.playerFields = append(h.playerFields, field) }

// Fields are the fields that features add to a reply, by name. Each value must be comparable.
type Fields = map[string]any

func withField(fields Fields, name string, value any) Fields {
	if value == nil {
		return fields
	}
	if fields == nil {
		fields = Fields{}
	}
	fields[name] = value
	return fields
}

func (h *Host) fieldsInOp(p *PlayerTx) (fields Fields) {
	for _, field := range h.playerFields {
		if w := field.Window(p.Board); w != nil {
			fields = withField(fields, field.Name, field.InOp(p, w.Current(p.Now)))
		}
	}
	return fields
}

// patchedFields returns those of the player's fields that a Patch can set.
func (h *Host) patchedFields(p *PlayerTx) Fields {
	fields := h.fieldsInOp(p)
	maps.DeleteFunc(fields, func(name string, _ any) bool { return h.patchFields[name] == nil })
	return fields
}

// PlayerFields reads the fields of some players, to go with their rows in a slot. A field that is about
// another window is read in its current period.
func (h *Host) PlayerFields(ctx context.Context, slot Slot, players ...string) ([]Fields, error) {
	fields := make([]Fields, len(players))
	for _, field := range h.playerFields {
		w, own := field.Window(slot.Board), slot.In("")
		if w == nil {
			continue
		}
		if w.ID != slot.ID {
			own = w.Current(h.now())
		}
		values, err := field.Read(ctx, own, players)
		if err != nil {
			return nil, err
		}
		for i, value := range values {
			fields[i] = withField(fields[i], field.Name, value)
		}
	}
	return fields, nil
}

// FieldWindows returns the windows that a board's player fields are about.
func (h *Host) FieldWindows(b *Board) (windows []*Window) {
	for _, field := range h.playerFields {
		if w := field.Window(b); w != nil {
			windows = append(windows, w)
		}
	}
	return windows
}

// addFields adds the player's fields to their standing in a table.
func (h *Host) addFields(ctx context.Context, b *Board, table Table, s *Standing) error {
	if table.OfTeams || h.FieldWindows(b) == nil {
		return nil
	}
	w, err := b.Window(table.Window)
	if err != nil {
		return err
	}
	fields, err := h.PlayerFields(ctx, w.Current(s.StartsAt), s.Player)
	if err == nil {
		s.AddFeatures(fields[0])
	}
	return err
}
