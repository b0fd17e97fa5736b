package main

import (
	"context"
	"errors"
	"fmt"
	"net/http"
	"strings"
)

func eightWindows() boardSpec {
	return boardSpec{settings: windows(allTime, daily, weekly, monthly, carried, sliding, decayed, summed), extra: `,"segments":["kr","red"]`}
}

// rowCosts divides the time of a score in 8 windows and 2 segments by the rows that it changes, and sets that against a
// plain score, which changes one. The boards are small, because the first is slow to fill.
func rowCosts(ctx context.Context, r *runner) (*table, error) {
	players, batch := max(minPlayers, r.Players/50), addBatch.where("rank=false")
	batch.ranks = anyRanks
	t := newTable(fmt.Sprintf("Batches of 100 scores in 8 windows and 2 segments: %s players", count(players)),
		"Store", "Scores", "Plain scores", "Rows that each changes", "Time for each row, times plain", "Target")
	return t, r.eachStore(func(kind store) error {
		plain, err := r.deployBoard(ctx, kind, "plain", boardSpec{}, players)
		if err != nil {
			return err
		}
		s, err := plain.with(ctx, "eight", eightWindows(), players)
		if err != nil {
			return err
		}
		rows, err := s.rowsOfAPlayer(ctx)
		if err = errors.Join(err, r.awaitCopy(ctx, plain), r.awaitCopy(ctx, s)); err != nil {
			return err
		}
		results, err := r.interleave(ctx, []stream{r.stream(s, batch.with(s.board.extra))}, []stream{r.stream(plain, batch)})
		if err != nil {
			return err
		}
		ratios := each(results[1].ratiosTo(results[0]), func(times float64) float64 { return times / float64(rows) })
		t.add(s.title, perSecond(batchSize*results[0].rate()), perSecond(batchSize*results[1].rate()), count(rows), formatRatios(ratios), atMost(median(ratios), 1, ""))
		return errors.Join(s.board.verify(ctx, s.node), plain.board.verify(ctx, plain.node))
	})
}

// rowsOfAPlayer counts the tables of eightWindows in which one score gave a player a row.
func (s *deployment) rowsOfAPlayer(ctx context.Context) (rows int, _ error) {
	for window := range strings.FieldsSeq("all daily weekly monthly carried sliding decayed summed") {
		for _, segment := range []string{"", "&segment=kr", "&segment=red"} {
			var got struct {
				Entries []struct{} `json:"entries"`
			}
			if err := adminCall(ctx, s.node, http.MethodGet, s.board.path+"/entries?player="+playerID(0)+"&window="+window+segment, "", &got); err != nil {
				return 0, err
			}
			rows += len(got.Entries)
		}
	}
	return rows, nil
}
