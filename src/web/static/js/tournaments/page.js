/** @import { Child } from "../ui/dom.js" */
/** @import { News, Tournament, Visit } from "../types.js" */
import { followNews } from "../api/events.js";
import { pause, persist, unreachable } from "../api/http.js";
import { getTournament } from "../api/tournaments.js";
import { addressOf, keepAddress } from "../place.js";
import { copyField } from "../ui/copy.js";
import { fill, h, icon, notice, redraw, setTitle, write } from "../ui/dom.js";
import { choices, field, select } from "../ui/fields.js";
import { emptyList } from "../ui/game-list.js";
import { accountName } from "../ui/names.js";
import { crosstable } from "./crosstable.js";
import { entrantControls, ownState } from "./entrant.js";
import { byesList, correctionsList, pairingsTable, removedList, standingsTable } from "./tables.js";
import {
  formatName,
  isOrganiser,
  isOver,
  isSettled,
  matchName,
  pairingsOf,
  resultOf,
  stageName,
  takesEntries,
} from "./words.js";

const BETWEEN_READS_MS = 500;
const MOST_REPORTED_ROUNDS = 99;
/** @type {[string, string][]} */
const VIEWS = [
  ["standings", "Standings"],
  ["pairings", "Pairings"],
  ["crosstable", "Crosstable"],
];

/** @param {Tournament} tournament */
function links({ id, round, kind, over_the_board }) {
  /** @type {(label: string, href: string, extension: string) => Node} */
  const download = (label, href, extension) =>
    h("a", { class: "button", href, download: `${id}.${extension}` }, icon("download"), label);
  return [
    h("button", { onclick: () => print() }, "Print"),
    download("As text", `/v1/tournaments/${id}?format=text`, "txt"),
    h("a", { class: "button", href: `#/tournaments/${id}/wall` }, "Wall of boards"),
    round > 0 &&
      !over_the_board &&
      h(
        "a",
        { class: "button", href: addressOf("/archive", { tournament: id, kind }) },
        "Its games",
      ),
    round > 0 &&
      round <= MOST_REPORTED_ROUNDS &&
      download("Report file", `/v1/tournaments/${id}/trf`, "trf"),
  ];
}

/**
 * The newer of two copies. An event has only the present round's pairings and the latest corrections,
 * so the rest come from the older.
 * @type {(one: Tournament, other: Tournament) => Tournament}
 */
function merged(one, other) {
  const [older, newer] = other.version >= one.version ? [one, other] : [other, one];
  const rounds = new Set(newer.pairings.map(({ round }) => round));
  const kept = older.pairings.filter(({ round }) => !rounds.has(round));
  const pairings = [...kept, ...newer.pairings].sort((a, b) => a.round - b.round);
  const earlier = older.corrections.filter(({ at }) => at < newer.corrections[0]?.at);
  return { ...newer, pairings, corrections: [...earlier, ...newer.corrections] };
}

/** @type {(tournament: Tournament) => boolean} Whether an earlier round is missing, or may be out of date. */
function hasGaps({ pairings, round }) {
  const earlier = pairings.filter((pairing) => pairing.round < round);
  return (
    new Set(earlier.map((pairing) => pairing.round)).size < round - 1 || !earlier.every(isSettled)
  );
}

/** @type {(tournament: Tournament) => string} It changes when the rounds that an event leaves out may have. */
const pastOf = ({ status, corrections }) => JSON.stringify([status, corrections.at(-1)]);

/** @type {(element: Element, controls: Child[]) => void} Keeps the buttons that are there, while they are the same. */
const offer = (element, controls) =>
  redraw(
    element,
    controls.map(
      (each) => each instanceof Element && [each.textContent, each.getAttribute("href")],
    ),
    () => controls,
  );

