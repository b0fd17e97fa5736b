package rank

import (
	"fmt"
	"maps"
	"slices"
	"strings"

	"github.com/go-json-experiment/json"
	"github.com/go-json-experiment/json/jsontext"

	"github.com/rankcast/rankcast/rank/internal/input"
)

// A WindowSetting is a setting that a feature adds to every window. A window that lacks it has the zero T.
// It may change at any time, so no stored row may depend on it.
type WindowSetting[T any] struct {
	Name string

	// Check is called for each window that has the setting, at every change of a board's settings.
	Check func(T, *WindowSpec, *Settings) error
}

// A windowCheck checks a window's setting, and returns its JSON as it is to be stored.
type windowCheck func(*WindowSpec, *Settings) (jsontext.Value, error)

// Register adds the setting to an engine.
func (setting WindowSetting[T]) Register(h *Host) {
	if h.windowSettings == nil {
		h.windowSettings = map[string]windowCheck{}
	}
	h.windowSettings[setting.Name] = func(w *WindowSpec, s *Settings) (jsontext.Value, error) {
		value, err := decodeSetting[T](setting.Name, w.Features[setting.Name])
		if err == nil {
			err = setting.Check(value, w, s)
		}
		if err != nil {
			e := ErrorOf(err)
			return nil, e.Code.New("window %.70q: %s", w.Name, e.Message)
		}
		return json.Marshal(value, json.Deterministic(true))
	}
}

// Of returns a window's value. It decodes JSON at each call.
func (setting WindowSetting[T]) Of(w *Window) (value T) {
	value, _ = decodeSetting[T](setting.Name, w.Features[setting.Name]) // checked when it was set
	return value
}

// decodeSetting decodes a feature's setting strictly, with errors that name it. It gives the zero T for none or null.
func decodeSetting[T any](name string, text jsontext.Value) (T, error) {
	var values map[string]T
	if text == nil || text.Kind() == 'n' {
		return values[name], nil
	}
	err := input.Decode(fmt.Appendf(nil, "{%q:%s}", name, text), &values)
	return values[name], err
}

// checkWindowSettings refuses a window's setting that no feature has, and removes those that are null.
func (h *Host) checkWindowSettings(s *Settings) (err error) {
	s.Windows = slices.Clone(s.Windows)
	for i := range s.Windows {
		w, checked := &s.Windows[i], map[string]jsontext.Value{}
		for name, text := range w.Features {
			check := h.windowSettings[name]
			if check == nil {
				fields := append(input.FieldsOf[WindowSpec](), slices.Sorted(maps.Keys(h.windowSettings))...)
				return CodeInvalid.New("unknown field %.100q; the fields are %s", fmt.Sprintf("windows.%d.%s", i, name), strings.Join(fields, ", "))
			}
			if text.Kind() == 'n' {
				continue
			}
			if checked[name], err = check(w, s); err != nil {
				return err
			}
		}
		w.Features = checked
	}
	return nil
}
