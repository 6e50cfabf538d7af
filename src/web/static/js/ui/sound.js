import { recall, remember } from "../storage.js";

/** Each note is its pitch in hertz, and its start and length in seconds. */
const SOUNDS = {
  move: [[330, 0, 0.08]],
  capture: [
    [247, 0, 0.07],
    [165, 0.05, 0.14],
  ],
  low: [
    [988, 0, 0.12],
    [988, 0.16, 0.12],
  ],
  start: [
    [523, 0, 0.25],
    [659, 0.13, 0.25],
    [784, 0.26, 0.5],
  ],
  end: [
    [587, 0.12, 0.3],
    [392, 0.3, 0.6],
  ],
};
const VOLUME = 0.3;

/** @type {AudioContext | undefined} */
let audio;

/** @returns {boolean} */
export const isSoundOn = () => recall("sound", true);

/** @param {boolean} isOn */
export function switchSound(isOn) {
  remember("sound", isOn);
  dispatchEvent(new Event("sound"));
  allowSound();
}

/** A browser lets a page start its audio only during a click or a key press. */
function allowSound() {
  if (!isSoundOn() || !("AudioContext" in window)) return;
  audio ??= new AudioContext();
  if (audio.state !== "running") audio.resume().catch(() => {});
}
for (const type of ["pointerup", "keydown"]) addEventListener(type, allowSound, { capture: true });

/** @param {keyof SOUNDS} name Dropped if it cannot be heard now, since it would mislead later. */
export function playSound(name) {
  if (!isSoundOn() || audio?.state !== "running") return;
  for (const [frequency, delay, length] of SOUNDS[name]) {
    const start = audio.currentTime + delay;
    const tone = new OscillatorNode(audio, { type: "triangle", frequency });
    const envelope = new GainNode(audio, { gain: 0 });
    envelope.gain
      .setValueAtTime(0, start)
      .linearRampToValueAtTime(VOLUME, start + 0.004)
      .exponentialRampToValueAtTime(0.001, start + length);
    tone.connect(envelope).connect(audio.destination);
    tone.start(start);
    tone.stop(start + length);
  }
}
