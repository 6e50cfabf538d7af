/** @import { Game, Move, Options } from "../types.js" */
/** @import { Branches } from "./study.js" */
import { getGame, getMoves, getVariations, viewAfter } from "../api/routes.js";
import { lineThrough, pathTo, stepAlong } from "../moves/tree.js";
import { addressOf, keptPlace } from "../place.js";
import { Study } from "./study.js";

const NOT_OPTIONS = ["game", "kind", "position", "moves", "ply", "flip"];

/**
 * @typedef {object} Origin A study, and the stored game that it began as, if any.
 * @property {Study} study
 * @property {Game | null} game
 * @property {Move[]} played
 * @property {number} version The game's, when the study began.
 */

/** @param {URLSearchParams} query */
function optionsOf(query) {
  /** @param {string} text */
  const typed = (text) => (/^(\d{1,9}|true|false)$/.test(text) ? JSON.parse(text) : text);
  const given = [...query].filter(([name]) => !NOT_OPTIONS.includes(name));
  return /** @type {Options} */ (
    Object.fromEntries(given.map(([name, text]) => [name, typed(text)]))
  );
}

/** @param {Options} options */
export const optionsAsQuery = (options) =>
  Object.fromEntries(
    Object.entries(options).flatMap(([name, value]) =>
      value === null ? [] : [[name, String(value)]],
    ),
  );

/**
 * The study that an address stands for: `moves` played from a game's `ply`, or from a position.
 * @param {URLSearchParams} query
 * @returns {Promise<Origin>}
 */
export async function studyOf(query) {
  const id = query.get("game");
  const game = id ? await getGame(encodeURIComponent(id)) : null;
  const kind = game?.kind ?? query.get("kind") ?? "chess";
  const options = game?.options ?? optionsOf(query);
  const position =
    game?.start_position ??
    (await viewAfter({ kind, options, position: query.get("position") }, [])).position;
  const study = new Study({ kind, options, position });
  const played = game ? await getMoves(game.id) : [];
  const kept = /** @type {ReturnType<typeof keptStudy>} */ (keptPlace().study);
  if (kept) study.restore(kept.branches);
  else if (game) {
    const trees = played.map(({ ply, variations }) =>
      variations[0] ? getVariations(game.id, ply) : [],
    );
    study.load(game.comment, played, await Promise.all(trees));
  }
  const ply = /^\d+$/.test(query.get("ply") ?? "") ? Number(query.get("ply")) : Infinity;
  const moves = [
    ...played.slice(0, ply).map(({ move }) => move),
    ...(query.get("moves")?.split(",").filter(Boolean) ?? []),
  ];
  const known = stepAlong(study.root, moves);
  if (known) study.current = known;
  else for (const move of moves) study.current = await study.after(study.current, move);
  if (!game)
    study.current = pathTo(study.current)[ply - 1] ?? (ply === 0 ? study.root : study.current);
  return { study, game, played, version: kept?.version ?? game?.version ?? 0 };
}

/** @param {Origin} origin Gives what the tab's history keeps: nothing, while the game is as stored. */
export const keptStudy = ({ study, version }) =>
  study.revision > 0 ? { branches: study.branches(), version } : undefined;

/**
 * @param {Origin} origin
 * @param {boolean} flipped
 */
export function addressOfStudy({ study: { start, current }, game, played }, flipped) {
  const flip = flipped ? 1 : null;
  if (game) {
    const moves = pathTo(current).map(({ move }) => move);
    const parting = moves.findIndex((move, index) => move !== played[index]?.move);
    const ply = parting < 0 ? moves.length : parting;
    return addressOf("/analysis", { game: game.id, ply, moves: moves.slice(ply).join(), flip });
  }
  const line = lineThrough(current).map(({ move }) => move);
  return addressOf("/analysis", {
    kind: start.kind,
    ...optionsAsQuery(start.options),
    position: start.position,
    moves: line.join(),
    ply: current.ply < line.length ? current.ply : null,
    flip,
  });
}
