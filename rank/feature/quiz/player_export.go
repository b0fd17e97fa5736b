package quiz

import (
	"context"
	"time"

	"github.com/rankcast/rankcast/rank"
	"github.com/rankcast/rankcast/rank/store"
)

// A playerExport is what a player has done in a quiz.
type playerExport struct {
	JoinedAt  time.Time          `json:"joined_at,omitzero"`
	Questions []exportedQuestion `json:"questions,omitempty"`
}

// An exportedQuestion is one that the player has been shown, or has answered.
type exportedQuestion struct {
	Question  string    `json:"question"`
	StartedAt time.Time `json:"started_at,omitzero"`
	Answer    *Answer   `json:"answer,omitzero"`
}

func (f *Feature) exportPlayer(ctx context.Context, b *rank.Board, player string) (any, error) {
	var export playerExport
	joined, err := f.host.Standings().Cell(ctx, b, lobbyTable, player)
	if err != nil {
		return nil, err
	}
	if joined != "" {
		export.JoinedAt = time.UnixMilli(-store.KeyInt(joined)).UTC()
	}
	set, err := f.questionsOf(ctx, &b.Record)
	if err != nil || len(set.questions) == 0 {
		return export, err
	}
	records, err := f.readRecords(ctx, b, player, set.questions...)
	for i, record := range records {
		if record == (playerRecord{}) {
			continue
		}
		q := exportedQuestion{Question: set.questions[i].ID, Answer: set.questions[i].answerOf(b, record)}
		if record.Started != 0 {
			q.StartedAt = clientTime(time.Unix(0, record.Started))
		}
		export.Questions = append(export.Questions, q)
	}
	return export, err
}
