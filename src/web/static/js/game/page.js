/** @import { Step } from "../moves/tree.js" */
/** @import { Visit } from "../types.js" */
/** @import { Aside } from "./variations.js" */
import { unreachable } from "../api/http.js";
import { getGame, getRelated } from "../api/routes.js";
import { chessBoard } from "../board/chess-board.js";
import { lineThrough, pathTo, stepAlong } from "../moves/tree.js";
import { addressOf, keepAddress } from "../place.js";
import { login } from "../storage.js";
import { announce, h, setTitle } from "../ui/dom.js";
import { sidesOf } from "../ui/words.js";
import { aboutPanel } from "./about.js";
import { commentary } from "./commentary.js";
import { findingsSlot } from "./findings-slot.js";
import { LiveGame, withMoves } from "./live-game.js";
import { messageSlot } from "./message-slot.js";
import { moveList } from "./move-list.js";
import { headline, spokenMove } from "./narration.js";
import { playerBar } from "./player-bar.js";
import { statusPanel } from "./status.js";
import { stepper } from "./stepper.js";
import { gameTools } from "./tools.js";
import { returnToTournament } from "./tournament-return.js";
import { typedMoveForm } from "./typed-move.js";
import { Variations } from "./variations.js";

/** @param {Visit} visit */
export async function open({ id, query, signal }) {
  const live = new LiveGame(await withMoves(await getGame(id)), draw, signal);
  const related = live.game.outcome ? await getRelated(id) : null;
  const playing = live.game.outcome ? null : await import("../play/controls.js").catch(unreachable);
  const hasArbiter = live.game.tournament || (!related && (live.game.clock || login()?.admin));
  const forArbiter = hasArbiter ? await import("./arbiter.js").catch(unreachable) : null;
  const isChess = live.game.kind === "chess";
  /** @type {number | null} The ply being looked at, or null to keep up with the game. */
  let browsed = /^\d+$/.test(query.get("ply") ?? "") ? Number(query.get("ply")) : null;
  /** @type {Aside | null} */
  let aside = null;
  let isTurnedRound = query.has("flip");
  let hasStepped = false;
  const shownPly = () => Math.min(browsed ?? Infinity, live.game.ply);

  /** @param {number} ply */
  function goTo(ply) {
    browsed = ply >= live.game.ply ? null : Math.max(ply, 0);
    aside = null;
    arrive();
  }

  /** @param {Step} step */
  function enter(step) {
    aside = variations.asideAt(step);
    browsed = aside.ply;
    arrive();
  }

  /** @param {number} ply Along the line being looked at, which before a variation is the game. */
  function stepTo(ply) {
    const step = aside && lineThrough(aside.step).findLast((each) => each.ply <= ply);
    if (step) enter(step);
    else goTo(ply);
  }

  /** @returns {[number, number]} */
  const place = () =>
    aside
      ? [aside.step.ply, lineThrough(aside.step).at(-1)?.ply ?? 0]
      : [shownPly(), live.game.ply];

  function arrive() {
    hasStepped = true;
    const move = aside?.step ?? live.moves[shownPly() - 1];
    announce(move ? spokenMove(live.game, move) : "The starting position.");
    draw();
    notePlace();
  }

  function notePlace() {
    const moves = aside && pathTo(aside.step).map(({ move }) => move);
    const here = { ply: aside?.ply ?? browsed, ...(aside && { [aside.line]: moves?.join() }) };
    keepAddress(addressOf(`/games/${id}`, { ...here, flip: isTurnedRound ? 1 : null }), signal);
  }

  /**
   * Goes to the address's place in a line, unless the visitor has moved on while it loaded.
   * @type {(line: string, root: Step) => void}
   */
  function resume(line, root) {
    const step = stepAlong(root, query.get(line)?.split(",") ?? []);
    if (step?.parent && !hasStepped) enter(step);
  }

  function onReview() {
    const move = findings.judgements()[shownPly() - 1];
    for (const line of /** @type {const} */ (["better", "refutation"])) {
      if (move) resume(line, variations.reviewLine(move, line));
    }
    draw();
  }

  function turnRound() {
    isTurnedRound = !isTurnedRound;
    draw();
    notePlace();
  }

  const controls = playing?.playControls(live, draw, signal);
  /** @param {string} move */
  const play = (move) => controls?.onMove(move);
  const board = isChess
    ? chessBoard(play, controls?.onPlan)
    : (await import("../board/grid-board.js").catch(unreachable)).gridBoard(live.game, play);
  const [top, bottom] = [playerBar(live, signal), playerBar(live, signal)];
  const status = statusPanel(live, () => goTo(Infinity), signal);
  if (controls) status.element.querySelector(".alerts")?.append(controls.question);
  const variations = new Variations(live, draw, signal);
  const findings = findingsSlot(live, draw, ({ reviewPanel }, { verdictPanel }) => ({
    review: reviewPanel(live, Boolean(related?.review), goTo, onReview, signal),
    verdict: verdictPanel(live, variations, goTo, enter),
  }));
  const moves = moveList(live, variations, goTo, enter);
  const comment = commentary(live, variations, enter);
  const tools = gameTools(live, related);
  const steps = stepper(place, stepTo, isChess && turnRound, signal);
  const typed = typedMoveForm(live);
  const about = aboutPanel(live);
  const messages = messageSlot(live, signal);
  const arbiter = forArbiter?.arbiterPanel(live, related, signal);
  const record = h(
    "section",
    { class: "card record", "aria-label": "Moves" },
    moves.element,
    typed.element,
    tools.element,
  );
  const panels = [
    status.element,
    steps.element,
    findings.element,
    record,
    messages.element,
    arbiter?.element,
    comment.element,
    controls?.settings,
    about.element,
  ];
  const element = h(
    "div",
    { class: "game" },
    h("div", { class: "table" }, top.element, board.element, bottom.element),
    h("div", { class: "panels" }, ...panels),
  );

  function draw() {
    const { game, held, pending } = live;
    const ply = shownPly();
    if (ply === game.ply) browsed = null;
    const sides = sidesOf(game);
    const flipped = (held.length === 1 && held[0] === sides[1]) !== isTurnedRound;
    const judgements = findings.judgements();
    const judged = aside ? null : judgements[ply - 1];
    const variation = aside?.line === "variation" ? aside.step : null;
    const view = aside ? variations.viewOf(aside.step) : live.viewAt(ply);
    // Fetching the neighbours now makes the next step instant.
    if (browsed !== null) for (const near of [ply - 1, ply + 1]) live.viewAt(near);
    const plans = controls?.show(browsed === null);
    if (view) {
      board.show({
        ...plans,
        view,
        flipped,
        playable: browsed === null && !pending && held.includes(game.turn ?? ""),
        pending: (browsed === null && pending?.move) || null,
        better: judged?.label ? judged.best_move : null,
      });
    }
    top.show(sides[flipped ? 0 : 1], ply, view?.board);
    bottom.show(sides[flipped ? 1 : 0], ply, view?.board);
    element.dataset.status = game.status;
    element.classList.toggle("seated", held.length > 0);
    status.show(browsed !== null && !game.outcome);
    element.classList.toggle("reviewed", judgements.length > 0);
    findings.show(ply, aside);
    moves.show(ply, variation, judgements);
    comment.show(ply, variation);
    tools.show(ply, aside?.step ?? null, flipped);
    steps.show();
    typed.show();
    about.show(ply, aside ? view?.position : undefined, judgements.length > 0, sides[+flipped]);
    messages.show();
    arbiter?.show();
    if (!signal.aborted) setTitle(headline(live));
  }

  if (live.game.outcome) await findings.load();
  draw();
  if (query.has("variation") && live.moves[shownPly() - 1]?.variations[0]) {
    resume("variation", await variations.treeAt(shownPly()));
  }
  returnToTournament(live, element, signal);
  live.follow();
  return element;
}
