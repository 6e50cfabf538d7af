/** @import { Game, Ply, View } from "../types.js" */
/** @import { LiveGame } from "./live-game.js" */
import { PIECES, SMALL_BOARDS } from "../board/squares.js";
import { opponentOf, reasonName, resultName, titled } from "../ui/words.js";

/**
 * A move as it is said aloud: `Nxf7+` is "knight takes f7, check".
 * @param {{kind: string}} game
 * @param {Ply} move
 */
export function spokenMove({ kind }, { side, notation }) {
  if (kind !== "chess") return `${titled(side)}: ${notation}.`;
  const words = notation
    .replace("O-O-O", "castles queenside")
    .replace("O-O", "castles kingside")
    .replace("x", " takes ")
    .replace("=", " promotes to ")
    .replace(/[KQRBN]/g, (letter) => `${PIECES[letter.toLowerCase()]} `)
    .replace("+", ", check")
    .replace("#", ", checkmate");
  return `${titled(side)}: ${words}.`.replace(/ +([ ,.])/g, "$1");
}

/** @param {Game} game Whether it is the offer of a rematch that never began. */
export const isCalledOff = ({ outcome, seats }) =>
  Boolean(outcome) && Object.values(seats).some(({ reserved }) => reserved);

/** @param {LiveGame} live */
export function headline({ game, held, isDeleted }) {
  const { outcome, turn, seats } = game;
  const own = held.length === 1 ? held[0] : null;
  if (isDeleted) return "This game was deleted";
  if (isCalledOff(game)) return "No rematch";
  if (outcome?.winner && own) return outcome.winner === own ? "You win" : "You lose";
  if (outcome) return resultName(outcome);
  const asked = Object.keys(seats).find((side) => seats[side].reserved);
  if (asked) return held.includes(asked) ? "A rematch?" : "Rematch offered";
  if (!turn) return held.length > 0 ? "Waiting for an opponent" : "A seat is open";
  if (turn === own) return "Your move";
  return seats[turn].bot ? "The computer is thinking" : `${titled(turn)} to move`;
}

/**
 * What else there is to know about the position.
 * @param {View} view
 */
export function subline({ outcome, turn, details, kind }) {
  if (outcome) return `${reasonName(outcome.reason)}.`;
  if (!turn) return "";
  if (details.check) return `${titled(turn)} is in check.`;
  if (kind !== "ultimate") return "";
  const forced = SMALL_BOARDS.find(({ name }) => name === details.active_board);
  return `${titled(turn)} plays in ${forced ? `the ${forced.words}` : "any open"} board.`;
}

/**
 * While the position stays, only a gift of time adds to a clock.
 * @param {Game} before
 * @param {Game} game
 */
function addedTime(before, { clock, ply, version }) {
  if (!clock || !before.clock || ply !== before.ply || version !== before.version + 1) return "";
  for (const [side, had] of Object.entries(before.clock.remaining_ms)) {
    const seconds = (clock.remaining_ms[side] - had) / 1000;
    const time = seconds % 60 === 0 ? `${seconds / 60} min` : `${seconds} s`;
    if (seconds > 0) return `${titled(side)} was given ${time}.`;
  }
  return "";
}

/**
 * What happened between two states that the board alone does not show.
 * @param {Game} before
 * @param {LiveGame} live
 */
export function news(before, { game, held, pending }) {
  if (game.ply < before.ply) return "The move was taken back.";
  const added = addedTime(before, game);
  if (added) return added;
  const { offer } = before;
  if (!offer || game.offer || game.outcome || game.ply > before.ply) return "";
  if (held.length !== 1 || pending?.action.endsWith("decline")) return "";
  const other = titled(opponentOf(game, held[0]));
  return `${other} ${offer.by === held[0] ? "declined" : "withdrew"} the ${offer.type} offer.`;
}
