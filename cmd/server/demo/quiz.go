package demo

import (
	"context"
	"fmt"
	"math/rand/v2"
	"net/http"
	"slices"
	"time"

	"github.com/rankcast/rankcast/rank"
	"github.com/rankcast/rankcast/rank/feature/quiz"
	"github.com/rankcast/rankcast/web/client"
)

const (
	quizBoard   = "quiz"
	quizPlayers = 12
	countdown   = 12 // seconds

	// How long the correct answer, and at the end the final standings, stay on screen.
	answerPause  = 5 * time.Second
	resultsPause = 12 * time.Second
)

var trivia = []struct {
	prompt  string
	choices []string
	answer  int
}{
	{"Which planet has the shortest year?", []string{"Mars", "Mercury", "Venus", "Neptune"}, 1},
	{"How many hearts does an octopus have?", []string{"One", "Two", "Three", "Eight"}, 2},
	{"What is the capital of Australia?", []string{"Canberra", "Melbourne", "Perth", "Sydney"}, 0},
	{"Which element has the symbol W?", []string{"Tin", "Xenon", "Zinc", "Tungsten"}, 3},
	{"Which of these numbers is prime?", []string{"51", "57", "59", "91"}, 2},
	{"Which gas makes up most of the air?", []string{"Nitrogen", "Oxygen", "Argon", "Carbon dioxide"}, 0},
	{"How many squares does a chessboard have along one side?", []string{"Six", "Seven", "Ten", "Eight"}, 3},
	{"Which ocean is the largest?", []string{"Atlantic", "Pacific", "Indian", "Southern"}, 1},
}

func liveQuiz() *game {
	return &game{
		name: quizBoard, seed: writeQuestions, step: hostQuiz, interval: 400 * time.Millisecond,
		settings: object{"title": "Live quiz (demo)", "public": true, "guests": true, "tiebreak": "asc"},
	}
}

func writeQuestions(ctx context.Context, b *boardClient) error {
	for i, q := range trivia {
		body := object{"prompt": q.prompt, "choices": q.choices, "answer": q.answer, "points": 100, "hosted": true, "seconds": countdown}
		if err := b.call(ctx, http.MethodPut, fmt.Sprintf("/questions/q%d", i+1), body, nil); err != nil {
			return err
		}
	}
	return nil
}

// hostQuiz takes the quiz's next step. It keeps no state of its own, so it works after a restart, and while another
// node's demo or a visitor also hosts.
func hostQuiz(ctx context.Context, b *boardClient) error {
	var list struct {
		Questions []quiz.QuestionInfo `json:"questions"`
	}
	err := b.call(ctx, http.MethodGet, "/questions", nil, &list)
	if err != nil {
		return err
	}
	in := func(state quiz.Phase) int {
		return slices.IndexFunc(list.Questions, func(q quiz.QuestionInfo) bool { return q.Hosted && q.Phase == state })
	}
	var lastClose time.Time
	for _, q := range list.Questions {
		if q.ClosedAt.After(lastClose) {
			lastClose = q.ClosedAt
		}
	}
	switch open, next := in(quiz.Open), in(quiz.Hidden); {
	case open >= 0:
		err = answerAsBot(ctx, b, &list.Questions[open])
	case next >= 0 && time.Since(lastClose) > answerPause:
		err = b.call(ctx, http.MethodPost, "/questions/"+list.Questions[next].ID+"/open", nil, nil)
	case next < 0 && !lastClose.IsZero() && time.Since(lastClose) > resultsPause:
		err = b.call(ctx, http.MethodDelete, "/scores", nil, nil)
	}
	if client.HasCode(err, quiz.CodeAnswered, rank.CodeClosed, quiz.CodeQuestionOpen, quiz.CodeNoQuestion) {
		return nil // somebody else, or the countdown, got there first
	}
	return err
}

// answerAsBot has one simulated player answer with their own token. Nobody answers in the first two seconds.
func answerAsBot(ctx context.Context, b *boardClient, q *quiz.QuestionInfo) error {
	if time.Since(q.OpenedAt) < 2*time.Second {
		return nil
	}
	i, choice := rand.IntN(quizPlayers), *q.Answer
	if rand.IntN(quizPlayers+6) < i+4 {
		choice = rand.IntN(len(q.Choices))
	}
	var issued struct {
		Token string `json:"token"`
	}
	grant := object{"player": playerID(i), "name": playerNames[i], "boards": []string{quizBoard}}
	if err := b.server.Call(ctx, http.MethodPost, "/v1/tokens", grant, &issued); err != nil {
		return err
	}
	bot, err := client.New(client.Config{URL: b.url, Key: issued.Token, HTTPClient: http.DefaultClient})
	if err != nil {
		return err
	}
	return (&boardClient{bot, b.url, b.name}).call(ctx, http.MethodPost, "/questions/"+q.ID+"/answers", object{"choice": choice}, nil)
}
