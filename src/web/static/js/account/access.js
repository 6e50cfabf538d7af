// What the server makes of this visitor: a stranger, a member or an admin.

import { hasCode, json, send } from "../api/http.js";
import { login, setLogin } from "../storage.js";

/** @type {Promise<boolean> | null} */
let membersOnly = null;

/** Only a members-only server refuses this call. With no answer, it is asked again next time. */
export const isMembersOnly = () =>
  (membersOnly ??= json("/kinds", { member: "" }).then(
    () => false,
    (error) => hasCode(error, "unauthorized") || Boolean((membersOnly = null)),
  ));

/** Takes up a new name or role, which an admin may have given the account meanwhile. */
export async function refreshLogin() {
  const token = login()?.token;
  if (!token) return;
  const { name, admin } = await json("/me", { bearer: token });
  const known = login();
  if (known?.token === token && (known.name !== name || Boolean(known.admin) !== admin))
    setLogin({ name, token, admin });
}

/** @param {string} bearer */
export async function revokeItself(bearer) {
  for (const { id, current } of (await json("/tokens", { bearer })).tokens) {
    if (current) await send(`/tokens/${id}`, { method: "DELETE", bearer });
  }
}
