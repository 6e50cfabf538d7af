/** @import { Query } from "../types.js" */
import { exportGames } from "../api/routes.js";
import { withKey } from "../ui/api-key.js";
import { fill, h, icon } from "../ui/dom.js";
import { save } from "../ui/download.js";
import { attempt } from "../ui/fields.js";

/**
 * @param {string} format
 * @param {() => Promise<Query>} typed The search as it stands, even if the list is behind.
 * @param {Element} refusal
 * @param {AbortSignal} signal
 */
export function downloadButton(format, typed, refusal, signal) {
  const name = format.toUpperCase();
  const button = h("button", { "aria-label": `Download as ${name}` }, icon("download"), name);
  async function download() {
    const query = await typed();
    if (format === "pgn" && (query.kind ?? "chess") !== "chess") {
      return "Only chess games have PGN. Download these as NDJSON.";
    }
    const blob = await exportGames({ ...query, format }, signal);
    if (blob.size === 0)
      return `There is no ${format === "pgn" ? "chess " : ""}game here to download.`;
    save(blob, `plyboard.${format}`);
    return null;
  }
  button.addEventListener("click", async () => {
    await attempt(button, refusal, async () => fill(refusal, await withKey(download)));
  });
  return button;
}
