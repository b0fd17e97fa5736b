package rank

import (
	"context"
	"time"

	"github.com/rankcast/rankcast/rank/internal/batch"
	"github.com/rankcast/rankcast/rank/internal/wait"
	"github.com/rankcast/rankcast/rank/store"
)

// Release 0.1.0 stored no tasks: it scanned every board each minute. So the first node of a
// later release passes each board to the OnBoardChange hooks, which schedule the board's tasks.

const (
	upgradeKind = "upgrade"

	// boardsPerStep is how many boards one step of the upgrade covers.
	boardsPerStep = 20
)

// formats has the version of the stored format and, during an upgrade, the name of the last board upgraded.
var formats = store.Table{Name: "format"}

const (
	versionID, cursorID = "version", "cursor"
	formatVersion       = "2"
)

// upgrade schedules the upgrade of a store that needs it. It tries until that succeeds or ctx ends.
func (h *Host) upgrade(ctx context.Context) {
	for h.beginUpgrade(batch.WithoutStaleReads(ctx)) != nil && wait.For(ctx, time.Second) {
		continue
	}
}

func (h *Host) beginUpgrade(ctx context.Context) error {
	answers, err := h.Catalog().Read(ctx, store.Query{Op: store.Get, Table: formats, ID: versionID})
	if err != nil || answers[0].Value != "" {
		return err
	}
	if err = h.catalog.UpgradeTrash(ctx); err != nil {
		return err
	}
	boards, err := h.catalog.List(ctx, "", 1, false)
	if err != nil {
		return err
	}
	return h.Catalog().For(store.Upkeep).Update(ctx, func(tx *Tx) error {
		if tx.Put(formats, versionID, formatVersion) && len(boards) > 0 {
			tx.Schedule(upgradeKind, "", h.now())
		}
		return nil
	})
}

func (h *Host) upgradeBoards(ctx context.Context, _ Task) (next time.Time, _ error) {
	answers, err := h.Catalog().Read(ctx, store.Query{Op: store.Get, Table: formats, ID: cursorID})
	if err != nil {
		return next, err
	}
	boards, err := h.catalog.List(ctx, answers[0].Value, boardsPerStep, false)
	if err != nil {
		return next, err
	}
	cursor := ""
	if len(boards) == boardsPerStep {
		cursor, next = boards[len(boards)-1].Name, h.now()
	}
	return next, h.Catalog().For(store.Upkeep).Update(ctx, func(tx *Tx) error {
		for _, b := range boards {
			for _, hook := range h.catalog.OnChange {
				hook(tx, b, b)
			}
		}
		tx.Put(formats, cursorID, cursor)
		return nil
	})
}
