import { browserOf } from "./members.js";

/** Opens a new account, and gives a visitor who is signed in to it and has its `token`. */
export async function signedIn(shared, name, address, options) {
  const key = shared.server.settings.PLYBOARD_API_KEY;
  const { token } = await shared.server.call("/accounts", { name }, key);
  return Object.assign(await browserOf(shared, { name, token }, address, options), { token });
}

/** Presses a button of the dialog, and waits for it to close. */
export async function confirm({ page }, name) {
  await page.getByRole("dialog").getByRole("button", { name, exact: true }).click();
  await page.getByRole("dialog").waitFor({ state: "hidden" });
}

/** The cells of the table on the screen, by row. */
export const tableOf = ({ page }) =>
  page
    .locator("main tbody tr:visible")
    .evaluateAll((rows) =>
      rows.map((row) => [...row.cells].map((cell) => cell.innerText.replace(/\s+/g, " ").trim())),
    );
