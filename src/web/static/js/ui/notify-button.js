import { h } from "./dom.js";

const canAsk = () =>
  isSecureContext && "Notification" in globalThis && Notification.permission === "default";

/**
 * Asks for leave to show notifications. It is hidden once the browser has an answer.
 * @param {import("./dom.js").Attributes} [attributes]
 */
export function notifyButton(attributes) {
  async function onclick() {
    await Notification.requestPermission();
    for (const button of document.querySelectorAll("[data-notify]")) {
      button.toggleAttribute("hidden", !canAsk());
    }
  }
  const own = { "data-notify": true, hidden: !canAsk(), onclick };
  return h("button", { ...attributes, ...own }, "Notify me when a game starts");
}
