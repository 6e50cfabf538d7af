/**
 * A visitor in one seat of a new game, whose other seat the test plays through the API.
 * `who` is a visitor, or the options for a new one.
 */
export async function seated(shared, side, terms = {}, who = {}) {
  const { id, tokens } = await shared.server.call("/games", { kind: "chess", ...terms });
  const { [side]: own, ...others } = tokens;
  const player = who.page ? who : await shared.visit("/static/logo.svg", who);
  await player.page.evaluate(
    ([name, seats]) => localStorage.setItem(name, seats),
    [`plyboard.seats.${id}`, JSON.stringify({ [side]: own })],
  );
  await player.open(`/#/games/${id}`);
  await player.page.locator(".player", { hasText: /you/i }).waitFor();
  const ask = (action, body = {}) =>
    shared.server.call(`/games/${id}/${action}`, body, Object.values(others)[0]);
  return { player, id, ask, reply: (move) => ask("moves", { move }) };
}
