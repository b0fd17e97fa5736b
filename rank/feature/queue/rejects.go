package queue

import (
	"context"
	"fmt"
	"slices"
	"strconv"
	"strings"
	"time"

	"github.com/rankcast/rankcast/rank"
	"github.com/rankcast/rankcast/rank/store"
)

const (
	// MaxRejects is how many rejects are kept.
	MaxRejects = 1000

	// maxExcerpt is how many bytes of its message a reject keeps.
	maxExcerpt = 1 << 10

	// rejectsAtOnce is how many rejects go in one call to the store.
	rejectsAtOnce = 100
)

// CodeLost is the code of a reject that stands for messages which were deleted from a queue before they were read.
const CodeLost rank.Code = "messages_lost"

// The rejects are numbered from 1, and kept in these tables of the catalog.
var (
	rejectRing  = store.Table{Name: "queue/rejects"}      // a storedReject in each slot
	rejectKeys  = store.Table{Name: "queue/reject-keys"}  // a cell for the Key of each
	rejectCount = store.Table{Name: "queue/reject-count"} // the newest one's number, under countID
)

const countID = "count"

func slotOf(number int) string { return strconv.Itoa(number % MaxRejects) }

// parseCount reads the cell of rejectCount, which may be empty.
func parseCount(record string) int {
	count, _ := strconv.Atoi(record)
	return count
}

// A Reject is a message that was refused. Board and Player are nil if the message does not name them clearly.
type Reject struct {
	At        time.Time `json:"at"`
	Queue     string    `json:"queue"`
	Partition int32     `json:"partition"`
	Position  string    `json:"position,omitzero"`
	Board     *string   `json:"board"`
	Player    *string   `json:"player"`
	Code      rank.Code `json:"code"`
	Reason    string    `json:"reason"`

	// Message is the start of the message. Truncated says that there was more.
	Message   string `json:"message,omitzero"`
	Truncated bool   `json:"truncated,omitzero"`
}

type storedReject struct {
	Reject
	Number int    `json:"number"`
	Key    string `json:"key"` // the same whenever the message is read
}

func (c *consumer) rejectOf(it *item) storedReject {
	refusal := rank.ErrorOf(it.refusal)
	r := storedReject{
		Key: fmt.Sprintf("%s/%s/%d", c.Name, it.place(), it.Time.UnixMilli()), // a queue that was made again has the same places
		Reject: Reject{
			At: c.feature.host.Now().UTC(), Queue: c.Name, Partition: it.partition, Position: it.Label, Code: refusal.Code, Reason: refusal.Message,
			Message: strings.ToValidUTF8(string(it.Body[:min(len(it.Body), maxExcerpt)]), "\uFFFD"), Truncated: len(it.Body) > maxExcerpt,
		},
	}
	r.Board, r.Player = it.subject()
	return r
}

func (c *consumer) rejectOfLoss(b Batch) storedReject {
	return storedReject{
		Key: fmt.Sprintf("%s/%d/lost/%v", c.Name, b.Partition, b.End.Position),
		Reject: Reject{
			At: c.feature.host.Now().UTC(), Queue: c.Name, Partition: b.Partition, Code: CodeLost,
			Reason: fmt.Sprintf("up to %d messages were deleted from the queue before they were read; keep messages for longer", b.Lost),
		},
	}
}

// list adds rejects to the list, except those that it has already.
func (f *Feature) list(ctx context.Context, rejects []storedReject) error {
	for part := range slices.Chunk(rejects[max(0, len(rejects)-MaxRejects):], rejectsAtOnce) {
		err := f.host.Catalog().Update(ctx, func(tx *rank.Tx) error {
			count := parseCount(tx.Get(rejectCount, countID))
			for _, r := range part {
				if !tx.Put(rejectKeys, r.Key, "1") {
					continue
				}
				count++
				var oldest storedReject
				if err := decode(tx.Get(rejectRing, slotOf(count)), &oldest); err != nil {
					return err
				}
				if oldest.Key != "" {
					tx.Put(rejectKeys, oldest.Key, "")
				}
				r.Number = count
				if err := put(tx, rejectRing, slotOf(count), r); err != nil {
					return err
				}
			}
			tx.Put(rejectCount, countID, strconv.Itoa(count))
			return nil
		})
		if err != nil {
			return err
		}
	}
	return nil
}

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
	stored, err := f.readRejects(ctx, before, limit+1)
	if err != nil {
		return nil, err
	}
	list := &RejectList{}
	if len(stored) > limit {
		stored, list.Next = stored[:limit], strconv.Itoa(stored[limit-1].Number)
	}
	for _, r := range stored {
		list.Rejects = append(list.Rejects, r.Reject)
	}
	return list, nil
}

// readRejects returns the newest rejects whose numbers are below before, or the newest of all if that is 0.
func (f *Feature) readRejects(ctx context.Context, before, limit int) (rejects []storedReject, _ error) {
	catalog := f.host.Catalog()
	answers, err := catalog.Read(ctx, store.Query{Op: store.Get, Table: rejectCount, ID: countID})
	if err != nil {
		return nil, err
	}
	count := parseCount(answers[0].Value)
	newest := count
	if before > 0 {
		newest = min(count, before-1)
	}
	var queries []store.Query
	for number := newest; number > max(0, count-MaxRejects, newest-limit); number-- {
		queries = append(queries, store.Query{Op: store.Get, Table: rejectRing, ID: slotOf(number)})
	}
	for part := range slices.Chunk(queries, rejectsAtOnce) {
		if answers, err = catalog.Read(ctx, part...); err != nil {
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
