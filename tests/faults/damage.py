"""Rows are spoiled behind the server's back."""

import http.client
import json

from harness.client import Reply, events
from harness.databases import Postgres, Sqlite
from harness.scene import eventually, fault
from harness.server import ADMIN_KEY

DAMAGE = (
    "UPDATE games SET state = '{\"cut off' WHERE game_key = KEY",
    "UPDATE setups SET header = '[]' WHERE game_key = KEY",
    "UPDATE setups SET opening = 'z9z9' WHERE game_key = KEY",
    "UPDATE events SET move = 'a4a5' WHERE game_key = KEY AND version = 2",
    "UPDATE events SET type = 'unheard_of' WHERE game_key = KEY AND version = 1",
    "DELETE FROM events WHERE game_key = KEY AND version = 2",
    "DELETE FROM events WHERE game_key = KEY AND version = 3",
    "DELETE FROM setups WHERE game_key = KEY",
)
ROUTES = ("", "/moves", "/positions/2", "/board.txt", "/pgn")


@fault(Sqlite, Postgres)
def a_damaged_game_fails_alone(scene):
    server = scene.server()
    for statement in DAMAGE:
        try:
            damage_one_of_three(scene, server, statement)
        except AssertionError as failure:
            raise AssertionError(f"after {statement}") from failure
    return f"{len(DAMAGE)} kinds of damage"


def damage_one_of_three(scene, server, statement):
    games = before, victim, after = [server.create() for _ in range(3)]
    for game in games:
        server.play(game, "e4 e5 Nf3")
    path = f"/v1/games/{victim['id']}"
    sound = {route: server.get(path + route).body for route in ROUTES}
    server.kill()
    key = scene.database.sql(f"SELECT game_key FROM games WHERE id = '{victim['id']}'")
    scene.database.sql(statement.replace("KEY", key))
    # It is also first in line for the work that nobody asks for.
    scene.database.sql(f"UPDATE games SET due_at = 1 WHERE game_key = {key}")
    server.start()

    replies = {route: server.get(path + route) for route in ROUTES}
    for route, reply in replies.items():
        if reply.body != sound[route]:
            reply.refused(500, "internal")
    if failed := [reply for reply in replies.values() if reply.status == 500]:
        request_id = failed[0].headers["X-Request-Id"]
        eventually("the cause in the log", lambda: request_id in server.log.read_text())

    others = {before["id"], after["id"]}
    assert others <= {game["id"] for game in server.get("/v1/games").ok()["games"]}
    exported, is_whole = export(server)
    assert others <= exported
    assert is_whole == (victim["id"] in exported), (
        "an export lacks a game and passes for whole"
    )
    assert server.play(after, "Nc6")["ply"] == 4
    clocked = server.create(clock={"per_move_ms": 100, "first_move_ms": 100})
    *_, last = events(server.open("GET", f"/v1/games/{clocked['id']}/events"))
    assert last["type"] == "ended"

    assert Reply.of(server.open("DELETE", path, token=ADMIN_KEY)).status == 204
    assert export(server)[1]


def export(server):
    """The ids in an export, and whether it ended as a complete one does."""
    with server.open("GET", "/v1/export") as response:
        assert response.status == 200, response.status
        try:
            body, is_whole = response.read(), True
        except http.client.IncompleteRead as broken:
            body, is_whole = broken.partial, False
    return {json.loads(line).get("id") for line in body.splitlines()}, is_whole
