/** @import { Outcome, Pairing, Standing, Tournament } from "../types.js" */
import { serverNow } from "../api/http.js";
import { clockFace } from "../ui/clock-face.js";
import { accountName } from "../ui/names.js";
import { counted, gameName, sidesOf } from "../ui/words.js";

/** @param {number} points Gives, say, "2½". */
export const pointsName = (points) =>
  points % 1 ? `${Math.floor(points) || ""}½` : String(points);

/** @param {Standing} entrant */
export const entrantName = ({ account, name }) => (account ? accountName(account) : name);

/** @type {(outcome: Outcome, side: string) => number} */
export const pointsFor = ({ result, winner }, side) =>
  result === "draw" ? 0.5 : Number(winner === side);

/** @type {(outcome: Outcome, side: string) => string} A game that was not played has + or −. */
export function markFor(outcome, side) {
  const isPlayed = outcome.reason !== "forfeit" && outcome.result !== "none";
  return isPlayed ? pointsName(pointsFor(outcome, side)) : outcome.winner === side ? "+" : "−";
}

/** @type {(tournament: Tournament, outcome: Outcome) => string} */
export const scoreLine = (tournament, outcome) =>
  sidesOf(tournament)
    .map((side) => markFor(outcome, side))
    .join(" : ");

/** @param {Pairing} pairing */
export const isBye = ({ seats }) => Object.keys(seats).length === 1;

/** @param {Pairing} pairing */
export const isSettled = (pairing) => Boolean(pairing.outcome) || isBye(pairing);

/** @param {Tournament} tournament */
export const byNumber = ({ standings }) => new Map(standings.map((each) => [each.number, each]));

/** @param {Tournament} tournament */
export function formatName(tournament) {
  const { format, rounds, cycles } = tournament;
  const system =
    format === "swiss"
      ? `Swiss, ${counted(rounds, "round")}`
      : `Round robin${cycles === 1 ? "" : `, ${cycles} cycles`}`;
  return `${system} · ${gameName(tournament)}`;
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
  const until = (at) =>
    clockFace(Math.ceil((Date.parse(at) - serverNow()) / 1000) * 1000).split(".")[0];
  if (status === "cancelled") return "Cancelled";
  if (status === "open") return starts_at ? `Starts in ${until(starts_at)}` : "Open for entries";
  if (status === "finished") {
    const winners = standings.filter(({ rank }) => rank === 1);
    return winners.length > 2
      ? "Finished in a tie"
      : `Won by ${winners.map(entrantName).join(" and ")}`;
  }
  if (next_round_at) return `Round ${round + 1} starts in ${until(next_round_at)}`;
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
