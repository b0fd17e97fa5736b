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

// residentMemory returns a process's resident set size in bytes. That includes garbage, but not the kernel's socket
// buffers.
func residentMemory(ctx context.Context, pid int) (float64, error) {
	out, err := exec.CommandContext(ctx, "ps", "-o", "rss=", "-p", strconv.Itoa(pid)).Output() //nolint:gosec // a number
	if err != nil {
		return 0, fmt.Errorf("reading a server's memory with ps: %w", err)
	}
	kibibytes, err := strconv.ParseFloat(strings.TrimSpace(string(out)), 64)
	return kibibytes * 1024, err
}

func redisInfo(ctx context.Context, client *redis.Client, name string) (float64, error) {
	info, err := client.Info(ctx).Result()
	if err != nil {
		return 0, err
	}
	return parseMetric(info, name+":")
}

// parseMetric reads the number on the line that starts with a label.
func parseMetric(text, label string) (float64, error) {
	_, rest, _ := strings.Cut(text, "\n"+label)
	line, _, _ := strings.Cut(rest, "\n")
	value, err := strconv.ParseFloat(strings.TrimSpace(line), 64)
	if err != nil {
		return 0, fmt.Errorf("reading %s: %w", label, err)
	}
	return value, nil
}

// memory returns the bytes used by the process that stores the rows: Redis, or else the node.
func (s *deployment) memory(ctx context.Context) (float64, error) {
	if s.redis {
		return redisInfo(ctx, s.client, "used_memory")
	}
	return residentMemory(ctx, s.node.PID())
}

// resetSlowLog empties Redis's slow log, if there is a Redis.
func (s *deployment) resetSlowLog(ctx context.Context) error {
	if !s.redis {
		return nil
	}
	return s.client.Do(ctx, "SLOWLOG", "RESET").Err()
}

// longestBlock formats the duration of the slowest Redis command, and whether it met the target. The embedded store has
// no slow log, so its slowest read is checked instead.
func (s *deployment) longestBlock(ctx context.Context, longestRead time.Duration) (command, verdict string, err error) {
	const targetMillis = 25
	if !s.redis {
		return "", atMost(longestRead.Seconds()*1e3, targetMillis, " ms"), nil
	}
	log, err := s.client.SlowLogGet(ctx, -1).Result()
	command, longest := "under 5 ms", time.Duration(0)
	for _, entry := range log {
		if entry.Duration > longest {
			command, longest = millis(entry.Duration), entry.Duration
		}
	}
	return command, atMost(longest.Seconds()*1e3, targetMillis, " ms"), err
}

// countCommands runs work, and returns how many commands Redis ran meanwhile, including those in scripts. It returns 0
// if there is no Redis.
func (s *deployment) countCommands(ctx context.Context, work func() error) (float64, error) {
	if !s.redis {
		return 0, work()
	}
	const counter = "total_commands_processed"
	before, err := redisInfo(ctx, s.client, counter)
	if err = errors.Join(err, work()); err != nil {
		return 0, err
	}
	after, err := redisInfo(ctx, s.client, counter)
	return after - before, err
}

// commandsDuring is countCommands as a rate.
func (s *deployment) commandsDuring(ctx context.Context, work func() error) (float64, error) {
	began := time.Now()
	commands, err := s.countCommands(ctx, work)
	return commands / time.Since(began).Seconds(), err
}