/** @param {Visit} visit */
export async function open({ id, query, signal }) {
  let tournament = await getTournament(id);
  const refusal = notice();
  const over = new AbortController();
  const entrant = entrantControls(id, show, refusal, over.signal);
  const forOrganiser =
    isOrganiser(tournament) && (await import("./organiser.js").catch(unreachable));
  const organiser = forOrganiser
    ? forOrganiser.organiserControls(() => tournament, show, refusal, over.signal, signal)
    : null;
  const usualView = tournament.over_the_board && !isOver(tournament) ? "pairings" : "standings";
  let view = VIEWS.find(([name]) => name === query.get("view"))?.[0] ?? usualView;
  /** @type {number | null} Null keeps up with the tournament. */
  let chosenRound = Math.max(parseInt(query.get("round") ?? ""), 0) || null;
  const [title, terms, stage] = [h("bdi"), h("p", { class: "muted" }), h("h2")];
  const [note, own] = [h("p", { class: "muted" }), h("p", { role: "status" })];
  const [buttons, others, more] = ["row", "row others", "row screen-only"].map((style) =>
    h("div", { class: style }),
  );
  const [table, lists] = [h("div", { class: "stack" }), h("div", { class: "stack" })];
  const rounds = h("div");
  const picker = h(
    "form",
    { class: "stack screen-only" },
    choices("Show", "view", VIEWS, view),
    rounds,
  );
  const notePlace = () =>
    keepAddress(addressOf(`/tournaments/${id}`, { view, round: chosenRound }), signal);
  picker.addEventListener("change", ({ target }) => {
    const { name, value } = /** @type {HTMLInputElement} */ (target);
    if (name === "view") view = value;
    else chosenRound = Number(value) === tournament.round ? null : Number(value);
    notePlace();
    show(tournament);
  });

  /** @type {(round: number) => Child[]} */
  function content(round) {
    if (tournament.standings.length === 0) {
      const advice = organiser?.sheet
        ? "Paste their names under “Add entrants”."
        : "Send players the link below.";
      return [h("ul", {}, emptyList("Nobody has joined yet", advice))];
    }
    if (round && view === "pairings")
      return [pairingsTable(tournament, round, organiser?.ruling ?? null)];
    if (round && view === "crosstable") return crosstable(tournament);
    const isChangeable = organiser && (tournament.over_the_board || !isOver(tournament));
    return standingsTable(tournament, isChangeable ? organiser.entrantChanges : null);
  }

  /** @param {number} round */
  function showTables(round) {
    const { version, pairings, corrections } = tournament;
    const isVoid =
      view === "pairings" && pairingsOf(tournament, round).some(({ counts }) => !counts);
    const sheet = round && view === "pairings" && !isVoid && organiser?.sheet;
    // An earlier round may change with no new version, when the whole tournament follows an event.
    const facts = [
      version,
      corrections.length,
      pairings.map(({ result, counts }) => counts && result),
    ];
    if (sheet) sheet.show(round);
    redraw(table, sheet ? "sheet" : [facts, view, round], () =>
      sheet ? [sheet.element] : content(round),
    );
    redraw(lists, [facts, isVoid], () => [
      isVoid &&
        h(
          "p",
          { class: "notice warning" },
          "This round was not completed, so it counts for nobody.",
        ),
      !isOver(tournament) && byesList(tournament, organiser?.takeBack ?? null),
      organiser && takesEntries(tournament) && removedList(tournament, organiser.readmit),
      correctionsList(tournament),
    ]);
  }

  /** @param {Tournament} latest */
  function show(latest) {
    if (signal.aborted) return;
    // A round that is paired elsewhere must not take the sheet away from under the arbiter's fingers.
    if (latest.round > tournament.round && document.activeElement?.matches(".pairings input")) {
      chosenRound ??= tournament.round;
      notePlace();
    }
    tournament = merged(tournament, latest);
    if (isOver(tournament)) over.abort();
    const round = Math.min(chosenRound ?? Infinity, tournament.round);
    setTitle(tournament.name);
    write(title, tournament.name);
    write(
      terms,
      formatName(tournament) +
        (tournament.organiser ? ` · by ${accountName(tournament.organiser)}` : ""),
    );
    write(stage, stageName(tournament));
    write(note, [tournament.reason, matchName(tournament)].filter(Boolean).join(" "));
    write(own, ownState(tournament));
    offer(buttons, [...(organiser?.steps() ?? []), ...entrant.buttons(tournament)]);
    offer(others, organiser?.others() ?? []);
    redraw(more, tournament.round, () => links(tournament));
    picker.hidden = round === 0;
    redraw(rounds, [view, tournament.round], () => {
      const all = Array.from({ length: tournament.round }, (_, index) => [
        `${index + 1}`,
        `${index + 1}`,
      ]);
      return [view === "pairings" && field("Round", select("round", all, String(round)))];
    });
    showTables(round);
  }

  // A long tournament is read less often: a millisecond more for each pairing.
  const rest = () => pause(BETWEEN_READS_MS + tournament.pairings.length, signal);
  let [isOutdated, isReading] = [false, false];
  async function refresh() {
    isOutdated = true;
    if (isReading) return;
    for (isReading = true; isOutdated && !signal.aborted; await rest()) {
      isOutdated = false;
      const latest = await persist(
        () => getTournament(id),
        signal,
        () => fill(refusal, "Connection lost. Trying again…"),
      ).catch(() => null);
      if (refusal.textContent?.startsWith("Connection lost")) fill(refusal);
      if (latest) show(latest);
    }
    isReading = false;
  }

  /** @param {News} news */
  function onData({ game, tournament: latest }) {
    const pairing = game && tournament.pairings.find((each) => each.game === game.id);
    const result = game?.outcome && resultOf(game, game.outcome);
    if (pairing && result && !isSettled(pairing)) pairing.result = result;
    if (!latest) return;
    const past = pastOf(tournament);
    show(latest);
    if (hasGaps(tournament) || pastOf(tournament) !== past) refresh();
  }

  const timer = setInterval(() => write(stage, stageName(tournament)), 250);
  signal.addEventListener("abort", () => clearInterval(timer));
  if (query.has("join")) {
    await entrant.joinIfAsked();
    notePlace();
  }
  followNews(`/tournaments/${id}/events?standings=true`, { onOpen: refresh, onData }, signal);
  show(tournament);
  const link = copyField("Link to join or follow", `${location.origin}/#/tournaments/${id}`);
  return h(
    "div",
    { class: "tournament stack" },
    h("header", {}, h("h1", {}, title), terms),
    h("section", { class: "card stack screen-only" }, stage, note, own, buttons, others, refusal),
    picker,
    table,
    lists,
    more,
    h("div", { class: "screen-only" }, link.element),
  );
}
