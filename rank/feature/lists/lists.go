// Package lists keeps small lists that belong to one player, such as recent searches or unread counts.
// A list has each item once, with a count above zero. The item that was last added to comes first.
package lists

import (
	"cmp"
	"context"
	"slices"
	"strconv"
	"strings"

	"github.com/rankcast/rankcast/rank"
	"github.com/rankcast/rankcast/rank/internal/points"
)

// A Feature adds lists to an engine. Its methods are safe for concurrent use.
type Feature struct{ host *rank.Host }

// New returns a feature for [rank.Engine.Use].
func New() *Feature { return &Feature{} }

// Register implements [rank.Feature].
func (f *Feature) Register(h *rank.Host) {
	f.host = h
	// An erase deletes the player's record anyway, but only put tells the viewers of their lists.
	h.OnErase(rank.Eraser{With: func(p *rank.PlayerTx) (bool, error) { return put(p, ""), nil }})
	h.OnExport(rank.Exporter{Name: "lists", Read: f.export})
}

// A List identifies one of a player's lists, and says who is changing it.
type List struct {
	Player, Name string

	// Own says that the player changes the list themselves, so the board's rate applies.
	Own bool
}

func (l List) check() error {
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
func (f *Feature) Add(ctx context.Context, board string, l List, c Change) (*Result, error) {
	name, keep := string(c.Item), *cmp.Or(c.Keep, new(maxItems))
	amount, badAmount := points.ParseWhole("add", cmp.Or(c.Add, "1"))
	if badAmount != nil {
		badAmount = rank.CodeInvalid.New("add must be a whole number within ±%d, not %.64s", points.Max, c.Add)
	}
	if err := cmp.Or(rank.CheckID("item", name), badAmount, rank.CheckRange("keep", keep, 1, maxItems)); err != nil {
		return nil, err
	}
	return f.edit(ctx, board, l, string(c.ID), rank.RequestContent(name, amount, int64(keep)), func(items []item) ([]item, error) {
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

// Clear removes the named item, or the whole list if name is empty. An id makes a retry safe.
func (f *Feature) Clear(ctx context.Context, board string, l List, name, id string) (*Result, error) {
	if name != "" {
		if err := rank.CheckID("item", name); err != nil {
			return nil, err
		}
	}
	return f.edit(ctx, board, l, id, rank.RequestContent(name), func(items []item) ([]item, error) {
		return slices.DeleteFunc(items, func(it item) bool { return name == "" || it.name == name }), nil
	})
}

// edit changes a list. If id is not empty, a retry with the same id and content changes nothing.
func (f *Feature) edit(ctx context.Context, board string, l List, id string, content []byte, change func([]item) ([]item, error)) (*Result, error) {
	if err := cmp.Or(l.check(), rank.CheckID("id", cmp.Or(id, "none"))); err != nil {
		return nil, err
	}
	var items []item
	var repeat bool
	run := func(p *rank.PlayerTx) (err error) {
		if err = p.CheckBlock(p.ID); err != nil {
			return err
		}
		all := record(p.Get(records, p.ID))
		if items = all.items(l.Name); id != "" {
			// A score's id has no control character, so this idempotency key never equals one.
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
		if err != nil {
			return err
		}
		if put(p, next); l.Own {
			return p.LimitRate()
		}
		return nil
	}
	err := f.host.WithBoard(ctx, board, func(b *rank.Board) error {
		return f.host.Do(ctx, b, &rank.PlayerOp{Player: l.Player, Run: run})
	})
	return &Result{len(items), entries(items), repeat}, err
}

func put(p *rank.PlayerTx, all record) (changed bool) {
	if changed = p.Put(records, p.ID, string(all)); changed {
		p.InvalidatePlayer(mark(p.ID))
	}
	return changed
}

// mark identifies a player's lists in a commit's notice. It cannot be a player's id, so it evicts no cached standings.
func mark(player string) string { return player + "\x00lists" }

func entries(items []item) []rank.Entry {
	list := make([]rank.Entry, len(items))
	for i, it := range items {
		list[i] = rank.Entry{Rank: i + 1, Player: it.name, Score: rank.Number(strconv.FormatInt(it.count, 10))}
	}
	return list
}

// Page reads a list. The page has the form of standings: an entry's Player is the item, and its Score is the count.
func (f *Feature) Page(ctx context.Context, board string, l List) (*rank.Page, error) {
	_, read, err := f.Source(l)
	if err != nil {
		return nil, err
	}
	return rank.WithBoard(ctx, f.host, board, func(b *rank.Board) (*rank.Page, error) { return read(ctx, b) })
}

// Source returns what a hub subscription needs to watch a list: a key that is unique to the list, and a function
// that reads its Page. Both may be kept for hours, so they hold copies of the names, which may be parts of a request.
func (f *Feature) Source(l List) (key string, read func(context.Context, *rank.Board) (*rank.Page, error), err error) {
	player, name := strings.Clone(l.Player), strings.Clone(l.Name)
	return "list\x00" + player + "\x00" + name, func(ctx context.Context, b *rank.Board) (*rank.Page, error) {
		return f.host.Standings().RecordPage(ctx, b, records, player, mark(player), func(cell string) []rank.Entry {
			return entries(record(cell).items(name))
		})
	}, l.check()
}
