// The screens about a search's mistakes keep it in their address just as the archive does.

/** @import { Query } from "../types.js" */
import { queryOf } from "../archive/filters.js";
import { countName } from "../archive/summary.js";
import { withKey } from "../ui/api-key.js";
import { titled } from "../ui/words.js";
import { themeName, timeLeftName } from "./words.js";

/** @type {Record<string, (value: string) => string>} The filters on moves, each with its words. */
const OF_MOVES = {
  phase: titled,
  theme: themeName,
  time_left: (name) => `${timeLeftName(name)} left`,
  label: titled,
};

/** @param {URLSearchParams} address */
export async function searchOf(address) {
  const given = [...address].filter(([name, value]) => value && name !== "sort");
  const ofMoves = given.filter(([name]) => Object.hasOwn(OF_MOVES, name));
  const values = Object.fromEntries(given.filter((entry) => !ofMoves.includes(entry)));
  return {
    /** The search for games, as the archive's address has it. */
    values,
    /** The same, as the API takes it. */
    games: await withKey(() => queryOf(values)),
    /** @type {Query} What narrows it to some of those games' mistakes. */
    moves: Object.fromEntries(ofMoves),
    movesInWords: ofMoves.map(([name, value]) => OF_MOVES[name](value)),
  };
}

/** @param {Query} query Gives, say, "Games of “Réti”". */
export const gamesName = (query) => countName(0, query).replace("0 games", "Games");
