/** @import { Challenge, Visit } from "../types.js" */
import { json, pause, persist, sentenceOf } from "../api/http.js";
import { awaited, signed } from "../api/lobby.js";
import { login } from "../storage.js";
import { fill, h, notice, setTitle } from "../ui/dom.js";
import { notifyButton } from "../ui/notify-button.js";
import { challengeButtons, challengeName, termsName } from "./item.js";

/** @param {Visit} visit One challenge, until it is settled and gives way to its game. */
export async function open({ id, signal }) {
  const element = h("div", { class: "dead-end" });
  /** @type {Challenge} */
  let challenge = await json(`/challenges/${id}`, signed());

  function draw() {
    const { status, reason } = challenge;
    if (status === "accepted") return location.replace(`#/games/${id}`);
    const title =
      status === "open"
        ? challengeName(challenge)
        : `The challenge ${status === "expired" ? "has" : "was"} ${status}`;
    setTitle(title);
    // A game's start ends its players' other requests for an opponent.
    if (status === "cancelled" && reason && !challenge.to) element.dataset.awaits = "any";
    fill(
      element,
      h("h1", {}, title),
      h("p", { class: "muted" }, termsName(challenge)),
      reason && h("p", {}, h("bdi", {}, `“${reason}”`)),
      ...(status === "open"
        ? [
            h("progress", { "aria-label": "Waiting" }),
            ...challengeButtons(challenge),
            challenge.from === login()?.name && notifyButton({ class: "link" }),
          ]
        : [h("a", { class: "button", href: "#/" }, "Start a game")]),
    );
  }

  async function wait() {
    while (challenge.status === "open" && !signal.aborted) {
      challenge = await persist(() => awaited(`/challenges/${id}`, signal, signed()), signal);
      // A server that is stopping answers at once.
      if (challenge.status === "open") await pause(500, signal);
      else draw();
    }
  }

  draw();
  wait().catch((error) => signal.aborted || element.append(notice(sentenceOf(error))));
  return element;
}
