package main

import (
	"context"
	"fmt"
	"maps"
	"math"
	"slices"
	"strconv"
	"strings"

	"github.com/redis/go-redis/v9"

	"github.com/rankcast/rankcast/rank"
	"github.com/rankcast/rankcast/rank/feature/transfer"
	"github.com/rankcast/rankcast/rank/feature/transfer/sheet"
	"github.com/rankcast/rankcast/rank/store/redisstore"
)

// scanStep is about how many members a ZSCAN returns: well under a millisecond of Redis's time.
const scanStep = 500

// sendSet imports a sorted set as a file in the order of its members, so that
// the same set always makes the same file. Its id keeps a set that has changed
// from being added to its earlier self.
func (c *importCommand) sendSet(ctx context.Context) (*transfer.Report, error) {
	scores, err := readSortedSet(ctx, c.Source, c.Set)
	if err != nil {
		return nil, err
	}
	spool, err := rank.NewTempFile()
	if err != nil {
		return nil, err
	}
	defer spool.Close()
	out, err := sheet.NewWriter(spool, sheet.CSV, sheet.Player, sheet.Score)
	if err != nil {
		return nil, err
	}
	defer out.Close()
	members := slices.Sorted(maps.Keys(scores))
	for _, member := range members {
		_ = out.Write(func(column sheet.Field) string { // Flush has any error
			if column == sheet.Player {
				return member
			}
			number := strconv.FormatFloat(scores[member], 'f', -1, 64)
			if _, fraction, _ := strings.Cut(number, "."); len(fraction) == 3 {
				number += "0" // or the point could be taken to separate thousands
			}
			return number
		})
	}
	if err = out.Flush(); err != nil {
		return nil, err
	}
	file, err := spool.Contents()
	if err != nil {
		return nil, err
	}
	if c.ID == "" {
		c.ID = "redis:" + c.Set
	}
	report, err := c.sendSection(ctx, file)
	return report, nameMember(err, members)
}

// nameMember rewords the refusal of a line, as the user never sees the file.
func nameMember(err error, members []string) error {
	if err == nil {
		return nil
	}
	line, cause, _ := strings.Cut(strings.TrimPrefix(err.Error(), "line "), ": ")
	if n, _ := strconv.Atoi(line); n >= 2 && n-2 < len(members) {
		return fmt.Errorf("member %q: %s", members[n-2], cause)
	}
	return err
}

// readSortedSet keeps the last score of a member that the scan repeats.
func readSortedSet(ctx context.Context, link, key string) (map[string]float64, error) {
	options, err := redisstore.ParseURL(link)
	if err != nil {
		return nil, err
	}
	source := redis.NewClient(options)
	defer source.Close()

	size, err := source.ZCard(ctx, key).Result()
	switch owner, moved := redis.IsMovedError(err); {
	case moved:
		return nil, fmt.Errorf("%q is on another node of that cluster; give the URL of %s", key, owner)
	case redis.HasErrorPrefix(err, "WRONGTYPE"):
		return nil, fmt.Errorf("%q is not a sorted set; give the key that ZADD writes to", key)
	case err != nil:
		return nil, fmt.Errorf("reading the Redis at %s: %w", options.Addr, err)
	case size == 0:
		return nil, fmt.Errorf("database %d at %s has no key %q; check the key, and the number at the end of the URL", options.DB, options.Addr, key)
	}

	bar := newBar("Reading Redis", size, false)
	defer bar.Clear() //nolint:errcheck // only a display
	scores := make(map[string]float64, size)
	for cursor, more := uint64(0), true; more; more = cursor != 0 {
		var pairs []string
		if pairs, cursor, err = source.ZScan(ctx, key, cursor, "", scanStep).Result(); err != nil {
			return nil, fmt.Errorf("reading the Redis at %s: %w", options.Addr, err)
		}
		for pair := range slices.Chunk(pairs, 2) {
			if scores[pair[0]], err = parseMember(pair[0], pair[1]); err != nil {
				return nil, fmt.Errorf("member %.64q: %w; change or remove it", pair[0], err)
			}
		}
		_ = bar.Set(len(scores))
	}
	return scores, nil
}

func parseMember(member, score string) (float64, error) {
	value, err := strconv.ParseFloat(score, 64)
	if err != nil || math.IsInf(value, 0) {
		return 0, fmt.Errorf("its score is %s, which no board can hold", score)
	}
	return value, rank.CheckPlayer("a player's id", member)
}
