/** @import { LiveGame } from "./live-game.js" */
/** @import * as Review from "./review.js" */
/** @import * as Verdict from "./verdict.js" */
import { sentenceOf, unreachable } from "../api/http.js";
import { loadStyles } from "../styles.js";
import { fill, h, notice } from "../ui/dom.js";

/** @typedef {{review: ReturnType<typeof Review.reviewPanel>, verdict: ReturnType<typeof Verdict.verdictPanel>}} Panels */

/**
 * The place of the review's panels, whose code is loaded only once the game is over.
 * @param {LiveGame} live
 * @param {() => void} onLoad For a game that ends on the screen.
 * @param {(review: typeof Review, verdict: typeof Verdict) => Panels} build
 */
export function findingsSlot(live, onLoad, build) {
  const element = h("div", { class: "findings" });
  /** @type {Panels | undefined} */
  let panels;
  let hasAsked = false;
  const judgements = () => panels?.review.judgements() ?? [];

  async function load() {
    hasAsked = true;
    const loading = Promise.all([
      import("./review.js"),
      import("./verdict.js"),
      loadStyles("review"),
    ]);
    const [review, verdict] = await loading.catch(unreachable);
    panels = build(review, verdict);
    fill(element, panels.review.element, panels.verdict.element);
  }

  /** @type {(ply: number, aside: import("./variations.js").Aside | null) => void} */
  function show(ply, aside) {
    if (live.game.outcome && !hasAsked)
      load().then(onLoad, (error) =>
        fill(element, notice(`${sentenceOf(error)} Reload to review the game.`)),
      );
    panels?.review.show(ply);
    panels?.verdict.show(ply, aside, judgements());
  }

  return { element, load, show, judgements };
}
