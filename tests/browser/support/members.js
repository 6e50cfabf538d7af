let opened = 0;

/** A new account, made through the API, with a name that no other test has. */
export async function member({ server }, stem) {
  const name = `${stem}${++opened}`;
  const { token } = await server.call("/accounts", { name });
  return { name, token, call: (path, body = {}) => server.call(path, body, token) };
}

/** A browser in which that account is signed in. */
export async function browserOf(shared, { name, token }, address, options) {
  const visitor = await shared.visit(null, options);
  const keep = (login) => (localStorage["plyboard.login"] ??= JSON.stringify(login));
  await visitor.page.context().addInitScript(keep, { name, token });
  if (address) await visitor.open(address);
  return visitor;
}

/** Starts a game in which `first` moves first, and gives its id. */
export async function gameBetween(first, second, terms = {}) {
  const kind = terms.kind ?? "chess";
  const side = kind === "chess" ? "white" : "x";
  const { id } = await first.call("/challenges", { kind, side, to: second.name, ...terms });
  await second.call(`/challenges/${id}/accept`);
  return id;
}

/** A headless tab is never hidden of its own accord. */
export const setHidden = ({ page }, isHidden) =>
  page.evaluate((value) => {
    Object.defineProperty(document, "hidden", { value, configurable: true });
    document.dispatchEvent(new Event("visibilitychange"));
  }, isHidden);

const touch = { hasTouch: true, isMobile: true };
export const SCREENS = {
  upright: { viewport: { width: 360, height: 640 }, ...touch },
  sideways: { viewport: { width: 640, height: 360 }, ...touch },
  desktop: { viewport: { width: 1280, height: 800 } },
};

/** Waits until each match is wholly on the screen, with nothing over its middle or its edges. */
export async function isInSight(locator) {
  await locator.first().waitFor();
  for (const element of await locator.elementHandles()) {
    await locator.page().waitForFunction((each) => {
      const { x, y, right, bottom, width, height } = each.getBoundingClientRect();
      const points = [y + 2, y + height / 2, bottom - 2].map((at) => [x + width / 2, at]);
      const isOnTop = (point) => each.contains(document.elementFromPoint(...point));
      const fits = x >= 0 && y >= 0 && right <= innerWidth && bottom <= innerHeight;
      return fits && points.every(isOnTop);
    }, element);
  }
}
