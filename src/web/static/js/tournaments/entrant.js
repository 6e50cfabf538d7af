// What a visitor is told about their own part in a tournament, and what they can do about it.

/** @import { Pairing, Standing, Tournament } from "../types.js" */
import { secret } from "../api/http.js";
import { direct } from "../api/tournaments.js";
import { login, recall, remember } from "../storage.js";
import { during, formDialog } from "../ui/dialog.js";
import { h } from "../ui/dom.js";
import { actionButton, attempt } from "../ui/fields.js";
import { notifyButton } from "../ui/notify-button.js";
import { counted, opponentOf, sidesOf, titled } from "../ui/words.js";
import {
  byNumber,
  entrantName,
  isOrganiser,
  isOver,
  isSettled,
  marksOf,
  pointsName,
  pointsPhrase,
  takesEntries,
} from "./words.js";

/** @param {Tournament} tournament */
const ownEntry = ({ standings }) => standings.find(({ account }) => account === login()?.name);

/** @param {Tournament} tournament */
const isRemoved = ({ removed }) => removed.includes(login()?.name ?? "");

/** @type {(pairing: Pairing, entrant: Standing | undefined) => string | undefined} */
const sideIn = ({ seats }, entrant) =>
  Object.keys(seats).find((side) => seats[side] === entrant?.number);

/** @param {Tournament} tournament */
export function afterLeaving({ status, format, over_the_board }) {
  if (status === "open") return "It has not started, so nothing is lost.";
  const present = over_the_board
    ? "A game that is paired still needs its result."
    : "A game in play goes on.";
  return `${present} ${format === "swiss" ? "No more are paired." : "The rest are forfeited."}`;
}

/** @param {Tournament} tournament */
function forOutsider(tournament) {
  const { status, format, round } = tournament;
  if (status !== "running" || isOrganiser(tournament)) return "";
  if (takesEntries(tournament))
    return `You can still join. You would play from round ${round + 1}, with no points for the rounds before.`;
  const why =
    format === "swiss"
      ? "the last round is paired"
      : "a round robin takes no entries after its start";
  return `It is too late to join: ${why}.`;
}

/** @type {(tournament: Tournament, own: Standing) => string} */
function inThisRound(tournament, own) {
  const { round, pairings, over_the_board } = tournament;
  const pairing = pairings.find((each) => each.round === round && sideIn(each, own));
  const side = pairing && sideIn(pairing, own);
  if (!pairing || !side) {
    const next = round < tournament.rounds ? ` You are in from round ${round + 1}.` : "";
    return `You are not paired in round ${round}.${next}`;
  }
  const { board, game, points, result } = pairing;
  const opponent = byNumber(tournament).get(pairing.seats[opponentOf(tournament, side)]);
  if (!opponent) return `You have a bye in round ${round}, for ${pointsPhrase(points ?? 0)}.`;
  const against = `against ${entrantName(opponent)}`;
  if (!result) {
    const wait = game || over_the_board ? "" : " Your game starts when another has ended.";
    return `In round ${round} you play ${titled(side)} ${against}, on board ${board}.${wait}`;
  }
  const mark = marksOf(result)[sidesOf(tournament).indexOf(side)];
  if (mark === "−") {
    const warning = takesEntries(tournament) ? " Two forfeits in a row withdraw you." : "";
    return `You forfeited round ${round} ${against}.${warning}`;
  }
  const verb = { 1: "won", "+": "won by forfeit", "½": "drew" }[mark] ?? "lost";
  return `In round ${round} you ${verb} ${against}.`;
}

/** @param {Tournament} tournament Where the visitor stands, in a sentence or two. It may be empty. */
export function ownState(tournament) {
  const { status, standings, byes } = tournament;
  const own = ownEntry(tournament);
  if (isRemoved(tournament))
    return "The organiser removed you, and only the organiser can let you back in.";
  if (!own) return forOutsider(tournament);
  if (isOver(tournament)) {
    const score = `${pointsName(own.points)} ${own.points > 0 && own.points <= 1 ? "point" : "points"}`;
    return tournament.round
      ? `Your rank is ${own.rank} of ${counted(standings.length, "entrant")}, with ${score}.`
      : "";
  }
  if (own.withdrawn) {
    const how =
      own.withdrawal === "forfeits"
        ? "You were withdrawn after two forfeits in a row."
        : "You have withdrawn.";
    return takesEntries(tournament)
      ? `${how} Join again to play from round ${tournament.round + 1}.`
      : how;
  }
  return [
    status === "open" ? "You have joined." : inThisRound(tournament, own),
    ...byes
      .filter(({ name }) => name === own.name)
      .map(
        ({ round, points }) =>
          `You will have a bye in round ${round}, for ${pointsPhrase(points)}.`,
      ),
  ].join(" ");
}

/**
 * @param {string} id
 * @param {(tournament: Tournament) => void} show
 * @param {Element} refusal
 * @param {AbortSignal} untilOver
 */
export function entrantControls(id, show, refusal, untilOver) {
  let key = secret();
  async function join() {
    const tournament = await direct(id, "join", {}, key);
    key = secret();
    show(tournament);
  }
  const joining = (label = "Join") => actionButton(label, refusal, join, { class: "primary" });

  /** Joins after “Sign in to join”. The address alone does not, so no link can enter anyone. */
  async function joinIfAsked() {
    if (!login() || recall("joining", "") !== id) return;
    remember("joining", null);
    await attempt(joining(), refusal, join);
  }

  /** @param {Tournament} tournament */
  function buttons(tournament) {
    if (isOver(tournament)) return [];
    const own = ownEntry(tournament);
    const game = tournament.pairings.find(
      (each) => each.game && !isSettled(each) && sideIn(each, own),
    )?.game;
    const toGame =
      game && h("a", { class: "button primary", href: `#/games/${game}` }, "Go to your game");
    if (own && !own.withdrawn) {
      const withdraw = async () => show(await direct(id, "withdraw"));
      const onclick = () =>
        during(untilOver, () =>
          formDialog("Withdraw?", "Withdraw", [h("p", {}, afterLeaving(tournament))], withdraw),
        );
      const notifying = !tournament.over_the_board && notifyButton({ class: "link" });
      return [toGame, h("button", { onclick }, "Withdraw"), notifying];
    }
    if (!takesEntries(tournament) || isRemoved(tournament)) return [toGame];
    if (login()) {
      const join = joining(own && "Join again");
      join.classList.toggle("primary", !isOrganiser(tournament));
      return [toGame, join];
    }
    const href = `#/account?then=${encodeURIComponent(`/tournaments/${id}?join`)}`;
    return [
      h(
        "a",
        { class: "button primary", href, onclick: () => remember("joining", id) },
        "Sign in to join",
      ),
    ];
  }

  return { buttons, joinIfAsked };
}
