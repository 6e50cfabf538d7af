// The parts of the API's shapes that the page reads. Only the type checker loads this file.

/**
 * @typedef {object} KindOption
 * @property {string} name
 * @property {string} type
 * @property {string} description
 * @property {string | number | boolean | null} default
 * @property {number | null} minimum
 * @property {number | null} maximum
 * @property {string[] | null} values
 */

/**
 * @typedef {object} Kind
 * @property {string} kind
 * @property {string[]} sides
 * @property {KindOption[]} options
 * @property {{minimum: number, maximum: number}} bot_levels
 */

/**
 * @typedef {object} Details
 * @property {string[] | null} [winning_line]
 * @property {string | null} [active_board]
 * @property {string[] | null} [boards]
 * @property {string[] | null} [winning_boards]
 * @property {boolean | null} [check]
 * @property {string | null} [claimable_draw]
 */

/** @typedef {{ply: number, side: string, move: string, notation: string}} Ply */
/** @typedef {{result: string, winner: string | null, reason: string}} Outcome */

/**
 * @typedef {object} Seat
 * @property {string | null} name
 * @property {number | null} bot
 * @property {boolean} open
 * @property {string | null} account
 * @property {boolean} reserved
 * @property {number | null} rating
 * @property {number | null} rating_change
 */

/** @typedef {Pick<Clock, "initial_ms" | "increment_ms" | "per_move_ms"> & {first_move_ms?: number}} Pace */
/** @typedef {{kind: string, options: Options, clock: Pace | null, rated: boolean}} Terms */
/** @typedef {{rating: number, deviation: number, provisional: boolean, games: number}} Rating */

/**
 * @typedef {object} Account
 * @property {string} name
 * @property {boolean} bot
 * @property {boolean} online
 * @property {boolean} closed
 * @property {boolean} admin
 * @property {boolean} suspended
 * @property {string | null} display_name
 * @property {string} created_at
 * @property {Record<string, Rating>} ratings
 */

/** @typedef {{at: string, action: string} & Record<"by" | "account" | "game" | "tournament" | "import", string | null>} LogEntry */
/** @typedef {{name: string, display_name: string | null, password: string, isConfirmed: boolean}} Slip */

/**
 * @typedef {object} ChallengeFields
 * @property {string} id
 * @property {string} status
 * @property {string} from
 * @property {string | null} to
 * @property {string} side
 * @property {string | null} position
 * @property {string | null} reason
 */

/** @typedef {Terms & ChallengeFields} Challenge */

/**
 * @typedef {object} Standing
 * @property {number} rank
 * @property {number | null} number
 * @property {string} name
 * @property {string | null} account
 * @property {number | null} bot
 * @property {number | null} rating
 * @property {boolean} withdrawn
 * @property {string | null} withdrawal
 * @property {number} points
 * @property {Record<string, number>} tiebreaks
 */

/**
 * @typedef {object} Pairing
 * @property {number} round
 * @property {number} board
 * @property {string | null} game
 * @property {Record<string, number>} seats
 * @property {Outcome | null} outcome
 * @property {string | null} result
 * @property {number | null} points
 * @property {boolean} requested
 * @property {boolean} counts
 */

/** @typedef {{round: number, board: number, at: string} & Record<"from" | "to" | "by", string | null>} Correction */
/** @typedef {{name: string, round: number, points: number}} RequestedBye */

/**
 * @typedef {object} TournamentFields
 * @property {string} id
 * @property {number} version
 * @property {string} name
 * @property {string} format
 * @property {string} status
 * @property {string | null} reason
 * @property {string | null} organiser
 * @property {number} round
 * @property {number} rounds
 * @property {number | null} cycles
 * @property {string | null} starts_at
 * @property {string | null} next_round_at
 * @property {number} round_gap_ms
 * @property {boolean} manual_rounds
 * @property {boolean} unlisted
 * @property {boolean} over_the_board
 * @property {number} bye_points
 * @property {string[]} tiebreaks
 * @property {RequestedBye[]} byes
 * @property {string[]} removed
 * @property {Correction[]} corrections
 * @property {Standing[]} standings
 * @property {Pairing[]} pairings
 * @property {(Score & Record<"elo" | "elo_low" | "elo_high", number | null>) | null} match
 */

/** @typedef {Terms & TournamentFields} Tournament */
/** @typedef {{type: string, game: Game | null, challenge: Challenge | null, tournament: Tournament | null, message: {side: string} | null}} News */
/** @typedef {Record<"import" | "importer" | "organiser" | "rematch" | "review", string | null> & {editable: boolean}} Related */
/** @typedef {Record<string, string | number | boolean | null>} Options */

/**
 * @typedef {object} View
 * @property {string} kind
 * @property {number} ply
 * @property {string} position
 * @property {string[]} board
 * @property {string | null} turn
 * @property {string[]} legal_moves
 * @property {Ply | null} last_move
 * @property {Details} details
 * @property {Outcome | null} outcome
 */

/**
 * @typedef {object} Clock
 * @property {number | null} initial_ms
 * @property {number | null} increment_ms
 * @property {number | null} per_move_ms
 * @property {Record<string, number>} remaining_ms
 * @property {string | null} deadline
 */

/**
 * @typedef {object} GameFields
 * @property {string} id
 * @property {Options} options
 * @property {string} status
 * @property {number} version
 * @property {Record<string, Seat>} seats
 * @property {string} start_position
 * @property {{type: string, by: string} | null} offer
 * @property {Clock | null} clock
 * @property {boolean} unlisted
 * @property {boolean} rated
 * @property {string | null} tournament
 * @property {Record<string, string>} tags
 * @property {string | null} comment
 * @property {string | null} played_on
 * @property {string} updated_at
 * @property {Opening | null} opening
 */

