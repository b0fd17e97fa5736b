package access

import "github.com/rankcast/rankcast/rank"

// Claim makes a score that is posted with a player's token that player's own: under
// their id, and with their token's name, team and segments. It refuses one that names another player.
// To a score that is posted with a scoped key, it adds the key's name.
func (c *Caller) Claim(s *rank.Score) error {
	if c.HasKey() {
		s.Key = c.ScopedKey()
		return nil
	}
	player, err := c.ActsAs(string(s.Player))
	s.ClaimedTeam, s.ClaimedAt, s.ClaimedSegments = c.Team, c.Issued, c.Segments
	if s.Player, s.Own = rank.ID(player), true; c.Name != "" {
		s.Name = &c.Name
	}
	return err
}
