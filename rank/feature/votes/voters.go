package votes

import (
	"cmp"
	"context"
	"encoding/base64"
	"time"

	"github.com/rankcast/rankcast/rank"
	"github.com/rankcast/rankcast/rank/store"
)

// A Status says whether a voter has voted for an item, and when.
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

// Status reports whether a vote has been cast.
func (f *Feature) Status(ctx context.Context, board string, v Vote) (Status, error) {
	return rank.WithBoard(ctx, f.host, board, func(b *rank.Board) (Status, error) {
		if err := v.check(b); err != nil {
			return Status{}, err
		}
		if v.Own {
			if hidden, err := f.host.IsHidden(ctx, b, v.Item); hidden || err != nil {
				return Status{Voter: v.Voter}, err
			}
		}
		answers, err := f.host.Shard(b, b.ShardOf(v.Item)).Read(ctx, store.Query{Op: store.Get, Table: votersOf(v.Item), ID: v.Voter})
		if err != nil {
			return Status{}, err
		}
		return statusOf(v.Voter, answers[0].Value), nil
	})
}

// Voters is a page of an item's voters, newest first.
type Voters struct {
	Total  int      `json:"total"`
	Voters []Status `json:"voters"`
	Next   string   `json:"next,omitzero"`
}

// Voters returns up to limit of an item's voters. After is empty, or the Next of the page before.
func (f *Feature) Voters(ctx context.Context, board, item, after string, limit int) (*Voters, error) {
	return rank.WithBoard(ctx, f.host, board, func(b *rank.Board) (*Voters, error) { return f.voters(ctx, b, item, after, limit) })
}

func (f *Feature) voters(ctx context.Context, b *rank.Board, item, after string, limit int) (*Voters, error) {
	if err := cmp.Or(checkItem(b, item), rank.CheckRange("limit", limit, 1, rank.MaxLimit)); err != nil {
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
	answers, err := f.host.Shard(b, b.ShardOf(item)).Read(ctx, query, store.Query{Op: store.Size, Table: table})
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
