// The server words its refusals for programs. People get them without routes, headers or field names.

import { durationName, OPTION_LABELS, titled } from "../ui/words.js";

/** @type {Record<string, string>} By the problem's code. */
const SENTENCES = {
  unauthorized: "The server did not accept this browser's key or seat.",
  missing_scope: "This sign-in does not allow that. Sign out, and sign in again.",
  stale_version: "The game changed before that arrived. Look at it, and try again.",
  idempotency_key_reused: "That was sent already, with other details. Reload the page.",
};

/** @type {Record<string, string>} What the page's forms call a field, where that is not its own name. */
const LABELS = {
  ...OPTION_LABELS,
  initial_ms: "Minutes each",
  increment_ms: "Seconds added",
  per_move_ms: "Minutes for each move",
  round_gap_ms: "Seconds between rounds",
  first_move_ms: "Seconds to show up",
  games_at_once: "Most games at once",
  add_ms: "Time to add",
  cycles: "Games against each opponent",
  starts_at: "Starts at",
  played_on: "Date",
  min_rating: "Lowest rating",
  max_rating: "Highest rating",
  eco: "Opening",
  since: "From",
  until: "To",
  kind: "Game",
  reason: "Ending",
  player_side: "Playing as",
  player_result: "Their result",
  opponent: "Against",
  q: "Search",
  player: "Search",
  player_like: "Search",
  player_contains: "Search",
};

/** @type {(whole: string, name: string) => string} */
const label = (_, name) =>
  `“${Object.hasOwn(LABELS, name) ? LABELS[name] : titled(name.replace(/_ms$/, ""))}”`;

/** @type {[RegExp, string][]} */
const PHRASES = [
  [/send it to POST \/v1\/import/, "use Import, in the archive"],
  [/ with DELETE \/v1\/reviews/, ""],
  [/Use format=ndjson/, "Download NDJSON"],
  [/give it as old_password/, "type the old one too"],
  [/; `plyboard import` splits larger files/, ", so split the file"],
  [/^The body\b/, "The file"],
  [
    /^player_side, player_result and opponent need .*/,
    "Those filters need a player or an account.",
  ],
  [/give player, player_like, .*/, "search for a player or an account."],
  [/^This takes an admin's token.*/, "Only an admin can do that."],
  [/^This takes a token of that account.*/, "Only that account, or an admin, can do that."],
  [
    /^This takes the import's own token.*/,
    "Only whoever made the import, or an admin, can do that.",
  ],
  [
    /^A game is corrected with the token.*/,
    "Only whoever imported this game, or an admin, can change it.",
  ],
  [
    /^A game is annotated with the token.*/,
    "Only its players, its importer or an admin can annotate this game.",
  ],
  [/^This token already holds/, "You already hold"],
  [/^This call needs the server's API key.*/, "This needs the server's key."],
  [/\b([Tt]his) call\b/g, "$1"],
];

const FOR_PROGRAMS =
  /\/v1\/|\b(?:GET|POST|PUT|PATCH|DELETE) |Authorization|Idempotency|\bcurl\b|`jq/;

/**
 * @param {string} code
 * @param {string} detail
 */
export function inPageWords(code, detail) {
  if (Object.hasOwn(SENTENCES, code)) return SENTENCES[code];
  // What is in quotation marks is the visitor's own text, and stays as it is.
  /** @type {string[]} */
  const quoted = [];
  let text = detail.replace(/"[^"]*"/g, (quote) => `"${quoted.push(quote) - 1}"`);
  for (const [pattern, phrase] of PHRASES) text = text.replace(pattern, phrase);
  const sentences = text
    .replace(
      /(_ms must be from )(\d+) to (\d+), not -?\d+/,
      (_, lead, least, most) =>
        lead + [least, most].map((ms) => durationName(Number(ms))).join(" to "),
    )
    .replace(/\b[Tt]he (?:field|parameter|option) (?:\w+\.)*(\w+)/g, label)
    .replace(
      /\b(win_length|exact_length|m(?:in|ax)_rating|(?:initial|increment|per_move|round_gap)_ms|games_at_once|manual_rounds|over_the_board|bye_points|starts_at|played_on|display_name|old_password|setup_code|start_position)\b/g,
      label,
    )
    .replace(/, as in \w+=\w+/, "")
    .split(/(?<=\.) (?=[A-Z“])/)
    .filter((sentence) => !FOR_PROGRAMS.test(sentence));
  const kept = sentences.join(" ").replace(/"(\d+)"/g, (whole, index) => quoted[index] ?? whole);
  return kept || "The server refused that. Reload the page, and try again.";
}
