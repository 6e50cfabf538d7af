import { PASSWORD } from "./accounts.js";
import { ANNOTATED, SCHOLARS_MATE } from "./games.js";

const MATE = "e4 e5 Bc4 Nc6 Qh5 Nf6 Qxf7#";

/** Fills a new server with something for every screen to show. Ada is its admin. */
export async function foundClub(server, adminKey) {
  const call = server.call.bind(server);
  const tokens = {};
  for (const name of ["ada", "bob", "cleo", "dan"])
    tokens[name] = (await call("/accounts", { name, password: PASSWORD })).token;
  const change = (name, body) => call(`/accounts/${name}`, body, adminKey, "PATCH");
  await change("ada", { admin: true, display_name: "Ada Lovelace" });
  await change("dan", { suspended: true });

  async function move(id, moves) {
    const { turn, seats } = await call(`/games/${id}`);
    const players = seats[turn].account === "ada" ? ["ada", "bob"] : ["bob", "ada"];
    for (const [index, move] of moves.split(" ").entries())
      await call(`/games/${id}/moves`, { move }, tokens[players[index % 2]]);
    return id;
  }
  async function play(terms, moves) {
    const { id } = await call("/challenges", { to: "bob", ...terms }, tokens.ada);
    await call(`/challenges/${id}/accept`, {}, tokens.bob);
    return move(id, moves);
  }
  const slow = { per_move_ms: 86_400_000 };
  const chess = { kind: "chess", side: "white", clock: slow };
  const reviewed = await play({ ...chess, rated: true }, MATE);
  const live = await play(chess, "e4 d5 exd5 c6 dxc6 e5 cxb7 Nf6");
  const ultimate = await play({ kind: "ultimate", side: "x" }, "e5 d4");
  for (const id of [live, reviewed]) {
    for (const name of ["ada", "bob"])
      await call(`/games/${id}/messages`, { text: "Have a good game." }, tokens[name]);
  }
  const resigned = await play({ kind: "tic_tac_toe", side: "x" }, "b2 a1");
  await call(`/games/${resigned}/resign`, {}, tokens.bob);
  await call(`/games/${resigned}/rematch`, {}, tokens.bob);
  await call("/tokens", { label: "Laptop" }, tokens.ada);
  await call(`/games/${live}/draw/offer`, {}, tokens.bob);
  const { imported } = await call("/import", `${SCHOLARS_MATE}\n${ANNOTATED}`, tokens.ada);
  for (const id of [reviewed, imported[0].id]) await call(`/games/${id}/review?wait_ms=60000`, {});
  const open = await call("/games", { kind: "tic_tac_toe", seats: { o: { open: true } } });
  const challenge = await call("/challenges", { kind: "chess", to: "ada" }, tokens.cleo);

  async function tournament(name, entrants) {
    const plan = { name, format: "swiss", rounds: 1, kind: "chess", clock: slow };
    const { id } = await call("/tournaments", plan, tokens.ada);
    for (const entrant of entrants) await call(`/tournaments/${id}/join`, {}, tokens[entrant]);
    return id;
  }
  const planned = await tournament("Spring open", ["ada", "bob"]);
  const running = await tournament("Club night", ["bob", "cleo"]);
  const start = async (id) =>
    (await call(`/tournaments/${id}/start`, {}, tokens.ada)).pairings[0].game;
  const paired = await start(running);
  const decided = await move(await start(await tournament("Final", ["ada", "bob"])), MATE);
  await call(`/games/${decided}/review?wait_ms=60000`, {});

  const night = {
    name: "Thursday",
    format: "swiss",
    rounds: 3,
    kind: "chess",
    over_the_board: true,
  };
  const { id: inTheRoom } = await call("/tournaments", night, tokens.ada);
  for (const name of ["Eve Adams", "Finn Brown", "Gita Clark", "Hugo Diaz", "Ines Evans"])
    await call(`/tournaments/${inTheRoom}/join`, { name, rating: 1500 }, tokens.ada);
  await start(inTheRoom);
  await call("/webhooks", { url: `${server.url}/nowhere` }, tokens.ada);

  return {
    tokens,
    ids: {
      ...{ reviewed, live, ultimate, resigned, planned, running, paired, decided, inTheRoom },
      annotated: imported[1].id,
      open: open.id,
      challenge: challenge.id,
    },
  };
}
