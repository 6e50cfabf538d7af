/** @import { LiveGame } from "./live-game.js" */
import { copyField, linkTo } from "../ui/copy.js";
import { h, icon } from "../ui/dom.js";
import { dateName } from "../ui/words.js";

/**
 * The game's tags, its link and position to copy, and its downloads.
 * @param {LiveGame} live
 */
export function aboutPanel(live) {
  const { id, kind, tags, played_on } = live.game;
  /** @type {(label: string, extension: string) => HTMLAnchorElement} */
  const download = (label, extension) =>
    h("a", { class: "button", download: `${id}.${extension}` }, icon("download"), label);
  const [pgn, picture] = [download("PGN", "pgn"), download("Picture", "svg")];
  const position = copyField("Position", "");
  const facts = Object.entries({ ...(played_on && { Date: dateName(played_on) }), ...tags })
    .filter(([, value]) => !/^[?.\s]*$/.test(value))
    .flatMap(([name, value]) => [h("dt", {}, name), h("dd", {}, value)]);
  const content = h(
    "div",
    { class: "stack" },
    h("dl", {}, ...facts),
    copyField("Link to watch", linkTo(id)).element,
    position.element,
    h("div", { class: "row" }, kind === "chess" && pgn, picture),
  );

  /** @type {(ply: number, isReviewed: boolean) => void} */
  function show(ply, isReviewed) {
    position.input.value = live.moves[ply - 1]?.position ?? live.game.start_position;
    pgn.href = `/v1/games/${id}/pgn${isReviewed ? "?review=true" : ""}`;
    picture.href = `/v1/games/${id}/board.svg?ply=${ply}`;
  }

  return {
    element: h(
      "details",
      { class: "card about" },
      h("summary", {}, "Details, share and download"),
      content,
    ),
    show,
  };
}
