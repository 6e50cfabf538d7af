/** @import { Mistake, Query, Verdict } from "../types.js" */
import { listMistakes } from "../api/reviews.js";
import { LABEL_SIGNS } from "../moves/symbols.js";
import { keyOf, note, practised } from "./memory.js";

const ROUND_SIZE = 10;
const LARGEST_PAGE = "200";
// An address has room for only so many.
const MOST_IDS = 100;

/**
 * @typedef {object} Attempt How the position on the board has gone so far.
 * @property {number} hints
 * @property {boolean} hasSlipped Whether it took a wrong move, a hint or the answer.
 * @property {boolean} isRevealed
 * @property {Verdict | null} verdict On the last move tried.
 */

/**
 * @typedef {object} Round A few mistakes to work through. It is plain data, kept in the tab's history.
 * @property {{game: string, ply: number, isRepeat: boolean}[]} queue The first is on the board.
 * @property {number} size
 * @property {number} solved How many were solved at the first try.
 * @property {Attempt} attempt
 */

/** @returns {Attempt} */
const untried = () => ({ hints: 0, hasSlipped: false, isRevealed: false, verdict: null });

/**
 * Reads pages of mistakes until they hold enough for a round.
 * @param {Query} query
 * @param {(mistake: Mistake) => boolean} isWanted
 */
async function gather(query, isWanted) {
  /** @type {Mistake[]} */
  const all = [];
  /** @type {string | null} */
  let cursor = null;
  do {
    const page = await listMistakes({ ...query, limit: LARGEST_PAGE, ...(cursor && { cursor }) });
    all.push(...page.mistakes);
    cursor = page.next_cursor;
  } while (cursor && all.filter(isWanted).length < ROUND_SIZE);
  return { all, isWhole: !cursor };
}

/**
 * Picks the mistakes that were failed before, and then the worst of the latest ones.
 * @param {Query} query
 * @param {(mistake: Mistake) => boolean} isOwn
 * @returns {Promise<{round: Round, found: Mistake[]}>} If the round is empty, `found` is every match.
 */
export async function newRound(query, isOwn) {
  const states = practised();
  /** @type {(state: string | undefined) => (mistake: Mistake) => boolean} */
  const being = (state) => (mistake) => isOwn(mistake) && states.get(keyOf(mistake)) === state;
  const { all, isWhole } = await gather(query, being(undefined));
  // Failed ones may lie beyond the pages that were read.
  const dueGames = [...states].flatMap(([key, state]) =>
    state === "due" ? key.split(":")[0] : [],
  );
  const ids = [...new Set(dueGames)]
    .filter((id) => !query.ids || query.ids.includes(id))
    .slice(-MOST_IDS)
    .join();
  const earlier = isWhole || !ids ? all : (await gather({ ...query, ids }, being("due"))).all;
  const labels = Object.keys(LABEL_SIGNS);
  const fresh = all
    .filter(being(undefined))
    .sort((one, other) => labels.indexOf(other.label) - labels.indexOf(one.label));
  const queue = [...earlier.filter(being("due")), ...fresh]
    .slice(0, ROUND_SIZE)
    .map(({ game, ply }) => ({ game, ply, isRepeat: false }));
  const round = { queue, size: queue.length, solved: 0, attempt: untried() };
  return { round, found: all.filter(isOwn) };
}

/** @type {(round: Round, change: Partial<Attempt>) => void} Notes a try, a hint or the answer. */
export function record({ queue, attempt }, change) {
  Object.assign(attempt, change);
  attempt.hasSlipped ||= !change.verdict?.good;
  note([queue[0]], attempt.hasSlipped ? "due" : "done");
}

/** @param {Round} round Moves on. A position that was not solved unaided goes to the back. */
export function advance(round) {
  const [first, ...rest] = round.queue;
  const { hasSlipped } = round.attempt;
  if (!hasSlipped && !first.isRepeat) round.solved++;
  round.queue = hasSlipped ? [...rest, { ...first, isRepeat: true }] : rest;
  round.attempt = untried();
}

/** @param {Round} round Moves on, and does not bring the position back. */
export function skip(round) {
  note(round.queue.splice(0, 1), "done");
  round.attempt = untried();
}
