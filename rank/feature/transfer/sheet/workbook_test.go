package sheet_test

import (
	"archive/zip"
	"cmp"
	"io"
	"strings"
	"testing"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
	"github.com/xuri/excelize/v2"

	"github.com/rankcast/rankcast/rank"
	"github.com/rankcast/rankcast/rank/feature/transfer/sheet"
)

func workbook(t *testing.T, fill func(*excelize.File) error) string {
	t.Helper()
	book := excelize.NewFile()
	defer book.Close()
	require.NoError(t, fill(book))
	file, err := book.WriteToBuffer()
	require.NoError(t, err)
	return file.String()
}

func TestACellIsReadByItsValueAndNotAsItIsShown(t *testing.T) {
	t.Parallel()
	custom := func(code string) excelize.Style { return excelize.Style{CustomNumFmt: &code} }
	for _, c := range []struct {
		value    float64
		style    excelize.Style
		from1904 bool
		want     string
	}{
		{value: 0.1 + 0.2, want: "0.3"},
		{value: 123456789012.345, style: excelize.Style{Font: &excelize.Font{Bold: true}}, want: "123456789012.345"},
		{value: 1234.567, style: excelize.Style{NumFmt: 3}, want: "1234.567"},
		{value: 0.575, style: excelize.Style{NumFmt: 9}, want: "57.5%"},
		{value: -123456.1, style: custom(`"$"#,##0_);[Red]\("$"#,##0\)`), want: "$-123456.1"},
		{value: 1200.5, style: custom(`#,##0.00\ [$€-407]`), want: "1200.5 €"},
		{value: 12, style: custom(`0" days"`), want: "12"},
		{value: 83.456 / 86400, style: excelize.Style{NumFmt: 45}, want: "0:01:23.456"},
		{value: 59.9996 / 86400, style: custom("mm:ss.000"), want: "0:01:00"},
		{value: 1.25, style: custom("[h]:mm"), want: "30:00:00"},
		{value: 46085, style: excelize.Style{NumFmt: 16}, want: "2026-03-04"},
		{value: 46085.6041666667, style: custom(`[$-407]dd\.mm\.yyyy`), want: "2026-03-04 14:30:00"},
		{value: 46085 - 1462, style: excelize.Style{NumFmt: 14}, from1904: true, want: "2026-03-04"},
	} {
		file := workbook(t, func(book *excelize.File) error {
			style, err := book.NewStyle(&c.style)
			return cmp.Or(err, book.SetSheetRow("Sheet1", "A1", &[]any{"Name", "Points", "Value"}), book.SetSheetRow("Sheet1", "A2", &[]any{"Ada", 1, c.value}),
				book.SetCellStyle("Sheet1", "A2", "A2", style), book.SetCellStyle("Sheet1", "C2", "C2", style),
				book.SetWorkbookProps(&excelize.WorkbookPropsOptions{Date1904: &c.from1904}))
		})
		rows, r, err := readAll(file, sheet.Options{}, sheet.Target{})
		require.NoError(t, err)
		assert.Equal(t, "Ada 1", spell(rows, r))
		assert.Equal(t, []string{c.want}, r.Describe().Columns[2].Samples)
	}
}

