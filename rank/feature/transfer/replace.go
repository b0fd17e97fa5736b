package transfer

import (
	"context"
	"slices"
	"time"

	"github.com/rankcast/rankcast/rank"
	"github.com/rankcast/rankcast/rank/feature/transfer/sheet"
)

// replaceLimit is how long a replace's file has to arrive and be applied.
const replaceLimit = 2 * time.Hour

// An heir copies into a draft what a file of scores must not change: what moderators decided before
// the draft was opened, and names and meta if the file has no such column. Moderators write
// their later changes to the draft themselves, and the heir leaves those alone.
type heir struct {
	host        *rank.Host
	draft       *rank.Board // as it was when the replace began
	names, meta bool        // are kept even where they are not locked
}

// A legacy is what a row's player has in the old standings.
type legacy = rank.Details

// replace fills a draft of the board, which takes its place if all goes well. The draft is
// opened before the file is received, so that it gets what moderators do during the upload.
func (j *job) replace(ctx context.Context, receive func() error) (report *Report, err error) {
	old, err := j.host.LoadBoard(ctx, j.Board)
	if err != nil {
		return nil, err
	}
	err = j.host.Replace(ctx, old, replaceLimit, func(draft *rank.Board) error {
		j.heir = &heir{host: j.host, draft: draft}
		if err := receive(); err != nil {
			return err
		}
		report, err = j.fillDraft(ctx)
		return err
	})
	if err != nil {
		return nil, err
	}
	report.Message = "replaced the standings: " + report.Message
	return report, nil
}

func (j *job) fillDraft(ctx context.Context) (*Report, error) {
	// This finds the newest settings too, by which the file is read and checked.
	for after, more := "", true; more; more = after != "" {
		from := after
		err := j.heir.with(ctx, func(old, draft *rank.Board) (err error) {
			j.board = draft
			after, err = j.host.CopyHidden(ctx, old, draft, from)
			return err
		})
		if err != nil {
			return nil, err
		}
	}
	header, err := j.open()
	if err != nil {
		return nil, err
	}
	j.heir.names, j.heir.meta = !header.Has(sheet.Name), !header.Has(sheet.Meta)
	return j.run(ctx)
}

// with calls do with the old standings and the draft, under their newest settings.
func (h *heir) with(ctx context.Context, do func(old, draft *rank.Board) error) error {
	return h.host.WithDraft(ctx, h.draft, do)
}

// lookUp finds the legacies of some rows of one shard.
func (h *heir) lookUp(ctx context.Context, chunk []*entry) error {
	players := make([]string, len(chunk))
	for i, e := range chunk {
		players[i] = e.Player
	}
	return h.with(ctx, func(old, _ *rank.Board) error {
		found, err := h.host.Details(ctx, old, players...)
		for i, l := range found {
			chunk[i].legacy = l
		}
		return err
	})
}

// inherit gives a player in the draft what they keep of their legacy.
func (h *heir) inherit(p *rank.PlayerTx, l *legacy, edits rank.Edits) {
	if l.Name != "" && (h.names || l.NameLocked) && edits.Name != rank.ValueEdited {
		p.Describe(&l.Name, nil)
	}
	if (h.meta || l.MetaLocked) && edits.Meta != rank.ValueEdited {
		p.Describe(nil, l.Meta)
	}
	if edits.Name == rank.Unedited {
		p.State.NameLocked = l.NameLocked
	}
	if edits.Meta == rank.Unedited {
		p.State.MetaLocked = l.MetaLocked
	}
	p.SaveState()
}

// count runs a row's posting. In a replace, it leaves out a player or a segment that has been erased meanwhile.
func (j *job) count(p *rank.PlayerTx, e *entry, post *posting) (err error) {
	if j.heir == nil {
		return post.Run(p)
	}
	edits := rank.EditsOf(p)
	if edits.Erased {
		return nil
	}
	if len(edits.Left) > 0 {
		row := *e.Row
		row.Segments = slices.DeleteFunc(slices.Clone(row.Segments), func(s string) bool { return slices.Contains(edits.Left, s) })
		if *post, err = j.post(p.Board, &row, e.now); err != nil {
			return err
		}
	}
	j.heir.inherit(p, &e.legacy, edits)
	return post.Run(p)
}
