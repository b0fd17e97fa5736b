package transfer

import (
	"context"
	"fmt"
	"time"

	"github.com/dustin/go-humanize/english"

	"github.com/rankcast/rankcast/rank"
	"github.com/rankcast/rankcast/rank/feature/transfer/sheet"
)

// topRows is how many rows of the board a report has.
const topRows = 10

// A Report is the outcome of an import, or of a preview what the outcome would be.
type Report struct {
	Status
	Applied         int    `json:"applied"` // rows that this call counted
	AlreadyImported bool   `json:"already_imported"`
	Preview         bool   `json:"preview,omitzero"`
	Message         string `json:"message"`

	Columns map[sheet.Field]string `json:"columns"` // the heading of each field
	Ignored []string               `json:"ignored"` // the headings of the other columns
	Skipped sheet.Skipped          `json:"skipped"`
	File    *sheet.Description     `json:"file"`

	Top       []TopRow   `json:"top,omitzero"`
	Newcomers []Newcomer `json:"newcomers"` // the first 100, and before them any who resemble another player
}

// A TopRow is one of the first rows of the board's default table after an import.
type TopRow struct {
	rank.Entry
	New     bool     `json:"new,omitzero"`
	Similar []Person `json:"similar,omitempty"` // to a new player
}

func (im *importer) newReport(shards []Progress) *Report {
	return &Report{
		Status: newStatus(im.ID, &im.manifest, shards), Preview: im.Preview, Newcomers: im.newcomers[:min(len(im.newcomers), maxNewcomers)],
		Columns: im.sheet.Used(), Ignored: im.sheet.Unused(), Skipped: im.Skipped, File: im.sheet.Describe(),
	}
}

// readTop returns the board's first rows. It returns none if they cannot be read, because the import has succeeded.
func (im *importer) readTop(ctx context.Context) []TopRow {
	page, err := im.host.Engine().Page(ctx, im.name, rank.View{Limit: topRows})
	if err != nil {
		return []TopRow{}
	}
	return im.mark(page.Entries)
}

func (im *importer) mark(entries []rank.Entry) []TopRow {
	rows := make([]TopRow, len(entries))
	for i, entry := range entries {
		rows[i] = TopRow{Entry: entry, New: im.roster.isNew(entry.Player)}
		for _, n := range im.newcomers {
			if n.Player == entry.Player {
				rows[i].Similar = n.Similar
			}
		}
	}
	return rows
}

func (im *importer) describe(r *Report) string {
	if r.AlreadyImported {
		return fmt.Sprintf("this file was already imported, on %s, so nothing was counted again; to count it once more, give it a new id",
			r.StartedAt.Format(time.RFC3339))
	}
	imported, replaced := "imported", "replaced the standings: "
	if r.Preview {
		imported, replaced = "would import", "would replace the standings: "
	}
	message := fmt.Sprintf("%s %d of %d rows", imported, r.Applied, r.Rows)
	if im.Replace {
		message = replaced + message
	}
	add := func(n int, format string, args ...any) {
		if n > 0 {
			message += "; " + fmt.Sprintf(format, append([]any{n}, args...)...)
		}
	}
	if r.Replaced != nil {
		message += fmt.Sprintf(", in place of %d %s of import %q", r.Replaced.Struck, english.PluralWord(r.Replaced.Struck, "row", ""), r.Replaced.ID)
	}
	add(r.Rows-r.Applied-r.Duplicates-r.Refused, "%d had been imported already")
	add(r.Duplicates, "%d repeated the id of a score already counted")
	add(r.Refused, "the board refused %d, such as %s", r.Refusal)
	if first := r.Skipped.Examples; len(first) > 0 {
		add(r.Skipped.Count, "skipped %d more, such as line %d, because %s", first[0].Line, first[0].Reason)
	}
	add(im.countedTotal, "line %d is labelled as a total, but counts as a player, because it is not a last row that adds up the others")
	for _, note := range []string{im.rankWarning, im.sheet.OtherSheets()} {
		if note != "" {
			message += "; " + note
		}
	}
	if 0 < r.Players && r.Players < r.Rows {
		add(r.Rows, "%d rows were %d %s", r.Players, english.PluralWord(r.Players, "player", ""))
	}
	return message
}
