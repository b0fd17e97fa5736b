package transfer

import (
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

func (im *importer) open() (*sheet.Reader, error) {
	return sheet.NewReader(im.file, im.ReadOptions, im.board.Zone)
}

// eachRow calls visit with each of the file's rows, until it fails.
func (im *importer) eachRow(ctx context.Context, visit func(*sheet.Row) error) error {
	rows, err := im.open()
	for err == nil {
		var row sheet.Row
		if row, err = rows.Read(); errors.Is(err, io.EOF) {
			return nil
		}
		if err == nil {
			err = ctx.Err()
		}
		if err == nil {
			err = visit(&row)
		}
	}
	return err
}

// cells returns about how many cells a row puts.
func (im *importer) cells(row *sheet.Row) int {
	return rank.ScoreCells(im.board, len(row.Segments), row.Name != "" || row.Meta != "", row.ID != "")
}

func scoreOf(row *sheet.Row) *rank.Score {
	score := &rank.Score{
		Player: rank.ID(row.Player), Score: row.Score, Event: row.Event, Count: row.Count, ID: rank.ID(row.ID), Tiebreak: rank.Numbers(row.Tiebreak),
		Imported: true,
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
	if row.At != nil {
		score.At = &rank.Time{Time: *row.At}
	}
	return score
}

// A preparedRow is a row with the op that counts it.
type preparedRow struct {
	*rank.PlayerOp
	line int
	now  time.Time

	// mustRepeat says that the board is closed for the row's date. The row is then
	// valid only if the board has already counted its id.
	mustRepeat bool
}

// prepare checks a row as the API checks a score. What depends on the player's cells is checked when the op runs.
func (im *importer) prepare(b *rank.Board, row *sheet.Row, now time.Time) (preparedRow, error) {
	at := now
	if row.At != nil && row.At.Before(now) {
		at = *row.At
	}
	if row.Score == "" && row.Event == "" {
		return preparedRow{}, atLine(row.Line, rank.CodeInvalid.New("the score is empty; fill it in, or remove the row"))
	}
	op, err := im.host.Prepare(b, scoreOf(row), rank.Nothing)
	if err != nil {
		return preparedRow{}, atLine(row.Line, err)
	}
	closed := b.Accepts(at, now)
	if closed != nil && row.ID == "" {
		return preparedRow{}, atLine(row.Line, closed)
	}
	return preparedRow{PlayerOp: op, line: row.Line, now: now, mustRepeat: closed != nil}, nil
}

func (p *preparedRow) open(h *rank.Host, tx *rank.Tx, b *rank.Board) *rank.PlayerTx {
	return h.OpenPlayer(tx, b, p.Player, p.now)
}

// atLine adds a line number to the refusal of a score.
func atLine(line int, err error) error {
	f := rank.ErrorOf(err)
	code := f.Code
	if code == rank.CodeInvalid {
		code = sheet.CodeInvalidCSV
	}
	return code.New("line %d: %s", line, f.Message)
}
