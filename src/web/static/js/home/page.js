/** @import { Visit } from "../types.js" */
import { getKinds } from "../api/routes.js";
import { h, setTitle } from "../ui/dom.js";
import { lobby } from "./lobby.js";
import { newGameForm } from "./new-game.js";

/** @param {Visit} visit */
export async function open({ signal }) {
  setTitle("Play");
  const kinds = await getKinds();
  return h(
    "div",
    { class: "home" },
    h(
      "header",
      {},
      h("h1", {}, "Pull up a chair."),
      h("p", { class: "muted" }, "Play the computer, or send a friend a link. No account needed."),
    ),
    newGameForm(kinds),
    lobby(signal),
  );
}
