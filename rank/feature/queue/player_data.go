package queue

import (
	"context"
	"crypto/rand"
	"slices"
	"strings"
	"time"

	"github.com/rankcast/rankcast/rank"
	"github.com/rankcast/rankcast/rank/store"
)

// deletedBoardTask makes a deleted board's rejects anonymous, since no erase can reach them any more. Its key is the board's name.
const deletedBoardTask = "queue-deleted-board"

func (f *Feature) registerPlayerData() {
	f.host.OnErase(rank.Eraser{Before: f.erase})
	f.host.OnExport(rank.Exporter{Name: "rejects", Read: f.export})
	f.host.OnBoardChange(func(tx *rank.Tx, before, after *rank.Board) {
		if after == nil && tx.Get(rejectHead, countID) != "" {
			tx.Schedule(deletedBoardTask, before.Name, f.host.Now())
		}
	})
	f.host.HandleTask(deletedBoardTask, func(ctx context.Context, task rank.Task) (time.Time, error) {
		_, err := f.anonymise(ctx, func(r *storedReject) bool { return r.isFor(task.Key) && r.Code != rank.CodeNoBoard })
		return time.Time{}, err
	})
}

// erase makes a player's rejects on a board anonymous. It also covers those that name no board which exists.
func (f *Feature) erase(ctx context.Context, b *rank.Board, player string) (found bool, _ error) {
	changed, err := f.anonymise(ctx, func(r *storedReject) bool {
		return (r.isFor(b.Name) || r.Board == nil || r.Code == rank.CodeNoBoard) && r.mayBeAbout(player)
	})
	return slices.ContainsFunc(changed, func(r storedReject) bool { return r.isFor(b.Name) && r.Player != nil }), err
}

// export returns the rejects that name a board and a player.
func (f *Feature) export(ctx context.Context, b *rank.Board, player string) (any, error) {
	stored, err := f.findRejects(ctx, func(r *storedReject) bool { return r.isFor(b.Name) && r.Player != nil && *r.Player == player })
	return forClients(stored), err
}

func (r *Reject) isFor(board string) bool { return r.Board != nil && *r.Board == board }

// mayBeAbout reports whether a reject names a player. If no player could be read from its message, it searches the text for the id.
func (r *Reject) mayBeAbout(player string) bool {
	if r.Player != nil {
		return *r.Player == player
	}
	return strings.Contains(r.Message, player)
}

// removePlayer leaves only where the message was, and its code. The reason goes too, as it may quote the message.
func (r *Reject) removePlayer() {
	r.Player, r.Message, r.Truncated, r.Reason = nil, "", false, "the details were erased"
}

// anonymise removes the player from the rejects that match, and returns those as they were.
func (f *Feature) anonymise(ctx context.Context, matches func(*storedReject) bool) ([]storedReject, error) {
	rejects, err := f.findRejects(ctx, matches)
	if err != nil {
		return nil, err
	}
	for part := range slices.Chunk(rejects, rejectsAtOnce) {
		err = f.host.Catalog().For(store.Erasure).Update(ctx, func(tx *rank.Tx) error {
			for _, r := range part {
				var current storedReject
				err := decode(tx.Get(rejectRing, slotOf(r.Number)), &current)
				if err == nil && current.Number == r.Number {
					current.removePlayer()
					err = put(tx, rejectRing, slotOf(r.Number), current)
				}
				if err != nil {
					return err
				}
			}
			tx.Put(rejectHead, versionID, rand.Text())
			return nil
		})
		if err != nil {
			return nil, err
		}
	}
	return rejects, nil
}