func TestAWorkbooksSheetsAndRowsKeepTheirNamesAndNumbers(t *testing.T) {
	t.Parallel()
	file := workbook(t, func(book *excelize.File) error {
		_, spring := book.NewSheet("Spring")
		_, notes := book.NewSheet("Notes")
		book.SetActiveSheet(1)
		return cmp.Or(spring, notes, book.SetSheetVisible("Sheet1", false), book.SetCellValue("Notes", "A1", "Bring a pen"),
			book.SetCellValue("Spring", "A1", "Spring\ncup"), book.SetSheetRow("Spring", "B4", &[]any{"Team", "Points", "at"}),
			book.SetSheetRow("Spring", "B5", &[]any{"Red\nOtters", 1.125, time.Date(2026, 3, 4, 14, 30, 0, 0, time.UTC), "a note"}),
			book.SetSheetRow("Spring", "B9", &[]any{"Herons"}))
	})
	rows, r, err := readAll(file, sheet.Options{}, sheet.Target{Zone: time.FixedZone("", 3600)})
	require.NoError(t, err)
	require.Equal(t, "Red Otters 1.125, skip 9", spell(rows, r))
	require.Equal(t, time.Date(2026, 3, 4, 13, 30, 0, 0, time.UTC), *rows[0].At)
	require.Equal(t, []string{"#5"}, r.Unused())
	require.Equal(t, `only the sheet "Spring" was read, and not "Sheet1", "Notes"`, r.OtherSheets())
	_, _, err = readAll(file, sheet.Options{Map: []string{"name:Runner", "score:Time"}}, sheet.Target{})
	require.ErrorContains(t, err, "Or give sheet=NAME: only the sheet")

	for name, want := range map[string]string{"notes": "no heading says", "Sheet1": "the file is empty", "Autumn": `its sheets are "Sheet1", "Spring", "Notes"`} {
		_, _, err = readAll(file, sheet.Options{Sheet: name}, sheet.Target{})
		require.ErrorContains(t, err, want)
		require.Equal(t, []string{"Sheet1", "Spring", "Notes"}, sheet.RefusalOf(err).File.Sheets)
	}
}

// rezip returns a workbook with one part edited or added.
func rezip(t *testing.T, file, name string, edit func(string) string) string {
	t.Helper()
	in, err := zip.NewReader(strings.NewReader(file), int64(len(file)))
	require.NoError(t, err)
	var result strings.Builder
	var text []byte
	out := zip.NewWriter(&result)
	for _, part := range in.File {
		if part.Name != name {
			require.NoError(t, out.Copy(part))
			continue
		}
		contents, err := part.Open()
		require.NoError(t, err)
		text, err = io.ReadAll(contents)
		require.NoError(t, err)
	}
	w, err := out.CreateHeader(&zip.FileHeader{Name: name})
	require.NoError(t, err)
	_, err = io.WriteString(w, edit(string(text)))
	require.NoError(t, cmp.Or(err, out.Close()))
	return result.String()
}

func TestADamagedOrHugeWorkbookIsRefusedWhole(t *testing.T) {
	t.Parallel()
	const part = "xl/worksheets/sheet1.xml"
	file := writeAs(t, sheet.XLSX, "ann", "bo", "cy")
	replace := func(name, old, with string) string {
		return rezip(t, file, name, func(text string) string { return strings.Replace(text, old, with, 1) })
	}
	declaring := func(name string, size uint64) string {
		var archive strings.Builder
		out := zip.NewWriter(&archive)
		_, err := out.CreateRaw(&zip.FileHeader{Name: name, UncompressedSize64: size})
		require.NoError(t, cmp.Or(err, out.Close()))
		return archive.String()
	}
	for name, c := range map[string]struct{ file, want string }{
		"cut short":        {file[:len(file)/2], "damaged"},
		"malformed midway": {replace(part, ">bo<", ">b&o<"), "damaged"},
		"unfinished":       {rezip(t, file, part, func(text string) string { return strings.Split(text, `<row r="4"`)[0] }), "damaged"},
		"a row twice":      {replace(part, `<row r="3"`, `<row r="2"`), "damaged"},
		"bad styles":       {replace("xl/styles.xml", "<fonts", "<<fonts"), "damaged"},
		"another archive":  {declaring("content.xml", 0), "no Excel workbook"},
		"a huge sheet":     {declaring(part, 1<<30), "over a limit"},
		"huge styles":      {declaring("xl/styles.xml", 9<<20), "over a limit"},
		"a huge row":       {replace(part, ">bo<", ">"+strings.Repeat("o", 1<<20+1<<16)+"<"), "over a limit"},
	} {
		_, _, err := readAll(c.file, sheet.Options{}, sheet.Target{})
		assert.ErrorContains(t, err, c.want, name)
		assert.True(t, rank.HasCode(err, sheet.CodeInvalidCSV, rank.CodeTooLarge), name)
	}
}
