package results

import (
	"cmp"
	"context"
	"fmt"
	"math"
	"slices"
	"strconv"
	"strings"
	"time"

	"github.com/go-json-experiment/json"

	"github.com/rankcast/rankcast/rank"
	"github.com/rankcast/rankcast/rank/store"
)

const (
	// A player's results are looked for in this many periods at once, and in at most maxPeriods for one page.
	periodsAtOnce, maxPeriods = 50, 2000

	// tablesAtOnce is how many names of tables are listed at once.
	tablesAtOnce = 200
)

// A PlayerResult is a player's result in one period.
type PlayerResult struct {
	Window string `json:"window"`
	Period string `json:"period,omitzero"`
	Result
	Claimed   bool `json:"claimed,omitzero"`
	Duplicate bool `json:"duplicate,omitzero"` // in the reply to a claim that was made before

	set Set
}

// A PlayerPage is some of a player's results, newest first. It may be short and still have a Next.
type PlayerPage struct {
	Results []PlayerResult `json:"results"`
	Next    string         `json:"next,omitzero"`
}

// A moment orders a board's periods: by their end, latest first, and then by window.
type moment struct {
	end    int64
	window string
}

func momentOf(slot rank.Slot) moment {
	if !slot.HasPeriods() {
		return moment{math.MaxInt64, slot.Name}
	}
	return moment{slot.Next().Period, slot.Name}
}

func (m moment) compare(other moment) int {
	return cmp.Or(cmp.Compare(other.end, m.end), strings.Compare(m.window, other.window))
}

func parseMoment(after string) (moment, error) {
	if after == "" {
		return moment{end: math.MaxInt64}, nil
	}
	text, window, _ := strings.Cut(after, ".")
	end, err := strconv.ParseInt(text, 10, 64)
	if err != nil || end <= 0 || window == "" {
		return moment{}, errBadCursor
	}
	return moment{end, window}, nil
}

// OfPlayer lists a player's results. A hidden player has none until they are shown again.
func (f *Feature) OfPlayer(ctx context.Context, board, player, after string, limit int) (*PlayerPage, error) {
	from, err := parseMoment(after)
	if err = cmp.Or(err, rank.CheckPlayer("player", player), checkLimit(&limit)); err != nil {
		return nil, err
	}
	return rank.WithBoard(ctx, f.host, board, func(b *rank.Board) (*PlayerPage, error) {
		page, at := &PlayerPage{}, from
		if err := f.hurry(ctx, b); err != nil {
			return nil, err
		}
		for range maxPeriods / periodsAtOnce {
			slots, more, err := f.recordedAfter(ctx, b, at)
			if err != nil {
				return nil, err
			}
			found, err := f.find(ctx, b, player, slots)
			if err != nil {
				return nil, err
			}
			if page.Results = append(page.Results, found...); len(page.Results) > limit {
				page.Results, at = page.Results[:limit], momentOf(page.Results[limit-1].set.Slot)
				break
			}
			if at = more; more == (moment{}) {
				return page, nil
			}
		}
		page.Next = fmt.Sprintf("%d.%s", at.end, at.window)
		return page, nil
	})
}

// hurry waits a moment for the final periods that are not yet recorded.
func (f *Feature) hurry(ctx context.Context, b *rank.Board) error {
	queries := make([]store.Query, len(b.Windows))
	for i, w := range b.Windows {
		queries[i] = get(progress(w), markID)
	}
	answers, err := f.host.Shard(b, 0).Read(ctx, queries...)
	for i, answer := range answers {
		if w := b.Windows[i]; w.HasSeal() && parseMark(answer.Value) < w.SealAt(f.host.Now()).Before {
			defer f.host.Hurry(b, recordTask, w.ID)()
		}
	}
	return err
}

