package web_test

var _ = accessRules(
	accessRule{route: "GET /metrics", to: adminsOnly},
	accessRule{route: "GET /openapi.json", to: everyone},
)
