package openapi_test

// visitLesson needs a closed question that ann has answered.
func (t *tour) visitLesson() {
	t.get("getQuiz", "joinLobby", "getLobbyMember", "getLobby?limit=1", "getQuizResults?limit=1", "listAnswers?questions=true")
	t.call(200, "postAnswer?joined=true", `{"choice":1,"attempt":1,"player":"ann"}`)
	t.call(204, "finishQuiz", "")
	t.watch("watchEntries")("question")

	const file = "Question,A,B,Answer\nOdd?,2,1,1\n"
	t.call(400, "importQuestions", file)
	t.call(200, "importQuestions?answers=text&hosted=true&preview=true", file)
	t.call(200, "copyQuestions", `{"from":"game","questions":["q1"]}`)
	t.call(204, "orderQuestions", `{"questions":["q1"]}`)
	t.get("exportQuizResults?format=csv")
}
