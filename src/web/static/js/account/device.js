/** The first that matches counts, since most browsers also name those that they descend from. */
const BROWSERS = {
  Edge: /\bEdg/,
  Opera: /\bOPR\//,
  "Samsung Internet": /SamsungBrowser/,
  Firefox: /Firefox|FxiOS/,
  Chrome: /Chrome|CriOS/,
  Safari: /Safari/,
};
const SYSTEMS = {
  iPhone: /iPhone/,
  iPad: /iPad/,
  Android: /Android/,
  ChromeOS: /CrOS/,
  Windows: /Windows/,
  Mac: /Macintosh/,
  Linux: /Linux/,
};

/** @param {Record<string, RegExp>} patterns */
const firstOf = (patterns) =>
  Object.keys(patterns).find((name) => patterns[name].test(navigator.userAgent));

/** What this browser's token is called on the account's page, such as "Firefox on Android". */
export const deviceName = () =>
  [firstOf(BROWSERS) ?? "Browser", firstOf(SYSTEMS)].filter(Boolean).join(" on ");
