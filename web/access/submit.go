package access

import "github.com/rankcast/rankcast/rank"

// Claim makes a score that is posted with a player's token that player's own: under
// their id, and with their token's name and team. It refuses one that names another player.
func (c *Caller) Claim(s *rank.Score) error {
	if c.HasKey() {
		return nil
	}
	player, err := c.ActsAs(string(s.Player))
	if s.Player, s.Own, s.ClaimedTeam = rank.ID(player), true, c.Team; c.Name != "" {
		s.Name = &c.Name
	}
	return err
}
