package main

import (
	"bytes"
	"context"
	"encoding/csv"
	"errors"
	"fmt"
	"net/http"
	"slices"
	"strconv"
	"sync/atomic"
	"time"
)

// transfers previews files, imports a board into a new node, and exports it. An embedded node's memory includes the board.
func transfers(ctx context.Context, r *runner) (*table, error) {
	t := newTable(fmt.Sprintf("CSV in and out: %s rows, while the board is read", count(r.Players)),
		"Store", "Work", "Time", "Target", "Node memory before", "Peak", "Another's read, p99", "Longest Redis command", "Target")
	b := &board{path: "/v1/boards/imported", scores: make([]atomic.Int64, r.Players)}
	file, score := []byte("player,score\n"), b.initialScores(r.Players)
	for player := range b.scores {
		file = fmt.Appendf(file, "%s,%d\n", playerID(player), b.scores[player].Add(score(player)))
	}
	return t, r.eachStore(func(kind store) error {
		s, err := r.deployEmpty(ctx, kind)
		if err != nil {
			return err
		}
		s.board = b
		if err := adminCall(ctx, s.node, http.MethodPut, b.path, "{}", nil); err != nil {
			return err
		}
		var exported, previewed bytes.Buffer
		rows := min(r.Players, previewRows)
		for _, step := range []struct {
			work, method, path string
			body               []byte
			reply              any
			targetSeconds      float64
		}{
			{"Preview " + count(rows) + " names, board empty", http.MethodPost, "/import?preview=true", previewFile("Name,Points", rows), nil, 2},
			{"Import", http.MethodPost, "/import", file, nil, 30},
			{"Preview " + count(rows) + " ids, board full", http.MethodPost, "/import?preview=true", previewFile("player,score", rows), &previewed, 2},
			{"Export", http.MethodGet, "/export", nil, &exported, 5},
		} {
			before, err := residentMemory(ctx, s.node.PID())
			if err = errors.Join(err, s.resetSlowLog(ctx)); err != nil {
				return err
			}
			var took time.Duration
			reads, peak, err := r.withProbe(ctx, s, func(ctx context.Context) error {
				defer func(began time.Time) { took = time.Since(began) }(time.Now())
				return fetch(ctx, step.method, s.node.URL()+b.path+step.path, adminKey, bytes.NewReader(step.body), step.reply)
			})
			slowest, held, failure := s.longestBlock(ctx, reads.worst)
			if err = errors.Join(err, failure); err != nil {
				return err
			}
			t.add(s.title, step.work, seconds(took), atMost(took.Seconds(), step.targetSeconds, " s"), megabytes(before), megabytes(peak), millis(reads.p99), slowest, held)
		}
		return errors.Join(b.verify(ctx, s.node), b.verifyExport(&exported), verifyPreview(&previewed, rows))
	})
}

// previewRows is the size of a previewed file.
const previewRows = 100_000

// previewFile gives each of the first players a point.
func previewFile(header string, rows int) []byte {
	file := []byte(header + "\n")
	for player := range rows {
		file = fmt.Appendf(file, "%s,1\n", playerID(player))
	}
	return file
}

func verifyPreview(reply *bytes.Buffer, rows int) error {
	if want := fmt.Sprintf(`"players":%d,"new_players":0,"applied":%[1]d,`, rows); !bytes.Contains(reply.Bytes(), []byte(want)) {
		return fmt.Errorf("wrong preview: %.300s", reply)
	}
	return nil
}

func (b *board) verifyExport(file *bytes.Buffer) error {
	rows, err := csv.NewReader(bytes.NewReader(bytes.TrimPrefix(file.Bytes(), []byte("\uFEFF")))).ReadAll()
	if err != nil || len(rows) != 1+len(b.scores) {
		return errors.Join(fmt.Errorf("wrong export: %d lines for %d players", len(rows), len(b.scores)), err)
	}
	rank, player, score := slices.Index(rows[0], "rank"), slices.Index(rows[0], "player"), slices.Index(rows[0], "score")
	if min(rank, player, score) < 0 {
		return fmt.Errorf("wrong export: its columns are %q", rows[0])
	}
	var previous entry
	listed := make([]bool, len(b.scores))
	for i, cells := range rows[1:] {
		row := entry{Player: cells[player]}
		row.Rank, _ = strconv.Atoi(cells[rank]) // a zero fails the check
		row.Score, _ = strconv.ParseInt(cells[score], 10, 64)
		if err := b.check(row, previous, i+1, listed); err != nil {
			return fmt.Errorf("wrong export: %w", err)
		}
		previous = row
	}
	return nil
}
