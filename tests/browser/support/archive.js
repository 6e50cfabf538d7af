import { readFile } from "node:fs/promises";

export async function upload(visitor, buffer) {
  await visitor.press("Import");
  await visitor.page
    .getByLabel("A PGN or NDJSON file")
    .setInputFiles({ name: "games.pgn", mimeType: "text/plain", buffer });
  await visitor.press("Import games");
}

export async function download({ page }, control) {
  const [file] = await Promise.all([page.waitForEvent("download"), control.click()]);
  return readFile(await file.path(), "utf8");
}

export const seesGames = ({ page }, count) =>
  page.waitForFunction(
    (wanted) => document.querySelectorAll(".game-item").length === wanted,
    count,
  );

export async function paste(visitor, text) {
  await visitor.open("/#/import");
  await visitor.page.getByLabel("Or paste PGN").fill(text);
  await visitor.page.getByLabel("Keep them unlisted").check();
  await visitor.press("Import games");
}

/** A visitor who has imported one game, and opened it. */
export async function ownerOf(shared, text, options) {
  const owner = await shared.visit("/#/archive", options);
  await upload(owner, Buffer.from(text));
  await owner.page.locator(".entries a").click();
  await owner.page.getByRole("grid").waitFor();
  return owner;
}
