package results

import (
	"cmp"
	"context"
	"fmt"
	"math"
	"slices"
	"strconv"
	"strings"

	"github.com/go-json-experiment/json"

	"github.com/rankcast/rankcast/rank"
	"github.com/rankcast/rankcast/rank/store"
)

const (
	// A player's results are read this many at once, and a page looks at no more than maxPeriods of them.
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

	set     Set
	claimID string
}

// A PlayerQuery names a page of a player's results. Whatever is empty is the default: every window and period, 100 rows.
type PlayerQuery struct {
	Window    string
	Period    string // of Window, or of the first window
	Unclaimed bool   // only the prizes that are still to be claimed
	After     string // a PlayerPage's Next
	Limit     int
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

func (m moment) cursor() string { return fmt.Sprintf("%d.%s", m.end, m.window) }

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
func (f *Feature) OfPlayer(ctx context.Context, board, player string, q PlayerQuery) (*PlayerPage, error) {
	from, err := parseMoment(q.After)
	if err = cmp.Or(err, rank.CheckPlayer("player", player), checkLimit(&q.Limit)); err != nil {
		return nil, err
	}
	return rank.WithBoard(ctx, f.host, board, func(b *rank.Board) (*PlayerPage, error) {
		if err := f.hurry(ctx, b); err != nil {
			return nil, err
		}
		slots, more, err := f.periodsOf(ctx, b, player, &q, from)
		if err != nil {
			return nil, err
		}
		page := &PlayerPage{}
		for some := range slices.Chunk(slots, periodsAtOnce) {
			found, err := f.find(ctx, b, player, some)
			if err != nil {
				return nil, err
			}
			found = slices.DeleteFunc(found, func(r PlayerResult) bool { return q.Unclaimed && (r.Prize == "" || r.Claimed) })
			if page.Results = append(page.Results, found...); len(page.Results) > q.Limit {
				page.Results, page.Next = page.Results[:q.Limit], momentOf(page.Results[q.Limit-1].set.Slot).cursor()
				return page, nil
			}
		}
		if more {
			page.Next = momentOf(slots[len(slots)-1]).cursor()
		}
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

// periodsOf returns, in order, the periods after a moment in which to look for a page of a player's results, and whether there are more.
func (f *Feature) periodsOf(ctx context.Context, b *rank.Board, player string, q *PlayerQuery, after moment) (slots []rank.Slot, more bool, _ error) {
	windows := b.Windows
	if q.Window != "" || q.Period != "" {
		slot, err := rank.Table{Window: q.Window, Period: q.Period}.Find(b, f.host.Now())
		if err != nil || q.Period != "" && momentOf(slot).compare(after) <= 0 {
			return nil, false, err
		}
		if q.Period != "" {
			return []rank.Slot{slot}, false, nil
		}
		windows = []*rank.Window{slot.Window}
	}
	enough := q.Limit + periodsAtOnce // a few may be open, or have no result
	if q.Unclaimed {
		enough = maxPeriods
	}
	for _, w := range windows {
		if !w.HasSeal() {
			continue
		}
		for _, kind := range []string{ofRows, ofGroups} {
			some, err := f.readTimeline(ctx, w, kind, player, after, enough+1)
			if err != nil {
				return nil, false, err
			}
			slots = append(slots, some...)
		}
	}
	slices.SortFunc(slots, func(s, t rank.Slot) int { return momentOf(s).compare(momentOf(t)) })
	slots = slices.Compact(slots)
	return slots[:min(len(slots), enough)], len(slots) > enough, nil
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

// locate returns the sets of those periods that are recorded and in which a player has a result, and their block in each.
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

// find returns a player's results in some periods, or none if the player is hidden.
func (f *Feature) find(ctx context.Context, b *rank.Board, player string, slots []rank.Slot) ([]PlayerResult, error) {
	found, hidden, err := f.findEvenIfHidden(ctx, b, player, slots)
	if hidden {
		return nil, err
	}
	return found, err
}

func (f *Feature) findEvenIfHidden(ctx context.Context, b *rank.Board, player string, slots []rank.Slot) (found []PlayerResult, hidden bool, _ error) {
	sets, ids, err := f.locate(ctx, b, player, slots)
	if err != nil || len(sets) == 0 {
		return nil, false, err
	}
	heads, badHeads := f.getEach(ctx, b, make([]Set, len(sets)), func(i int) store.Query { return get(headers(sets[i].Slot), headerID) })
	blocks, badBlocks := f.getEach(ctx, b, sets, func(i int) store.Query { return get(sets[i].Blocks(), ids[i]) })
	claims, badClaims := f.getEach(ctx, b, sets, func(i int) store.Query { return get(sets[i].table(claimsRole), player) })
	described, err := f.host.DescribePlayers(ctx, b, []string{player})
	if err = cmp.Or(badHeads, badBlocks, badClaims, err); err != nil {
		return nil, false, err
	}
	for i, set := range sets {
		r := &recording{Feature: f, slot: set.Slot}
		if heads[i] == "" { // dropped meanwhile
			continue
		}
		if err = json.Unmarshal([]byte(heads[i]), &r.header); err != nil {
			return nil, false, err
		}
		for _, result := range r.resultsOf(r.Lists[playersSet], set.Shard, ParseBlockID(ids[i]), blocks[i]) {
			if result.Player != nil && *result.Player == player {
				result.Name, result.Meta = described[0].Name, described[0].Meta
				found = append(found, PlayerResult{Window: set.Window.Name, Period: set.Label(), Result: result, Claimed: claims[i] != "", set: set, claimID: claims[i]})
			}
		}
	}
	return found, described[0].Hidden, nil
}
