package matches

import (
	"cmp"
	"fmt"

	"github.com/rankcast/rankcast/rank"
	"github.com/rankcast/rankcast/rank/internal/points"
)

const eloName = "elo"

var (
	placesSetting = rank.Setting[*[]rank.Number]{Name: "places", Check: checkPlaces}
	eloSetting    = rank.Setting[*eloSpec]{Name: eloName, Check: checkElo}
)

// An eloSpec is the elo setting as an admin writes it.
type eloSpec struct {
	Start rank.Number `json:"start"`
	K     rank.Number `json:"k"`
}

// hasElo reads the setting without decoding it, as it runs for every score.
func hasElo(s *rank.Settings) bool {
	text := s.Features[eloName]
	return text != nil && text.Kind() != 'n'
}

// checkBoard checks what both settings need of a board. It runs before the engine checks its own settings.
func checkBoard(setting string, s *rank.Settings) error {
	if s.Shards > 1 {
		return rank.CodeInvalid.New("%s needs shards to be 1, as one commit must hold all the players of a match", setting)
	}
	return rank.CheckRange("decimals", int(s.Decimals), 0, points.MaxDecimals)
}

func checkPlaces(places *[]rank.Number, s *rank.Settings) error {
	if places == nil {
		return nil
	}
	if hasElo(s) {
		return rank.CodeInvalid.New("give only one of places and elo, as each says what a place is worth; null clears the other")
	}
	err := cmp.Or(checkBoard("places", s), rank.CheckRange("the number of places", len(*places), 1, MaxPlayers))
	for place := 1; err == nil && place <= len(*places); place++ {
		_, err = placeUnits(*places, place, s)
	}
	return err
}

// placeUnits returns the points of a place, in the board's smallest unit.
func placeUnits(places []rank.Number, place int, s *rank.Settings) (int64, error) {
	if place > len(places) {
		return 0, nil
	}
	return s.Decimals.Parse(fmt.Sprintf("places.%d", place-1), places[place-1], s.Round)
}

// checkElo also fills in the defaults, so that they are stored and shown.
func checkElo(spec *eloSpec, s *rank.Settings) error {
	if spec == nil {
		return nil
	}
	spec.Start, spec.K = cmp.Or(spec.Start, "1500"), cmp.Or(spec.K, "32")
	switch {
	case s.Operator != rank.OperatorAdd:
		return rank.CodeInvalid.New("elo needs operator add, as a rating is the sum of its changes")
	case s.CountBest != 0:
		return rank.CodeInvalid.New("elo does not go with count_best, as a rating is the sum of all its changes")
	case s.Order != rank.OrderDesc:
		return rank.CodeInvalid.New("elo needs order desc, as the highest rating is the best")
	case len(s.Windows) > 0 && !isAllTime(&s.Windows[0]):
		return rank.CodeInvalid.New(`elo needs the first of windows to be all time, such as {"name":"all"}, as it holds the ratings`)
	}
	if err := checkBoard(eloName, s); err != nil {
		return err
	}
	_, err := spec.compile(s)
	return err
}

func isAllTime(w *rank.WindowSpec) bool {
	return w.Every == "" && w.Last == nil && w.Decay == "" && w.Sum == ""
}

func (spec *eloSpec) compile(s *rank.Settings) (*elo, error) {
	start, badStart := s.Decimals.Parse("elo.start", spec.Start, s.Round)
	k, badK := s.Decimals.Parse("elo.k", spec.K, s.Round)
	point, _ := s.Decimals.Parse("a point", "1", false) // valid at every scale
	if badK == nil && (k <= 0 || k > maxK*point) {
		badK = rank.CodeInvalid.New("elo.k must be above 0 and at most %d, not %.64s", maxK, spec.K)
	}
	return &elo{start: start, k: k, point: point}, cmp.Or(badStart, badK)
}

// eloOf returns a board's rating system, or nil if it has none.
func eloOf(b *rank.Board) *elo {
	spec := eloSetting.Of(b)
	if spec == nil {
		return nil
	}
	e, _ := spec.compile(&b.Settings) // checked when it was set
	return e
}

// changedEloRule names a change that would give stored ratings another meaning.
func changedEloRule(before, after *rank.Board) string {
	switch old, next := eloOf(before), eloOf(after); {
	case old == nil && next == nil:
	case before.Windows[0].Name != after.Windows[0].Name:
		return "the first of windows, which holds the elo ratings,"
	case before.KeepsAll(): // each kept score has the start that it was given
	case old == nil || next == nil:
		return "whether elo is set"
	case old.start != next.start:
		return "elo.start"
	}
	return ""
}
