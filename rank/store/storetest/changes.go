package storetest

import (
	"fmt"
	"strconv"

	"golang.org/x/sync/errgroup"

	"github.com/rankcast/rankcast/rank/store"
)

var changeCases = map[string]func(*fixture){
	"an exact batch is applied only at the position that it saw": func(f *fixture) {
		exact := func(seen store.Position, rev uint64) store.Receipt {
			batch := f.batchAt(rev, put(score("bob", 2)), store.Change{Then: []store.Query{get(score("bob", 0))}})
			batch.Seen, batch.Exact = seen, true
			return f.send(batch)
		}
		first := f.put(score("ann", 1)).Notice.Head
		second := f.put(profile("cy", "unrelated")).Notice.Head
		for _, seen := range []store.Position{{}, first.Position, {Version: second.Position.Version, Hash: "other"}} {
			receipt := exact(seen, 2)
			f.Equal([]store.Result{{Refused: true}, {Refused: true}}, receipt.Results)
			f.Equal([]store.Head{second, second}, []store.Head{receipt.Notice.Head, f.head()})
		}
		f.Equal([]store.Result{{}, {Answers: []store.Answer{{Value: store.IntKey(2)}}}}, exact(second.Position, 1).Results)
	},

	"a change is applied whole or refused whole": func(f *fixture) {
		f.put(score("ann", 1), profile("ann", "Ann"))
		change := store.Change{
			Expect: []store.Cell{score("ann", 1), none(scores, "bob"), profile("ann", "Anne")},
			Put:    []store.Cell{score("ann", 2), score("bob", 3)},
			Drop:   []string{profiles.Name},
			Then:   []store.Query{{Op: store.Size, Table: scores}},
		}
		f.Equal([]store.Result{{Refused: true, Now: []string{store.IntKey(1), "", "Ann"}}}, f.commit(change).Results)
		f.requireCells(score("ann", 1), none(scores, "bob"), profile("ann", "Ann"))

		change.Expect[2] = profile("ann", "Ann")
		f.Equal([]store.Result{{Answers: []store.Answer{{Count: 2}}}}, f.commit(change).Results)
		f.requireCells(score("ann", 2), score("bob", 3), none(profiles, "ann"))
	},

	"an empty value deletes a cell and expects none": func(f *fixture) {
		f.put(score("ann", 0), profile("ann", "Ann"))
		f.True(f.commit(swap(none(scores, "ann"), score("ann", 1))).Results[0].Refused)
		f.put(none(scores, "ann"), none(profiles, "ann"), none(scores, "nobody"))
		f.requireCells(none(scores, "ann"), none(profiles, "ann"))
		f.False(f.commit(swap(none(scores, "ann"), score("ann", 1))).Results[0].Refused)
	},

	"a change sees those before it and Then sees none after it": func(f *fixture) {
		first, second := swap(none(scores, "ann"), score("ann", 1)), swap(score("ann", 1), score("ann", 2))
		first.Then = []store.Query{get(score("ann", 0))}
		second.Then = first.Then
		f.Equal([]store.Result{
			{Answers: []store.Answer{{Value: store.IntKey(1)}}},
			{Answers: []store.Answer{{Value: store.IntKey(2)}}},
		}, f.commit(first, second).Results)
	},

	"a refusal holds back later changes that expect its cells": func(f *fixture) {
		f.put(score("ann", 1), score("bob", 1))
		var refused []bool
		for _, result := range f.commit(
			swap(profile("guard", "set"), score("ann", 2)),
			swap(score("ann", 1), score("bob", 2)), // holds, but the first would have put ann
			swap(score("bob", 1), score("cy", 2)),  // and the second would have put bob
			swap(none(profiles, "ann"), score("di", 2)),
			swap(none(profiles, "guard"), score("ed", 2)),
		).Results {
			refused = append(refused, result.Refused)
		}
		f.Equal([]bool{true, true, true, false, false}, refused)
		f.requireCells(score("ann", 1), score("bob", 1), none(scores, "cy"), score("di", 2), score("ed", 2))
	},

	"Now is as of the end of the batch": func(f *fixture) {
		results := f.commit(swap(score("ann", 1), score("bob", 2)), put(score("ann", 9))).Results
		f.Equal([]store.Result{{Refused: true, Now: []string{store.IntKey(9)}}, {}}, results)
	},

	"Seen spares the checks only at that very position": func(f *fixture) {
		old := f.put(score("ann", 1)).Notice.Head.Position
		batch := f.batch(swap(score("ann", 1), score("ann", 2)))
		batch.Seen = old
		now := f.send(batch).Notice.Head.Position

		for _, seen := range []store.Position{{}, old, {Version: now.Version, Hash: old.Hash}} {
			batch = f.batch(swap(score("ann", 1), score("ann", 3)))
			batch.Seen = seen
			f.True(f.send(batch).Results[0].Refused, "seen %v", seen)
		}
		f.requireCells(score("ann", 2))
	},

	"a zero Seen promises nothing about a new shard": func(f *fixture) {
		f.True(f.commit(swap(score("ann", 1), score("ann", 2))).Results[0].Refused)
	},

	"Sizes has the tables that were dropped or had a row put": func(f *fixture) {
		other := orderings[2]
		sizes := f.put(score("ann", 1), score("bob", 1), row(other, "ann", 1), profile("ann", "Ann")).Notice.Sizes
		f.Equal(map[string]int{scores.Name: 2, other.Name: 1}, sizes)

		sizes = f.commit(put(none(other, "ann")), swap(score("cy", 1), score("cy", 2))).Notice.Sizes
		f.Equal(map[string]int{other.Name: 0}, sizes)

		sizes = f.commit(drop(scores.Name, profiles.Name, "unknown"), put(score("cy", 1))).Notice.Sizes
		f.Equal(map[string]int{scores.Name: 1, profiles.Name: 0, "unknown": 0}, sizes)
	},

	"Drop comes after Put and leaves nothing behind": func(f *fixture) {
		for _, table := range orderings {
			f.put(row(table, "ann", 1))
			results := f.commit(store.Change{
				Put:  []store.Cell{row(table, "bob", 2)},
				Drop: []string{table.Name},
				Then: []store.Query{{Op: store.Size, Table: table}, {Op: store.List, Table: table, Limit: 1}},
			}, swap(none(table, "ann"), row(table, "cy", 3))).Results
			f.Equal([]store.Result{{Answers: []store.Answer{{}, {}}}, {}}, results)
			f.requireCells(none(table, "ann"), none(table, "bob"))
			f.Equal(store.Answer{Value: key(table, 3)}, f.ask(store.Query{Op: store.Place, Table: table, ID: "cy"}))
		}
	},

	"a name that has no cells can be given to another kind of table": func(f *fixture) {
		for _, table := range orderings {
			table.Name = profiles.Name
			f.put(row(table, "ann", 1), row(table, "bob", 2))
			f.Equal([]string{"ann", "bob"}, f.ids(store.Query{Op: store.Range, Table: table, Limit: 5}))
			f.put(none(table, "ann"), none(table, "bob"))

			f.put(profile("cy", "Cy"))
			f.requireCells(profile("cy", "Cy"))
			f.commit(drop(profiles.Name))
		}
	},

	"writers that race lose no update and readers see no half of one": func(f *fixture) {
		const writers, each = 6, 15
		f.put(profile("count", "0"), score("count", 0))
		f.race(writers, each)
		f.requireCells(profile("count", strconv.Itoa(writers*each)), score("count", writers*each))
		f.EqualValues(1+writers*each, f.head().Position.Version)
	},
}

// race has several writers count up at once.
func (f *fixture) race(writers, each int) {
	f.t.Helper()
	var group errgroup.Group
	for range writers {
		writer := f.otherWriter()
		group.Go(func() error { return writer.countUp(each) })
	}
	f.NoError(group.Wait())
}

// countUp increments a row and its copy in a record the given number of times.
func (f *fixture) countUp(times int) error {
	for times > 0 {
		answers, head, err := f.store.Read(f.t.Context(), f.shard, []store.Query{get(score("count", 0)), get(profile("count", ""))})
		if err != nil {
			return err
		}
		n := store.KeyInt(answers[0].Value)
		if answers[1].Value != strconv.FormatInt(n, 10) || head.Position.Version != uint64(n)+1 {
			return fmt.Errorf("read %d beside its copy %q at version %d", n, answers[1].Value, head.Position.Version)
		}
		change := swap(score("count", n), score("count", n+1))
		change.Put = append(change.Put, profile("count", strconv.FormatInt(n+1, 10)))
		batch := f.batch(change)
		batch.Seen = head.Position
		receipt, err := f.try(batch)
		if err != nil {
			return err
		}
		if !receipt.Results[0].Refused {
			times--
		}
	}
	return nil
}
