// Display names. Games, standings and challenges hold only accounts' names, so these are kept apart.

const FRESH_MS = 60_000;

/** @type {Map<string, {shown: string | null, at: number}>} */
const displayNames = new Map();
addEventListener("sign-out", () => displayNames.clear());

/** @type {(account: string, shown: string | null) => void} */
export const keepDisplayName = (account, shown) =>
  void displayNames.set(account, { shown, at: Date.now() });

/** @param {string} account */
export const hasDisplayNameLoaded = (account) => displayNames.has(account);

/** @param {string} account */
export const isDisplayNameFresh = (account) =>
  Date.now() - (displayNames.get(account)?.at ?? 0) < FRESH_MS;

/**
 * Gives, say, "@ada (Ada Lovelace)". The account comes first, so that a line which is cut short still
 * says who it is. The display name is isolated, so that its direction cannot reorder the text around it.
 * @param {string} account
 * @param {string | null} [shown]
 */
export function accountName(account, shown = displayNames.get(account)?.shown) {
  const plain = shown?.replace(/[\p{Bidi_Control}\u2028\u2029@＠﹫]/gu, "");
  return plain && plain !== account ? `@${account} (\u2068${plain}\u2069)` : `@${account}`;
}
