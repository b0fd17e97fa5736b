package feed

import (
	"context"
	"slices"
	"time"

	"github.com/go-json-experiment/json"

	"github.com/rankcast/rankcast/rank"
	"github.com/rankcast/rankcast/rank/store"
)

const (
	// changesPerCommit keeps each commit short when a whole table changes.
	changesPerCommit = 50
	cellsPerChange   = 4
)

// announcements has an announced for each table that has announced rows, by table.id.
var announcements = store.Table{Name: "feed/announced"}

// A Place is a player's rank in a table.
type Place struct {
	Player string
	Rank   int
}

// Places are the first rows of a table, best first.
type Places struct {
	Rows []Place

	// Until is when the rows stop being the current ones even if none changes, such as the end of a period. Zero is never.
	Until time.Time

	unsettled bool // announce nothing, and look again at Until
}

// A table is the default window, as the zero value, or a group.
type table struct {
	Group string `json:"group,omitzero"`
	Shard int    `json:"shard,omitzero"` // of a group
}

func (t table) id() string { return "t" + t.Group }

// An announced is what the log last said of a table. It holds one reference to each alias.
type announced struct {
	Table table         `json:"table"`
	Ranks map[alias]int `json:"ranks"`

	// Stamp changes at each look at the table, so that an older look cannot commit after a newer one.
	Stamp int64 `json:"stamp"`
}

// A change is a player's new Place or, with no player, the departure of an alias.
type change struct {
	Place
	departed alias
}

// announceTable appends an event for each difference between a table's places and those last announced. It returns their Until.
func (f *Feature) announceTable(ctx context.Context, b *rank.Board, t table, read func() (Places, error)) (time.Time, error) {
	erasures, answers, err := f.begin(ctx, b, store.Query{Op: store.Get, Table: announcements, ID: t.id()})
	if err != nil {
		return time.Time{}, err
	}
	record := answers[0].Value
	places, err := read()
	if err != nil || places.unsettled || record == "" && len(places.Rows) == 0 {
		return places.Until, err
	}
	changes, err := f.changes(ctx, b, record, places.Rows)
	for more := true; more && err == nil; more = len(changes) > 0 {
		n, expected, stamp := min(len(changes), changesPerCommit), record, f.host.Stamp().UnixNano()
		op := &rank.Op{Cells: (n + 1) * cellsPerChange, Run: f.op(func(l *logTx) error {
			state, erased := announced{Table: t, Ranks: map[alias]int{}}, l.erasedSince(erasures)
			l.note(decode(expected, &state))
			contended := l.Get(announcements, t.id()) != expected
			for _, c := range changes[:n] {
				contended = contended || c.Player != "" && erased(c.Player)
				l.apply(b, &state, c)
			}
			state.Stamp = stamp
			l.saveAnnounced(state, places.Until)
			if record = l.Get(announcements, t.id()); contended {
				return rank.ErrContended
			}
			return nil
		})}
		if err = f.host.Lasting(b).Write(ctx, op); err == nil {
			err = op.Err
		}
		changes = changes[n:]
	}
	return places.Until, err
}

// changes compares places with a record of announcements. Departures come last.
func (f *Feature) changes(ctx context.Context, b *rank.Board, record string, places []Place) (changes []change, _ error) {
	var state announced
	if err := decode(record, &state); err != nil {
		return nil, err
	}
	queries := make([]store.Query, len(places))
	for i, place := range places {
		queries[i] = store.Query{Op: store.Get, Table: aliases, ID: place.Player}
	}
	answers, err := f.host.Lasting(b).Read(ctx, queries...)
	if err != nil {
		return nil, err
	}
	for i, place := range places {
		a := alias(answers[i].Value)
		if state.Ranks[a] != place.Rank {
			changes = append(changes, change{Place: place})
		}
		delete(state.Ranks, a)
	}
	stayed := len(changes)
	for a := range state.Ranks {
		changes = append(changes, change{departed: a})
	}
	slices.SortFunc(changes[stayed:], func(c, d change) int { return state.Ranks[c.departed] - state.Ranks[d.departed] })
	return changes, nil
}

// rankChange is the data of a RankChanged event, as it is stored.
type rankChange struct {
	Board        string `json:"board"`
	Player       alias  `json:"player"`
	Rank         *int   `json:"rank"`
	PreviousRank *int   `json:"previous_rank"`
	Group        string `json:"group,omitzero"`
}

// apply records a change and appends its event. The previous rank is the person's, since they may come from another table.
func (l *logTx) apply(b *rank.Board, state *announced, c change) {
	a, id := c.departed, state.Table.id()
	p := person{Rank: state.Ranks[a], Table: id} // if they have been erased
	if a == "" {
		if a, p = l.aliasOf(c.Player); state.Ranks[a] == 0 {
			p.Refs++
		}
		state.Ranks[a] = c.Rank
	} else {
		l.load(people, string(a), &p)
		p.Refs--
		delete(state.Ranks, a)
	}
	if c.departed == "" || p.Table == id && p.Rank != 0 { // otherwise a later table has announced them
		data, err := json.Marshal(rankChange{b.Name, a, rankOrNull(c.Rank), rankOrNull(p.Rank), state.Table.Group})
		l.note(err)
		l.append(RankChanged, data, a)
		p.Refs++
		p.Rank, p.Table = c.Rank, id
	}
	if p.Player != "" {
		l.savePerson(a, p)
	}
}

func rankOrNull(place int) *int {
	if place == 0 {
		return nil
	}
	return &place
}

// saveAnnounced stores a table's state and, for a group, when to look at it again.
func (l *logTx) saveAnnounced(state announced, until time.Time) {
	id := state.Table.id()
	if len(state.Ranks) == 0 {
		l.Put(announcements, id, "")
		l.Put(groupsDue, id, "")
		return
	}
	if l.save(announcements, id, state); state.Table.Group != "" {
		l.scheduleGroup(id, until)
	}
}
