package transfer

import (
	"slices"
	"strings"
	"time"

	"github.com/rankcast/rankcast/rank"
	"github.com/rankcast/rankcast/rank/batch"
	"github.com/rankcast/rankcast/rank/board"
	"github.com/rankcast/rankcast/rank/ledger"
	"github.com/rankcast/rankcast/rank/store"
)

// A log says whom moderators have changed in a shard of the old standings since
// a replace began, so that it need not read every player again. It has a row for
// each edit, keyed by the number of the last such, and then one keyed by the next number.
//
// It holds the ids of erased players, so it ends with its replace, or expires if the node dies.
type log struct{ store.Table }

const (
	logEnd  = "end"
	logLife = 2 * time.Hour // one for the file to arrive, and one for the draft's lease
)

// logs has one record, of the names of a shard's logs. Some may have been dropped.
var logs = store.Table{Name: board.FeaturePrefix + "import/logs"}

const logsID = "names"

func logNamed(name string) log { return log{store.Table{Name: name, Kind: store.Plain}} }

// openLogs returns the names of those that have not been dropped.
func openLogs(tx *batch.Tx) []string {
	return slices.DeleteFunc(strings.Fields(tx.Get(logs, logsID)), func(name string) bool { return tx.Get(logNamed(name).Table, logEnd) == "" })
}

func (l log) open(tx *batch.Tx) error {
	if names := openLogs(tx); !slices.Contains(names, l.Name) {
		tx.Put(logs, logsID, strings.Join(append(names, l.Name), " "))
		tx.Put(l.Table, logEnd, store.IntKey(0))
	}
	return nil
}

func (l log) drop(tx *batch.Tx) error {
	tx.Drop(l.Name)
	return nil
}

// An edit is what a moderator did to a player.
type edit struct{ kind, player, segment string }

// The kinds of edit.
const (
	setName = "n"
	setMeta = "m"
	erased  = "e"
)

// parseEdit reads the id of a log's row. No player's id has a control character.
func parseEdit(id string) edit {
	player, segment, _ := strings.Cut(id[1:], "\t")
	return edit{id[:1], player, segment}
}

func note(p *ledger.Player, kind, segment string) {
	for _, name := range openLogs(p.Tx) {
		table := logNamed(name).Table
		number := p.Get(table, logEnd)
		p.Put(table, kind+p.ID+"\t"+segment, number)
		p.Put(table, logEnd, store.IntKey(store.KeyInt(number)+1))
	}
}

// Track makes a patch's name and meta outlast any replace that is under way. Call it once Also is set.
func Track(patch *rank.Patch) {
	also := patch.Also
	patch.Also = func(p *ledger.Player) error {
		if patch.Name != nil {
			note(p, setName, "")
		}
		if patch.Meta != nil {
			note(p, setMeta, "")
		}
		if also == nil {
			return nil
		}
		return also(p)
	}
}

// Erase is the engine's, made to outlast any replace that is under way. That holds
// for a player who is not found too, as the file may have them.
func Erase(e *rank.Engine, b *board.Board, player, segment string) error {
	return e.Erase(b, player, segment, func(p *ledger.Player) (bool, error) {
		note(p, erased, segment)
		return false, nil
	})
}
