/** @import { Game } from "../types.js" */
import { send, unreachable } from "./http.js";

// The server writes at least every 15 s, so a longer silence is a dead connection.
const SILENCE_MS = 25_000;

/**
 * Gives the game as of each event after `version`, until the stream ends or the tab is hidden.
 * `EventSource` would hide the keep-alive comments, and with them a silent drop.
 * @param {string} id
 * @param {number} version
 * @param {(game: Game) => Promise<void>} onGame
 * @param {AbortSignal} signal
 */
export async function streamEvents(id, version, onGame, signal) {
  const stream = new AbortController();
  const close = () => stream.abort();
  signal.addEventListener("abort", close, { signal: stream.signal });
  document.addEventListener("visibilitychange", close, { signal: stream.signal });
  let watchdog = setTimeout(close, SILENCE_MS);
  try {
    const path = `/games/${id}/events?after_version=${version}`;
    const { body } = await send(path, { signal: stream.signal });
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
        if (line.startsWith("data:")) await onGame(JSON.parse(line.slice(5)).game);
      }
    }
  } catch (error) {
    if (!document.hidden) throw error;
  } finally {
    clearTimeout(watchdog);
    close();
  }
}
