package rank_test

import (
	"context"
	"fmt"
	"math"
	"math/rand/v2"
	"reflect"
	"runtime/debug"
	"strings"
	"testing"
	"time"

	"github.com/go-json-experiment/json"
	"github.com/go-json-experiment/json/jsontext"
	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/rankcast/rankcast/rank"
	"github.com/rankcast/rankcast/rank/ranktest"
	"github.com/rankcast/rankcast/rank/store/memstore"
)

// An argumentMaker makes values of any type, of which most are zero or ordinary and some are wrong.
type argumentMaker struct{ *rand.Rand }

func oneOf[T any](m argumentMaker, values ...T) T { return values[m.IntN(len(values))] }

func (m argumentMaker) fill(v reflect.Value) {
	switch v.Interface().(type) {
	case time.Time:
		v.Set(reflect.ValueOf(oneOf(m, time.Time{}, time.Now(), time.Unix(-1, 0), time.Unix(1<<40, 0), time.Unix(math.MaxInt64, 0))))
		return
	case jsontext.Value:
		v.SetBytes([]byte(oneOf(m, "", "{", "null", "7", `{"a":1}`)))
		return
	case rank.Number:
		v.SetString(oneOf(m, "", "1", "1", "-7", "+5", "05", ".5", "5.", "NaN", "0x10", "1e999999999", "9007199254740992"))
		return
	}
	switch v.Kind() { //nolint:exhaustive // the other kinds stay zero
	case reflect.String:
		v.SetString(oneOf(m, "", "ann", "ann", "all", "day", "red", "previous", "\x00", "\xff", strings.Repeat("x", 5000)))
	case reflect.Int, reflect.Int32, reflect.Int64:
		v.SetInt(oneOf[int64](m, 0, 1, 2, 5, 5, -1, -2, 1001, math.MaxInt32, math.MaxInt64, math.MinInt64))
	case reflect.Float64:
		v.SetFloat(oneOf(m, 0, 0.5, -1, math.NaN(), math.Inf(1)))
	case reflect.Bool:
		v.SetBool(m.IntN(2) == 0)
	case reflect.Pointer:
		v.Set(reflect.New(v.Type().Elem()))
		m.fill(v.Elem())
	case reflect.Slice:
		length := oneOf(m, 0, 1, 1, 2, 20)
		v.Set(reflect.MakeSlice(v.Type(), length, length))
		for i := range length {
			m.fill(v.Index(i))
		}
	case reflect.Map:
		key, value := reflect.New(v.Type().Key()).Elem(), reflect.New(v.Type().Elem()).Elem()
		m.fill(key)
		m.fill(value)
		v.Set(reflect.MakeMap(v.Type()))
		v.SetMapIndex(key, value)
	case reflect.Struct:
		m.fillStruct(v)
	case reflect.Func:
		if m.IntN(20) > 0 {
			v.Set(reflect.MakeFunc(v.Type(), func(in []reflect.Value) []reflect.Value {
				if settings, ok := in[0].Interface().(*rank.Settings); ok && settings != nil { // a board that is new has none
					m.fill(reflect.ValueOf(settings).Elem())
				}
				return []reflect.Value{reflect.Zero(v.Type().Out(0))}
			}))
		}
	}
}

// fillStruct changes few fields of a valid value, so that one wrong field does not hide the others.
func (m argumentMaker) fillStruct(v reflect.Value) {
	switch value := v.Addr().Interface().(type) {
	case *rank.Score:
		*value = rank.Score{Player: "ann", Score: "1"}
	case *rank.WindowSpec:
		*value = oneOf(m, rank.WindowSpec{Name: "new"}, rank.WindowSpec{Name: "new", Every: "day"})
	}
	for range 1 + m.IntN(2) {
		if field := v.Field(m.IntN(v.NumField())); field.CanSet() {
			m.fill(field)
		}
	}
}

// callRandomly calls a method of the engine, and returns what is wrong with the outcome.
func (m argumentMaker) callRandomly(ctx context.Context, method reflect.Value, board string) (args []any, problem string) {
	in := []reflect.Value{reflect.ValueOf(ctx)}
	for i := 1; i < method.Type().NumIn(); i++ {
		arg := reflect.New(method.Type().In(i)).Elem()
		if i == 1 && arg.Kind() == reflect.String && m.IntN(10) > 0 {
			arg.SetString(board)
		} else if m.IntN(4) > 0 {
			m.fill(arg)
		}
		in, args = append(in, arg), append(args, arg.Interface())
	}
	defer func() {
		if cause := recover(); cause != nil {
			problem = fmt.Sprintf("panic: %v\n%s", cause, debug.Stack())
		}
	}()
	out := method.Call(in)
	err, _ := out[len(out)-1].Interface().(error)
	if err != nil && (rank.ErrorOf(err).Code == rank.CodeInternal || rank.HasCode(err, rank.CodeUnavailable)) {
		return args, "unclear error: " + err.Error()
	}
	if _, encodeErr := json.Marshal(out[0].Interface()); err == nil && encodeErr != nil && out[0].Kind() != reflect.Slice {
		return args, "the result is not valid JSON: " + encodeErr.Error()
	}
	return args, ""
}

