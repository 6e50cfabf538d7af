"""Postgres is replaced by an older copy, resets connections, goes silent or freezes."""

import threading
import time
from functools import partial

from clocks import DAY_MS, assert_time_was_left, running, struck_during_a_move
from harness.client import read_reply
from harness.databases import Postgres
from harness.proxy import Proxy, Resetter
from harness.scene import eventually, fault


def behind_proxy(scene):
    proxy = scene.enter_context(Proxy(scene.database))
    return proxy, scene.server(DATABASE_URL=proxy.url)


@fault(Postgres)
def after_a_restore_no_move_lands_in_another_game_or_line(scene):
    proxy, server = behind_proxy(scene)
    other = scene.server(DATABASE_URL=proxy.url)
    older = server.create()
    backup = scene.database.copy(scene.folder / "backup")
    lost = server.create()
    server.play(older, "e4")
    scene.database.stop("immediate")
    proxy.database = scene.enter_context(backup)
    for one in (server, other):
        eventually("the backup", lambda one=one: one.get("/readyz").status == 200)
    new = other.post("/v1/games", {"kind": "ultimate"}).ok()
    other.move(older, "white", "d4").ok()

    server.move(lost, "white", "e4").refused(404, "not_found")
    server.get(f"/v1/games/{lost['id']}").refused(404, "not_found")
    assert server.play(new, "e5")["ply"] == 1
    after = server.move(older, "black", "e5").ok()
    assert after["position"].startswith("rnbqkbnr/pppp1ppp/8/4p3/3P4/"), after


@fault(Postgres)
def connections_that_are_reset_at_once_are_a_503_until_postgres_is_back(scene):
    proxy, server = behind_proxy(scene)
    game = server.create()
    proxy.database = scene.enter_context(Resetter())
    scene.database.stop("immediate")
    for _ in range(300):
        server.get("/readyz").unavailable()
    scene.database.start()
    proxy.database = scene.database
    eventually("Postgres", lambda: server.get("/readyz").status == 200)
    assert server.play(game, "e4")["ply"] == 1


@fault(Postgres)
def silenced_connections_are_replaced(scene):
    proxy, server = behind_proxy(scene)
    path, done = f"/v1/games/{server.create()['id']}", threading.Event()

    def read():
        while not done.wait(0.01):
            assert server.get(path).status in (200, 503)

    readers = [scene.background(read) for _ in range(16)]
    scene.callback(done.set)
    game = running(server, 2000 if scene.is_benchmark else DAY_MS)

    def answered(side, move):
        path = f"/v1/games/{game['id']}/moves"
        reply = server.post(path, {"move": move}, game["tokens"][side], move)
        return reply.status != 503 and reply

    proxy.silence()
    with scene.stopwatch.timing("recovering from silence"):
        for turn in (("x", "a2"), ("o", "b2")):
            reply = eventually("a move", partial(answered, *turn))
            assert reply.ok()["status"] == "active"
        eventually(
            "reads", lambda: all(server.get(path).status == 200 for _ in range(20))
        )
    done.set()
    for reader in readers:
        reader.result()


@fault(Postgres)
def a_frozen_postgres_is_a_503_and_costs_no_time(scene):
    server, freeze = scene.server(), scene.database.frozen
    other, timed = running(server, DAY_MS), "a 503 from a frozen Postgres"
    with struck_during_a_move(scene, server, 2000, freeze) as (game, move):
        scene.stopwatch.time(timed, read_reply, move).unavailable()
        with scene.stopwatch.timing(timed):
            server.post("/v1/games", {"kind": "chess"}).unavailable()
        ended = time.time()
    reply = eventually(
        "a move", lambda: (r := server.move(other, "x", "a2")).status != 503 and r
    )
    assert reply.ok()["status"] == "active"
    assert_time_was_left(server, game, "x", ended)


@fault(Postgres)
def a_silenced_listener_is_replaced(scene):
    proxy, server = behind_proxy(scene)
    other = scene.server()
    game = other.create()
    stream = server.watch(game)
    next(stream)
    eventually("a listener", lambda: any(link.listens for link in proxy.links))
    proxy.silence(lambda link: link.listens)
    eventually(
        "another", lambda: any(link.listens and not link.silent for link in proxy.links)
    )
    with scene.stopwatch.timing("six moves crossing between servers"):
        for ply, move in enumerate(["e4", "e5", "Nf3", "Nc6", "Bb5", "a6"], 1):
            other.play(game, move)
            assert next(stream)["version"] == ply
