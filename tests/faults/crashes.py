"""The server ends while games are being played."""

import random
import time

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
def sigterm_answers_everyone_and_exits_in_five_seconds(scene):
    server = scene.server()
    load = scene.load(server)
    slowest = 0
    for _ in range(5 if scene.full else 1):
        slowest = max(slowest, terminate_with_guests(scene, server))
        scene.advance(load)
    return f"exit within {slowest:.1f} s, {load.audit(scene.database)}"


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

    began = time.monotonic()
    server.terminate()
    assert read_reply(waiting).ok()["version"] == 0
    assert list(stream) == []
    half_sent.sendall(creation[-1:])
    created = read_reply(half_sent).ok()
    assert server.process.wait(30) == 0
    took = time.monotonic() - began
    assert took < 5, f"the exit took {took:.1f} s"
    assert idle.recv(1) == b""

    server.start()
    assert server.get(f"/v1/games/{created['id']}").ok()["kind"] == "ultimate"
    return took
