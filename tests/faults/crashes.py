"""The server ends while games are being played."""

import random

from harness.client import head, read_reply, whole_post
from harness.databases import Postgres, Sqlite
from harness.load import assert_nothing_half_written
from harness.scene import eventually, fault


@fault(Sqlite, Postgres)
def kill_9_loses_no_answered_move(scene):
    server = scene.server()
    load = scene.load(server)
    chance, kills = random.Random(9), 20 if scene.full else 4
    for _ in range(kills):
        scene.advance(load, chance.randint(20, 300))
        server.kill()
        server.start()
        assert_nothing_half_written(scene.database)
    scene.advance(load)
    assert load.retries >= kills, "the kills met no request"
    return f"{kills} kills, {load.audit(scene.database)}"


@fault(Sqlite, Postgres)
def sigterm_answers_everyone_and_exits(scene):
    server = scene.server()
    load = scene.load(server)
    for _ in range(5 if scene.full else 1):
        terminate_with_guests(scene, server)
        scene.advance(load)
    return load.audit(scene.database)


def terminate_with_guests(scene, server):
    game = server.create()
    half_sent, stuck, waiting, idle = (
        scene.enter_context(server.connect()) for _ in range(4)
    )
    creation = whole_post("/v1/games", {"kind": "ultimate"})
    half_sent.sendall(creation[:-1])
    stuck.sendall(creation[:-1])
    waiting.sendall(head("GET", f"/v1/games/{game['id']}?turn=black&wait_ms=60000"))
    stream = server.watch(game)
    assert next(stream)["type"] == "created"
    eventually("the wait and the stream", lambda: server.gauge("watchers") == 2)

    with scene.stopwatch.timing("the exit after SIGTERM"):
        server.terminate()
        assert read_reply(waiting).ok()["version"] == 0
        assert list(stream) == []
        half_sent.sendall(creation[-1:])
        created = read_reply(half_sent).ok()
        assert server.process.wait(30) == 0
    assert idle.recv(1) == b""

    server.start()
    assert server.get(f"/v1/games/{created['id']}").ok()["kind"] == "ultimate"
