// What a game in play adds to the board: premoves, confirming a move, and sounds.

/** @import { LiveGame } from "../game/live-game.js" */
import { bySquare } from "../board/squares.js";
import { recall, remember } from "../storage.js";
import { announce, h } from "../ui/dom.js";
import { checkbox } from "../ui/fields.js";
import { isSoundOn, switchSound } from "../ui/sound.js";
import { confirmation, isSlow, moveInWords, wantsConfirmation } from "./confirm.js";
import { gameSounds } from "./sounds.js";

/**
 * A move as `legal_moves` spells it. In standard chess, the king may be dropped on its rook too.
 * @type {(live: LiveGame, move: string) => string}
 */
function asListed({ game }, move) {
  const isKing = game.kind === "chess" && /k/i.test(bySquare(game.board)[move.slice(0, 2)]);
  if (!isKing || game.options.chess960) return move;
  return move.replace(/^e([18])h\1$/, "e$1g$1").replace(/^e([18])a\1$/, "e$1c$1");
}

/** @type {(label: string, onSwitch: (isOn: boolean) => void) => [HTMLElement, HTMLInputElement]} */
function setting(label, onSwitch) {
  const element = checkbox(label, {});
  const input = /** @type {HTMLInputElement} */ (element.firstChild);
  input.addEventListener("change", () => onSwitch(input.checked));
  return [element, input];
}

/**
 * @param {LiveGame} live
 * @param {() => void} draw
 * @param {AbortSignal} signal
 */
export function playControls(live, draw, signal) {
  /** @type {{move: string, isPremove: boolean, ply: number, position: string} | null} */
  let plan = null;
  const sound = gameSounds(live, signal);
  const question = confirmation((isConfirmed) => {
    const move = plan?.move;
    plan = null;
    if (move && isConfirmed) send(move);
    draw();
  });
  const [soundField, soundBox] = setting("Sound", switchSound);
  const [confirmField, confirmBox] = setting("Confirm my move", (isOn) => {
    remember("confirm", isOn);
    plan = null;
    draw();
  });
  const settings = h(
    "section",
    { class: "card row settings", "aria-label": "Settings" },
    soundField,
    confirmField,
  );
  for (const type of ["sound", "storage"]) addEventListener(type, showSettings, { signal });

  function showSettings() {
    settings.hidden = Boolean(live.game.outcome);
    soundBox.checked = isSoundOn();
    confirmField.hidden = live.held.length === 0 || !isSlow(live.game);
    confirmBox.checked = recall("confirm", false);
  }

  /** @param {string} move */
  const send = (move) => live.game.turn && live.act(live.game.turn, "moves", move);

  /** @type {(move: string, isPremove: boolean) => void} */
  function hold(move, isPremove) {
    const { ply, position } = live.game;
    plan = { move: asListed(live, move), isPremove, ply, position };
    draw();
  }

  /** @param {string} move An illegal one goes straight to the server, which says why. */
  function onMove(move) {
    if (wantsConfirmation(live.game) && live.game.legal_moves.includes(asListed(live, move)))
      return hold(move, false);
    plan = null;
    send(move);
  }

  /** @param {string | null} move Null cancels a premove, or a move that awaits confirming. */
  function onPlan(move) {
    announce(move ? `Premove: ${moveInWords(move)}.` : "Cancelled.");
    if (move) return hold(move, true);
    plan = null;
    draw();
  }

  /** The side that may premove. Whoever asks to confirm each move gets no way round that. */
  function premover() {
    const { game, held } = live;
    const mayPremove = game.kind === "chess" && game.turn && !wantsConfirmation(game);
    return mayPremove && held.length === 1 ? held[0] : null;
  }

  /** Drops a plan that the game has overtaken, and plays a premove whose turn has come. */
  function settle() {
    if (!plan) return;
    const { game, moves, held, pending, refusal } = live;
    const { move, isPremove, ply, position } = plan;
    const isOwnTurn = held.includes(game.turn ?? "");
    if (!isPremove) {
      if (!isOwnTurn || pending?.move || game.position !== position) plan = null;
      return;
    }
    const positionThen = ply === 0 ? game.start_position : moves[ply - 1]?.position;
    // Two plies may pass: the player's own move, if that was still on its way, and the reply.
    if (!premover() || positionThen !== position || game.ply > ply + 2) plan = null;
    else if (!isOwnTurn || pending) plan = { ...plan, ply: game.ply, position: game.position };
    else {
      plan = null;
      // Not during the drawing that called this, because sending draws too.
      if (!refusal && game.legal_moves.includes(move)) queueMicrotask(() => send(move));
    }
  }

  /**
   * @param {boolean} isPresent Whether the board shows the position that the game is in.
   * @returns {import("../board/squares.js").Plans}
   */
  function show(isPresent) {
    sound();
    settle();
    showSettings();
    const shown = isPresent ? plan : null;
    const proposed = shown && !shown.isPremove ? shown.move : null;
    question.show(proposed);
    return {
      proposed,
      premove: shown?.isPremove ? shown.move : null,
      premover: isPresent ? premover() : null,
    };
  }

  return { question: question.element, settings, onMove, onPlan, show };
}
