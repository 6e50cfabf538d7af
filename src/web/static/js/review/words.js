import { numberOf } from "../moves/tree.js";
import { titled } from "../ui/words.js";

/** @type {Record<string, string>} The themes whose names in the API do not read well. */
const THEMES = {
  back_rank_mate: "Back-rank mate",
  line: "Winning line",
  board: "Small-board win",
  free_choice: "Free choice of board",
};

/** @param {string} theme */
export const themeName = (theme) => THEMES[theme] ?? titled(theme);

/** @param {string} label */
export const aFault = (label) => `${label === "inaccuracy" ? "an" : "a"} ${label}`;

/** @type {(start: string, move: {ply: number, notation: string}) => string} */
export const numbered = (start, { ply, notation }) => `${numberOf(start, ply)} ${notation}`;

/** @param {string} name Such as `30s_to_1m`, which gives "30 s to 1 min". */
export const timeLeftName = (name) =>
  titled(name).replace(/(\d)s/g, "$1 s").replace(/(\d)m/g, "$1 min");
