package quiz

import (
	"cmp"
	"context"
	"time"

	"github.com/rankcast/rankcast/rank"
	"github.com/rankcast/rankcast/rank/store"
)

// A Player is whoever looks or answers.
type Player struct {
	ID   string
	Name *string // nil leaves their name as it is

	// Own says that the player acts with their own token, so the board's rate applies.
	Own bool
}

func (who *Player) check() error {
	err := rank.CheckPlayer("player", who.ID)
	if who.Name != nil {
		err = cmp.Or(err, rank.CheckText("name", *who.Name, rank.MaxName))
	}
	return err
}

// A Look is a question as a player sees it, with their answer if they have given one.
type Look struct {
	*View
	Yours *Answer `json:"yours,omitzero"`
}

// Peek shows a question to nobody in particular, and starts no clock.
func (m *Master) Peek(ctx context.Context, name, id string) (*Look, error) {
	return withShown(ctx, m, name, id, func(b *rank.Board, q *question) (*Look, error) {
		return &Look{View: q.playerView()}, m.checkCurrent(ctx, b)
	})
}

// Look shows a player a question. Unless that is hosted, their first look starts their clock.
func (m *Master) Look(ctx context.Context, name, id string, who Player) (*Look, error) {
	if err := who.check(); err != nil {
		return nil, err
	}
	return withShown(ctx, m, name, id, func(b *rank.Board, q *question) (*Look, error) {
		sheets, err := m.sheets(ctx, b, who.ID, q)
		if err != nil {
			return nil, err
		}
		s := sheets[0]
		if !q.Hosted && s == (sheet{}) {
			err = m.host.Do(ctx, b, &rank.PlayerOp{Player: who.ID, Run: func(p *rank.PlayerTx) error {
				if s = q.sheetOf(p); s != (sheet{}) {
					return nil
				}
				s.Started = p.Now.UnixNano()
				q.save(p, &s)
				return p.Introduce(who.Own, who.Name, nil)
			}})
		}
		return &Look{q.playerView(), q.report(b, s)}, err
	})
}

// A Receipt is the reply to an answer. That to a hosted question has no row.
type Receipt struct {
	*Answer
	*rank.Result
}

// Answer uses one of a player's attempts. A hosted question only notes the
// choice, in place of any before it; any other scores it in the same act.
func (m *Master) Answer(ctx context.Context, name, id string, who Player, choice *int) (*Receipt, error) {
	return withShown(ctx, m, name, id, func(b *rank.Board, q *question) (*Receipt, error) {
		if err := cmp.Or(who.check(), q.checkIndex("choice", choice)); err != nil {
			return nil, err
		}
		var s sheet
		act := &rank.PlayerOp{Player: who.ID, Run: func(p *rank.PlayerTx) error {
			s = q.sheetOf(p)
			if err := cmp.Or(q.admits(&s, p.Now), b.Accepts(p.Now, p.Now), p.Introduce(who.Own, who.Name, nil)); err != nil {
				return err
			}
			return q.attempt(p, &s, *choice)
		}}
		receipt := &Receipt{}
		if !q.Hosted {
			act.Wants, receipt.Result = rank.ScoreAndRank, &act.Result
		}
		if err := m.host.Do(ctx, b, act); err != nil {
			return nil, err
		}
		receipt.Answer = q.report(b, s)
		return receipt, nil
	})
}

func (q *question) admits(s *sheet, now time.Time) error {
	switch {
	case q.Hosted && (q.Round.State != Open || q.Round.timeIsUp(now)):
		return rank.CodeClosed.New("question %q has closed, and takes no more answers", q.ID)
	case s.Won:
		return CodeAnswered.New("the player has already answered question %q correctly", q.ID)
	case int(s.Attempts) >= q.Attempts:
		return CodeAnswered.New("the player has no attempt left at question %q, which allows %d", q.ID, q.Attempts)
	}
	return nil
}

func (q *question) attempt(p *rank.PlayerTx, s *sheet, choice int) (err error) {
	s.Answered, s.Attempts, s.Choice, s.Judged = p.Now.UnixNano(), s.Attempts+1, uint8(choice), false
	if q.Hosted {
		s.Started = q.Round.OpenedAt.UnixNano()
	} else {
		err = q.judge(p, s, time.Time{})
	}
	q.save(p, s)
	p.Put(q.chosen(), p.ID, store.IntKey(int64(choice)))
	return err
}

// A Script is what a player has done with a board's questions, in the order written.
type Script struct {
	Answers []*Answer `json:"answers"`

	// Unfinished names the self-paced questions that they can still answer. It starts no clock.
	Unfinished []string `json:"unfinished,omitempty"`
}

// Answers returns a player's script.
func (m *Master) Answers(ctx context.Context, name, player string) (*Script, error) {
	return rank.WithBoard(ctx, m.host, name, func(b *rank.Board) (*Script, error) {
		p, err := m.paper(ctx, &b.Record)
		if err = cmp.Or(rank.CheckPlayer("player", player), err); err != nil {
			return nil, err
		}
		sheets, err := m.sheets(ctx, b, player, p.questions...)
		script := &Script{}
		for i, s := range sheets {
			q := p.questions[i]
			answer := q.report(b, s)
			if answer != nil {
				script.Answers = append(script.Answers, answer)
			}
			if !q.Hosted && (answer == nil || answer.AttemptsLeft > 0) {
				script.Unfinished = append(script.Unfinished, q.ID)
			}
		}
		return script, err
	})
}

func (m *Master) sheets(ctx context.Context, b *rank.Board, player string, questions ...*question) (sheets []sheet, err error) {
	queries := make([]store.Query, len(questions))
	for i, q := range questions {
		queries[i] = store.Query{Op: store.Get, Table: q.sheets(), ID: player}
	}
	found, err := m.host.Shard(b, b.ShardOf(player)).Read(ctx, queries...)
	for _, answer := range found {
		sheets = append(sheets, parseSheet(answer.Value))
	}
	return sheets, err
}
