package transfer

import (
	"context"
	"slices"

	"github.com/rankcast/rankcast/rank"
	"github.com/rankcast/rankcast/rank/batch"
	"github.com/rankcast/rankcast/rank/board"
	"github.com/rankcast/rankcast/rank/catalog"
	"github.com/rankcast/rankcast/rank/ledger"
	"github.com/rankcast/rankcast/rank/sheet"
	"github.com/rankcast/rankcast/rank/standings"
	"github.com/rankcast/rankcast/rank/store"
)

// An heir takes over from a board's old standings what a file of scores does
// not speak of: moderators' decisions, and names and meta if it has no such column.
type heir struct {
	engine      *rank.Engine
	old         *board.Board // as it was when the replace began
	names, meta bool         // are kept

	log    log
	unread []string // for each shard, the key at which the log goes on
}

// newHeir has moderators' edits logged from now on. Close it whatever the error.
func newHeir(e *rank.Engine, b *board.Board) (*heir, error) {
	h := &heir{engine: e, old: b, log: logNamed(board.Expiring(e.Now().Add(logLife))), unread: make([]string, b.Shards)}
	return h, h.inEachShard(h.log.open)
}

func (h *heir) close() {
	_ = h.inEachShard(h.log.drop) // if this fails, the log has gone with the old standings, or will expire
}

func (h *heir) inEachShard(run func(*batch.Tx) error) error {
	return h.with(func(b *board.Board) error {
		return batch.Each(b.Shards, func(shard int) error { return h.engine.Merger.Do(b.Target(shard), run) })
	})
}

// with calls do with the old standings, under their newest settings.
func (h *heir) with(do func(*board.Board) error) error {
	return withStandings(h.engine, h.old, catalog.ErrOutrun, do)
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
	j.heir.names, j.heir.meta = !header.Has(sheet.Name), !header.Has(sheet.Meta)
	err = j.engine.Catalog.Replace(j.board, func(draft *board.Board) (err error) {
		if j.board, err = withoutGrace(draft); err != nil {
			return err
		}
		if report, err = j.run(ctx); err != nil {
			return err
		}
		// Done first while the board takes writes, so that little is left for when it does not.
		return j.heir.with(func(old *board.Board) error { return j.heir.handOver(old, j.board) })
	}, j.heir.handOver)
	if err != nil {
		return nil, err
	}
	report.Message = "replaced the standings: " + report.Message
	return report, nil
}

// handOver brings the draft up to date with what moderators did while it was filled.
func (h *heir) handOver(old, draft *board.Board) error {
	for shard := range old.Shards {
		if err := h.replay(old.Target(shard), &h.unread[shard], draft); err != nil {
			return err
		}
	}
	return h.hideAgain(old, draft) // last, as an erase ends a hiding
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

// legacies returns all that players of one shard have to leave.
func (h *heir) legacies(old batch.Target, players []string) ([]legacy, error) {
	queries := make([]store.Query, 0, 2*len(players))
	for _, table := range []store.Table{board.States, board.Profiles} {
		for _, player := range players {
			queries = append(queries, store.Query{Op: store.Get, Table: table, ID: player})
		}
	}
	answers, _, err := h.engine.Merger.ReadCurrent(old, queries...)
	if err != nil {
		return nil, err
	}
	found := make([]legacy, len(players))
	for i := range found {
		found[i] = legacy{board.ParseState(answers[i].Value).Renamed, board.ParseProfile(answers[len(players)+i].Value)}
	}
	return found, nil
}

// lookUp finds what the players in some rows of one shard keep.
func (h *heir) lookUp(chunk []*entry) error {
	players := make([]string, len(chunk))
	for i, e := range chunk {
		players[i] = e.Player
	}
	return h.with(func(b *board.Board) error {
		found, err := h.legacies(b.Target(b.ShardOf(players[0])), players)
		for i, l := range found {
			if l.renamed || h.names {
				chunk[i].Name = "" // a moderator's name outranks the file's
			} else {
				l.profile.Name = ""
			}
			if !h.meta {
				l.profile.Meta = nil
			}
			chunk[i].legacy = l
		}
		return err
	})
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
