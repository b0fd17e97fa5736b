package input_test

import (
	"bytes"
	standard "encoding/json"
	"testing"

	"github.com/go-json-experiment/json"
	"github.com/go-json-experiment/json/jsontext"
	"github.com/stretchr/testify/require"

	"github.com/rankcast/rankcast/rank/internal/fault"
	"github.com/rankcast/rankcast/rank/internal/input"
)

// A posted has a field of each type that a score or a setting has.
type posted struct {
	Player   input.ID        `json:"player,omitzero"`
	Score    input.Number    `json:"score,omitzero"`
	Segments []input.ID      `json:"segments,omitzero"`
	At       *input.Time     `json:"at,omitzero"`
	Grace    *input.Duration `json:"grace,omitzero"`
	Meta     jsontext.Value  `json:"meta,omitzero"`
}

// FuzzDecode checks that a body is refused as the client's fault, or means what
// it does to another parser, with no field lost or made up.
func FuzzDecode(f *testing.F) {
	for _, seed := range []string{
		`{}`, `{"player":"ann","score":1.50e2}`, ` {"player":7,"segments":["eu",-0],"at":"2026-03-08T10:00:00.5+01:00"}`,
		`{"grace":"1.5d","meta":{"a": [null, 1e3, "\u6d77"]}}`, `{"meta":null,"score":null}`, `{"player":"meta","at":null}`,
		`{"score":1,"score":2}`, `{"Score":"1"}`, `{"player":"\ud800"}`, `{"segments":[null]}`, `{"meta":{"n":1e999}}`, `{} {}`, `[1]`,
	} {
		f.Add([]byte(seed))
	}
	f.Fuzz(func(t *testing.T, body []byte) {
		var got posted
		if err := input.Decode(body, &got, "meta"); err != nil {
			require.True(t, fault.Is(err, fault.Invalid, fault.InvalidJSON), err)
			return
		}
		encoded, err := json.Marshal(got)
		require.NoError(t, err)
		var again posted
		require.NoError(t, input.Decode(encoded, &again, "meta"))

		sent, kept := loosely(t, body), loosely(t, encoded)
		require.Len(t, kept, len(sent))
		require.Equal(t, sent["score"], kept["score"])
		require.Equal(t, sent["grace"], kept["grace"])
		if player, ok := sent["player"]; ok {
			require.EqualValues(t, player, got.Player)
		}
		if got.At != nil {
			require.True(t, got.At.Equal(again.At.Time))
		}
		if got.Meta == nil {
			return
		}
		meta, err := input.Meta(got.Meta)
		if err != nil {
			require.True(t, fault.Is(err, fault.Invalid), err)
			return
		}
		require.Equal(t, sent["meta"], loosely(t, meta))
		require.NoError(t, standard.Unmarshal(meta, new(any)), "a reader that takes numbers as doubles must cope")
	})
}

func loosely(t *testing.T, text []byte) (object map[string]any) {
	t.Helper()
	require.True(t, standard.Valid(text), "%s", text)
	decoder := standard.NewDecoder(bytes.NewReader(text))
	decoder.UseNumber()
	require.NoError(t, decoder.Decode(&object))
	return object
}
