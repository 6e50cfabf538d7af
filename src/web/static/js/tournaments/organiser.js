/** @import { Attributes, Child } from "../ui/dom.js" */
/** @import { Pairing, RequestedBye, Standing, Tournament } from "../types.js" */
import { remove } from "../api/admin.js";
import { Problem, secret } from "../api/http.js";
import { signed } from "../api/lobby.js";
import { amend, direct } from "../api/tournaments.js";
import { login } from "../storage.js";
import { during, formDialog } from "../ui/dialog.js";
import { h } from "../ui/dom.js";
import { actionButton, choices } from "../ui/fields.js";
import { counted } from "../ui/words.js";
import { editDialog, editEntrantDialog, byeDialog } from "./edits.js";
import { afterLeaving } from "./entrant.js";
import { entriesDialog } from "./entries.js";
import { resultSheet } from "./result-sheet.js";
import { rulingDialog } from "./ruling.js";
import { unsavedAfterSending } from "./typed-results.js";
import { entrantName, isOver, isSettled, takesEntries } from "./words.js";

/** @type {[string, string][]} */
const LEVELS = Array.from("12345678", (level) => [level, level]);

/**
 * What the organiser can do.
 * @param {() => Tournament} current
 * @param {(tournament: Tournament) => void} show
 * @param {Element} refusal
 * @param {AbortSignal} untilOver
 * @param {AbortSignal} signal
 */
