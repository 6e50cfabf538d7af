/** @import { Rating, Visit } from "../types.js" */
import { getAccount, getHistory } from "../api/lobby.js";
import { listGames } from "../api/routes.js";
import { addressOf } from "../place.js";
import { login } from "../storage.js";
import { withKey } from "../ui/api-key.js";
import { h, setTitle, svg } from "../ui/dom.js";
import { emptyList, gameItem } from "../ui/game-list.js";
import { accountName } from "../ui/names.js";
import { counted, ratingName } from "../ui/words.js";
import { chosenKind, kindTabs } from "./kinds.js";

const FIRST_RATING = 1500;
const GAMES_PLOTTED = 1000;

/** @param {(Rating & {at: string})[]} history One step for each game. */
function ratingGraph(history) {
  const ratings = [
    ...(history[0].games === 1 ? [FIRST_RATING] : []),
    ...history.map(({ rating }) => rating),
  ];
  const low = Math.ceil(Math.min(...ratings) / 50 - 1) * 50;
  const high = Math.floor(Math.max(...ratings) / 50 + 1) * 50;
  const points = ratings.map(
    (rating, index) =>
      `${(100 * index) / (ratings.length - 1)} ${(100 * (high - rating)) / (high - low)}`,
  );
  const label = `Rating from ${Math.round(ratings[0])} to ${Math.round(ratings[ratings.length - 1])} over ${counted(history.length, "game")}`;
  const plot = svg(
    "svg",
    { viewBox: "0 0 100 100", preserveAspectRatio: "none", role: "img", "aria-label": label },
    svg("path", { class: "area", d: `M${points.join("L")}V100H0z` }),
    svg("path", { class: "level", d: "M0 50h100" }),
    svg("path", { class: "curve", d: `M${points.join("L")}` }),
  );
  /** @param {string[]} marks */
  const axis = (marks) =>
    h(
      "div",
      { class: "axis muted", "aria-hidden": "true" },
      ...marks.map((mark) => h("small", {}, mark)),
    );
  const days = [history[0], history[history.length - 1]].map(({ at }) =>
    new Date(at).toLocaleDateString(undefined, { dateStyle: "medium" }),
  );
  return h(
    "div",
    { class: "card graph ratings" },
    axis([high, (high + low) / 2, low].map(String)),
    plot,
    axis(days),
  );
}

/** @param {Visit} visit */
export async function open({ id, query }) {
  const { name, display_name, bot, online, closed, created_at, ratings } = await getAccount(id);
  setTitle(name);
  const [favourite] = Object.keys(ratings).sort(
    (one, other) => ratings[other].games - ratings[one].games,
  );
  const kind = chosenKind(query, ratings[favourite].games > 0 ? favourite : "chess");
  const [history, { games, next_cursor }] = await withKey(() =>
    Promise.all([
      getHistory(name, kind, Math.max(ratings[kind].games - GAMES_PLOTTED, 0)),
      listGames({ account: name, kind, limit: "8" }),
    ]),
  );
  const since = new Date(created_at).toLocaleDateString(undefined, { dateStyle: "medium" });
  const facts = [
    bot && "Bot",
    closed ? "Closed" : online ? "Online" : "Offline",
    `here since ${since}`,
  ];
  const challenge = addressOf("/", { to: name, kind });
  const href = login() ? challenge : addressOf("/account", { then: challenge.slice(1) });
  /** @param {string} each */
  const figures = (each) =>
    h(
      "span",
      {},
      h("strong", {}, ratings[each].games > 0 ? ratingName(ratings[each]) : "–"),
      h("small", { class: "muted" }, counted(ratings[each].games, "game")),
    );
  return h(
    "div",
    { class: "narrow stack" },
    h(
      "header",
      { class: "row spread" },
      h(
        "div",
        {},
        h("h1", {}, accountName(name, display_name)),
        h("p", { class: "muted" }, facts.filter(Boolean).join(" · ")),
      ),
      !closed && name !== login()?.name && h("a", { class: "button primary", href }, "Challenge"),
    ),
    kindTabs(`/players/${name}`, kind, figures),
    history.length > 0 && ratingGraph(history),
    h(
      "ul",
      { class: "games", "aria-label": "Games" },
      ...(games[0]
        ? games.map(gameItem)
        : [emptyList("No games yet", "Listed games appear here.")]),
    ),
    h(
      "div",
      { class: "row spread" },
      next_cursor && h("a", { href: addressOf("/archive", { account: name, kind }) }, "All games"),
      games[0] && h("a", { href: addressOf("/insights", { account: name, kind }) }, "Insights"),
    ),
  );
}