/** @typedef {View & GameFields} Game */
/** @typedef {Game & {rematch: {of: string, status: string, by: string | null, revision: number}}} Rematch */
/** @typedef {Omit<Game, "legal_moves"> & {matched_ply?: number}} ListedGame */
/** @typedef {{games: ListedGame[], next_cursor: string | null, indexing: number}} GameList */
/** @typedef {Record<string, string>} Query */
/** @typedef {{eco: string, name: string}} Opening */
/** @typedef {{kind: string, options: Options, position: string | null, recorded?: boolean}} Start */

/** @typedef {{games: number, wins: Record<string, number>, draws: number}} Results */
/** @typedef {{wins: number, draws: number, losses: number}} Score */
/** @typedef {Results & {player: Record<string, Score> | null}} Counts */
/** @typedef {Counts & {families: (Counts & {name: string, side: string | null})[], indexing: number}} Stats */
/** @typedef {Results & {move: string, notation: string}} ExploredMove */
/** @typedef {Results & {opening: Opening | null, moves: ExploredMove[], indexing: number}} Explorer */

/**
 * @typedef {object} EngineLine
 * @property {string[]} line
 * @property {string[]} line_notation
 * @property {Record<string, number>} win_percent
 * @property {number | null} centipawns
 * @property {number | null} mate_in
 * @property {{result: string, winner: string | null} | null} proven
 */

/** @typedef {EngineLine & {lines: EngineLine[]}} Analysis */

/**
 * @typedef {object} MoveFields
 * @property {string} position
 * @property {string | null} played_at
 * @property {number | null} remaining_ms
 * @property {string | null} comment
 * @property {number[]} nags
 * @property {string[]} variations
 */

/** @typedef {Ply & MoveFields} Move */

/** @typedef {Ply & {position: string, comment: string | null, nags: number[]}} NotedMove */
/** @typedef {{comment: string | null, moves: (NotedMove & {variations: Variation[]})[]}} Variation */

/**
 * @typedef {object} Judgement
 * @property {Record<string, number>} win_percent
 * @property {number | null} centipawns
 * @property {number | null} mate_in
 * @property {string | null} best_move
 * @property {string | null} best_notation
 * @property {string | null} label
 * @property {LineMove[]} best_line
 * @property {LineMove[]} refutation
 * @property {string[]} allowed
 * @property {string[]} missed
 * @property {string | null} explanation
 */

/** @typedef {{move: string, notation: string}} LineMove */
/** @typedef {LineMove & {good: boolean, refutation: LineMove[], explanation: string}} Verdict */

/** @typedef {Ply & Judgement} ReviewedMove */

/**
 * @typedef {object} Review
 * @property {string} status
 * @property {string | null} detail
 * @property {number} analysed_plies
 * @property {number} total_plies
 * @property {string | null} engine
 * @property {Record<string, number | null> | null} accuracy
 * @property {boolean} explained
 * @property {ReviewedMove[]} moves
 */

/** @typedef {Record<"games" | "done" | "queued" | "failed" | "outdated", number>} ReviewCounts */

/**
 * @typedef {object} MistakeFields
 * @property {string} game
 * @property {string} kind
 * @property {Record<string, string | null>} players
 * @property {string} position Before the move.
 * @property {string} label
 * @property {string | null} explanation
 */

/** @typedef {Ply & MistakeFields} Mistake */
/** @typedef {{mistakes: Mistake[], next_cursor: string | null}} MistakeList */

/** @typedef {Record<"games" | "moves" | "inaccuracies" | "mistakes" | "blunders", number> & {accuracy: number | null}} Tally */
/** @typedef {Tally & {name: string}} InsightRow */

/**
 * @typedef {object} InsightGroups
 * @property {number} reviewed
 * @property {InsightRow[]} phases
 * @property {(InsightRow & Score & {side: string})[]} openings
 * @property {(InsightRow & {allowed: number, missed: number})[]} themes
 * @property {InsightRow[]} months
 * @property {InsightRow[]} time_left
 * @property {number} indexing
 */

/** @typedef {Tally & InsightGroups} Insights */

/** @typedef {{index: number, players: string | null}} Entry */
/** @typedef {{code: string, detail: string}} Remark */

/** @typedef {{id: string, label: string, games?: number, account?: string | null}} Import */

/**
 * @typedef {object} ImportReport
 * @property {(Entry & {id: string, duplicate: boolean, warnings: Remark[]})[]} imported
 * @property {(Entry & Remark)[]} rejected
 * @property {{imported: number, duplicates: number, warned: number, rejected: number}} omitted
 * @property {{name: string, detail: string}[]} passed_over
 * @property {{id: string}} import
 */

/**
 * @typedef {object} NewGame
 * @property {string} kind
 * @property {Options} options
 * @property {string | null} position
 * @property {Record<string, Partial<Seat> & {token?: string}>} seats
 * @property {Partial<Clock> | null} clock
 * @property {boolean} unlisted
 */

/**
 * @typedef {object} Visit What a page is opened with.
 * @property {string} id The game, account, challenge or tournament in the address, if there is one.
 * @property {URLSearchParams} query
 * @property {AbortSignal} signal Aborted when the visitor leaves the page.
 */

export {};
