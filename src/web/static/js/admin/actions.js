// What an admin can do to an account. Each action says what will happen before it does.

/** @import { Account } from "../types.js" */
/** @import { Child } from "../ui/dom.js" */
import { refreshLogin } from "../account/access.js";
import { remove, setPassword, updateAccount } from "../api/admin.js";
import { Problem } from "../api/http.js";
import { login } from "../storage.js";
import { copyField } from "../ui/copy.js";
import { formDialog } from "../ui/dialog.js";
import { h } from "../ui/dom.js";
import { textField } from "../ui/fields.js";
import { changeSlip, dropSlip, keepSlip, newPassword } from "./slips.js";

/**
 * @typedef {object} Action
 * @property {string} label
 * @property {string} title
 * @property {string} effect
 * @property {() => Child} [input]
 * @property {(values: Record<string, string>) => Promise<Account | null>} work
 * @property {boolean} [isFinal]
 */

const AS_TYPED = {
  required: true,
  autocomplete: "off",
  autocapitalize: "off",
  spellcheck: "false",
};

/** @type {(account: Account) => Record<string, Action>} */
function actionsOn(account) {
  const { name, display_name } = account;
  /** @param {object} body */
  async function update(body) {
    const changed = await updateAccount(name, body);
    changeSlip(name, { name: changed.name, display_name: changed.display_name });
    return changed;
  }
  /** @param {string} query */
  async function end(query) {
    await remove(`/accounts/${name}${query}`);
    dropSlip(name);
  }
  return {
    rename: {
      label: "Rename",
      title: `Rename @${name}`,
      effect:
        "Its games, ratings and tournaments take the new name, which is also the one to sign in with. Nobody else can take the old one.",
      input: () => textField("New name", "name", name, AS_TYPED),
      work: (values) => update({ name: values.name.replace(/^@/, "") }),
    },
    displayName: {
      label: "Set display name",
      title: `The display name of @${name}`,
      effect: "It shows beside the account's name. Leave it empty for none.",
      input: () => textField("Display name", "display_name", display_name, { dir: "auto" }),
      work: update,
    },
    reset: {
      label: "Reset password",
      title: `Reset the password of @${name}?`,
      effect:
        "The old password stops working, and the account is signed out everywhere. A slip with the new one will be under “Class list”.",
      input() {
        const { element, input } = copyField("New password", newPassword());
        input.name = "password";
        return element;
      },
      async work({ password }) {
        await setPassword(name, password);
        keepSlip({ name, display_name, password, isConfirmed: true });
        return account;
      },
    },
    promote: {
      label: "Make admin",
      title: `Make @${name} an admin?`,
      effect: "An admin can read every game, and can change or erase any account, yours included.",
      work: () => update({ admin: true }),
    },
    demote: {
      label: "Remove as admin",
      title: `Remove @${name} as an admin?`,
      effect: "It becomes an ordinary account. Only another admin can undo that.",
      work: () => update({ admin: false }),
    },
    suspend: {
      label: "Suspend",
      title: `Suspend @${name}?`,
      effect:
        "It can do nothing until an admin lifts the suspension. Its challenges are withdrawn, and the clocks in its games keep running.",
      work: () => update({ suspended: true }),
    },
    reinstate: {
      label: "Lift suspension",
      title: `Lift the suspension of @${name}?`,
      effect: "It can sign in and play again.",
      work: () => update({ suspended: false }),
    },
    close: {
      label: "Close",
      title: `Close @${name}?`,
      effect:
        "Its games in play are resigned or aborted, and its password and tokens stop working. That cannot be undone. Its name and record stay, and an admin can reopen it.",
      work: () => end("").then(() => ({ ...account, closed: true, admin: false, online: false })),
      isFinal: true,
    },
    reopen: {
      label: "Reopen",
      title: `Reopen @${name}?`,
      effect: "It will have no password, so reset the password next.",
      work: () => update({ closed: false }),
    },
    erase: {
      label: "Erase",
      title: `Erase @${name} for good?`,
      effect:
        "This removes the account, both its names and its unlisted imports. Its opponents keep their games and ratings, against “Anonymous”. It cannot be undone.",
      input: () => textField(`Type ${name} to confirm`, "typed", "", AS_TYPED),
      async work({ typed }) {
        if (typed.replace(/^@/, "").toLowerCase() !== name.toLowerCase())
          throw new Problem(400, "mistyped", `That is not “${name}”. Nothing was erased.`);
        await end("?erase=true");
        return null;
      },
      isFinal: true,
    },
  };
}

/**
 * @param {Account} account
 * @param {(account: Account | null) => void} onChange
 */
export function actionsFor(account, onChange) {
  const { name, admin, suspended, closed } = account;
  const all = actionsOn(account);
  const isOwn = name === login()?.name;
  const role = admin ? all.demote : all.promote;
  const suspension = suspended ? all.reinstate : all.suspend;
  // An admin's own password, closing and erasing are on their account's screen, which asks for the password.
  const others = isOwn
    ? [role]
    : closed
      ? [all.reopen, all.erase]
      : [all.reset, role, suspension, all.close, all.erase];
  return [all.rename, all.displayName, ...others].map((action) => {
    const { label, title, effect, input, work, isFinal } = action;
    /** @param {Record<string, string>} values */
    async function act(values) {
      onChange(await work(values));
      if (isOwn) await refreshLogin();
    }
    const onclick = () => formDialog(title, label, [h("p", {}, effect), input?.()], act, isFinal);
    return h("button", { onclick }, label);
  });
}
