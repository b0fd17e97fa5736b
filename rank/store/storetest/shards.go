package storetest

import "github.com/rankcast/rankcast/rank/store"

var shardCases = map[string]func(*fixture){
	"a shard that does not exist has the zero head and no tables": func(f *fixture) {
		answers, head := f.read(
			get(score("ann", 0)),
			store.Query{Op: store.Size, Table: scores},
			store.Query{Op: store.Place, Table: scores, ID: "ann"},
			store.Query{Op: store.Range, Table: scores, Limit: 5},
			store.Query{Op: store.Around, Table: scores, ID: "ann", Limit: 5},
			store.Query{Op: store.List, Limit: 5},
		)
		f.Zero(head)
		f.Equal(make([]store.Answer, 6), answers)
	},

	"only Create makes a shard": func(f *fixture) {
		batch := f.batch(put(score("ann", 1)))
		batch.Create = false
		_, err := f.try(batch)
		f.ErrorIs(err, store.ErrStale)
		f.Zero(f.head())

		f.commit()
		f.Equal(store.Head{Position: store.Position{}.Next(f.last), Rev: 1}, f.head())

		batch = f.batch(put(score("bob", 2)))
		batch.Create = false
		f.send(batch)
		f.requireCells(none(scores, "ann"), score("bob", 2))
	},

	"each batch that writes takes the shard to its next position": func(f *fixture) {
		var at store.Position
		for range 3 {
			notice := f.put(score("ann", 1)).Notice
			f.Equal(f.shard, notice.Shard)
			f.Equal(at, notice.Previous)
			at = at.Next(f.last)
			f.Equal(store.Head{Position: at, Rev: 1}, notice.Head)
			f.Equal(notice.Head, f.head())
		}
	},

	"a batch that applies no Put or Drop leaves the shard where it was": func(f *fixture) {
		head := f.put(score("ann", 1)).Notice.Head
		for _, changes := range [][]store.Change{
			nil,
			{{Expect: []store.Cell{score("ann", 1)}, Then: []store.Query{get(score("ann", 1))}}},
			{swap(score("ann", 2), score("ann", 3))},
		} {
			f.Equal(store.Notice{Shard: f.shard, Previous: head.Position, Head: head}, f.commit(changes...).Notice)
		}
		f.Equal(head, f.head())
	},

	"a later Rev moves the shard and shuts out earlier ones": func(f *fixture) {
		before := f.send(f.batchAt(9)).Notice.Head
		f.send(f.batchAt(10))
		after := store.Head{Position: before.Position.Next(f.last), Rev: 10}
		f.Equal(after, f.head())

		_, err := f.try(f.batchAt(9, put(score("ann", 1))))
		f.ErrorIs(err, store.ErrStale)
		f.Equal(after, f.head())
		f.requireCells(none(scores, "ann"))
	},

	"a resent batch gets its first receipt whatever has happened since": func(f *fixture) {
		first := swap(none(scores, "ann"), score("ann", 1))
		first.Then = []store.Query{{Op: store.Range, Table: scores, Limit: 5}}
		batch := f.batch(first, swap(score("bob", 7), score("bob", 8)))
		batch.Note = []byte("first")
		receipt := f.send(batch)
		f.Equal(receipt, f.send(batch))

		other := f.otherWriter()
		head := other.send(other.batchAt(2, put(score("ann", 5), score("bob", 7)))).Notice.Head
		f.Equal(receipt, f.send(batch))
		f.Equal(head, f.head())
		f.requireCells(score("ann", 5), score("bob", 7))
	},

	"a batch that moved nothing does not displace the remembered one": func(f *fixture) {
		batch := f.batch(put(score("ann", 1)))
		receipt := f.send(batch)
		f.commit(swap(score("ann", 2), score("ann", 3)))
		f.Equal(receipt, f.send(batch))
	},

	"a batch that comes after its writer's next is an error": func(f *fixture) {
		f.last.Seq = 8 // 9 sorts after 10 as text
		late := f.batch(put(score("ann", 1)))
		head := f.put(score("ann", 2)).Notice.Head

		_, err := f.try(late)
		f.Error(err)
		f.NotErrorIs(err, store.ErrStale, "that would promise that it was never applied")
		f.Equal(head, f.head())
		f.requireCells(score("ann", 2))
	},

	"shards share neither cells nor batch ids": func(f *fixture) {
		other := f.otherShard()
		other.last = f.last
		f.put(score("ann", 1))
		other.put(score("ann", 2))
		f.requireCells(score("ann", 1))
		other.requireCells(score("ann", 2))
	},

	"Heads answers in the order asked": func(f *fixture) {
		other, missing := f.otherShard(), f.otherShard()
		mine, theirs := f.commit().Notice.Head, other.send(other.batchAt(4)).Notice.Head

		heads, err := f.store.Heads(f.t.Context(), []store.Shard{other.shard, missing.shard, f.shard, other.shard})
		f.NoError(err)
		f.Equal([]store.Head{theirs, {}, mine, theirs}, heads)

		heads, err = f.store.Heads(f.t.Context(), nil)
		f.NoError(err)
		f.Empty(heads)
	},

	"Destroy ends one shard and can be repeated": func(f *fixture) {
		neighbour := f.otherShard()
		neighbour.shard = f.shard + ".1"
		neighbour.put(score("ann", 2))
		f.put(score("ann", 1), profile("ann", "Ann"))

		for range 2 {
			f.destroy()
			f.Zero(f.head())
			f.requireCells(none(scores, "ann"), none(profiles, "ann"))
			f.Empty(f.ids(store.Query{Op: store.List, Limit: 5}))
		}
		batch := f.batch(put(score("ann", 3)))
		batch.Create = false
		_, err := f.try(batch)
		f.ErrorIs(err, store.ErrStale)
		neighbour.requireCells(score("ann", 2))
	},

	"a shard made again starts clean": func(f *fixture) {
		for _, table := range orderings {
			f.send(f.batchAt(5, put(row(table, "ann", 1))))
		}
		f.destroy()

		f.Zero(f.commit().Notice.Previous)
		for _, table := range orderings {
			f.put(row(table, "bob", 2))
			f.requireCells(none(table, "ann"))
			f.Equal(store.Answer{Value: key(table, 2)}, f.ask(store.Query{Op: store.Place, Table: table, ID: "bob"}))
		}
	},
}
