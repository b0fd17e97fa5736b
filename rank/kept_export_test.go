package rank

import "context"

// PutWithoutHurry changes a board's settings, and leaves ranking it again to the task, as on a large board.
func (e *Engine) PutWithoutHurry(ctx context.Context, name, settings string) error {
	e.host.catalog.HurryRerank = func(_ context.Context, b *Board) *Board { return b }
	_, _, err := e.PutBoard(ctx, name, func(s *Settings) error { return s.Merge([]byte(settings)) })
	e.host.catalog.HurryRerank = e.host.hurryRerank
	return err
}

// RerankStep takes one step of ranking a shard again.
func (e *Engine) RerankStep(ctx context.Context, b *Board, shard int) error {
	_, err := e.host.rerank(ctx, Task{Board: b, Shard: shard})
	return err
}
