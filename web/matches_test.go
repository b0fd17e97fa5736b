package web_test

var _ = accessRules(accessRule{
	route: "POST /v1/boards/:board/matches", to: posters, body: `{"players":[{"player":"ann","score":2},{"player":"bo","score":1}]}`,
})
