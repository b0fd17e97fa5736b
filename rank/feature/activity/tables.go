package activity

import (
	"strconv"
	"strings"

	"github.com/rankcast/rankcast/rank"
	"github.com/rankcast/rankcast/rank/store"
)

// An index is one shard's activity data for a window. The names of its tables are a stored
// format. They start with the window's prefix, so the tables are dropped with the window.
type index struct {
	*rank.Window
	host  *rank.Host
	shard int
}

// tracked has a row for each period that the index covers, under its periodID. The key
// is the period's start while its rows are being scanned, and afterwards that plus scannedOffset.
func (x index) tracked() store.Table { return store.Table{Name: x.Prefix() + "l", Kind: store.Plain} }

// changes has a row for each player and period whose change the index has yet to apply. Its key is presentKey or absentKey.
func (x index) changes() store.Table { return store.Table{Name: x.Prefix() + "m", Kind: store.Plain} }

// timelines has each player's timeline.
func (x index) timelines() store.Table { return store.Table{Name: x.Prefix() + "n"} }

// counts has each period's periodCounts, under its periodID.
func (x index) counts() store.Table { return store.Table{Name: x.Prefix() + "o"} }

// rows is the engine's table of a period's visible rows.
func (x index) rows(period int64) store.Table {
	return rank.Slot{Window: x.Window, Period: period}.Rows(false)
}

func periodID(start int64) string { return strconv.FormatInt(start, 36) }

// scannedOffset is later than any period.
const scannedOffset = 1 << 40

// isScanned reports whether a key of the tracked table is that of a period whose scan has ended.
func isScanned(key string) bool { return key != "" && store.KeyInt(key) > scannedOffset/2 }

var absentKey, presentKey = store.IntKey(0), store.IntKey(1)

// queueChange stores whether the player is in a slot's period, and schedules the task that applies it.
func queueChange(p *rank.PlayerTx, slot rank.Slot, present bool) {
	key := absentKey
	if present {
		key = presentKey
	}
	p.Put(index{Window: slot.Window}.changes(), p.ID+"\x00"+periodID(slot.Period), key)
	p.Schedule(indexTask, slot.ID, p.Now.Add(indexDelay))
}

// parseChange reads the ID of a row that queueChange stored.
func parseChange(id string) (player string, period int64) {
	player, start, _ := strings.Cut(id, "\x00")
	period, _ = strconv.ParseInt(start, 36, 64) // written by periodID
	return player, period
}
