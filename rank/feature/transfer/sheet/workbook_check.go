package sheet

import (
	"archive/zip"
	"context"
	"encoding/xml"
	"errors"
	"io"
	"slices"
	"strings"

	"github.com/rankcast/rankcast/rank"
)

// The library holds a workbook in memory, except for sheets and shared strings that are over maxPart.
const (
	maxWorkbook = 64 << 20
	maxUnpacked = 512 << 20
	maxInMemory = 64 << 20
	maxPart     = 8 << 20
	maxParts    = 10_000

	// cellCost is what a cell counts towards maxUnpacked, besides its text.
	cellCost = 4
)

var (
	errNotWorkbook     = CodeInvalidCSV.New("the file is a zip archive, but no Excel workbook; save its table as .xlsx or CSV")
	errDamaged         = CodeInvalidCSV.New("the workbook is damaged or cut short; open it in a spreadsheet program, and save it again")
	errUnpacksTooLarge = rank.CodeTooLarge.New("the workbook is over a limit: 64 MiB as a file, 512 MiB unpacked, 64 MiB besides large sheets, or 1 MiB in a row; save the sheet as CSV")
)

// checkArchive refuses a workbook that would take too much memory or disk. The zip reader holds each part to the size that it declares.
func checkArchive(ctx context.Context, contents *io.SectionReader) error {
	if contents.Size() > maxWorkbook {
		return errUnpacksTooLarge
	}
	archive, err := zip.NewReader(contents, contents.Size())
	if err != nil {
		return errDamaged
	}
	var unpacked, inMemory uint64
	var streamed []*zip.File
	for _, part := range archive.File {
		name, size := strings.ToLower(strings.ReplaceAll(part.Name, `\`, "/")), min(part.UncompressedSize64, maxUnpacked+1)
		hasCells := strings.HasPrefix(name, "xl/worksheets/sheet") || name == "xl/sharedstrings.xml"
		if hasCells {
			streamed = append(streamed, part)
		}
		if unpacked += size; !hasCells || size <= maxPart {
			inMemory += size
		}
		if !hasCells && size > maxPart && !strings.HasPrefix(name, "xl/media/") {
			return errUnpacksTooLarge
		}
	}
	if unpacked > maxUnpacked || inMemory > maxInMemory || len(archive.File) > maxParts {
		return errUnpacksTooLarge
	}
	if !slices.ContainsFunc(streamed, func(part *zip.File) bool { return strings.HasSuffix(part.Name, ".xml") }) {
		return errNotWorkbook
	}
	for _, part := range streamed {
		if err := checkXML(ctx, part); err != nil {
			return err
		}
	}
	return nil
}

// checkXML refuses a part that has a huge row. It also refuses what the library would read in part without an error:
// malformed XML, and rows that are out of order.
func checkXML(ctx context.Context, part *zip.File) error {
	contents, err := part.Open()
	if err != nil {
		return errDamaged
	}
	defer contents.Close()
	text := &source{text: contents}
	for decoder, inRow, lastRow := xml.NewDecoder(text), false, 0; ; {
		token, err := decoder.Token()
		switch t := token.(type) {
		case xml.StartElement:
			inRow = inRow || t.Name.Local == "row" || t.Name.Local == "si"
			if row := rowNumber(t); row > lastRow {
				lastRow = row
			} else if row > 0 {
				return errDamaged
			}
		case xml.EndElement:
			inRow = inRow && t.Name.Local != "row" && t.Name.Local != "si"
		}
		switch {
		case errors.Is(err, io.EOF):
			return nil
		case errors.Is(err, errLongRow):
			return errUnpacksTooLarge
		case err != nil:
			return errDamaged
		case !inRow:
			if text.pending = 0; ctx.Err() != nil {
				return ctx.Err()
			}
		}
	}
}

// rowNumber returns 0 for an element that is not a row with a number.
func rowNumber(element xml.StartElement) int {
	for _, attribute := range element.Attr {
		if element.Name.Local == "row" && attribute.Name.Local == "r" {
			return atoi(attribute.Value)
		}
	}
	return 0
}
