package queue

import (
	"context"
	"slices"
	"strconv"

	"github.com/rankcast/rankcast/rank"
	"github.com/rankcast/rankcast/rank/store"
)

// A RejectList is a page of rejects, newest first. The last page has no Next.
type RejectList struct {
	Rejects []Reject `json:"rejects"`
	Next    string   `json:"next,omitzero"`
}

// Rejects lists up to limit rejects, from all queues and nodes. After is "", or the Next of an earlier list.
func (f *Feature) Rejects(ctx context.Context, after string, limit int) (*RejectList, error) {
	before, err := strconv.Atoi(after)
	if after != "" && (err != nil || before < 1) {
		return nil, rank.CodeInvalid.New("after must be the next of an earlier reply")
	}
	if err = rank.CheckRange("limit", limit, 1, MaxRejects); err != nil {
		return nil, err
	}
	stored, err := f.findRejects(ctx, func(r *storedReject) bool { return after == "" || r.Number < before })
	if err != nil {
		return nil, err
	}
	if len(stored) <= limit {
		return &RejectList{Rejects: forClients(stored)}, nil
	}
	return &RejectList{forClients(stored[:limit]), strconv.Itoa(stored[limit-1].Number)}, nil
}

func forClients(stored []storedReject) (rejects []Reject) {
	for _, r := range stored {
		rejects = append(rejects, r.Reject)
	}
	return rejects
}

// A rejectCopy is one version of the whole list, newest first. A node keeps the last, because an erase may search it for each of 1,000 boards.
type rejectCopy struct {
	version string
	rejects []storedReject
}

// findRejects returns the rejects that match, newest first.
func (f *Feature) findRejects(ctx context.Context, matches func(*storedReject) bool) (found []storedReject, _ error) {
	head, err := f.host.Catalog().Read(ctx,
		store.Query{Op: store.Get, Table: rejectHead, ID: versionID}, store.Query{Op: store.Get, Table: rejectHead, ID: countID})
	if err != nil {
		return nil, err
	}
	all := f.lastRejects.Load()
	if all == nil || all.version != head[0].Value {
		all = &rejectCopy{version: head[0].Value}
		if all.rejects, err = f.readRejects(ctx, parseCount(head[1].Value)); err != nil {
			return nil, err
		}
		f.lastRejects.Store(all)
	}
	for i := range all.rejects {
		if matches(&all.rejects[i]) {
			found = append(found, all.rejects[i])
		}
	}
	return found, nil
}

// readRejects reads the list from a number down.
func (f *Feature) readRejects(ctx context.Context, newest int) (rejects []storedReject, _ error) {
	var queries []store.Query
	for number := newest; number > max(0, newest-MaxRejects); number-- {
		queries = append(queries, store.Query{Op: store.Get, Table: rejectRing, ID: slotOf(number)})
	}
	for part := range slices.Chunk(queries, rejectsAtOnce) {
		answers, err := f.host.Catalog().Read(ctx, part...)
		if err != nil {
			return nil, err
		}
		for _, answer := range answers {
			var r storedReject
			if err = decode(answer.Value, &r); err != nil {
				return nil, err
			}
			if r.Number <= newest { // or a newer one has just taken its slot
				rejects = append(rejects, r)
			}
		}
	}
	return rejects, nil
}
