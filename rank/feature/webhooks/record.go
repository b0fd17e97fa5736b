package webhooks

import (
	"context"
	"slices"
	"strings"
	"time"

	"github.com/go-json-experiment/json"

	"github.com/rankcast/rankcast/rank"
	"github.com/rankcast/rankcast/rank/feature/feed"
	"github.com/rankcast/rankcast/rank/store"
)

// The tables of the lasting shard.
var (
	webhooks = store.Table{Name: "webhooks/all"}   // a webhook for each name
	names    = store.Table{Name: "webhooks/names"} // one record: the names, sorted, with spaces between
)

const namesID = "names"

// A webhook is a Spec and the state of its deliveries, as they are stored.
type webhook struct {
	URL      string        `json:"url"`
	Secret   string        `json:"secret"`
	Position feed.Position `json:"position"`

	// Revision changes with each Put and each attempt. An attempt is recorded only if the revision is still the one that it read.
	Revision string `json:"revision"`

	Retry       retry     `json:"retry,omitzero"`
	LastError   *Failure  `json:"last_error,omitzero"`
	DeliveredAt time.Time `json:"delivered_at,omitzero"`

	// Missed counts all the events that were dropped or given up, and Untold those of which the receiver has yet to hear.
	Missed int64 `json:"missed,omitzero"`
	Untold int64 `json:"untold,omitzero"`
}

// A retry is the state of a webhook whose last attempt failed.
type retry struct {
	Failures int       `json:"failures"` // in a row
	At       time.Time `json:"at"`       // of the next attempt
	Event    string    `json:"event"`
	Since    time.Time `json:"since"` // when that event first failed
}

func (w webhook) exists() bool { return w.URL != "" }

// parse returns the zero webhook if there is no record.
func parse(record string) (w webhook, err error) {
	if record != "" {
		err = json.Unmarshal([]byte(record), &w)
	}
	return w, err
}

func load(tx *rank.Tx, name string) (webhook, error) { return parse(tx.Get(webhooks, name)) }

func save(tx *rank.Tx, name string, w webhook) error {
	record, err := json.Marshal(w, json.Deterministic(true))
	tx.Put(webhooks, name, string(record))
	return err
}

func (f *Feature) read(ctx context.Context, b *rank.Board, name string) (webhook, error) {
	answers, err := f.host.Lasting(b).Read(ctx, store.Query{Op: store.Get, Table: webhooks, ID: name})
	if err != nil {
		return webhook{}, err
	}
	return parse(answers[0].Value)
}

// list adds a name to the board's list, or removes it.
func list(tx *rank.Tx, name string, listed bool) error {
	all := slices.DeleteFunc(strings.Fields(tx.Get(names, namesID)), func(other string) bool { return other == name })
	if listed {
		if all = append(all, name); len(all) > MaxPerBoard {
			return rank.CodeInvalid.New("a board may have %d webhooks; delete one first", MaxPerBoard)
		}
	}
	slices.Sort(all)
	tx.Put(names, namesID, strings.Join(all, " "))
	return nil
}
