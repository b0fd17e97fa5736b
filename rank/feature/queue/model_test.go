package queue_test

import (
	"fmt"
	"math/rand/v2"
	"strconv"
	"sync"
	"testing"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/rankcast/rankcast/rank"
	"github.com/rankcast/rankcast/rank/feature/queue"
	"github.com/rankcast/rankcast/rank/ranktest"
	"github.com/rankcast/rankcast/rank/store"
)

const (
	modelPartitions = 3
	maxScore        = 95
)

// A model sends random messages, and works out what they should lead to, one at a time.
type model struct {
	*rand.Rand
	queue   *memoryQueue
	scores  map[string]map[string]int // by board and player
	ids     map[string]int            // the score that came with each board, player and id
	rejects []string
}

func (m *model) sendOne() {
	n := m.IntN(30)
	board, player, score := [...]string{"one", "one", "one", "many", "many", "latest"}[m.IntN(6)], fmt.Sprint("p", n), m.IntN(100)
	var id, code string
	if m.IntN(3) == 0 {
		id, score = strconv.Itoa(m.IntN(4)), score%2
	}
	if m.IntN(50) == 0 {
		board = "missing"
	}
	body := message(board, player, score)
	if id != "" {
		body = message(board, player, score, `"id":`+id)
	}

	earlier, isRepeat := m.ids[board+player+"/"+id]
	switch {
	case m.IntN(50) == 0:
		body, code = body[:20], "invalid_json"
	case board == "missing":
		code = "board_not_found"
	case score > maxScore:
		code = "invalid_request"
	case isRepeat && earlier != score:
		code = "id_conflict"
	case isRepeat:
	default:
		if id != "" {
			m.ids[board+player+"/"+id] = score
		}
		if board == "latest" {
			m.scores[board][player] = 0
		}
		m.scores[board][player] += score
	}
	partition := int32(n % modelPartitions) // so each player's messages have an order
	if label := m.queue.sendTo(partition, time.Time{}, body); code != "" {
		m.rejects = append(m.rejects, fmt.Sprint(partition, " ", label, " ", code))
	}
}

// randomFates fails about one commit in six, before or after it is applied.
func randomFates(seed uint64) func(store.Shard) fate {
	var mu sync.Mutex
	random := rand.New(rand.NewPCG(seed, 1))
	return func(store.Shard) fate {
		mu.Lock()
		defer mu.Unlock()
		return [...]fate{15: isLost, 16: losesReply, 17: isRefused}[random.IntN(18)]
	}
}

func TestEachMessageCountsOrIsListedOnceWhateverFails(t *testing.T) {
	t.Parallel()
	for seed := range uint64(4) {
		t.Run(fmt.Sprint("seed ", seed), func(t *testing.T) { checkAgainstModel(newSite(t), seed) })
	}
	t.Run("on Redis", func(t *testing.T) {
		t.Parallel()
		checkAgainstModel(newSiteOn(t, ranktest.Redis(t)), 4)
	})
}

func checkAgainstModel(s *site, seed uint64) {
	t := s.t
	m := &model{Rand: rand.New(rand.NewPCG(seed, 0)), queue: s.queue, scores: map[string]map[string]int{}, ids: map[string]int{}}
	for board, setting := range map[string]string{"one": `"shards":1`, "many": `"shards":3,"history":"all"`, "latest": `"operator":"latest"`} {
		s.NewBoard(t, board, fmt.Sprintf(`{%s,"bounds":{"max":%d}}`, setting, maxScore))
		m.scores[board] = map[string]int{}
	}
	s.queue.batchSize = [...]int{7, 40, 400}[seed%3]

	start := func(replay bool) *node {
		return s.startWith(queue.Queue{Replay: replay}, &faultyStore{fateOf: randomFates(m.Uint64())})
	}
	nodes := []*node{start(false), start(false), start(false)}
	for round := range 15 {
		for range m.IntN(250) {
			m.sendOne()
		}
		time.Sleep(time.Duration(m.IntN(15)) * time.Millisecond)
		switch i := m.IntN(len(nodes)); m.IntN(4) {
		case 0:
			nodes[i].stop()
			nodes[i] = start(false)
		case 1:
			s.NewBoard(t, "many", fmt.Sprintf(`{"title":"Round %d"}`, round)) // every node's settings are now stale
		default:
			nodes[i].crash()
			nodes[i] = start(m.IntN(3) == 0)
		}
	}
	for _, n := range nodes {
		n.crash()
	}

	// Once the last message of each partition is listed, all have been handled.
	for partition := range int32(modelPartitions) {
		m.rejects = append(m.rejects, fmt.Sprint(partition, " ", s.queue.sendTo(partition, time.Time{}, "end"), " invalid_json"))
	}
	s.start(queue.Queue{Replay: true})
	var rejects []string
	for _, r := range s.awaitRejects(len(m.rejects)) {
		rejects = append(rejects, fmt.Sprint(r.Partition, " ", r.Position, " ", r.Code))
	}
	assert.ElementsMatch(t, m.rejects, rejects)
	for board, want := range m.scores {
		scores, err := s.scores(board, rank.View{})
		require.NoError(t, err)
		assert.Equal(t, fmt.Sprint(want), fmt.Sprint(scores), board)
	}
}
