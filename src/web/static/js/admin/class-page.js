/** @import { Visit } from "../types.js" */
/** @import { Place } from "./class-plan.js" */
/** @import { Fault } from "../people/rows.js" */
import { allAccounts } from "../api/admin.js";
import { hasCode, Problem, sentenceOf } from "../api/http.js";
import { keptSlips } from "../storage.js";
import { formDialog } from "../ui/dialog.js";
import { announce, fill, h, notice } from "../ui/dom.js";
import { actionButton, attempt, field, onSubmit } from "../ui/fields.js";
import { counted } from "../ui/words.js";
import { readClassList } from "./class-list.js";
import { planAccounts } from "./class-plan.js";
import { enrol, settleSlips } from "./enrol.js";
import { dropSlip, slipItem } from "./slips.js";

const MOST_FAULTS = 20;
const ADVICE =
  "Paste one full name on each line, or columns from a spreadsheet. To choose the accounts' names, add a column titled “Account”. Each account gets a password, on a slip to print.";

/** @type {(heading: string, faults: Fault[]) => Node} */
const faultList = (heading, faults) =>
  h(
    "div",
    { class: "notice", role: "alert" },
    h("strong", {}, heading),
    ...faults
      .slice(0, MOST_FAULTS)
      .map(({ line, sentence }) => h("p", {}, `Line ${line}: ${sentence}`)),
    faults.length > MOST_FAULTS && h("p", {}, `And ${faults.length - MOST_FAULTS} more.`),
  );

/** The passwords that are ready to print. */
function slipsPanel() {
  const element = h("section", { class: "stack" });
  function show() {
    const slips = keptSlips().filter(({ isConfirmed }) => isConfirmed);
    const effect = "Print them first. A password that is lost can only be reset.";
    const forget = () =>
      formDialog(
        `Forget ${counted(slips.length, "password")}?`,
        "Forget",
        [h("p", {}, effect)],
        async () => {
          for (const { name } of slips) dropSlip(name);
          show();
        },
        true,
      );
    const content = [
      h(
        "div",
        { class: "row spread" },
        h("h2", {}, counted(slips.length, "slip")),
        h(
          "div",
          { class: "row" },
          h("button", { class: "primary", onclick: () => print() }, "Print"),
          h("button", { onclick: forget }, "Forget the passwords"),
        ),
      ),
      h(
        "p",
        { class: "muted" },
        "Only this browser has these passwords, until you forget them or sign out.",
      ),
      h("ul", { class: "slips", "aria-label": "Slips" }, ...slips.map(slipItem)),
    ];
    fill(element, ...(slips.length > 0 ? content : []));
  }
  return { element, show };
}

/**
 * Who would get which account, and the button that opens them.
 * @param {Place[]} places
 * @param {string[]} leftOut
 * @param {() => void} onOpened
 * @param {AbortSignal} signal
 */
function planPanel(places, leftOut, onOpened, signal) {
  const rows = places.map((place) => ({
    place,
    state: h("td", {}, place.isNew ? "New" : "Exists"),
  }));
  const waiting = rows.filter(({ place }) => place.isNew);
  const total = waiting.length;
  const [heading, refusal, refused] = [h("h2"), notice(), h("div", { class: "stack" })];
  const button = actionButton(`Open ${counted(total, "account")}`, refusal, openAll, {
    class: "primary large",
  });
  /** @type {Fault[]} */
  const faults = [];
  fill(heading, total > 0 ? `${counted(total, "account")} to open` : "Everyone has an account");

  async function openAll() {
    for (; waiting[0] && !signal.aborted; waiting.shift()) {
      const { place, state } = waiting[0];
      try {
        await enrol(place);
        fill(state, "Opened");
      } catch (error) {
        if (!hasCode(error, "name_taken") && !hasCode(error, "invalid_request")) {
          fill(button, `Open the other ${waiting.length}`);
          throw new Problem(
            0,
            "stopped",
            `${sentenceOf(error)} Nothing is lost, so you can try again.`,
          );
        }
        faults.push({ line: place.line, sentence: sentenceOf(error) });
        fill(state, "Refused");
        fill(refused, faultList("The server refused these.", faults));
      }
      fill(heading, `${total - waiting.length + 1 - faults.length} of ${total} opened`);
      onOpened();
    }
    button.hidden = true;
    announce(`${heading.textContent}.`);
  }

  const heads = ["Account", "Display name", "State"].map((name) => h("th", { scope: "col" }, name));
  return h(
    "section",
    { class: "card stack" },
    heading,
    leftOut.length > 0 &&
      h("p", { class: "muted" }, "Left out: ", h("bdi", {}, leftOut.join(", "))),
    h(
      "table",
      { class: "figures plan" },
      h("tr", {}, ...heads),
      ...rows.map(({ place, state }) =>
        h(
          "tr",
          {},
          h("td", {}, `@${place.name}`),
          h("td", {}, h("bdi", {}, place.display_name)),
          state,
        ),
      ),
    ),
    refused,
    refusal,
    total > 0 && button,
  );
}

/** @param {Visit} visit */
export async function classPanel({ signal }) {
  const text = h("textarea", {
    rows: 6,
    required: true,
    spellcheck: "false",
    autocomplete: "off",
    placeholder: "Ada Lovelace\nJosé García",
  });
  const [refusal, submit] = [notice(), h("button", {}, "Check the list")];
  const [outcome, slips] = [h("div", { class: "stack" }), slipsPanel()];
  // A plan that is being carried out stops when its list changes.
  let planned = new AbortController();
  function dropPlan() {
    planned.abort();
    planned = new AbortController();
    fill(outcome);
  }

  async function catchUp() {
    const accounts = await allAccounts();
    await settleSlips(accounts);
    slips.show();
    return accounts;
  }

  async function check() {
    dropPlan();
    const stop = AbortSignal.any([signal, planned.signal]);
    const list = readClassList(text.value);
    const { places, faults } = list.people[0]
      ? planAccounts(list.people, await catchUp())
      : { ...list, places: [] };
    if (stop.aborted) return;
    if (faults.length > 0) fill(outcome, faultList("No account was opened.", faults));
    else if (places.length === 0) fill(refusal, "The list has no names.");
    else fill(outcome, planPanel(places, list.leftOut, slips.show, stop));
  }

  await catchUp();
  text.addEventListener("input", dropPlan);
  const form = h(
    "form",
    { class: "card stack" },
    h("p", { class: "muted" }, ADVICE),
    field("Names", text),
    refusal,
    submit,
  );
  onSubmit(form, () => attempt(submit, refusal, check));
  return h("div", { class: "stack" }, form, outcome, slips.element);
}
