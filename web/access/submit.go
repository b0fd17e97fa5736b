package access

import "github.com/rankcast/rankcast/rank"

// Claim makes a score that is posted with a player's token that player's own: under
// their id, and with their token's name and team. It refuses one that names another player.
func (c *Caller) Claim(s *rank.Score) error {
	if c.HasKey() {
		return nil
	}
	player, err := c.ActsAs(string(s.Player))
	s.ClaimedTeam, s.ClaimedAt = c.Team, c.Issued
	if s.Player, s.Own = rank.ID(player), true; c.Name != "" {
		s.Name = &c.Name
	}
	return err
}
