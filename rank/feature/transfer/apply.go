package transfer

import (
	"context"
	"errors"
	"fmt"
	"time"

	"golang.org/x/sync/errgroup"

	"github.com/rankcast/rankcast/rank"
	"github.com/rankcast/rankcast/rank/feature/transfer/sheet"
	"github.com/rankcast/rankcast/rank/internal/wait"
)

const (
	// An op that has run maxRuns times keeps conflicting with another node's writes, so its chunk is split in two.
	maxRuns = 8

	// A commit is tried this often while the store does not answer, which is long enough for a short failover.
	tries    = 4
	tryPause = 250 * time.Millisecond
)

var (
	errContended  = errors.New("another node keeps changing these players")
	errRolledBack = rank.CodeOverloaded.New("the store lost rows that it had taken")
)

// apply counts the rows that the shards' progress does not yet cover, and returns how many it
// counted. It reads the next round of rows while the store applies the last.
func (im *importer) apply(ctx context.Context, before []Progress) (applied int, err error) {
	group, ctx := errgroup.WithContext(ctx)
	rounds := make(chan []*pendingRow)
	group.Go(func() error {
		defer close(rounds)
		return im.readRounds(ctx, before, rounds)
	})
	group.Go(func() error {
		done := newStatus(im.ID, &im.manifest, before).Done
		for round := range rounds {
			if im.Progress != nil {
				im.Progress(done, im.Rows)
			}
			n, err := im.applyRound(ctx, round)
			if applied, done = applied+n, done+len(round); err != nil {
				return err
			}
		}
		return nil
	})
	err = group.Wait()
	return applied, err
}

// readRounds cuts the file into rounds. A round ends when one shard has enough rows for an op.
func (im *importer) readRounds(ctx context.Context, before []Progress, rounds chan<- []*pendingRow) error {
	var round []*pendingRow
	seen, cells := make([]int, len(before)), make([]int, len(before))
	send := func() error {
		select {
		case rounds <- round:
			round = make([]*pendingRow, 0, len(round))
			clear(cells)
			return nil
		case <-ctx.Done():
			return ctx.Err()
		}
	}
	err := im.eachRow(ctx, func(row *sheet.Row) error {
		shard := im.board.ShardOf(row.Player)
		if seen[shard]++; seen[shard] <= before[shard].Done {
			return nil
		}
		e := &pendingRow{Row: row, shard: shard, index: seen[shard] - 1}
		_ = im.compile(im.board, e) // to spare its commit the work; that reports any error
		round = append(round, e)
		if cells[shard] += im.cells(row); cells[shard] < opCells {
			return nil
		}
		return send()
	})
	if err != nil {
		return err
	}
	return send()
}

func (im *importer) applyRound(ctx context.Context, round []*pendingRow) (applied int, err error) {
	chunks, counts := make([][]*pendingRow, im.board.Shards), make([]int, im.board.Shards)
	for _, e := range round {
		e.now = im.host.Stamp() // so that ties keep the file's order, whichever shard commits first
		chunks[e.shard] = append(chunks[e.shard], e)
	}
	err = rank.EachShard(im.board, func(shard int) error {
		if len(chunks[shard]) == 0 {
			return nil
		}
		return im.applyChunk(ctx, chunks[shard], &counts[shard])
	})
	for _, n := range counts {
		applied += n
	}
	return applied, err
}

// applyChunk applies consecutive rows of one shard. The shard's saved progress makes a retry safe.
func (im *importer) applyChunk(ctx context.Context, chunk []*pendingRow, applied *int) error {
	for failures := 0; ; {
		err := im.with(ctx, func(b *rank.Board) error { return im.commit(ctx, b, chunk, applied) })
		switch {
		case errors.Is(err, errRefused):
		case errors.Is(err, errContended):
			if err = im.applyChunk(ctx, chunk[:len(chunk)/2], applied); err != nil {
				return err
			}
			chunk = chunk[len(chunk)/2:]
		case rank.HasCode(err, rank.CodeUnavailable, rank.CodeOverloaded) && failures < tries-1:
			failures++
			wait.For(ctx, tryPause)
		default:
			return err
		}
	}
}

// prepareChunk validates each row. In a replace, the draft then makes their ops.
func (im *importer) prepareChunk(ctx context.Context, b *rank.Board, chunk []*pendingRow) error {
	for _, e := range chunk {
		if err := im.validate(b, e); err != nil {
			return err
		}
	}
	if im.draft == nil {
		return nil
	}
	scores := make([]rank.Score, len(chunk))
	for i, e := range chunk {
		scores[i] = im.scoreOf(e.Row)
	}
	ops, err := im.draft.Prepare(ctx, b, scores)
	for i, op := range ops {
		chunk[i].inDraft = op
	}
	return err
}

// storedRefusal describes a refused row by its line and code. It is stored where no erase reaches,
// so it leaves out the message, which may quote the row.
func (e *pendingRow) storedRefusal() string {
	return fmt.Sprintf("line %d: %s", e.Line, rank.ErrorOf(e.refusal).Code)
}

// errRefused says that a row has been marked as refused, and that its chunk must run again without it.
var errRefused = errors.New("a row was refused")

// commit applies those rows of a chunk that are past the shard's progress, and saves the new progress in the same op.
func (im *importer) commit(ctx context.Context, b *rank.Board, chunk []*pendingRow, applied *int) error {
	err := im.prepareChunk(ctx, b, chunk)
	if err != nil {
		return err
	}
	op := new(rank.Op)
	for _, e := range chunk {
		op.Cells += im.cells(e.Row)
	}
	var runs, counted int
	var refused *pendingRow
	op.Run = func(tx *rank.Tx) error {
		var refusal error
		counted, refused = 0, nil
		if runs++; runs > maxRuns && len(chunk) > 1 {
			return errContended
		}
		record := tx.Get(progressTable, im.tag())
		if record == struckProgress {
			return errStruck
		}
		progress := decode[Progress](record)
		// The progress also looks behind while it is not yet loaded. Go on, so that one read loads it and the rows' cells.
		behind := progress.Done < chunk[0].index
		for _, e := range chunk {
			if e.index < progress.Done {
				continue
			}
			progress.Done, progress.UpdatedAt = e.index+1, e.now.UTC().Truncate(time.Millisecond)
			if e.refusal != nil {
				progress.add(Progress{Refused: 1, Refusal: e.storedRefusal()})
				continue
			}
			// A row may seem refused only because its idempotency key is not yet loaded. The
			// later rows run too, so that one read loads the cells of all.
			switch duplicate, err := e.count(im.host, tx, b); {
			case err != nil && refused == nil:
				refused, refusal = e, sheet.AtLine(e.Line, err)
			case duplicate:
				progress.Duplicates++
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
		tx.Put(progressTable, im.tag(), encode(progress))
		return nil
	}
	switch err = im.host.Shard(b, chunk[0].shard).Write(ctx, op); {
	case err != nil:
		return err
	case refused != nil && im.draft == nil:
		// Skip the row and go on. If the import stopped here, sending the file again could never finish it.
		refused.refusal = op.Err
		im.refusal.CompareAndSwap(nil, new(op.Err.Error()))
		return errRefused
	case op.Err == nil:
		*applied += counted
	}
	return op.Err
}
