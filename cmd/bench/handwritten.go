package main

import (
	"context"
	"errors"
	"net/http"
	"os"
	"strconv"
	"sync/atomic"

	"github.com/gin-gonic/gin"
	"github.com/redis/go-redis/v9"
)

const (
	handWrittenKind = "hand-written"

	// redisVariable gives the hand-written handler the address of its Redis.
	redisVariable = "RANKCAST_BENCH_REDIS"
)

// handWritten is what a team would write in place of Rankcast: gin over a sorted set, with as few round trips as each
// call allows. It checks no key, shares no ties and takes no retry id.
type handWritten struct{ redis *redis.Client }

func newHandWritten() http.Handler {
	h := handWritten{redis.NewClient(&redis.Options{Addr: os.Getenv(redisVariable), PoolSize: 256})}
	gin.SetMode(gin.ReleaseMode)
	router := gin.New()
	router.Use(gin.Recovery())
	router.GET("/readyz", func(*gin.Context) {})
	router.POST("/v1/boards/:board/scores", h.add)
	router.GET("/v1/boards/:board/entries", h.top)
	router.GET("/v1/boards/:board/players/:player", h.player)
	return router
}

func (h handWritten) add(c *gin.Context) {
	var score entry
	if c.BindJSON(&score) != nil {
		return
	}
	ctx, board, pipe := c.Request.Context(), c.Param("board"), h.redis.Pipeline()
	total := pipe.ZIncrBy(ctx, board, float64(score.Score), score.Player)
	rank := pipe.ZRevRank(ctx, board, score.Player)
	pipe.Publish(ctx, board, score.Player)
	_, err := pipe.Exec(ctx)
	respond(c, entry{score.Player, int64(total.Val()), int(rank.Val()) + 1}, err)
}

func (h handWritten) top(c *gin.Context) {
	rows, err := h.rows(c, 0, leaders)
	respond(c, gin.H{"entries": rows}, err)
}

func (h handWritten) player(c *gin.Context) {
	ctx, board, player, pipe := c.Request.Context(), c.Param("board"), c.Param("player"), h.redis.Pipeline()
	score, rank := pipe.ZScore(ctx, board, player), pipe.ZRevRank(ctx, board, player)
	_, err := pipe.Exec(ctx)
	reply := struct {
		entry
		Around []entry `json:"around,omitempty"`
	}{entry: entry{player, int64(score.Val()), int(rank.Val()) + 1}}
	if around, _ := strconv.Atoi(c.Query("around")); around > 0 && err == nil {
		reply.Around, err = h.rows(c, max(0, int(rank.Val())-around), 2*around+1)
	}
	respond(c, reply, err)
}

func (h handWritten) rows(c *gin.Context, first, n int) ([]entry, error) {
	members, err := h.redis.ZRevRangeWithScores(c.Request.Context(), c.Param("board"), int64(first), int64(first+n-1)).Result()
	rows := make([]entry, len(members))
	for i, member := range members {
		rows[i] = entry{member.Member.(string), int64(member.Score), first + i + 1}
	}
	return rows, err
}

func respond(c *gin.Context, reply any, err error) {
	switch {
	case errors.Is(err, redis.Nil):
		c.Status(http.StatusNotFound)
	case err != nil:
		c.String(http.StatusInternalServerError, "%v", err)
	default:
		c.JSON(http.StatusOK, reply)
	}
}

// sortedSet is the key of the hand-written handler's board.
const sortedSet = "arcade"

// handWrittenPeers starts the hand-written handler on a Redis of its own, which syncs as Rankcast's does. It returns the
// handler, and that Redis as a peer too. They share one sorted set.
func (r *runner) handWrittenPeers(ctx context.Context) (handler, bare *peer, err error) {
	server, err := r.shared.redis()
	if err != nil {
		return nil, nil, err
	}
	node, err := r.shared.startHelper(ctx, handWrittenKind, redisVariable+"="+server.Addr())
	if err != nil {
		return nil, nil, err
	}
	client, around := server.Client(), aroundMe
	around.ranks = anyRanks // it lists fewer at the end of the board
	handler = &peer{
		name: handWrittenName, addr: loopback(node.Addr()),
		board: &board{path: "/v1/boards/" + sortedSet, scores: make([]atomic.Int64, r.Players)},
		calls: map[string]call{"write": addScore, "top": topTen, "rank": oneRank, "around": around},
		size: func(ctx context.Context) (int, error) {
			size, err := client.ZCard(ctx, sortedSet).Result()
			return int(size), err
		},
		post: func(ctx context.Context, batch []entry) error {
			return client.ZAdd(ctx, sortedSet, each(batch, func(e entry) redis.Z { return redis.Z{Score: float64(e.Score), Member: e.Player} })...).Err()
		},
		score: func(ctx context.Context, player int) (int64, error) {
			score, err := client.ZScore(ctx, sortedSet, playerID(player)).Result()
			return int64(score), err
		},
	}
	bare = new(*handler)
	bare.name, bare.addr, bare.calls = bareRedisName, loopback(server.Addr()), map[string]call{"batch": pipelinedIncrements}
	return handler, bare, nil
}
