package quiz

import (
	"cmp"
	"context"
	"time"

	"github.com/rankcast/rankcast/rank"
	"github.com/rankcast/rankcast/rank/store"
)

// A Contestant is the player who is shown a question, or answers it.
type Contestant struct {
	ID   string
	Name *string // nil leaves their name as it is

	// Team is the team that the player's token names. Issued is when the token was, if it says. An answer passes both to PlayerTx.ClaimTeam.
	Team   string
	Issued time.Time

	// Segments are those that the player's token names. An answer's points count in them too.
	Segments []rank.ID

	// Own says that the player calls with their own token, so the board's rate limit applies.
	Own bool

	// Joined refuses a write for a player who is not in the lobby, so that it cannot bring back a name that was removed.
	Joined bool
}

func (who *Contestant) check() error {
	err := cmp.Or(rank.CheckPlayer("player", who.ID), rank.CheckSegments(who.Segments))
	if who.Name != nil {
		err = cmp.Or(err, rank.CheckText("name", *who.Name, rank.MaxName))
	}
	if who.Team != "" {
		err = cmp.Or(err, rank.CheckID("team", who.Team))
	}
	return err
}

// A PlayerQuestion is a question as a player sees it, with their answer if they have given one.
type PlayerQuestion struct {
	*QuestionInfo
	Yours *Answer `json:"yours,omitzero"`
}

// Preview returns a question as players see it, and starts nobody's solve time.
func (f *Feature) Preview(ctx context.Context, name, id string) (*PlayerQuestion, error) {
	return withVisible(ctx, f, name, id, func(b *rank.Board, q *question) (*PlayerQuestion, error) {
		return &PlayerQuestion{QuestionInfo: q.forPlayer()}, f.checkCurrent(ctx, b)
	})
}

// Show returns a question for a player. If it is self-paced, the first call starts their solve time.
func (f *Feature) Show(ctx context.Context, name, id string, who Contestant) (*PlayerQuestion, error) {
	if err := who.check(); err != nil {
		return nil, err
	}
	return withVisible(ctx, f, name, id, func(b *rank.Board, q *question) (*PlayerQuestion, error) {
		records, err := f.readRecords(ctx, b, who.ID, q)
		if err != nil {
			return nil, err
		}
		record := records[0]
		if !q.Hosted && record == (playerRecord{}) {
			err = f.host.Do(ctx, b, &rank.PlayerOp{Player: who.ID, Run: func(p *rank.PlayerTx) error {
				if record = q.recordOf(p); record != (playerRecord{}) {
					return nil
				}
				record.Started = p.Now.UnixNano()
				q.save(p, &record)
				return cmp.Or(who.admit(p), p.UpdateProfile(who.Own, who.Name, nil))
			}})
		}
		return &PlayerQuestion{q.forPlayer(), q.answerOf(b, record)}, err
	})
}

// An AnswerResult is the reply to an answer. Result is nil for a hosted question.
type AnswerResult struct {
	*Answer
	*rank.Result
}

// Answer uses one of a player's attempts. For a hosted question it only stores the choice,
// in place of any earlier one. For a self-paced question it also scores it, in the same op.
func (f *Feature) Answer(ctx context.Context, name, id string, who Contestant, choice *int) (*AnswerResult, error) {
	return f.AnswerOnce(ctx, name, id, who, choice, nil)
}

