/** @import { LiveGame } from "./live-game.js" */
import { login } from "../storage.js";
import { copyField, linkTo } from "../ui/copy.js";
import { h, icon, redraw } from "../ui/dom.js";
import { dateName, known } from "../ui/words.js";

/**
 * The game's tags, its link and position to copy, and its downloads.
 * @param {LiveGame} live
 */
export function aboutPanel(live) {
  const { id, kind } = live.game;
  /** @type {(label: string, extension: string) => HTMLAnchorElement} */
  const download = (label, extension) =>
    h("a", { class: "button", download: `${id}.${extension}` }, icon("download"), label);
  const [pgn, gif] = [download("PGN", "pgn"), download("Game as GIF", "gif")];
  const [png, svg] = [download("Board as PNG", "png"), download("Board as SVG", "svg")];
  const position = copyField("Position", "");
  const facts = h("dl");
  const content = h(
    "div",
    { class: "stack" },
    facts,
    copyField("Link to watch", linkTo(id)).element,
    position.element,
    h("div", { class: "row" }, kind === "chess" && pgn, gif, png, svg),
  );

  if (login()?.admin) {
    import("../admin/game.js")
      .then(async ({ gameAdministration }) => content.append(await gameAdministration(live.game)))
      // The game is worth showing without it.
      .catch(() => {});
  }

  /** @type {(ply: number, aside: string | undefined, isReviewed: boolean, below: string) => void} */
  function show(ply, aside, isReviewed, below) {
    const { game, moves } = live;
    const date = dateName(game) || game.tags.Date;
    redraw(facts, [game.tags, date], () =>
      Object.entries({ ...game.tags, Date: date })
        .filter(([, value]) => known(value))
        .flatMap(([name, value]) => [h("dt", {}, name), h("dd", {}, value)]),
    );
    position.input.value = aside ?? moves[ply - 1]?.position ?? game.start_position;
    pgn.href = `/v1/games/${id}/pgn${isReviewed ? "?review=true" : ""}`;
    gif.href = `/v1/games/${id}/game.gif?side=${below}`;
    png.href = `/v1/games/${id}/board.png?side=${below}&ply=${ply}`;
    svg.href = `/v1/games/${id}/board.svg?side=${below}&ply=${ply}`;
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
