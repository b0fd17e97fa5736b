package source

import (
	"context"
	"errors"
	"net/url"
	"slices"
	"strconv"
	"time"

	"github.com/twmb/franz-go/pkg/kgo"

	"github.com/rankcast/rankcast/rank/feature/queue"
)

// findPartitionsEvery is how often a reader looks for partitions that were added.
const findPartitionsEvery = time.Second

// A topic is a Kafka topic. It is only read: there is no consumer group, and no offset is committed to Kafka.
// A record's position is the offset after it, so that the zero Position is before them all.
type topic struct {
	name    string
	options []kgo.Opt
	client  *kgo.Client // for metadata and offsets; each Read fetches with a client of its own
}

func openTopic(u *url.URL, name string) (queue.Source, error) {
	options, err := kafkaOptions(u)
	if err != nil {
		return nil, err
	}
	client, err := kgo.NewClient(options...)
	if err != nil {
		return nil, errURL // only an address can be wrong, and err would quote it
	}
	return &topic{name, options, client}, nil
}

func (t *topic) Close() { t.client.Close() }

func (t *topic) Backlog(ctx context.Context, after queue.Cursors) (backlog int64, _ error) {
	e, err := t.inspect(ctx, after)
	if err != nil {
		return 0, err
	}
	for partition, end := range e.ends {
		backlog += max(0, end-max(e.starts[partition], parseTopicCursor(after[int32(partition)]).next))
	}
	return backlog, nil
}

func (t *topic) Read(ctx context.Context, after queue.Cursors, deliver func([]queue.Batch) error) error {
	e, err := t.inspect(ctx, after)
	if err != nil {
		return err
	}
	offsets, moves := e.resume(after)
	if len(moves) > 0 {
		if err = deliver(moves); err != nil {
			return err
		}
	}
	client, err := kgo.NewClient(append(slices.Clip(t.options),
		kgo.ConsumePartitions(map[string]map[int32]kgo.Offset{t.name: offsets}),
		kgo.ConsumeResetOffset(kgo.NoResetOffset()), // an offset out of range is an error, and the next Read finds out why
		kgo.FetchIsolationLevel(kgo.ReadCommitted()),
		kgo.KeepControlRecords(), // so that the cursor passes the end of a transaction
		kgo.FetchMaxBytes(maxFetch),
		kgo.FetchMaxWait(findPartitionsEvery), // a partition that is added waits for the fetch in flight
	)...)
	if err != nil {
		return err
	}
	defer client.Close()

	for known := len(offsets); ; {
		if err = t.fetchFor(ctx, findPartitionsEvery, client, e.topicID, deliver); err != nil {
			return err
		}
		_, partitions, err := t.describe(ctx)
		if err != nil {
			return err
		}
		for ; known < partitions; known++ {
			client.AddConsumePartitions(map[string]map[int32]kgo.Offset{t.name: {int32(known): kgo.NewOffset().AtStart()}})
		}
	}
}

// resume returns where to read each partition, and an empty batch for each that has no cursor, or in which unread records have expired.
func (e extent) resume(cursors queue.Cursors) (offsets map[int32]kgo.Offset, moves []queue.Batch) {
	offsets = map[int32]kgo.Offset{}
	for partition := range int32(len(e.starts)) {
		cursor, hasCursor := cursors[partition]
		c, first := parseTopicCursor(cursor), topicCursor{e.starts[partition], e.topicID, noEpoch}
		switch {
		case !hasCursor: // what went before the first reading was never expected
			c, moves = first, append(moves, queue.Batch{Partition: partition, End: first.cursor()})
		case c.next < first.next:
			moves = append(moves, queue.Batch{Partition: partition, End: first.cursor(), Lost: first.next - c.next})
			c = first
		}
		offsets[partition] = kgo.NewOffset().At(c.next).WithEpoch(c.epoch)
	}
	return offsets, moves
}

// fetchFor delivers records for a length of time.
func (t *topic) fetchFor(ctx context.Context, length time.Duration, client *kgo.Client, topicID string, deliver func([]queue.Batch) error) error {
	polling, cancel := context.WithTimeout(ctx, length)
	defer cancel()
	for polling.Err() == nil {
		batches, err := t.batchesOf(client.PollRecords(polling, queue.MaxMessages), topicID)
		if err == nil && len(batches) > 0 {
			err = deliver(batches)
		}
		if err != nil {
			return err
		}
	}
	return ctx.Err()
}

func (t *topic) batchesOf(fetches kgo.Fetches, topicID string) (batches []queue.Batch, _ error) {
	for _, failure := range fetches.Errors() {
		if loss, ok := errors.AsType[*kgo.ErrDataLoss](failure.Err); ok {
			return nil, changed("partition %d of topic %q has lost records before the stored position %d", loss.Partition, t.name, loss.ConsumedTo)
		}
		if failure.Topic != "" || !errors.Is(failure.Err, context.DeadlineExceeded) { // that is only the end of the poll
			return nil, t.errIn(failure.Partition, failure.Err)
		}
	}
	for _, fetch := range fetches {
		for _, fetched := range fetch.Topics {
			if fetched.TopicID != [16]byte{} && formatTopicID(fetched.TopicID) != topicID {
				return nil, t.errRecreated()
			}
			for _, p := range fetched.Partitions {
				if len(p.Records) > 0 {
					batches = append(batches, batchOf(p.Records, topicID))
				}
			}
		}
	}
	return batches, nil
}

// batchOf converts some records of one partition.
func batchOf(records []*kgo.Record, topicID string) queue.Batch {
	last := records[len(records)-1]
	b := queue.Batch{Partition: last.Partition, End: topicCursor{last.Offset + 1, topicID, last.LeaderEpoch}.cursor()}
	for _, r := range records {
		if r.Attrs.IsControl() {
			continue
		}
		m := queue.Message{Position: queue.Position{Major: uint64(r.Offset + 1)}, Label: strconv.FormatInt(r.Offset, 10), Body: r.Value}
		if r.Timestamp.UnixMilli() > 0 { // Kafka writes -1 for none
			m.Time = r.Timestamp
		}
		b.Messages = append(b.Messages, m)
	}
	return b
}
