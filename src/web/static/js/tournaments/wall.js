/** @import { Game, News, Tournament, Visit } from "../types.js" */
import { followNews } from "../api/events.js";
import { serverNow } from "../api/http.js";
import { getGame } from "../api/routes.js";
import { getTournament } from "../api/tournaments.js";
import { clockFace } from "../ui/clock-face.js";
import { h, redraw, setTitle, svg, write } from "../ui/dom.js";
import { thumbnail } from "../ui/thumbnail.js";
import { counted, playerName, sidesOf } from "../ui/words.js";
import {
  byNumber,
  entrantName,
  isBye,
  marksOf,
  pairingsOf,
  pointsName,
  resultOf,
  scoreLine,
  stageName,
} from "./words.js";

const MOST_BOARDS = 32;
const MOST_RANKED = 20;
// A board's height with its two names, for a width of 1.
const BOARD_HEIGHT = 1.24;
const FEWEST_LINES = 10;
const SMALL_BOARDS = ["nw", "n", "ne", "w", "c", "e", "sw", "s", "se"];

/** @type {(game: Game, side: string, result: string | null) => string} A result, or else the clock. */
function figureOf(game, side, result) {
  const { outcome, clock, turn, ply } = game;
  const score = result ?? (outcome && resultOf(game, outcome));
  if (score) return marksOf(score)[sidesOf(game).indexOf(side)];
  if (outcome) return "";
  const standing = clock?.remaining_ms[side] ?? 0;
  const isRunning = turn === side && ply >= 2 && clock?.deadline;
  return clockFace(isRunning ? Math.min(standing, Date.parse(isRunning) - serverNow()) : standing);
}

/** @param {Game} game In Ultimate it also marks the small boards that are decided, and those that can be played in. */
function pictureOf({ kind, board, turn, details: { boards, active_board } }) {
  const picture = thumbnail(kind, board);
  for (const [at, owner] of [...(boards?.join("") ?? "")].entries()) {
    const place = {
      x: (at % 3) * 3 + 0.1,
      y: Math.floor(at / 3) * 3 + 0.1,
      width: 2.8,
      height: 2.8,
    };
    const isActive = turn && (active_board ?? SMALL_BOARDS[at]) === SMALL_BOARDS[at];
    if (owner !== ".")
      picture.append(
        svg("rect", { class: "decided", ...place }),
        svg("use", { href: `#icon-${owner}`, class: `icon ${owner} owner`, ...place }),
      );
    else if (isActive) picture.prepend(svg("rect", { class: "active", ...place }));
  }
  return picture;
}

/** @param {Tournament} tournament Before the start. */
function invitation({ id, standings, over_the_board }) {
  const isLocal = /^(localhost|127\.|\[::1\])/.test(location.hostname);
  return h(
    "div",
    { class: "how-to-join stack" },
    h(
      "p",
      {},
      over_the_board
        ? "To play, give the organiser your name. With an account, you can also join at"
        : "To play, open this address and press Join",
    ),
    h("strong", {}, h("span", {}, location.origin), h("span", {}, `/#/tournaments/${id}`)),
    isLocal &&
      h(
        "p",
        { class: "muted" },
        `Other devices need this computer's address on the network in place of ${location.hostname}.`,
      ),
    h("p", {}, `${counted(standings.length, "entrant")} so far`),
  );
}

/** @param {Tournament} tournament Over the board there are no games to show, so the room reads its pairings. */
function pairingLines(tournament) {
  const entrants = byNumber(tournament);
  const games = pairingsOf(tournament, tournament.round).filter((pairing) => !isBye(pairing));
  const lines = games.map(({ board, seats, result }) => {
    const [first, second] = sidesOf(tournament)
      .flatMap((side) => entrants.get(seats[side]) ?? [])
      .map((entrant) => h("bdi", {}, entrantName(entrant)));
    return h(
      "li",
      { class: "bar" },
      h("span", { class: "muted" }, String(board)),
      first,
      h("strong", {}, result ? scoreLine(result) : "v"),
      second,
    );
  });
  const list = h("ul", { class: "round", "aria-label": "Pairings" }, ...lines);
  const columns = Math.ceil(Math.sqrt(lines.length / 16));
  list.style.setProperty("--columns", String(columns));
  list.style.setProperty(
    "--rows",
    String(Math.max(Math.ceil(lines.length / columns), FEWEST_LINES)),
  );
  return list;
}

/** @param {Tournament} tournament */
function byesLine(tournament) {
  const entrants = byNumber(tournament);
  const names = pairingsOf(tournament, tournament.round)
    .filter(isBye)
    .flatMap(({ seats }) => entrants.get(Object.values(seats)[0]) ?? [])
    .map((entrant) => `\u2068${entrantName(entrant)}\u2069`);
  return names.length > 0 ? `${names.length > 1 ? "Byes" : "Bye"}: ${names.join(" · ")}` : "";
}

/** @param {string} id */
function board(id) {
  const picture = h("div", { class: "picture" });
  const bars = [0, 1].map(() => h("div", { class: "bar" }, h("bdi"), h("strong")));
  const element = h("a", { class: "wall-board", href: `#/games/${id}` }, bars[1], picture, bars[0]);
  /** @type {(game: Game | undefined, result: string | null) => void} */
  function show(game, result) {
    if (!game) return;
    redraw(picture, [game.position, game.turn], () => [pictureOf(game)]);
    for (const [index, side] of sidesOf(game).entries()) {
      write(
        bars[index].children[0],
        `${game.kind === "chess" ? "" : `${side.toUpperCase()} `}${playerName(game, side)}`,
      );
      write(bars[index].children[1], figureOf(game, side, result));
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
  const [stage, grid, ranking] = [h("h2"), h("div", { class: "boards" }), h("ol")];
  const [name, byes] = [h("bdi"), h("p", { class: "byes" })];

  /** @param {Game} game */
  function keep(game) {
    if (game.version >= (games.get(game.id)?.version ?? 0)) games.set(game.id, game);
  }

  function draw() {
    const { round, pairings, standings, version } = tournament;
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
    if (tournament.status === "open")
      redraw(grid, standings.length, () => [invitation(tournament)]);
    else if (tournament.over_the_board) redraw(grid, { version }, () => [pairingLines(tournament)]);
    else redraw(grid, shown, () => (boards = shown.map(board)).map(({ element }) => element));
    const results = new Map(pairings.map(({ game, result }) => [game, result]));
    for (const { id, show } of boards) show(games.get(id), results.get(id) ?? null);
    redraw(byes, version, () => [byesLine(tournament)]);
    redraw(name, tournament.name, () => {
      setTitle(tournament.name);
      return [tournament.name];
    });
    const { clientWidth, clientHeight } = grid;
    grid.style.setProperty(
      "--width",
      `${fittingWidth(boards.length, clientWidth, clientHeight)}px`,
    );
    write(
      stage,
      stageName(tournament) + (isCrowded ? ` · ${MOST_BOARDS} of ${all.length} boards` : ""),
    );
    redraw(ranking, version, () =>
      standings
        .slice(0, MOST_RANKED)
        .map((entrant) =>
          h(
            "li",
            { class: "bar" },
            round > 0 && h("span", { class: "muted" }, String(entrant.rank)),
            h("bdi", {}, entrantName(entrant)),
            round > 0 && h("strong", {}, pointsName(entrant.points)),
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
  const title = h("h1", {}, h("a", { href: `#/tournaments/${id}` }, name));
  draw();
  return h(
    "div",
    { class: "wall" },
    h("header", { class: "row spread" }, title, stage),
    grid,
    ranking,
    byes,
  );
}
