/** @import { News } from "../types.js" */
import { hasCode, json, persist, Problem } from "../api/http.js";
import { login, recall, remember } from "../storage.js";
import { playerName } from "../ui/words.js";

/** @typedef {{id: string, writer: string}} Unread A game with a message. The text is not kept. */

const FULL_PAGE = 100;
const GAMES_KEPT = 100;

/** @returns {{cursor: string, games: Unread[]}} All of this browser's tabs share it. */
const stored = () => recall("unread", { cursor: "", games: [] });

/** The games in which an opponent has written since they were last open in this browser, the latest first. */
export const unreadGames = () => stored().games;

/** @param {string | undefined} id */
export function markRead(id) {
  const { cursor, games } = stored();
  const others = games.filter((game) => game.id !== id);
  if (others.length < games.length) remember("unread", { cursor, games: others });
}

/**
 * Takes in the account's messages since this browser last looked. A stream would have only those
 * that come while the page is in front.
 * @param {AbortSignal} signal
 */
export async function findUnread(signal) {
  while (!signal.aborted) {
    const { cursor } = stored();
    const read = () => json(`/me/news?cursor=${cursor}`, { bearer: login()?.token });
    /** @type {{events: News[], next_cursor: string}} */
    let page = { events: [], next_cursor: "" };
    try {
      page = await persist(read, signal);
    } catch (error) {
      if (!(error instanceof Problem) && !signal.aborted) throw error;
      const isLost = hasCode(error, "resume_too_old") || hasCode(error, "invalid_request");
      if (!isLost || !cursor) return;
    }
    // Another tab has taken these in, and the visitor may have read them since.
    if (signal.aborted || stored().cursor !== cursor) continue;
    let { games } = stored();
    for (const { game, message } of page.events) {
      if (!game || !message) continue;
      const unread = { id: game.id, writer: playerName(game, message.side) };
      games = [unread, ...games.filter(({ id }) => id !== game.id)];
    }
    remember("unread", { cursor: page.next_cursor, games: games.slice(0, GAMES_KEPT) });
    if (page.next_cursor && page.events.length < FULL_PAGE) return;
  }
}
