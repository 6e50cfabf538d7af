/** @import { Outcome, Pairing, Standing, Tournament } from "../types.js" */
import { serverNow } from "../api/http.js";
import { login } from "../storage.js";
import { clockFace } from "../ui/clock-face.js";
import { accountName } from "../ui/names.js";
import { counted, gameName, sidesOf } from "../ui/words.js";

const COUNTDOWN_MS = 3_600_000;

/** @param {number} points Gives, say, "2½". */
export const pointsName = (points) =>
  points % 1 ? `${Math.floor(points) || ""}½` : String(points);

/** @param {Standing} entrant */
export const entrantName = ({ account, name }) => (account ? accountName(account) : name);

/** @type {(result: string) => string[]} Each side's mark: `1`, `½` or `0`, and `+` or `−` for a game not played. */
export const marksOf = (result) =>
  result.length === 3 && result[1] === "/"
    ? result.replaceAll("-", "−").split("/")
    : result.replaceAll("1/2", "½").split("-");

/** @type {(result: string | null) => string} Gives, say, "½ : ½". */
export const scoreLine = (result) => (result ? marksOf(result).join(" : ") : "no result");

/** @type {(game: {kind: string}, outcome: Outcome) => string | null} Null where only the tournament can tell. */
export function resultOf(game, { result, winner, reason }) {
  if (reason === "adjudication" || result === "none") return null;
  if (!winner) return "1/2-1/2";
  return (reason === "forfeit" ? ["+/-", "-/+"] : ["1-0", "0-1"])[sidesOf(game).indexOf(winner)];
}

/** @param {number} points A bye's. */
export const pointsPhrase = (points) =>
  points === 1 ? "a point" : points ? "half a point" : "no points";

/** @param {string} at Gives it in the visitor's own time zone. */
export const localTime = (at) =>
  new Date(at).toLocaleString(undefined, { dateStyle: "medium", timeStyle: "short" });

/** @type {Record<string, [string, string]>} Each with its short name, and in full. */
export const TIEBREAKS = {
  direct_encounter: ["DE", "Direct encounter"],
  buchholz_cut_1: ["BH−1", "Buchholz without the lowest"],
  buchholz: ["BH", "Buchholz"],
  sonneborn_berger: ["SB", "Sonneborn–Berger"],
  wins: ["Wins", "Number of wins"],
};

/** @param {Tournament} tournament */
export const isOver = ({ status }) => status === "finished" || status === "cancelled";

/** @param {Tournament} tournament Whether one who entered now would get a game. */
export const takesEntries = ({ status, format, round, rounds }) =>
  status === "open" || (status === "running" && format === "swiss" && round < rounds);

/** @param {Tournament} tournament Whether the visitor may do what its organiser can. */
export const isOrganiser = ({ organiser }) =>
  Boolean(login()?.admin || organiser === login()?.name);

/** @type {(tournament: Tournament, round: number) => Pairing[]} */
export const pairingsOf = ({ pairings }, round) =>
  pairings.filter((pairing) => pairing.round === round);

/** @param {Pairing} pairing */
export const isBye = ({ seats }) => Object.keys(seats).length === 1;

/** @param {Pairing} pairing */
export const isSettled = (pairing) => Boolean(pairing.outcome ?? pairing.result) || isBye(pairing);

/** @param {Tournament} tournament */
export const byNumber = ({ standings }) => new Map(standings.map((each) => [each.number, each]));

/** @param {Tournament} tournament */
export function formatName(tournament) {
  const { format, rounds, cycles } = tournament;
  const system =
    format === "swiss"
      ? `Swiss, ${counted(rounds, "round")}`
      : `Round robin${cycles === 1 ? "" : `, ${cycles} cycles`}`;
  return `${system} · ${gameName(tournament)}${tournament.over_the_board ? " · over the board" : ""}`;
}

/** @param {Tournament} tournament Where it stands. This changes with time alone. */
export function stageName({
  status,
  round,
  rounds,
  pairings,
  standings,
  starts_at,
  next_round_at,
}) {
  /** @param {string} at */
  function when(at) {
    const left = Math.ceil((Date.parse(at) - serverNow()) / 1000) * 1000;
    if (left >= COUNTDOWN_MS) return localTime(at);
    const countdown = `in ${clockFace(left).split(".")[0]}`;
    return status === "open" ? `${localTime(at)}, ${countdown}` : countdown;
  }
  if (status === "cancelled") return "Cancelled";
  if (status === "open") return starts_at ? `Starts ${when(starts_at)}` : "Open for entries";
  if (status === "finished") {
    if (!standings[0]?.points) return "Finished with no winner";
    const winners = standings.filter(({ rank }) => rank === 1);
    return winners.length > 2
      ? "Finished in a tie"
      : `Won by ${winners.map(entrantName).join(" and ")}`;
  }
  if (next_round_at) return `Round ${round + 1} starts ${when(next_round_at)}`;
  return `Round ${round} of ${rounds}${pairings.every(isSettled) ? " is over" : ""}`;
}

/** @param {Tournament} tournament Empty unless it is a match with a game played. */
export function matchName(tournament) {
  const { match } = tournament;
  const first = byNumber(tournament).get(1);
  if (!match || !first || match.wins + match.draws + match.losses === 0) return "";
  /** @type {(elo: number | null, unbounded: string) => string} */
  const signed = (elo, unbounded) =>
    elo === null ? unbounded : `${elo < 0 ? "−" : "+"}${Math.abs(Math.round(elo))}`;
  const score = `${entrantName(first)} won ${match.wins}, drew ${match.draws} and lost ${match.losses}.`;
  if (match.elo === null) return score;
  const interval = `${signed(match.elo_low, "−∞")} to ${signed(match.elo_high, "+∞")}`;
  return `${score} Elo difference: ${signed(match.elo, "")}, with 95% from ${interval}.`;
}
