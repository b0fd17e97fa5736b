package votes

import (
	"strings"

	"github.com/rankcast/rankcast/rank"
	"github.com/rankcast/rankcast/rank/store"
)

// playerTables adds the voter and the item of every vote to the board's list of players.
func playerTables(*rank.Board) []rank.PlayerTable {
	return []rank.PlayerTable{
		{Table: byVoter, Owner: func(id string) string { return parseVote(id).Voter }, First: firstBy},
		{Table: byVoter, Owner: func(id string) string { return parseVote(id).Item }, First: firstFor},
	}
}

// parseVote is the inverse of Vote.id.
func parseVote(id string) (v Vote) {
	v.Voter, v.Item, _ = strings.Cut(id, "\x00")
	return v
}

func firstBy(voter string) (store.Query, func(store.Answer) string) {
	return store.Query{Op: store.Range, Table: byVoter, Key: voterKey(voter), ID: Vote{Voter: voter}.id(), Limit: 1}, func(answer store.Answer) string {
		if len(answer.Rows) == 0 || parseVote(answer.Rows[0].ID).Voter != voter {
			return ""
		}
		return answer.Rows[0].ID
	}
}

func firstFor(item string) (store.Query, func(store.Answer) string) {
	return store.Query{Op: store.Range, Table: votersOf(item), Limit: 1}, func(answer store.Answer) string {
		if len(answer.Rows) == 0 {
			return ""
		}
		return Vote{Item: item, Voter: answer.Rows[0].ID}.id()
	}
}
