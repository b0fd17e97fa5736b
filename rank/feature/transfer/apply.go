package transfer

import (
	"context"
	"errors"
	"time"

	"golang.org/x/sync/errgroup"

	"github.com/rankcast/rankcast/rank"
	"github.com/rankcast/rankcast/rank/feature/transfer/sheet"
)

const (
	// An op that has run this often keeps losing to another node's writes, and is split.
	maxRuns = 8

	// A store that does not answer is tried this often: a failover is soon over.
	tries    = 4
	tryPause = 250 * time.Millisecond
)

var (
	errContended  = errors.New("another node keeps changing these players")
	errRolledBack = rank.CodeOverloaded.New("the store lost rows that it had taken")
)

// An entry is a row on its way into a shard.
type entry struct {
	*sheet.Row
	shard   int
	nth     int // among the file's rows for that shard, from 0
	now     time.Time
	refusal error
}

// apply counts the rows that the shards have not, and returns how many.
// The file is read a round ahead of the store.
func (j *job) apply(ctx context.Context, before []Progress) (applied int, err error) {
	group, ctx := errgroup.WithContext(ctx)
	rounds := make(chan []*entry)
	group.Go(func() error {
		defer close(rounds)
		return j.deal(ctx, before, rounds)
	})
	group.Go(func() error {
		done := newStatus(j.ID, &j.manifest, before).Done
		for round := range rounds {
			if j.Progress != nil {
				j.Progress(done, j.Rows)
			}
			n, err := j.applyRound(ctx, round)
			if applied, done = applied+n, done+len(round); err != nil {
				return err
			}
		}
		return nil
	})
	err = group.Wait()
	return applied, err
}

// deal cuts the file into rounds, each of which ends when a shard has an op's worth.
func (j *job) deal(ctx context.Context, before []Progress, rounds chan<- []*entry) error {
	var round []*entry
	seen, cells := make([]int, len(before)), make([]int, len(before))
	send := func() error {
		select {
		case rounds <- round:
			round = make([]*entry, 0, len(round))
			clear(cells)
			return nil
		case <-ctx.Done():
			return errCalledOff
		}
	}
	err := j.each(ctx, func(row *sheet.Row) error {
		shard := j.board.ShardOf(row.Player)
		if seen[shard]++; seen[shard] <= before[shard].Done {
			return nil
		}
		round = append(round, &entry{Row: row, shard: shard, nth: seen[shard] - 1})
		if cells[shard] += j.cells(row); cells[shard] < opCells {
			return nil
		}
		return send()
	})
	if err != nil {
		return err
	}
	return send()
}

func (j *job) applyRound(ctx context.Context, round []*entry) (applied int, err error) {
	chunks, counts := make([][]*entry, j.board.Shards), make([]int, j.board.Shards)
	for _, e := range round {
		e.now = j.host.Stamp() // in the file's order, whichever shard is quicker
		chunks[e.shard] = append(chunks[e.shard], e)
	}
	err = rank.EachShard(j.board, func(shard int) error {
		if len(chunks[shard]) == 0 {
			return nil
		}
		return j.applyChunk(ctx, chunks[shard], &counts[shard])
	})
	for _, n := range counts {
		applied += n
	}
	return applied, err
}

// applyChunk applies rows that follow one another in a shard. The shard's progress makes it safe to try again.
func (j *job) applyChunk(ctx context.Context, chunk []*entry, applied *int) error {
	for failures := 0; ; {
		err := j.with(ctx, func(b *rank.Board) error { return j.commit(ctx, b, chunk, applied) })
		switch {
		case errors.Is(err, errRefused):
		case errors.Is(err, errContended):
			if err = j.applyChunk(ctx, chunk[:len(chunk)/2], applied); err != nil {
				return err
			}
			chunk = chunk[len(chunk)/2:]
		case rank.HasCode(err, rank.CodeUnavailable, rank.CodeOverloaded) && failures < tries-1:
			failures++
			time.Sleep(tryPause)
		default:
			return err
		}
	}
}

// prepareChunk makes a score of each row. In a replace, their ops are the draft's.
func (j *job) prepareChunk(ctx context.Context, b *rank.Board, chunk []*entry) (postings []posting, err error) {
	postings = make([]posting, len(chunk))
	for i, e := range chunk {
		if postings[i], err = j.post(b, e.Row, e.now); err != nil {
			return nil, err
		}
	}
	if j.draft == nil {
		return postings, nil
	}
	scores := make([]rank.Score, len(chunk))
	for i, e := range chunk {
		scores[i] = *scoreOf(e.Row)
	}
	ops, err := j.draft.Prepare(ctx, b, scores)
	for i, op := range ops {
		postings[i].PlayerOp = op
	}
	return postings, err
}

// errRefused says that a row has been marked as refused, and that its chunk must run again without it.
var errRefused = errors.New("a row was refused")

// commit counts those of a chunk's rows that its shard has not, and moves the progress on, in one op.
func (j *job) commit(ctx context.Context, b *rank.Board, chunk []*entry, applied *int) error {
	postings, err := j.prepareChunk(ctx, b, chunk)
	if err != nil {
		return err
	}
	op := new(rank.Op)
	for _, e := range chunk {
		op.Cells += j.cells(e.Row)
	}
	var runs, counted int
	var culprit *entry
	op.Run = func(tx *rank.Tx) error {
		var refusal error
		counted, culprit = 0, nil
		if runs++; runs > maxRuns && len(chunk) > 1 {
			return errContended
		}
		record := tx.Get(progresses, j.ID)
		t := decode[Progress](record)
		// Progress that is not loaded yet looks behind: go on, so that the rows' cells are loaded with it.
		behind := t.Done < chunk[0].nth
		for i, e := range chunk {
			if e.nth < t.Done {
				continue
			}
			t.Done, t.UpdatedAt = e.nth+1, e.now.UTC().Truncate(time.Millisecond)
			if e.refusal != nil {
				t.add(Progress{Refused: 1, Refusal: e.refusal.Error()})
				continue
			}
			player := postings[i].open(j.host, tx, b)
			// A row may look refused only until its guard is loaded. The later rows
			// run too, so that one read loads the cells of all.
			switch err := postings[i].Run(player); {
			case err != nil && culprit == nil:
				culprit, refusal = e, atLine(e.Line, err)
			case postings[i].Result.Duplicate:
				t.Duplicates++
			default:
				counted++
			}
		}
		if refusal != nil {
			return refusal
		}
		if behind {
			return errRolledBack
		}
		tx.Put(progresses, j.ID, encode(t))
		return nil
	}
	switch err = j.host.Shard(b, chunk[0].shard).Write(ctx, op); {
	case err != nil:
		return err
	case culprit != nil && j.draft == nil:
		// To stop here would leave an import that no resend could finish.
		culprit.refusal = op.Err
		return errRefused
	case op.Err == nil:
		*applied += counted
	}
	return op.Err
}
