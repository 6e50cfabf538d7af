"""A player is charged only for time in which they could have moved."""

import time
from contextlib import ExitStack, contextmanager
from datetime import datetime
from functools import partial

from crowding import crowd, readable
from harness.client import read_reply, whole_post
from harness.databases import Postgres, Sqlite, frozen
from harness.scene import eventually, fault

DAY_MS = 86_400_000


def instant(text):
    return datetime.fromisoformat(text).timestamp()


def running(server, per_move_ms):
    """A game in which x's clock has just started."""
    game = server.create("tic_tac_toe", clock={"per_move_ms": per_move_ms})
    return game | server.play(game, "a1 b1")


@contextmanager
def struck_during_a_move(scene, server, per_move_ms, strike):
    """Gives a game, and a connection on which x's move went out after `strike()` was entered.

    At least 60% of x's time is then left. If this machine was too slow for that, it starts over
    with a new game.
    """

    def attempt():
        game = running(server, per_move_ms)
        path, token = f"/v1/games/{game['id']}/moves", game["tokens"]["x"]
        move = whole_post(path, {"move": "a2"}, Authorization=f"Bearer {token}")
        with ExitStack() as stack:
            stack.enter_context(strike())
            connection = scene.enter_context(server.connect())
            connection.sendall(move)
            left_ms = 1000 * (instant(game["clock"]["deadline"]) - time.time())
            return left_ms > 0.6 * per_move_ms and (stack.pop_all(), game, connection)

    struck, game, connection = eventually("a fault that comes in time", attempt)
    with struck:
        yield game, connection


def assert_time_was_left(server, game, side, since):
    """Lets `side` lose on time, which must be well after the fault ended at `since`."""
    *_, flag = server.watch(game)
    outcome = flag["game"]["outcome"]
    assert outcome["reason"] == "timeout" and outcome["winner"] != side, flag
    assert instant(flag["game"]["finished_at"]) > since + 0.4, (flag, since)


def flags_fall(server):
    for _ in range(5):
        game = server.create("tic_tac_toe", clock={"per_move_ms": 500})
        stream = server.watch(game)
        next(stream)
        server.play(game, "a1 b1")
        *_, last_move, flag = stream
        assert flag["game"]["outcome"]["reason"] == "timeout", flag
        delay = time.time() - instant(last_move["game"]["clock"]["deadline"])
        server.stopwatch.note("a flag after its deadline", delay)


def multiply(database, count):
    """Makes `count` more of the one game in a stopped SQLite file."""
    database.sql(f"""
        CREATE TEMP TABLE keys AS SELECT value AS key FROM generate_series(2, {count + 1});
        INSERT INTO games (game_key, id, block, kind, unlisted, status, version, due_at, state)
        SELECT key, printf('%016d', key), key / 2048, kind, unlisted, status, version, due_at, state
        FROM keys, games;
        INSERT INTO setups SELECT key, NULL, header, opening, NULL FROM keys, setups;
        INSERT INTO events (game_key, version, at, type, side, move, details)
        SELECT key, version, at, type, side, move, details FROM keys, events;
        INSERT INTO jobs (subject, sort, due_at, server)
        SELECT printf('%016d', key), sort, due_at, server FROM keys, jobs;
        UPDATE game_counter SET last_key = {count + 1}""")


@fault(Sqlite, Postgres)
def a_move_that_waits_for_a_lock_costs_neither_player(scene):
    server = scene.server()
    row = (
        None
        if isinstance(scene.database, Sqlite)
        else "BEGIN; UPDATE games SET block = block"
    )
    lock = partial(scene.database.locked, row)
    with struck_during_a_move(scene, server, 1000, lock) as (game, held):
        time.sleep(1.4)
        assert not readable([held])
        ended = time.time()
    read_reply(held).ok()
    assert_time_was_left(server, game, "o", ended)


