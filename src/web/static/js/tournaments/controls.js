/** @import { Child } from "../ui/dom.js" */
/** @import { Pairing, Standing, Tournament } from "../types.js" */
import { remove } from "../api/admin.js";
import { secret } from "../api/http.js";
import { signed } from "../api/lobby.js";
import { adjudicate, direct } from "../api/tournaments.js";
import { login } from "../storage.js";
import { formDialog } from "../ui/dialog.js";
import { h, notice } from "../ui/dom.js";
import { actionButton, choices } from "../ui/fields.js";
import { sidesOf } from "../ui/words.js";
import { byNumber, entrantName, isSettled } from "./words.js";

/** @type {[string, string][]} */
const LEVELS = Array.from("12345678", (level) => [level, level]);

/** @param {Tournament} tournament */
const isOver = ({ status }) => status === "finished" || status === "cancelled";

/** @param {Tournament} tournament */
export const isDirectedHere = (tournament) =>
  !isOver(tournament) && (login()?.admin || tournament.organiser === login()?.name);

/**
 * What an entrant and the organiser can do.
 * @param {string} id
 * @param {(tournament: Tournament) => void} show
 */
export function controls(id, show) {
  const refusal = notice();
  /** @type {(verb: string, body?: object) => Promise<void>} */
  const ask = async (verb, body) => show(await direct(id, verb, body));
  let entryKey = secret();
  /** @param {number} [bot] A second press after a lost answer has the same key, and adds nobody. */
  async function join(bot) {
    const tournament = await direct(id, "join", { bot }, `${entryKey}-${bot ?? "self"}`);
    entryKey = secret();
    show(tournament);
  }
  /** @type {(label: string, verb: string, style?: string) => Node} */
  const plain = (label, verb, style) =>
    actionButton(label, refusal, () => ask(verb), { class: style });
  /** @type {(label: string, title: string, content: Child, work: (values: Record<string, string>) => Promise<unknown>, style?: string) => Node} */
  const asking = (label, title, content, work, style) =>
    actionButton(label, refusal, async () => formDialog(title, label, [content], work), {
      class: style,
    });

  /** @type {(tournament: Tournament) => string} */
  const afterLeaving = ({ status, format }) =>
    status === "open"
      ? "It has not started, so nothing is lost."
      : `A game in play goes on. ${format === "swiss" ? "No more are paired." : "The rest are forfeited."}`;

  /** @param {Tournament} tournament */
  function deletion({ status, organiser }) {
    if (!login()?.admin && !(status === "open" && organiser === login()?.name)) return null;
    const effect =
      "Its entries, pairings and standings are removed for everyone. Its games stay. It cannot be undone.";
    async function deleteIt() {
      await remove(`/tournaments/${id}`, signed());
      location.replace("#/tournaments");
    }
    const onclick = () =>
      formDialog("Delete the tournament?", "Delete", [h("p", {}, effect)], deleteIt, true);
    return h("button", { onclick }, "Delete it");
  }

  /** @param {Tournament} tournament */
  const buttons = (tournament) => [...inPlay(tournament), deletion(tournament)];

  /** @param {Tournament} tournament */
  function inPlay(tournament) {
    if (isOver(tournament)) return [];
    const { status, format, standings, pairings } = tournament;
    const own = standings.find(({ account, withdrawn }) => account === login()?.name && !withdrawn);
    const takesEntries = status === "open" || format === "swiss";
    const game = pairings.find(
      ({ game, outcome, seats }) =>
        game && !outcome && Object.values(seats).includes(own?.number ?? 0),
    )?.game;
    const signIn = h(
      "a",
      { class: "button primary", href: `#/account?then=/tournaments/${id}` },
      "Sign in to join",
    );
    const forEntrant = [
      game && h("a", { class: "button primary", href: `#/games/${game}` }, "Go to your game"),
      own
        ? asking("Withdraw", "Withdraw?", h("p", {}, afterLeaving(tournament)), () =>
            ask("withdraw"),
          )
        : takesEntries &&
          (login() ? actionButton("Join", refusal, join, { class: "primary" }) : signIn),
    ];
    if (!isDirectedHere(tournament)) return forEntrant;
    const warning = h("p", {}, "Its games in play are aborted. The results so far stay.");
    return [
      ...forEntrant,
      status === "open" && plain("Start", "start", "primary"),
      status === "running" &&
        pairings.every(isSettled) &&
        plain("Start the next round", "next-round", "primary"),
      takesEntries &&
        asking(
          "Add the computer",
          "Which level?",
          choices("Level", "level", LEVELS, "3"),
          ({ level }) => join(Number(level)),
        ),
      asking("Call it off", "Cancel the tournament?", warning, () => ask("cancel")),
    ];
  }

  /** @type {(tournament: Tournament, entrant: Standing) => Node} */
  const removal = (tournament, entrant) =>
    asking(
      "Remove",
      `Remove ${entrantName(entrant)}?`,
      h("p", {}, afterLeaving(tournament)),
      () =>
        ask(
          "withdraw",
          entrant.number
            ? { number: entrant.number }
            : { account: entrant.account, bot: entrant.bot },
        ),
      "link",
    );

  /** @type {(tournament: Tournament, pairing: Pairing) => Node} */
  function ruling(tournament, { game, seats }) {
    const [entrants, sides] = [byNumber(tournament), sidesOf(tournament)];
    /** @type {[string, string][]} */
    const wins = sides.map((side) => [side, `${entrants.get(seats[side])?.name} wins`]);
    const results = choices(
      "Result",
      "result",
      [...wins, ["draw", "Draw"], ["none", "Both lose"]],
      "draw",
    );
    /** @param {Record<string, string>} values */
    const rule = ({ result }) =>
      adjudicate(
        game ?? "",
        sides.includes(result) ? { result: "win", winner: result } : { result },
      );
    return asking("Adjudicate", "End this game?", results, rule, "link");
  }

  return { buttons, removal, ruling, refusal };
}
