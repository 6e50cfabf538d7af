// Opens a class's accounts, so that a lost answer neither opens one twice nor loses its password.

/** @import { Slip } from "../types.js" */
/** @import { Named } from "./class-plan.js" */
import { revokeItself } from "../account/access.js";
import { hasCode, json } from "../api/http.js";
import { keyed } from "../api/routes.js";
import { keptSlips } from "../storage.js";
import { changeSlip, dropSlip, keepSlip, newPassword } from "./slips.js";

const unconfirmed = () => keptSlips().filter(({ isConfirmed }) => !isConfirmed);

/** @type {(name: string, token: string) => void} */
function confirm(name, token) {
  changeSlip(name, { isConfirmed: true });
  // Nobody holds this token, so failing to revoke it costs only a line in the account's list.
  revokeItself(token).catch(() => {});
}

/**
 * For a name that is taken: only signing in shows whether it was our request that took it.
 * @param {Slip} slip
 */
async function isOurs({ name, password }) {
  try {
    confirm(name, (await json("/tokens", { body: { name, password } })).token);
    return true;
  } catch (error) {
    // A suspended account is told so only if the password is right.
    if (hasCode(error, "suspended")) changeSlip(name, { isConfirmed: true });
    else if (hasCode(error, "unauthorized")) dropSlip(name);
    else throw error;
    return hasCode(error, "suspended");
  }
}

/**
 * Finds out what became of the requests whose answers were lost.
 * @param {Named[]} accounts All that the server has.
 */
export async function settleSlips(accounts) {
  for (const slip of unconfirmed()) {
    if (accounts.some(({ name }) => name === slip.name)) await isOurs(slip);
  }
}

/** @param {Named} person */
export async function enrol({ name, display_name }) {
  // An earlier request may still arrive, from this tab or another, so every try has the same password.
  const earlier = keptSlips().find((slip) => slip.name === name);
  const password = earlier?.password ?? newPassword();
  const slip = { name, display_name, password, isConfirmed: false };
  keepSlip(slip);
  try {
    const body = { name, password, ...(display_name && { display_name }) };
    confirm(name, (await json("/accounts", { body, ...keyed() })).token);
  } catch (error) {
    if (hasCode(error, "invalid_request")) dropSlip(name);
    if (!hasCode(error, "name_taken") || !(await isOurs(slip))) throw error;
  }
}
