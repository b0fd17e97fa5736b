package sqlview

import "github.com/rankcast/rankcast/rank/store/sqlstore"

// A dialect has what differs among databases.
type dialect struct {
	timeLayout string

	// insertPage adds a page of rows to a generation. They go as one JSON argument, so that the statement is always the same.
	insertPage string

	// setName takes a board, a player and a name. Each statement runs only if the one before it changed a row.
	setName []string
}

func (m *Mirror) dialect() dialect { return dialects[m.db.Dialect()] }

// A time in this form suits PostgreSQL, SQLite's date functions, and sorting as text.
const zonedTime = "2006-01-02T15:04:05.000Z"

var setNameBySubqueries = []string{
	`UPDATE rankcast_standings_generations SET digest = '' WHERE board = $1 AND generation IN (
		SELECT generation FROM rankcast_standings_rows WHERE player = $2 AND name <> $3)`,
	`UPDATE rankcast_standings_rows SET name = $3 WHERE player = $2 AND name <> $3 AND generation IN (
		SELECT generation FROM rankcast_standings_generations WHERE shown AND board = $1)`,
}

var dialects = map[sqlstore.Dialect]dialect{
	sqlstore.PostgreSQL: {
		timeLayout: zonedTime,
		setName:    setNameBySubqueries,
		insertPage: `INSERT INTO rankcast_standings_rows
			SELECT $1::bigint, NULLIF((value->>0)::bigint, 0), value->>1, (value->>2)::numeric, NULLIF(value->>3, '')::bigint, value->>4,
				NULLIF(value->>5, '')::jsonb, (value->>6)::bigint, NULLIF(value->>7, ''), NULLIF(value->>8, '')
			FROM jsonb_array_elements($2::text::jsonb)`,
	},
	sqlstore.SQLite: {
		timeLayout: zonedTime,
		setName:    setNameBySubqueries,
		insertPage: `INSERT INTO rankcast_standings_rows
			SELECT $1, NULLIF(value->>0, 0), value->>1, value->>2, NULLIF(value->>3, ''), value->>4,
				NULLIF(value->>5, ''), value->>6, NULLIF(value->>7, ''), NULLIF(value->>8, '') FROM json_each($2)`,
	},
	sqlstore.MySQL: {
		timeLayout: "2006-01-02 15:04:05.000",
		// With a subquery, MariaDB would visit every table of the board for each player.
		setName: []string{`UPDATE rankcast_standings_rows AS r STRAIGHT_JOIN rankcast_standings_generations AS g ON g.generation = r.generation
			SET r.name = $3, g.digest = '' WHERE g.board = $1 AND r.player = $2 AND r.name <> $3`},
		// The lengths show which values are empty, because the collation here takes spaces for empty text.
		insertPage: `INSERT INTO rankcast_standings_rows
			SELECT $1, NULLIF(place, 0), player, score, IF(LENGTH(tiebreak), tiebreak, NULL), name,
				IF(LENGTH(tiebreaks), tiebreaks, NULL), played, IF(LENGTH(status), status, NULL), IF(LENGTH(details), details, NULL)
			FROM JSON_TABLE($2, '$[*]' COLUMNS (
				place BIGINT PATH '$[0]', player TEXT CHARSET utf8mb4 PATH '$[1]', score TEXT PATH '$[2]', tiebreak TEXT PATH '$[3]',
				name TEXT CHARSET utf8mb4 PATH '$[4]', tiebreaks TEXT PATH '$[5]', played BIGINT PATH '$[6]',
				status TEXT CHARSET utf8mb4 PATH '$[7]', details TEXT CHARSET utf8mb4 PATH '$[8]')) AS entries`,
	},
}
