package sheet

import (
	"bufio"
	"context"
	"encoding/csv"
	"io"
	"slices"
	"strconv"
	"strings"

	"github.com/xuri/excelize/v2"

	"github.com/rankcast/rankcast/rank"
)

// A workbook is an .xlsx file. One of its sheets is converted to CSV, in which each record starts with its row's number.
type workbook struct {
	spool  rank.TempFile
	sheets []string
	sheet  string
}

// converting limits how many workbooks a process holds in memory at once.
var converting = make(chan struct{}, 2)

func (w *workbook) convert(ctx context.Context, contents *io.SectionReader, sheet string) (err error) {
	select {
	case converting <- struct{}{}:
		defer func() { <-converting }()
	case <-ctx.Done():
		return ctx.Err()
	}
	if err := checkArchive(ctx, contents); err != nil {
		return err
	}
	defer func() {
		if recover() != nil { // the library trusts the parts of a workbook to agree with each other
			err = errDamaged
		}
	}()
	book, err := excelize.OpenReader(io.NewSectionReader(contents, 0, contents.Size()), excelize.Options{UnzipSizeLimit: maxUnpacked, UnzipXMLSizeLimit: maxPart})
	if book != nil {
		defer book.Close()
	}
	if err != nil {
		return errDamaged
	}
	if err := w.choose(book, sheet); err != nil {
		return err
	}
	return w.copyRows(ctx, book)
}

// choose finds the named sheet, or else the first that is not hidden.
func (w *workbook) choose(book *excelize.File, name string) error {
	all := book.GetSheetList()
	if len(all) == 0 {
		return errNotWorkbook
	}
	w.sheets = all[:min(len(all), maxDescribed)]
	i := slices.IndexFunc(all, func(sheet string) bool {
		if name != "" {
			return strings.EqualFold(strings.TrimSpace(sheet), strings.TrimSpace(name))
		}
		visible, _ := book.GetSheetVisible(sheet)
		return visible
	})
	if i < 0 && name != "" {
		return CodeInvalidCSV.New("the workbook has no sheet called %.64q; its sheets are %s", name, list(w.sheets))
	}
	w.sheet = all[max(i, 0)]
	return nil
}

func (w *workbook) copyRows(ctx context.Context, book *excelize.File) error {
	formats, err := markFormats(book)
	if err != nil {
		return errDamaged
	}
	rows, err := book.Rows(w.sheet)
	if err != nil {
		return errDamaged
	}
	defer rows.Close()
	out, budget := csv.NewWriter(bufio.NewWriterSize(w.spool, bufferSize)), maxUnpacked
	var record []string
	for line := 1; rows.Next(); line++ {
		cells, err := rows.Columns()
		if err != nil {
			return errDamaged
		}
		if len(cells) == 0 {
			continue
		}
		record = append(record[:0], strconv.Itoa(line))
		for _, cell := range cells {
			record, budget = append(record, formats.spell(cell)), budget-len(cell)-cellCost
		}
		if budget < 0 { // a few bytes can stand for a long shared string, or for thousands of empty cells
			return errUnpacksTooLarge
		}
		if err := ctx.Err(); err != nil {
			return err
		}
		if err := out.Write(record); err != nil {
			return err
		}
	}
	if rows.Error() != nil {
		return errDamaged
	}
	out.Flush()
	return out.Error()
}
