// Package results records who finished where in each final period, with their prizes, and lets each prize be claimed once.
//
// A period's results are a [Set] of blocks of rows. One task for each window records them, in the first shard, and saves
// its cursor in the commit that stores each block. Until it has finished, moderators cannot change the period's rows, so
// the results do not depend on when or how often the task runs. After that only an erase changes a block: it removes the player's id.
package results

import (
	"context"

	"github.com/go-json-experiment/json/jsontext"

	"github.com/rankcast/rankcast/rank"
	"github.com/rankcast/rankcast/rank/feature/feed"
)

// The codes of this package's errors.
const (
	CodeNoResults rank.Code = "results_not_found"
	CodeNoPrize   rank.Code = "prize_not_found"
	CodeClaimed   rank.Code = "already_claimed"
)

// A Result is one place in a final period. Player is nil for a player who has since been hidden or erased.
type Result struct {
	Rank     int            `json:"rank"`
	Player   *string        `json:"player"`
	Score    rank.Number    `json:"score"`
	Tiebreak rank.Numbers   `json:"tiebreak,omitzero"`
	Name     string         `json:"name,omitzero"`
	Meta     jsontext.Value `json:"meta,omitzero"`
	Prize    string         `json:"prize,omitzero"`

	// A player who was ranked in a group has these, and their Rank and Prize are within the group.
	Tier    string `json:"tier,omitzero"`
	Group   string `json:"group,omitzero"`
	Outcome string `json:"outcome,omitzero"`
}

// A Table is a table of rows, other than the players', that is recorded with each final period.
type Table struct {
	// Name is the Of that reads it. It has only letters.
	Name string

	// Has reports whether a window has the table.
	Has func(*rank.Window) bool

	// Page reads a view that has a Window, Period and Limit, and perhaps After or MinRank. The recorder
	// waits until the page says Final. Moderators cannot change the players' rows meanwhile.
	Page func(context.Context, *rank.Board, *rank.View) (*rank.Page, error)
}

// A Grouping ranks a window's players in groups. It keeps each group as a block of a Set, in its members' shard, and leaves
// the block alone once the period is final. It calls Set.AddToTimeline for each member.
// Those blocks are then the results, and a tier is a section of the set.
type Grouping interface {
	// Tiers names a window's tiers, lowest first, or returns nil if the settings give it no groups.
	Tiers(s *rank.Settings, window string) []string

	// SetName names the set that holds the groups of a window that has tiers. It must not be only letters.
	SetName(*rank.Window) string

	// Results ranks a group, best first. It leaves out profiles and prizes.
	Results(set Set, tiers []string, id BlockID, block Block) []Result

	// Expire is called in the op that deletes a group because its period is no longer kept.
	Expire(tx *rank.Tx, set Set, id BlockID, block Block)
}

// A Feature keeps the results of every board. Once it is registered, all its methods may be called at once.
type Feature struct {
	host     *rank.Host
	feed     *feed.Feature
	tables   []Table
	grouping Grouping
}

// New returns the feature, for Engine.Use. It appends a period.final event to the feed for each period that it records.
func New(events *feed.Feature) *Feature { return &Feature{feed: events} }

// AddTable has another table recorded with each final period. Call it before the engine is used.
func (f *Feature) AddTable(table Table) { f.tables = append(f.tables, table) }

// SetGrouping lets a feature rank the players of some windows in groups. Call it before the engine is used.
func (f *Feature) SetGrouping(grouping Grouping) { f.grouping = grouping }

// Register implements rank.Feature.
func (f *Feature) Register(h *rank.Host) {
	f.host = h
	rank.WindowSetting[[]Prize]{Name: prizesSetting.Name, Check: f.checkPrizes}.Register(h)
	rank.State[history]{Name: historyState.Name, Next: f.nextHistory}.Register(h)
	h.OnSeal(func(tx *rank.Tx, w *rank.Window) { tx.Schedule(sealedTask, w.ID, h.Now()) })
	h.HandleTask(sealedTask, f.wakeRecorder)
	h.HandleTask(recordTask, f.record)
	h.HandleTask(expiryTask, f.expire)
	h.OnBoardChange(rescheduleExpiry)
	h.OnErase(rank.Eraser{Before: f.erase, After: func(ctx context.Context, b *rank.Board, player string) error {
		_, err := f.erase(ctx, b, player)
		return err
	}})
	h.OnForget(func(p *rank.PlayerTx) (found bool) {
		eraseTimelines(p.Tx, p.Board, p.ID)
		return false
	})
	h.Freeze(rank.Freeze{From: frozenFrom, Task: recordTask, Refusal: func(slot rank.Slot) *rank.Error {
		return rank.CodeOverloaded.New("the results of %s are being recorded, and this would change them; try again", describe(slot))
	}})
	h.OnExport(rank.Exporter{Name: "results", Read: f.exportPlayer})
}
