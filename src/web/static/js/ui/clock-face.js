export const LOW_MS = 10_000;

/** @param {number} ms Gives `0:07.3`, `4:59`, `1:30:00` or `2d 5h`. */
export function clockFace(ms) {
  const left = Math.max(ms, 0);
  if (left < LOW_MS) return `0:0${(Math.floor(left / 100) / 10).toFixed(1)}`;
  const [days, hours, minutes, seconds] = [
    left / 864e5,
    (left / 36e5) % 24,
    (left / 6e4) % 60,
    (left / 1e3) % 60,
  ].map(Math.floor);
  /** @param {number} part */
  const padded = (part) => String(part).padStart(2, "0");
  if (days > 0) return `${days}d ${hours}h`;
  return `${hours > 0 ? `${hours}:${padded(minutes)}` : minutes}:${padded(seconds)}`;
}
