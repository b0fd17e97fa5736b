package transfer

import (
	"cmp"

	"github.com/rankcast/rankcast/rank"
	"github.com/rankcast/rankcast/rank/batch"
	"github.com/rankcast/rankcast/rank/board"
	"github.com/rankcast/rankcast/rank/ledger"
	"github.com/rankcast/rankcast/rank/store"
)

// A shard numbers the patches to names and meta, so that a replace can find
// those made since it began without reading every player again. It starts
// when a replace gives it a count, so that other boards pay nothing.
var (
	patchCount = store.Table{Name: board.FeaturePrefix + "import/patches"}

	// These have a row for each player, keyed by the number of their last such patch.
	namePatches = board.PerPlayer(store.Table{Name: "patched/name", Kind: store.Plain})
	metaPatches = board.PerPlayer(store.Table{Name: "patched/meta", Kind: store.Plain})
)

const patchCountID = "count"

// Track makes a patch's name and meta outlast any replace that is under way. Call it once Also is set.
func Track(patch *rank.Patch) {
	also := patch.Also
	patch.Also = func(p *ledger.Player) error {
		if patch.Name != nil {
			notePatch(p, namePatches)
		}
		if patch.Meta != nil {
			notePatch(p, metaPatches)
		}
		if also == nil {
			return nil
		}
		return also(p)
	}
}

func notePatch(p *ledger.Player, table store.Table) {
	if count := p.Get(patchCount, patchCountID); count != "" {
		number := store.IntKey(store.KeyInt(count) + 1)
		p.Put(patchCount, patchCountID, number)
		p.Put(table, p.ID, number)
	}
}

// A patchList is one of a shard's two tables of patches.
type patchList struct {
	shard store.Shard
	table store.Table
}

// trackPatches has patches numbered from now on. Those made so far, lookUp will see.
func (h *heir) trackPatches(old *board.Board) error {
	h.patched = map[patchList]int64{}
	for shard := range old.Shards {
		target := old.Target(shard)
		err := h.engine.Merger.Do(target, func(tx *batch.Tx) error {
			count := cmp.Or(tx.Get(patchCount, patchCountID), store.IntKey(0))
			tx.Put(patchCount, patchCountID, count)
			last := store.KeyInt(count)
			h.patched[patchList{target.Shard, namePatches}], h.patched[patchList{target.Shard, metaPatches}] = last, last
			return nil
		})
		if err != nil {
			return err
		}
	}
	return nil
}

// patchAgain repeats in the draft the patches made since trackPatches, or since the last call.
func (h *heir) patchAgain(old, draft *board.Board) error {
	for shard := range old.Shards {
		for _, table := range []store.Table{namePatches, metaPatches} {
			if err := h.repeatPatches(old.Target(shard), table, draft); err != nil {
				return err
			}
		}
	}
	return nil
}

func (h *heir) repeatPatches(old batch.Target, table store.Table, draft *board.Board) error {
	for list := (patchList{old.Shard, table}); ; {
		profiles := store.Query{Op: store.Range, Table: table, Key: store.IntKey(h.patched[list] + 1), Limit: batch.MaxCells, With: board.Profiles.Name}
		states := profiles
		states.With = board.States.Name
		answers, _, err := h.engine.Merger.ReadCurrent(old, profiles, states)
		if err != nil || len(answers[0].Rows) == 0 {
			return err
		}
		rows, acts := answers[0].Rows, []*rank.Act{}
		for i, row := range rows {
			l := legacy{board.ParseState(answers[1].Rows[i].Record).Renamed, board.ParseProfile(row.Record)}
			acts = append(acts, &rank.Act{Player: row.ID, Run: func(p *ledger.Player) error {
				l.repeatPatch(p, table)
				return nil
			}})
		}
		if err = h.engine.DoAll(draft, acts...); err != nil {
			return err
		}
		if h.patched[list] = store.KeyInt(rows[len(rows)-1].Key); len(rows) < batch.MaxCells {
			return nil
		}
	}
}

// repeatPatch gives a player the name or the meta, even if that is empty.
func (l *legacy) repeatPatch(p *ledger.Player, table store.Table) {
	if table == namePatches {
		p.State.Renamed = l.renamed
		p.SaveState()
		p.Describe(&l.profile.Name, nil)
	} else {
		p.Describe(nil, append([]byte{}, l.profile.Meta...))
	}
}
