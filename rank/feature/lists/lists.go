// Package lists keeps small lists that belong to one player, such as recent
// searches or unread counts. A list has each item once, with a count above
// zero, and the item that was last added to comes first. Nothing happens to a
// list in the background.
package lists

import (
	"cmp"
	"context"
	"net/netip"
	"slices"
	"strconv"

	"github.com/rankcast/rankcast/rank"
	"github.com/rankcast/rankcast/rank/internal/ledger"
	"github.com/rankcast/rankcast/rank/internal/points"
)

// A List names one.
type List struct {
	Player, Name string

	// Own says that the player changes it themselves, so the board's rate applies.
	Own bool

	// Guest is the address of a guest who does so. What guests store is rationed.
	Guest *netip.Addr
}

// Check refuses names that no list can have.
func (l List) Check() error {
	return cmp.Or(rank.CheckPlayer("player", l.Player), rank.CheckName("the list's name", l.Name))
}

// A Change adds to the count of an item.
type Change struct {
	Item rank.ID     `json:"item"`
	Add  rank.Number `json:"add"`  // 1 if left out
	Keep *int        `json:"keep"` // how many of the newest items to leave
	ID   rank.ID     `json:"id"`
}

// A Result is a list just after a change.
type Result struct {
	Total     int          `json:"total"`
	Entries   []rank.Entry `json:"entries"`
	Duplicate bool         `json:"duplicate,omitzero"`
}

// Add changes an item's count. Adding moves it to the front; subtracting leaves
// it in place, or removes it at zero.
func Add(ctx context.Context, h *rank.Host, b *rank.Board, l List, c Change) (*Result, error) {
	name, keep := string(c.Item), *cmp.Or(c.Keep, new(maxItems))
	amount, badAmount := points.Scale(0).Parse("add", cmp.Or(c.Add, "1"), false)
	if badAmount != nil {
		badAmount = rank.CodeInvalid.New("add must be a whole number within ±%d, not %.64s", points.Max, c.Add)
	}
	if err := cmp.Or(rank.CheckID("item", name), badAmount, rank.CheckRange("keep", keep, 1, maxItems)); err != nil {
		return nil, err
	}
	return l.edit(ctx, h, b, string(c.ID), ledger.Content(name, amount, int64(keep)), func(items []item) ([]item, error) {
		i := slices.IndexFunc(items, func(it item) bool { return it.name == name })
		if i < 0 {
			i, items = len(items), append(items, item{name: name})
		}
		changed := item{name, items[i].count + amount}
		if changed.count > points.Max {
			return nil, points.Scale(0).OutOfRange("the item's count")
		}
		if items = slices.Delete(items, i, i+1); amount > 0 {
			i = 0
		}
		if changed.count > 0 {
			items = slices.Insert(items, i, changed)
		}
		return items[:min(keep, len(items))], nil
	})
}

// Clear removes an item or, given none, the whole list.
func Clear(ctx context.Context, h *rank.Host, b *rank.Board, l List, name, id string) (*Result, error) {
	if name != "" {
		if err := rank.CheckID("item", name); err != nil {
			return nil, err
		}
	}
	return l.edit(ctx, h, b, id, ledger.Content(name), func(items []item) ([]item, error) {
		return slices.DeleteFunc(items, func(it item) bool { return name == "" || it.name == name }), nil
	})
}

// edit changes a list, once for each id that is not empty.
func (l List) edit(ctx context.Context, h *rank.Host, b *rank.Board, id string, content []byte, change func([]item) ([]item, error)) (*Result, error) {
	if err := cmp.Or(l.Check(), rank.CheckID("id", cmp.Or(id, "none"))); err != nil {
		return nil, err
	}
	var items []item
	var repeat bool
	err := h.Do(ctx, b, &rank.PlayerOp{Player: l.Player, Run: func(p *rank.PlayerTx) (err error) {
		all := record(p.Get(records, p.ID))
		if items = all.items(l.Name); id != "" {
			// No score's id has a control character, so none is taken for one of these.
			if repeat, err = p.Once(rank.Request{ID: l.Name + "\x00" + id, Content: content, Own: l.Own}); err != nil {
				return rank.CodeIDConflict.New("id %.64q was already used for another change to this list; give each change its own", id)
			}
		}
		if repeat {
			return nil
		}
		if items, err = change(items); err != nil {
			return err
		}
		next, err := all.with(l.Name, items)
		if err == nil && l.Guest != nil {
			err = rank.ChargeGuest(p, *l.Guest, growth(all, next, id != ""))
		}
		if err != nil {
			return err
		}
		if put(p, next); l.Own {
			return p.Pace()
		}
		return nil
	}})
	return &Result{len(items), entries(items), repeat}, err
}

// growth is about how many bytes a change adds to the store.
func growth(from, to record, guarded bool) int {
	const perPlayer, perGuard = 256, 16
	bytes := len(to) - len(from)
	if from == "" {
		bytes += perPlayer
	}
	if guarded {
		bytes += perGuard
	}
	return bytes
}

func put(p *rank.PlayerTx, all record) (changed bool) {
	if changed = p.Put(records, p.ID, string(all)); changed {
		p.Mark(mark(p.ID))
	}
	return changed
}

// mark stands for a player's lists in a notice. It is no player's id, so it evicts no standings.
func mark(player string) string { return player + "\x00lists" }

func entries(items []item) []rank.Entry {
	list := make([]rank.Entry, len(items))
	for i, it := range items {
		list[i] = rank.Entry{Rank: i + 1, Player: it.name, Score: rank.Number(strconv.FormatInt(it.count, 10))}
	}
	return list
}

// Page reads a list in the form of standings, so that it is watched as they are.
func Page(ctx context.Context, h *rank.Host, b *rank.Board, l List) (*rank.Page, error) {
	if err := l.Check(); err != nil {
		return nil, err
	}
	return h.Standings().RecordPage(ctx, b, records, l.Player, mark(l.Player), func(cell string) []rank.Entry {
		return entries(record(cell).items(l.Name))
	})
}

// Eraser deletes a player's lists. Erasing would too, but would not tell their viewers.
func Eraser() rank.Eraser {
	return rank.Eraser{With: func(p *rank.PlayerTx) (bool, error) { return put(p, ""), nil }}
}
