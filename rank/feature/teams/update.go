package teams

import (
	"slices"
	"strconv"

	"github.com/cespare/xxhash/v2"

	"github.com/rankcast/rankcast/rank"
	"github.com/rankcast/rankcast/rank/store"
)

// subtotals has each team's subtotal for the shard.
func subtotals(slot rank.Slot) store.Table { return store.Table{Name: slot.Totals().TeamTable('s')} }

// times orders a team's visible members by when they reached their scores, latest first.
func times(slot rank.Slot) store.Table {
	return store.Table{Name: slot.TeamTable('t'), Kind: store.Keyed, KeyLen: store.IntKeyLen}
}

// onMemberChange brings the team's subtotal up to date, and then its row or the outbox.
func onMemberChange(p *rank.PlayerTx, change rank.RowChange) {
	slot, r := change.Slot, cachedRule(change.Slot)
	table := subtotals(slot)
	s := parseSubtotal(p.Get(table, slot.Team))
	s.version = xxhash.Sum64String(store.IntKey(int64(s.version)) + store.IntKey(p.Now.UnixNano()) + change.To + p.ID)
	if change.From == "" {
		s.members++
	} else if change.To == "" {
		s.members--
	}
	if r.best() > 0 {
		s.updateBest(p, change, r.best())
	} else {
		s.updateSums(p, change)
	}

	if slot.Board.Shards > 1 {
		p.Put(table, slot.Team, s.record()) // even if it has no members, so that the task can tell whether it changed again
		enqueue(p, slot)
		return
	}
	if setRow(p.Tx, slot, s); s.members > 0 {
		p.Put(table, slot.Team, s.record())
	} else {
		p.Put(table, slot.Team, "")
	}
}

func (s *subtotal) updateSums(p *rank.PlayerTx, change rank.RowChange) {
	b := change.Slot.Board
	if change.From != "" {
		s.sums.add(b.ParseKey(change.From), -1)
	}
	if change.To != "" {
		s.sums.add(b.ParseKey(change.To), +1)
	}
	if b.Ties == rank.TiesFirst {
		s.updateLatest(p, change)
	}
}

// updateLatest reads the members' times only if the latest of them has gone back.
func (s *subtotal) updateLatest(p *rank.PlayerTx, change rank.RowChange) {
	b, table := change.Slot.Board, times(change.Slot)
	at, key := int64(0), ""
	if change.To != "" {
		at = b.KeyTime(change.To)
		key = store.IntKey(-at)
	}
	p.Put(table, p.ID, key)
	if at >= s.latest {
		s.latest = at
	} else if change.From != "" && b.KeyTime(change.From) == s.latest {
		s.latest = 0
		for _, row := range p.First(table, 1) {
			s.latest = -store.KeyInt(row.Key)
		}
	}
}

// updateBest reads the members' rows only if one of the best may have fallen behind another member.
func (s *subtotal) updateBest(p *rank.PlayerTx, change rank.RowChange, limit int) {
	var worst string
	if len(s.best) > 0 {
		worst = s.best[len(s.best)-1]
	}
	if i, found := slices.BinarySearch(s.best, change.From); found {
		s.best = slices.Delete(s.best, i, i+1)
	}
	if hasAllOthers := len(s.best) == s.members-1; change.To != "" && (change.To <= worst || hasAllOthers) {
		i, _ := slices.BinarySearch(s.best, change.To)
		s.best = slices.Insert(s.best, i, change.To)
	}
	if s.best = s.best[:min(len(s.best), limit)]; len(s.best) >= min(s.members, limit) {
		return
	}
	s.best = nil
	for _, row := range p.First(change.Slot.Rows(false), limit) {
		s.best = append(s.best, row.Key)
	}
}

// setRow stores the row of a slot's team, given all its subtotals.
func setRow(tx *rank.Tx, slot rank.Slot, all ...subtotal) {
	key, members := cachedRule(slot).total(slot.Board, all...)
	totals, count := slot.Totals(), ""
	if members > 0 {
		count = strconv.Itoa(members)
	}
	moved, resized := tx.Put(totals.Rows(false), slot.Team, key), tx.Put(totals.Tallies(), slot.Team, count)
	if moved || resized {
		tx.ReportMove(slot.Team)
	}
	if resized && !moved {
		tx.InvalidatePlayer(slot.Team)
	}
}
