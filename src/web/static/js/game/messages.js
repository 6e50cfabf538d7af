/** @import { Message } from "../api/messages.js" */
/** @import { LiveGame } from "./live-game.js" */
import { json, persist, Problem, sentenceOf } from "../api/http.js";
import { Conversation } from "../api/messages.js";
import { login, tokenFor } from "../storage.js";
import { loadStyles } from "../styles.js";
import { formDialog } from "../ui/dialog.js";
import { announce, fill, h, notice, redraw, write } from "../ui/dom.js";
import { actionButton, onSubmit } from "../ui/fields.js";
import { playerName, titled } from "../ui/words.js";

const OFFLINE = "Not sent yet: the server cannot be reached. This page keeps trying.";

/**
 * Fills `slot` with the game's messages, unless the server has them off. An admin who has no seat gets
 * them folded away, and only if there are any.
 * @param {HTMLElement} slot
 * @param {LiveGame} live
 * @param {AbortSignal} signal
 */
export async function showMessages(slot, live, signal) {
  const [side] = live.held;
  const bearer = () => (side ? tokenFor(live.game, side) : login()?.token);
  let draw = () => {};
  const conversation = new Conversation(live.game.id, bearer, () => draw());
  try {
    if (side && !(await persist(() => json("/kinds"), signal)).features.messages) return;
    await persist(() => Promise.all([conversation.refresh(), loadStyles("messages")]), signal);
  } catch (error) {
    if (error instanceof Problem) return;
    throw error;
  }
  if (signal.aborted || (!side && conversation.list.messages.length === 0)) return;
  const panel = (side ? playersPanel : adminsPanel)(conversation, live, signal);
  fill(slot, panel.element).hidden = false;
  draw = panel.draw;
  draw();
}

/** @type {(conversation: Conversation, live: LiveGame, signal: AbortSignal) => {element: Element, draw: () => void}} */
function playersPanel(conversation, live, signal) {
  const list = messageList(conversation, live);
  const [refusal, offline] = [notice(), h("p", { class: "notice warning", role: "status" })];
  const toggleMute = () => conversation.setMuted(!conversation.list.muted);
  const mute = actionButton("Mute", refusal, toggleMute, { class: "link" });
  const hint = h("small", { class: "muted" });
  const input = h("input", {
    "aria-label": "Write a message",
    placeholder: "Write a message",
    autocomplete: "off",
    enterkeyhint: "send",
    dir: "auto",
  });
  const form = h("form", { class: "joined" }, input, h("button", {}, "Send"));
  const element = h(
    "section",
    { class: "card messages", "aria-label": "Messages" },
    h("header", {}, h("h2", {}, "Messages"), hint, mute),
    list.element,
    form,
    offline,
    refusal,
  );

  const sendAll = () =>
    conversation.sendAll(signal, (error, texts) => {
      input.value = [...texts, input.value].join(" ").trim();
      fill(refusal, `Not sent. ${sentenceOf(error)}`);
    });
  onSubmit(form, () => {
    if (!input.value.trim()) return;
    fill(refusal);
    conversation.queue(input.value.trim());
    input.value = "";
    list.scrollToEnd();
    sendAll();
  });

  // On a phone the panel is below the board, so the opponent's emblem tells of a message.
  let isInSight = false;
  const sight = new IntersectionObserver(
    (changes) => {
      isInSight = Boolean(changes.at(-1)?.isIntersecting);
      if (isInSight) element.classList.remove("unread");
    },
    { threshold: 0.8 },
  );
  sight.observe(list.element);
  signal.addEventListener("abort", () => sight.disconnect());

  // On opening the game, the opponent's last message counts as new if you have not moved since.
  const last = conversation.list.messages.at(-1);
  const movedAt = live.played.findLast(({ side }) => live.held.includes(side))?.played_at ?? "";
  if (last && !live.held.includes(last.side) && last.at > movedAt && !live.game.outcome)
    element.classList.add("unread");

  let lastKnown = last?.number ?? 0;
  function draw() {
    const { messages, muted } = conversation.list;
    for (const { number, side, text } of messages) {
      if (number <= lastKnown) continue;
      lastKnown = number;
      if (live.held.includes(side) || signal.aborted) continue;
      announce(`${titled(side)} says: ${text}`);
      element.classList.toggle("unread", !isInSight);
    }
    write(mute, muted ? "Unmute" : "Mute");
    write(hint, muted ? "Your opponent's are hidden." : "Admins can read them too.");
    write(offline, conversation.isOffline ? OFFLINE : "");
    list.draw();
  }

  conversation.follow(signal);
  sendAll();
  return { element, draw };
}

/** @type {typeof playersPanel} */
function adminsPanel(conversation, live) {
  const list = messageList(conversation, live);
  const summary = h("summary", {}, "The players' messages");
  return {
    element: h("details", { class: "card messages" }, summary, list.element),
    draw: list.draw,
  };
}

/**
 * @param {Conversation} conversation
 * @param {LiveGame} live
 */
function messageList(conversation, live) {
  const element = h("ol", { tabindex: 0, "aria-label": "Messages so far" });
  const scrollToEnd = () => void (element.scrollTop = element.scrollHeight);

  /** @param {Message} message */
  function item({ number, side, text, at }) {
    const isOwn = live.held.includes(side);
    const effect = isOwn
      ? "It is deleted for both players."
      : "It is deleted for both players, and the admin log records that you removed a message.";
    const content = () => [h("p", { dir: "auto" }, text), h("p", { class: "muted" }, effect)];
    const remove = () => conversation.remove(number);
    const onclick = () => formDialog("Remove this message?", "Remove", content(), remove, true);
    const label = `Remove message ${number}`;
    return h(
      "li",
      { class: isOwn && "own", title: new Date(at).toLocaleString() },
      h(
        "small",
        { class: live.held.length > 0 ? "unseen" : "muted" },
        h("bdi", {}, isOwn ? "You" : playerName(live.game, side)),
      ),
      h("p", { dir: "auto" }, text),
      (isOwn || login()?.admin) &&
        h("button", { class: "quiet", "aria-label": label, title: "Remove", onclick }, "×"),
    );
  }

  /** @param {{text: string}} message */
  const unsentItem = ({ text }) =>
    h(
      "li",
      { class: "own sending" },
      h("p", { dir: "auto" }, text),
      h("small", { class: "muted" }, "Sending…"),
    );

  function draw() {
    const { list, unsent } = conversation;
    const isAtEnd = element.scrollHeight - element.scrollTop - element.clientHeight < 24;
    redraw(element, [list.messages, unsent], () => [
      ...list.messages.map(item),
      ...unsent.map(unsentItem),
    ]);
    if (isAtEnd) scrollToEnd();
  }

  return { element, draw, scrollToEnd };
}
