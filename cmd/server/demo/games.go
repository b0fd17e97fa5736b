package demo

import (
	"context"
	"fmt"
	"math"
	"math/rand/v2"
	"net/http"
	"time"
)

func games() []*game { return []*game{arcade(), tournament(), trending(), league(), liveQuiz()} }

var (
	playerNames = []string{
		"Comet", "Pixel Fox", "海風", "Nebula", "Quokka", "Ümlaut", "별똥별", "Tangram", "Zephyr", "Маяк", "Marmalade", "نجمة",
		"Glitch 👾", "Otter Pop", "Kestrel", "Açaí", "Moss", "बिजली", "Turbo Snail", "Juniper", "Static", "Halcyon", "Wombat", "Ωmega",
	}
	regions = []string{"americas", "asia", "europe"}
)

func player(i int) object {
	return object{"player": fmt.Sprintf("bot-%02d", i), "name": playerNames[i]}
}

func with(o object, key string, value any) object {
	o[key] = value
	return o
}

func arcade() *game {
	return &game{
		name: "arcade", settings: object{"title": "Arcade (demo)", "public": true}, interval: 450 * time.Millisecond,
		seed: func(ctx context.Context, b *boardClient) error {
			var scores []object
			for i := range playerNames {
				scores = append(scores, with(player(i), "score", 10*(100+rand.IntN(400))))
			}
			return b.post(ctx, scores...)
		},
		// Scores are in proportion to the gap to second place, so the race stays close however long it runs.
		step: func(ctx context.Context, b *boardClient) error {
			var page struct {
				Entries []struct {
					Player string  `json:"player"`
					Score  float64 `json:"score"`
				} `json:"entries"`
			}
			if err := b.call(ctx, http.MethodGet, "/entries?limit=100", nil, &page); err != nil {
				return err
			}
			score, points := player(rand.IntN(len(playerNames))), float64(10+rand.IntN(300))
			for _, e := range page.Entries {
				if e.Player == score["player"] {
					points += rand.Float64() * min(2000, max(0, page.Entries[min(1, len(page.Entries)-1)].Score-e.Score))
				}
			}
			return b.post(ctx, with(score, "score", 10*math.Ceil(points/10)))
		},
	}
}

func tournament() *game {
	match := func() object {
		i := min(rand.IntN(len(playerNames)), rand.IntN(len(playerNames)))
		return with(with(player(i), "event", []string{"win", "win", "draw"}[rand.IntN(3)]), "segments", []string{regions[i%len(regions)]})
	}
	return &game{
		name: "tournament", interval: time.Second,
		settings: object{
			"title": "Monthly tournament (demo)", "public": true, "ties": "first", "events": object{"win": 3, "draw": 1},
			"windows": []object{{"name": "month", "every": "month"}, {"name": "today", "every": "day", "keep": 100}, {"name": "all-time"}},
		},
		seed: func(ctx context.Context, b *boardClient) error {
			return backfill(ctx, b, 90*24*time.Hour, func(time.Time) object { return match() })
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
func sale(at time.Time) object {
	i := min(rand.IntN(len(products)), rand.IntN(len(products)))
	if trendSeconds := []int64{0, 0, 120, 86400}[rand.IntN(4)]; trendSeconds > 0 {
		i = int(at.Unix()/trendSeconds*7) % len(products)
	}
	return object{"player": fmt.Sprintf("sku-%02d", i), "name": products[i].name, "score": 1 + rand.IntN(3), "segments": []string{products[i].category}}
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
func backfill(ctx context.Context, b *boardClient, span time.Duration, score func(time.Time) object) error {
	scores := make([]object, 600)
	for i := range scores {
		at := time.Now().Add(-span + span/time.Duration(len(scores))*time.Duration(i))
		scores[i] = with(score(at), "at", at)
	}
	return b.post(ctx, scores...)
}
