package feed

import (
	"context"
	"errors"
	"strconv"

	"github.com/cespare/xxhash/v2"
	"github.com/go-json-experiment/json/jsontext"

	"github.com/rankcast/rankcast/rank"
	"github.com/rankcast/rankcast/rank/store"
)

// An alias stands for a player in the log. None is used twice.
type alias string

// A person is all that the log holds about a player. It is deleted with the last reference to their alias.
type person struct {
	Player string `json:"player"`
	Refs   int    `json:"refs"`

	// Fields has the personal members, such as "name", that events last gave.
	Fields map[string]jsontext.Value `json:"fields,omitempty"`

	// Rank is the rank last announced, or 0 for none, and Table the id of the table that it is in.
	Rank  int    `json:"rank"`
	Table string `json:"table"`
}

// aliasOf returns a player's alias and person, which are new if the log does not mention the player.
func (l *logTx) aliasOf(player string) (alias, person) {
	a, p := alias(l.Get(aliases, player)), person{Player: player}
	if a != "" {
		l.load(people, string(a), &p)
		return a, p
	}
	l.head.LastAlias++
	return alias(strconv.FormatInt(l.head.LastAlias, 10)), p
}

// savePerson stores a person, or deletes one who has no references.
func (l *logTx) savePerson(a alias, p person) {
	if p.Refs > 0 {
		l.Put(aliases, p.Player, string(a))
		l.save(people, string(a), p)
	} else {
		l.Put(aliases, p.Player, "")
		l.Put(people, string(a), "")
	}
}

// release gives up one reference to an alias.
func (l *logTx) release(a alias) {
	var p person
	if l.load(people, string(a), &p) {
		p.Refs--
		l.savePerson(a, p)
	}
}

// erasures lets an op find out that a player whom it is about to mention was erased after its task read them.
// It has a count, and a 16-bit hash of each of the latest players, which is too short to identify anyone.
type erasures struct {
	Count  int64    `json:"count"`
	Recent []uint16 `json:"recent"`
}

const recentErasures = 256

func shortHash(player string) uint16 { return uint16(xxhash.Sum64String(player)) }

// since returns a test for whether a player may have been erased since the count had an earlier value.
func (e erasures) since(count int64) func(player string) bool {
	n := int(e.Count - count)
	if n > len(e.Recent) {
		return func(string) bool { return true }
	}
	erased := map[uint16]bool{}
	for _, hash := range e.Recent[len(e.Recent)-max(n, 0):] {
		erased[hash] = true
	}
	return func(player string) bool { return erased[shortHash(player)] }
}

// erasedSince is erasures.since for the log as the op sees it.
func (l *logTx) erasedSince(count int64) func(player string) bool {
	var e erasures
	l.load(singletons, erasuresID, &e)
	return e.since(count)
}

// begin creates a board's log if need be, and returns the count of erasures and the answers to the queries.
// Call it before reading the players that an event will mention.
func (f *Feature) begin(ctx context.Context, b *rank.Board, queries ...store.Query) (int64, []store.Answer, error) {
	queries = append(queries, store.Query{Op: store.Get, Table: singletons, ID: erasuresID})
	answers, err := f.host.Lasting(b).Read(ctx, queries...)
	if errors.Is(err, store.ErrStale) {
		if err = f.host.CreateLasting(ctx, b); err == nil {
			answers, err = f.host.Lasting(b).Read(ctx, queries...)
		}
	}
	if err != nil {
		return 0, nil, err
	}
	var e erasures
	err = decode(answers[len(answers)-1].Value, &e)
	return e.Count, answers, err
}

// mentions reports whether the log has a player, who after a reset may be nowhere else.
func (f *Feature) mentions(ctx context.Context, b *rank.Board, player string) (bool, error) {
	answers, err := f.read(ctx, b, store.Query{Op: store.Get, Table: aliases, ID: player})
	return err == nil && answers[0].Value != "", err
}

// erase makes a player anonymous in every event.
func (f *Feature) erase(ctx context.Context, b *rank.Board, player string) error {
	err := f.host.Lasting(b).Update(ctx, f.op(func(l *logTx) error {
		var e erasures
		l.load(singletons, erasuresID, &e)
		e.Count++
		e.Recent = append(e.Recent[max(0, len(e.Recent)+1-recentErasures):], shortHash(player))
		l.save(singletons, erasuresID, e)
		if a := l.Get(aliases, player); a != "" {
			l.savePerson(alias(a), person{Player: player})
		}
		return nil
	}))
	if errors.Is(err, store.ErrStale) { // the board has no log
		return nil
	}
	return err
}
