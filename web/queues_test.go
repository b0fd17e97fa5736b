package web_test

var _ = accessRules(accessRule{route: "GET /v1/rejects", to: adminsOnly})
