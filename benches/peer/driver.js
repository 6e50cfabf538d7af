// Measures boardgame.io as benches/server/moves.rs measures Plyboard, and prints one line of JSON.
//
//   node driver.js ROUNDS
//
// A round sets up 64 matches off the clock, and then times a nine-move draw in each. Every player
// has a WebSocket and credentials. A move is done when its player hears of the new state.
const { fork } = require("node:child_process");
const { once } = require("node:events");
const http = require("node:http");
const { json } = require("node:stream/consumers");
const { io } = require("socket.io-client");

const HOST = "127.0.0.1";
const MATCHES = 64;
const PLAYERS = ["0", "1"];
const DRAW = [0, 1, 2, 4, 3, 5, 7, 6, 8];
const TIMEOUT_MS = 60_000;

/** @typedef {import("socket.io-client").Socket} Socket */
/** @typedef {{ id: string, sockets: Socket[], credentials: string[] }} Match */

const agent = new http.Agent({ keepAlive: true });

/** @returns {Promise<number>} its port */
async function startServer() {
  const server = fork(require.resolve("./server.js"), {
    env: { ...process.env, NODE_ENV: "production" },
    stdio: ["ignore", "ignore", "inherit", "ipc"],
  });
  server.on("exit", () => fail("The boardgame.io server ended."));
  const [address] = await once(server, "message");
  return address.port;
}

/**
 * @param {number} port
 * @param {string} path
 * @param {object} body
 * @returns {Promise<any>}
 */
async function post(port, path, body) {
  const headers = { "content-type": "application/json" };
  const request = http.request({ host: HOST, port, path, method: "POST", agent, headers });
  const [response] = await once(request.end(JSON.stringify(body)), "response");
  if (response.statusCode !== 200) throw new Error(`${path} answered ${response.statusCode}.`);
  return json(response);
}

/**
 * The arguments of the next `event` that is wanted.
 * @param {Socket} socket
 * @param {string} event
 * @param {(...args: any[]) => boolean} isWanted
 * @returns {Promise<any[]>}
 */
function next(socket, event, isWanted = () => true) {
  return new Promise((resolve) => {
    socket.on(event, function listener(...args) {
      if (!isWanted(...args)) return;
      socket.off(event, listener);
      resolve(args);
    });
  });
}

/** @param {number} port */
async function connect(port) {
  const options = { transports: ["websocket"], forceNew: true, reconnection: false };
  const socket = io(`http://${HOST}:${port}/ttt`, options);
  await next(socket, "connect");
  return socket;
}

/**
 * @param {number} port
 * @param {Socket[]} sockets one for each player
 * @returns {Promise<Match>}
 */
async function createMatch(port, sockets) {
  const { matchID: id } = await post(port, "/games/ttt/create", { numPlayers: PLAYERS.length });
  const credentials = [];
  for (const playerID of PLAYERS) {
    const seat = await post(port, `/games/ttt/${id}/join`, {
      playerID,
      playerName: `p${playerID}`,
    });
    credentials.push(seat.playerCredentials);
  }
  for (const [seat, socket] of sockets.entries()) {
    const synced = next(socket, "matchData", (matchID) => matchID === id);
    socket.emit("sync", id, PLAYERS[seat], credentials[seat], PLAYERS.length);
    await synced;
  }
  return { id, sockets, credentials };
}

/**
 * @param {Match} match
 * @returns {Promise<number[]>} each move's latency in milliseconds
 */
async function play({ id, sockets, credentials }) {
  const latencies = [];
  for (const [ply, cell] of DRAW.entries()) {
    const seat = ply % 2;
    const playerID = PLAYERS[seat];
    const sent = performance.now();
    const updated = next(
      sockets[seat],
      "update",
      (matchID, state) => matchID === id && state._stateID === ply + 1,
    );
    const payload = { type: "clickCell", args: [cell], playerID, credentials: credentials[seat] };
    sockets[seat].emit("update", { type: "MAKE_MOVE", payload }, ply, id, playerID);
    const [, { G, ctx }] = await updated;
    latencies.push(performance.now() - sent);
    if (G.cells[cell] !== playerID || (ply === DRAW.length - 1 && !ctx.gameover?.draw)) {
      throw new Error(`The state after ply ${ply + 1} is wrong.`);
    }
  }
  return latencies;
}

/** @param {number} rounds timed, after a quarter as many to warm up */
async function measure(rounds) {
  const port = await startServer();
  const connectPair = () => Promise.all(PLAYERS.map(() => connect(port)));
  const pairs = await Promise.all(Array.from({ length: MATCHES }, connectPair));
  /** @type {number[]} */
  const latencies = [];
  let timedMs = 0;
  for (let round = -Math.ceil(rounds / 4); round < rounds; round++) {
    const matches = await Promise.all(pairs.map((sockets) => createMatch(port, sockets)));
    const began = performance.now();
    const played = await Promise.all(matches.map(play));
    if (round >= 0) {
      timedMs += performance.now() - began;
      latencies.push(...played.flat());
    }
  }
  latencies.sort((a, b) => a - b);
  /** @param {number} share */
  const quantile = (share) => Number(latencies[Math.floor(latencies.length * share)].toFixed(1));
  return {
    per_s: Math.round((1000 * latencies.length) / timedMs),
    p50_ms: quantile(0.5),
    p99_ms: quantile(0.99),
  };
}

/** @param {unknown} cause */
function fail(cause) {
  console.error(cause);
  process.exit(1);
}

const rounds = Number(process.argv[2]);
if (!Number.isInteger(rounds) || rounds < 1) fail("Usage: node driver.js ROUNDS");
setTimeout(fail, TIMEOUT_MS, "The benchmark timed out.");
measure(rounds).then((speed) => {
  console.log(JSON.stringify(speed));
  process.exit();
}, fail);
