/** Runs in the page. From then on `tones` lists the pitch of each tone that it starts. */
export function listen() {
  globalThis.tones = [];
  const { start } = OscillatorNode.prototype;
  OscillatorNode.prototype.start = function (when) {
    globalThis.tones.push(this.frequency.value);
    start.call(this, when);
  };
  globalThis.AudioContext = class extends AudioContext {
    constructor() {
      super();
      globalThis.audio = this;
    }
  };
}

/** A browser starts its audio only a while after a touch, and the page is silent until then. */
export async function allowSound(page) {
  await page.getByRole("heading").first().click();
  await page.waitForFunction(() => globalThis.audio?.state === "running");
}
