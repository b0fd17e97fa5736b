package transfer

import (
	"context"
	"io"

	"github.com/rankcast/rankcast/rank"
	"github.com/rankcast/rankcast/rank/feature/transfer/sheet"
)

// An Inspection says how a file would be read, and what board it needs.
type Inspection struct {
	Rows     int                `json:"rows"`
	Skipped  sheet.Skipped      `json:"skipped"`
	Settings *sheet.Suggestion  `json:"settings"`
	File     *sheet.Description `json:"file"`
	Warning  string             `json:"warning,omitzero"` // why the board's ranks would differ from the file's
}

// Inspect reads a file for a board that does not exist yet. It refuses the file as Import would, for all that needs no board.
func Inspect(ctx context.Context, body io.Reader, options sheet.Options) (*Inspection, error) {
	if err := options.Check(); err != nil {
		return nil, err
	}
	spool, err := rank.NewTempFile()
	if err != nil {
		return nil, err
	}
	defer spool.Close()
	contents, err := receive(spool, body)
	if err != nil {
		return nil, err
	}
	file, err := sheet.Open(ctx, contents, options, sheet.Target{})
	if err != nil {
		return nil, err
	}
	defer file.Close()

	if file.IsBackup() {
		return nil, file.Explain(rank.CodeInvalid.New("the file is a backup of a board's scores, and lacks its settings; make a board with the same settings, and import it there"))
	}
	found, rows := &Inspection{File: file.Describe()}, file.Rows()
	err = eachRow(ctx, rows, func(row *sheet.Row) error {
		if found.Rows++; found.Rows > MaxRows {
			return ErrTooLarge
		}
		if row.Player == "" && row.Name == "" {
			return errNoName(row.Line)
		}
		return nil
	})
	if err == nil {
		err = checkNotAllSkipped(found.Rows, rows.Skipped)
	}
	if err != nil {
		return nil, file.Explain(err)
	}
	found.Skipped, found.Settings, found.Warning = rows.Skipped, rows.Suggest(), rows.RankWarning()
	return found, nil
}
