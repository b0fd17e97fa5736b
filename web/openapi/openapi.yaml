openapi: 3.1.0
info:
  title: Rankcast
  version: "1"
  summary: A real-time leaderboard server.
  description: >-
    Unknown fields and parameters, repeated fields and empty parameters are refused by name, as is null where it is not listed.
    A 4xx changes nothing. Replies may gain fields, and sockets new types of frame.
  license: {name: MIT, identifier: MIT}
servers: [{url: /}]

# Pieces that the rest repeats by YAML alias. The served document leaves this key out.
x-pieces:
  - &anyone [{}]
  - &reader [{}, {token: []}, {writeKey: []}, {adminKey: []}]
  - &player [{token: []}, {writeKey: []}, {adminKey: []}]
  - &writer [{writeKey: []}, {adminKey: []}]
  - &admin [{adminKey: []}]

  - &text {type: string}
  - &whole {type: integer}
  - &number {type: number}
  - &flag {type: boolean}
  - &time {type: string, format: date-time}
  - &texts {type: array, items: *text}
  - &name {type: string, pattern: "^[A-Za-z0-9_-]{1,64}$"}
  - &id {type: string, minLength: 1, maxLength: 128}
  - &givenID {oneOf: [*id, *whole], description: "Up to 128 bytes of text. A whole number counts as its digits. A player's cannot be . or .."}
  - &givenScore {oneOf: [*number, *text], description: "A number. If the board's format is time, also text such as 1:23.456 or 2:05:11."}
  - &duration {type: string, description: "Such as 90s, 15m, 24h or 30d."}
  - &shownName {type: string, maxLength: 100}
  - &meta {type: object, additionalProperties: true, description: "Up to 1 KiB. {} clears it."}
  - &next {type: string, description: "Present if there is more: pass it as after."}
  - &settling {type: boolean, description: Background work may still change this.}
  - &stale {type: boolean, description: "The store is unreachable, and these are the last rows known."}
  - &duplicate {type: boolean, description: "This was a repeat, and changed nothing."}
  - &entries {type: array, items: {$ref: "#/components/schemas/Entry"}}
  - &summary
    total: {type: integer, description: "Rows in the table, before any filter."}
    period: *text
    starts_at: *time
    ends_at: *time
    final: {type: boolean, description: "The period is sealed: no score can enter it."}
    as_of: {type: string, format: date-time, description: The time to which scores are decayed.}
    settling: *settling
    stale: *stale
  - &tiebreak {oneOf: [*whole, {type: array, items: *number, minItems: 1, maxItems: 4}], description: A list if the board names its tie-breaks.}
  - &status {type: string, maxLength: 16, description: "Such as DNF. The score counts for nothing. An unranked player's row has their latest."}
  - &details {type: object, additionalProperties: true, description: "Up to 1 KiB that belongs to one score. A row of a best or latest board has that of the score that stands."}
  - &extras {played: {type: integer, description: "With a history of all, how many scores could count."}, status: *status, details: *details, members: {type: integer, description: "With of=teams, how many visible players have a score for the team."}}
  - &team {type: string, description: "The team that the player's next score counts for."}
  - &zone {type: string, enum: [promote, stay, demote]}
  - &league
    type: object
    description: Where the player is in their league group, if they have a visible row in one.
    required: [tier, group, rank, zone]
    properties: {tier: *text, group: *text, rank: *whole, zone: *zone}
  - &group
    type: object
    description: With group_of, the group that is shown, if the player is in one.
    required: [tier, group, size]
    properties:
      tier: *text
      group: *text
      size: {type: integer, description: The most players that it takes.}
      promote_to: {type: integer, description: "The last place that goes up, if any does."}
      demote_from: {type: integer, description: "The first place that goes down, if any does."}
  - &result
    rank: {type: integer, description: "In a league, within the group."}
    player: {type: [string, "null"], description: Null if they have since been hidden or erased.}
    score: *number
    tiebreak: *tiebreak
    name: *text
    meta: *meta
    prize: *text
    tier: *text
    group: *text
    outcome: *zone
  - &entry
    rank: {type: [integer, "null"], description: Null for an unranked player.}
    player: *text
    score: *number
    tiebreak: *tiebreak
    <<: *extras
    name: *text
    meta: *meta
  - &anError {type: object, required: [code, message], properties: {code: {$ref: "#/components/schemas/ErrorCode"}, message: *text}}
  - &changedBoards {type: array, items: {$ref: "#/components/schemas/BoardChange"}}
  - &standing {<<: [*entry, *summary], percentile: *number, league: *league, team: *team, segments: *texts, around: *entries}
  - &finalPeriods
    type: array
    description: After a strike or an edit, the final periods that were left as they were.
    items: {type: object, required: [window], properties: {window: *text, period: *text}}
  - &kept
    player: *text
    id: *text
    received: *time
    at: *time
    dated: {type: boolean, description: The caller gave at.}
    by: {type: string, enum: [key, token, server], description: "Who posted it. A quiz's points are the server's."}
    key: {type: string, description: "The name of the key, if it has one."}
    score: *number
    tiebreak: *tiebreak
    status: *status
    details: *details
    event: *text
    count: *whole
    segments: *texts
    team: {type: string, description: The team that it was scored for.}
    start: {type: number, description: The Elo rating from which a new player started.}
    match: *text
    import: *text
    fields: {type: object, additionalProperties: *text, description: What features keep with the score.}
    corrects: {type: object, required: [window], properties: {window: *text, period: *text, segment: *text}}
    leaves: {type: string, description: The segment that the player was taken out of.}
    struck: *flag
    edited: *flag
  - &row
    id: {type: string, description: "With a history of all, the score's id: the caller's, or a chosen one."}
    final: *finalPeriods
    <<: *extras
    player: *text
    score: *number
    tiebreak: *tiebreak
    rank: {type: [integer, "null"], description: "Null with no visible row, for an unranked player, or with rank=false."}
    duplicate: *duplicate
    settling: *settling
    league: *league
    team: *team
    previous:
      type: [object, "null"]
      description: With previous=true, the row just before the score, or null if there was none.
      required: [score, rank]
      properties: {score: *number, tiebreak: *tiebreak, rank: {type: [integer, "null"]}}
  - &spec
    prompt: {type: string, maxLength: 1000}
    choices: {type: array, items: *text, minItems: 2, maxItems: 26}
    answer: {type: integer, minimum: 0, description: "An index of choices. Players see it once the question is closed."}
    points: {type: number, minimum: 0}
    attempts: {type: integer, minimum: 1, maximum: 100}
    hosted: *flag
    seconds: &seconds {type: integer, minimum: 0, maximum: 3600, description: A hosted question's countdown.}
  - &question
    <<: *spec
    id: *text
    answers: {type: array, items: *whole, description: "The right choices, if a regrade or an import has made several right. answer is then the first."}
    state: {type: string, enum: [hidden, open, closing, closed]}
    opened_at: *time
    closes_at: *time
    closed_at: *time
    answered: *whole
    counts: {type: array, items: *whole}
    refused: {type: integer, description: "Answers whose score the board did not take at the close, or did not change in a regrade, if any."}
  - &answer
    question: *text
    choice: *whole
    attempts: *whole
    attempts_left: *whole
    answered_at: *time
    milliseconds: *whole
    correct: {type: boolean, description: Held back until a hosted question is closed.}
    points: *number
  - &keySpec
    name: *name
    boards: {type: array, items: *text, minItems: 1, maxItems: 100, description: "Names, or prefixes followed by *."}
    may: {type: array, minItems: 1, items: {type: string, enum: [read, post, moderate, tokens, manage]}}
  - &import
    key: {type: string, description: The scoped key that sent it.}
    id: *text
    finished: *flag
    rows: *whole
    done: *whole
    duplicates: *whole
    refused: *whole
    refusal: *text
    started_at: *time
    updated_at: *time
    filename: *text
    players: {type: integer, description: Different players in the file.}
    new_players: {type: integer, description: Those of them whom the board did not know.}
    tag: {type: string, description: "The import that its kept scores name, if that is not its id."}
    replaced: &struckImport
      type: object
      required: [id, struck]
      properties: {id: *text, struck: {type: integer, description: The rows that the import had counted.}}
    backup: {type: boolean, description: It restored an export of every score.}
  - &person {player: *text, name: *text}
  - &similar {type: array, items: {type: object, required: [player], properties: *person}, description: "Others whose name or id differs only in case, spacing, accents or word order."}
  - &skipped
    type: object
    description: The rows that were left out, and the first 20.
    required: [count, examples]
    properties: {count: *whole, examples: {type: array, items: {type: object, required: [line, reason], properties: {line: *whole, reason: *text}}}}
  - &decimalMark {name: decimal, in: query, schema: {type: string, enum: [point, comma]}}
  - &dateOrder {name: dates, in: query, schema: {type: string, enum: [dmy, mdy]}}
  - &encoding {name: encoding, in: query, schema: *text, description: "A name that browsers know, such as windows-1252. A byte-order mark outranks it."}
  - &ignore {name: ignore, in: query, schema: {type: array, items: *id, maxItems: 100}, description: Columns to leave out.}
  - &map {name: map, in: query, schema: {type: array, items: *text, maxItems: 200}, description: "The only columns to use, each as FIELD:HEADING or FIELD:#3."}
  - &sheet {name: sheet, in: query, schema: *text, description: "Of a workbook; the first that is not hidden by default."}
  - &fileBody {required: true, description: "A CSV file or an .xlsx workbook. The server tells which by its contents.", content: {application/octet-stream: {schema: {type: string, format: binary}}}}
  - &fileRefusal {description: "An error. If the caller can correct it, it has the file's columns and any choices.", content: {application/json: {schema: {$ref: "#/components/schemas/FileRefusal"}}}}

  - &inBoard {name: board, in: path, required: true, schema: *name}
  - &inPlayer {name: player, in: path, required: true, schema: *id}
  - &inID {name: id, in: path, required: true, schema: *id}
  - &joined {name: joined, in: query, schema: *flag, description: "Refuse with player_not_found, and store nothing, unless the player is in the lobby or has a stored name."}
  - &inList {name: list, in: path, required: true, schema: *name}
  - &inWebhook {name: webhook, in: path, required: true, schema: *name}
  - &inQuestion {name: question, in: path, required: true, schema: *name}

  - &window {name: window, in: query, schema: *name, description: The board's first by default.}
  - &period {name: period, in: query, schema: *text, description: "A period's label, or previous. The current one by default."}
  - &segment {name: segment, in: query, schema: *id, description: The whole board by default.}
  - &segments {name: segment, in: query, schema: {type: array, items: *id, maxItems: 8}, description: "A segment's own table or, if repeated, the players who are in all of them."}
  - &tag {name: tag, in: query, schema: {type: array, items: *id, maxItems: 8}, description: "Only the players in all of these segments, by their whole score."}
  - &of {name: of, in: query, schema: {type: string, enum: [players, teams]}, description: "With teams, each row is a team, and player is its id."}
  - &ofTeam {name: team, in: query, schema: *id, description: "Rank this team's members by what they scored for it."}
  - &friends {name: player, in: query, schema: {type: array, items: *id, maxItems: 1000}, description: "Only these players, with their ranks on the whole table."}
  - &unranked {name: unranked, in: query, schema: {type: boolean}, description: List only the players who took part and hold no rank.}
  - &minRank {name: min_rank, in: query, schema: {type: integer, minimum: 1}}
  - &maxRank {name: max_rank, in: query, schema: {type: integer, minimum: 1}}
  - &minScore {name: min_score, in: query, schema: *number}
  - &maxScore {name: max_score, in: query, schema: *number}
  - &offset {name: offset, in: query, schema: {type: integer, minimum: 0}}
  - &boards {name: boards, in: query, required: true, schema: {type: array, items: *text, maxItems: 100}, description: "Names of boards, or prefixes followed by *. Repeat it, or put commas between. Boards that are not the caller's are passed over."}
  - &after {name: after, in: query, schema: *text, description: The next of the page before.}
  - &limit {name: limit, in: query, schema: {type: integer, minimum: 1, maximum: 1000, default: 100}}
  - &struck {name: struck, in: query, schema: *flag, description: List struck scores too.}
  - &own {name: own, in: query, schema: *flag, description: "If a key and the player's token both used the id, choose the token's score."}
  - &fresh {name: fresh, in: query, schema: *flag, description: Reflect the writes of every node.}
  - &rank {name: rank, in: query, schema: {type: boolean, default: true}, description: Whether to work out the rank.}
  - &previous {name: previous, in: query, schema: *flag, description: Also give the player's row just before the score.}
  - &among {name: among, in: query, schema: *flag, description: Rank the players that player names among themselves.}
  - &groupOf {name: group_of, in: query, schema: *id, description: "Rank this player's league group among themselves. The window is then the league's, and limit is 100 by default."}
  - &token {name: token, in: query, schema: *text, description: "A token, as a browser's socket has no headers. Never a key."}
  - &delta {name: delta, in: query, schema: *flag, description: "After the first frame, send only what changed."}
  - &heartbeat {name: heartbeat, in: query, schema: *flag, description: Send a heartbeat frame every 5 s.}

  - &error {$ref: "#/components/responses/Error"}
  - &done {"204": {description: Done.}, default: *error}
  - &socket
    "101":
      description: A WebSocket, on which each message is a Frame.
      content: {application/json: {schema: {$ref: "#/components/schemas/Frame"}}}
    default: *error
  - &healthy
    "200":
      description: The answer is yes.
      content: {application/json: {schema: {type: object, required: [status], properties: {status: {type: string, const: ok}}}}}
    default: *error
  - &settingsBody {application/json: {schema: {$ref: "#/components/schemas/Board"}}}
  - &questionBody {application/json: {schema: {$ref: "#/components/schemas/Question"}}}
  - &aMember {"200": {description: "The player, under the name that the board shows.", content: {application/json: {schema: {type: object, required: [player], properties: {player: *text, name: *text}}}}}, default: *error}
  - &addition
    description: What was added. A question with the prompt, choices and answer of another is a duplicate, and is left out.
    content:
      application/json:
        schema:
          type: object
          required: [added, duplicates]
          properties: {added: *whole, duplicates: *whole, questions: {type: array, items: {$ref: "#/components/schemas/Question"}, description: Only in a preview.}}
  - &aQuestion {"200": {description: The question., content: *questionBody}, default: *error}
  - &aRow {"200": {description: "The row, in the default window.", content: {application/json: {schema: {$ref: "#/components/schemas/Row"}}}}, default: *error}
  - &aPage {"200": {description: The rows., content: {application/json: {schema: {$ref: "#/components/schemas/Page"}}}}, default: *error}
  - &aList {"200": {description: The list as it now is., content: {application/json: {schema: {$ref: "#/components/schemas/List"}}}}, default: *error}
  - &eventType {type: string, enum: [period.final, rank.changed]}
  - &webhookBody {application/json: {schema: {$ref: "#/components/schemas/Webhook"}}}
  - &aToken {"200": {description: The token., content: {application/json: {schema: {$ref: "#/components/schemas/Token"}}}}, default: *error}

paths:
  /healthz:
    get: {operationId: getHealth, tags: [server], summary: Ask whether the node is running, security: *anyone, responses: *healthy}
  /readyz:
    get: {operationId: getReadiness, tags: [server], summary: Ask whether the node is taking new requests, security: *anyone, responses: *healthy}
  /metrics:
    get:
      operationId: getMetrics
      tags: [server]
      summary: Scrape the node, for Prometheus
      security: *admin
      responses: {"200": {description: The metrics., content: {text/plain: {schema: *text}}}, default: *error}
  /v1/rejects:
    get:
      operationId: listRejects
      tags: [server]
      summary: List the messages from queues that were refused
      description: The newest 1,000 are kept, from all queues and nodes.
      security: *admin
      parameters: [*after, {name: limit, in: query, schema: {type: integer, minimum: 1, maximum: 1000, default: 1000}}]
      responses:
        "200":
          description: Newest first.
          content:
            application/json:
              schema:
                type: object
                required: [rejects]
                properties:
                  rejects:
                    type: array
                    items:
                      type: object
                      required: [at, queue, partition, board, player, code, reason]
                      properties:
                        at: *time
                        queue: {type: string, description: "The queue's name, such as redis:scores."}
                        partition: *whole
                        position: {type: string, description: "The entry's id, or the record's offset. Absent with messages_lost."}
                        board: {type: [string, "null"], description: Null if the message names none clearly.}
                        player: {type: [string, "null"], description: "Null if the message names none clearly, or if they were erased."}
                        code: {type: string, description: "An error's code, or messages_lost for messages that were deleted before they were read."}
                        reason: *text
                        message: {type: string, description: The first 1 KiB. Absent after an erase.}
                        truncated: {type: boolean, description: The message was longer.}
                  next: *next
        default: *error
  /openapi.json:
    get:
      operationId: getOpenAPI
      tags: [server]
      summary: Get this document
      security: *anyone
      responses: {"200": {description: The document., content: {application/json: {schema: {type: object, additionalProperties: true}}}}, default: *error}
  /v1/server:
    get:
      operationId: getServer
      tags: [server]
      summary: Get the server's time, public address and retry window
      security: *anyone
      responses:
        "200":
          description: With loopback, the address works on the server's machine only.
          content:
            application/json:
              schema:
                type: object
                required: [public_url, loopback, time, retry_window_ms]
                properties:
                  public_url: *text
                  loopback: *flag
                  time: *time
                  retry_window_ms: {type: integer, description: "How long, at least, a score's id is remembered."}
        default: *error

  /v1/tokens:
    post:
      operationId: createToken
      tags: [access]
      summary: Make a token, for a reader or a player
      security: *writer
      requestBody:
        required: true
        content:
          application/json:
            schema:
              type: object
              required: [boards]
              properties:
                boards: {type: array, items: *text, minItems: 1, maxItems: 100, description: "Names, or prefixes followed by *."}
                segments: {type: array, items: *givenID, maxItems: 8, description: Added to each score that the token posts.}
                player: *givenID
                name: *shownName
                team: *givenID
                ttl: *duration
      responses: *aToken
  /v1/keys:
    post:
      operationId: createKey
      tags: [access]
      summary: Make a scoped key
      security: *admin
      requestBody: {required: true, content: {application/json: {schema: {type: object, required: [name, boards, may], properties: *keySpec}}}}
      responses:
        "201": {description: Only this reply has the key itself., content: {application/json: {schema: {$ref: "#/components/schemas/Key"}}}}
        default: *error
    get:
      operationId: listKeys
      tags: [access]
      summary: List the scoped keys
      security: *admin
      responses:
        "200":
          description: By name.
          content: {application/json: {schema: {type: object, required: [keys], properties: {keys: {type: array, items: {$ref: "#/components/schemas/Key"}}}}}}
        default: *error
  /v1/keys/{name}:
    parameters: [{name: name, in: path, required: true, schema: *name}]
    delete: {operationId: withdrawKey, tags: [access], summary: "Withdraw a scoped key, with its tokens", security: *admin, responses: *done}
  /v1/audit:
    get:
      operationId: getAudit
      tags: [access]
      summary: Read the audit log
      security: *admin
      parameters: [{name: board, in: query, schema: *name, description: "Only this board's entries. It may have been deleted."}, *after, *limit]
      responses:
        "200":
          description: The changes of the last 90 days, newest first.
          content: {application/json: {schema: {type: object, required: [entries], properties: {entries: {type: array, items: {$ref: "#/components/schemas/AuditEntry"}}, next: *next}}}}
        default: *error
  /v1/keys/rotate:
    post: {operationId: rotateKeys, tags: [access], summary: Replace the generated secrets and withdraw every scoped key, security: *admin, responses: *done}
  /v1/boards/{board}/guests:
    parameters: [*inBoard]
    post:
      operationId: joinAsGuest
      tags: [access]
      summary: Join a board that takes guests
      security: *anyone
      requestBody: {required: true, content: {application/json: {schema: {type: object, required: [name], properties: {name: {<<: *shownName, description: "Needs a visible character, and may hold no bidi control or line separator."}}}}}}
      responses: *aToken

  /v1/boards:
    get:
      operationId: listBoards
      tags: [boards]
      summary: List the boards that the caller may read
      security: *reader
      parameters: [*after, *limit]
      responses:
        "200":
          description: The boards, by name.
          content: {application/json: {schema: {type: object, required: [boards], properties: {boards: {type: array, items: {$ref: "#/components/schemas/Board"}}, next: *next}}}}
        default: *error
  /v1/boards/{board}:
    parameters: [*inBoard]
    get:
      operationId: getBoard
      tags: [boards]
      summary: Get a board's settings
      security: *reader
      responses:
        "200":
          description: The settings.
          headers: &etag {ETag: {description: "Changes when the settings do. Send it back as If-Match.", schema: *text}}
          content: *settingsBody
        default: *error
    put:
      operationId: putBoard
      tags: [boards]
      summary: Make or update a board
      description: Settings left out stay as they are. Once it has scores, a change to how they count is a 409.
      security: *admin
      parameters:
        - {name: If-Match, in: header, schema: *text, description: "An ETag, or * for any. It is a 412 if the board has another, or does not exist."}
        - {name: If-None-Match, in: header, schema: *text, description: "With *, it is a 412 if the board exists."}
      requestBody: {content: {application/json: {schema: {$ref: "#/components/schemas/Settings"}}}}
      responses:
        "200": {description: Updated., headers: *etag, content: *settingsBody}
        "201": {description: Made., headers: *etag, content: *settingsBody}
        default: *error
    delete: {operationId: deleteBoard, tags: [boards], summary: Delete a board, security: *admin, responses: *done}
  /v1/boards/{board}/windows/{window}:
    parameters: [*inBoard, {name: window, in: path, required: true, schema: *name}]
    delete: {operationId: deleteWindow, tags: [boards], summary: Delete a window with its scores, security: *admin, responses: *done}

  /v1/boards/{board}/scores:
    parameters: [*inBoard]
    get:
      operationId: listScores
      tags: [scores]
      summary: List the scores of a board with a history of all
      security: *writer
      parameters: [*after, *limit, *struck]
      responses:
        "200":
          description: Newest received first, with corrections and removals from segments.
          content: {application/json: {schema: {type: object, required: [scores], properties: {scores: {type: array, items: {$ref: "#/components/schemas/KeptScore"}}, next: *next}}}}
        default: *error
    post:
      operationId: postScore
      tags: [scores]
      summary: Post a score
      description: After a 503 or a broken connection it may or may not have counted. Send it again with the same id.
      security: *player
      parameters: [*rank, *previous]
      requestBody: {required: true, content: {application/json: {schema: {$ref: "#/components/schemas/Score"}}}}
      responses: *aRow
    delete: {operationId: resetBoard, tags: [scores], summary: Remove every player and keep the settings, security: *admin, responses: *done}
  /v1/boards/{board}/scores/batch:
    parameters: [*inBoard]
    post:
      operationId: postScores
      tags: [scores]
      summary: Post scores, each of which succeeds or fails alone
      security: *player
      parameters: [*rank, *previous]
      requestBody:
        required: true
        content: {application/json: {schema: {type: object, required: [scores], properties: {scores: {type: array, maxItems: 1000, items: {$ref: "#/components/schemas/Score"}}}}}}
      responses: &aBatch
        "200":
          description: A result for each, in order.
          content:
            application/json:
              schema:
                type: object
                required: [results, failed]
                properties:
                  results: {type: array, items: {oneOf: [{$ref: "#/components/schemas/Row"}, {$ref: "#/components/schemas/Failure"}]}}
                  failed: *whole
        default: *error

  /v1/scores:
    post:
      operationId: postScoresAcross
      tags: [scores]
      summary: Post scores to many boards, each of which succeeds or fails alone
      security: *player
      parameters: [*rank, *previous]
      requestBody:
        required: true
        content: {application/json: {schema: {type: object, required: [scores], properties: {scores: {type: array, maxItems: 1000, items: {$ref: "#/components/schemas/BoardScore"}}}}}}
      responses: *aBatch

  /v1/boards/{board}/matches:
    parameters: [*inBoard]
    post:
      operationId: postMatch
      tags: [scores]
      summary: Count several players' scores together, or none of them
      description: The board must have one shard.
      security: *writer
      requestBody:
        required: true
        content:
          application/json:
            schema:
              type: object
              required: [players]
              properties:
                id: {oneOf: [*id, *whole], description: "An idempotency key, which makes a retry safe."}
                at: *time
                players:
                  type: array
                  minItems: 2
                  maxItems: 100
                  items:
                    type: object
                    description: It has a place, a score or an event.
                    required: [player]
                    properties:
                      player: *givenID
                      place: {type: integer, minimum: 1, description: "Equal places are a draw. The board needs places or elo."}
                      score: *givenScore
                      event: *text
                      count: *whole
                      name: *shownName
                      meta: *meta
                      tiebreak: *tiebreak
                      segments: {type: array, items: *givenID, maxItems: 8}
                      team: *givenID
      responses: &aMatch
        "200":
          description: Each player's row afterwards, in the match's order.
          content:
            application/json:
              schema:
                type: object
                required: [results]
                properties:
                  results: {type: array, items: {$ref: "#/components/schemas/Row"}}
                  duplicate: {type: boolean, description: The match had already counted.}
                  id: {type: string, description: "With a history of all, the caller's id or a chosen one."}
                  final: *finalPeriods
        default: *error
  /v1/boards/{board}/matches/{id}:
    parameters: [*inBoard, *inID]
    delete: {operationId: strikeMatch, tags: [scores], summary: Strike all the scores of a match, security: *writer, responses: *aMatch}

  /v1/boards/{board}/entries:
    parameters: [*inBoard]
    get:
      operationId: getEntries
      tags: [standings]
      summary: Read a page of the standings
      description: A search by near, near_player or box needs a key, and ranks the players in the area among themselves.
      security: *reader
      parameters: [
        *window, *period, *segments, *tag, *friends, *minRank, *maxRank, *minScore, *maxScore, *among, *unranked, *offset, *after, *fresh, *groupOf, *of, *ofTeam,
        {name: limit, in: query, schema: {type: integer, minimum: 1, maximum: 1000}, description: "10 by default, or as many as player names."},
        {name: near, in: query, schema: *text, description: "LAT,LON"},
        {name: near_player, in: query, schema: *id},
        {name: radius_km, in: query, schema: *number},
        {name: box, in: query, schema: *text, description: "SOUTH,WEST,NORTH,EAST"}]
      responses: *aPage
  /v1/boards/{board}/live:
    parameters: [*inBoard]
    get:
      operationId: watchEntries
      tags: [standings]
      summary: Watch a page over a WebSocket
      description: >-
        The socket is one-way. It closes with 1012 or 1013 (reconnect after a random delay), 4401 (get a new token),
        4404 (the board was deleted) or 4400 (its window or period is gone).
      security: *reader
      parameters: [
        *window, *period, *segment, *minRank, *maxRank, *minScore, *maxScore, *among, *unranked, *offset, *after, *fresh, *groupOf, *of, *ofTeam, *token, *delta, *heartbeat,
        {name: player, in: query, schema: {type: array, items: *id, maxItems: 100}, description: Only these players.},
        {name: limit, in: query, schema: {type: integer, minimum: 1, maximum: 100}},
        {name: me, in: query, schema: *id, description: Also send this player's rank and score.},
        {name: around, in: query, schema: {type: integer, minimum: 0, maximum: 10}, description: "With me, add so many rows on each side."},
        {name: settings, in: query, schema: *flag, description: "Also send the board's settings, first and at each change."},
        {name: segments, in: query, schema: *flag, description: "Also send the segments of the window and period, and each change to them."},
        {name: count_unranked, in: query, schema: *flag, description: "Also send how many players are unranked in the table, and each change to that."},
        {name: gap, in: query, schema: *flag, description: "With me, add the score of the next place up."}]
      responses: *socket
  /v1/boards/{board}/periods:
    parameters: [*inBoard]
    get:
      operationId: listPeriods
      tags: [standings]
      summary: List a window's periods
      security: *reader
      parameters: [*window, *after, *limit]
      responses:
        "200":
          description: The periods, newest first.
          content:
            application/json:
              schema:
                type: object
                required: [periods]
                properties:
                  periods:
                    type: array
                    items: {type: object, required: [period, starts_at, ends_at, total], properties: {period: *text, starts_at: *time, ends_at: *time, total: *whole, final: *flag}}
                  next: *next
                  settling: *settling
        default: *error
  /v1/boards/{board}/results:
    parameters: [*inBoard]
    get:
      operationId: getFinalResults
      tags: [results]
      summary: Read the results of a final period
      description: They have ranks 1 to 100, every prize winner and every member of a league. It is a 404 until all are recorded.
      security: *reader
      parameters: [*window, *period, *of, *after, *limit]
      responses:
        "200": &finalResults {description: A page of the results., content: &finalContent {application/json: {schema: {$ref: "#/components/schemas/FinalResults"}}}}
        default: *error
    post:
      operationId: makePeriodFinal
      tags: [results]
      summary: Make a period that has ended final, or end an all-time window of a board that has closed
      security: *admin
      parameters: [*window, *period]
      responses:
        "200": *finalResults
        "202": {description: "The period is final, and its results are still being recorded.", content: *finalContent}
        default: *error
  /v1/boards/{board}/players/{player}/results:
    parameters: [*inBoard, *inPlayer]
    get:
      operationId: listPlayerResults
      tags: [results]
      summary: List a player's results, newest first
      security: *reader
      parameters:
        - {name: window, in: query, schema: *name, description: Only this window's results.}
        - {name: period, in: query, schema: *text, description: "Only this period's: a label, or previous."}
        - {name: unclaimed, in: query, schema: *flag, description: Only the prizes that have not been claimed.}
        - *after
        - *limit
      responses:
        "200":
          description: A page, which may be short and still have a next.
          content:
            application/json:
              schema: {type: object, required: [results], properties: {results: {type: array, items: {$ref: "#/components/schemas/PlayerResult"}}, next: *next}}
        default: *error
  /v1/boards/{board}/players/{player}/claims:
    parameters: [*inBoard, *inPlayer]
    post:
      operationId: claimPrize
      tags: [results]
      summary: Claim a prize, once
      description: A claim with another id than the first is a 409.
      security: *player
      requestBody:
        required: true
        content: {application/json: {schema: {type: object, required: [id], properties: {window: *name, period: *text, id: *givenID}}}}
      responses:
        "200": {description: The result that won the prize., content: {application/json: {schema: {$ref: "#/components/schemas/PlayerResult"}}}}
        default: *error
  /v1/boards/{board}/segments:
    parameters: [*inBoard]
    get:
      operationId: listSegments
      tags: [standings]
      summary: List the segments that have players
      security: *reader
      parameters: [*window, *period, *after, *limit]
      responses:
        "200":
          description: The segments, by name.
          content:
            application/json:
              schema:
                type: object
                required: [segments]
                properties:
                  segments: {type: array, items: {type: object, required: [segment, total], properties: {segment: *text, total: *whole}}}
                  next: *next
                  settling: *settling
        default: *error
  /v1/boards/{board}/draw:
    parameters: [*inBoard]
    get:
      operationId: draw
      tags: [standings]
      summary: Pick rows at random
      security: *reader
      parameters: [
        *window, *period, *segments, *tag, *friends, *minRank, *maxRank, *minScore, *maxScore,
        {name: count, in: query, schema: {type: integer, minimum: 1, maximum: 1000, default: 1}},
        {name: repeats, in: query, schema: *flag, description: A row may be drawn more than once.},
        {name: seed, in: query, schema: *text, description: The same seed draws the same rows from the same standings.}]
      responses:
        "200":
          description: The rows in the order drawn, and in pool how many could have been.
          content: {application/json: {schema: {type: object, required: [total, pool, entries], properties: {<<: *summary, pool: *whole, entries: *entries}}}}
        default: *error
  /v1/boards/{board}/distribution:
    parameters: [*inBoard]
    get:
      operationId: getDistribution
      tags: [standings]
      summary: Get a histogram of scores
      security: *reader
      parameters: [*window, *period, *segment, {name: buckets, in: query, schema: {type: integer, minimum: 2, maximum: 100, default: 20}}]
      responses:
        "200":
          description: A bucket includes its from, and not its to.
          content:
            application/json:
              schema:
                type: object
                required: [total, buckets]
                properties:
                  <<: *summary
                  buckets: {type: array, items: {type: object, required: [from, to, players], properties: {from: *number, to: *number, players: *whole}}}
        default: *error
  /v1/boards/{board}/activity:
    parameters: [*inBoard]
    get:
      operationId: getActivity
      tags: [standings]
      summary: Count the players in each of some periods, in all of them, and in any
      security: *reader
      parameters: [*window, {name: from, in: query, schema: *text}, {name: to, in: query, schema: *text}]
      responses:
        "200":
          description: While it is settling, in_all and in_any are null.
          content:
            application/json:
              schema:
                type: object
                required: [periods, in_all, in_any]
                properties:
                  periods: {type: array, items: {type: object, required: [period, players], properties: {period: *text, players: *whole}}}
                  in_all: {type: [integer, "null"]}
                  in_any: {type: [integer, "null"]}
                  settling: *settling
                  stale: *stale
        default: *error

  /v1/boards/{board}/hidden:
    parameters: [*inBoard]
    get:
      operationId: listHidden
      tags: [players]
      summary: List the hidden players
      security: *writer
      parameters: [*after, *limit]
      responses:
        "200":
          description: By id.
          content:
            application/json:
              schema:
                type: object
                required: [total, players]
                properties:
                  total: *whole
                  players: {type: array, items: {type: object, required: [player], properties: {player: *text, name: *text, meta: *meta}}}
                  next: *next
        default: *error
  /v1/boards/{board}/players:
    parameters: [*inBoard]
    get:
      operationId: listPlayers
      tags: [players]
      summary: Find players by name, or list them all
      description: >-
        With name, a reader gets the matching players who have a visible row in the table, ranked or not, and a key also gets the others.
        Without it, a key gets every player of whom the board holds anything.
      security: *reader
      parameters: [
        *window, *period, *segment, *after,
        {name: name, in: query, schema: *text, description: "The start of a word of the name, or of the id if there is no name. Case and accents do not count."},
        {name: limit, in: query, schema: {type: integer, minimum: 1, maximum: 1000}, description: "20 by default with name, and otherwise 100."}]
      responses:
        "200":
          description: With name, in order of name. Otherwise in no order, and a page may be short or empty; only the last has no `next`.
          content:
            application/json:
              schema:
                type: object
                required: [entries]
                properties:
                  entries:
                    type: array
                    items:
                      type: object
                      required: [player]
                      properties:
                        <<: *row
                        name: *text
                        meta: *meta
                        hidden: *flag
                  partial: {type: boolean, description: Too many names match for all to be considered.}
                  settling: *settling
                  next: *next
        default: *error
  /v1/boards/{board}/players/{player}:
    parameters: [*inBoard, *inPlayer]
    get:
      operationId: getPlayer
      tags: [players]
      summary: Get a player's rank, and the rows around them
      security: *reader
      parameters: [*window, *period, *segment, *fresh, {name: around, in: query, schema: {type: integer, minimum: 0, maximum: 500}, description: Rows on each side.}]
      responses: {"200": {description: Where they stand., content: {application/json: {schema: {$ref: "#/components/schemas/Standing"}}}}, default: *error}
    patch:
      operationId: patchPlayer
      tags: [players]
      summary: Rename, describe, hide or locate a player
      description: A name or meta that is set here is locked against scores, answers and imports. null releases it.
      security: *writer
      requestBody:
        required: true
        content:
          application/json:
            schema:
              type: object
              properties:
                name: {oneOf: [*shownName, {type: "null"}]}
                meta: {oneOf: [*meta, {type: "null"}]}
                hidden: *flag
                team: {oneOf: [*givenID, {type: "null"}]}
                location: {oneOf: [{$ref: "#/components/schemas/Location"}, {type: "null"}]}
      responses:
        "200":
          description: The player.
          content: {application/json: {schema: {type: object, required: [player, hidden, segments], properties: {player: *text, name: *text, meta: *meta, hidden: *flag, segments: *texts, team: *team}}}}
        default: *error
    delete: {operationId: erasePlayer, tags: [players], summary: "Erase a player, or take them out of one segment", security: *writer, parameters: [*segment], responses: *done}
  /v1/players/{player}:
    parameters: [*inPlayer, *boards, *after]
    get:
      operationId: getPlayerAcross
      tags: [players]
      summary: Get a player's rank on each board where they have a row
      description: A call about a player covers up to 1,000 boards, in order of name, and then gives next.
      security: *reader
      parameters: [*window, *segment]
      responses:
        "200":
          description: Where they stand.
          content:
            application/json:
              schema:
                type: object
                required: [boards]
                properties: {boards: {type: array, items: {type: object, required: [board, rank, score, total], properties: {<<: *standing, board: *name}}}, next: *next}
        default: *error
    patch:
      operationId: patchPlayerAcross
      tags: [players]
      summary: Rename, describe or hide a player on each board that knows them
      security: *writer
      requestBody:
        required: true
        content: {application/json: {schema: {type: object, properties: {name: {oneOf: [*shownName, {type: "null"}]}, meta: {oneOf: [*meta, {type: "null"}]}, hidden: *flag}}}}
      responses: &boardsChanged
        "200": {description: The boards that were changed., content: {application/json: {schema: {type: object, required: [boards], properties: {boards: *changedBoards, next: *next}}}}}
        default:
          description: An error. If the call failed on only some boards, it also lists those that were changed and those that failed. It is safe to repeat.
          content:
            application/json:
              schema:
                type: object
                required: [error]
                properties:
                  error: *anError
                  boards: *changedBoards
                  failed: {type: array, items: {type: object, required: [board, error], properties: {board: *name, error: *anError}}}
    delete:
      operationId: erasePlayerAcross
      tags: [players]
      summary: Erase a player from many boards
      security: *writer
      parameters: [{name: block, in: query, schema: *flag, description: "Also make each board refuse their later scores, whether or not it knows them."}]
      responses: *boardsChanged
  /v1/players/{player}/block:
    parameters: [*inPlayer, *boards, *after]
    delete: {operationId: unblockPlayer, tags: [players], summary: Let a blocked player score again, security: *writer, responses: *boardsChanged}
  /v1/players/{player}/export:
    parameters: [*inPlayer, *boards, *after]
    get:
      operationId: exportPlayer
      tags: [players]
      summary: Export everything that many boards store about a player
      security: *writer
      responses:
        "200":
          description: Each board that stores anything. A page ends early once it has 16 MiB.
          content: {application/json: {schema: {type: object, required: [player, boards], properties: {player: *text, boards: {type: array, items: {$ref: "#/components/schemas/PlayerExport"}}, next: *next}}}}
        default: *error
  /v1/boards/{board}/players/{player}/score:
    parameters: [*inBoard, *inPlayer]
    put:
      operationId: correctScore
      tags: [players]
      summary: Correct one row
      description: >-
        In a sliding window the score expires with the newest that it replaces, and in a decaying one it decays from the call.
        A sum is refused: correct its source.
      security: *writer
      parameters: [*window, *period, *segment]
      requestBody: {required: true, content: {application/json: {schema: {type: object, required: [score], properties: {score: *givenScore, tiebreak: *tiebreak}}}}}
      responses: *done
  /v1/boards/{board}/players/{player}/scores/{id}:
    parameters: [*inBoard, *inPlayer, *inID]
    put:
      operationId: putScore
      tags: [scores]
      summary: Edit a kept score, or post it if the id is new
      description: It replaces the score with this id, struck or not. The score's at stays unless it is given.
      security: *writer
      parameters: [*own]
      requestBody: {required: true, content: {application/json: {schema: {$ref: "#/components/schemas/Score"}}}}
      responses: *aRow
    delete:
      operationId: strikeScore
      tags: [scores]
      summary: Strike a kept score
      description: Every table that is not final is then as if it had never been posted. A retry of the score stays a duplicate.
      security: *writer
      parameters: [*own]
      responses: *aRow
  /v1/boards/{board}/players/{player}/history:
    parameters: [*inBoard, *inPlayer]
    get:
      operationId: getHistory
      tags: [players]
      summary: List a player's scores and corrections
      security: *player
      parameters: [*after, *limit, *struck]
      responses:
        "200":
          description: Newest first.
          content: {application/json: {schema: {type: object, required: [history], properties: {history: {type: array, items: {$ref: "#/components/schemas/PastScore"}}, next: *next}}}}
        default: *error
  /v1/boards/{board}/players/{player}/location:
    parameters: [*inBoard, *inPlayer]
    get:
      operationId: getLocation
      tags: [players]
      summary: Get a player's location
      security: *writer
      responses: {"200": {description: The location., content: {application/json: {schema: {$ref: "#/components/schemas/Location"}}}}, default: *error}

  /v1/boards/{board}/players/{player}/votes:
    parameters: [*inBoard, *inPlayer]
    get:
      operationId: listVoters
      tags: [votes]
      summary: List the votes for a player
      security: *writer
      parameters: [*after, *limit]
      responses:
        "200":
          description: Newest first.
          content: {application/json: {schema: {type: object, required: [total, voters], properties: {total: *whole, voters: {type: array, items: {$ref: "#/components/schemas/Ballot"}}, next: *next}}}}
        default: *error
  /v1/boards/{board}/players/{player}/votes/{voter}:
    parameters: [*inBoard, *inPlayer, {name: voter, in: path, required: true, schema: *id}]
    put: {operationId: castVote, tags: [votes], summary: Vote for a player, description: Only a key's vote may add a player to the board., security: *player, parameters: [*rank], responses: *aRow}
    delete: {operationId: takeBackVote, tags: [votes], summary: Take a vote back, security: *player, parameters: [*rank], responses: *aRow}
    get:
      operationId: getVote
      tags: [votes]
      summary: Ask whether a vote stands
      security: *player
      responses: {"200": {description: The answer., content: {application/json: {schema: {$ref: "#/components/schemas/Ballot"}}}}, default: *error}

  /v1/boards/{board}/feed:
    parameters: [*inBoard]
    get:
      operationId: getFeed
      tags: [feed]
      summary: Read a board's events
      description: Events are kept for 7 days, and only the newest 100,000 of rank.changed.
      security: *writer
      parameters: [*after, *limit]
      responses:
        "200":
          description: Oldest first.
          content:
            application/json:
              schema:
                type: object
                required: [events, next]
                properties:
                  events: {type: array, items: {$ref: "#/components/schemas/Event"}}
                  missed: {type: integer, description: "Events between after and next that were dropped before this read, if any."}
                  next: {type: string, description: "Always present: pass it as after."}
        default: *error
  /v1/boards/{board}/webhooks:
    parameters: [*inBoard]
    get:
      operationId: listWebhooks
      tags: [feed]
      summary: List a board's webhooks
      security: *admin
      responses:
        "200":
          description: By name.
          content: {application/json: {schema: {type: object, required: [webhooks], properties: {webhooks: {type: array, items: {$ref: "#/components/schemas/Webhook"}}}}}}
        default: *error
  /v1/boards/{board}/webhooks/{webhook}:
    parameters: [*inBoard, *inWebhook]
    put:
      operationId: putWebhook
      tags: [feed]
      summary: Make or change a webhook
      description: Each delivery is a POST of one Event, signed as Standard Webhooks describes. It also has missed, if events were lost before it.
      security: *admin
      requestBody:
        required: true
        content:
          application/json:
            schema:
              type: object
              required: [url]
              properties:
                url: {type: string, maxLength: 2000}
                types: {type: array, minItems: 1, items: *eventType, description: All of them by default.}
                new_secret: {type: boolean, description: Replace the secret.}
      responses:
        "200": {description: "Changed. It keeps its backlog, and is tried again at once.", content: *webhookBody}
        "201": {description: "Made. It gets the events from now on.", content: *webhookBody}
        default: *error
    get:
      operationId: getWebhook
      tags: [feed]
      summary: Read a webhook's backlog and last error
      security: *admin
      responses: {"200": {description: The webhook., content: *webhookBody}, default: *error}
    delete: {operationId: deleteWebhook, tags: [feed], summary: Remove a webhook with its backlog, security: *admin, responses: *done}
  /v1/boards/{board}/webhooks/{webhook}/test:
    parameters: [*inBoard, *inWebhook]
    post:
      operationId: testWebhook
      tags: [feed]
      summary: Send a webhook a sample of type webhook.test
      security: *admin
      responses:
        "200":
          description: How the receiver answered.
          content: {application/json: {schema: {type: object, required: [delivered], properties: {delivered: *flag, status: *whole, error: *text}}}}
        default: *error

  /v1/boards/{board}/players/{player}/lists:
    parameters: [*inBoard, *inPlayer]
    get:
      operationId: listLists
      tags: [lists]
      summary: List a player's lists
      security: *player
      responses:
        "200":
          description: Their names and sizes.
          content: {application/json: {schema: {type: object, required: [lists], properties: {lists: {type: array, items: {type: object, required: [list, total], properties: {list: *text, total: *whole}}}}}}}
        default: *error
  /v1/boards/{board}/players/{player}/lists/{list}:
    parameters: [*inBoard, *inPlayer, *inList]
    get: {operationId: getList, tags: [lists], summary: "Read a list, in which player is the item and score its count", security: *player, responses: *aPage}
    post:
      operationId: addToList
      tags: [lists]
      summary: Change an item's count
      security: *player
      requestBody:
        required: true
        content: {application/json: {schema: {type: object, required: [item], properties: {item: *givenID, add: *whole, keep: {type: integer, maximum: 100}, id: *givenID}}}}
      responses: *aList
    delete:
      operationId: clearList
      tags: [lists]
      summary: Remove an item, or the whole list
      security: *player
      parameters: [{name: item, in: query, schema: *id}, {name: id, in: query, schema: *id, description: Makes a retry safe.}]
      responses: *aList
  /v1/boards/{board}/players/{player}/lists/{list}/live:
    parameters: [*inBoard, *inPlayer, *inList]
    get: {operationId: watchList, tags: [lists], summary: Watch a list over a WebSocket, security: *player, parameters: [*token, *delta, *heartbeat], responses: *socket}

  /v1/boards/{board}/questions:
    parameters: [*inBoard]
    get:
      operationId: listQuestions
      tags: [quiz]
      summary: List the questions, with their answers
      security: *admin
      responses:
        "200":
          description: In order.
          content: {application/json: {schema: {type: object, required: [questions], properties: {questions: {type: array, items: {$ref: "#/components/schemas/Question"}}}}}}
        default: *error
  /v1/boards/{board}/questions/{question}:
    parameters: [*inBoard, *inQuestion]
    get:
      operationId: getQuestion
      tags: [quiz]
      summary: See a question
      description: A self-paced one needs a player's token or a key, and seeing it starts the player's clock.
      security: *reader
      parameters: [{name: player, in: query, schema: *id, description: "With a key, the player to see it as."}, *joined]
      responses: *aQuestion
    put:
      operationId: putQuestion
      tags: [quiz]
      summary: Write or replace a question
      security: *admin
      requestBody: {required: true, content: {application/json: {schema: {type: object, required: [prompt, choices, answer], properties: *spec}}}}
      responses: {"200": {description: Replaced., content: *questionBody}, "201": {description: Written., content: *questionBody}, default: *error}
    delete: {operationId: deleteQuestion, tags: [quiz], summary: Delete a question and its answers, security: *admin, responses: *done}
  /v1/boards/{board}/questions/{question}/open:
    parameters: [*inBoard, *inQuestion]
    post:
      operationId: openQuestion
      tags: [quiz]
      summary: Open a hosted question
      security: *admin
      requestBody: {content: {application/json: {schema: {type: object, properties: {seconds: *seconds}}}}}
      responses: *aQuestion
  /v1/boards/{board}/questions/{question}/close:
    parameters: [*inBoard, *inQuestion]
    post: {operationId: closeQuestion, tags: [quiz], summary: Close a hosted question and award its points, security: *admin, responses: *aQuestion}
  /v1/boards/{board}/questions/{question}/regrade:
    parameters: [*inBoard, *inQuestion]
    post:
      operationId: regradeQuestion
      tags: [quiz]
      summary: Change a closed question's right answers and move its points
      description: Send either answer or answers. Each is an index of choices.
      security: *admin
      requestBody: {required: true, content: {application/json: {schema: {type: object, properties: {answer: *whole, answers: {type: array, items: *whole, minItems: 1}}}}}}
      responses: *aQuestion
  /v1/boards/{board}/questions/{question}/results:
    parameters: [*inBoard, *inQuestion]
    get: {operationId: getResults, tags: [quiz], summary: Get a question with its counts so far, security: *admin, responses: *aQuestion}
  /v1/boards/{board}/questions/{question}/answers:
    parameters: [*inBoard, *inQuestion]
    post:
      operationId: postAnswer
      tags: [quiz]
      summary: Answer a question
      security: *player
      parameters: [*joined]
      requestBody:
        required: true
        content:
          application/json:
            schema:
              type: object
              required: [choice]
              properties:
                choice: *whole
                attempt: {type: integer, minimum: 1, maximum: 100, description: "Which of the player's attempts this is. Sending it again uses no other."}
                player: *givenID
                name: *shownName
      responses:
        "200":
          description: The answer and, for a self-paced question, the player's row.
          content: {application/json: {schema: {type: object, required: [question, choice, attempts, attempts_left], properties: {<<: [*answer, *row]}}}}
        default: *error
  /v1/boards/{board}/players/{player}/answers:
    parameters: [*inBoard, *inPlayer]
    get:
      operationId: listAnswers
      tags: [quiz]
      summary: List a player's answers
      security: *player
      parameters: [{name: questions, in: query, schema: *flag, description: Also give the question of each answer.}]
      responses:
        "200":
          description: The answers, and in unfinished the self-paced questions that they can still answer.
          content: {application/json: {schema: {type: object, required: [answers], properties: {answers: {type: array, items: {$ref: "#/components/schemas/Answer"}}, unfinished: *texts, questions: {type: array, items: {$ref: "#/components/schemas/Question"}}}}}}
        default: *error
  /v1/boards/{board}/quiz/import:
    parameters: [*inBoard]
    post:
      operationId: importQuestions
      tags: [quiz]
      summary: Add the questions of a CSV file or a workbook
      description: A bad file adds nothing. Sending a file again adds nothing twice.
      security: *admin
      parameters:
        - {name: hosted, in: query, schema: *flag, description: "For the questions for which the file does not say."}
        - {name: answers, in: query, schema: {type: string, enum: [text, letter, number]}, description: "How the file gives a right answer, if that is not clear."}
        - {name: preview, in: query, schema: *flag, description: "Add nothing, and return the questions, even if their points need more decimals than the board has."}
        - *encoding
        - *sheet
      requestBody: *fileBody
      responses: {"200": *addition, default: *fileRefusal}
  /v1/boards/{board}/quiz/copy:
    parameters: [*inBoard]
    post:
      operationId: copyQuestions
      tags: [quiz]
      summary: Add another board's questions
      description: Without questions, it copies them all.
      security: *admin
      requestBody: {required: true, content: {application/json: {schema: {type: object, required: [from], properties: {from: *name, questions: *texts}}}}}
      responses: {"200": *addition, default: *error}
  /v1/boards/{board}/quiz/order:
    parameters: [*inBoard]
    put:
      operationId: orderQuestions
      tags: [quiz]
      summary: Put the questions in order
      description: Those that it lists come first. The others keep their order.
      security: *admin
      requestBody: {required: true, content: {application/json: {schema: {type: object, properties: {questions: *texts}}}}}
      responses: *done
  /v1/boards/{board}/quiz/finish:
    parameters: [*inBoard]
    post: {operationId: finishQuiz, tags: [quiz], summary: Tell every viewer that the quiz has ended, security: *admin, responses: *done}
  /v1/boards/{board}/quiz/results:
    parameters: [*inBoard]
    get:
      operationId: getQuizResults
      tags: [quiz]
      summary: List each player's answers
      security: *admin
      parameters: [*after, *limit]
      responses:
        "200":
          description: Players in no order. Any page may be short or empty, and the last has no next.
          content:
            application/json:
              schema:
                type: object
                required: [players]
                properties:
                  questions: {type: array, items: {$ref: "#/components/schemas/Question"}, description: "Only on the first page, each with its counts."}
                  players:
                    type: array
                    items:
                      type: object
                      required: [player, points, answers]
                      properties: {player: *text, name: *text, meta: {type: object}, hidden: *flag, points: *number, answers: {type: array, items: {$ref: "#/components/schemas/Answer"}}}
                  next: *text
        default: *error
  /v1/boards/{board}/quiz/export:
    parameters: [*inBoard]
    get:
      operationId: exportQuizResults
      tags: [quiz]
      summary: Export each player's answers as CSV or as a workbook
      security: *admin
      parameters: [{name: format, in: query, schema: {type: string, enum: [csv, xlsx]}}]
      responses:
        "200":
          description: The file.
          content:
            text/csv: {schema: *text}
            application/vnd.openxmlformats-officedocument.spreadsheetml.sheet: {schema: {type: string, format: binary}}
        default: *error
  /v1/boards/{board}/quiz:
    parameters: [*inBoard]
    get:
      operationId: getQuiz
      tags: [quiz]
      summary: Count the self-paced questions
      security: *reader
      responses:
        "200": {description: The count., content: {application/json: {schema: {type: object, required: [self_paced], properties: {self_paced: *whole}}}}}
        default: *error
  /v1/boards/{board}/quiz/lobby:
    parameters: [*inBoard]
    get:
      operationId: getLobby
      tags: [quiz]
      summary: Count the players who have joined, and list the newest
      security: *admin
      parameters: [*limit]
      responses:
        "200":
          description: Newest first.
          content:
            application/json:
              schema:
                type: object
                required: [total, players]
                properties: {total: *whole, players: {type: array, items: {type: object, required: [player], properties: {player: *text, name: *text, meta: {type: object}, hidden: *flag}}}}
        default: *error
  /v1/boards/{board}/quiz/lobby/{player}:
    parameters: [*inBoard, *inPlayer]
    put: {operationId: joinLobby, tags: [quiz], summary: Join the lobby, security: *player, responses: *aMember}
    get: {operationId: getLobbyMember, tags: [quiz], summary: "Get a player's name, or a 404 if they must join again", security: *player, responses: *aMember}
  /v1/boards/{board}/qr:
    parameters: [*inBoard]
    get:
      operationId: getJoinCode
      tags: [quiz]
      summary: Draw the QR code of the link for joining
      security: *anyone
      responses: {"200": {description: The image., content: {image/png: {}}}, default: *error}

  /v1/boards/{board}/import:
    parameters: [*inBoard]
    post:
      operationId: importScores
      tags: [transfer]
      summary: Import a CSV file or a workbook
      description: A bad file applies nothing. Sending a file again finishes it, and counts nothing twice.
      security: *writer
      parameters:
        - {name: mode, in: query, schema: {type: string, enum: [append, replace]}, description: "To replace needs the admin key. Left out, it appends, but refuses a file with a rank column on an add board that has scores."}
        - {name: id, in: query, schema: *text, description: "Names the import, in place of the file's hash. An add board needs it while another import is unfinished."}
        - {name: replaces, in: query, schema: *text, description: "An earlier import, which is struck as this one goes in. The board must keep every score."}
        - {name: filename, in: query, schema: {type: string, maxLength: 255}, description: Stored with the import.}
        - {name: preview, in: query, schema: *flag, description: "Change nothing, and give the reply that the import would."}
        - *decimalMark
        - *dateOrder
        - *encoding
        - *ignore
        - *map
        - *sheet
        - {name: progress, in: query, schema: *flag, description: Reply with a line of JSON at a time.}
      requestBody: *fileBody
      responses:
        "200":
          description: The report. With progress, the schema is that of each line, and the last is the report or an error.
          content:
            application/json: {schema: {$ref: "#/components/schemas/ImportReport"}}
            application/x-ndjson:
              schema:
                oneOf:
                  - {type: object, required: [progress], properties: {progress: {type: object, required: [done, rows], properties: {done: *whole, rows: *whole}}}}
                  - {$ref: "#/components/schemas/ImportReport"}
                  - {$ref: "#/components/schemas/Failure"}
        default: *fileRefusal
  /v1/inspect:
    post:
      operationId: inspectFile
      tags: [transfer]
      summary: Find a file's columns, and the settings that a new board needs for it
      security: *writer
      parameters: [*decimalMark, *dateOrder, *encoding, *ignore, *map, *sheet]
      requestBody: *fileBody
      responses:
        "200":
          description: How the file would be read. Its settings are the body of a PUT.
          content:
            application/json:
              schema:
                type: object
                required: [rows, skipped, settings, file]
                properties: {rows: *whole, skipped: *skipped, settings: {$ref: "#/components/schemas/Settings"}, file: {$ref: "#/components/schemas/File"}, warning: *text}
        default: *fileRefusal
  /v1/boards/{board}/imports:
    parameters: [*inBoard]
    get:
      operationId: listImports
      tags: [transfer]
      summary: List a board's imports, finished or not
      security: *writer
      responses:
        "200":
          description: The imports.
          content: {application/json: {schema: {type: object, required: [imports], properties: {imports: {type: array, items: {type: object, required: [id, finished, rows, done], properties: *import}}}}}}
        default: *error
  /v1/boards/{board}/imports/{id}:
    parameters: [*inBoard, {name: id, in: path, required: true, schema: *id}]
    delete:
      operationId: strikeImport
      tags: [transfer]
      summary: Strike an import's scores, and forget its file
      description: The board must keep every score. Final periods stay as they are.
      security: *writer
      responses: {"200": {description: What was struck., content: {application/json: {schema: *struckImport}}}, default: *error}
  /v1/boards/{board}/export:
    parameters: [*inBoard]
    get:
      operationId: exportScores
      tags: [transfer]
      summary: Export a table as CSV or as a workbook
      security: *writer
      parameters:
        - *window
        - *period
        - *segment
        - *of
        - *ofTeam
        - {name: format, in: query, schema: {type: string, enum: [csv, xlsx]}}
        - {name: what, in: query, schema: {type: string, enum: [standings, scores]}, description: "scores is a backup of a board that keeps every score."}
      responses:
        "200":
          description: The file.
          content:
            text/csv: {schema: *text}
            application/vnd.openxmlformats-officedocument.spreadsheetml.sheet: {schema: {type: string, format: binary}}
        default: *error

components:
  securitySchemes:
    adminKey: {type: http, scheme: bearer, description: "May do everything. A scoped key that may manage can make the calls about its boards, but for webhooks."}
    writeKey: {type: http, scheme: bearer, description: "May read every board, change players, and make tokens. A scoped key can make the calls that its may allows, on its boards."}
    token: {type: http, scheme: bearer, bearerFormat: JWT, description: "May read the boards that it names and, if it has a sub, act as that player."}

  responses:
    Error:
      description: An error. Its message names the cause and the cure.
      headers: {Retry-After: {description: "Seconds to wait, with a 429 or a 503.", schema: *whole}}
      content: {application/json: {schema: {$ref: "#/components/schemas/Failure"}}}

  schemas:
    Failure:
      type: object
      required: [error]
      properties: {error: *anError}
    ErrorCode:
      type: string
      enum: [
        invalid_json, invalid_csv, invalid_request, unauthorized, token_expired, forbidden,
        not_found, board_not_found, window_not_found, period_not_found, player_not_found, score_not_found, match_not_found, question_not_found, import_not_found, results_not_found, prize_not_found, webhook_not_found, key_not_found, method_not_allowed,
        history_required, too_many_scores, part_of_match, player_blocked,
        id_conflict, key_exists, board_has_scores, closed, already_answered, question_open, match_required, period_not_ended, already_claimed, body_too_large, upgrade_required, rate_limited,
        precondition_failed, internal, store_unavailable, overloaded, too_many_viewers, too_many_views, stopping]
    Token: {type: object, required: [token, expires_at], properties: {token: *text, player: *text, name: *text, team: *text, segments: *texts, expires_at: *time}}
    Key:
      type: object
      required: [name, boards, may, created_at, last_used_at]
      properties:
        <<: *keySpec
        created_at: *time
        last_used_at: {type: [string, "null"], format: date-time, description: "To within a minute. A use of one of its tokens counts."}
        key: *text
    AuditEntry:
      type: object
      required: [at, key, action, board, player]
      properties:
        at: *time
        key: {type: [string, "null"], description: "A scoped key's name, admin or write. Null for a player's token."}
        action: {type: string, description: Such as board.delete or player.hide.}
        board: {type: [string, "null"]}
        player: {type: [string, "null"], description: Null once the player has been erased.}
        details: {type: object, additionalProperties: *text, description: "Such as a score's id, or the names of the fields that were set."}
        unconfirmed: {type: boolean, description: "The call failed, and may have made all or part of the change."}

    Event:
      type: object
      required: [id, type, timestamp, data]
      properties:
        id: *text
        type: *eventType
        timestamp: *time
        data:
          type: object
          description: A period.final has window, period, total and top. A rank.changed has player, rank, previous_rank and, in a league, group.
          required: [board]
          properties:
            board: *name
            window: *name
            period: *text
            total: *whole
            top: {type: array, items: {type: object, additionalProperties: true}, description: The first ten results.}
            player: {type: [string, "null"], description: Null once the player has been erased.}
            rank: {type: [integer, "null"], description: Null outside the announced places.}
            previous_rank: {type: [integer, "null"], description: The rank last announced for the player.}
            group: *text
    Webhook:
      type: object
      required: [name, url, types, backlog]
      properties:
        name: *name
        url: *text
        types: {type: array, items: *eventType}
        secret: {type: string, description: Only in the reply that made it.}
        backlog: {type: integer, description: Events that are waiting.}
        missed: {type: integer, description: Events that it will never get.}
        delivered_at: *time
        failures: {type: integer, description: Failed attempts in a row.}
        retry_at: *time
        last_error: {type: object, required: [at, event, message], properties: {at: *time, event: *text, message: *text}}

    Settings:
      type: object
      properties: &settings
        name: *name
        title: {type: string, maxLength: 200}
        public: {type: boolean, description: Anyone may read it.}
        order: {type: string, enum: [desc, asc]}
        operator: {type: string, enum: [add, best, latest, average]}
        count_best: {type: [integer, "null"], minimum: 0, maximum: 1000, description: "With add or average, only so many of a player's best scores count. It needs a history of all."}
        min_scores: {type: [integer, "null"], minimum: 0, maximum: 100000, description: A player with fewer scores in a table is unranked there. It needs a history of all.}
        decimals: {type: integer, minimum: 0, maximum: 6}
        round: {type: boolean, description: "Round a score that has more decimals, rather than refuse it."}
        format:
          type: [object, "null"]
          description: How pages show scores. Replies give them as numbers in every format. Only kind number has a prefix and a suffix.
          required: [kind]
          properties: {kind: {type: string, enum: [number, time, par]}, prefix: {type: string, maxLength: 16}, suffix: {type: string, maxLength: 16}}
        bounds:
          type: [object, "null"]
          description: "The lowest and highest single score, either or both. They do not limit totals, corrections, quiz points or votes."
          properties: {min: *number, max: *number}
        tiebreak:
          description: The order of a second number that separates equal scores, or a list of named ones.
          oneOf:
            - {type: [string, "null"], enum: [asc, desc, null]}
            - type: array
              maxItems: 4
              items:
                type: object
                required: [name, order]
                properties: {name: {type: string, maxLength: 64}, order: {type: string, enum: [asc, desc]}, decimals: {type: integer, minimum: 0, maximum: 6}}
        ties: {type: string, enum: [shared, dense, first]}
        windows: {type: array, minItems: 1, maxItems: 8, items: {$ref: "#/components/schemas/Window"}, description: The first is the default.}
        timezone: {type: string, description: An IANA name.}
        opens_at: {type: [string, "null"], format: date-time}
        closes_at: {type: [string, "null"], format: date-time}
        events: {type: object, additionalProperties: *number, description: Points by name.}
        submit: {type: string, enum: [server, events, scores], description: What a player's token may post.}
        guests: {type: boolean, description: Anyone may join with a name.}
        votes: {type: boolean, description: A player's token may vote.}
        announce: {type: [integer, "null"], minimum: 0, maximum: 100, description: "How many first places have their changes in the feed."}
        places: {type: [array, "null"], minItems: 1, maxItems: 100, items: *number, description: The points for each place in a match.}
        teams:
          type: [object, "null"]
          description: Ranks teams by what their members scored for them, in all-time and fixed windows with no carry.
          properties:
            operator: {type: string, enum: [sum, average], default: sum}
            best: {type: integer, minimum: 1, maximum: 100, description: Only so many of each team's best members count.}
        league:
          type: [object, "null"]
          description: Ranks a window's players in groups, and moves them between tiers. The window needs every, and a grace of 0s.
          required: [tiers]
          properties:
            window: *name
            tiers: {type: array, items: {type: string, minLength: 1, maxLength: 64}, minItems: 1, maxItems: 50, description: Lowest first.}
            size: {type: integer, minimum: 2, maximum: 100, default: 30}
            promote: {type: integer, minimum: 0}
            demote: {type: integer, minimum: 0}
        elo:
          type: [object, "null"]
          description: Rates players by their places in matches. The defaults are 1500 and 32.
          properties: {start: *number, k: *number}
        rate: {type: integer, description: Writes a minute for each player's token.}
        history: {oneOf: [{type: integer, minimum: 0, maximum: 100}, {type: string, const: all}], description: "How many recent scores are kept for each player, or all."}
        shards: {type: integer, minimum: 1, maximum: 64}
        settling: {type: boolean, description: "The board is being ranked again, and is read by its old rules meanwhile. PUT ignores it."}
    Board:
      type: object
      required: [name, title, public, order, operator, decimals, round, ties, windows, timezone, submit, guests, votes, rate, history, shards]
      properties: *settings
    Window:
      type: object
      description: With only a name, it counts all time. Otherwise it has one of every, last, decay and sum.
      required: [name]
      properties:
        name: *name
        title: {type: string, maxLength: 200, description: What pages call it.}
        every: {type: string, description: "Starts afresh at each period: hour, day, week, month, quarter, year, a duration or a cron line."}
        carry: {type: number, description: "With every, the share of a score that starts the next period."}
        grace: *duration
        keep: {type: integer, description: "With every, how many periods to keep."}
        last: *duration
        step: *duration
        decay: {type: number, description: The share of a score that is left after each per.}
        per: *duration
        sum: {type: string, description: The window whose closed periods are added up.}
        weights: {type: array, items: *number}
        periods: *whole
        prizes:
          type: [array, "null"]
          maxItems: 50
          description: A player gets the first that fits. Each has ranks or top_percent.
          items:
            type: object
            required: [name]
            properties:
              name: {type: string, minLength: 1, maxLength: 100}
              ranks: {type: array, items: {type: integer, minimum: 1}, minItems: 2, maxItems: 2, description: The first and the last rank that win.}
              top_percent: {type: number, maximum: 100}
              tier: {type: string, description: Only for this tier of the league.}

    Score:
      type: object
      description: It has a score, an event or a status. A player's token may leave out player. Only a key may send count, tiebreak, status, segments, team and at.
      properties: &scoreFields
        player: *givenID
        score: *givenScore
        event: *text
        count: *whole
        id: {oneOf: [*id, *whole], description: "An idempotency key, which makes a retry safe. A player's ids are separate from a key's."}
        name: *shownName
        meta: *meta
        tiebreak: *tiebreak
        status: *status
        details: *details
        segments: {type: array, items: *givenID, maxItems: 8}
        team: *givenID
        at: *time
    BoardScore: {type: object, description: A Score with its board., required: [board], properties: {<<: *scoreFields, board: *name}}
    Row: {type: object, required: [player, score, rank], properties: *row}
    Entry:
      type: object
      required: [rank, player, score]
      properties: {<<: *entry, distance_km: {type: number, description: In a search by area.}}
    Page: {type: object, required: [total, entries], properties: {<<: *summary, entries: *entries, next: *next, league: *group}}
    FinalResults:
      type: object
      required: [window, total, results]
      properties:
        window: *text
        period: *text
        total: {type: integer, description: How many results the period has.}
        results: {type: array, items: {type: object, required: [rank, player, score], properties: *result}}
        next: *next
        settling: *settling
    PlayerResult:
      type: object
      required: [window, rank, player, score]
      properties: {<<: *result, window: *text, period: *text, claimed: *flag, duplicate: *duplicate}
    Standing:
      type: object
      required: [rank, player, score, total, percentile, segments]
      properties: *standing
    BoardChange:
      type: object
      description: A patch gives the player as they now are. An erase or an unblock says what it did.
      required: [board]
      properties: {board: *name, player: *text, name: *text, meta: *meta, hidden: *flag, segments: *texts, team: *team, erased: *flag, blocked: *flag, unblocked: *flag}
    PlayerExport:
      type: object
      description: A field is left out if the board has nothing for it.
      required: [board]
      properties:
        board: *name
        name: *text
        meta: *meta
        name_locked: *flag
        meta_locked: *flag
        hidden: *flag
        blocked: *flag
        segments: *texts
        rows:
          type: array
          description: Their row in each window, period and segment. One with a team is the part that they scored for it.
          items:
            type: object
            required: [window, score]
            properties:
              <<: *extras
              window: *text
              period: *text
              segment: *text
              team: *text
              score: *number
              tiebreak: *tiebreak
              steps: {type: array, description: "In a sliding window, what they scored in each step.", items: {type: object, properties: {from: *time, score: *number, tiebreak: *tiebreak}}}
        scores: {type: array, items: {$ref: "#/components/schemas/PastScore"}, description: "With a history of all, every score, oldest first."}
        history: {type: array, items: {$ref: "#/components/schemas/PastScore"}, description: "Otherwise their recent scores, newest first."}
        membership: {type: object, description: "Their team, when it was chosen, and those that they have left.", properties: {team: *team, since: *time, former: *texts}}
        league: {type: object, description: Their last seat., properties: {tier: *text, period: *text, group: *text}}
        results: {type: array, items: {type: object, properties: {<<: *result, window: *text, period: *text, claimed: *flag, claim_id: *text}}}
        location: {$ref: "#/components/schemas/Location"}
        lists: {type: object, additionalProperties: {type: array, items: {type: object, properties: {item: *text, count: *whole}}}}
        votes: {type: array, items: {type: object, properties: {item: *text, at: *time}}}
        votes_received: *whole
        quiz:
          type: object
          properties:
            joined_at: *time
            questions: {type: array, items: {type: object, properties: {question: *text, started_at: *time, answer: {$ref: "#/components/schemas/Answer"}}}}
        activity: {type: array, items: {type: object, properties: {window: *text, from: *time, to: *time}}}
        events: {type: array, items: {$ref: "#/components/schemas/Event"}, description: Those of the feed that mention them. Other players are null.}
        audit: {type: array, items: {type: object, additionalProperties: true}, description: The entries of the audit log that name them.}
        rejects: {type: array, items: {type: object, additionalProperties: true}, description: Their messages that a queue's consumer refused.}
    PastScore: {type: object, required: [received, at], properties: *kept}
    KeptScore: {type: object, required: [player, id, received, at, by], properties: {<<: *kept, name: *text, meta: *meta, hidden: *flag}}
    Location: {type: object, required: [lat, lon], properties: {lat: {type: number, minimum: -90, maximum: 90}, lon: {type: number, minimum: -180, maximum: 180}}}
    Ballot: {type: object, required: [voter, voted], properties: {voter: *text, voted: *flag, at: *time}}
    List: {type: object, required: [total, entries], properties: {total: *whole, entries: *entries, duplicate: *duplicate}}
    Question:
      type: object
      required: [id, prompt, choices, points, attempts, hosted, state]
      properties: {<<: *question, yours: {$ref: "#/components/schemas/Answer"}}
    Answer: {type: object, required: [question, choice, attempts, attempts_left, answered_at, milliseconds], properties: *answer}
    ImportReport:
      type: object
      required: [id, finished, rows, done, applied, already_imported, message, players, new_players, columns, ignored, skipped, file, newcomers]
      properties:
        <<: *import
        applied: *whole
        already_imported: *flag
        preview: *flag
        message: *text
        columns: {type: object, additionalProperties: *text, description: "The heading of each field. Several are joined by commas."}
        ignored: *texts
        skipped: *skipped
        file: {$ref: "#/components/schemas/File"}
        top:
          type: array
          description: The first ten rows of the default table afterwards, if the caller may read them.
          items: {type: object, required: [rank, player, score], properties: {<<: *entry, new: *flag, similar: *similar}}
        newcomers:
          type: array
          description: Up to 100 new players, first those who resemble another. Only the call that begins an import lists them.
          items: {type: object, required: [player, line], properties: {<<: *person, line: *whole, similar: *similar}}
    File:
      type: object
      description: How a file is read or, in a refusal, the best guess.
      required: [columns, map]
      properties:
        sheets: *texts
        sheet: *text
        backup: {type: boolean, description: "It is an export of every score, which is restored whole and takes no map."}
        header_line: {type: integer, description: Left out if the file has no header.}
        map: {type: array, items: *text, description: The values of map that read the file in this way.}
        columns:
          type: array
          items:
            type: object
            required: [position, heading, samples, kind]
            properties:
              position: {type: integer, description: "From 1, as in #3."}
              heading: *text
              samples: *texts
              kind: {type: string, enum: [empty, text, number, time, date]}
              field: {type: string, enum: [player, name, score, event, count, tiebreak, status, details, id, at, meta, segment, segments, team, rank]}
    FileRefusal:
      type: object
      required: [error]
      properties:
        error: {$ref: "#/components/schemas/Failure/properties/error"}
        line: *whole
        file: {$ref: "#/components/schemas/File"}
        choices:
          type: array
          description: Parameters with which to send the file again. The caller makes up a value that is empty.
          items: {type: object, required: [parameter, value, meaning], properties: {parameter: *text, value: *text, meaning: *text}}

    Frame:
      description: A message on a socket. Ignore one of a type that you do not know.
      oneOf:
        - {$ref: "#/components/schemas/SnapshotFrame"}
        - {$ref: "#/components/schemas/DeltaFrame"}
        - {$ref: "#/components/schemas/MeFrame"}
        - {$ref: "#/components/schemas/QuestionFrame"}
        - {$ref: "#/components/schemas/ResetFrame"}
        - {$ref: "#/components/schemas/SettingsFrame"}
        - {$ref: "#/components/schemas/SegmentsFrame"}
        - {$ref: "#/components/schemas/UnrankedFrame"}
        - {$ref: "#/components/schemas/HeartbeatFrame"}
    SnapshotFrame:
      type: object
      description: The whole view. One may come at any time.
      required: [type, total, entries]
      properties: {type: {type: string, const: snapshot}, <<: *summary, league: *group, entries: *entries, next: *next}
    DeltaFrame:
      type: object
      description: Replace and remove entries by player, then sort by rank and by the bytes of player. The other fields replace all of the old ones.
      required: [type, total, changed, removed]
      properties: {type: {type: string, const: delta}, <<: *summary, league: *group, changed: *entries, removed: *texts, next: *next}
    MeFrame:
      type: object
      description: The rank is null while the player has no visible row. With gap, ahead is the score of the next place up.
      required: [type, player, rank, score]
      properties: {type: {type: string, const: me}, league: *league, team: *team, player: *text, rank: {type: [integer, "null"]}, score: *number, tiebreak: *tiebreak, <<: *extras, ahead: *number, name: *text, around: *entries}
    QuestionFrame:
      type: object
      description: The latest hosted question, on connecting and at each change of its state or its right answers.
      required: [type, id, prompt, choices, state]
      properties: {type: {type: string, const: question}, finished: {type: boolean, description: The host has ended the quiz after this question.}, <<: *question}
    ResetFrame: {type: object, description: There is no longer a question., required: [type], properties: {type: {type: string, const: reset}}}
    SettingsFrame: {type: object, required: [type, settings], properties: {type: {type: string, const: settings}, settings: {$ref: "#/components/schemas/Board"}}}
    UnrankedFrame: {type: object, description: How many players are unranked in the table., required: [type, total], properties: {type: {type: string, const: unranked}, total: *whole}}
    SegmentsFrame: {type: object, description: The first 200 segments by name., required: [type, segments], properties: {type: {type: string, const: segments}, segments: *texts, next: *next}}
    HeartbeatFrame: {type: object, description: The link is alive., required: [type], properties: {type: {type: string, const: heartbeat}}}
