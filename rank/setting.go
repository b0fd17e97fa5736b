package rank

import (
	"maps"
	"slices"
	"strings"

	"github.com/go-json-experiment/json"
	"github.com/go-json-experiment/json/jsontext"

	"github.com/rankcast/rankcast/rank/internal/input"
)

// A Setting is a setting that a feature adds to every board. Clients set and read it beside the others.
// Its default is the zero T. If that is a nil pointer or an empty Number, settings leave it out, and null clears it.
type Setting[T any] struct {
	Name string

	// Check, which may be nil, is called at every change of a board's settings.
	Check func(T, *Settings) error

	// ChangedRule, which may be nil, names what a new revision changes that stored rows depend
	// on, or returns "". A board that has scores refuses such a change.
	ChangedRule func(before, after *Board) string
}

// A settingCheck checks a feature's setting, and returns its JSON as it is to be stored.
type settingCheck func(*Settings) (jsontext.Value, error)

// Register adds the setting to an engine.
func (setting Setting[T]) Register(h *Host) {
	name, check := setting.Name, setting.Check
	if h.settings == nil {
		h.settings = map[string]settingCheck{}
	}
	if setting.ChangedRule != nil {
		h.catalog.ChangedRules = append(h.catalog.ChangedRules, setting.ChangedRule)
	}
	h.settings[name] = func(s *Settings) (jsontext.Value, error) {
		value, err := decodeSetting[T](name, s.Features[name])
		if err == nil && check != nil {
			err = check(value, s)
		}
		if err != nil {
			return nil, err
		}
		return json.Marshal(value, json.Deterministic(true))
	}
}

// Of returns a board's value. It decodes JSON at each call.
func (setting Setting[T]) Of(b *Board) (value T) {
	if text := b.Features[setting.Name]; text != nil {
		_ = json.Unmarshal(text, &value) // checked when it was set
	}
	return value
}

// checkFeatureSettings refuses a setting that no feature has, unless the board had it already.
func (h *Host) checkFeatureSettings(s *Settings, before map[string]jsontext.Value) error {
	for name := range s.Features {
		if h.settings[name] == nil && before[name] == nil {
			fields := append(input.FieldsOf[Settings](), slices.Sorted(maps.Keys(h.settings))...)
			return CodeInvalid.New("unknown field %.100q; the fields are %s", name, strings.Join(fields, ", "))
		}
	}
	checked := map[string]jsontext.Value{}
	maps.Copy(checked, s.Features)
	for name, check := range h.settings {
		text, err := check(s)
		if err != nil {
			return err
		}
		if checked[name] = text; text.Kind() == 'n' {
			delete(checked, name)
		}
	}
	s.Features = checked
	return h.checkWindowSettings(s)
}
