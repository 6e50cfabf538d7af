/** @import { Game, News } from "../types.js" */
import {
  backoffMs,
  hasCode,
  learnDisplayNames,
  pause,
  Problem,
  send,
  unreachable,
} from "./http.js";

// The server writes at least every 15 s, so a longer silence is a dead connection.
const SILENCE_MS = 25_000;

/**
 * Gives each event's data, until the stream ends or the tab is hidden.
 * `EventSource` would hide the keep-alive comments, and with them a silent drop.
 * @template T
 * @param {string} path
 * @param {{bearer?: string, onOpen?: () => unknown, onData: (data: T) => unknown}} listener
 * @param {AbortSignal} signal
 */
async function streamData(path, { bearer, onOpen, onData }, signal) {
  const stream = new AbortController();
  const close = () => stream.abort();
  signal.addEventListener("abort", close, { signal: stream.signal });
  document.addEventListener("visibilitychange", close, { signal: stream.signal });
  let watchdog = setTimeout(close, SILENCE_MS);
  try {
    const { body } = await send(path, { bearer, signal: stream.signal });
    onOpen?.();
    const reader = body?.pipeThrough(new TextDecoderStream()).getReader();
    let unfinished = "";
    while (reader) {
      const { done, value } = await reader.read().catch(unreachable);
      if (done) return;
      clearTimeout(watchdog);
      watchdog = setTimeout(close, SILENCE_MS);
      const lines = (unfinished + value).split("\n");
      unfinished = lines.pop() ?? "";
      for (const line of lines) {
        if (!line.startsWith("data:")) continue;
        await learnDisplayNames(line);
        if (!stream.signal.aborted) await onData(JSON.parse(line.slice(5)));
      }
    }
  } catch (error) {
    if (!document.hidden) throw error;
  } finally {
    clearTimeout(watchdog);
    close();
  }
}

/**
 * Gives the game as of each later event. A seat's token gets a place however many are watching.
 * @type {(game: Game, bearer: string | undefined, onGame: (game: Game) => Promise<void>, signal: AbortSignal) => Promise<void>}
 */
export const streamEvents = ({ id, version }, bearer, onGame, signal) =>
  streamData(
    `/games/${id}/events?after_version=${version}`,
    { bearer, onData: (/** @type {{game: Game}} */ { game }) => onGame(game) },
    signal,
  );

/**
 * Follows a stream across games for as long as the server lets it. Whatever was missed between two
 * connections is for `onOpen` to read again.
 * @param {string} path
 * @param {{bearer?: string, onOpen: () => unknown, onData: (news: News) => unknown}} listener
 * @param {AbortSignal} signal
 */
export async function followNews(path, listener, signal) {
  let failures = 0;
  while (!signal.aborted) {
    try {
      if (!document.hidden) await streamData(path, listener, signal);
      failures = 0;
    } catch (error) {
      if (!(error instanceof Problem)) throw error;
      if (hasCode(error, "unauthorized") || hasCode(error, "signed_out")) return;
      // The tournament has been deleted, and opening its screen again says so.
      const isGone = hasCode(error, "not_found") && path.startsWith("/tournaments/");
      if (isGone && !signal.aborted) return void dispatchEvent(new Event("gone"));
      failures++;
    }
    await pause(document.hidden ? 60_000 : backoffMs(failures), signal);
  }
}
