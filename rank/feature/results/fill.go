package results

import (
	"context"
	"slices"
	"time"

	"github.com/rankcast/rankcast/rank"
)

const (
	// rowsPerBlock is how many rows of a table one step reads, and so the most in a recorded block.
	rowsPerBlock = 200

	// blocksPerStep is the most blocks that are read at once.
	blocksPerStep = 64

	// settleDelay is how long to wait for a table that is not yet final.
	settleDelay = time.Second
)

func (r *recorder) newJob(ctx context.Context, slot rank.Slot) (*job, error) {
	players := &list{Set: playersSet}
	j := &job{Period: slot.Period, Left: []string{playersSet}, Header: header{r.termsOf(slot), map[string]*list{playersSet: players}}}
	for _, table := range r.tables {
		if table.Has(slot.Window) {
			j.Left, j.Header.Lists[table.Name] = append(j.Left, table.Name), &list{Set: table.Name}
		}
	}
	groups := j.Header.Terms.Groups
	if groups == "" {
		return j, nil
	}
	runs := make([][]run, slot.Board.Shards)
	err := rank.EachShard(slot.Board, func(shard int) error {
		answers, err := r.host.Shard(slot.Board, shard).Read(ctx, get(Set{Slot: slot, Name: groups}.sizes(), sizesID))
		if err != nil {
			return err
		}
		for section, blocks := range parseSizes(answers[0].Value) {
			if blocks > 0 {
				runs[shard] = append(runs[shard], run{shard, section, blocks})
			}
		}
		return nil
	})
	if players.Runs = slices.Concat(runs...); len(players.Runs) > 0 { // otherwise all the scores are older than the grouping
		players.Set = groups
		slices.SortStableFunc(players.Runs, func(a, b run) int { return b.Section - a.Section })
	}
	return j, err
}

// fill takes a step in the first list that is not finished.
func (r *recorder) fill(ctx context.Context, rec *recording, j *job) (time.Time, error) {
	l, now := j.Header.Lists[j.Left[0]], r.host.Now()
	view := &rank.View{Table: rank.Table{Window: rec.slot.Name, Period: rec.slot.Label()}, After: j.After, MinRank: j.MinRank, Limit: rowsPerBlock}
	if l.Set == rec.Terms.Groups {
		return now, r.countGroups(ctx, rec, j, view)
	}
	read := r.host.Standings().Page
	if i := slices.IndexFunc(r.tables, func(t Table) bool { return t.Name == l.Set }); i >= 0 {
		if read = r.tables[i].Page; !r.tables[i].Has(rec.slot.Window) {
			delete(j.Header.Lists, l.Set)
			return now, r.save(ctx, j.finishList(), nil)
		}
	}
	page, err := read(ctx, rec.slot.Board, view)
	if err != nil || !page.Final {
		return now.Add(settleDelay), err
	}
	return now, r.copyRows(ctx, rec, j, page)
}

func (j *job) finishList() *job {
	j.Left, j.After, j.MinRank, j.At = j.Left[1:], "", 0, position{}
	return j
}

// countGroups counts the results in some groups, which need no copy.
func (r *recorder) countGroups(ctx context.Context, rec *recording, j *job, view *rank.View) error {
	l := j.Header.Lists[playersSet]
	blocks, next, err := rec.load(ctx, l, j.At, blocksPerStep)
	if err != nil {
		return err
	}
	for _, block := range blocks {
		l.Total += len(block.results)
	}
	if j.At = next; next.Run == len(l.Runs) {
		view.Limit = 0
		page, err := r.host.Standings().Page(ctx, rec.slot.Board, view)
		if err != nil {
			return err
		}
		l.Rows, j = page.Total, j.finishList()
	}
	return r.save(ctx, j, nil)
}

// copyRows stores as a block those of a page's rows that belong in the results.
func (r *recorder) copyRows(ctx context.Context, rec *recording, j *job, page *rank.Page) error {
	l, prizes := j.Header.Lists[j.Left[0]], awardsOf(rec.Terms.Prizes, page.Total, "")
	var block Block
	var last int
	for i := range page.Entries {
		if last = page.Entries[i].Rank; prizes.nextRecorded(last) == last {
			block.Rows = append(block.Rows, rowOf(&page.Entries[i]))
		}
	}
	switch next := prizes.nextRecorded(last); {
	case page.Next == "" || next == 0:
		j.finishList()
	case next > last:
		j.After, j.MinRank = "", next
	default:
		j.After, j.MinRank = page.Next, 0
	}
	if l.Rows = page.Total; len(block.Rows) == 0 {
		return r.save(ctx, j, nil)
	}
	if len(l.Runs) == 0 {
		l.Runs = []run{{}}
	}
	set, id := Set{Slot: rec.slot, Name: l.Set}, BlockID{Number: l.Runs[0].Blocks}.String()
	l.Runs[0].Blocks, l.Total = l.Runs[0].Blocks+1, l.Total+len(block.Rows)
	index, record, oldest := set.Index(), block.Record(), set.Oldest(r.host.Now())
	return r.save(ctx, j, func(tx *rank.Tx) {
		if tx.Put(set.Blocks(), id, record); l.Set != playersSet {
			return
		}
		set.SetSizes(tx, []int{l.Runs[0].Blocks})
		for _, row := range block.Rows {
			tx.Insert(index, row.ID, id) // the saved cursor shows that the row is new
			set.AddToTimeline(tx, row.ID, oldest)
		}
	})
}
