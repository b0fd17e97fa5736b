package board

import (
	"maps"

	"github.com/go-json-experiment/json/jsontext"
)

// Cached returns what compute gives for a board. It is computed about once for each key and revision on each node.
func Cached[T any](b *Board, key any, compute func(*Board) T) T {
	value, ok := b.cache.Load(key)
	if !ok {
		value, _ = b.cache.LoadOrStore(key, compute(b))
	}
	return value.(T)
}

// SetState sets a feature's entry in FeatureState, or deletes it if text is nil. Older revisions keep their own map.
func (r *Record) SetState(name string, text jsontext.Value) {
	state := map[string]jsontext.Value{}
	maps.Copy(state, r.FeatureState)
	if state[name] = text; text == nil {
		delete(state, name)
	}
	r.FeatureState = state
}
