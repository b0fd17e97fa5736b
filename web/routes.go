package web

import (
	"net/http"
	"slices"
	"strings"

	"github.com/rankcast/rankcast/web/access"
)

// A Route is one call of the API.
type Route struct {
	Method, Path string
	Needs        access.Permission // any one of these rights, on each board that the handler uses under call.ctx
	Parameters   []string          // of the query; any other is refused
	MaxBody      int64             // the most bytes of a body that the handler can read
	Action       string            // what the audit log calls it; empty if it is not audited
	describe     describer
	defersAudit  bool              // its handler records the entry, once it has found something to change
	admit        func(*call) error // if set, it runs before the handler
	handle       func(*call) error
	methods      []string // Method, and any others that have the same handler
}

const (
	boardPath  = "/v1/boards/:board"
	playerPath = boardPath + "/players/:player"
	votePath   = playerPath + "/votes/:voter"
	listPath   = playerPath + "/lists/:list"

	tableParameters  = "window period segment"
	filterParameters = tableParameters + " min_rank max_rank min_score max_score player"
	viewParameters   = filterParameters + " among limit offset after unranked" + teamParameters
)

// Routes with these permissions take a player's token for that player, or a key with the right for any player.
const (
	poster    = access.Player | access.Post
	moderator = access.Player | access.Moderate
)

func route(pattern string, needs access.Permission, parameters string, handle func(*call) error) Route {
	names, path, _ := strings.Cut(pattern, " ")
	methods := strings.Split(names, ",")
	r := Route{Method: methods[0], Path: path, Needs: needs, Parameters: strings.Fields(parameters), handle: handle, methods: methods}
	if r.Method != http.MethodGet {
		r.Action = pattern // until audited names it
	}
	return r
}

// Routes lists the whole API.
func (s *Server) Routes() []Route {
	return slices.Concat(s.coreRoutes(), s.acrossRoutes(), s.keyRoutes(), s.keptRoutes(), s.featureRoutes(), s.quizRoutes(), s.feedRoutes(), s.resultRoutes(), s.transferRoutes(), s.operatorRoutes())
}

func (s *Server) coreRoutes() []Route {
	return []Route{
		route("GET,HEAD /healthz", access.Anyone, "", s.health), // uptime monitors ask by HEAD
		route("GET,HEAD /readyz", access.Anyone, "", s.ready),

		route("GET /v1/boards", access.Anyone, "after limit", s.listBoards),
		route("GET "+boardPath, access.Read, "", s.getBoard),
		route("PUT "+boardPath, access.Manage, "", s.putBoard).reads(largeBody).auditedBy("board.put", describeSettings),
		route("DELETE "+boardPath, access.Admin, "", s.deleteBoard).audited("board.delete"),
		route("DELETE "+boardPath+"/windows/:window", access.Manage, "", s.deleteWindow).audited("window.delete"),
		route("DELETE "+boardPath+"/scores", access.Manage, "", s.resetBoard).audited("board.reset"),

		route("POST "+boardPath+"/scores", poster, "rank previous", s.postScore).readsOnBoard(mediumBody, mayPost).unaudited(),
		route("POST "+boardPath+"/scores/batch", poster, "rank previous", s.postScores).readsOnBoard(largeBody, mayPost).unaudited(),
		route("POST /v1/scores", poster, "rank previous", s.postScoresAcross).reads(largeBody).unaudited(),
		route("POST "+boardPath+"/guests", access.Anyone, "", s.postGuest).readsOnBoard(smallBody, takesGuests).unaudited(),

		route("GET "+boardPath+"/entries", access.Read, viewParameters+" fresh group_of tag near near_player radius_km box", s.getEntries),
		route("GET "+boardPath+"/live", access.Read, viewParameters+" fresh group_of token delta heartbeat me gap around settings segments count_unranked", s.watch),
		route("GET "+boardPath+"/periods", access.Read, "window after limit", s.listPeriods),
		route("GET "+boardPath+"/segments", access.Read, "window period after limit", s.listSegments),

		route("GET "+boardPath+"/players", access.Read, tableParameters+" name after limit", s.getPlayers),
		route("GET "+boardPath+"/hidden", access.Moderate, "after limit", listPlayers(s.engine.Hidden)),
		route("GET "+playerPath, access.Read, tableParameters+" around fresh", s.getPlayer),
		route("PATCH "+playerPath, access.Moderate, "", s.patchPlayer).readsOnBoard(mediumBody).auditedBy("player.change", describePatch),
		route("DELETE "+playerPath, access.Moderate, "segment", s.erasePlayer).auditedBy("player.erase", describeErase),
		route("PUT "+playerPath+"/score", access.Moderate, tableParameters, s.correctScore).readsOnBoard(smallBody).audited("score.correct"),
		route("GET "+playerPath+"/history", moderator, "after limit struck", s.getHistory),
	}
}

func (s *Server) featureRoutes() []Route {
	return []Route{
		route("POST "+boardPath+"/matches", access.Post, "", s.postMatch).readsOnBoard(largeBody).unaudited(),

		route("PUT "+votePath, poster, "rank", changeVote(s.votes.Cast)).unaudited(),
		route("DELETE "+votePath, poster, "rank", changeVote(s.votes.TakeBack)).unaudited(),
		route("GET "+votePath, moderator, "", s.getVote),
		route("GET "+playerPath+"/votes", access.Moderate, "after limit", s.listVoters),

		route("GET "+boardPath+"/draw", access.Read, filterParameters+" tag count repeats seed", s.draw),
		route("GET "+boardPath+"/activity", access.Read, "window from to", s.getActivity),
		route("GET "+boardPath+"/distribution", access.Read, tableParameters+" buckets", s.getDistribution),
		route("GET "+playerPath+"/location", access.Moderate, "", s.getLocation),

		route("GET "+playerPath+"/lists", moderator, "", s.listLists),
		route("GET "+listPath, moderator, "", s.getList),
		route("POST "+listPath, moderator, "", s.addToList).readsOnBoard(smallBody, actsAsPlayer).unaudited(),
		route("DELETE "+listPath, moderator, "item id", s.clearList).unaudited(),
		route("GET "+listPath+"/live", moderator, "token delta heartbeat", s.watchList),
	}
}
