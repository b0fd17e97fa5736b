// Package votes gives a player, here called an item, one point for each voter.
//
// A vote and its point are made and taken back in one act on the item, so each
// window counts exactly the standing votes that are dated in it. A vote that
// counts in a final period, or on a closed board, can no longer be taken back.
package votes

import (
	"cmp"
	"context"
	"math"
	"time"

	"github.com/cespare/xxhash/v2"

	"github.com/rankcast/rankcast/rank"
	"github.com/rankcast/rankcast/rank/internal/board"
	"github.com/rankcast/rankcast/rank/store"
)

// votersOf has a row for each of an item's voters, newest first. Its key is the
// date of the vote and the revision of the board at the time.
func votersOf(item string) store.Table {
	return store.Table{Name: board.OwnedBy(item) + "votes", Kind: store.Keyed, KeyLen: 2 * store.IntKeyLen}
}

func voteKey(at time.Time, rev uint64) string {
	return store.IntKey(-at.UnixNano()) + store.IntKey(int64(rev))
}

func dateOf(key string) time.Time { return time.Unix(0, -store.KeyInt(key)).UTC() }

func revOf(key string) uint64 { return uint64(store.KeyInt(key[store.IntKeyLen:])) }

// byVoter has a row for each vote in a shard, with a voter's together, so that
// erasing them needs no search. It is in the item's shard, to change with the vote.
var byVoter = store.Table{Name: board.FeaturePrefix + "votes", Kind: store.Plain}

func voterKey(voter string) string { return store.IntKey(int64(xxhash.Sum64String(voter) >> 12)) }

// allowed is the setting that lets a player's token vote.
var allowed = rank.Setting[bool]{Name: "votes"}

// Feature adds votes to an engine.
type Feature struct{}

// Register implements [rank.Feature].
func (Feature) Register(h *rank.Host) {
	allowed.Register(h)
	h.OnErase(Eraser(h))
	h.OnListPlayers(PlayerTables)
}

// A Vote is one voter's, for one item.
type Vote struct {
	Item, Voter string

	// Own says that the voter sends it themselves, so the board's votes and rate apply,
	// the item must exist, and the reply about a hidden item is that about an unknown one.
	Own bool
}

// conceals reports whether the caller must not learn that the item exists.
func (v Vote) conceals(item board.PlayerState) bool { return v.Own && item.Hidden }

func (v Vote) id() string { return v.Voter + "\x00" + v.Item }

func (v Vote) check(b *rank.Board) error {
	return cmp.Or(checkItem(b, v.Item), rank.CheckPlayer("voter", v.Voter))
}

func checkItem(b *rank.Board, item string) error {
	if b.Operator != board.Add {
		return rank.CodeInvalid.New("votes need a board whose operator is add, and this one's is %s", b.Operator)
	}
	return rank.CheckPlayer("player", item)
}

// Cast counts a vote and returns the item's row, marked Duplicate if the vote already stood.
func Cast(ctx context.Context, h *rank.Host, b *rank.Board, v Vote, wants rank.Wants) (*rank.Result, error) {
	return v.change(ctx, h, b, wants, func(p *rank.PlayerTx, key string) (bool, error) {
		if v.conceals(p.State) {
			return false, v.errNoItem()
		}
		if key != "" {
			return false, nil
		}
		refusal := v.checkItemExists(p) // Add still runs, so that its cells are loaded with those of the check
		p.Put(votersOf(v.Item), v.Voter, voteKey(p.Now, b.Rev))
		p.Put(byVoter, v.id(), voterKey(v.Voter))
		return true, cmp.Or(refusal, p.Add(&rank.Points{Units: onePoint(b)}))
	})
}

// checkItemExists refuses a player's vote for an item that the board does not have, or any
// text could be put on it. An item outlasts its rows if it has a name, meta or a vote.
func (v Vote) checkItemExists(p *rank.PlayerTx) error {
	if !v.Own || p.Get(board.Profiles, v.Item) != "" {
		return nil
	}
	for _, w := range p.Board.Windows {
		if p.Row(w.Current(p.Now)) != "" {
			return nil
		}
	}
	if p.Ask(store.Query{Op: store.Size, Table: votersOf(v.Item)}).Count > 0 {
		return nil
	}
	return v.errNoItem()
}

func (v Vote) errNoItem() error {
	return rank.CodeNoPlayer.New("there is no player %.64q to vote for; a key adds one by posting a score of 0 with a name", v.Item)
}

// TakeBack cancels a vote and returns the item's row, marked Duplicate if there was none.
func TakeBack(ctx context.Context, h *rank.Host, b *rank.Board, v Vote, wants rank.Wants) (*rank.Result, error) {
	return v.change(ctx, h, b, wants, func(p *rank.PlayerTx, key string) (bool, error) {
		if key == "" {
			return false, nil
		}
		closed := checkOpen(p, key)
		if v.conceals(p.State) {
			// The reply says that no vote stands, so the vote goes if it still can.
			if closed == nil {
				return false, v.withdraw(p)
			}
			return false, nil
		}
		if closed != nil {
			return false, closed
		}
		v.remove(p)
		return true, refund(p, key)
	})
}

func (v Vote) change(ctx context.Context, h *rank.Host, b *rank.Board, wants rank.Wants, edit func(p *rank.PlayerTx, key string) (changed bool, err error)) (*rank.Result, error) {
	if v.Own && !allowed.Of(b) {
		return nil, rank.CodeForbidden.New("only a key may vote on this board; its votes setting can let players vote")
	}
	if err := v.check(b); err != nil {
		return nil, err
	}
	// The allowance is in the voter's shard. If that is the item's too, one commit does for both.
	together := b.ShardOf(v.Voter) == b.ShardOf(v.Item)
	if v.Own && !together {
		if err := h.Do(ctx, b, &rank.PlayerOp{Player: v.Voter, Run: (*rank.PlayerTx).Pace}); err != nil {
			return nil, err
		}
	}
	var concealed bool
	act := &rank.PlayerOp{Player: v.Item, Wants: wants}
	act.Run = func(p *rank.PlayerTx) error {
		concealed = v.conceals(p.State)
		if v.Own && together {
			if err := p.Other(v.Voter).Pace(); err != nil {
				return err
			}
		}
		changed, err := edit(p, p.Get(votersOf(v.Item), v.Voter))
		act.Result.Duplicate = !changed
		return err
	}
	err := h.Do(ctx, b, act)
	if concealed {
		act.Result.Score, act.Result.Tiebreak = "0", ""
	}
	return &act.Result, err
}

func (v Vote) remove(p *rank.PlayerTx) {
	p.Put(votersOf(v.Item), v.Voter, "")
	p.Put(byVoter, v.id(), "")
}

func onePoint(b *rank.Board) int64 { return int64(math.Pow10(int(b.Decimals))) }

// checkOpen refuses to change a result. A refund alone would pass on a closed
// board, as it is dated before the close.
func checkOpen(p *rank.PlayerTx, key string) error {
	if err := cmp.Or(p.Board.Accepts(p.Now, p.Now), p.Board.AsOf(revOf(key)).Accepts(dateOf(key), p.Now)); err != nil {
		return rank.CodeClosed.New("the vote can no longer be taken back: the board is closed, or the vote counts in a final period")
	}
	return nil
}

// refund takes a vote's point out of the windows that counted it.
func refund(p *rank.PlayerTx, key string) error {
	b := p.Board
	p.Board = b.AsOf(revOf(key))
	defer func() { p.Board = b }()
	return p.Add(&rank.Points{Units: -onePoint(b), At: dateOf(key)})
}
