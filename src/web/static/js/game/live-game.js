/** @import { Game, Move, View } from "../types.js" */
/** @import { Intent, Unsent } from "../api/unsent.js" */
import { streamEvents } from "../api/events.js";
import { backoffMs, hasCode, pause, persist, Problem, secret, sentenceOf } from "../api/http.js";
import { getGame, getMoves, getView } from "../api/routes.js";
import { deliver, guardFor, takeRefusal, unsentFor } from "../api/unsent.js";
import { keepTokens, login, tokenFor } from "../storage.js";
import { sidesOf } from "../ui/words.js";

// A browser allows six connections to a host, so hidden tabs poll instead of each holding one.
const RULING_TRIES = 4;
const HIDDEN_POLL_MS = 3000;

/**
 * A game with the moves that lead to it. They take two requests, and a takeback may come between.
 * @param {Game} game
 * @returns {Promise<{game: Game, moves: Move[]}>}
 */
export async function withMoves(game) {
  const moves = (await getMoves(game.id)).slice(0, game.ply);
  const reached = moves.at(-1)?.position ?? game.start_position;
  if (moves.length === game.ply && reached === game.position) return { game, moves };
  const latest = await getGame(game.id);
  return latest.version === game.version ? { game, moves } : withMoves(latest);
}

/**
 * Takes an open seat, or one that a rematch keeps. A guest's token is made here, so the seat survives a lost answer.
 * @type {(game: Game, side: string, name: string) => Unsent}
 */
export function joinRequest(game, side, name) {
  const reservedToken = game.seats[side].account ? undefined : tokenFor(game, side);
  const bearer = reservedToken ? undefined : login()?.token;
  return {
    key: secret(),
    path: `/games/${game.id}/join`,
    body: bearer ? { side } : { side, name: name || null, token: reservedToken ?? secret() },
    bearer,
    about: game.id,
    intent: { action: "join" },
  };
}

/** A game kept in step with the server, and what this browser's seats can do to it. */
export class LiveGame {
  isConnected = true;
  isDeleted = false;
  /** @type {Intent[]} The requests that await their answers, oldest first. */
  unanswered = [];
  /** The last refusal, in the server's words. */
  refusal = "";
  /** @type {Map<number, View | null>} Earlier positions by ply; null while one loads. */
  #views = new Map();
  #over = new AbortController();
  #signal;
  #onChange;

  /**
   * @param {{game: Game, moves: Move[]}} loaded
   * @param {() => void} onChange
   * @param {AbortSignal} signal
   */
  constructor({ game, moves }, onChange, signal) {
    this.game = game;
    this.moves = moves;
    this.#signal = signal;
    this.#onChange = () => signal.aborted || onChange();
  }

  /** The request that the board waits for: a move, if one is on its way. */
  get pending() {
    return this.unanswered.find(({ move }) => move) ?? this.unanswered.at(0) ?? null;
  }

  /** Aborted when the game ends or is deleted. */
  get untilOver() {
    return this.#over.signal;
  }

  /** The sides that this browser plays. */
  get held() {
    return sidesOf(this.game).filter((side) => !this.isDeleted && tokenFor(this.game, side));
  }

  /** The moves made at the board, as against an opening that the game was created with. */
  get played() {
    return this.moves.filter((move) => move.played_at);
  }

