/** @import { Challenge } from "../types.js" */
import { settle } from "../api/lobby.js";
import { login } from "../storage.js";
import { h, notice } from "../ui/dom.js";
import { actionButton } from "../ui/fields.js";
import { accountName } from "../ui/names.js";
import { gameName, titled } from "../ui/words.js";

/** @param {Challenge} challenge */
export function challengeName({ from, to }) {
  if (from === login()?.name)
    return to ? `You challenged ${accountName(to)}` : "You are looking for an opponent";
  return to
    ? `${accountName(from)} challenges ${to === login()?.name ? "you" : accountName(to)}`
    : `${accountName(from)} wants a game`;
}

/** @param {Challenge} challenge */
export function termsName(challenge) {
  const { from, side, position } = challenge;
  const parts = [
    gameName(challenge),
    side !== "random" && `@${from} plays ${titled(side)}`,
    position && "from a set position",
  ];
  return parts.filter(Boolean).join(" · ");
}

/**
 * What the visitor can do about an open challenge, and where a refusal shows.
 * @param {Challenge} challenge
 * @param {Record<string, string>} [labels] By verb, where the verb itself would be unclear.
 */
export function challengeButtons({ id, from, to }, labels = {}) {
  const [name, refusal] = [login()?.name, notice()];
  /** @param {string} verb */
  function button(verb) {
    async function act() {
      await settle(id, verb);
      if (verb === "accept") location.hash = `/games/${id}`;
    }
    return actionButton(labels[verb] ?? titled(verb), refusal, act, {
      class: verb === "accept" && "primary",
    });
  }
  const verbs =
    name === from ? ["cancel"] : to === name ? ["accept", "decline"] : to ? [] : ["accept"];
  const signIn = h(
    "a",
    { class: "button", href: `#/account?then=/challenges/${id}` },
    "Sign in to play",
  );
  return [h("div", { class: "row" }, ...(name ? verbs.map(button) : [signIn])), refusal];
}

/** @param {Challenge} challenge */
export const challengeItem = (challenge) =>
  h(
    "li",
    { class: "challenge" },
    h(
      "div",
      {},
      h("strong", {}, challengeName(challenge)),
      h("small", { class: "muted" }, termsName(challenge)),
    ),
    ...challengeButtons(challenge),
  );
