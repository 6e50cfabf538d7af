"""Crashes in the middle of renaming and erasing an account."""

from contextlib import suppress

from harness.client import NO_ANSWER, Reply
from harness.databases import Postgres, Sqlite
from harness.scene import eventually, fault
from harness.server import ADMIN_KEY

OLD, NEW, DISPLAY_NAME = "Zelda_Quix", "Wendy-Vox", "Józefa Gąsior"
TRACES = ("zelda_q", "wendy-v", "józefa", "gąsior")
RATED = {"kind": "tic_tac_toe", "rated": True, "clock": {"per_move_ms": 600_000}}


def rated_game(server, tokens):
    """The first token's account is x, and both have moved."""
    terms = {**RATED, "side": "x", "to": "Bob"}
    challenge = server.post("/v1/challenges", terms, tokens["x"]).ok()["id"]
    server.post(f"/v1/challenges/{challenge}/accept", None, tokens["o"]).ok()
    game = {"id": challenge, "tokens": tokens}
    server.play(game, "a1 b2")
    return game


def finished_tournament(server, tokens):
    plan = {"name": "Club night", "format": "round_robin", **RATED}
    path = (
        "/v1/tournaments/"
        + server.post("/v1/tournaments", plan, tokens["x"]).ok()["id"]
    )
    for token in tokens.values():
        server.post(f"{path}/join", {}, token).ok()
    [pairing] = server.post(f"{path}/start", {}, tokens["x"]).ok()["pairings"]
    server.post(f"/v1/games/{pairing['game']}/resign", None, tokens["x"]).ok()
    eventually("the end", lambda: server.get(path).ok()["status"] == "finished")
    return path


def kill_during(scene, server, method, path, body, is_half_done):
    """Kills the server under the admin's request, and waits for the next one to finish the work."""

    def ask():
        with suppress(*NO_ANSWER):
            return Reply.of(server.open(method, path, body, ADMIN_KEY))

    def under_way():
        return scene.database.sql("SELECT count(*) FROM renamings") == "1"

    asked = scene.background(ask)
    eventually("half of the work", lambda: scene.database.sql(is_half_done) != "0")
    server.kill()
    assert asked.result(45) is None and under_way()
    server.start()
    eventually("the rest of the work", lambda: not under_way())


@fault(Sqlite, Postgres)
def kill_9_under_a_renaming_and_an_erasure_leaves_no_name(scene):
    server, records = scene.server(), 3000 if scene.full else 600
    accounts = {"x": {"name": OLD, "display_name": DISPLAY_NAME}, "o": {"name": "Bob"}}
    tokens = {
        side: server.post("/v1/accounts", body).ok()["token"]
        for side, body in accounts.items()
    }
    won = rated_game(server, tokens)
    server.post(f"/v1/games/{won['id']}/resign", None, tokens["o"]).ok()
    server.post(f"/v1/games/{won['id']}/review", None, tokens["x"]).ok()
    tournament = finished_tournament(server, tokens)
    standings = server.get(tournament).ok()["standings"]
    pgn = "".join(
        f'[White "{OLD}"] [Black "Carl"] [Round "{number}"] 1. e4 {{{DISPLAY_NAME}}} 1-0\n\n'
        for number in range(records)
    )
    server.post("/v1/import", pgn.encode(), tokens["x"]).ok()
    server.post("/v1/challenges", {"kind": "chess", "to": OLD}, tokens["o"]).ok()
    in_play = rated_game(server, tokens)

    rewritten = "SELECT count(*) FROM games WHERE first_player = '{}' AND second_player = 'carl'"
    path, half_done = f"/v1/accounts/{OLD}", rewritten.format(NEW.lower())
    kill_during(scene, server, "PATCH", path, {"name": NEW}, half_done)
    assert scene.database.sql(half_done) == str(records)
    assert server.play(in_play, "a2 b3")["seats"]["x"]["account"] == NEW

    path, half_done = f"/v1/accounts/{NEW}", rewritten.format("anonymous")
    kill_during(scene, server, "DELETE", f"{path}?erase=true", None, half_done)
    dump = scene.database.dump().lower()
    assert "carl" in dump and not [trace for trace in TRACES if trace in dump]
    assert scene.database.sql(half_done) == str(records)
    server.get(path).refused(404, "not_found")
    games = server.get("/v1/games?account=Bob").ok()["games"]
    names = [sorted(seat["name"] for seat in game["seats"].values()) for game in games]
    assert names == [["Anonymous", "Bob"]] * 3, names
    # In the tournament's game nobody moved, so it does not count.
    assert server.get("/v1/accounts/Bob").ok()["ratings"]["tic_tac_toe"]["games"] == 2
    after = server.get(tournament).ok()["standings"]
    assert [row["points"] for row in after] == [row["points"] for row in standings]
    assert [row["name"] for row in after] == ["Bob", "Anonymous"], after
    server.still_plays()
