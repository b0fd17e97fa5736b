package sqlstore

import (
	"maps"
	"slices"
	"strings"
	"testing"

	"github.com/stretchr/testify/require"

	"github.com/rankcast/rankcast/rank/store"
)

// flat is the naive model of a shard: each value by its table's name and its ID. It is a sink.
type flat map[[2]string]string

func (m flat) Put(cell store.Cell) {
	if m[[2]string{cell.Table.Name, cell.ID}] = cell.Value; cell.Value == "" {
		delete(m, [2]string{cell.Table.Name, cell.ID})
	}
}

func (m flat) Drop(table string) {
	maps.DeleteFunc(m, func(key [2]string, _ string) bool { return key[0] == table })
}

func (m flat) apply(changes ...store.Change) {
	for _, change := range changes {
		for _, cell := range change.Put {
			m.Put(cell)
		}
		for _, table := range change.Drop {
			m.Drop(table)
		}
	}
}

// scripted makes a change of each line. In one, "table,id,value" is a put and "table" a drop.
func scripted(script string) (changes []store.Change) {
	for line := range strings.SplitSeq(script, "\n") {
		var change store.Change
		for step := range strings.SplitSeq(line, ";") {
			if parts := strings.SplitN(step, ",", 3); len(parts) < 3 {
				change.Drop = append(change.Drop, step)
			} else if name := parts[0]; parts[1] != "" {
				table := store.Table{Name: name, Kind: store.Kind(len(name) % 3), KeyLen: uint8(len(name))}
				change.Put = append(change.Put, store.Cell{Table: table, ID: parts[1], Value: parts[2]})
			}
		}
		changes = append(changes, change)
	}
	return changes
}

// FuzzEntry takes a batch by each path into the journal, and on into pages. All must agree with the model.
func FuzzEntry(f *testing.F) {
	f.Add("t,ann,1;p,ann,Ann\nt,bo,2;t,ann,\nt,cy,\x00\xff", uint8(1))
	f.Add("t,a,1\nt;uu,b,"+strings.Repeat("v", 130)+"\nt,c,3", uint8(9))
	f.Fuzz(func(t *testing.T, script string, refused uint8) {
		changes, want := scripted(script), flat{}
		results := make([]store.Result, len(changes))
		for i, change := range changes {
			if results[i].Refused = i == int(refused); !results[i].Refused {
				want.apply(change)
			}
		}
		direct, progress := newEffect(changes, results, false), flat{}
		require.NoError(t, direct.replay(progress))
		require.Equal(t, want, progress)

		r, err := newSaveRequest("s", store.Tail{Moves: []store.Move{{Intent: string(newIntent(store.Batch{Changes: changes})), Refused: []int{int(refused)}}}})
		require.NoError(t, err)
		require.Equal(t, direct, r.entries[0].effect)

		net, paged := delta{}, flat{}
		require.NoError(t, direct.replay(net))
		for _, table := range net.sorted() {
			for _, p := range paginate(table.table, merge(nil, nil, table.take(nil, 1<<30, "")), 16) {
				kind, pairs, err := p.decode(nil)
				require.NoError(t, err)
				require.Equal(t, table.table, kind)
				for _, cell := range pairs {
					paged.Put(store.Cell{Table: kind, ID: cell.id, Value: cell.value})
				}
			}
		}
		require.Equal(t, want, paged)
	})
}

// FuzzDamage reads any bytes as an entry, an intent and a page. Each is called
// damaged, or says something that is written and read back the same.
func FuzzDamage(f *testing.F) {
	changes := scripted("t,ann,1;p,ann,Ann\nt;t,bo,")
	f.Add([]byte(newEffect(changes, nil, false)))
	f.Add(newIntent(store.Batch{Changes: changes}))
	f.Add(paginate(store.Table{}, []pair{{"ann", "1"}, {"bo", "2"}}, 64)[0].cells)
	f.Add([]byte("\xff\xff\xff\xff\xff\xff\xff\xff\xff\x01"))
	f.Fuzz(func(t *testing.T, data []byte) {
		sound := func(err error) bool {
			if err != nil {
				require.ErrorIs(t, err, errDamaged)
			}
			return err == nil
		}
		var first, second stepBuilder
		if sound(effect(data).replay(&first)) {
			require.NoError(t, newEffect(first.step.Changes, nil, false).replay(&second))
			require.Equal(t, first, second)
		}
		if changes, err := decodeIntent(store.Move{Intent: string(data)}); sound(err) {
			again, err := decodeIntent(store.Move{Intent: string(newIntent(store.Batch{Changes: changes}))})
			require.NoError(t, err)
			require.Equal(t, newEffect(changes, nil, false), newEffect(again, nil, false))
			_, err = decodeIntent(store.Move{Intent: string(data[:len(data)-1])})
			require.ErrorIs(t, err, errDamaged)
		}
		table, pairs, err := page{lastID: "z", cells: data}.decode(nil)
		if sound(err) && len(pairs) > 0 && !slices.ContainsFunc(pairs, func(p pair) bool { return p.id == "" }) {
			_, again, err := paginate(table, pairs, 2*sizeOf(pairs))[0].decode(nil)
			require.NoError(t, err)
			require.Equal(t, pairs, again)
		}
	})
}

func TestEntriesAndIntentsOfTheFirstReleaseAreRead(t *testing.T) {
	t.Parallel()
	const (
		storedEffect = "\x01\x01t\x01\x01\x00\x02\x03ann\x011\x01\x02pp\x02\x02\x00\x03\x03ann\x03Ann\x02\x02bo\x00\x00\x01t\x03\x02cy\x02Cy\x02\x02di\x014"
		storedIntent = "\x03\x00\x02\x00\x01t\x01\x01\x00\x03ann\x011\x01\x02pp\x02\x02\x00\x03ann\x03Ann\x00\x00\x01\x00\x02bo\x00\x01\x01t" +
			"\x01\x01\x02cy\x03old\x02\x01\x02cy\x02Cy\x00\x02di\x014\x00"
	)
	changes := scripted("t,ann,1;pp,ann,Ann\nt;t,bo,\npp,cy,Cy;t,di,4")
	changes[2].Expect = scripted("pp,cy,old")[0].Put

	var want, got stepBuilder
	require.NoError(t, newEffect(changes, nil, false).replay(&want))
	require.NoError(t, effect(storedEffect).replay(&got))
	require.NoError(t, effect(nil).replay(&got), "a batch that only raised the revision")
	require.Equal(t, want, got)

	decoded, err := decodeIntent(store.Move{Intent: storedIntent})
	require.NoError(t, err)
	require.Equal(t, changes, decoded)
}
