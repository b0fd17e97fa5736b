package quiz

import (
	"cmp"
	"context"

	"github.com/rankcast/rankcast/rank"
)

// A Summary is what any reader may know of a board's quiz. It leaves out the hosted questions, which are secret until they open.
type Summary struct {
	SelfPaced int `json:"self_paced"`
}

// Summary counts a board's self-paced questions.
func (f *Feature) Summary(ctx context.Context, name string) (*Summary, error) {
	return rank.WithBoard(ctx, f.host, name, func(b *rank.Board) (*Summary, error) {
		set, err := f.questionsOf(ctx, &b.Record)
		if err = cmp.Or(err, f.checkCurrent(ctx, b)); err != nil {
			return nil, err
		}
		summary := &Summary{}
		for _, q := range set.questions {
			if !q.Hosted {
				summary.SelfPaced++
			}
		}
		return summary, nil
	})
}
