import { pause } from "../api/http.js";
import { getTournamentsOf } from "../api/tournaments.js";
import { login } from "../storage.js";
import { h, redraw } from "../ui/dom.js";
import { tournamentItem } from "./list.js";
import { isOver } from "./words.js";

const ENDED_SHOWN = 2;
const FIRST_LOAD_MS = 1000;
const REFRESH_MS = 30_000;

/**
 * For the start page: the account's unfinished tournaments, listed or not, and its latest others.
 * @param {AbortSignal} signal
 */
export async function ownTournaments(signal) {
  const list = h("ul", { class: "games", "aria-label": "Your tournaments" });
  const section = h("section", { hidden: true }, h("h2", {}, "Your tournaments"), list);

  async function refresh() {
    const { tournaments } = await getTournamentsOf(login()?.name ?? "");
    const shown = [
      ...tournaments.filter((each) => !isOver(each)),
      ...tournaments.filter(isOver).slice(0, ENDED_SHOWN),
    ];
    const items = shown.map(tournamentItem);
    section.hidden = shown.length === 0;
    redraw(
      list,
      items.map((item) => [item.textContent, item.querySelector("a")?.href]),
      () => items,
    );
  }

  /** @param {(value?: unknown) => void} onLoaded */
  async function keepFresh(onLoaded) {
    for (; !signal.aborted; await pause(REFRESH_MS, signal)) {
      // The list of open seats says when the server cannot be reached.
      if (!document.hidden) await refresh().catch(() => {});
      onLoaded();
    }
  }

  // It comes with the page, so that it does not push a button away a moment later.
  await Promise.race([new Promise(keepFresh), pause(FIRST_LOAD_MS, signal)]);
  return section;
}
