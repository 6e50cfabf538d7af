/** @import { ListedGame, Outcome, Pace, Rating, Terms } from "../types.js" */
import { accountName } from "./names.js";

/** @type {Record<string, string>} */
export const KIND_NAMES = { chess: "Chess", ultimate: "Ultimate", tic_tac_toe: "Tic-tac-toe" };

/** @type {Record<string, string>} */
export const REASONS = {
  line: "A line was completed",
  board_full: "The board is full",
  most_boards: "Most boards won",
  checkmate: "Checkmate",
  stalemate: "Stalemate",
  insufficient_material: "Insufficient material",
  threefold_repetition: "Threefold repetition",
  fivefold_repetition: "Fivefold repetition",
  fifty_moves: "Fifty-move rule",
  seventy_five_moves: "Seventy-five-move rule",
  resignation: "By resignation",
  agreement: "By agreement",
  timeout: "On time",
  timeout_vs_insufficient_material: "Time ran out, but mate was impossible",
  resignation_vs_insufficient_material: "Resigned, but mate was impossible",
  dead_position: "Neither side can mate",
  adjudication: "By adjudication",
  forfeit: "By forfeit",
  aborted: "Aborted",
  recorded: "As recorded",
};

/** @type {Record<string, string>} */
export const OPTION_LABELS = {
  size: "Board size",
  win_length: "In a row to win",
  exact_length: "A longer line does not win",
  first: "First move",
  tiebreak: "With no line of boards",
  chess960: "Chess960: shuffle the back rank",
  auto_claim: "Draw by repetition or fifty moves without a claim",
};

/** @param {string} name Such as `most_boards`, which gives "Most boards". */
export const titled = (name) => name.charAt(0).toUpperCase() + name.slice(1).replaceAll("_", " ");

/** @type {(count: number, noun: string) => string} */
export const counted = (count, noun) =>
  `${count.toLocaleString("en")} ${noun}${count === 1 ? "" : "s"}`;

/** @param {{kind: string}} game */
export const sidesOf = ({ kind }) => (kind === "chess" ? ["white", "black"] : ["x", "o"]);

/** @type {(game: {kind: string}, side: string) => string} */
export const opponentOf = (game, side) => sidesOf(game)[1 - sidesOf(game).indexOf(side)];

/** @type {(game: ListedGame, side: string) => string} */
export function playerName(game, side) {
  const { name, bot, open, account } = game.seats[side];
  if (open) return "Open seat";
  if (account) return accountName(account);
  if (/^[\p{DI}\s]*[@＠﹫]/u.test(name ?? "")) return `Guest ${name}`;
  return name ?? (bot ? `Computer, level ${bot}` : titled(side));
}

/** @param {Outcome} outcome */
export function resultName({ result, winner }) {
  if (winner) return `${titled(winner)} wins`;
  return result === "draw" ? "Draw" : "No result";
}

/** @param {string} reason */
export const reasonName = (reason) => REASONS[reason] ?? titled(reason);

/** @param {number} ms */
export function durationName(ms) {
  if (ms % 86_400_000 === 0) return counted(ms / 86_400_000, "day");
  if (ms % 3_600_000 === 0) return counted(ms / 3_600_000, "hour");
  return ms % 60_000 === 0 ? `${ms / 60_000} min` : `${ms / 1000} s`;
}

/** @param {Pace} clock */
function clockName({ initial_ms, increment_ms, per_move_ms }) {
  if (per_move_ms) return `${durationName(per_move_ms)} a move`;
  return durationName(initial_ms ?? 0) + (increment_ms ? ` + ${durationName(increment_ms)}` : "");
}

/** @param {Terms} terms Gives, say, "Chess960 · 5 min + 3 s". */
export function gameName({ kind, options, clock, rated }) {
  const { size, win_length, exact_length, chess960, tiebreak } = options;
  const parts = [
    chess960 ? "Chess960" : (KIND_NAMES[kind] ?? titled(kind)),
    Number(size) > 3 && `${size}×${size}, ${exact_length ? "exactly " : ""}${win_length} in a row`,
    tiebreak === "most_boards" && "most boards breaks a tie",
    clock && clockName(clock),
    rated && "rated",
  ];
  return parts.filter(Boolean).join(" · ");
}

/**
 * As much of the day of play as is known. An unknown month or day is stored as the first.
 * @param {ListedGame} game
 */
export function dateName({ played_on, tags }) {
  if (!played_on) return "";
  const [year, month, day] = played_on.split("-").map(Number);
  const given = (tags.Date ?? "").match(/\d{8}|\d+|\p{L}{3,}/gu) ?? [];
  const isPartial = day === 1 && given.some((part) => Number(part) === year);
  const others = given.filter((part) => Number(part) !== year && Number(part) !== 0).length;
  const hasMonth = !isPartial || month > 1 || (others > 0 && !/^\d+\D\?/.test(tags.Date));
  return new Date(played_on).toLocaleDateString(undefined, {
    year: "numeric",
    month: hasMonth ? "short" : undefined,
    day: !isPartial || others > 1 ? "numeric" : undefined,
    timeZone: "UTC",
  });
}

/** @param {string | undefined} value A tag's, in which question marks stand for nothing. */
export const known = (value) => (/^[?.\-\s]*$/.test(value ?? "") ? "" : (value ?? ""));

/**
 * @param {{centipawns: number | null, mate_in: number | null}} evaluation
 * @returns {string} Empty in a kind that has neither.
 */
export function scoreName({ centipawns, mate_in }) {
  if (mate_in) return `${mate_in > 0 ? "White" : "Black"} mates in ${Math.abs(mate_in)}`;
  return centipawns === null ? "" : `${centipawns > 0 ? "+" : ""}${(centipawns / 100).toFixed(1)}`;
}

/** @param {Rating} rating A provisional one has a question mark. */
export const ratingName = ({ rating, provisional }) =>
  `${Math.round(rating)}${provisional ? "?" : ""}`;

/** @param {number} change */
export const changeName = (change) => `${change < 0 ? "−" : "+"}${Math.abs(Math.round(change))}`;
