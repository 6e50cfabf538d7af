/** @import { Review, ReviewedMove } from "../types.js" */
/** @import { LiveGame } from "./live-game.js" */
import { hasCode } from "../api/http.js";
import { getReview, progressOf, startReview } from "../api/reviews.js";
import { LABEL_SIGNS } from "../moves/symbols.js";
import { addressOf } from "../place.js";
import { withKey } from "../ui/api-key.js";
import { announce, fill, h, notice, write } from "../ui/dom.js";
import { actionButton, attempt } from "../ui/fields.js";
import { counted, sidesOf, titled } from "../ui/words.js";
import { winGraph } from "./graph.js";

const PROGRESS_MS = 500;
const LABELS = Object.keys(LABEL_SIGNS);

/**
 * @param {Review} review
 * @param {string[]} sides
 * @param {(moves: ReviewedMove[]) => void} visit Gets the moves behind a count that is pressed.
 */
function scoreTable({ accuracy, moves }, sides, visit) {
  /** @type {(side: string, label: string) => Node} */
  function count(side, label) {
    const found = moves.filter((move) => move.side === side && move.label === label);
    const title = `Go to ${titled(side)}'s next ${label}`;
    const button = { class: "link", title, onclick: () => visit(found) };
    return h("td", {}, found[0] ? h("button", button, String(found.length)) : "0");
  }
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
      ...LABELS.map((label) => count(side, label)),
    );
  const signs = LABELS.map((label) => {
    const sign = { class: `sign ${label}`, role: "img", title: titled(label) };
    return h("b", { ...sign, "aria-label": titled(label) }, LABEL_SIGNS[label]);
  });
  const heads = ["Accuracy", ...signs].map((name) => h("th", { scope: "col" }, name));
  return h("table", {}, h("tr", {}, h("td"), ...heads), ...sides.map(row));
}

/**
 * The way to practice: for the side that this browser played, or else for each side.
 * @type {(live: LiveGame, moves: ReviewedMove[]) => Node | false}
 */
function practiceLinks({ game, held }, moves) {
  const links = (held.length === 1 ? held : sidesOf(game))
    .filter((side) => moves.some((move) => move.side === side && move.label))
    .map((side) =>
      h(
        "a",
        { class: "button", href: addressOf("/practice", { game: game.id, side }) },
        held.length === 1 ? "Retry my mistakes" : `Retry as ${titled(side)}`,
      ),
    );
  return links.length > 0 && h("div", { class: "row tools" }, ...links);
}

/**
 * A finished game's review: the button that starts it, its progress, and then its graph and counts.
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
  // A review that waits among many goes first when it is asked for by itself.
  const hurry = actionButton("Review it now", refusal, () => withKey(() => startReview(id)));
  const findings = h("div", { class: "stack" });
  const work = h("div", { class: "stack" }, start);
  const element = h(
    "section",
    { class: "card stack review", "aria-label": "Review" },
    findings,
    work,
    refusal,
  );
  /** @type {ReviewedMove[]} */
  let judgements = [];
  /** @type {ReturnType<typeof winGraph> | undefined} */
  let graph;
  let shownPly = 0;

  /** Starting a review may need the API key, but reading one that exists never does. */
  async function begin() {
    try {
      return await startReview(id);
    } catch (error) {
      if (!hasCode(error, "unauthorized")) throw error;
      const existing = judgements[0] ? null : await getReview(id).catch(() => null);
      return existing && existing.status !== "failed" ? existing : withKey(() => startReview(id));
    }
  }

  /** @param {Review} review */
  async function watch(review) {
    fill(work, h("strong", {}, "Reviewing the game"), progress, progressNote, isStored && hurry);
    const onFailure = () => write(progressNote, "Connection lost. Reconnecting…");
    try {
      while (["queued", "running"].includes(review.status) && !signal.aborted) {
        const { status, analysed_plies, total_plies } = review;
        Object.assign(progress, { max: total_plies, value: analysed_plies });
        hurry.hidden = status !== "queued";
        write(
          progressNote,
          status === "queued"
            ? "Waiting for its turn"
            : `${analysed_plies} of ${counted(total_plies, "move")}`,
        );
        review = await progressOf((wait) => getReview(id, wait), PROGRESS_MS, signal, onFailure);
      }
    } finally {
      fill(work, start);
    }
    if (review.status === "failed") fill(refusal, review.detail ?? "The review failed.");
    if (review.status === "done" && review.moves[0] && !signal.aborted) present(review);
  }

  /** @param {Review} review */
  function present(review) {
    judgements = review.moves;
    graph = winGraph(judgements, sides[0], goTo);
    /** @param {ReviewedMove[]} moves */
    const visit = (moves) => goTo((moves.find(({ ply }) => ply > shownPly) ?? moves[0]).ply);
    fill(
      findings,
      graph.element,
      scoreTable(review, sides, visit),
      practiceLinks(live, judgements),
    );
    fill(start, "Review again, with explanations").className = "";
    fill(work, !review.explained && start);
    announce("The review is ready.");
    onDone();
  }

  start.addEventListener("click", () => attempt(start, refusal, async () => watch(await begin())));
  if (isStored) attempt(start, refusal, async () => watch(await getReview(id)));

  /** @param {number} ply */
  function show(ply) {
    shownPly = ply;
    element.hidden = !live.game.outcome || live.game.ply === 0;
    graph?.show(ply);
  }

  return { element, show, judgements: () => judgements };
}
