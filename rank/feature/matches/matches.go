// Package matches counts several players' scores together, or none of them. A player's place in a
// match is worth the points in the board's places setting, or a change to their Elo rating.
//
// Each player's share of a match is one score, which has the match's id.
package matches

import (
	"cmp"
	"context"
	"crypto/rand"
	"slices"
	"strings"

	"github.com/rankcast/rankcast/rank"
)

// The number of players in a match.
const (
	MinPlayers = 2
	MaxPlayers = 100
)

// MaxRows is how many rows a match may change, which bounds its commit. A player has one in each window, and in each of their segments there.
const MaxRows = 1200

const (
	// CodeMatchRequired refuses any score on an Elo board but a place in a match.
	CodeMatchRequired rank.Code = "match_required"

	// CodeNoMatch refuses to strike a match that the board has never had.
	CodeNoMatch rank.Code = "match_not_found"
)

// A Feature adds matches to an engine. Its methods are safe for concurrent use.
type Feature struct{ host *rank.Host }

// New returns a feature for [rank.Engine.Use].
func New() *Feature { return &Feature{} }

// Register implements [rank.Feature].
func (f *Feature) Register(h *rank.Host) {
	f.host = h
	placesSetting.Register(h)
	ratings := eloSetting // changedEloRule reads eloSetting, so its declaration cannot refer to it
	ratings.ChangedRule = changedEloRule
	ratings.Register(h)
	h.OnAccept(refusePlainScore)
}

func refusePlainScore(b *rank.Board) error {
	if !hasElo(&b.Settings) {
		return nil
	}
	return CodeMatchRequired.New("this board has elo, so only a match changes its scores; POST …/matches with each player's place")
}

// A Match is the result of one game. ID and At may be empty, as a score's may.
type Match struct {
	ID      rank.ID
	At      *rank.Time
	Players []Player
}

// A Player is one player's part in a match: a score, or a Place from 1. Equal places are a draw.
// A player with a place may have a score's other fields. ID and At belong to the match.
type Player struct {
	rank.Score
	Place *int `json:"place"`
}

// A Result has the players' rows after a match, in the order of its Players.
type Result struct {
	Results   []rank.Result `json:"results"`
	Duplicate bool          `json:"duplicate,omitzero"`

	// On a board that keeps every score, ID is the caller's or a chosen one. After a strike, Final has the periods that were left as they were.
	ID    string             `json:"id,omitzero"`
	Final []rank.FinalPeriod `json:"final,omitempty"`
}

// Submit counts a match in one commit, once however often its ID is sent.
func (f *Feature) Submit(ctx context.Context, board string, match Match) (*Result, error) {
	return rank.WithBoard(ctx, f.host, board, func(b *rank.Board) (*Result, error) {
		result := &Result{}
		if b.KeepsAll() {
			match.ID = cmp.Or(match.ID, rank.ID(strings.ToLower(rand.Text())))
			result.ID = string(match.ID)
		}
		m, err := f.compile(b, &match)
		if err != nil {
			return nil, err
		}
		result.Results, err = f.host.DoTogether(ctx, b, m.players, m.cells, func(players []*rank.PlayerTx) (err error) {
			if result.Duplicate, err = m.once(players[0]); result.Duplicate || err != nil {
				return err
			}
			return m.count(players)
		})
		if err != nil {
			return nil, err
		}
		return result, nil
	})
}

// Strike takes back all the scores of a match in one commit, on a board that keeps every score. Later
// matches keep the points that they gave. The match's id stays taken, and striking it again changes nothing.
func (f *Feature) Strike(ctx context.Context, board, id string) (*Result, error) {
	return rank.WithBoard(ctx, f.host, board, func(b *rank.Board) (*Result, error) {
		rows, found, err := f.host.StrikeMatch(ctx, b, id)
		if err != nil {
			return nil, err
		}
		if !found {
			return nil, CodeNoMatch.New("there is no match %.64q", id)
		}
		result := &Result{Results: rows, ID: id}
		for _, row := range rows {
			for _, period := range row.Final {
				if !slices.Contains(result.Final, period) {
					result.Final = append(result.Final, period)
				}
			}
		}
		return result, nil
	})
}

// once reports whether the match has already counted.
func (m *compiledMatch) once(p *rank.PlayerTx) (repeat bool, err error) {
	if m.request.ID == "" {
		return false, nil
	}
	if repeat, err = p.Once(m.request); rank.HasCode(err, rank.CodeIDConflict) {
		err = rank.CodeIDConflict.New("id %.64q was already used for another match; give each match its own", m.request.ID)
	}
	return repeat, err
}

// count adds each player's points. It goes on after a refusal, so that one read loads the cells of all.
func (m *compiledMatch) count(players []*rank.PlayerTx) (refusal error) {
	var changes []int64
	if m.elo != nil {
		ratings := make([]int64, len(players))
		for i, p := range players {
			ratings[i] = m.elo.ratingOf(p)
		}
		changes = m.elo.changes(ratings, m.places)
	}
	for i, p := range players {
		score, add := m.scores[i], p.Add
		if m.elo != nil {
			score.Units, score.Start, add = changes[i], m.elo.start, p.AddAsSource
		}
		var outOfBounds error
		if m.places[i] == 0 {
			outOfBounds = score.CheckBounds(p.Board)
		}
		err := cmp.Or(outOfBounds, p.UpdateProfile(false, score.Name, score.Meta), add(&score.Points))
		refusal = cmp.Or(refusal, AboutPlayer(i, err))
	}
	return refusal
}

// AboutPlayer says in an error which of a match's players it is about, by their index. It returns nil for nil.
func AboutPlayer(index int, err error) error {
	if err == nil {
		return nil
	}
	e := rank.ErrorOf(err)
	return e.Code.New("players.%d: %s", index, e.Message)
}
