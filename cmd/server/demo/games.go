package demo

import (
	"context"
	"fmt"
	"math"
	"math/rand/v2"
	"time"

	"github.com/rankcast/rankcast/web/client"
)

func games() []*game { return []*game{arcade(), tournament(), trending(), league(), liveQuiz()} }

var (
	playerNames = []string{
		"Comet", "Pixel Fox", "海風", "Nebula", "Quokka", "Ümlaut", "별똥별", "Tangram", "Zephyr", "Маяк", "Marmalade", "نجمة",
		"Glitch 👾", "Otter Pop", "Kestrel", "Açaí", "Moss", "बिजली", "Turbo Snail", "Juniper", "Static", "Halcyon", "Wombat", "Ωmega",
	}
	regions = []string{"americas", "asia", "europe"}
)

func playerID(i int) string { return fmt.Sprintf("bot-%02d", i) }

func scoreOf(i, points int) client.Score {
	return client.Score{Player: playerID(i), Name: playerNames[i], Score: client.Int(points)}
}

func arcade() *game {
	return &game{
		name: "arcade", settings: object{"title": "Arcade (demo)", "public": true}, interval: 450 * time.Millisecond,
		seed: func(ctx context.Context, b *boardClient) error {
			var scores []client.Score
			for i := range playerNames {
				scores = append(scores, scoreOf(i, 10*(100+rand.IntN(400))))
			}
			return b.post(ctx, scores...)
		},
		// Scores are in proportion to the gap to second place, so the race stays close however long it runs.
		step: func(ctx context.Context, b *boardClient) error {
			page, err := b.server.Entries(ctx, b.name, client.Query{Limit: 100})
			if err != nil {
				return err
			}
			i, points := rand.IntN(len(playerNames)), float64(10+rand.IntN(300))
			for _, e := range page.Entries {
				if e.Player == playerID(i) {
					second := page.Entries[min(1, len(page.Entries)-1)]
					points += rand.Float64() * min(2000, max(0, second.Score.Float64()-e.Score.Float64()))
				}
			}
			return b.post(ctx, scoreOf(i, 10*int(math.Ceil(points/10))))
		},
	}
}

func tournament() *game {
	match := func() client.Score {
		i := min(rand.IntN(len(playerNames)), rand.IntN(len(playerNames)))
		return client.Score{Player: playerID(i), Name: playerNames[i], Event: []string{"win", "win", "draw"}[rand.IntN(3)], Segments: []string{regions[i%len(regions)]}}
	}
	return &game{
		name: "tournament", interval: time.Second,
		settings: object{
			"title": "Monthly tournament (demo)", "public": true, "ties": "first", "events": object{"win": 3, "draw": 1},
			"windows": []object{{"name": "month", "every": "month"}, {"name": "today", "every": "day", "keep": 100}, {"name": "all-time"}},
		},
		seed: func(ctx context.Context, b *boardClient) error {
			return backfill(ctx, b, 90*24*time.Hour, func(time.Time) client.Score { return match() })
		},
		step: func(ctx context.Context, b *boardClient) error { return b.post(ctx, match()) },
	}
}

var products = []struct{ name, category string }{
	{"Cast-iron pan", "kitchen"},
	{"Pour-over kettle", "kitchen"},
	{"Chef's knife", "kitchen"},
	{"Rice cooker", "kitchen"},
	{"Trail shoes", "outdoors"},
	{"Head torch", "outdoors"},
	{"Two-person tent", "outdoors"},
	{"Rain shell", "outdoors"},
	{"Mechanical keyboard", "desk"},
	{"Desk lamp", "desk"},
	{"Fountain pen", "desk"},
	{"Monitor arm", "desk"},
}

// sale returns a random sale. Half are of steady sellers, and half of a trending product that changes every two minutes
// or every day.
func sale(at time.Time) client.Score {
	i := min(rand.IntN(len(products)), rand.IntN(len(products)))
	if trendSeconds := []int64{0, 0, 120, 86400}[rand.IntN(4)]; trendSeconds > 0 {
		i = int(at.Unix()/trendSeconds*7) % len(products)
	}
	return client.Score{Player: fmt.Sprintf("sku-%02d", i), Name: products[i].name, Score: client.Int(1 + rand.IntN(3)), Segments: []string{products[i].category}}
}

func trending() *game {
	return &game{
		name: "trending", interval: 400 * time.Millisecond,
		settings: object{"title": "Trending products (demo)", "public": true, "windows": []object{
			{"name": "last-3-minutes", "last": "3m", "step": "10s"},
			{"name": "daily", "every": "day", "keep": 30},
			{"name": "carried", "every": "day", "carry": 0.3, "keep": 30},
			{"name": "decayed", "decay": 0.5, "per": "1h"},
			{"name": "last-7-days", "sum": "daily", "periods": 7},
		}},
		seed: func(ctx context.Context, b *boardClient) error {
			if err := backfill(ctx, b, 8*24*time.Hour, sale); err != nil {
				return err
			}
			return backfill(ctx, b, 30*time.Minute, sale)
		},
		step: func(ctx context.Context, b *boardClient) error { return b.post(ctx, sale(time.Now())) },
	}
}

// backfill posts scores dated evenly over the time just past.
func backfill(ctx context.Context, b *boardClient, span time.Duration, score func(time.Time) client.Score) error {
	scores := make([]client.Score, 600)
	for i := range scores {
		at := time.Now().Add(-span + span/time.Duration(len(scores))*time.Duration(i))
		scores[i] = score(at)
		scores[i].At = at
	}
	return b.post(ctx, scores...)
}
