/** @import { Game, Pairing, Tournament } from "../types.js" */
import { Problem } from "../api/http.js";
import { adjudicate, getTournament, setResult } from "../api/tournaments.js";
import { formDialog } from "../ui/dialog.js";
import { h } from "../ui/dom.js";
import { openChoices } from "../ui/fields.js";
import { playerName, sidesOf, titled } from "../ui/words.js";
import { byNumber, entrantName, scoreLine } from "./words.js";

/** @type {(legend: string, labels: Record<string, string>) => Node} */
const group = (legend, labels) =>
  openChoices(
    legend,
    "result",
    Object.entries(labels).map(([result, label]) => [
      result,
      h("strong", {}, scoreLine(result)),
      h("bdi", {}, label),
    ]),
  );

/** @type {(names: string[]) => Record<string, string>} */
const played = ([first, second]) => ({
  "1-0": `${first} wins`,
  "1/2-1/2": "Draw",
  "0-1": `${second} wins`,
  "0-0": "Both lose",
});

/**
 * Asks for a board's result.
 * @param {Tournament} tournament
 * @param {Pairing} pairing
 * @param {(result: string) => Promise<unknown>} work
 */
export function resultDialog(tournament, { round, board, seats, result, game, outcome }, work) {
  const [entrants, sides] = [byNumber(tournament), sidesOf(tournament)];
  const names = sides.flatMap((side) => entrants.get(seats[side]) ?? []).map(entrantName);
  const [first, second] = sides.map(titled);
  const effect = result
    ? `It is now ${scoreLine(result)}. Everyone can see a correction, and rounds that are paired stay as they are.`
    : game && !outcome && "This ends the game.";
  const content = [
    effect && h("p", { class: "muted" }, effect),
    group("Played", played(names)),
    group("Not played", {
      "+/-": `${second} did not come`,
      "-/+": `${first} did not come`,
      "-/-": "Neither came",
    }),
  ];
  formDialog(
    `Round ${round}, board ${board}`,
    result ? "Correct" : "Set the result",
    content,
    (values) => work(values.result),
  );
}

/** @type {(tournament: Tournament, pairing: Pairing, show: (tournament: Tournament) => unknown) => void} */
export function rulingDialog(tournament, pairing, show) {
  let known = pairing.result;
  resultDialog(tournament, pairing, async (result) => {
    const { pairings } = await getTournament(tournament.id);
    const now =
      pairings.find(({ round, board }) => round === pairing.round && board === pairing.board)
        ?.result ?? null;
    if (now !== known && now !== result) {
      known = now;
      throw new Problem(
        409,
        "stale_version",
        `The result has just become ${scoreLine(now)}. Press again to replace it.`,
      );
    }
    await show(await setResult(tournament.id, pairing, result));
  });
}

/** @param {Game} game One in play, outside any tournament. It is for an admin. */
export function adjudicationDialog(game) {
  const sides = sidesOf(game);
  /** @type {Record<string, object>} */
  const bodies = {
    "1-0": { result: "win", winner: sides[0] },
    "0-1": { result: "win", winner: sides[1] },
    "1/2-1/2": { result: "draw" },
    "0-0": { result: "none" },
  };
  const labels = { ...played(sides.map((side) => playerName(game, side))), "0-0": "No result" };
  formDialog("End this game?", "Set the result", [group("Result", labels)], ({ result }) =>
    adjudicate(game.id, bodies[result]),
  );
}
