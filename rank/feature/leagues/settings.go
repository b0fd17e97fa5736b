package leagues

import (
	"cmp"
	"fmt"
	"slices"
	"strconv"
	"sync/atomic"

	"github.com/go-json-experiment/json"

	"github.com/rankcast/rankcast/rank"
	"github.com/rankcast/rankcast/rank/feature/results"
)

// MaxSize is the most players in a group.
const MaxSize = 100

const (
	minSize, defaultSize = 2, 30
	maxTiers             = 50
	maxTierName          = 64
)

// A spec is the setting as an admin writes it.
type spec struct {
	Window  string   `json:"window"`
	Tiers   []string `json:"tiers"` // lowest first
	Size    *int     `json:"size"`
	Promote int      `json:"promote"`
	Demote  int      `json:"demote"`
}

var setting = rank.Setting[*spec]{Name: Field, Check: check}

// check also fills in the defaults, so that they are stored and shown.
func check(l *spec, s *rank.Settings) error {
	if l == nil {
		return nil
	}
	l.Size, l.Window = cmp.Or(l.Size, new(defaultSize)), l.windowIn(s)
	return cmp.Or(
		checkWindow(l.Window, s),
		checkTiers(l.Tiers),
		rank.CheckRange("league.size", *l.Size, minSize, MaxSize),
		rank.CheckRange("league.promote", l.Promote, 0, *l.Size),
		rank.CheckRange("league.demote", l.Demote, 0, *l.Size),
	)
}

func (l *spec) windowIn(s *rank.Settings) string {
	if l.Window == "" && len(s.Windows) > 0 {
		return s.Windows[0].Name
	}
	return l.Window
}

func checkWindow(name string, s *rank.Settings) error {
	i := slices.IndexFunc(s.Windows, func(w rank.WindowSpec) bool { return w.Name == name })
	if i < 0 {
		return rank.CodeInvalid.New("league.window must name one of windows, not %.70q; null clears league", name)
	}
	w := &s.Windows[i]
	switch carry, _ := strconv.ParseFloat(string(w.Carry), 64); { // the engine refuses what is not a number
	case w.Every == "" || w.Grace == nil || w.Grace.Duration != 0:
		return rank.CodeInvalid.New(`league needs window %.70q to have every and "grace":"0s", as a period's outcome seats the next`, name)
	case carry != 0:
		return rank.CodeInvalid.New("league does not go with a carry in window %.70q, as each group starts from nothing", name)
	case w.Keep != nil && *w.Keep == 1:
		return rank.CodeInvalid.New("league needs the keep of window %.70q to be 2 or more, as results go when their period is dropped", name)
	}
	return nil
}

func checkTiers(tiers []string) error {
	err := rank.CheckRange("the number of league.tiers", len(tiers), 1, maxTiers)
	for i := 0; err == nil && i < len(tiers); i++ {
		field := fmt.Sprintf("league.tiers.%d", i)
		if err = rank.CheckText(field, tiers[i], maxTierName); tiers[i] == "" || slices.Index(tiers, tiers[i]) < i {
			return rank.CodeInvalid.New("%s must be a name that no other tier has", field)
		}
	}
	return err
}

// specOf returns nil if the settings have no league. They may not have been checked yet.
func specOf(s *rank.Settings) (l *spec) {
	if text := s.Features[Field]; text != nil && json.Unmarshal(text, &l) != nil {
		return nil
	}
	return l
}

// epochState is the revision at which a board's league was turned on, or moved to another window. Each epoch
// has its own groups, because those of an earlier one missed the scores in between.
var epochState = rank.State[uint64]{Name: Field}

func nextEpoch(before, after *rank.Board) *uint64 {
	next := specOf(&after.Settings)
	if next == nil {
		return nil
	}
	if before != nil {
		if old := specOf(&before.Settings); old != nil && old.Window == next.Window {
			return new(epochOf(before))
		}
	}
	return &after.Rev
}

func epochOf(b *rank.Board) uint64 { return *cmp.Or(epochState.Of(b), new(uint64)) }

// A league is a board's setting, ready for use.
type league struct {
	spec
	window  *rank.Window
	epoch   uint64
	setName string

	// The sets of the newest period that has been asked for, and of the last other one, which a seat reads.
	newest, older atomic.Pointer[results.Set]
}

type leagueKey struct{}

// leagueOf returns nil if a board has no league. It is called for each score.
func leagueOf(b *rank.Board) *league {
	if b.Features[Field] == nil {
		return nil
	}
	return rank.Cached(b, leagueKey{}, func(b *rank.Board) *league {
		l := &league{spec: *setting.Of(b), epoch: epochOf(b), setName: setName(b)}
		if l.window, _ = b.Window(l.Window); l.window == nil { // it is still being filled from kept scores
			return nil
		}
		return l
	})
}

func setName(b *rank.Board) string { return "league" + strconv.FormatUint(epochOf(b), 10) }

func windowOf(b *rank.Board) *rank.Window {
	if l := leagueOf(b); l != nil {
		return l.window
	}
	return nil
}

// set returns the groups of a period in a shard.
func (l *league) set(period int64, shard int) results.Set {
	kept := &l.newest
	if newest := kept.Load(); newest != nil && period < newest.Period {
		kept = &l.older
	}
	found := kept.Load()
	if found == nil || found.Period != period {
		found = new(results.Set{Slot: rank.Slot{Window: l.window, Period: period}, Name: l.setName}.WithTables())
		kept.Store(found)
	}
	set := *found
	set.Shard = shard
	return set
}

// tierName names a tier by its position. If that tier has been removed, it names the highest.
func tierName(tiers []string, tier int) string { return tiers[min(tier, len(tiers)-1)] }
