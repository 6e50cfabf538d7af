/** @import { Game, News, Visit } from "../types.js" */
import { followNews } from "../api/events.js";
import { serverNow } from "../api/http.js";
import { getGame } from "../api/routes.js";
import { getTournament } from "../api/tournaments.js";
import { clockFace } from "../ui/clock-face.js";
import { h, redraw, setTitle, write } from "../ui/dom.js";
import { thumbnail } from "../ui/thumbnail.js";
import { playerName, sidesOf } from "../ui/words.js";
import { entrantName, markFor, pointsName, stageName } from "./words.js";

const MOST_BOARDS = 32;
const MOST_RANKED = 20;
// A board's height with its two names, for a width of 1.
const BOARD_HEIGHT = 1.24;

/** @type {(game: Game, side: string) => string} A result, or else the clock. */
function figureOf({ outcome, clock, turn, ply }, side) {
  if (outcome) return markFor(outcome, side);
  const standing = clock?.remaining_ms[side] ?? 0;
  const isRunning = turn === side && ply >= 2 && clock?.deadline;
  return clockFace(isRunning ? Math.min(standing, Date.parse(isRunning) - serverNow()) : standing);
}

/** @param {string} id */
function board(id) {
  const picture = h("div", { class: "picture" });
  const bars = [0, 1].map(() => h("div", { class: "bar" }, h("bdi"), h("strong")));
  const element = h("a", { class: "wall-board", href: `#/games/${id}` }, bars[1], picture, bars[0]);
  /** @param {Game | undefined} game */
  function show(game) {
    if (!game) return;
    redraw(picture, game.position, () => [thumbnail(game.kind, game.board)]);
    for (const [index, side] of sidesOf(game).entries()) {
      write(
        bars[index].children[0],
        `${game.kind === "chess" ? "" : `${side.toUpperCase()} `}${playerName(game, side)}`,
      );
      write(bars[index].children[1], figureOf(game, side));
      bars[index].classList.toggle("to-move", game.turn === side);
    }
  }
  return { id, element, show };
}

/** @type {(count: number, width: number, height: number) => number} The widest that so many boards can be. */
function fittingWidth(count, width, height) {
  const widths = Array.from({ length: count }, (_, index) =>
    Math.min(width / (index + 1), height / Math.ceil(count / (index + 1)) / BOARD_HEIGHT),
  );
  return Math.floor(Math.max(0, ...widths));
}

/** @param {Visit} visit The round's boards on one screen, from one stream. */
export async function open({ id, signal }) {
  let tournament = await getTournament(id);
  /** @type {Map<string, Game>} */
  const games = new Map();
  /** @type {ReturnType<typeof board>[]} */
  let boards = [];
  setTitle(tournament.name);
  const [stage, grid, ranking] = [h("h2"), h("div", { class: "boards" }), h("ol")];

  /** @param {Game} game */
  function keep(game) {
    if (game.version >= (games.get(game.id)?.version ?? 0)) games.set(game.id, game);
  }

  function draw() {
    const { round, pairings, standings } = tournament;
    const inPlay = [...games.values()].filter(({ outcome }) => !outcome).map((game) => game.id);
    const ofRound = pairings.flatMap((pairing) => (pairing.round === round && pairing.game) || []);
    const all = [...new Set([...ofRound, ...inPlay])];
    // The top boards; but where there is no room for all, a finished game gives way.
    const isCrowded = all.length > MOST_BOARDS;
    const shown = isCrowded
      ? [
          ...all.filter((each) => !games.get(each)?.outcome),
          ...all.filter((each) => games.get(each)?.outcome),
        ].slice(0, MOST_BOARDS)
      : all;
    redraw(grid, shown, () => (boards = shown.map(board)).map(({ element }) => element));
    for (const { id, show } of boards) show(games.get(id));
    const { clientWidth, clientHeight } = grid;
    grid.style.setProperty(
      "--width",
      `${fittingWidth(boards.length, clientWidth, clientHeight)}px`,
    );
    write(
      stage,
      stageName(tournament) + (isCrowded ? ` · ${MOST_BOARDS} of ${all.length} boards` : ""),
    );
    redraw(ranking, tournament.version, () =>
      standings
        .slice(0, MOST_RANKED)
        .map((entrant) =>
          h(
            "li",
            { class: "bar" },
            h("span", { class: "muted" }, String(entrant.rank)),
            h("bdi", {}, entrantName(entrant)),
            h("strong", {}, pointsName(entrant.points)),
          ),
        ),
    );
  }

  /** The stream has the games in play, but not those that were over before it began. */
  async function fetchFinished() {
    const over = tournament.pairings.filter(
      ({ round, outcome }) => round === tournament.round && outcome,
    );
    for (const { game } of over.slice(0, MOST_BOARDS)) {
      if (game && !games.get(game)?.outcome) await getGame(game).then(keep, () => {});
    }
  }

  /** @param {News} news */
  function onData(news) {
    if (news.game) keep(news.game);
    if (!news.tournament || news.tournament.version < tournament.version) return;
    if (news.tournament.round !== tournament.round) {
      for (const { id, outcome } of games.values()) if (outcome) games.delete(id);
    }
    tournament = news.tournament;
    fetchFinished();
  }

  function onOpen() {
    for (const { id, outcome } of games.values()) if (!outcome) games.delete(id);
  }

  const timer = setInterval(draw, 100);
  signal.addEventListener("abort", () => clearInterval(timer));
  followNews(`/tournaments/${id}/events?boards=true&standings=true`, { onOpen, onData }, signal);
  const title = h("h1", {}, h("a", { href: `#/tournaments/${id}` }, h("bdi", {}, tournament.name)));
  return h(
    "div",
    { class: "wall" },
    h("header", { class: "row spread" }, title, stage),
    grid,
    ranking,
  );
}