// AnswerOnce is Answer for a caller who may retry. Attempt, unless nil, numbers the attempt from 1. If the player has
// made that attempt, it changes nothing: it returns the answer if that is their last and the same, and otherwise refuses.
func (f *Feature) AnswerOnce(ctx context.Context, name, id string, who Contestant, choice, attempt *int) (*AnswerResult, error) {
	if attempt != nil {
		if err := rank.CheckRange("attempt", *attempt, 1, maxAttempts); err != nil {
			return nil, err
		}
	}
	return withVisible(ctx, f, name, id, func(b *rank.Board, q *question) (*AnswerResult, error) {
		if err := cmp.Or(who.check(), q.checkIndex("choice", choice)); err != nil {
			return nil, err
		}
		var record playerRecord
		op := &rank.PlayerOp{Player: who.ID, Run: func(p *rank.PlayerTx) error {
			record = q.recordOf(p)
			if attempt != nil && *attempt <= int(record.Attempts) {
				return q.checkRetry(&record, *choice, *attempt)
			}
			if err := cmp.Or(who.admit(p), q.checkCanAnswer(&record, p.Now), p.Accepts(time.Time{}), p.UpdateProfile(who.Own, who.Name, nil)); err != nil {
				return err
			}
			p.ClaimTeam(who.Team, who.Issued)
			record.setSegments(who.Segments)
			return q.attempt(p, &record, *choice)
		}}
		result := &AnswerResult{}
		if !q.Hosted {
			op.Wants, result.Result = rank.ScoreAndRank, &op.Result
		}
		if err := f.host.Do(ctx, b, op); err != nil {
			return nil, err
		}
		result.Answer = q.answerOf(b, record)
		return result, nil
	})
}

func (q *question) checkRetry(record *playerRecord, choice, attempt int) error {
	if attempt != int(record.Attempts) || choice != int(record.Choice) {
		return CodeAnswered.New("the player has already made attempt %d at question %q, and it is not their last or had another choice", attempt, q.ID)
	}
	return nil
}

func (q *question) checkCanAnswer(record *playerRecord, now time.Time) error {
	switch {
	case q.Hosted && (q.Round.Phase != Open || q.Round.timeIsUp(now)):
		return rank.CodeClosed.New("question %q has closed, and takes no more answers", q.ID)
	case record.Won:
		return CodeAnswered.New("the player has already answered question %q correctly", q.ID)
	case int(record.Attempts) >= q.Attempts:
		return CodeAnswered.New("the player has no attempt left at question %q, which allows %d", q.ID, q.Attempts)
	}
	return nil
}

func (q *question) attempt(p *rank.PlayerTx, record *playerRecord, choice int) (err error) {
	record.Answered, record.Attempts, record.Choice, record.Scored = p.Now.UnixNano(), record.Attempts+1, uint8(choice), false
	if q.Hosted {
		record.Started = q.Round.OpenedAt.UnixNano()
	} else {
		err = q.score(p, record, time.Time{})
	}
	q.save(p, record)
	p.Put(q.choiceTable(), p.ID, store.IntKey(int64(choice)))
	return err
}

// An AnswerList is a player's answers to a board's questions, in the order of the questions.
type AnswerList struct {
	Answers []*Answer `json:"answers"`

	// Unfinished has the IDs of the self-paced questions that the player can still answer.
	Unfinished []string `json:"unfinished,omitempty"`

	// Questions has the question of each answer, as the player sees it.
	Questions []*QuestionInfo `json:"questions,omitempty"`
}

// Answers returns a player's answers. It starts no solve time.
func (f *Feature) Answers(ctx context.Context, name, player string) (*AnswerList, error) {
	return rank.WithBoard(ctx, f.host, name, func(b *rank.Board) (*AnswerList, error) {
		set, err := f.questionsOf(ctx, &b.Record)
		if err = cmp.Or(rank.CheckPlayer("player", player), err); err != nil {
			return nil, err
		}
		records, err := f.readRecords(ctx, b, player, set.questions...)
		list := &AnswerList{}
		for i, record := range records {
			q := set.questions[i]
			answer := q.answerOf(b, record)
			if answer != nil {
				list.Answers, list.Questions = append(list.Answers, answer), append(list.Questions, q.forPlayer())
			}
			if !q.Hosted && (answer == nil || answer.AttemptsLeft > 0) {
				list.Unfinished = append(list.Unfinished, q.ID)
			}
		}
		return list, err
	})
}

func (f *Feature) readRecords(ctx context.Context, b *rank.Board, player string, questions ...*question) (records []playerRecord, err error) {
	queries := make([]store.Query, len(questions))
	for i, q := range questions {
		queries[i] = store.Query{Op: store.Get, Table: q.recordTable(), ID: player}
	}
	found, err := f.host.Shard(b, b.ShardOf(player)).Read(ctx, queries...)
	for _, answer := range found {
		records = append(records, parseRecord(answer.Value))
	}
	return records, err
}
