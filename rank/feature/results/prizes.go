package results

import (
	"cmp"
	"fmt"
	"math"
	"slices"

	"github.com/rankcast/rankcast/rank"
	"github.com/rankcast/rankcast/rank/internal/points"
)

const (
	maxPrizes    = 50
	maxPrizeName = 100

	// topRanks are recorded even if they win nothing.
	topRanks = 100

	// A percentage has up to four decimals, so 100 % is a million units.
	percentScale, wholeTable = points.Scale(4), 1_000_000
)

var prizesSetting = rank.WindowSetting[[]Prize]{Name: "prizes"}

// A Prize is one of a window's prizes. It has either Ranks, the first and the last that win it, or TopPercent.
type Prize struct {
	Name       string      `json:"name"`
	Ranks      []int       `json:"ranks,omitzero"`
	TopPercent rank.Number `json:"top_percent,omitzero"`
	Tier       string      `json:"tier,omitzero"`
}

func (f *Feature) checkPrizes(prizes []Prize, w *rank.WindowSpec, s *rank.Settings) error {
	switch {
	case len(prizes) == 0:
		return nil
	case w.Last != nil || w.Decay != "" || w.Sum != "":
		return rank.CodeInvalid.New("prizes do not go with last, decay or sum, as such a window is never final")
	case w.Keep != nil && *w.Keep == 1:
		return rank.CodeInvalid.New("prizes need keep to be 2 or more, as results go when their period is dropped")
	}
	err := rank.CheckRange("the number of prizes", len(prizes), 0, maxPrizes)
	for i := 0; err == nil && i < len(prizes); i++ {
		err = prizes[i].check(fmt.Sprintf("prizes.%d", i), f.tiers(s, w.Name))
	}
	return err
}

func (p *Prize) check(field string, tiers []string) error {
	switch {
	case p.Name == "":
		return rank.CodeInvalid.New("%s.name is required", field)
	case (p.Ranks == nil) == (p.TopPercent == ""):
		return rank.CodeInvalid.New("%s needs one of ranks and top_percent", field)
	case p.Ranks != nil && (len(p.Ranks) != 2 || p.Ranks[0] < 1 || p.Ranks[0] > p.Ranks[1] || p.Ranks[1] > math.MaxInt32):
		return rank.CodeInvalid.New("%s.ranks must be the first and the last rank that win, such as [1,3]", field)
	case p.Tier != "" && tiers == nil:
		return rank.CodeInvalid.New("%s.tier needs a league on this window", field)
	case p.Tier != "" && !slices.Contains(tiers, p.Tier):
		return rank.CodeInvalid.New("%s.tier %.64q is not among the tiers of the league", field, p.Tier)
	}
	if units, err := p.share(); p.Ranks == nil && (err != nil || units <= 0 || units > wholeTable) {
		return rank.CodeInvalid.New("%s.top_percent must be above 0 and at most 100, with up to %d decimals, not %.64s", field, percentScale, p.TopPercent)
	}
	return rank.CheckText(field+".name", p.Name, maxPrizeName)
}

func (p *Prize) share() (int64, error) {
	return percentScale.Parse("top_percent", cmp.Or(p.TopPercent, "0"), false)
}

// An award is a prize with the ranks that win it in one table or group.
type award struct {
	name        string
	first, last int
}

type awards []award

// awardsOf works out the prizes of a table of so many rows. Tier is empty unless the table is a group.
func awardsOf(prizes []Prize, total int, tier string) (all awards) {
	for _, p := range prizes {
		switch {
		case p.Tier != "" && p.Tier != tier:
		case p.Ranks != nil:
			all = append(all, award{p.Name, p.Ranks[0], p.Ranks[1]})
		default:
			units, _ := p.share() // checked when it was set
			all = append(all, award{p.Name, 1, int((int64(total)*units + wholeTable - 1) / wholeTable)})
		}
	}
	return all
}

// prize returns the first prize that a rank wins, or "".
func (all awards) prize(place int) string {
	for _, a := range all {
		if a.first <= place && place <= a.last {
			return a.name
		}
	}
	return ""
}

// nextRecorded returns the first rank, from the given one on, that belongs in the results. It returns 0 if there is none.
func (all awards) nextRecorded(place int) (next int) {
	if place <= topRanks {
		return place
	}
	for _, a := range all {
		if first := max(a.first, place); first <= a.last && (next == 0 || first < next) {
			next = first
		}
	}
	return next
}
