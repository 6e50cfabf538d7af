/** @import { Mistake, Visit } from "../types.js" */
import { listMistakes } from "../api/reviews.js";
import { addressOf, keepPlace, keptPlace } from "../place.js";
import { gamesName, searchOf } from "../review/search.js";
import { aFault, numbered } from "../review/words.js";
import { withKey } from "../ui/api-key.js";
import { h, notice, setTitle } from "../ui/dom.js";
import { actionButton } from "../ui/fields.js";
import { emptyList } from "../ui/game-list.js";
import { thumbnail } from "../ui/thumbnail.js";
import { sidesOf, titled } from "../ui/words.js";

const PAGE_SIZE = 24;
const LARGEST_PAGE = 200;

/** @param {string} position Gives its rows, with a dot for each empty square. */
const rowsOf = (position) =>
  position
    .split(" ")[0]
    .replace(/\d/g, (count) => ".".repeat(Number(count)))
    .split("/");

/** @param {Mistake} mistake As a link to that move of its game. */
function item(mistake) {
  const { game, kind, ply, position, notation, label, players, explanation, side } = mistake;
  // A chess position holds the number of its next move.
  const move = numbered(position, { ply: kind === "chess" ? 1 : ply, notation });
  const names = sidesOf(mistake).map((each) => players[each] ?? titled(each));
  const link = h(
    "a",
    {
      class: "game-item",
      href: addressOf(`/games/${game}`, { ply, flip: side === "black" ? 1 : null }),
    },
    thumbnail(kind, rowsOf(position)),
    h(
      "div",
      {},
      h("strong", {}, `${move} is ${aFault(label)}`),
      h("small", { class: "muted" }, h("bdi", {}, names.join(" v "))),
      h("p", {}, explanation),
    ),
  );
  return h("li", {}, link);
}

/** @param {Visit} visit */
export async function open({ query, signal }) {
  setTitle("Mistakes");
  const { values, games, moves, movesInWords } = await searchOf(query);
  const list = h("ul", { class: "games mistakes", "aria-label": "Mistakes" });
  const refusal = notice();
  const more = actionButton("Show more", refusal, () => extend(list.childElementCount + PAGE_SIZE));
  /** @type {string | null} */
  let cursor = null;

  /** @param {number} count How many to have in the list, if there are so many. */
  async function extend(count) {
    do {
      const limit = String(Math.min(count - list.childElementCount, LARGEST_PAGE));
      const page = await withKey(() =>
        listMistakes({ ...games, ...moves, limit, ...(cursor && { cursor }) }),
      );
      list.append(...page.mistakes.map(item));
      cursor = page.next_cursor;
    } while (cursor && list.childElementCount < count && !signal.aborted);
    more.hidden = !cursor;
    if (!signal.aborted) keepPlace({ shown: list.childElementCount });
  }

  await extend(Math.max(keptPlace().shown ?? 0, PAGE_SIZE));
  const isEmpty = list.childElementCount === 0;
  if (isEmpty) list.append(emptyList("No mistake matches", "Mistakes come from reviewed games."));
  const toPractice = addressOf("/practice", { ...values, ...moves });
  return h(
    "div",
    { class: "archive stack" },
    h(
      "header",
      { class: "row" },
      h(
        "div",
        {},
        h("h1", {}, "Mistakes"),
        h("a", { href: addressOf("/archive", values) }, gamesName(games)),
        ...movesInWords.map((words) => ` · ${words}`),
      ),
      !isEmpty && h("a", { class: "button primary", href: toPractice }, "Retry these"),
    ),
    list,
    refusal,
    more,
  );
}
