import { hasCode, json, send, sentenceOf } from "../api/http.js";
import { signed } from "../api/lobby.js";
import { formDialog } from "../ui/dialog.js";
import { announce, fill, h, notice } from "../ui/dom.js";
import { actionButton } from "../ui/fields.js";

/**
 * @typedef {object} Webhook
 * @property {string} id
 * @property {string} url
 * @property {string | null} token_label
 * @property {string | null} disabled_reason
 * @property {string | null} next_attempt_at
 * @property {{at: string, error: string | null} | null} last_delivery
 */

/** @param {string} instant */
const when = (instant) => new Date(instant).toLocaleString();

/** @param {Webhook} webhook */
function stateOf({ disabled_reason, next_attempt_at, last_delivery: last }) {
  if (disabled_reason) return `Switched off. ${disabled_reason}`;
  if (!last) return "Nothing has been sent yet.";
  if (!last.error) return `Last delivered on ${when(last.at)}.`;
  const retry = next_attempt_at ? ` It is tried again on ${when(next_attempt_at)}.` : "";
  return `Failed on ${when(last.at)}. ${last.error}${retry}`;
}

/** Where the account's events are sent. It is hidden until `refresh` finds something to show. */
export function webhooksPanel() {
  const list = h("ul", { class: "tokens", "aria-label": "Webhooks" });
  const refusal = notice();
  const advice = "Programs that you have allowed are sent your events at these addresses.";
  const element = h(
    "section",
    { class: "card stack", hidden: true },
    h("h2", {}, "Webhooks"),
    h("p", { class: "muted" }, advice),
    list,
    refusal,
  );

  /** @param {Webhook} webhook */
  function item(webhook) {
    const path = `/webhooks/${webhook.id}`;
    const { host } = new URL(webhook.url);
    const switchOn = async () => {
      await send(path, { method: "PATCH", body: { enabled: true }, ...signed() });
      announce(`The webhook to ${host} is switched on.`);
      await refresh();
    };
    const remove = () =>
      formDialog(
        `Remove the webhook to ${host}?`,
        "Remove",
        [h("p", {}, "Its program can make another, unless you revoke its token too.")],
        async () => {
          // One that has ended meanwhile needs no removing.
          await send(path, { method: "DELETE", ...signed() }).catch((error) => {
            if (!hasCode(error, "not_found")) throw error;
          });
          await refresh();
        },
      );
    const muted = { class: "muted" };
    return h(
      "li",
      {},
      h(
        "div",
        {},
        h("bdi", {}, webhook.url),
        h("small", muted, "Made by “", h("bdi", {}, webhook.token_label ?? "Unnamed"), "”"),
        h("small", muted, stateOf(webhook)),
      ),
      webhook.disabled_reason && actionButton("Switch on", refusal, switchOn),
      h("button", { "aria-label": `Remove the webhook to ${host}`, onclick: remove }, "Remove"),
    );
  }

  async function refresh() {
    try {
      /** @type {Webhook[]} */
      const webhooks = (await json("/webhooks", signed())).webhooks;
      fill(list, ...webhooks.map(item));
      element.hidden = webhooks.length === 0;
    } catch (error) {
      fill(list, h("li", {}, notice(sentenceOf(error))));
      element.hidden = false;
    }
  }

  return { element, refresh };
}
