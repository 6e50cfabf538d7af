// The passwords that an admin has given out. The server keeps only their hashes, so this browser
// keeps them until they are printed. Each is stored before its account is asked for.

/** @import { Slip } from "../types.js" */
import { keptSlips, remember } from "../storage.js";
import { h } from "../ui/dom.js";

// None of these is easily misread as another.
const LETTERS = "abcdefghjkmnpqrstuvwxyz23456789";

/** Gives, say, "k7mp-x4hn-9wte". */
export function newPassword() {
  const numbers = crypto.getRandomValues(new Uint32Array(12));
  const letters = Array.from(numbers, (number) => LETTERS[number % LETTERS.length]).join("");
  return letters.replace(/(.{4})(?!$)/g, "$1-");
}

/** @param {string} name */
const without = (name) => keptSlips().filter((slip) => slip.name !== name);

/** @param {Slip} slip */
export const keepSlip = (slip) => remember("slips", [...without(slip.name), slip]);

/** @param {string} name */
export const dropSlip = (name) => remember("slips", without(name));

/** @type {(name: string, change: Partial<Slip>) => void} */
export const changeSlip = (name, change) =>
  remember(
    "slips",
    keptSlips().map((slip) => (slip.name === name ? { ...slip, ...change } : slip)),
  );

/** @param {Slip} slip */
export function slipItem({ name, display_name, password }) {
  const facts = { Address: location.origin, Name: name, Password: password };
  return h(
    "li",
    {},
    h("strong", {}, h("bdi", {}, display_name ?? name)),
    h(
      "dl",
      {},
      ...Object.entries(facts).flatMap(([label, value]) => [
        h("dt", {}, label),
        h("dd", {}, value),
      ]),
    ),
    h("small", {}, "Sign in, and then choose your own password."),
  );
}
