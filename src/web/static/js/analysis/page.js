/** @import { Step } from "../moves/tree.js" */
/** @import { Visit } from "../types.js" */
import { sentenceOf } from "../api/http.js";
import { chessBoard } from "../board/chess-board.js";
import { gridBoard } from "../board/grid-board.js";
import { spokenMove, subline } from "../game/narration.js";
import { stepper } from "../game/stepper.js";
import { marker, proseWriter } from "../moves/prose.js";
import { proseOf } from "../moves/symbols.js";
import { lineThrough } from "../moves/tree.js";
import { addressOf, keepAddress } from "../place.js";
import { announce, fill, h, notice, redraw, setTitle, write } from "../ui/dom.js";
import { actionButton, onSubmit } from "../ui/fields.js";
import { playerName, resultName, sidesOf, titled } from "../ui/words.js";
import { addressOfStudy, keptStudy, studyOf } from "./address.js";
import { enginePanel } from "./engine.js";
import { explorerPanel } from "./explorer.js";
import { markTools } from "./marks.js";
import { newBoard } from "./new-board.js";
import { saveGame } from "./save.js";
import { tokenReader, tokensIn } from "./typed.js";

/** @param {Visit} visit */
export async function open({ query, signal }) {
  setTitle("Analysis");
  const origin = await studyOf(query);
  const { study, game } = origin;
  const isChess = study.start.kind === "chess";
  const first = await study.view(study.current);
  let flipped = isChess && query.has("flip");
  let isPlaying = false;
  let lastPlay = Promise.resolve(0);
  const refusal = notice();

  const notePlace = () =>
    keepAddress(addressOfStudy(origin, flipped), signal, () => ({ study: keptStudy(origin) }));

  /** @param {Step} step */
  function goTo(step) {
    study.current = step;
    fill(refusal);
    announce(step.parent ? spokenMove(study.start, step) : "The starting position.");
    notePlace();
    draw();
    study.view(step).then(draw, (error) => fill(refusal, sentenceOf(error)));
  }

  /** @param {string[]} tokens Moves and their notes, played after any that are under way. Gives how many were taken. */
  const play = (tokens) =>
    (lastPlay = lastPlay.then(async () => {
      const read = tokenReader(study);
      for (const [index, token] of tokens.entries()) {
        try {
          goTo(await read(token));
        } catch (error) {
          fill(refusal, sentenceOf(error));
          return index;
        }
      }
      return tokens.length;
    }));

  /** @param {string} move Dropped while another is on its way, so a double click counts once. */
  async function playOnBoard(move) {
    if (isPlaying) return;
    isPlaying = true;
    await play([move]);
    isPlaying = false;
  }

  function turnRound() {
    flipped = !flipped;
    notePlace();
    draw();
  }

  /** @param {() => void} change To the tree. */
  function rearrange(change) {
    change();
    goTo(study.current);
  }

  /** @type {(label: string, work: () => unknown) => HTMLButtonElement} */
  const button = (label, work) => actionButton(label, refusal, async () => work());

  const board = isChess ? chessBoard(playOnBoard) : gridBoard(first, playOnBoard);
  const marks = markTools(board.squares, study, () => {
    notePlace();
    draw();
  });
  const engine = enginePanel(study, play, draw, signal);
  const explorer = explorerPanel(study, play, signal);
  const steps = stepper(
    () => [study.current.ply, lineThrough(study.current).length],
    (ply) => goTo(lineThrough(study.current).findLast((step) => step.ply <= ply) ?? study.root),
    isChess && turnRound,
    signal,
  );
  const tree = h("div", { class: "tree prose" });
  const { mark } = marker(tree);
  const writer = proseWriter(study.start.position, goTo);
  const typed = h("input", {
    required: true,
    "aria-label": "Type moves",
    placeholder: `Type moves: ${isChess ? "e4 e5 Nf3" : "b2"}`,
    autocomplete: "off",
    autocapitalize: "off",
    spellcheck: "false",
  });
  const form = onSubmit(
    h("form", { class: "joined" }, typed, h("button", {}, "Play")),
    async () => {
      const tokens = tokensIn(typed.value);
      typed.value = "";
      const refused = tokens.slice(await play(tokens));
      typed.value = [...refused, typed.value].join(" ").trim();
    },
  );
  const promote = button("Make main line", () => rearrange(() => study.promote()));
  const prune = button("Delete from here", () => rearrange(() => study.prune()));
  const save = button("Save as a game", () => saveGame(origin));
  const state = h("p", { class: "muted" });
  const source =
    game &&
    h(
      "a",
      {},
      sidesOf(game)
        .map((side) => playerName(game, side))
        .join(" v "),
    );

  function draw() {
    const { current, root } = study;
    const view = study.knownView(current);
    if (view) {
      board.show({
        view,
        flipped,
        playable: view.turn !== null,
        pending: null,
        better: engine.bestMove(),
      });
      marks.show();
      const headline = view.outcome
        ? resultName(view.outcome)
        : `${titled(view.turn ?? "")} to move`;
      write(state, `${headline}. ${subline(view)}`);
    }
    redraw(tree, study.revision, () =>
      root.children[0]
        ? [h("bdi", {}, proseOf(root.comment)), " ", ...writer.line(root.children[0], false)]
        : [
            h(
              "p",
              { class: "muted" },
              "Play moves for both sides. Go back and play another to branch.",
            ),
          ],
    );
    mark(writer.buttonOf(current));
    if (source)
      source.href = addressOf(`/games/${game.id}`, {
        ply: Math.min(current.ply, game.ply),
        flip: flipped ? 1 : null,
      });
    promote.disabled = !study.canPromote;
    prune.disabled = current === root;
    save.disabled = root.children.length === 0;
    engine.show(Boolean(view?.outcome));
    explorer.show();
    steps.show();
  }

  draw();
  const heading = h(
    "section",
    { class: "card stack status" },
    h("header", {}, h("h1", {}, "Analysis"), source, state),
    h(
      "div",
      { class: "row actions" },
      button("New board", () => newBoard(study)),
      save,
    ),
  );
  const record = h(
    "section",
    { class: "card record", "aria-label": "Moves" },
    tree,
    form,
    h("div", { class: "row actions tools" }, promote, prune),
  );
  return h(
    "div",
    { class: "game analysis" },
    h("div", { class: "table" }, board.element),
    h(
      "div",
      { class: "panels" },
      heading,
      refusal,
      steps.element,
      marks.element,
      engine.element,
      record,
      explorer.element,
    ),
  );
}
