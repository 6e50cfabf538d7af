/** @import { Review, ReviewedMove } from "../types.js" */
/** @import { LiveGame } from "./live-game.js" */
import { hasCode, pause, persist } from "../api/http.js";
import { getReview, startReview } from "../api/routes.js";
import { withKey } from "../ui/api-key.js";
import { announce, fill, h, notice, redraw } from "../ui/dom.js";
import { attempt } from "../ui/fields.js";
import { scoreName, sidesOf, titled } from "../ui/words.js";
import { winGraph } from "./graph.js";
import { LABEL_SIGNS } from "../moves/symbols.js";

const POLL_MS = 400;

/** @type {(review: Review, sides: string[]) => Node} */
function scoreTable({ accuracy, moves }, sides) {
  /** @param {string} side */
  const row = (side) =>
    h(
      "tr",
      {},
      h("th", { scope: "row" }, titled(side)),
      h(
        "td",
        { class: "accuracy" },
        accuracy?.[side] == null ? "–" : `${Math.round(accuracy[side])}%`,
      ),
      ...Object.keys(LABEL_SIGNS).map((label) =>
        h(
          "td",
          {},
          String(moves.filter((move) => move.side === side && move.label === label).length),
        ),
      ),
    );
  const heads = ["Accuracy", "Inaccuracies", "Mistakes", "Blunders"].map((name) =>
    h("th", { scope: "col" }, name),
  );
  return h("table", {}, h("tr", {}, h("td"), ...heads), ...sides.map(row));
}

/** @param {ReviewedMove} move */
const faultOf = ({ notation, label }) =>
  `${notation} is ${label === "inaccuracy" ? "an" : "a"} ${label}.`;

/** @type {(move: ReviewedMove, side: string) => [string, string]} */
function verdict(move, side) {
  const { notation, label, best_notation, win_percent } = move;
  const score = scoreName(move) && ` (${scoreName(move)})`;
  return [
    label
      ? `${faultOf(move)} ${best_notation} was better.`
      : `${notation} is ${notation === best_notation ? "the best move" : "a sound move"}.`,
    `${titled(side)}'s chances: ${Math.round(win_percent[side])}%${score}`,
  ];
}

/**
 * A finished game's review: the button that starts it, its progress, and then its findings.
 * @param {LiveGame} live
 * @param {boolean} isStored Whether the game has a review already.
 * @param {(ply: number) => void} goTo
 * @param {() => void} onDone
 * @param {AbortSignal} signal
 */
export function reviewPanel(live, isStored, goTo, onDone, signal) {
  const { id } = live.game;
  const sides = sidesOf(live.game);
  const refusal = notice();
  const start = h("button", { class: "primary large" }, "Review this game");
  const progress = h("progress", { "aria-label": "Review progress" });
  const progressNote = h("small", { class: "muted" });
  const comment = h("p", { class: "verdict", "aria-live": "polite" });
  const element = h(
    "section",
    { class: "card stack review", "aria-label": "Review" },
    start,
    refusal,
  );
  /** @type {ReviewedMove[]} */
  let judgements = [];
  /** @type {ReturnType<typeof winGraph> | undefined} */
  let graph;
  let hasFailed = false;

  /** Starting a review may need the API key, but reading one that exists never does. */
  async function begin() {
    try {
      return await startReview(id, hasFailed);
    } catch (error) {
      if (!hasCode(error, "unauthorized")) throw error;
      const existing = hasFailed ? null : await getReview(id).catch(() => null);
      return existing ?? withKey(() => startReview(id, hasFailed));
    }
  }

  /** @param {Review} review */
  async function watch(review) {
    fill(element, h("strong", {}, "Reviewing the game"), progress, progressNote);
    try {
      while (["queued", "running"].includes(review.status) && !signal.aborted) {
        const { status, analysed_plies, total_plies } = review;
        Object.assign(progress, { max: total_plies, value: analysed_plies });
        fill(
          progressNote,
          status === "queued"
            ? "Waiting for its turn"
            : `${analysed_plies} of ${total_plies} moves`,
        );
        await pause(POLL_MS, signal);
        review = await persist(() => getReview(id), signal);
      }
    } finally {
      fill(element, start, refusal);
    }
    hasFailed = review.status === "failed";
    if (hasFailed) fill(refusal, review.detail ?? "The review failed.");
    if (review.status !== "done") return;
    judgements = review.moves;
    graph = winGraph(judgements, sides[0], goTo);
    fill(element, comment, graph.element, scoreTable(review, sides));
    announce("The review is ready.");
    onDone();
  }

  start.addEventListener("click", () => attempt(start, refusal, async () => watch(await begin())));
  if (isStored) attempt(start, refusal, async () => watch(await getReview(id)));

  /** @type {(ply: number, isAside: boolean) => void} */
  function show(ply, isAside) {
    element.hidden = !live.game.outcome || live.game.ply === 0;
    graph?.show(ply);
    const [move, next] = isAside ? [] : [judgements[ply - 1], judgements[ply]];
    const [judgement, chances] = move
      ? verdict(move, sides[0])
      : [isAside ? "A variation" : "The starting position", "Step with the arrow keys."];
    redraw(comment, [ply, isAside, judgements.length], () => [
      h("strong", {}, judgement),
      h(
        "small",
        { class: "muted" },
        next?.label ? `Next, ${faultOf(next)} The board shows ${next.best_notation}.` : chances,
        " ",
        move?.label &&
          h(
            "button",
            { class: "link", onclick: () => goTo(ply - 1) },
            `Show ${move.best_notation}`,
          ),
      ),
    ]);
  }

  return { element, show, judgements: () => judgements };
}
