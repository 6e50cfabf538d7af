import assert from "node:assert/strict";

/** One person at the page. Every `sees` waits until it is true. */
export class Visitor {
  #errors = [];
  #expected = [];
  #origins = [];
  #loading = new Set();

  constructor(page, origin) {
    this.page = page;
    this.origin = origin;
    page.on("console", (message) => {
      if (message.type() === "error")
        this.#errors.push(`${message.text()} ${message.location().url}`);
    });
    page.on("pageerror", (error) => this.#errors.push(error.stack));
    page.on("request", (request) => {
      if (![origin, ...this.#origins].includes(new URL(request.url()).origin))
        this.#errors.push(`Asked for ${request.url()}`);
      if (!/\/events\b|wait_ms=/.test(request.url())) this.#loading.add(request);
    });
    for (const end of ["requestfinished", "requestfailed"])
      page.on(end, (request) => this.#loading.delete(request));
  }

  /** Chromium itself logs each refused or failed request, so a test that causes one says so. */
  expectFailedRequests(pattern) {
    this.#expected.push(pattern);
  }

  /** For a server that the test has started itself. */
  expectRequestsTo(origin) {
    this.#origins.push(origin);
  }

  faults() {
    const isExpected = (error) =>
      error.startsWith("Failed to load resource") &&
      this.#expected.some((pattern) => pattern.test(error));
    return this.#errors.filter((error) => !isExpected(error));
  }

  /** Waits until nothing but streams and long polls has been on its way for several frames. */
  async hasLoaded() {
    for (let quietFrames = 0; quietFrames < 5;) {
      await this.page.evaluate(() => new Promise(requestAnimationFrame));
      quietFrames = this.#loading.size > 0 ? 0 : quietFrames + 1;
    }
  }

  get gameId() {
    return this.page.url().split("/games/")[1].split("?")[0];
  }

  open(address) {
    return this.page.goto(new URL(address, this.origin).href);
  }

  /** Fills in the new-game form: radio buttons by their value, other fields by their label. */
  async fillNewGame({ fields = {}, ...radios }) {
    await this.page.getByText("Rules and starting position").click();
    for (const [name, value] of Object.entries(radios)) {
      await this.page.locator(`[name=${name}][value="${value}"]`).check();
    }
    for (const [label, value] of Object.entries(fields)) {
      const field = this.page.getByLabel(label);
      await (typeof value === "boolean" ? field.setChecked(value) : field.fill(value));
    }
  }

  async start(choices) {
    await this.fillNewGame(choices);
    await this.press(/Start game|Create invitation/);
    await this.page.getByRole("grid").waitFor();
  }

  press(name) {
    return this.page.getByRole("button", { name, exact: true }).click();
  }

  square(name) {
    return this.page.locator(`[data-square=${name}]`);
  }

  /** Plays `b2` or `e2e4` by clicking, as soon as the page offers it. */
  async move(move) {
    const squares = move.match(/[a-s]\d+/g);
    if (squares.length === 2)
      await this.square(squares[0]).and(this.page.locator(".movable")).click();
    await this.square(squares.at(-1)).and(this.page.locator(".target")).click();
  }

  async moves(moves) {
    for (const move of moves.split(" ")) await this.move(move);
  }

  async drag(from, to) {
    await this.square(from).and(this.page.locator(".movable")).dragTo(this.square(to));
  }

  sees(text) {
    return this.page.locator("main, dialog").getByText(text).first().waitFor();
  }

  seesHeadline(name) {
    return this.page.getByRole("heading", { name, exact: true }).waitFor();
  }

  /** By the label that a screen reader is given. */
  seesSquare(name) {
    return this.page.getByRole("gridcell", { name, exact: true }).waitFor();
  }

  hears(text) {
    return this.page.locator("#announcer").getByText(text).last().waitFor({ state: "attached" });
  }

  async seesMoves(notations) {
    await this.page.waitForFunction(
      (count) => document.querySelectorAll(".moves button").length === count,
      notations.length,
    );
    assert.deepEqual(await this.page.locator(".moves button").allTextContents(), notations);
  }

  async fitsTheScreen() {
    const width = await this.page.evaluate(() => document.documentElement.scrollWidth);
    assert.equal(width, this.page.viewportSize().width);
  }
}

/** Two browsers in one game, the second through the first one's invitation link. */
export async function invite(shared, choices) {
  const host = await shared.visit();
  await host.start({ opponent: "friend", ...choices });
  const link = await host.page.getByRole("textbox", { name: "Invitation link" }).inputValue();
  const guest = await shared.visit(link);
  await guest.page.getByLabel("Your name").fill("Guest");
  await guest.press(/^Join as/);
  await host.sees("Guest");
  return { host, guest, link };
}

export async function takeTurns(players, moves) {
  for (const [index, move] of moves.split(" ").entries()) await players[index % 2].move(move);
}
