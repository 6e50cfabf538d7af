/** @import { News, Tournament, Visit } from "../types.js" */
import { followNews } from "../api/events.js";
import { pause, persist } from "../api/http.js";
import { getTournament } from "../api/tournaments.js";
import { addressOf, keepAddress } from "../place.js";
import { copyField } from "../ui/copy.js";
import { fill, h, icon, redraw, setTitle, write } from "../ui/dom.js";
import { choices, field, select } from "../ui/fields.js";
import { emptyList } from "../ui/game-list.js";
import { accountName } from "../ui/names.js";
import { controls, isDirectedHere } from "./controls.js";
import { crosstable, pairingsTable, standingsTable } from "./tables.js";
import { formatName, isSettled, matchName, stageName } from "./words.js";

const BETWEEN_READS_MS = 500;
const MOST_REPORTED_ROUNDS = 99;
/** @type {[string, string][]} */
const VIEWS = [
  ["standings", "Standings"],
  ["pairings", "Pairings"],
  ["crosstable", "Crosstable"],
];

/** @param {Tournament} tournament */
function links({ id, round, kind }) {
  /** @type {(label: string, href: string, extension: string) => Node} */
  const download = (label, href, extension) =>
    h("a", { class: "button", href, download: `${id}.${extension}` }, icon("download"), label);
  return [
    h("a", { class: "button", href: `#/tournaments/${id}/wall` }, "Wall of boards"),
    round > 0 &&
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
 * The newer of two copies. An event has only the present round's pairings, so the rest come from the older.
 * @type {(one: Tournament, other: Tournament) => Tournament}
 */
function merged(one, other) {
  const [older, newer] = other.version >= one.version ? [one, other] : [other, one];
  const rounds = new Set(newer.pairings.map(({ round }) => round));
  const kept = older.pairings.filter(({ round }) => !rounds.has(round));
  const pairings = [...kept, ...newer.pairings].sort((a, b) => a.round - b.round);
  return { ...newer, pairings };
}

/** @type {(tournament: Tournament) => boolean} Whether an earlier round is missing, or may be out of date. */
function hasGaps({ pairings, round }) {
  const earlier = pairings.filter((pairing) => pairing.round < round);
  return (
    new Set(earlier.map((pairing) => pairing.round)).size < round - 1 || !earlier.every(isSettled)
  );
}

/** @param {Visit} visit */
export async function open({ id, query, signal }) {
  let tournament = await getTournament(id);
  let view = query.get("view");
  /** @type {number | null} Null keeps up with the tournament. */
  let chosenRound = Number(query.get("round")) || null;
  setTitle(tournament.name);
  const can = controls(id, show);
  const stage = h("h2");
  const [note, buttons, more] = [
    h("p", { class: "muted" }),
    h("div", { class: "row" }),
    h("div", { class: "row" }),
  ];
  const [rounds, table] = [h("div"), h("div")];
  const picker = h("form", { class: "stack" }, choices("Show", "view", VIEWS, view), rounds);
  picker.addEventListener("change", ({ target }) => {
    const { name, value } = /** @type {HTMLInputElement} */ (target);
    if (name === "view") view = value;
    else chosenRound = Number(value) === tournament.round ? null : Number(value);
    keepAddress(addressOf(`/tournaments/${id}`, { view, round: chosenRound }), signal);
    show(tournament);
  });

  /** @param {number} round */
  function content(round) {
    const isOwn = isDirectedHere(tournament);
    if (tournament.standings.length === 0)
      return h("ul", {}, emptyList("Nobody has joined yet", "Send players the link below."));
    if (round && view === "pairings")
      return pairingsTable(
        tournament,
        round,
        isOwn ? (pairing) => can.ruling(tournament, pairing) : null,
      );
    if (round && view === "crosstable") return crosstable(tournament);
    return standingsTable(tournament, isOwn ? (entrant) => can.removal(tournament, entrant) : null);
  }

  /** @param {Tournament} latest */
  function show(latest) {
    tournament = merged(tournament, latest);
    const round = Math.min(chosenRound ?? Infinity, tournament.round);
    const available = can.buttons(tournament);
    write(stage, stageName(tournament));
    write(note, [tournament.reason, matchName(tournament)].filter(Boolean).join(" "));
    redraw(
      buttons,
      available.map(
        (each) => each instanceof Element && [each.textContent, each.getAttribute("href")],
      ),
      () => available,
    );
    redraw(more, tournament.round, () => links(tournament));
    picker.hidden = round === 0;
    redraw(rounds, [view, tournament.round], () => {
      const all = Array.from({ length: tournament.round }, (_, index) => [
        `${index + 1}`,
        `${index + 1}`,
      ]);
      return [view === "pairings" && field("Round", select("round", all, String(round)))];
    });
    redraw(table, [tournament.version, tournament.pairings.length, view, round], () => [
      content(round),
    ]);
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
        () => fill(can.refusal, "Connection lost. Trying again…"),
      ).catch(() => null);
      if (can.refusal.textContent?.startsWith("Connection lost")) fill(can.refusal);
      if (latest) show(latest);
    }
    isReading = false;
  }

  /** @param {News} news */
  function onData({ game, tournament: latest }) {
    const pairing = game?.outcome && tournament.pairings.find((each) => each.game === game.id);
    if (pairing) pairing.outcome = game.outcome;
    if (!latest) return;
    show(latest);
    if (hasGaps(tournament)) refresh();
  }

  const timer = setInterval(() => write(stage, stageName(tournament)), 250);
  signal.addEventListener("abort", () => clearInterval(timer));
  followNews(`/tournaments/${id}/events?standings=true`, { onOpen: refresh, onData }, signal);
  show(tournament);
  const by = tournament.organiser ? ` · by ${accountName(tournament.organiser)}` : "";
  return h(
    "div",
    { class: "tournament stack" },
    h(
      "header",
      {},
      h("h1", {}, h("bdi", {}, tournament.name)),
      h("p", { class: "muted" }, formatName(tournament) + by),
    ),
    h("section", { class: "card stack" }, stage, note, buttons, can.refusal),
    picker,
    table,
    more,
    copyField("Link to join or follow", `${location.origin}/#/tournaments/${id}`).element,
  );
}
