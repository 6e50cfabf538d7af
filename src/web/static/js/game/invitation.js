/** @import { LiveGame } from "./live-game.js" */
import { login, remember } from "../storage.js";
import { copyField, linkTo } from "../ui/copy.js";
import { h } from "../ui/dom.js";
import { field, nameInput, onSubmit, valuesOf } from "../ui/fields.js";
import { sidesOf, titled } from "../ui/words.js";

/**
 * For the host of a waiting game, the link to send; for a guest, the way to join.
 * @param {LiveGame} live
 */
export function invitation(live) {
  const { game, held } = live;
  if (held.length > 0) {
    const advice = h(
      "p",
      { class: "muted" },
      "Send this link. The first person to join takes the seat.",
    );
    return h(
      "div",
      { class: "stack invitation" },
      advice,
      copyField("Invitation link", linkTo(game.id)).element,
    );
  }
  const joins = sidesOf(game)
    .filter((side) => game.seats[side].open)
    .map((side) => h("button", { class: "primary large", value: side }, `Join as ${titled(side)}`));
  const form = h(
    "form",
    { class: "stack invitation" },
    !login() && field("Your name", nameInput()),
    ...joins,
  );
  return onSubmit(form, ({ submitter }) => {
    const { name = "" } = valuesOf(form);
    if (!login()) remember("name", name);
    live.join((joins.find((button) => button === submitter) ?? joins[0]).value, name);
  });
}
