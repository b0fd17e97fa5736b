package web_test

import (
	"net/http"

	"github.com/rankcast/rankcast/web/webtest"
)

func locateAnn(admin webtest.Client, board string) {
	admin.OK("PATCH", board+"/players/ann", `{"location":{"lat":1,"lon":2}}`)
}

func addSong(admin webtest.Client, board string) {
	admin.OK("POST", board+"/scores", `{"player":"song","score":0}`)
}

var _ = accessRules(
	accessRule{route: "PUT /v1/boards/:board/players/:player/votes/:voter", to: annPosts, path: ":board/players/song/votes/ann", prepare: addSong},
	accessRule{route: "DELETE /v1/boards/:board/players/:player/votes/:voter", to: annPosts, path: ":board/players/song/votes/ann"},
	accessRule{route: "GET /v1/boards/:board/players/:player/votes/:voter", to: annOnly, path: ":board/players/song/votes/ann"},
	accessRule{route: "GET /v1/boards/:board/players/:player/votes", to: moderators},

	accessRule{route: "GET /v1/boards/:board/draw", to: readers},
	accessRule{route: "GET /v1/boards/:board/activity", to: readers, path: ":board/activity?window=daily"},
	accessRule{route: "GET /v1/boards/:board/distribution", to: readers},

	accessRule{route: "GET /v1/boards/:board/players/:player/location", to: moderators, prepare: locateAnn},
	accessRule{route: "GET /v1/boards/:board/entries", to: moderators, path: ":board/entries?near=1,2&radius_km=5", prepare: locateAnn},
	accessRule{route: "GET /v1/boards/:board/entries", to: moderators, path: ":board/entries?near_player=ann&radius_km=5", prepare: locateAnn},
	accessRule{route: "GET /v1/boards/:board/entries", to: moderators, path: ":board/entries?box=0,0,5,5", prepare: locateAnn},

	accessRule{route: "GET /v1/boards/:board/players/:player/lists", to: annOnly},
	accessRule{route: "GET /v1/boards/:board/players/:player/lists/:list", to: annOnly, path: ":board/players/ann/lists/recent"},
	accessRule{route: "POST /v1/boards/:board/players/:player/lists/:list", to: annOnly, path: ":board/players/ann/lists/recent", body: `{"item":"x"}`},
	accessRule{route: "DELETE /v1/boards/:board/players/:player/lists/:list", to: annOnly, path: ":board/players/ann/lists/recent"},
	accessRule{
		route: "GET /v1/boards/:board/players/:player/lists/:list/live", to: annOnly,
		path: ":board/players/ann/lists/recent/live", status: http.StatusUpgradeRequired,
	},
)
