/** @import { LiveGame } from "./live-game.js" */
import { serverNow } from "../api/http.js";
import { material } from "../board/material.js";
import { clockFace, LOW_MS } from "../ui/clock-face.js";
import { h, icon, redraw } from "../ui/dom.js";
import { pieceImage } from "../ui/thumbnail.js";
import { changeName, playerName, titled } from "../ui/words.js";

const TICK_MS = 100;

/**
 * A player's name, lead in material and clock.
 * @param {LiveGame} live
 * @param {AbortSignal} signal
 */
export function playerBar(live, signal) {
  const emblem = h("span", { class: "emblem" });
  const name = h("bdi");
  const caption = h("small", { class: "muted" });
  const clock = h("span", { class: "clock", role: "timer" });
  const lead = material();
  const element = h(
    "div",
    { class: "player" },
    emblem,
    h("div", {}, name, caption),
    lead.element,
    clock,
  );
  let tick = () => {};
  const timer = setInterval(() => tick(), TICK_MS);
  signal.addEventListener("abort", () => clearInterval(timer));

  /** @type {(side: string, ply: number, rows: string[] | undefined) => void} No rows while they load. */
  function show(side, ply, rows) {
    const { game, moves, held, played } = live;
    const isToMove = game.turn === side;
    const deadline = isToMove && game.clock?.deadline ? Date.parse(game.clock.deadline) : null;
    // Until both have moved, the deadline is for the first move and the clocks stand still.
    const isRunning = played.length >= 2;
    const recorded = moves.findLast((move) => move.side === side && move.ply <= ply)?.remaining_ms;
    const isReplay = game.outcome && (ply < game.ply || !game.clock);
    const standing = isReplay
      ? (recorded ?? game.clock?.initial_ms ?? game.clock?.per_move_ms)
      : game.clock?.remaining_ms[side];
    const player = playerName(game, side);
    const { account, rating, rating_change } = game.seats[side];
    const roles = [
      rating !== null &&
        [Math.round(rating), rating_change !== null && changeName(rating_change)]
          .filter(Boolean)
          .join(" "),
      player !== titled(side) && titled(side),
      held.length === 1 && held[0] === side && "you",
      game.outcome?.winner === side && "winner",
    ];

    redraw(emblem, side, () => [
      game.kind === "chess"
        ? h("img", { src: pieceImage(side === "white" ? "K" : "k"), alt: "" })
        : icon(side),
    ]);
    redraw(name, player, () => [
      account ? h("a", { href: `#/players/${account}` }, player) : player,
    ]);
    if (game.kind === "chess" && rows) lead.show(rows, side);
    element.classList.toggle("to-move", isToMove);
    element.classList.toggle("own", held.includes(side));
    clock.ariaLabel = `${titled(side)}'s clock`;
    tick = () => {
      const untilDeadline = deadline && deadline - serverNow();
      const left =
        isRunning && untilDeadline !== null
          ? Math.min(untilDeadline, standing ?? Infinity)
          : standing;
      const face = left == null ? "" : clockFace(left);
      const turn =
        untilDeadline !== null && !isRunning
          ? `${clockFace(untilDeadline)} for the first move`
          : "to move";
      const words = titled([...roles, isToMove && turn].filter(Boolean).join(" · "));
      redraw(clock, face, () => [face]);
      redraw(caption, words, () => [words]);
      clock.classList.toggle("low", left != null && left < LOW_MS);
    };
    tick();
  }

  return { element, show };
}
