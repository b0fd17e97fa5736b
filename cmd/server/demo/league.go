package demo

import (
	"context"
	"math/rand/v2"
	"net/url"
	"time"

	"github.com/rankcast/rankcast/web/client"
)

const (
	// leagueRound is short enough for the featured player to go down and then up within a minute.
	leagueRound = 20 * time.Second

	// featured is the player whose page the server links to.
	featured = 0

	leaguePromote = 2
)

func league() *game {
	return &game{
		name: "league", interval: 500 * time.Millisecond,
		settings: object{
			"title": "League (demo)", "public": true, "ties": "first", "teams": object{"operator": "sum"},
			"windows": []object{{"name": "round", "every": leagueRound.String(), "grace": "0s", "keep": 30, "prizes": []object{
				{"name": "Crown", "ranks": []int{1, 1}, "tier": "Gold"},
				{"name": "100 coins", "ranks": []int{1, 1}},
				{"name": "20 coins", "ranks": []int{2, 3}},
			}}},
			"league": object{"tiers": []string{"Bronze", "Silver", "Gold"}, "size": 8, "promote": leaguePromote, "demote": 2},
		},
		seed: func(ctx context.Context, b *boardClient) error { return playLeague(ctx, b, len(playerNames)) },
		step: func(ctx context.Context, b *boardClient) error { return playLeague(ctx, b, 5) },
	}
}

// playLeague posts scores for so many players. The featured player then does what it takes to change tier in this round.
func playLeague(ctx context.Context, b *boardClient, players int) error {
	scores := []client.Score{leagueScore(featured, 1)}
	for _, i := range rand.Perm(len(playerNames))[:players] {
		if i != featured {
			scores = append(scores, leagueScore(i, 5+rand.IntN(30)))
		}
	}
	if err := b.post(ctx, scores...); err != nil {
		return err
	}
	id := playerID(featured)
	group, err := b.server.Entries(ctx, b.name, client.Query{Other: url.Values{"group_of": {id}}})
	if err != nil {
		return err
	}
	if group.League == nil || group.League.PromoteTo == 0 { // in the top tier, a point at a time leads to demotion
		return nil
	}
	for i, e := range group.Entries {
		if e.Player != id || i == 0 {
			continue
		}
		behind := func(other client.Entry) int { return int(other.Score.Float64() - e.Score.Float64()) }
		// Early in the round they stay just outside the promotion zone, and late in it they take the lead.
		if time.Until(group.EndsAt) < leagueRound/2 {
			return b.post(ctx, leagueScore(featured, behind(group.Entries[0])+10))
		}
		if i > leaguePromote+1 {
			return b.post(ctx, leagueScore(featured, behind(group.Entries[i-1])+1))
		}
	}
	return nil
}

var teamNames = []string{"Foxes", "Herons", "Otters", "Wolves"}

func leagueScore(i, points int) client.Score {
	score := scoreOf(i, points)
	score.Team = teamNames[i%len(teamNames)]
	return score
}
