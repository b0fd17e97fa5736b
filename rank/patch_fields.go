package rank

import (
	"maps"
	"slices"
	"strings"

	"github.com/go-json-experiment/json"
	"github.com/go-json-experiment/json/jsontext"

	"github.com/rankcast/rankcast/rank/internal/input"
)

// A PatchField checks the JSON value, which may be null, of a field that a feature adds to a Patch. It
// returns a function that stores the value, and that runs in the same op as the rest of the patch.
type PatchField func(value jsontext.Value) (apply func(*PlayerTx) error, err error)

// HandlePatchField adds a field to every Patch. A replace does not keep what the field stored.
func (h *Host) HandlePatchField(name string, field PatchField) {
	if h.patchFields == nil {
		h.patchFields = map[string]PatchField{}
	}
	h.patchFields[name] = field
}

// DecodePatch reads a Patch from a client's JSON, in which a null name or meta releases its lock.
func (e *Engine) DecodePatch(data []byte) (patch Patch, err error) {
	nullable := slices.AppendSeq([]string{"name", "meta"}, maps.Keys(e.host.patchFields))
	if err = input.Decode(data, &patch, nullable...); err != nil {
		return patch, err
	}
	var raw struct { // tells a null name from an absent one
		Name jsontext.Value `json:"name"`
	}
	err = json.Unmarshal(data, &raw)
	if patch.ReleaseName, patch.ReleaseMeta = raw.Name.Kind() == 'n', patch.Meta.Kind() == 'n'; patch.ReleaseMeta {
		patch.Meta = nil
	}
	return patch, err
}

// checkPatchFields checks the values of a patch's Features, and returns one function that stores them all.
func (h *Host) checkPatchFields(values map[string]jsontext.Value) (func(*PlayerTx) error, error) {
	var changes []func(*PlayerTx) error
	for _, name := range slices.Sorted(maps.Keys(values)) {
		field := h.patchFields[name]
		if field == nil {
			fields := append(input.FieldsOf[Patch](), slices.Sorted(maps.Keys(h.patchFields))...)
			return nil, CodeInvalid.New("unknown field %.100q; the fields are %s", name, strings.Join(fields, ", "))
		}
		apply, err := field(values[name])
		if err != nil {
			return nil, err
		}
		changes = append(changes, apply)
	}
	return func(p *PlayerTx) error {
		for _, apply := range changes {
			if err := apply(p); err != nil {
				return err
			}
		}
		return nil
	}, nil
}
