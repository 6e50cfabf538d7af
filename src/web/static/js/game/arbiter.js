/** @import { LiveGame } from "./live-game.js" */
import { persist, Problem, secret, unreachable } from "../api/http.js";
import { getRelated } from "../api/routes.js";
import { getTournament, giveTime } from "../api/tournaments.js";
import { login, ownBearer, tokenFor } from "../storage.js";
import { during, formDialog } from "../ui/dialog.js";
import { h, notice } from "../ui/dom.js";
import { actionButton, openChoices, textField } from "../ui/fields.js";
import { opponentOf, playerName, sidesOf, titled } from "../ui/words.js";

const DAY_MS = 86_400_000;

/** @param {LiveGame} live For an organiser or an admin who is not playing. */
function timeDialog({ game }) {
  /** @type {[string, ...import("../ui/dom.js").Child[]][]} */
  const sides = sidesOf(game).map((side) => [
    side,
    h("strong", {}, titled(side)),
    h("bdi", {}, playerName(game, side)),
  ]);
  const content = [
    openChoices("To", "side", sides),
    textField("Minutes to add", "minutes", "2", {
      type: "number",
      step: "any",
      required: true,
      min: 0.01,
      max: DAY_MS / 60_000,
    }),
  ];
  const key = secret();
  formDialog("Give time", "Give time", content, ({ side, minutes }) => {
    const add_ms = Math.round(Number(minutes) * 60_000);
    return giveTime(game.id, { side, add_ms }, ownBearer(), `${key}-${side}-${add_ms}`);
  });
}

/** @param {LiveGame} live */
async function rule(live) {
  const { adjudicationDialog, rulingDialog } = await import("../tournaments/ruling.js").catch(
    unreachable,
  );
  if (!live.game.tournament) return during(live.untilOver, () => adjudicationDialog(live.game));
  const tournament = await getTournament(live.game.tournament);
  const pairing = tournament.pairings.find(({ game }) => game === live.game.id);
  if (!pairing)
    throw new Problem(404, "not_found", "This game is no longer part of its tournament.");
  // A game in play hears of its end by its stream.
  const hasEnded = Boolean(pairing.outcome);
  rulingDialog(tournament, pairing, () => hasEnded && live.refresh());
}

/**
 * Giving time, for a player or an arbiter, and the arbiter's ruling. An arbiter is the tournament's organiser or an admin.
 * @param {LiveGame} live
 * @param {import("../types.js").Related | null} related Null if it has not been read.
 * @param {AbortSignal} signal
 */
export function arbiterPanel(live, related, signal) {
  const { id, tournament, clock } = live.game;
  const refusal = notice();
  const isSlow = (clock?.per_move_ms ?? clock?.initial_ms ?? 0) >= DAY_MS;
  const [add_ms, amount] = isSlow ? [3_600_000, "1 hour"] : [15_000, "15 seconds"];
  // A second press after a lost answer has the same key, and gives no more.
  let key = secret();
  const gift = actionButton(`Give your opponent ${amount}`, refusal, async () => {
    const [own] = live.held;
    await giveTime(id, { side: opponentOf(live.game, own), add_ms }, tokenFor(live.game, own), key);
    key = secret();
  });
  const time = h(
    "button",
    { onclick: () => during(live.untilOver, () => timeDialog(live)) },
    "Give time",
  );
  const [ruling, correction] = ["Adjudicate", "Correct the result"].map((label) =>
    actionButton(label, refusal, () => rule(live)),
  );
  const element = h(
    "section",
    { class: "card stack", "aria-label": "Time and rulings" },
    h("div", { class: "row actions" }, gift, time, ruling, correction),
    refusal,
  );
  let isArbiter = Boolean(login()?.admin);

  function show() {
    const { game, held, isDeleted } = live;
    const isInPlay = game.status === "active";
    gift.hidden = !(isInPlay && clock && held.length === 1);
    time.hidden = !(isInPlay && clock && isArbiter && held.length === 0);
    ruling.hidden = !(isInPlay && isArbiter && (tournament || held.length === 0));
    correction.hidden = !(game.outcome && isArbiter && tournament);
    element.hidden = isDeleted || [gift, time, ruling, correction].every(({ hidden }) => hidden);
  }

  if (tournament && login() && !isArbiter) {
    persist(async () => related ?? getRelated(id), signal).then(
      ({ organiser }) => {
        isArbiter = organiser === login()?.name;
        show();
      },
      // The game has been deleted, so there is nothing to rule on.
      () => {},
    );
  }
  show();
  return { element, show };
}
