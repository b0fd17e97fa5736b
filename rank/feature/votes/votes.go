// Package votes gives a player, here called an item, one point for each voter.
//
// A vote and its point are stored, and removed, in one op on the item. Each window therefore counts
// exactly the votes that are dated in it. A vote cannot be taken back once the board is closed, or once
// the vote counts in a final period.
package votes

import (
	"cmp"
	"context"
	"math"
	"time"

	"github.com/cespare/xxhash/v2"

	"github.com/rankcast/rankcast/rank"
	"github.com/rankcast/rankcast/rank/store"
)

// votersOf is the table with a row for each of an item's voters, newest first. A row's
// key is the time of the vote, and then the board's revision at that time.
func votersOf(item string) store.Table {
	return rank.OwnedTable(item, store.Table{Name: "votes", Kind: store.Keyed, KeyLen: 2 * store.IntKeyLen})
}

// teamsOf is the table of the team that each of an item's votes counted for, by voter.
func teamsOf(item string) store.Table { return rank.OwnedTable(item, store.Table{Name: "vote-teams"}) }

func voteKey(at time.Time, rev uint64) string {
	return store.IntKey(-at.UnixNano()) + store.IntKey(int64(rev))
}

func dateOf(key string) time.Time { return time.Unix(0, -store.KeyInt(key)).UTC() }

func revOf(key string) uint64 { return uint64(store.KeyInt(key[store.IntKeyLen:])) }

// byVoter indexes a shard's votes by voter, so that erasing a voter needs no scan. A vote's
// row is in the item's shard, so that it changes in the same commit as the vote.
var byVoter = rank.FeatureTable(store.Table{Name: "votes", Kind: store.Plain})

func voterKey(voter string) string { return store.IntKey(int64(xxhash.Sum64String(voter) >> 12)) }

// allowed is the setting that lets a player's token vote.
var allowed = rank.Setting[bool]{Name: "votes", Check: func(on bool, s *rank.Settings) error {
	if on && s.KeepsAll() {
		return errKeepsAll
	}
	return nil
}}

var errKeepsAll = rank.CodeInvalid.New(`votes do not go with history "all", as a vote is taken back by its voter and cannot be struck`)

// A Feature adds votes to an engine. Its methods are safe for concurrent use.
type Feature struct{ host *rank.Host }

// New returns a feature for [rank.Engine.Use].
func New() *Feature { return &Feature{} }

// Register implements [rank.Feature].
func (f *Feature) Register(h *rank.Host) {
	f.host = h
	allowed.Register(h)
	h.OnErase(f.eraser())
	h.OnListPlayers(playerTables)
	h.OnExport(rank.Exporter{Name: "votes", Read: f.exportBy}, rank.Exporter{Name: "votes_received", Read: f.exportFor})
}

// A Vote is one voter's vote for one item.
type Vote struct {
	Item, Voter string

	// Own says that the voter sends the request themselves. Then the board's votes and rate
	// settings apply, the item must exist, and a hidden item is treated as an unknown one.
	Own bool
}

// conceals reports whether the caller must not learn that the item exists.
func (v Vote) conceals(item *rank.PlayerTx) bool { return v.Own && item.State.Hidden }

func (v Vote) id() string { return v.Voter + "\x00" + v.Item }

func (v Vote) check(b *rank.Board) error {
	return cmp.Or(checkItem(b, v.Item), rank.CheckPlayer("voter", v.Voter))
}

func checkItem(b *rank.Board, item string) error {
	if b.Operator != rank.OperatorAdd {
		return rank.CodeInvalid.New("votes need a board whose operator is add, and this one's is %s", b.Operator)
	}
	if b.KeepsAll() {
		return errKeepsAll
	}
	return rank.CheckPlayer("player", item)
}

// Cast counts a vote and returns the item's row. The result is marked Duplicate if the vote was already counted.
func (f *Feature) Cast(ctx context.Context, board string, v Vote, wants rank.Wants) (*rank.Result, error) {
	return f.change(ctx, board, v, wants, func(p *rank.PlayerTx, key string) (bool, error) {
		if v.conceals(p) {
			return false, v.errNoItem()
		}
		if key != "" {
			return false, nil
		}
		refusal := v.checkItemExists(p) // Add runs even so, so that one read loads the cells of both
		p.Put(votersOf(v.Item), v.Voter, voteKey(p.Now, p.Board.Rev))
		p.Put(byVoter, v.id(), voterKey(v.Voter))
		v.swapTeam(p, p.Team())
		return true, cmp.Or(refusal, p.CheckBlock(v.Voter), p.Add(&rank.Points{Units: onePoint(p.Board)}))
	})
}

