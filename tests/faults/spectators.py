"""Spectators never take what players need, and each costs little however large the tournament is."""

import time
from collections import Counter
from contextlib import ExitStack

from accounts import sign_up
from crowding import crowd, peak_under, readable
from harness.client import begin_reply, events, head, read_reply
from harness.databases import Postgres, Sqlite
from harness.scene import eventually, fault
from harness.server import ADMIN_KEY


def tournament(server, token=ADMIN_KEY, **plan):
    """Gives its path."""
    usual = {"name": "Open", "kind": "tic_tac_toe", "clock": {"per_move_ms": 600_000}}
    created = server.post("/v1/tournaments", usual | plan, token).ok()
    return f"/v1/tournaments/{created['id']}"


def enter(server, path, count):
    """Gives the entrants' tokens, by their numbers less one."""
    tokens = [sign_up(server, f"entrant{number}") for number in range(count)]
    for token in tokens:
        assert server.post(f"{path}/join", {}, token).status == 200
    return tokens


def first(stream, test):
    return next(filter(test, stream))


@fault(Sqlite, Postgres)
def the_walls_of_a_tournament_share_one_subscription(scene):
    server = scene.server()
    path = tournament(server, format="swiss", rounds=3)
    tokens = enter(server, path, 40)
    pairing = server.post(f"{path}/start", {}, ADMIN_KEY).ok()["pairings"][0]
    request = head("GET", f"{path}/events?boards=true&standings=true")
    with ExitStack() as viewers:
        walls = [
            events(begin_reply(one)) for one in crowd(viewers, server, 100, request)
        ]
        for wall in walls:
            opening = Counter(next(wall)["type"] for _ in range(21))
            assert opening == {"tournament": 1, "game_changed": 20}, opening
        assert server.gauge("watchers") == 100 + 20
        game, token = f"/v1/games/{pairing['game']}", tokens[pairing["seats"]["x"] - 1]
        server.post(f"{game}/moves", {"move": "b2"}, token).ok()
        for wall in walls:
            assert next(wall)["game"]["ply"] == 1
        server.post(f"{game}/resign", {}, token).ok()
        for wall in walls:
            assert next(wall)["type"] == "game_finished"
            assert next(wall)["tournament"]["standings"][0]["points"] == 1
        del wall, walls
    eventually("the subscription to end", lambda: server.gauge("watchers") == 0)


@fault(Sqlite)
def spectators_who_fill_their_room_keep_no_player_out(scene):
    server = scene.server()
    server.kill()
    # That leaves 400 connections.
    server.launcher = ["prlimit", "--nofile=600"]
    server.start()
    watched, other = server.create(), server.create()
    path = f"/v1/games/{watched['id']}"
    spectators = crowd(scene, server, 200, head("GET", f"{path}/events"))
    assert {begin_reply(one).status for one in spectators} == {200}
    assert server.open("GET", f"{path}/events").status == 503
    server.get(f"{path}?wait_ms=1&turn=white").unavailable()
    stranger = server.open("GET", f"{path}/events", token=other["tokens"]["white"])
    assert stranger.status == 503

    token = watched["tokens"]["black"]
    own = events(server.open("GET", f"{path}/events", token=token))
    assert server.open("GET", f"{path}?wait_ms=1&turn=black", token=token).status == 200
    # As a browser's EventSource does it, which can send no token.
    unnamed = server.watch(other)
    assert (
        server.open("GET", "/v1/me/events", token=sign_up(server, "ada")).status == 200
    )
    for game, stream in ((watched, own), (other, unnamed)):
        server.play(game, "e4")
        first(stream, lambda event: event["version"] == 1)


@fault(Sqlite, Postgres)
def readers_of_any_large_answer_share_bounded_memory(scene):
    server = scene.server()
    path = tournament(server, format="round_robin", cycles=3333)
    for _ in range(3):
        server.post(f"{path}/join", {"bot": 1}, ADMIN_KEY).ok()
    server.post(f"{path}/start", {}, ADMIN_KEY).ok()
    # All the other games are then forfeited at once.
    for number in (1, 2):
        server.post(f"{path}/withdraw", {"number": number}, ADMIN_KEY).ok()
    eventually("the end", lambda: server.get(path).ok()["finished_at"])
    server.kill()
    server.start()
    # The second is a route that does nothing of its own about the budget.
    for large in (path, "/docs/swagger-ui-bundle.js"):
        with ExitStack() as stack:
            readers = crowd(
                stack,
                server,
                500,
                head("GET", large),
                receive_buffer=4096,
                segment_bytes=1400,
            )
            eventually(
                "an answer for each",
                lambda readers=readers: len(readable(readers)) == 500,
            )
            server.still_plays()
        eventually("room", lambda large=large: len(server.get(large).body) > 1 << 20)
    return peak_under(server, 300)


@fault(Sqlite)
def a_rush_of_entries_costs_a_follower_little(scene):
    server = scene.server()
    path = tournament(server, format="swiss", rounds=3)
    stream, began = server.open("GET", f"{path}/events"), time.monotonic()

    def follow():
        sent = 0
        for event in events(stream):
            sent += (entrants := len(event["tournament"]["standings"]))
            if entrants == 250:
                return sent

    follower = scene.background(follow)
    enter(server, path, 250)
    # Past the first few, a standing is sent for each 10 ms at most.
    allowed = 1000 + 150 * (time.monotonic() - began)
    assert follower.result() < allowed, (follower.result(), allowed)
    return f"{follower.result()} standings, of {250 * 251 // 2}"


@fault(Sqlite)
def resuming_a_quiet_stream_does_not_read_the_whole_log(scene):
    server = scene.server()
    path = tournament(server, format="swiss", rounds=3)
    next(events(server.open("GET", f"{path}/events?after_version=-1")))
    server.kill()
    scene.database.sql("""
        INSERT INTO change_log (number, at, entry)
        SELECT number + value, at, '{"type":"game_abandoned","subject":"0000000000000000"}'
        FROM generate_series(1, 200000), (SELECT max(number) AS number, at FROM change_log);
        UPDATE cursors SET number = (SELECT max(number) FROM change_log)""")
    server.start()
    server.post(f"{path}/cancel", {}, ADMIN_KEY).ok()
    before = server.processor_s()
    for route in (f"{path}/events", "/v1/events") * 10:
        stream = events(server.open("GET", f"{route}?after_version=-1"))
        assert [next(stream)["type"] for _ in range(2)] == ["tournament"] * 2
    took = server.processor_s() - before
    assert took < 2, took
    return f"{took:.2f} s of processor time"


@fault(Sqlite, Postgres)
def a_plain_list_does_not_queue_behind_searches_or_exports(scene):
    server = scene.server(PLYBOARD_LOG="error")
    games = (
        f'[White "Player {number}"]\n\n1. e4 e5 2. Nf3 Nc6 *\n\n'
        for number in range(100)
    )
    server.post("/v1/import", "".join(games).encode()).ok()
    for slow in ("/v1/games?player_like=player&limit=100", "/v1/export"):
        with ExitStack() as stack:
            others = crowd(stack, server, 200, head("GET", slow))
            eventually("the first of them", lambda others=others: readable(others))
            before = len(readable(others))
            scene.stopwatch.time(
                "a list beside searches", server.get, "/v1/games?limit=1"
            ).ok()
            passed = len(readable(others)) - before
            assert passed <= (200 - before) / 2, (
                f"{passed} of {200 - before} went first"
            )
            assert read_reply(readable(others)[0]).status == 200