  /** Follows the game until it ends or the visitor leaves. */
  async follow() {
    const unsent = unsentFor(this.game.id);
    for (const request of unsent) this.#submit(null, request);
    this.refusal = takeRefusal(this.game.id);
    this.#onChange();
    let failures = 0;
    while (!this.#signal.aborted && !this.game.outcome && !this.isDeleted) {
      try {
        if (document.hidden) await pause(HIDDEN_POLL_MS, this.#signal);
        else if (failures === 0) await this.#stream();
        if (this.game.outcome) break;
        await this.#adopt(await getGame(this.game.id));
        failures = 0;
        this.#setConnected(true);
      } catch (error) {
        if (!(error instanceof Problem)) throw error;
        this.isDeleted = hasCode(error, "not_found");
        this.#setConnected(false);
        await pause(backoffMs(failures++), this.#signal);
      }
    }
    for (let tries = 0; this.#awaitsRating() && !this.#signal.aborted; tries++) {
      // An organiser's ruling on their own game is never rated, and the game does not say who ruled.
      if (this.game.outcome?.reason === "adjudication" && tries === RULING_TRIES) break;
      await pause(backoffMs(tries), this.#signal);
      await this.refresh().catch(() => {});
    }
  }

  /** It comes a moment after the game's stream has ended. */
  #awaitsRating() {
    const { rated, ply, outcome, seats } = this.game;
    const isUnrated = Object.values(seats).some((seat) => seat.rating_change === null);
    return (
      rated && ply >= 2 && outcome && outcome.result !== "none" && isUnrated && !this.isDeleted
    );
  }

  async #stream() {
    const [token] = this.held.map((side) => tokenFor(this.game, side));
    await streamEvents(this.game, token, (game) => this.#adopt(game), this.#signal);
    // A proxy that ends every stream at once must not turn this into a busy loop.
    await pause(backoffMs(0), this.#signal);
  }

  /** @param {boolean} isConnected */
  #setConnected(isConnected) {
    this.isConnected = isConnected;
    if (this.game.outcome || this.isDeleted) this.#over.abort();
    this.#onChange();
  }

  /**
   * Takes a state from an answer or an event. Both bring each version, in either order.
   * @param {Game} game
   */
  async #adopt(game) {
    if (game.version <= this.game.version) return;
    const isNext = game.version === this.game.version + 1;
    const next = isNext ? { game, moves: this.#movesUpTo(game) } : await withMoves(game);
    if (next.game.version <= this.game.version) return;
    if (!isNext || game.ply < this.game.ply) this.#views = new Map();
    if (next.game.ply !== this.game.ply || next.game.outcome) this.refusal = "";
    this.game = next.game;
    this.moves = next.moves;
    this.#setConnected(true);
  }

  /** Takes up edits, which a finished game has no stream to bring. */
  async refresh() {
    const { game, moves } = await withMoves(await getGame(this.game.id));
    this.game = game;
    this.moves = moves;
    this.#setConnected(true);
  }

  /** @param {Game} game One event on from the present state. */
  #movesUpTo({ ply, last_move, position, updated_at, clock }) {
    if (ply <= this.moves.length || !last_move) return this.moves.slice(0, ply);
    const remaining_ms = clock?.remaining_ms[last_move.side] ?? null;
    const notes = { comment: null, nags: [], variations: [] };
    return [
      ...this.moves,
      { ...last_move, position, played_at: updated_at, remaining_ms, ...notes },
    ];
  }

  /**
   * The position after `ply`, or null until it has loaded.
   * @param {number} ply
   */
  viewAt(ply) {
    if (ply < 0 || ply >= this.game.ply) return this.game;
    const views = this.#views;
    if (!views.has(ply)) {
      views.set(ply, null);
      persist(
        () => getView(this.game.id, ply),
        this.#signal,
        () => this.#setConnected(false),
      ).then(
        (view) => {
          views.set(ply, view);
          this.#setConnected(true);
        },
        // The ply was taken back or the game deleted, and following the game shows either.
        () => {},
      );
    }
    return views.get(ply) ?? null;
  }

  /**
   * Acts for a seat.
   * @param {string} side
   * @param {string} action A route below the game, such as `moves` or `draw/offer`.
   * @param {string} [move]
   * @returns {Promise<boolean>} Whether the server took it.
   */
  act(side, action, move) {
    const { id } = this.game;
    // Leaving a game is meant whatever has happened in it since.
    const guard = ["resign", "abort"].includes(action) ? undefined : guardFor(this.game);
    const [path, bearer] = [`/games/${id}/${action}`, tokenFor(this.game, side)];
    return this.#submit(side, {
      key: secret(),
      path,
      body: { move },
      bearer,
      about: id,
      intent: { action, move },
      guard,
    });
  }

  /** @type {(side: string, name: string) => Promise<boolean>} */
  join(side, name) {
    return this.#submit(null, joinRequest(this.game, side, name));
  }

  /**
   * A double click counts once. Anything else is stored at once, and sent in its turn.
   * @type {(side: string | null, request: Unsent) => Promise<boolean>}
   */
  async #submit(side, request) {
    const { action, move } = request.intent;
    if (this.unanswered.some((each) => each.action === action && each.move === move)) return false;
    this.unanswered.push(request.intent);
    this.refusal = "";
    this.#onChange();
    const onFailure = () => this.#setConnected(false);
    try {
      const game = await deliver(request, onFailure);
      await persist(() => this.#adopt(game), this.#signal, onFailure);
      return true;
    } catch (error) {
      if (!this.#signal.aborted) takeRefusal(this.game.id);
      this.refusal = sentenceOf(error) + this.#castlingAdvice(request.intent);
      if (side && hasCode(error, "unauthorized")) keepTokens(this.game.id, { [side]: undefined });
      return false;
    } finally {
      this.unanswered = this.unanswered.filter((intent) => intent !== request.intent);
      this.#setConnected(true);
    }
  }

  /** @param {Intent} intent */
  #castlingAdvice({ move = "" }) {
    const { options, board, position } = this.game;
    const piece = board[8 - Number(move[1])]?.[move.charCodeAt(0) - 97];
    const isAlongRank = move[1] === move[3] && position.split(" ")[2] !== "-";
    return options.chess960 && piece?.toLowerCase() === "k" && isAlongRank
      ? " To castle in Chess960, move the king onto its rook."
      : "";
  }
}
