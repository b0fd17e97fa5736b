package results

import (
	"cmp"
	"context"

	"github.com/rankcast/rankcast/rank"
)

// A Claim asks for a player's prize in a period. ID tells a retry from a second claim.
type Claim struct {
	Window string  `json:"window"`
	Period string  `json:"period"`
	ID     rank.ID `json:"id"`

	// BeforeChange, if set, is called once the prize is found to be unclaimed, and may be called again. Its error stops the claim.
	BeforeChange func() error `json:"-"`
}

// Claim claims a prize, and returns the result that won it. Of all the claims of one prize, on any
// nodes, only those with the ID of the first succeed. All but the first of them say Duplicate.
func (f *Feature) Claim(ctx context.Context, board, player string, c Claim) (*PlayerResult, error) {
	if err := cmp.Or(rank.CheckPlayer("player", player), rank.CheckID("id", string(c.ID))); err != nil {
		return nil, err
	}
	return rank.WithBoard(ctx, f.host, board, func(b *rank.Board) (*PlayerResult, error) {
		r, err := f.open(ctx, b, c.Window, c.Period)
		if err != nil {
			return nil, err
		}
		found, err := f.find(ctx, b, player, []rank.Slot{r.slot})
		noPrize := CodeNoPrize.New("player %.64q has no prize in %s", player, describe(r.slot))
		if err != nil || len(found) == 0 || found[0].Prize == "" {
			return nil, cmp.Or(err, error(noPrize))
		}
		won := &found[0]
		if !won.Claimed && c.BeforeChange != nil {
			if err = c.BeforeChange(); err != nil {
				return nil, err
			}
		}
		claims, index := won.set.table(claimsRole), won.set.Index()
		return won, f.host.Shard(b, won.set.Shard).Update(ctx, func(tx *rank.Tx) error {
			earlier := tx.Get(claims, player)
			switch {
			case tx.Get(index, player) == "": // erased meanwhile
				return noPrize
			case earlier != "" && earlier != string(c.ID):
				return CodeClaimed.New("the prize of player %.64q in %s has been claimed with another id", player, describe(r.slot))
			}
			won.Claimed, won.Duplicate = true, !tx.Put(claims, player, string(c.ID))
			return nil
		})
	})
}