func TestNoArgumentMakesTheEnginePanicOrFailUnclearly(t *testing.T) {
	t.Parallel()
	const settings = `{"shards":%d,"history":5,"guests":true,"submit":"scores","windows":[{"name":"all"},{"name":"day","every":"day"}]}`
	for method := range reflect.TypeFor[*rank.Engine]().Methods() {
		if f := method.Type; f.NumIn() < 3 || f.NumOut() == 0 || f.Out(f.NumOut()-1) != reflect.TypeFor[error]() ||
			f.In(2).Kind() == reflect.Pointer { // only the methods of export_test.go take a pointer
			continue
		}
		t.Run(method.Name, func(t *testing.T) {
			t.Parallel()
			m := argumentMaker{rand.New(rand.NewPCG(1, 2))}
			for round := range 20 {
				memory := memstore.New()
				n := ranktest.NewNode(memory, rank.Options{Log: ranktest.Quiet})
				n.NewBoard(t, "game", fmt.Sprintf(settings, 1+round%2))
				_, err := n.SubmitAll(t.Context(), "game", []rank.Score{{Player: "ann", Score: "5", Segments: []rank.ID{"red"}}, {Player: "bob", Score: "3"}})
				require.NoError(t, err)
				for range 50 {
					args, problem := m.callRandomly(t.Context(), reflect.ValueOf(n.Engine).Method(method.Index), "game")
					require.Empty(t, problem, "%.500q", fmt.Sprint(args))
				}
				_, err = rank.New(memory, rank.Options{}).Boards(t.Context(), rank.BoardFilter{})
				require.NoError(t, err, "another node can read what was stored")
			}
		})
	}
}

func TestAViewsListsAreCheckedAsTheAPIChecksThem(t *testing.T) {
	t.Parallel()
	n := ranktest.NewNode(memstore.New(), rank.Options{})
	n.NewBoard(t, "game", `{}`)
	_, err := n.Submit(t.Context(), "game", rank.Score{Player: "ann", Score: "5", Segments: []rank.ID{"red"}})
	require.NoError(t, err)
	for _, c := range []struct {
		view          rank.View
		rows, refusal string
	}{
		{view: rank.View{Segments: []string{}}, rows: "1.ann:5"},
		{view: rank.View{Segments: []string{"red", "red"}}, rows: "1.ann:5"},
		{view: rank.View{Players: []string{"ann", "ann"}}, rows: "1.ann:5"},
		{view: rank.View{Players: []string{}}, rows: ""},
		{view: rank.View{Segments: strings.Fields("a b c d e f g h i")}, refusal: "segments"},
		{view: rank.View{Table: rank.Table{Segment: "blue"}, Segments: []string{"red"}}, refusal: "not both"},
		{view: rank.View{MinRank: -1}, refusal: "min_rank"},
		{view: rank.View{MaxRank: -1}, refusal: "max_rank"},
	} {
		page, err := n.Page(t.Context(), "game", c.view)
		if c.refusal != "" {
			assert.ErrorContains(t, err, c.refusal, "%+v", c.view)
		} else if assert.NoError(t, err) {
			assert.Equal(t, c.rows, formatEntries(page.Entries), "%+v", c.view)
		}
	}
}

func TestValuesThatJSONCannotHoldAreRefused(t *testing.T) {
	t.Parallel()
	n := ranktest.NewNode(memstore.New(), rank.Options{})
	n.NewBoard(t, "game", `{"windows":[{"name":"daily","every":"day"}]}`)
	_, err := n.Submit(t.Context(), "game", rank.Score{Player: "ann", Score: "1", At: &rank.Time{Time: time.Unix(math.MaxInt64, 0)}})
	require.ErrorContains(t, err, "at is in the future")
	_, _, err = n.PutBoard(t.Context(), "game", func(s *rank.Settings) error {
		s.Events = map[string]rank.Number{"win": "05"}
		return nil
	})
	require.ErrorContains(t, err, "/events/win")
}

func TestALengthOfTimeThatIsSetInGoIsStored(t *testing.T) {
	t.Parallel()
	memory := memstore.New()
	engine := rank.New(memory, rank.Options{})
	for _, grace := range []time.Duration{time.Hour, 2 * time.Hour} {
		_, _, err := engine.PutBoard(t.Context(), "game", func(s *rank.Settings) error {
			if s.Windows[0].Grace == nil {
				s.Windows = []rank.WindowSpec{{Name: "daily", Every: "day", Grace: &rank.Delay{}}}
			}
			s.Windows[0].Grace.Duration = grace
			return nil
		})
		require.NoError(t, err)
		settings, err := rank.New(memory, rank.Options{}).Settings(t.Context(), "game")
		require.NoError(t, err)
		require.Equal(t, grace, settings.Windows[0].Grace.Duration)
	}
}