export function organiserControls(current, show, refusal, untilOver, signal) {
  const { id } = current();
  /** @type {(verb: string, body?: object) => Promise<void>} */
  const ask = async (verb, body) => show(await direct(id, verb, body));
  /** @type {(label: string, work: () => unknown, attributes?: Attributes) => HTMLElement} */
  const button = (label, work, attributes) =>
    actionButton(label, refusal, async () => work(), attributes);
  /** @type {(label: string, subject: string, work: () => unknown) => HTMLElement} One of many with that label. */
  const link = (label, subject, work) =>
    button(label, work, { class: "link", "aria-label": `${label}: ${subject}` });
  /** @type {(title: string, action: string, effect: string, work: () => Promise<unknown>, isFinal?: boolean) => void} */
  const confirm = (title, action, effect, work, isFinal) =>
    during(untilOver, () => formDialog(title, action, [h("p", {}, effect)], work, isFinal));
  /** @type {(label: string, open: () => unknown, attributes?: Attributes) => HTMLElement} */
  const dialogButton = (label, open, attributes) =>
    button(label, () => during(untilOver, open), attributes);

  let entryKey = secret();
  function addComputer() {
    formDialog(
      "Which level?",
      "Add the computer",
      [choices("Level", "level", LEVELS, "3")],
      async ({ level }) => {
        // A second press after a lost answer has the same key, and adds nobody.
        show(await direct(id, "join", { bot: Number(level) }, `${entryKey}-${level}`));
        entryKey = secret();
      },
    );
  }

  async function start() {
    const { format, rounds, standings } = current();
    const most = standings.length - 1 + (standings.length % 2);
    if (format !== "swiss" || standings.length < 2 || rounds <= most) return ask("start");
    const effect = `Nobody may meet twice, so ${standings.length} entrants can play at most ${counted(most, "round")}. This Swiss has ${rounds}.`;
    confirm("Shorten it?", `Start with ${counted(most, "round")}`, effect, async () => {
      show(await amend(id, "PATCH", "", { rounds: most }));
      await ask("start");
    });
  }

  /** @param {string} verb A step that must not go ahead of a result which was typed here. */
  async function askOnceSaved(verb) {
    const [unsaved] = await unsavedAfterSending(id);
    if (!unsaved) return ask(verb);
    const sentence = `The result typed for round ${unsaved.round}, board ${unsaved.board} is not saved yet. See “Pairings”.`;
    throw new Problem(409, "unsaved", sentence);
  }

  /** What ending it now does to the present round. */
  function lastRoundsFate() {
    const { round, pairings, over_the_board } = current();
    if (pairings.every(isSettled))
      return round ? `It ends after round ${round}.` : "It will not start.";
    return `Round ${round} is not complete, so it counts for nobody.${over_the_board ? "" : " Its games in play are aborted."}`;
  }

  const finish = () =>
    confirm(
      "Finish it now?",
      "Finish early",
      `${lastRoundsFate()} The standings then name the winner. It cannot be resumed.`,
      () => askOnceSaved("finish"),
      true,
    );
  const cancel = () =>
    confirm(
      "Cancel the tournament?",
      "Call it off",
      `${lastRoundsFate()} It has no winner, and cannot be resumed.`,
      () => ask("cancel"),
      true,
    );

  function deletion() {
    const effect =
      "Its entries, pairings and standings are removed for everyone. Its games stay. It cannot be undone.";
    async function deleteIt() {
      await remove(`/tournaments/${id}`, signed());
      location.replace("#/tournaments");
    }
    formDialog("Delete the tournament?", "Delete", [h("p", {}, effect)], deleteIt, true);
  }

  /** @returns {Child[]} What moves the tournament on. */
  function steps() {
    const tournament = current();
    const { status, format, standings, pairings, over_the_board, round } = tournament;
    const isOpen = takesEntries(tournament);
    const next = over_the_board ? `Pair round ${round + 1}` : "Start the next round";
    return [
      status === "open" && button("Start", start, { class: "primary" }),
      status === "running" &&
        pairings.every(isSettled) &&
        button(next, () => askOnceSaved("next-round"), { class: "primary" }),
      isOpen &&
        (over_the_board
          ? dialogButton("Add entrants", () => entriesDialog(current, show))
          : dialogButton("Add the computer", addComputer)),
      isOpen &&
        format === "swiss" &&
        standings.length > 0 &&
        dialogButton("Give a bye", () => byeDialog(current(), show)),
    ];
  }

  /** @returns {Child[]} What is seldom needed. */
  function others() {
    const { status } = current();
    const style = { class: "link" };
    return [
      !isOver(current()) && dialogButton("Edit", () => editDialog(current(), show), style),
      status === "running" && button("Finish early", finish, style),
      !isOver(current()) && button("Call it off", cancel, style),
      (login()?.admin || status === "open") && button("Delete it", deletion, style),
    ];
  }

  /** @param {Standing} entrant */
  function entrantChanges(entrant) {
    const { name, number, account, bot, withdrawn } = entrant;
    const shown = entrantName(entrant);
    const isByName = current().over_the_board && !account;
    const who = number ? { number } : isByName ? { name } : { account, bot };
    const effect = `${afterLeaving(current())}${account ? " Only you can let them back in." : ""}`;
    const removal = () => confirm(`Remove ${shown}?`, "Remove", effect, () => ask("withdraw", who));
    const hasLeft = account && entrant.withdrawal === "own";
    const mayReturn = !isOver(current()) && (!hasLeft || current().removed.includes(account));
    const letIn = hasLeft ? "Allow to join" : "Let back in";
    return h(
      "div",
      { class: "changes" },
      isByName && link("Edit", shown, () => editEntrantDialog(id, entrant, show)),
      !withdrawn && !isOver(current()) && link("Remove", shown, removal),
      withdrawn && mayReturn && link(letIn, shown, () => ask("join", who)),
    );
  }

  return {
    steps,
    others,
    entrantChanges,
    sheet: current().over_the_board ? resultSheet(current, show, signal) : null,
    /** @param {string} account */
    readmit: (account) => link("Let back in", `@${account}`, () => ask("join", { account })),
    /** @param {RequestedBye} bye */
    takeBack: ({ name, round }) =>
      link("Take back", `${name}, round ${round}`, async () =>
        show(
          await amend(id, "DELETE", `/byes?${new URLSearchParams({ round: String(round), name })}`),
        ),
      ),
    /** @param {Pairing} pairing */
    ruling: (pairing) =>
      link(pairing.result ? "Correct" : "Adjudicate", `board ${pairing.board}`, () =>
        rulingDialog(current(), pairing, show),
      ),
  };
}
