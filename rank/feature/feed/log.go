package feed

import (
	"strconv"
	"time"

	"github.com/go-json-experiment/json"
	"github.com/go-json-experiment/json/jsontext"

	"github.com/rankcast/rankcast/rank"
	"github.com/rankcast/rankcast/rank/store"
)

// The tables of the lasting shard.
var (
	singletons = store.Table{Name: "feed/log"}     // headID, erasuresID and rulesID
	events     = store.Table{Name: "feed/events"}  // an entry for each event, by its number
	aliases    = store.Table{Name: "feed/aliases"} // each mentioned player's alias
	people     = store.Table{Name: "feed/people"}  // a person for each alias

	// keys has the idempotency keys of Append, in order of age.
	keys = store.Table{Name: "feed/keys", Kind: store.Plain}
)

const (
	headID     = "head"
	erasuresID = "erasures"
)

// index orders the events of a type. A row's key and its ID are both the event's number.
func index(t Type) store.Table {
	return store.Table{Name: "feed/index/" + string(t), Kind: store.Plain}
}

// A head has the log's counters. The oldest events of a type are always dropped first.
type head struct {
	Last      int64          `json:"last"`
	LastAlias int64          `json:"last_alias"`
	Appended  map[Type]int64 `json:"appended"`
	Dropped   map[Type]int64 `json:"dropped"`
}

func parseHead(record string) (head, error) {
	h := head{Appended: map[Type]int64{}, Dropped: map[Type]int64{}}
	return h, decode(record, &h)
}

// An entry is an event as it is stored.
type entry struct {
	Type    Type           `json:"type"`
	Ordinal int64          `json:"n"`
	At      int64          `json:"at"`   // in Unix milliseconds
	Data    jsontext.Value `json:"data"` // with an alias for each player
	Aliases []alias        `json:"aliases"`
}

func encode(value any) (string, error) {
	record, err := json.Marshal(value, json.Deterministic(true))
	return string(record), err
}

// decode leaves dst as it is if there is no record.
func decode(record string, dst any) error {
	if record == "" {
		return nil
	}
	return json.Unmarshal([]byte(record), dst)
}

// A logTx is an op's view of the log. It keeps its first error, which fails the op.
type logTx struct {
	*rank.Tx
	head     head
	now      time.Time
	appended map[Type]bool
	err      error
}

// op returns an op that calls run, saves the head, and schedules the work that the new events cause.
func (f *Feature) op(run func(*logTx) error) func(*rank.Tx) error {
	return func(tx *rank.Tx) error {
		l := &logTx{Tx: tx, now: f.host.Now(), appended: map[Type]bool{}}
		l.head, l.err = parseHead(tx.Get(singletons, headID))
		if l.note(run(l)); l.err != nil {
			return l.err
		}
		l.save(singletons, headID, l.head)
		for t := range l.appended {
			tx.Schedule(trimTask, "", f.firstTrim(l, t))
			for _, hook := range f.onAppend {
				l.note(hook(tx, t, l.now))
			}
		}
		return l.err
	}
}

func (l *logTx) note(err error) {
	if l.err == nil {
		l.err = err
	}
}

// load reports whether there is a record.
func (l *logTx) load(table store.Table, id string, dst any) bool {
	record := l.Get(table, id)
	l.note(decode(record, dst))
	return record != ""
}

func (l *logTx) save(table store.Table, id string, value any) {
	record, err := encode(value)
	l.note(err)
	l.Put(table, id, record)
}

// append adds an event, which takes over one reference to each of the aliases.
func (l *logTx) append(t Type, data jsontext.Value, mentioned ...alias) {
	l.head.Last++
	l.head.Appended[t]++
	l.appended[t] = true
	id := strconv.FormatInt(l.head.Last, 10)
	l.save(events, id, entry{Type: t, Ordinal: l.head.Appended[t], At: l.now.UnixMilli(), Data: data, Aliases: mentioned})
	l.Put(index(t), id, store.IntKey(l.head.Last))
}
