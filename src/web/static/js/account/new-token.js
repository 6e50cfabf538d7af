import { json } from "../api/http.js";
import { signed } from "../api/lobby.js";
import { login } from "../storage.js";
import { formDialog } from "../ui/dialog.js";
import { h } from "../ui/dom.js";
import { checkbox, field, select, textField } from "../ui/fields.js";

const DAY_MS = 86_400_000;
const SCOPES = {
  play: "games, challenges, joining tournaments, messages",
  archive: "importing, correcting, annotating, reviewing",
  organise: "running tournaments",
  webhooks: "having events sent to an address",
  account: "tokens, the password, closing the account",
  admin: "all that an admin may do",
};
const LIVES = [
  ["1", "In a day"],
  ["7", "In a week"],
  ["30", "In 30 days"],
  ["365", "In a year"],
  ["", "Never"],
];

/** @param {(token: string) => Promise<void>} onMade */
export function newTokenDialog(onMade) {
  const offered = Object.entries(SCOPES).filter(([name]) => name !== "admin" || login()?.admin);
  const boxes = offered.map(([name, allows]) => checkbox(`${name}: ${allows}`, { name }));
  formDialog(
    "A token for this account",
    "Create",
    [
      textField("What it is for", "label", "", { maxlength: 100, required: true }),
      h("fieldset", {}, h("legend", {}, "What it may do besides reading"), ...boxes),
      field("Expires", select("days", LIVES, "365")),
    ],
    async (values) => {
      const body = {
        label: values.label,
        scopes: offered.map(([name]) => name).filter((name) => name in values),
        expires_in_ms: values.days ? Number(values.days) * DAY_MS : null,
      };
      await onMade((await json("/tokens", { body, ...signed() })).token);
    },
  );
}
