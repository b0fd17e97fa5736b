package main

import (
	"context"
	"errors"
	"fmt"
	"os/exec"
	"strconv"
	"strings"
	"time"

	"github.com/redis/go-redis/v9"
)

// resident is the bytes of memory that a process holds, garbage included and the kernel's socket buffers not.
func resident(ctx context.Context, pid int) (float64, error) {
	out, err := exec.CommandContext(ctx, "ps", "-o", "rss=", "-p", strconv.Itoa(pid)).Output() //nolint:gosec // a number
	if err != nil {
		return 0, fmt.Errorf("reading a server's memory with ps: %w", err)
	}
	kibibytes, err := strconv.ParseFloat(strings.TrimSpace(string(out)), 64)
	return kibibytes * 1024, err
}

// redisInfo sums figures from INFO.
func redisInfo(ctx context.Context, client *redis.Client, names ...string) (sum float64, err error) {
	info, err := client.Info(ctx).Result()
	if err != nil {
		return 0, err
	}
	return figures(info, ":", names...)
}

// figures sums the numbers on the lines that start with a name and a separator.
func figures(text, separator string, names ...string) (sum float64, err error) {
	for _, name := range names {
		_, rest, _ := strings.Cut(text, "\n"+name+separator)
		line, _, _ := strings.Cut(rest, "\n")
		value, err := strconv.ParseFloat(strings.TrimSpace(line), 64)
		if err != nil {
			return 0, fmt.Errorf("reading %s: %w", name, err)
		}
		sum += value
	}
	return sum, nil
}

// memory is that of whichever process keeps the rows: what Redis has in use, or what the node holds.
func (s *site) memory(ctx context.Context) (float64, error) {
	if s.redis {
		return redisInfo(ctx, s.client, "used_memory")
	}
	return resident(ctx, s.node.PID())
}

// resetSlowLog has Redis, if there is one, note from now on every command of over a millisecond.
func (s *site) resetSlowLog(ctx context.Context) error {
	if !s.redis {
		return nil
	}
	return errors.Join(
		s.client.Do(ctx, "CONFIG", "SET", "slowlog-log-slower-than", 1000, "slowlog-max-len", 1_000_000).Err(),
		s.client.Do(ctx, "SLOWLOG", "RESET").Err())
}

// longestHold words the longest command in the slow log, and whether the store was held
// too long. The embedded store has no such log, and is judged by the longest read.
func (s *site) longestHold(ctx context.Context, longestRead time.Duration) (command, verdict string, err error) {
	const targetMillis = 25
	if !s.redis {
		return "", atMost(longestRead.Seconds()*1e3, targetMillis, " ms"), nil
	}
	log, err := s.client.SlowLogGet(ctx, -1).Result()
	command, longest := "under 1 ms", time.Duration(0)
	for _, entry := range log {
		if entry.Duration > longest {
			command, longest = millis(entry.Duration), entry.Duration
		}
	}
	return command, atMost(longest.Seconds()*1e3, targetMillis, " ms"), err
}
