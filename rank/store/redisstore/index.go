package redisstore

import (
	"context"
	"errors"
	"slices"
	"strconv"

	"github.com/redis/go-redis/v9"
	"github.com/tinylib/msgp/msgp"

	"github.com/rankcast/rankcast/rank/store"
)

var _ store.Index = (*Store)(nil)

// Apply implements [store.Index].
func (s *Store) Apply(ctx context.Context, shard store.Shard, batch store.Batch, intent []byte, held store.Position) (store.Receipt, store.Tail, error) {
	header := msgp.AppendStringFromBytes(appendPosition(s.commitHeader(shard, batch), held), intent)
	c, r, err := s.commit(ctx, shard, batch, header)
	if err != nil {
		return store.Receipt{}, store.Tail{}, err
	}
	tail := r.tail()
	if r.err == nil && len(r.rest) == 0 {
		return store.Receipt{}, tail, store.ErrStale
	}
	receipt, err := c.receipt(r)
	return receipt, tail, err
}

// Tail implements [store.Index].
func (s *Store) Tail(ctx context.Context, shard store.Shard) (store.Tail, error) {
	r, err := s.read(ctx, readTailScript, []string{s.keys.of(shard).state()})
	if err != nil {
		return store.Tail{}, err
	}
	return r.tail(), r.err
}

// States implements [store.Index], in one round trip to each server.
func (s *Store) States(ctx context.Context, shards []store.Shard) (map[store.Shard]store.ShardState, error) {
	replies := make([]*redis.SliceCmd, len(shards))
	failure := s.retryDuringMigration(ctx, func() error {
		pipe := s.client.Pipeline()
		for i, shard := range shards {
			replies[i] = pipe.HMGet(ctx, s.keys.of(shard).state(), "life", "rebuild", "confirmed", "head")
		}
		_, err := pipe.Exec(ctx)
		return err
	})

	states := make(map[store.Shard]store.ShardState, len(shards))
	for i, reply := range replies {
		var fields struct {
			Incarnation int64  `redis:"life"`
			Rebuild     string `redis:"rebuild"`
			Confirmed   uint64 `redis:"confirmed"`
			Head        []byte `redis:"head"`
		}
		if reply.SetErr(nil); len(reply.Val()) == 0 { // a timeout sets the error even on commands that were answered
			continue
		}
		if err := reply.Scan(&fields); err != nil {
			return nil, err
		}
		state := store.ShardState{Incarnation: fields.Incarnation, Rebuild: fields.Rebuild, Confirmed: fields.Confirmed}
		if r := (&reader{rest: fields.Head}); len(r.rest) > 0 {
			if state.Head = r.head(); r.err != nil {
				return nil, r.err
			}
		}
		states[shards[i]] = state
	}
	return states, wrapReadError(failure)
}

// Repair implements [store.Index]. A full Redis still accepts a step that only deletes.
func (s *Store) Repair(ctx context.Context, shard store.Shard, step store.Step) error {
	r, frees := newRequest(s.keys.of(shard), 0), true
	for i := range step.Changes {
		r.addWrites(&step.Changes[i])
		frees = frees && !slices.ContainsFunc(step.Changes[i].Put, func(cell store.Cell) bool { return cell.Value != "" })
	}
	if r.err != nil {
		return r.err
	}
	header := msgp.AppendString(msgp.AppendString(nil, s.channel), string(shard))
	header = msgp.AppendArrayHeader(appendState(appendState(header, step.From), step.To), uint32(2*len(step.Spent)))
	for _, id := range step.Spent {
		header = msgp.AppendUint64(msgp.AppendString(header, id.Writer), id.Seq)
	}

	_, err := s.write(ctx, repairScript.variant(frees), r.keys, r.encode(), header)
	return err
}

// Owner implements [store.Index].
func (s *Store) Owner(ctx context.Context, claim string) (string, error) {
	return s.claim(ctx, s.keys.ownerKey(), claim)
}

// Era implements [store.Index].
func (s *Store) Era() uint64 { return s.era.Load() }

// claim returns the value of a key. If the key does not exist, it returns "" and sets the
// key to value, unless value is empty.
func (s *Store) claim(ctx context.Context, key, value string) (stored string, err error) {
	err = s.retryDuringMigration(ctx, func() (err error) {
		stored, err = s.client.Get(ctx, key).Result() // first, because a full Redis refuses any SET
		if errors.Is(err, redis.Nil) && value != "" {
			stored, err = s.client.SetArgs(ctx, key, value, redis.SetArgs{Mode: "NX", Get: true}).Result()
		}
		return err
	})
	if errors.Is(err, redis.Nil) {
		return "", nil
	}
	return stored, err
}

func appendPosition(b []byte, p store.Position) []byte {
	return msgp.AppendString(msgp.AppendUint64(b, p.Version), p.Hash)
}

// appendState encodes a state. The incarnation is text, because it does not fit a Lua number.
func appendState(b []byte, state store.ShardState) []byte {
	b = msgp.AppendString(msgp.AppendArrayHeader(b, 6), strconv.FormatInt(state.Incarnation, 10))
	b = appendPosition(msgp.AppendString(b, state.Rebuild), state.Head.Position)
	return msgp.AppendUint64(msgp.AppendUint64(b, state.Head.Rev), state.Confirmed)
}

// tail decodes the reply of tail.lua.
func (r *reader) tail() (tail store.Tail) {
	life, err := strconv.ParseInt(r.string(), 10, 64)
	if err != nil {
		r.fail(err)
	}
	tail.ShardState = store.ShardState{Incarnation: life, Rebuild: r.string(), Confirmed: r.uint64(), Head: r.head()}
	for version := tail.Confirmed; version < tail.Head.Position.Version && r.err == nil; version++ {
		move := store.Move{To: r.head(), From: r.head(), Batch: store.BatchID{Writer: r.string(), Seq: r.uint64()}}
		move.Refused, move.Intent = r.ints(), r.string()
		tail.Moves = append(tail.Moves, move)
	}
	return tail
}
