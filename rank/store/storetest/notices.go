package storetest

import (
	"context"
	"sync"
	"time"

	"github.com/rankcast/rankcast/rank/store"
)

// waitTimeout bounds the wait for something that should come at once.
const waitTimeout = 30 * time.Second

var noticeCases = map[string]func(*fixture){
	"every listener hears the notice in the receipt": func(f *fixture) {
		first, second := f.listen(), f.listen()
		batch := f.batch(put(score("ann", 1)), drop("\x00 old"))
		batch.Note = []byte("\x00\xff any bytes\n")
		notice := f.send(batch).Notice
		f.Equal(batch.Note, notice.Note)
		f.Equal(notice, receive(f, first))
		f.Equal(notice, receive(f, second))
	},

	"only a batch that moves its shard is published and only once": func(f *fixture) {
		notices := f.listen()
		batch := f.batchAt(2, put(score("ann", 1)))
		written := f.send(batch).Notice
		f.send(batch)
		f.send(f.batchAt(2, swap(score("ann", 5), score("ann", 6))))
		_, err := f.try(f.batchAt(1, put(score("ann", 2))))
		f.ErrorIs(err, store.ErrStale)
		raised := f.send(f.batchAt(3)).Notice

		f.Equal(written, receive(f, notices))
		f.Equal(raised, receive(f, notices))
	},

	"Destroy publishes the zero head": func(f *fixture) {
		notices := f.listen()
		f.Equal(f.put(score("ann", 1)).Notice, receive(f, notices))
		f.destroy()
		f.Zero(receive(f, notices).Head)
	},

	"the notices of racing writers form one chain": func(f *fixture) {
		at := f.put(profile("count", "0"), score("count", 0)).Notice.Head.Position
		notices := f.listen()
		f.race(4, 10)

		for last := f.head().Position; at != last; {
			notice := receive(f, notices)
			if notice.Head.Position.Version == 1 {
				continue // the first put, still on its way when listening began
			}
			f.Equal(at, notice.Previous)
			at = notice.Head.Position
		}
	},
}

// listen subscribes to the notices of the fixture's shard, and returns once the subscription has begun.
func (f *fixture) listen() <-chan store.Notice {
	f.t.Helper()
	notices := make(chan store.Notice, 1000) // more than any case causes
	subscribed := make(chan struct{})
	heard := func(notice store.Notice) {
		if notice.Shard == f.shard {
			notices <- canonicalNotice(notice)
		}
	}

	ctx, stop := context.WithCancel(f.t.Context())
	var listener sync.WaitGroup
	listener.Go(func() { f.store.Listen(ctx, heard, sync.OnceFunc(func() { close(subscribed) })) })
	f.t.Cleanup(func() {
		stop()
		listener.Wait()
	})
	receive(f, subscribed)
	return notices
}

func receive[T any](f *fixture, c <-chan T) (value T) {
	f.t.Helper()
	select {
	case value = <-c:
	case <-time.After(waitTimeout):
		f.FailNow("the listener was not called")
	}
	return value
}