// checkItemExists refuses a player's vote for an unknown item, which would let them put any
// text on the board. An item exists if it has a name, meta, a current row or a vote.
func (v Vote) checkItemExists(p *rank.PlayerTx) error {
	if !v.Own || p.Profile().Record() != "" {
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

// TakeBack cancels a vote and returns the item's row. The result is marked Duplicate if there was no such vote.
func (f *Feature) TakeBack(ctx context.Context, board string, v Vote, wants rank.Wants) (*rank.Result, error) {
	return f.change(ctx, board, v, wants, func(p *rank.PlayerTx, key string) (bool, error) {
		if key == "" {
			return false, nil
		}
		closed := checkOpen(p, key)
		if v.conceals(p) {
			// The reply must say that there was no vote, but the vote is still removed if it may be.
			if closed == nil {
				return false, v.withdraw(p)
			}
			return false, nil
		}
		if closed != nil {
			return false, closed
		}
		return true, refund(p, key, v.remove(p))
	})
}

// An edit casts or cancels a vote in an op on its item. Key is the vote's key in votersOf, or empty if there is no such vote.
type edit func(item *rank.PlayerTx, key string) (changed bool, err error)

// change checks that the caller may vote, counts the request against their rate, and runs the edit.
func (f *Feature) change(ctx context.Context, board string, v Vote, wants rank.Wants, edit edit) (*rank.Result, error) {
	return rank.WithBoard(ctx, f.host, board, func(b *rank.Board) (*rank.Result, error) {
		if v.Own && !allowed.Of(b) {
			return nil, rank.CodeForbidden.New("only a key may vote on this board; its votes setting can let players vote")
		}
		if err := v.check(b); err != nil {
			return nil, err
		}
		// The voter's rate limit is in the voter's shard. If the item is there too, one commit changes both.
		sameShard := b.ShardOf(v.Voter) == b.ShardOf(v.Item)
		if v.Own && !sameShard {
			if err := f.host.Do(ctx, b, &rank.PlayerOp{Player: v.Voter, Run: (*rank.PlayerTx).LimitRate}); err != nil {
				return nil, err
			}
		}
		var concealed bool
		op := &rank.PlayerOp{Player: v.Item, Wants: wants}
		op.Run = func(p *rank.PlayerTx) error {
			concealed = v.conceals(p)
			if v.Own && sameShard {
				if err := p.Other(v.Voter).LimitRate(); err != nil {
					return err
				}
			}
			changed, err := edit(p, p.Get(votersOf(v.Item), v.Voter))
			op.Result.Duplicate = !changed
			return err
		}
		err := f.host.Do(ctx, b, op)
		if concealed {
			op.Result.Score, op.Result.Tiebreak, op.Result.Extras = "0", "", rank.Extras{}
		}
		return &op.Result, err
	})
}

// remove deletes a vote, and returns the team that it counted for.
func (v Vote) remove(p *rank.PlayerTx) (team string) {
	p.Put(votersOf(v.Item), v.Voter, "")
	p.Put(byVoter, v.id(), "")
	return v.swapTeam(p, "")
}

// swapTeam sets the team that a vote counts for, and returns the one that it had.
func (v Vote) swapTeam(p *rank.PlayerTx, team string) (old string) {
	if p.Board.HasHadTeams() {
		old = p.Get(teamsOf(v.Item), v.Voter)
		p.Put(teamsOf(v.Item), v.Voter, team)
	}
	return old
}

func onePoint(b *rank.Board) int64 { return int64(math.Pow10(int(b.Decimals))) }

// checkOpen refuses to take back a vote that is part of a final result. The refund's own
// check would pass on a closed board, because a refund has the date of its vote.
func checkOpen(p *rank.PlayerTx, key string) error {
	if err := cmp.Or(p.Accepts(time.Time{}), p.Board.AsOf(revOf(key)).Accepts(dateOf(key), p.Now)); err != nil {
		return rank.CodeClosed.New("the vote can no longer be taken back: the board is closed, or the vote counts in a final period")
	}
	return nil
}

// refund takes a vote's point out of the windows and the team that counted it.
func refund(p *rank.PlayerTx, key, team string) error {
	b := p.Board
	p.Board = b.AsOf(revOf(key))
	defer func() { p.Board = b }()
	return p.Add(&rank.Points{Units: -onePoint(b), At: dateOf(key), Team: team, Amends: true})
}
