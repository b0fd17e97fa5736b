package main

import (
	"context"
	"fmt"
	"io/fs"
	"net/http"
	"os"
	"time"

	"github.com/redis/go-redis/v9"
)

// redisMemory compares a board with one sorted set of the same players and scores.
func redisMemory(ctx context.Context, r *runner) (*table, error) {
	const target = 1.2
	var b *board
	ours, err := r.redisGrowth(ctx, func(url string, _ *redis.Client) error {
		nodes, err := r.nodesWith(ctx, 1, "--redis", url)
		if err != nil {
			return err
		}
		if b, err = newBoard(ctx, nodes[0], "arcade", boardSpec{}, r.Players); err != nil {
			return err
		}
		return b.verify(ctx, nodes[0])
	})
	if err != nil {
		return nil, err
	}
	bare, err := r.redisGrowth(ctx, func(_ string, client *redis.Client) (err error) {
		for first := 0; first < r.Players && err == nil; first += pageSize {
			rows := make([]redis.Z, min(pageSize, r.Players-first))
			for i := range rows {
				rows[i] = redis.Z{Member: playerID(first + i), Score: float64(b.scores[first+i].Load())}
			}
			err = client.ZAdd(ctx, "arcade", rows...).Err()
		}
		return err
	})
	if err != nil {
		return nil, err
	}
	t := newTable(fmt.Sprintf("Redis memory: a plain board of %s players", count(r.Players)), "Board", "Bare sorted set", "Times bare", "Target")
	t.add(megabytes(ours), megabytes(bare), fmt.Sprintf("%.2f", ours/bare), atMost(ours/bare, target, ""))
	return t, nil
}

// redisGrowth is how many bytes a new Redis gains when it is filled.
func (r *runner) redisGrowth(ctx context.Context, fill func(url string, client *redis.Client) error) (float64, error) {
	server, err := r.redis()
	if err != nil {
		return 0, err
	}
	before, err := redisInfo(ctx, server.Client(), "used_memory")
	if err != nil {
		return 0, err
	}
	if err := fill(server.URL(), server.Client()); err != nil {
		return 0, err
	}
	after, err := redisInfo(ctx, server.Client(), "used_memory")
	return after - before, err
}

// embeddedOpen measures the time from a start to the first reply about the board. The files are in the page cache.
func embeddedOpen(ctx context.Context, r *runner) (*table, error) {
	const targetSeconds = 5
	s, err := r.deploy(ctx, r.scope, embedded, boardSpec{})
	if err != nil {
		return nil, err
	}
	t := newTable(fmt.Sprintf("Opening the embedded store: %s players", count(r.Players)), "After", "Time", "Resident memory", "Target")
	// SIGKILL comes first, because a clean stop may compact the journal.
	for _, ending := range []struct {
		name string
		end  func() error
	}{{"SIGKILL", func() error { s.node.Kill(); return nil }}, {"SIGTERM", s.node.Stop}} {
		if err := ending.end(); err != nil {
			return nil, err
		}
		start := time.Now()
		if err := s.node.Restart(ctx); err != nil {
			return nil, err
		}
		if err := adminCall(ctx, s.node, http.MethodGet, s.board.path+topTen.path, "", &page{}); err != nil {
			return nil, err
		}
		took := time.Since(start).Seconds()

		memory, err := residentMemory(ctx, s.node.PID())
		if err != nil {
			return nil, err
		}
		if err := s.board.verify(ctx, s.node); err != nil {
			return nil, err
		}
		t.add(ending.name, fmt.Sprintf("%.2f s", took), megabytes(memory), atMost(took, targetSeconds, " s"))
	}
	return t, nil
}

// embeddedFiles rewrites every player several times, and compares the final size of the files with their size half-way.
// The ratio is near 1 if compaction works, and near 2 if it does not.
func embeddedFiles(ctx context.Context, r *runner) (*table, error) {
	const target = 1.2
	s, err := r.deploy(ctx, r.scope, embedded, boardSpec{})
	if err != nil {
		return nil, err
	}
	t := newTable(fmt.Sprintf("Files of the embedded store: %s players, each written again and again", count(r.Players)),
		"Rewrites", "Size", "Times the size half-way", "Target")
	sizes := make([]float64, r.Rewrites+1)
	for pass := range sizes {
		if pass > 0 {
			if err := s.board.addToAll(ctx, s.node, func(int) int64 { return 1 }); err != nil {
				return nil, err
			}
		}
		if sizes[pass], err = folderSize(s.node.Config.Dir); err != nil {
			return nil, err
		}
		if pass < r.Rewrites {
			t.add(count(pass), megabytes(sizes[pass]), "", "")
		}
	}
	growth := sizes[r.Rewrites] / sizes[r.Rewrites/2]
	t.add(count(r.Rewrites), megabytes(sizes[r.Rewrites]), fmt.Sprintf("%.2f", growth), atMost(growth, target, ""))
	return t, s.board.verify(ctx, s.node)
}

func folderSize(dir string) (size float64, err error) {
	err = fs.WalkDir(os.DirFS(dir), ".", func(_ string, file fs.DirEntry, err error) error {
		if err != nil || file.IsDir() {
			return err
		}
		info, err := file.Info()
		if err == nil {
			size += float64(info.Size())
		}
		return err
	})
	return size, err
}
