package transfer

import (
	"cmp"
	"context"
	"errors"
	"io"
	"time"

	"github.com/go-json-experiment/json/jsontext"

	"github.com/rankcast/rankcast/rank"
	"github.com/rankcast/rankcast/rank/feature/transfer/sheet"
)

// opCells is about how many cells one op of an import puts. That is more than a batch of requests has,
// because each commit waits for the disk. It still takes a store only a few milliseconds.
const opCells = 600

// open reads the file's header. In a replace, players keep their names and meta only if the file gives none.
func (im *importer) open(ctx context.Context) (err error) {
	im.closeSheet()
	im.sheet, err = sheet.Open(ctx, im.contents, im.ReadOptions, sheet.Target{Settings: &im.board.Settings, Zone: im.board.Zone})
	if err == nil && im.draft != nil {
		im.draft.DropNames, im.draft.DropMeta = im.sheet.Has(sheet.Name) && !im.byName(), im.sheet.Has(sheet.Meta)
	}
	return err
}

func (im *importer) closeSheet() {
	if im.sheet != nil {
		im.sheet.Close()
	}
}

// eachRow calls visit with each of the file's rows and its player, until it fails.
func (im *importer) eachRow(ctx context.Context, visit func(*sheet.Row) error) error {
	return eachRow(ctx, im.sheet.Rows(), func(row *sheet.Row) error {
		im.identify(row)
		return visit(row)
	})
}

func eachRow(ctx context.Context, rows *sheet.Reader, visit func(*sheet.Row) error) error {
	for {
		row, err := rows.Read()
		if errors.Is(err, io.EOF) {
			return nil
		}
		if err = cmp.Or(err, ctx.Err()); err == nil {
			err = visit(&row)
		}
		if err != nil {
			return err
		}
	}
}

// eachRowAhead is eachRow that reads on in another goroutine while visit works. Either way, the error is that of the earliest line.
func eachRowAhead(ctx context.Context, rows *sheet.Reader, visit func(*sheet.Row) error) error {
	const batchRows = 256
	ctx, stop := context.WithCancel(ctx)
	defer stop()
	batches := make(chan []*sheet.Row)
	var readErr, visitErr error
	go func() {
		defer close(batches)
		var batch []*sheet.Row
		readErr = eachRow(ctx, rows, func(row *sheet.Row) error {
			if batch = append(batch, row); len(batch) == batchRows {
				batches <- batch
				batch = make([]*sheet.Row, 0, batchRows)
			}
			return nil
		})
		batches <- batch
	}()
	for batch := range batches { // to its end, so that the goroutine has finished
		for i := 0; i < len(batch) && visitErr == nil; i++ {
			if visitErr = visit(batch[i]); visitErr != nil {
				stop()
			}
		}
	}
	return cmp.Or(visitErr, readErr)
}

// cells returns about how many cells a row puts.
func (im *importer) cells(row *sheet.Row) int {
	return rank.ScoreCells(im.board, len(row.Segments), row.Name != "" || row.Meta != "", row.ID != "")
}

func (im *importer) scoreOf(row *sheet.Row) rank.Score {
	score := rank.Score{
		Player: rank.ID(row.Player), Score: row.Score, Event: row.Event, Count: row.Count, ID: rank.ID(row.ID), Tiebreak: row.Tiebreak,
		Status: row.Status, Team: rank.ID(row.Team), Imported: true, Import: im.tag(), Key: im.SentBy,
	}
	for _, segment := range row.Segments {
		score.Segments = append(score.Segments, rank.ID(segment))
	}
	if row.Name != "" {
		score.Name = &row.Name
	}
	if row.Meta != "" {
		score.Meta = jsontext.Value(row.Meta)
	}
	if row.Details != "" {
		score.Details = jsontext.Value(row.Details)
	}
	if row.At != nil {
		score.At = &rank.Time{Time: *row.At}
	}
	return score
}

// A pendingRow is a row that has been read but not yet applied.
type pendingRow struct {
	*sheet.Row
	shard   int
	index   int // among the file's rows for that shard, from 0
	now     time.Time
	refusal error

	score    rank.ValidScore
	validRev uint64         // of the settings under which score was validated, or 0
	inDraft  *rank.PlayerOp // in a replace, this counts the score
}

// validate checks the row as the API checks a score. What depends on the player's cells is checked when it is counted.
func (im *importer) validate(b *rank.Board, e *pendingRow) error {
	err := im.compile(b, e)
	if err == nil && e.ID == "" { // one with an id may be valid on a closed board, as a repeat
		err = e.checkOpen(b)
	}
	return sheet.AtLineIf(e.Line, err)
}

// compile sets the row's score, unless that was done under the same settings.
func (im *importer) compile(b *rank.Board, e *pendingRow) error {
	if e.validRev == b.Rev {
		return nil
	}
	score, err := im.host.Validate(b, new(im.scoreOf(e.Row)))
	if err == nil {
		e.score, e.validRev = score, b.Rev
	}
	return err
}

// checkOpen refuses the row if the board is closed for its date.
func (e *pendingRow) checkOpen(b *rank.Board) error {
	if e.At != nil && e.At.Before(e.now) {
		return b.Accepts(*e.At, e.now)
	}
	return b.Accepts(e.now, e.now)
}

// count counts the row in an op, unless it repeats an id.
func (e *pendingRow) count(h *rank.Host, tx *rank.Tx, b *rank.Board) (duplicate bool, err error) {
	player := h.OpenPlayer(tx, b, e.Player, e.now)
	if e.inDraft == nil {
		return e.score.Count(player)
	}
	err = e.inDraft.Run(player)
	return e.inDraft.Result.Duplicate, err
}
