import { untilSignOut } from "../session.js";
import { recall, remember } from "../storage.js";
import { json, pause, persist, Problem, isTransient, secret, send } from "./http.js";

/** @typedef {{number: number, side: string, text: string, at: string}} Message */
/** @typedef {{messages: Message[], removed: number[], muted: boolean}} MessageList */
/** @typedef {{key: string, text: string}} UnsentMessage */

const WAIT_MS = 25_000;
const PATIENCE_MS = WAIT_MS + 10_000;
const POLL_MS = { quick: 300, unfocused: 3000, hidden: 20_000 };

/** A game's messages, kept in step with the server, for one seat or for an admin. */
export class Conversation {
  /** @type {MessageList} */
  list = { messages: [], removed: [], muted: false };
  /** Whether the last try at sending got no answer. */
  isOffline = false;
  #isSending = false;
  #readings = 0;
  #id;
  #bearer;
  #onChange;

  /**
   * @param {string} id The game's.
   * @param {() => string | undefined} bearer
   * @param {() => void} onChange
   */
  constructor(id, bearer, onChange) {
    this.#id = id;
    this.#bearer = bearer;
    this.#onChange = onChange;
  }

  /** @returns {UnsentMessage[]} They are stored, so they outlast a reload. Signing out gives them up. */
  get unsent() {
    return recall("messages", []).filter(({ game }) => game === this.#id);
  }

  /** @type {(added: UnsentMessage[], dropped: UnsentMessage[]) => void} */
  #changeUnsent(added, dropped) {
    /** @type {UnsentMessage[]} */
    const all = recall("messages", []);
    remember("messages", [
      ...all.filter(({ key }) => !dropped.some((each) => each.key === key)),
      ...added.map((message) => ({ ...message, game: this.#id })),
    ]);
  }

  /** @type {(query?: string, signal?: AbortSignal) => Promise<MessageList>} */
  #read = (query = "", signal) =>
    json(`/games/${this.#id}/messages${query}`, { bearer: this.#bearer(), signal });

  async refresh() {
    const reading = ++this.#readings;
    const list = await this.#read();
    if (reading !== this.#readings) return;
    this.list = list;
    this.#onChange();
  }

  /**
   * Until the visitor leaves or the server refuses. A browser allows six connections to a host, and
   * moves need one, so only the window that has the focus holds a request open.
   * @param {AbortSignal} signal
   */
  async follow(signal) {
    while (!signal.aborted) {
      const { messages, removed, muted } = this.list;
      const waitMs = document.hasFocus() ? WAIT_MS : 0;
      const wait = new AbortController();
      addEventListener("blur", () => wait.abort(), { signal: wait.signal });
      const until = AbortSignal.any([signal, wait.signal, AbortSignal.timeout(PATIENCE_MS)]);
      let pauseMs = waitMs ? POLL_MS.quick : POLL_MS.unfocused;
      /** @param {number} ms How long the server may hold the answer. */
      const poll = async (ms) => {
        const after = messages.at(-1)?.number ?? 0;
        const news = await this.#read(`?after=${after}&wait_ms=${ms}`, until);
        const isSame = news.muted === muted && news.removed.length === removed.length;
        if (news.messages.length > 0 || !isSame) await this.refresh();
      };
      // A held read does not report a removal or a mute from before it arrived, so a second one looks.
      const catchUp = () => pause(POLL_MS.quick, until).then(() => poll(0));
      try {
        await Promise.all([poll(waitMs), waitMs && catchUp()]);
      } catch (error) {
        if (!(error instanceof Problem)) throw error;
        if (!isTransient(error)) return;
        pauseMs = POLL_MS.unfocused;
      } finally {
        wait.abort();
      }
      await pause(document.hidden ? POLL_MS.hidden : pauseMs, signal);
    }
  }

  /** @param {string} text */
  queue(text) {
    this.#changeUnsent([{ key: secret(), text }], []);
    this.#onChange();
  }

  /**
   * Sends the unsent messages in order, each under one key until it is answered. After a refusal the
   * rest are not sent either, and `onRefusal` gets their texts back.
   * @param {AbortSignal} signal On this, a refused message stays stored for the next visit.
   * @param {(error: unknown, texts: string[]) => void} onRefusal
   */
  async sendAll(signal, onRefusal) {
    if (this.#isSending) return;
    this.#isSending = true;
    const signedOut = untilSignOut();
    try {
      for (let next; (next = this.unsent[0]);) {
        const call = {
          body: { text: next.text },
          bearer: this.#bearer(),
          idempotencyKey: next.key,
        };
        const post = () => json(`/games/${this.#id}/messages`, call);
        /** @type {Message} */
        const sent = await persist(post, signedOut, () => this.#setOffline(true));
        this.#changeUnsent([], [next]);
        // Not added to the list here, which could skip a message that came just before it.
        if (!this.list.messages.some(({ number }) => number === sent.number))
          await this.refresh().catch(() => {});
        this.#setOffline(false);
      }
    } catch (error) {
      if (signal.aborted || signedOut.aborted) return;
      const refused = this.unsent;
      this.#changeUnsent([], refused);
      onRefusal(
        error,
        refused.map(({ text }) => text),
      );
    } finally {
      this.#isSending = false;
      this.#setOffline(false);
    }
  }

  /** @param {boolean} isOffline */
  #setOffline(isOffline) {
    this.isOffline = isOffline;
    this.#onChange();
  }

  /** @param {number} number */
  remove = (number) => this.#change("DELETE", `messages/${number}`);

  /** @param {boolean} isMuted */
  setMuted = (isMuted) => this.#change(isMuted ? "PUT" : "DELETE", "mute");

  /** @type {(method: string, route: string) => Promise<void>} */
  async #change(method, route) {
    await send(`/games/${this.#id}/${route}`, { method, bearer: this.#bearer() });
    await this.refresh();
  }
}
