package queue

import (
	"context"
	"crypto/rand"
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
	rejectRing = store.Table{Name: "queue/rejects"}     // a storedReject in each slot
	rejectKeys = store.Table{Name: "queue/reject-keys"} // a cell for the Key of each
	rejectHead = store.Table{Name: "queue/reject-head"} // the two cells below
)

const (
	countID   = "count"   // the newest reject's number
	versionID = "version" // a random text that changes with the list
)

func slotOf(number int) string { return strconv.Itoa(number % MaxRejects) }

// parseCount reads the cell countID, which may be empty.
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
	if r.Board, r.Player = it.subject(); r.Code == rank.CodeBlocked {
		r.removePlayer()
	}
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
			count := parseCount(tx.Get(rejectHead, countID))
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
			if tx.Put(rejectHead, countID, strconv.Itoa(count)) {
				tx.Put(rejectHead, versionID, rand.Text())
			}
			return nil
		})
		if err != nil {
			return err
		}
	}
	return nil
}
