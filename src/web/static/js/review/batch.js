/** @import { Query, ReviewCounts } from "../types.js" */
import { sentenceOf } from "../api/http.js";
import { cancelReviews, countReviews, progressOf, startReviews } from "../api/reviews.js";
import { withKey } from "../ui/api-key.js";
import { announce, fill, h, notice, write } from "../ui/dom.js";
import { actionButton } from "../ui/fields.js";
import { counted } from "../ui/words.js";

// Each count is a search, and is charged to the rate limit.
const PROGRESS_MS = 2000;

/** @param {ReviewCounts} counts */
const summaryOf = ({ games, done, queued, failed, outdated }) =>
  [
    `${done.toLocaleString("en")} of ${counted(games, "finished game")} reviewed`,
    queued > 0 && `${queued.toLocaleString("en")} to go`,
    failed > 0 && `${failed.toLocaleString("en")} failed`,
    queued === 0 && outdated > 0 && `${outdated.toLocaleString("en")} without explanations`,
  ]
    .filter(Boolean)
    .join(", ") + ".";

/**
 * How many of a search's games have a review, with the buttons that review the rest and that stop.
 * @param {Query} query
 * @param {(counts: ReviewCounts, hasEnded: boolean) => void} onCounts `hasEnded` once the queue has emptied.
 * @param {AbortSignal} signal
 */
export function batchPanel(query, onCounts, signal) {
  const refusal = notice();
  const summary = h("span");
  const progress = h("progress", { "aria-label": "Games reviewed", hidden: true });
  /** One button for both, so that it keeps the focus. */
  const button = actionButton("", refusal, () => (isRunning ? cancel() : start()), {
    hidden: true,
  });
  const element = h("div", { class: "batch" }, summary, button, progress, refusal);
  let isRunning = false;
  /** Rises with each answer that is followed, so that an older request's answer is dropped. */
  let turn = 0;

  /** @param {ReviewCounts} counts */
  function show(counts) {
    const { games, done, queued, outdated } = counts;
    const wanting = games - done + outdated;
    const hasEnded = isRunning && queued === 0;
    isRunning = queued > 0;
    write(summary, games > 0 ? summaryOf(counts) : "");
    Object.assign(progress, { hidden: !isRunning, max: games, value: games - queued });
    const which = wanting === games && games > 1 ? "all " : "";
    write(button, isRunning ? "Cancel the reviews" : `Review ${which}${counted(wanting, "game")}`);
    button.hidden = !isRunning && wanting === 0;
    if (hasEnded) announce(summaryOf(counts));
    onCounts(counts, hasEnded);
  }

  /** @param {ReviewCounts} counts */
  async function follow(counts) {
    const mine = ++turn;
    const onFailure = () => write(summary, "Connection lost. The reviews go on without it.");
    try {
      while (mine === turn && !signal.aborted) {
        show(counts);
        if (counts.queued === 0) return;
        counts = await progressOf(
          (wait) => countReviews(query, wait),
          PROGRESS_MS,
          signal,
          onFailure,
        );
      }
    } catch (error) {
      if (mine === turn) fill(refusal, sentenceOf(error));
    }
  }

  async function start() {
    const counts = await withKey(() => startReviews(query));
    // They may all be done by the time of the answer.
    isRunning = true;
    follow(counts);
  }

  async function cancel() {
    await withKey(() => cancelReviews(query));
    const counts = await countReviews(query);
    follow(counts);
    if (counts.queued > 0) fill(refusal, "Someone else asked for the reviews that remain.");
  }

  const loaded = countReviews(query).then(
    (counts) => void follow(counts),
    (error) => void fill(refusal, sentenceOf(error)),
  );
  return { element, loaded };
}
