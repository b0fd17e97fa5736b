package matches

import (
	"cmp"
	"fmt"
	"slices"
	"strings"

	"github.com/rankcast/rankcast/rank"
)

// A compiledMatch is a match that has been validated for a board. Its slices are in the order of the players.
type compiledMatch struct {
	players []string
	places  []int // 0 for a player who has a score
	scores  []compiledScore

	elo     *elo // nil unless the board has one
	request rank.Request
	cells   int
}

// A compiledScore is one player's points. On an Elo board, the op computes the Units.
type compiledScore struct {
	rank.Points
	rank.Description
}

func (f *Feature) compile(b *rank.Board, match *Match) (*compiledMatch, error) {
	if b.Shards > 1 {
		return nil, rank.CodeInvalid.New("matches need a board whose shards is 1, and this one has %d", b.Shards)
	}
	err := rank.CheckRange("the number of players", len(match.Players), MinPlayers, MaxPlayers)
	if match.ID != "" {
		err = cmp.Or(err, rank.CheckID("id", string(match.ID)))
	}
	if err != nil {
		return nil, err
	}

	rules := b.Newest() // in whose units Host.Compile gives points
	m, places := &compiledMatch{elo: eloOf(rules)}, placesSetting.Of(rules)
	if m.elo != nil && (b.Operator != rules.Operator || b.CountBest != 0 || b.Windows[0].Kind != rank.AllTime) {
		return nil, rank.CodeOverloaded.New("the board is being ranked again for elo, so the ratings are not yet known; try again")
	}
	contents, rows := make([]string, len(match.Players)), 0
	for i, player := range match.Players {
		id, place := string(player.Player), 0
		if err := player.check(b, places != nil); err != nil {
			return nil, AboutPlayer(i, err)
		}
		player.ID, player.At = match.ID, match.At
		points, content, err := f.host.Compile(b, &player.Score, player.Place != nil)
		if player.Place != nil {
			if place = *player.Place; places != nil && err == nil {
				points.Units, err = placeUnits(*places, place, &rules.Settings)
			}
		}
		if err != nil {
			return nil, AboutPlayer(i, err)
		}
		if slices.Contains(m.players, id) {
			return nil, rank.CodeInvalid.New("players has %.64q twice", id)
		}
		if points.Match = string(match.ID); i > 0 { // the clock may have passed the match's date since the first player's was checked
			points.At = m.scores[0].At
		}
		m.players, m.places = append(m.players, id), append(m.places, place)
		m.scores = append(m.scores, compiledScore{points, player.Description})
		m.cells += rank.ScoreCells(b, len(points.Segments), player.Name != nil || player.Meta != nil, i == 0)
		contents[i] = fmt.Sprintf("%x %d %x\n", id, place, content)
		rows += len(rules.Windows) * (1 + len(points.Segments))
	}
	if rows > MaxRows {
		return nil, rank.CodeInvalid.New("a match may change %d rows, and this one has %d: one for each player, window and segment; give fewer segments", MaxRows, rows)
	}
	slices.Sort(contents) // a retry may list the players in any order
	m.request = rank.Request{ID: string(match.ID), Content: []byte(strings.Join(contents, "")), Shared: true, Kept: true}
	return m, nil
}

// check validates what Host.Compile does not.
func (p *Player) check(b *rank.Board, hasPlaces bool) error {
	hasAmount := p.Score.Score != "" || p.Event != "" || p.Count != "" || p.Status != "" && p.Place == nil
	switch {
	case p.ID != "" || p.At != nil:
		return rank.CodeInvalid.New("id and at belong to the match, not to a player")
	case hasAmount == (p.Place != nil):
		return rank.CodeInvalid.New("give one of place, score and event")
	case hasAmount:
		return refusePlainScore(b)
	case p.Status != "" && hasElo(&b.Settings):
		return rank.CodeInvalid.New("status does not go with elo, as what one player gains another must lose; give a last place, or leave the player out")
	case *p.Place < 1:
		return rank.CodeInvalid.New("place must be 1 or more, not %d", *p.Place)
	case !hasPlaces && !hasElo(&b.Settings):
		return rank.CodeInvalid.New("place is for boards that have the places or the elo setting")
	}
	return nil
}
