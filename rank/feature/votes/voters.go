package votes

import (
	"context"
	"encoding/base64"
	"time"

	"github.com/rankcast/rankcast/rank"
	"github.com/rankcast/rankcast/rank/internal/board"
	"github.com/rankcast/rankcast/rank/store"
)

// A Status says whether a voter's vote stands, and since when.
type Status struct {
	Voter string    `json:"voter"`
	Voted bool      `json:"voted"`
	At    time.Time `json:"at,omitzero"`
}

func statusOf(voter, key string) Status {
	if key == "" {
		return Status{Voter: voter}
	}
	return Status{voter, true, dateOf(key)}
}

// Find reports whether a vote stands.
func Find(ctx context.Context, h *rank.Host, b *rank.Board, v Vote) (Status, error) {
	if err := v.check(b); err != nil {
		return Status{}, err
	}
	answers, err := h.Shard(b, b.ShardOf(v.Item)).Read(ctx,
		store.Query{Op: store.Get, Table: votersOf(v.Item), ID: v.Voter},
		store.Query{Op: store.Get, Table: board.States, ID: v.Item})
	if err != nil {
		return Status{}, err
	}
	if v.conceals(board.ParseState(answers[1].Value)) {
		return Status{Voter: v.Voter}, nil
	}
	return statusOf(v.Voter, answers[0].Value), nil
}

// Voters is a part of the list of an item's voters, newest first.
type Voters struct {
	Total  int      `json:"total"`
	Voters []Status `json:"voters"`
	Next   string   `json:"next,omitzero"`
}

// List returns an item's voters, from the Next of an earlier part if after is set.
func List(ctx context.Context, h *rank.Host, b *rank.Board, item, after string, limit int) (*Voters, error) {
	if err := checkItem(b, item); err != nil {
		return nil, err
	}
	table := votersOf(item)
	query := store.Query{Op: store.Range, Table: table, Limit: limit + 1}
	if after != "" {
		row, err := base64.RawURLEncoding.DecodeString(after)
		if err != nil || len(row) <= int(table.KeyLen) {
			return nil, rank.CodeInvalid.New("after must be the next of an earlier list of voters")
		}
		query.Key, query.ID = string(row[:table.KeyLen]), string(row[table.KeyLen:])
	}
	answers, err := h.Shard(b, b.ShardOf(item)).Read(ctx, query, store.Query{Op: store.Size, Table: table})
	if err != nil {
		return nil, err
	}
	list, rows := &Voters{Total: answers[1].Count}, answers[0].Rows
	if len(rows) > limit {
		rows = rows[:limit]
		list.Next = base64.RawURLEncoding.EncodeToString([]byte(rows[limit-1].Key + rows[limit-1].ID))
	}
	for _, row := range rows {
		list.Voters = append(list.Voters, statusOf(row.ID, row.Key))
	}
	return list, nil
}
