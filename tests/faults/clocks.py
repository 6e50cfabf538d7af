"""A player is charged only for time in which they could have moved."""

import time
from datetime import datetime

from harness.databases import Postgres, Sqlite, frozen
from harness.scene import fault, seconds, timed

DAY_MS = 86_400_000
# For a debug build on a busy machine. The checks also report what they measured.
LATEST_FLAG_MS = 1500
QUICK_S = 2


def running(server, per_move_ms):
    """A game in which x's clock has just started."""
    game = server.create("tic_tac_toe", clock={"per_move_ms": per_move_ms})
    server.play(game, "a1 b1")
    return game


def flag_delay_ms(server):
    """How long after its deadline the end of a game is heard."""
    game = server.create("tic_tac_toe", clock={"per_move_ms": 500})
    stream = server.watch(game)
    next(stream)
    server.play(game, "a1 b1")
    *_, last_move, flag = stream
    deadline = last_move["game"]["clock"]["deadline"]
    assert flag["game"]["outcome"]["reason"] == "timeout", flag
    return round((time.time() - datetime.fromisoformat(deadline).timestamp()) * 1000)


def flags_fall_on_time(server):
    delays = sorted(flag_delay_ms(server) for _ in range(5))
    assert delays[-1] < LATEST_FLAG_MS, delays
    return f"flags {delays[0]} to {delays[-1]} ms late"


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
        INSERT INTO jobs SELECT printf('%016d', key), sort, due_at, server FROM keys, jobs;
        UPDATE game_counter SET last_key = {count + 1}""")


@fault(Sqlite, Postgres)
def a_move_that_waits_for_a_lock_costs_neither_player(scene):
    server = scene.server()
    game = running(server, 1000)
    row = (
        None
        if isinstance(scene.database, Sqlite)
        else "BEGIN; UPDATE games SET block = block"
    )
    with scene.database.locked(row):
        held = scene.background(server.move, game, "x", "a2")
        time.sleep(1.4)
        assert not held.done()
    held.result().ok()
    assert server.move(game, "o", "b2").ok()["status"] == "active"


@fault(Postgres)
def a_move_does_not_wait_behind_a_create_or_another_games_lock(scene):
    server, _other = scene.server(), scene.server()
    locked, game = running(server, DAY_MS), running(server, 4000)
    locks = f"BEGIN; UPDATE game_counter SET last_key = last_key; UPDATE games SET block = block WHERE id = '{locked['id']}'"
    with scene.database.locked(locks):
        waiting = [
            scene.background(server.post, "/v1/games", {"kind": "chess"}),
            scene.background(server.move, locked, "x", "a2"),
        ]
        time.sleep(0.3)
        timed(QUICK_S, server.move, game, "x", "a2").ok()
        assert not any(request.done() for request in waiting)
    for request in waiting:
        request.result().ok()


@fault(Postgres)
def a_move_sent_to_a_frozen_server_is_not_flagged_by_another(scene):
    server, other = scene.server(), scene.server()
    game = running(server, 1500)
    with frozen(server.process.pid):
        held = scene.background(server.move, game, "x", "a2")
        time.sleep(4)
    held.result().ok()
    assert other.move(game, "o", "b2").ok()["status"] == "active"
    return flags_fall_on_time(other)


@fault(Sqlite)
def flags_fall_on_time_after_a_restart_with_many_slow_games(scene):
    server = scene.server()
    game = running(server, DAY_MS)
    before = server.get(f"/v1/games/{game['id']}").ok()["clock"]["deadline"]
    server.kill()
    multiply(scene.database, 64_000)
    time.sleep(3.5)
    server.start()
    note = flags_fall_on_time(server)
    assert scene.database.sql("SELECT count(*) FROM games WHERE version = 2") == "64001"
    assert server.get(f"/v1/games/{game['id']}").ok()["clock"]["deadline"] > before
    return note


@fault(Sqlite)
def queued_bots_write_nothing_delay_no_flag_and_are_limited(scene):
    server = scene.server()
    bots = {"kind": "chess", "seats": {"white": {"bot": 8}, "black": {"bot": 8}}}
    server.create(**bots)
    server.kill()
    multiply(scene.database, 40_000)
    server.start()
    time.sleep(4)
    note = flags_fall_on_time(server)
    untouched = "SELECT count(*) FROM jobs WHERE server <> (SELECT server FROM servers)"
    assert int(scene.database.sql(untouched)) > 30_000
    assert "bots" in server.post("/v1/games", bots).unavailable()
    server.plays_promptly()
    return note


def answers(server, level):
    game = server.create(seats={"black": {"bot": level}})
    path = f"/v1/games/{game['id']}/moves?wait_ms=40000"
    assert server.post(path, {"move": "e4"}, game["tokens"]["white"]).ok()["ply"] == 2


@fault(Sqlite)
def a_short_search_does_not_wait_behind_long_ones(scene):
    server = scene.server()
    for _ in range(60):
        server.create(seats={"white": {"bot": 8}})
    analysis = {"kind": "chess", "time_ms": 1}
    took = [
        seconds(answers, server, 1),
        seconds(lambda: server.post("/v1/analysis", analysis).ok()),
    ]
    assert server.gauge("queued_searches") > 0, "the long searches were over"
    assert max(took) < QUICK_S, took
    return f"level 1 in {took[0] * 1000:.0f} ms, analysis in {took[1] * 1000:.0f} ms"


@fault(Sqlite)
def a_crowd_of_bots_thinks_less_and_keeps_its_clocks(scene):
    server = scene.server()
    # A debug build needs some 10 ms for the shortest search.
    count = 1024 if scene.full else 64
    clock = {"per_move_ms": 2000, "first_move_ms": 2000}
    for _ in range(count):
        server.create(seats={"white": {"bot": 8}, "black": {"bot": 8}}, clock=clock)
    time.sleep(8)
    lost = "SELECT reason, version FROM games WHERE reason IN ('aborted', 'timeout') OR version < 4"
    assert not (found := scene.database.sql(lost).split()), found
    return f"{scene.database.sql('SELECT count(*) FROM events')} moves in {count} games"