@fault(Postgres)
def a_move_does_not_wait_behind_a_create_or_another_games_lock(scene):
    server, _other = scene.server(), scene.server()
    locked, game = running(server, DAY_MS), running(server, DAY_MS)
    locks = f"BEGIN; UPDATE game_counter SET last_key = last_key; UPDATE games SET block = block WHERE id = '{locked['id']}'"
    with scene.database.locked(locks):
        waiting = [
            scene.background(server.post, "/v1/games", {"kind": "chess"}),
            scene.background(server.move, locked, "x", "a2"),
        ]
        time.sleep(0.3)
        scene.stopwatch.time("a move beside locks", server.move, game, "x", "a2").ok()
        assert not any(request.done() for request in waiting)
    for request in waiting:
        request.result().ok()


@fault(Postgres)
def a_move_sent_to_a_frozen_server_is_not_flagged_by_another(scene):
    server, other = scene.server(), scene.server()
    freeze = partial(frozen, server.process.pid)
    with struck_during_a_move(scene, server, 1500, freeze) as (game, held):
        time.sleep(4)
        ended = time.time()
    read_reply(held).ok()
    assert_time_was_left(other, game, "o", ended)
    flags_fall(other)


@fault(Sqlite)
def flags_fall_after_a_restart_with_many_slow_games(scene):
    server = scene.server()
    game = running(server, DAY_MS)
    before = server.get(f"/v1/games/{game['id']}").ok()["clock"]["deadline"]
    server.kill()
    multiply(scene.database, 64_000)
    time.sleep(3.5)
    server.start()
    flags_fall(server)
    assert scene.database.sql("SELECT count(*) FROM games WHERE version = 2") == "64001"
    assert server.get(f"/v1/games/{game['id']}").ok()["clock"]["deadline"] > before


@fault(Sqlite)
def queued_bots_write_nothing_stop_no_flag_and_are_limited(scene):
    server = scene.server()
    bots = {"kind": "chess", "seats": {"white": {"bot": 8}, "black": {"bot": 8}}}
    server.create(**bots)
    server.kill()
    multiply(scene.database, 40_000)
    server.start()
    eventually("the bots", lambda: server.gauge("queued_searches") > 0)
    flags_fall(server)
    untouched = "SELECT count(*) FROM jobs WHERE server <> (SELECT server FROM servers)"
    assert int(scene.database.sql(untouched)) > 30_000
    assert "bots" in server.post("/v1/games", bots).unavailable()
    server.still_plays()


def short_searches_pass_the_queue(server):
    with server.stopwatch.timing("a short search beside long ones"):
        game = server.create(seats={"black": {"bot": 1}})
        path = f"/v1/games/{game['id']}/moves?wait_ms=40000"
        reply = server.post(path, {"move": "e4"}, game["tokens"]["white"])
    assert reply.ok()["ply"] == 2
    with server.stopwatch.timing("a short search beside long ones"):
        server.post("/v1/analysis", {"kind": "chess", "time_ms": 1}).ok()
    assert server.gauge("queued_searches") > 0, "the long searches were over"


@fault(Sqlite)
def a_short_search_does_not_wait_behind_long_ones(scene):
    server = scene.server()
    long = whole_post("/v1/analysis", {"kind": "chess", "time_ms": 5000})
    # The queue then has room for one more.
    crowd(scene, server, 17, long)
    eventually("the long searches", lambda: server.gauge("queued_searches") > 8)
    short_searches_pass_the_queue(server)


def crowd_of_bots(scene, server, **fields):
    # A debug build needs some 10 ms for the shortest search.
    for _ in range(1024 if scene.full else 64):
        server.create(seats={"white": {"bot": 8}, "black": {"bot": 8}}, **fields)


@fault(Sqlite)
def a_crowd_of_bots_thinks_less(scene):
    crowd_of_bots(scene, scene.server())
    # At their usual second a move, they would take longer than anything is waited for.
    behind = "SELECT count(*) FROM games WHERE version < 6"
    eventually("six moves in every game", lambda: scene.database.sql(behind) == "0")
