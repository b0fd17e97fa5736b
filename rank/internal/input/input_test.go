package input_test

import (
	"strings"
	"testing"
	"time"

	"github.com/go-json-experiment/json"
	"github.com/go-json-experiment/json/jsontext"
	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
	"go.uber.org/goleak"

	"github.com/rankcast/rankcast/rank/internal/fault"
	"github.com/rankcast/rankcast/rank/internal/input"
)

func TestMain(m *testing.M) { goleak.VerifyTestMain(m) }

type body struct {
	Player input.ID        `json:"player,omitzero"`
	Score  input.Number    `json:"score,omitzero"`
	At     *input.Time     `json:"at,omitzero"`
	Per    *input.Duration `json:"per,omitzero"`
	Keep   int             `json:"keep,omitzero"`
	Round  bool            `json:"round,omitzero"`
	Meta   jsontext.Value  `json:"meta,omitzero"`
	Parts  []part          `json:"parts,omitzero"`
}

type part struct {
	Name  string       `json:"name"`
	Score input.Number `json:"score"`
}

func TestValuesKeepTheirSpelling(t *testing.T) {
	t.Parallel()
	const text = `{"player":"null","score":9007199254740993.10,"at":"2026-03-08T10:00:00+05:30","per":"1.5d"}`
	var got body
	require.NoError(t, input.Decode([]byte(text), &got))
	require.Equal(t, 36*time.Hour, got.Per.Duration)
	again, err := json.Marshal(got)
	require.NoError(t, err)
	require.Equal(t, text, string(again))
}

func TestDecodeWritesOverDefaults(t *testing.T) {
	t.Parallel()
	got := body{Keep: 7, Round: true}
	require.NoError(t, input.Decode([]byte(` {"player":12345678901234567890,"round":false,"meta":{"a":null}}`), &got, "meta"))
	require.Equal(t, body{Player: "12345678901234567890", Keep: 7, Meta: jsontext.Value(`{"a":null}`)}, got)
}

func TestDecodeNamesWhatIsWrong(t *testing.T) {
	t.Parallel()
	for code, cases := range map[fault.Code]map[string]string{
		fault.InvalidJSON: {
			``:                      "expected a JSON object",
			`[]`:                    "expected a JSON object",
			`{"keep":1`:             "broken JSON",
			`{} {}`:                 "broken JSON",
			`{"score":NaN}`:         "broken JSON",
			"{\"player\":\"\xff\"}": "broken JSON",
			`{"keep":1,"keep":2}`:   `"keep" is given twice`,
		},
		fault.Invalid: {
			`{"Score":1}`:               `unknown field "Score"; the fields are player, score, at`,
			`{"parts":[{"nme":""}]}`:    `unknown field "parts.0.nme"; the fields are name`,
			`{"score":true}`:            "score must be a number",
			`{"parts":[{"score":"1"}]}`: "parts.0.score must be a number",
			`{"score":null}`:            "score must",
			`{"player":""}`:             "player must be a string that is not empty",
			`{"player":1.5}`:            "player must be a string",
			`{"player":{}}`:             "player must be a string",
			`{"at":"2026-03-08"}`:       "at must be a time with its zone",
			`{"at":1772964000}`:         "at must be a time with its zone",
			`{"per":"0s"}`:              "per must be a length of time",
			`{"per":"999999d"}`:         "per must be a length of time",
			`{"per":60}`:                "per must be a length of time",
			`{"keep":1.5}`:              "keep must be a whole number",
			`{"round":1}`:               "round must be true or false",
			`{"parts":{}}`:              "parts must be a list",
			`{"parts":[1]}`:             "parts.0 must be an object",
			`{"parts":[{"name":1}]}`:    "parts.0.name must be a string",
			`{"meta":null,"keep":null}`: "keep must not be null",
			`{"parts":[{"name":null}]}`: "parts.0.name must not be null",
		},
	} {
		for text, words := range cases {
			err := input.Decode([]byte(text), new(body), "meta")
			assert.ErrorContains(t, err, words, text)
			assert.True(t, fault.Is(err, code), "%s: %v", text, err)
		}
	}
}

func TestChecksAllowUpToTheirLimits(t *testing.T) {
	t.Parallel()
	for _, err := range []error{
		input.CheckName("board", "Az09_-"+strings.Repeat("x", 58)),
		input.CheckID("player", "a/b+c {海}"),
		input.CheckID("player", strings.Repeat("x", 128)),
		input.CheckText("title", "海海海", 3),
		input.CheckChoice("order", "asc", "desc", "asc"),
		input.CheckRange("limit", 1, 1, 1),
	} {
		assert.NoError(t, err)
	}
}

func TestChecksNameWhatIsWrong(t *testing.T) {
	t.Parallel()
	for words, err := range map[string]error{
		`board "" must be 1 to 64`:            input.CheckName("board", ""),
		`board "é" must be`:                   input.CheckName("board", "é"),
		`board "a/b" must be`:                 input.CheckName("board", "a/b"),
		`x" must be 1 to 64`:                  input.CheckName("board", strings.Repeat("x", 65)),
		"player is required":                  input.CheckID("player", ""),
		"player is 129 bytes":                 input.CheckID("player", strings.Repeat("海", 43)),
		"player must not hold control":        input.CheckID("player", "a\n"),
		"title is 4 characters":               input.CheckText("title", "海海海海", 3),
		"title must be UTF-8":                 input.CheckText("title", "\xff", 3),
		`one of ["desc" "asc"], not "up"`:     input.CheckChoice("order", "up", "desc", "asc"),
		"limit must be from 1 to 10, not 0":   input.CheckRange("limit", 0, 1, 10),
		"limit must be from 1 to 10, not 111": input.CheckRange("limit", 111, 1, 10),
	} {
		assert.ErrorContains(t, err, words)
		assert.True(t, fault.Is(err, fault.Invalid), words)
	}
}

func TestMetaIsCompactAndBounded(t *testing.T) {
	t.Parallel()
	nested := func(depth int) string { return strings.Repeat(`{"a":`, depth) + "1" + strings.Repeat("}", depth) }
	sized := func(size int) string { return `{"a":"` + strings.Repeat("x", size-8) + `"}` }
	for text, want := range map[string]string{`{ "a": [1.0, null] }`: `{"a":[1.0,null]}`, nested(16): nested(16), " " + sized(1024): sized(1024)} {
		given := jsontext.Value(text)
		got, err := input.Meta(given)
		require.NoError(t, err)
		require.Equal(t, want, string(got))
		require.Equal(t, text, string(given), "the caller's bytes are left alone")
	}
	for text, words := range map[string]string{
		`[]`: "must be an object", `{"a"`: "must be an object", sized(1025): "1025 bytes", nested(17): "16 deep", `{"a":[-1e999]}`: "too large",
	} {
		_, err := input.Meta(jsontext.Value(text))
		assert.ErrorContains(t, err, words)
	}
}
