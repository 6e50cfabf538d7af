/** @import { Visit } from "../types.js" */
import { challenge } from "../api/lobby.js";
import { getKinds } from "../api/routes.js";
import { login } from "../storage.js";
import { fill, h, notice, setTitle } from "../ui/dom.js";
import { attempt, valuesOf } from "../ui/fields.js";
import { KIND_NAMES } from "../ui/words.js";
import { chosenClock } from "./clock-fields.js";
import { lobby } from "./lobby.js";
import { newGameForm } from "./new-game.js";

const QUICK_CLOCKS = ["3+2", "5+3", "10+5"];

/** @param {HTMLFormElement} form It says which kind. */
function quickPairing(form) {
  const [refusal, caption] = [notice(), h("p", { class: "muted" })];
  const buttons = QUICK_CLOCKS.map((clock) => {
    const button = h("button", { class: "large" }, clock.replace("+", " + "));
    const seek = () =>
      challenge({ kind: valuesOf(form).kind, rated: true, clock: chosenClock({ clock }) });
    button.addEventListener("click", () => attempt(button, refusal, seek));
    return button;
  });
  const showKind = () =>
    fill(caption, `${KIND_NAMES[valuesOf(form).kind]}, rated, against whoever wants the same.`);
  form.addEventListener("change", showKind);
  showKind();
  return h(
    "section",
    {},
    h("h2", {}, "Quick pairing"),
    h("div", { class: "stack" }, caption, h("div", { class: "row actions" }, ...buttons), refusal),
  );
}

/** @param {Visit} visit */
export async function open({ query, signal }) {
  setTitle("Play");
  const form = newGameForm(await getKinds(), query);
  const tagline = login()
    ? "Play the computer, a friend, or anyone who is here."
    : "Play the computer, or send a friend a link. No account needed.";
  const [lists, tournaments] = await Promise.all([
    lobby(login() && quickPairing(form), signal),
    // The start page is worth showing without them.
    login() &&
      import("../tournaments/own.js").then(
        ({ ownTournaments }) => ownTournaments(signal),
        () => null,
      ),
  ]);
  if (tournaments) lists.firstElementChild?.after(tournaments);
  return h(
    "div",
    { class: "home" },
    h("header", {}, h("h1", {}, "Pull up a chair."), h("p", { class: "muted" }, tagline)),
    form,
    lists,
  );
}
