// Which of an account's games call for it, and in what words.

/** @import { ListedGame } from "../types.js" */
import { serverNow } from "../api/http.js";
import { login, recall, remember } from "../storage.js";
import { clockFace } from "../ui/clock-face.js";
import { isOwnTurn } from "../ui/game-list.js";
import { gameName, known, opponentOf, playerName, sidesOf } from "../ui/words.js";

const DAY_MS = 86_400_000;
const IDS_KEPT = 300;

/**
 * A set of games that all of this browser's tabs share, and that a reload keeps.
 * @param {string} name
 */
function storedSet(name) {
  /** @returns {string[]} */
  const ids = () => recall(name, []);
  return {
    /** @param {{id: string}} game */
    has: ({ id }) => ids().includes(id),
    /** @param {{id: string}} game */
    add: ({ id }) => ids().includes(id) || remember(name, [id, ...ids()].slice(0, IDS_KEPT)),
  };
}

/** The games that the visitor has opened here, or has put off. */
export const seen = storedSet("seen");
/** The games whose start has had its sound and notification. */
export const rung = storedSet("rung");

/** @param {ListedGame} game */
export const ownSide = (game) =>
  sidesOf(game).find((side) => game.seats[side].account === login()?.name) ?? sidesOf(game)[0];

/** @param {ListedGame} game */
const opponentName = (game) => playerName(game, opponentOf(game, ownSide(game)));

/** @param {ListedGame} game Whether the account has yet to move. */
export function isFresh(game) {
  // The moves of an opening book count as plies, but make no versions.
  const played = Math.min(game.ply, game.version);
  return played === 0 || (played === 1 && isOwnTurn(game));
}

/** @param {ListedGame} game Whether it is played at one sitting. */
export const isLive = ({ clock }) => (clock?.per_move_ms ?? clock?.initial_ms ?? DAY_MS) < DAY_MS;

/** @param {ListedGame} game When the account loses on time, if its clock is running. */
export const deadlineOf = (game) =>
  isOwnTurn(game) && game.clock?.deadline ? Date.parse(game.clock.deadline) : null;

/** @type {(game: ListedGame, isNew: boolean) => string} */
export function headlineOf(game, isNew) {
  if (game.status === "waiting") return `${opponentName(game)} offers a rematch`;
  if (isNew) return `Your game against ${opponentName(game)} has started`;
  return `${isOwnTurn(game) ? "Your move" : "You are playing"} against ${opponentName(game)}`;
}

/** @param {ListedGame} game */
export function timeLeftOf(game) {
  const deadline = deadlineOf(game);
  if (deadline) return `${clockFace(deadline - serverNow()).replace(/\.\d$/, "")} left to move`;
  const standing = game.turn && game.clock?.remaining_ms[ownSide(game)];
  return standing ? `${clockFace(standing)} on your clock` : "";
}

/** @param {ListedGame} game */
export function occasionOf(game) {
  const { Event, Round } = game.tags;
  if (!game.tournament || !known(Event)) return gameName(game);
  return `\u2068${Event}\u2069${known(Round) && `, round ${Round}`}`;
}
