package transfer

import (
	"context"
	"slices"

	"github.com/rankcast/rankcast/rank"
	"github.com/rankcast/rankcast/rank/board"
	"github.com/rankcast/rankcast/rank/ledger"
	"github.com/rankcast/rankcast/rank/sheet"
	"github.com/rankcast/rankcast/rank/standings"
	"github.com/rankcast/rankcast/rank/store"
)

// An heir takes over from a board's old standings what a file of scores does
// not speak of: moderators' decisions, and names and meta if it has no such column.
type heir struct {
	engine      *rank.Engine
	board       string
	names, meta bool // are kept

	patched map[patchList]int64 // the number of the last patch that is dealt with
}

// A legacy is what one player keeps.
type legacy struct {
	renamed bool
	profile board.Profile
}

// replace fills a draft of the board, which takes its place if all goes well.
func (j *job) replace(ctx context.Context) (report *Report, err error) {
	header, err := j.open()
	if err != nil {
		return nil, err
	}
	j.heir = &heir{engine: j.engine, board: j.Board, names: !header.Has(sheet.Name), meta: !header.Has(sheet.Meta)}
	if err = j.engine.Catalog.With(j.Board, j.heir.trackPatches); err != nil {
		return nil, err
	}
	err = j.engine.Catalog.Replace(j.board, func(draft *board.Board) (err error) {
		if j.board, err = withoutGrace(draft); err != nil {
			return err
		}
		if report, err = j.run(ctx); err != nil {
			return err
		}
		// Done first while the board takes writes, so that little is left for when it does not.
		return j.engine.Catalog.With(j.Board, func(old *board.Board) error { return j.heir.handOver(old, j.board) })
	}, j.heir.handOver)
	if err != nil {
		return nil, err
	}
	report.Message = "replaced the standings: " + report.Message
	return report, nil
}

// handOver brings the draft up to date with what moderators did while it was filled.
func (h *heir) handOver(old, draft *board.Board) error {
	if err := h.hideAgain(old, draft); err != nil {
		return err
	}
	return h.patchAgain(old, draft)
}

// withoutGrace opens a draft's final periods: they start empty like the rest, and only the file can restore them.
func withoutGrace(draft *board.Board) (*board.Board, error) {
	record := draft.Record
	record.Windows = slices.Clone(record.Windows)
	for i := range record.Windows {
		record.Windows[i].Grace = nil
	}
	return board.New(record)
}

// read asks a shard of the old standings.
func (h *heir) read(shard int, queries ...store.Query) (answers []store.Answer, err error) {
	err = h.engine.Catalog.With(h.board, func(b *board.Board) (err error) {
		answers, _, err = h.engine.Merger.Read(b.Target(shard%b.Shards), queries...) // with other shards, the replace is refused at its end
		return err
	})
	return answers, err
}

// lookUp finds the legacies of some rows of one shard.
func (h *heir) lookUp(chunk []*entry) error {
	tables := []store.Table{board.States, board.Profiles}
	queries := make([]store.Query, 0, len(tables)*len(chunk))
	for _, table := range tables {
		for _, e := range chunk {
			queries = append(queries, store.Query{Op: store.Get, Table: table, ID: e.Player})
		}
	}
	answers, err := h.read(chunk[0].shard, queries...)
	if err != nil {
		return err
	}
	for i, e := range chunk {
		if e.legacy.renamed = board.ParseState(answers[i].Value).Renamed; e.legacy.renamed || h.names {
			e.Name = "" // a moderator's name outranks the file's
			e.legacy.profile.Name = board.ParseProfile(answers[len(chunk)+i].Value).Name
		}
		if h.meta {
			e.legacy.profile.Meta = board.ParseProfile(answers[len(chunk)+i].Value).Meta
		}
	}
	return nil
}

// bestow comes before each of the player's scores.
func (l *legacy) bestow(p *ledger.Player) {
	if l.renamed && !p.State.Renamed {
		p.State.Renamed = true
		p.SaveState()
	}
	if l.profile.Name != "" {
		p.Describe(&l.profile.Name, nil)
	}
	p.Describe(nil, l.profile.Meta)
}

// hideAgain hides in the draft just those who are hidden in the old standings,
// whether or not the file has them. A later call writes only what has changed.
func (h *heir) hideAgain(old, draft *board.Board) error {
	wanted, err := h.hiddenIn(old)
	if err != nil {
		return err
	}
	present, err := h.hiddenIn(draft)
	if err != nil {
		return err
	}
	for _, players := range []map[string]bool{wanted, present} {
		for player := range players {
			if wanted[player] == present[player] {
				continue
			}
			if _, err = h.engine.Patch(draft, player, &rank.Patch{Hidden: new(wanted[player])}); err != nil {
				return err
			}
		}
	}
	return nil
}

func (h *heir) hiddenIn(b *board.Board) (map[string]bool, error) {
	players := map[string]bool{}
	for after := ""; ; {
		part, err := h.engine.Hidden(b, after, standings.MaxLimit)
		if err != nil {
			return nil, err
		}
		for _, hidden := range part.Players {
			players[hidden.Player] = true
		}
		if after = part.Next; after == "" {
			return players, nil
		}
	}
}
