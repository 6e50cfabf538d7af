import { login } from "../storage.js";
import { h, notice, setTitle } from "../ui/dom.js";
import { actionButton } from "../ui/fields.js";
import { leave } from "./sign-out.js";

/** Stands in for every screen while the account is suspended. */
export async function open() {
  const [title, refusal] = ["This account is suspended", notice()];
  setTitle(title);
  return h(
    "div",
    { class: "dead-end" },
    h("h1", {}, title),
    h("p", {}, `An admin has suspended @${login()?.name}. Its games and ratings are kept.`),
    h(
      "div",
      { class: "row" },
      h("button", { onclick: () => location.reload() }, "Check again"),
      actionButton("Sign out", refusal, leave),
    ),
    refusal,
  );
}
