"""The work and memory of a request are bounded, and stop when its caller leaves."""

import bz2
import gzip
import json
import threading
import time
from contextlib import ExitStack

from crowding import MIB, SHUFFLE, crowd, peak_under
from harness.client import head, read_reply, whole_post
from harness.databases import Postgres, Sqlite
from harness.scene import eventually, fault


def imported(server, record):
    return server.post("/v1/import", record.encode()).ok()["imported"][0]["id"]


@fault(Sqlite, Postgres)
def a_crowd_reading_one_long_game_leaves_others_readable(scene):
    server = scene.server()
    long, other = imported(server, f"{SHUFFLE * 4400} *"), server.create()["id"]
    readers = crowd(scene, server, 200, head("GET", f"/v1/games/{long}/moves"))
    lengths = scene.background(lambda: {len(read_reply(one).body) for one in readers})
    took = []
    while not lengths.done():
        began = time.monotonic()
        server.get(f"/v1/games/{other}").ok()
        took.append(time.monotonic() - began)
        time.sleep(0.005)
    assert lengths.result() == {len(server.get(f"/v1/games/{long}/moves").body)}
    p99 = sorted(took)[len(took) * 99 // 100]
    scene.stopwatch.note("reading another game, p99", p99)
    return peak_under(server, 300)


@fault(Sqlite)
def slow_readers_of_a_stored_giant_share_bounded_memory(scene):
    server = scene.server()
    game = imported(server, f"{SHUFFLE * 100} *")
    server.kill()
    # Larger than an import may now be.
    scene.database.sql("""
        UPDATE setups SET annotations = (SELECT json_object('notes', json_group_array(
            json_object('ply', value, 'comment', printf('%.*c', 60000, 'x')))) FROM generate_series(1, 400))""")
    server.start()
    server.get(f"/v1/games/{game}").ok()
    assert server.peak_mib() < 24 + 60, "a plain GET loads the annotations"
    paths = (f"/v1/games/{game}/moves", f"/v1/games/{game}/pgn", "/v1/export")
    with ExitStack() as readers:
        for path in paths:
            crowd(readers, server, 20, head("GET", path), receive_buffer=4096)
        time.sleep(8)
        server.still_plays()
    assert len(server.get(paths[0]).ok()["moves"][399]["comment"]) == 60_000
    return peak_under(server, 400)


@fault(Sqlite)
def a_long_game_with_many_takebacks_loads_in_linear_time_and_stays_cached(scene):
    server = scene.server()
    game = server.create()
    path = f"/v1/games/{game['id']}"

    def load_s(plies):
        """In processor time. Every twentieth move is taken back and played again."""
        server.kill()
        moves, events = (
            SHUFFLE.replace("Nf3 Nf6 Ng1 Ng8", "g1f3 g8f6 f3g1 f6g8").split(),
            [],
        )
        for ply in range(plies):
            moved = ("moved", 1 + ply % 2, moves[ply % 4], None)
            undone = [("took_back", 2 - ply % 2, None, '{"plies":1}'), moved]
            events += [moved, *(undone if ply % 20 == 19 else [])]
        (scene.folder / "events.json").write_text(json.dumps(events))
        scene.database.sql(f"""
            DELETE FROM events;
            INSERT INTO events (game_key, version, at, type, side, move, details)
            SELECT 1, key + 1, 0, value ->> 0, value ->> 1, value ->> 2, value ->> 3
            FROM json_each(CAST(readfile('{scene.folder}/events.json') AS TEXT));
            UPDATE games SET version = {len(events)}""")
        server.start()
        before = server.processor_s()
        server.get(path).ok()
        return server.processor_s() - before

    short, long = load_s(1800), load_s(18_000)
    # The system counts in hundredths of a second.
    assert long < 25 * (short + 0.02), (short, long)
    assert server.gauge("cached_games") == 1
    return f"{short * 1000:.0f} ms, and {long * 1000:.0f} ms at ten times the length"


@fault(Sqlite)
def a_caller_who_hangs_up_leaves_nothing_running(scene):
    server = scene.server()
    wait = head("GET", f"/v1/games/{server.create()['id']}?turn=black&wait_ms=60000")
    with ExitStack() as callers:
        crowd(callers, server, 50, wait)
        crowd(
            callers,
            server,
            18,
            whole_post("/v1/analysis", {"kind": "chess", "time_ms": 5000}),
        )
        eventually("the waits", lambda: server.gauge("watchers") == 50)
        eventually("the searches", lambda: server.gauge("queued_searches") > 0)
    before = server.processor_s()
    eventually(
        "an end",
        lambda: server.gauge("watchers") + server.gauge("queued_searches") == 0,
    )
    server.post("/v1/analysis", {"kind": "chess", "time_ms": 200}).ok()
    spent = server.processor_s() - before
    assert spent < 3, f"the server worked on for {spent:.1f} s"


@fault(Sqlite)
def packing_with_little_text_is_refused_or_ends_with_its_sender(scene):
    server = scene.server()
    empty_blocks = gzip.compress(b"")[:10] + b"\0\0\0\xff\xff" * 4_000_000
    empty_frames = b"\x28\xb5\x2f\xfd\x20\0\x01\0\0" * 2_000_000
    for body in (bz2.compress(b"") * 1_000_000, empty_blocks, empty_frames):
        before = server.processor_s()
        cause = server.post("/v1/import", body).refused(400, "invalid_request")
        spent = server.processor_s() - before
        assert "more packing" in cause and spent < 3, (cause, spent)

    # These streams have just enough text to be read, and none of it is a game.
    body = bz2.compress(b" " * 150) * 400_000
    with server.connect() as connection:
        before = server.processor_s()
        connection.sendall(head("POST", "/v1/import", Content_Length=len(body)) + body)
        eventually("the unpacking", lambda: server.processor_s() > before + 0.5)
    before = server.processor_s()
    time.sleep(2)
    spent = server.processor_s() - before
    assert spent < 0.3, f"the server worked on for {spent:.1f} s"


@fault(Sqlite)
def a_write_whose_caller_hung_up_is_still_published(scene):
    server = scene.server()
    game = server.create(seats={"black": {"bot": 1}})
    token = f"Bearer {game['tokens']['white']}"
    path = f"/v1/games/{game['id']}/moves"
    move = whole_post(path, {"move": "e4"}, Authorization=token)
    stream = server.watch(game)
    with scene.database.locked(), server.connect() as connection:
        connection.sendall(move)
        time.sleep(0.5)
    assert [next(stream)["version"] for _ in range(3)] == [0, 1, 2]


@fault(Sqlite)
def searches_that_overlap_do_not_let_the_log_grow(scene):
    server = scene.server()
    done, log, peak = threading.Event(), scene.database.folder / "games.db-wal", 0

    def search():
        while not done.is_set():
            server.get(
                "/v1/games?tag=Event:Open&tag=Site:Here&result=draw&player=B"
            ).ok()

    searchers = [scene.background(search) for _ in range(6)]
    scene.callback(done.set)
    tags = '[Event "Open"][Site "Here"][White "A"][Black "B"]'
    for batch in range(60 if scene.full else 12):
        games = (
            f'{tags}[Round "{batch}.{n}"]\n1. e4 {{{"x" * 4000}}} 1-0\n'
            for n in range(2500)
        )
        server.post("/v1/import", "".join(games).encode()).ok()
        peak = max(peak, log.stat().st_size // MIB)
    done.set()
    for searcher in searchers:
        searcher.result()
    assert peak < 80, f"the log grew to {peak} MiB"
    return f"log {peak} MiB"


@fault(Sqlite)
def an_upload_reserves_only_what_it_is_charged_for(scene):
    server = scene.server()
    server.still_plays()
    before = server.status_mib("VmData")
    start = head("POST", "/v1/import", Content_Length=64 * MIB) + b" " * (MIB // 2)
    crowd(scene, server, 100, start)
    server.still_plays()
    reserved = server.status_mib("VmData") - before
    assert reserved < 2048, f"{reserved} MiB reserved"


@fault(Sqlite)
def an_upload_without_a_key_gets_its_401(scene):
    server = scene.server(PLYBOARD_API_KEY="a-key-that-the-upload-lacks")
    with server.connect() as connection:
        connection.sendall(head("POST", "/v1/import", Content_Length=30 * MIB))
        for _ in range(30):
            connection.sendall(b" " * MIB)
            time.sleep(0.1)
        read_reply(connection).refused(401, "unauthorized")