// recordedAfter returns, in order, the next few recorded periods after a moment. It also returns the
// moment from which to go on, which is zero if there are no more.
func (f *Feature) recordedAfter(ctx context.Context, b *rank.Board, after moment) (slots []rank.Slot, more moment, _ error) {
	now := f.host.Now()
	queries := make([]store.Query, len(b.Windows))
	for i, w := range b.Windows {
		newest := w.Current(time.Unix(min(after.end-1, now.Unix()), 0))
		queries[i] = store.Query{Op: store.List, Reverse: true, Table: store.Table{Name: windowPrefix(w.ID)}, ID: periodPrefix(newest) + "\xfe", Limit: tablesAtOnce}
	}
	answers, err := f.host.Shard(b, 0).Read(ctx, queries...)
	stopAt := func(slot rank.Slot) {
		if m := momentOf(slot); more == (moment{}) || m.compare(more) < 0 {
			more = m
		}
	}
	for _, answer := range answers {
		for i, table := range answer.Rows {
			set, role := parseTable(b, table.ID)
			if set.Period < set.Oldest(now) {
				break
			}
			if role == headerRole && momentOf(set.Slot).compare(after) > 0 {
				slots = append(slots, set.Slot)
			}
			if i == tablesAtOnce-1 { // the header of this period may be in the part that was not listed
				stopAt(set.Next())
			}
		}
	}
	slices.SortFunc(slots, func(s, t rank.Slot) int { return momentOf(s).compare(momentOf(t)) })
	if len(slots) > periodsAtOnce {
		stopAt(slots[periodsAtOnce-1])
	}
	return slices.DeleteFunc(slots, func(s rank.Slot) bool { return more != moment{} && momentOf(s).compare(more) > 0 }), more, err
}

// getEach answers one query for each set, from the set's shard.
func (f *Feature) getEach(ctx context.Context, b *rank.Board, sets []Set, query func(i int) store.Query) ([]string, error) {
	values := make([]string, len(sets))
	return values, rank.EachShard(b, func(shard int) error {
		var queries []store.Query
		var into []*string
		for i, set := range sets {
			if set.Shard == shard {
				queries, into = append(queries, query(i)), append(into, &values[i])
			}
		}
		if len(queries) == 0 {
			return nil
		}
		answers, err := f.host.Shard(b, shard).Read(ctx, queries...)
		for i, answer := range answers {
			*into[i] = answer.Value
		}
		return err
	})
}

// locate returns the sets of some recorded periods in which a player has a result, and their block in each.
func (f *Feature) locate(ctx context.Context, b *rank.Board, player string, slots []rank.Slot) (sets []Set, blocks []string, _ error) {
	all := make([]Set, len(slots))
	names, err := f.getEach(ctx, b, all, func(i int) store.Query { return get(headers(slots[i]), setID) })
	if err != nil {
		return nil, nil, err
	}
	for i, name := range names {
		if all[i] = (Set{Slot: slots[i], Name: name}); name != playersSet {
			all[i].Shard = b.ShardOf(player)
		}
	}
	ids, err := f.getEach(ctx, b, all, func(i int) store.Query { return get(all[i].Index(), player) })
	for i, id := range ids {
		if id != "" {
			sets, blocks = append(sets, all[i]), append(blocks, id)
		}
	}
	return sets, blocks, err
}

// find returns a player's results in some recorded periods, or none if the player is hidden.
func (f *Feature) find(ctx context.Context, b *rank.Board, player string, slots []rank.Slot) (found []PlayerResult, _ error) {
	sets, ids, err := f.locate(ctx, b, player, slots)
	if err != nil || len(sets) == 0 {
		return nil, err
	}
	heads, badHeads := f.getEach(ctx, b, make([]Set, len(sets)), func(i int) store.Query { return get(headers(sets[i].Slot), headerID) })
	blocks, badBlocks := f.getEach(ctx, b, sets, func(i int) store.Query { return get(sets[i].Blocks(), ids[i]) })
	claims, badClaims := f.getEach(ctx, b, sets, func(i int) store.Query { return get(sets[i].table(claimsRole), player) })
	described, err := f.host.DescribePlayers(ctx, b, []string{player})
	if err = cmp.Or(badHeads, badBlocks, badClaims, err); err != nil || described[0].Hidden {
		return nil, err
	}
	for i, set := range sets {
		r := &recording{Feature: f, slot: set.Slot}
		if heads[i] == "" { // dropped meanwhile
			continue
		}
		if err = json.Unmarshal([]byte(heads[i]), &r.header); err != nil {
			return nil, err
		}
		for _, result := range r.resultsOf(r.Lists[playersSet], set.Shard, ParseBlockID(ids[i]), blocks[i]) {
			if result.Player != nil && *result.Player == player {
				result.Name, result.Meta = described[0].Name, described[0].Meta
				found = append(found, PlayerResult{Window: set.Window.Name, Period: set.Label(), Result: result, Claimed: claims[i] != "", set: set})
			}
		}
	}
	return found, nil
}
