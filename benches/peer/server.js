// A boardgame.io server for tic-tac-toe, with its games in memory. driver.js starts it.
const { INVALID_MOVE } = require("boardgame.io/core");
const { Server } = require("boardgame.io/server");

const LINES = [
  [0, 1, 2],
  [3, 4, 5],
  [6, 7, 8],
  [0, 3, 6],
  [1, 4, 7],
  [2, 5, 8],
  [0, 4, 8],
  [2, 4, 6],
];

/** @type {import("boardgame.io").Game<{ cells: (string | null)[] }>} */
const ticTacToe = {
  name: "ttt",
  setup: () => ({ cells: Array(9).fill(null) }),
  turn: { minMoves: 1, maxMoves: 1 },
  moves: {
    clickCell({ G, playerID }, cell) {
      if (G.cells[cell] !== null) return INVALID_MOVE;
      G.cells[cell] = playerID;
    },
  },
  endIf({ G: { cells }, ctx }) {
    /** @param {number[]} line */
    const isWon = (line) =>
      cells[line[0]] !== null && line.every((at) => cells[at] === cells[line[0]]);
    if (LINES.some(isWon)) return { winner: ctx.currentPlayer };
    if (cells.every((cell) => cell !== null)) return { draw: true };
  },
};

// `run` hands its port straight to `net.Server.listen`, so options in its place keep it on loopback.
const port = /** @type {any} */ ({ host: "127.0.0.1", port: 0 });
Server({ games: [ticTacToe], origins: [] })
  .run({ port })
  .then(({ appServer }) => process.send?.(appServer.address()));

// It ends with the driver, however that ends.
process.on("disconnect", () => process.exit());
