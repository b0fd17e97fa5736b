package quiz

import (
	"context"
	"slices"

	"github.com/rankcast/rankcast/rank"
)

// answersPerGrid bounds the players of one page of a grid, times the questions.
const answersPerGrid = 20_000

// A Grid is a page of the players who took part in a quiz, in no order. The last page has no Next, and any may be empty.
type Grid struct {
	// Questions has each question with the count of each choice. Only the first page has it.
	Questions []*QuestionInfo `json:"questions,omitzero"`
	Players   []GridRow       `json:"players"`
	Next      string          `json:"next,omitzero"`
}

// A GridRow is a player with their answers, in the order of the questions.
type GridRow struct {
	rank.ListedPlayer
	Points  rank.Number `json:"points"` // from these answers alone
	Answers []*Answer   `json:"answers"`
}

// Grid returns the answers of the players who have joined or been shown a question, hidden players too.
// After is empty, or the Next of an earlier page. A player may appear twice if the board changes meanwhile.
func (f *Feature) Grid(ctx context.Context, name, after string, limit int) (*Grid, error) {
	return rank.WithBoard(ctx, f.host, name, func(b *rank.Board) (*Grid, error) {
		set, err := f.questionsOf(ctx, &b.Record)
		if err != nil {
			return nil, err
		}
		listed, err := f.host.Engine().Players(ctx, name, after, min(limit, set.playersPerGrid()))
		if err != nil {
			return nil, err
		}
		grid := &Grid{Next: listed.Next}
		if after == "" {
			grid.Questions = make([]*QuestionInfo, len(set.questions))
		}
		for i := range grid.Questions {
			if grid.Questions[i], err = f.withCounts(ctx, b, set.questions[i]); err != nil {
				return nil, err
			}
		}
		if grid.Players, err = f.gridRows(ctx, b, set, listed.Entries); err != nil {
			return nil, err
		}
		return grid, f.checkCurrent(ctx, b)
	})
}

func (set *questionSet) playersPerGrid() int {
	return min(rank.MaxLimit, answersPerGrid/max(1, len(set.questions)))
}

// gridRows reads the answers of those of some players who took part.
func (f *Feature) gridRows(ctx context.Context, b *rank.Board, set *questionSet, players []rank.ListedPlayer) (rows []GridRow, _ error) {
	ids := make([]string, len(players))
	for i, player := range players {
		ids[i] = player.Player
	}
	joined, err := f.host.PlayersIn(ctx, b, lobbyTable, ids)
	if err != nil {
		return nil, err
	}
	for _, player := range players {
		records, err := f.readRecords(ctx, b, player.Player, set.questions...)
		if err != nil {
			return nil, err
		}
		if slices.Contains(joined, player.Player) || slices.ContainsFunc(records, func(r playerRecord) bool { return r != playerRecord{} }) {
			rows = append(rows, set.gridRow(b, player, records))
		}
	}
	return rows, nil
}

func (set *questionSet) gridRow(b *rank.Board, player rank.ListedPlayer, records []playerRecord) GridRow {
	row := GridRow{ListedPlayer: player}
	var total int64
	for i, q := range set.questions {
		answer := q.answerOf(b, records[i])
		if answer == nil {
			continue
		}
		if row.Answers = append(row.Answers, answer); records[i].Won && answer.Correct != nil {
			units, _ := q.units(b) // score has parsed the points already
			total += units
		}
	}
	row.Points = b.Decimals.Format(total)
	return row
}
