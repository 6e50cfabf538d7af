/** @import { Options } from "../types.js" */
/** @import { Branches } from "./study.js" */
import { getGame, getMoves, viewAfter } from "../api/routes.js";
import { lineThrough, pathTo } from "../moves/tree.js";
import { addressOf, keptPlace } from "../place.js";
import { Study } from "./study.js";

const NOT_OPTIONS = ["game", "kind", "position", "moves", "ply"];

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
  const branches = /** @type {Branches | undefined} */ (keptPlace().branches);
  if (branches) study.restore(branches);
  const ply = /^\d+$/.test(query.get("ply") ?? "") ? Number(query.get("ply")) : Infinity;
  let last = study.root;
  for (const move of played.slice(0, branches ? ply : Infinity)) {
    last = study.add(last, { ...move, comment: null, nags: [] });
    if (move.ply <= ply) study.current = last;
  }
  for (const move of query.get("moves")?.split(",").filter(Boolean) ?? []) {
    study.current = await study.after(study.current, move);
  }
  if (!game)
    study.current = pathTo(study.current)[ply - 1] ?? (ply === 0 ? study.root : study.current);
  return { study, game, played };
}

/**
 * @param {Study} study
 * @param {Awaited<ReturnType<typeof studyOf>>} origin
 */
export function addressOfStudy({ start, current, moves }, { game, played }) {
  if (game) {
    const parting = moves.findIndex((move, index) => move !== played[index]?.move);
    const ply = parting < 0 ? moves.length : parting;
    return addressOf("/analysis", { game: game.id, ply, moves: moves.slice(ply).join() });
  }
  const line = lineThrough(current).map(({ move }) => move);
  return addressOf("/analysis", {
    kind: start.kind,
    ...optionsAsQuery(start.options),
    position: start.position,
    moves: line.join(),
    ply: current.ply < line.length ? current.ply : null,
  });
}
