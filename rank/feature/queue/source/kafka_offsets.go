package source

import (
	"context"
	"encoding/hex"
	"fmt"

	"github.com/twmb/franz-go/pkg/kerr"
	"github.com/twmb/franz-go/pkg/kmsg"

	"github.com/rankcast/rankcast/rank/feature/queue"
)

// These are values of Kafka's protocol.
const (
	earliestOffset = -2
	latestOffset   = -1
	noEpoch        = -1
	readCommitted  = 1
)

// A topicCursor is a queue.Cursor in a Kafka partition.
type topicCursor struct {
	next    int64  // the offset to read next
	topicID string // differs for a topic that was made again; "" if it is unknown
	epoch   int32  // of the leader that wrote the last record read, by which a broker can tell if that record was lost
}

func parseTopicCursor(cursor queue.Cursor) topicCursor {
	c := topicCursor{next: int64(cursor.Position.Major), epoch: noEpoch}
	_, _ = fmt.Sscan(cursor.State, &c.topicID, &c.epoch) // an empty state leaves them unknown
	return c
}

func (c topicCursor) cursor() queue.Cursor {
	return queue.Cursor{Position: queue.Position{Major: uint64(c.next)}, State: fmt.Sprint(c.topicID, " ", c.epoch)}
}

func formatTopicID(id [16]byte) string { return hex.EncodeToString(id[:]) }

// An extent is what a topic holds. Starts and ends are by partition; an end is before any open transaction.
type extent struct {
	topicID      string
	starts, ends []int64
}

// describe returns the topic's id and its number of partitions.
func (t *topic) describe(ctx context.Context) (id string, partitions int, _ error) {
	request, wanted := kmsg.NewPtrMetadataRequest(), kmsg.NewMetadataRequestTopic()
	wanted.Topic = &t.name
	request.Topics = append(request.Topics, wanted)
	reply, err := request.RequestWith(ctx, t.client)
	if err != nil {
		return "", 0, err
	}
	if len(reply.Topics) != 1 {
		return "", 0, fmt.Errorf("topic %q: the broker did not describe it", t.name)
	}
	found := reply.Topics[0]
	if err = kerr.ErrorForCode(found.ErrorCode); err != nil {
		return "", 0, fmt.Errorf("topic %q: %w", t.name, err)
	}
	return formatTopicID(found.TopicID), len(found.Partitions), nil
}

// inspect returns what the topic holds, and checks the cursors against that.
func (t *topic) inspect(ctx context.Context, cursors queue.Cursors) (e extent, err error) {
	var partitions int
	if e.topicID, partitions, err = t.describe(ctx); err != nil {
		return e, err
	}
	if e.starts, err = t.listOffsets(ctx, partitions, earliestOffset); err != nil {
		return e, err
	}
	if e.ends, err = t.listOffsets(ctx, partitions, latestOffset); err != nil {
		return e, err
	}
	for partition, cursor := range cursors {
		switch c := parseTopicCursor(cursor); {
		case c.topicID != "" && c.topicID != e.topicID:
			return e, t.errRecreated()
		case int(partition) >= partitions:
			return e, changed("topic %q no longer has partition %d", t.name, partition)
		case c.next > e.ends[partition]:
			return e, changed("partition %d of topic %q ends at offset %d, before the stored position %d", partition, t.name, e.ends[partition], c.next)
		}
	}
	return e, nil
}

func (t *topic) errRecreated() error { return changed("topic %q was deleted and made again", t.name) }

// listOffsets returns the earliestOffset or the latestOffset of each partition.
func (t *topic) listOffsets(ctx context.Context, partitions int, which int64) ([]int64, error) {
	request, wanted := kmsg.NewPtrListOffsetsRequest(), kmsg.NewListOffsetsRequestTopic()
	request.IsolationLevel, wanted.Topic = readCommitted, t.name
	for partition := range int32(partitions) {
		p := kmsg.NewListOffsetsRequestTopicPartition()
		p.Partition, p.Timestamp = partition, which
		wanted.Partitions = append(wanted.Partitions, p)
	}
	request.Topics = append(request.Topics, wanted)
	reply, err := request.RequestWith(ctx, t.client)
	if err != nil {
		return nil, err
	}
	offsets, listed := make([]int64, partitions), 0
	for _, found := range reply.Topics {
		for _, p := range found.Partitions {
			if err = kerr.ErrorForCode(p.ErrorCode); err != nil {
				return nil, t.errIn(p.Partition, err)
			}
			if 0 <= p.Partition && int(p.Partition) < partitions {
				offsets[p.Partition], listed = p.Offset, listed+1
			}
		}
	}
	if listed != partitions {
		return nil, fmt.Errorf("topic %q: the brokers listed %d of its %d partitions", t.name, listed, partitions)
	}
	return offsets, nil
}

func (t *topic) errIn(partition int32, err error) error {
	return fmt.Errorf("partition %d of topic %q: %w", partition, t.name, err)
}
