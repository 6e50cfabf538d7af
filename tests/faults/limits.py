"""Far past each limit, the refusal costs little memory. tests/http has the edges."""

import gzip
import json
from contextlib import closing, suppress

from crowding import MIB, SHUFFLE, peak_under, readable
from harness.client import head, read_reply
from harness.databases import Postgres, Sqlite
from harness.scene import fault


def pour(server, start, piece):
    """Sends up to a gibibyte, until the server answers."""
    with closing(server.connect()) as connection:
        connection.sendall(start)
        with suppress(ConnectionError):
            for _ in range(1024 * MIB // len(piece)):
                if readable([connection]):
                    break
                connection.sendall(piece)
        return read_reply(connection)


@fault(Sqlite)
def endless_requests_are_refused_early(scene):
    server = scene.server()
    piece = b" " * 0x10000
    for path in ("/v1/games", "/v1/positions", "/v1/import"):
        declared = head("POST", path, Content_Length=1 << 40)
        scene.stopwatch.time("a refusal", pour, server, declared, piece).refused(
            413, "too_large"
        )
        chunked = head("POST", path, Transfer_Encoding="chunked")
        chunk = b"10000\r\n" + piece + b"\r\n"
        scene.stopwatch.time("a refusal", pour, server, chunked, chunk).refused(
            413, "too_large"
        )
    for start in (b"GET /", b"GET / HTTP/1.1\r\nX-Long: "):
        reply = scene.stopwatch.time("a refusal", pour, server, start, b"a" * 0x10000)
        assert reply.status in (414, 431)
    server.still_plays()
    return peak_under(server, 250)


@fault(Sqlite, Postgres)
def fields_far_over_their_limits_are_refused_and_change_nothing(scene):
    server = scene.server()
    game = server.create(seats={"black": {"open": True}})
    path, token = f"/v1/games/{game['id']}", game["tokens"]["white"]
    long, chess = "x" * 250_000, {"kind": "chess"}
    many_moves = {**chess, "moves": ["e4"] * 40_000}
    invalid, too_large = (400, "invalid_request"), (413, "too_large")
    cases = [
        ("/v1/games", {**chess, "seats": {"white": {"name": long}}}, invalid),
        (f"{path}/join", {"name": long}, invalid),
        ("/v1/games", {**chess, "tags": {"Notes": long}}, too_large),
        (
            "/v1/games",
            {**chess, "tags": {f"T{n}": "" for n in range(18_000)}},
            too_large,
        ),
        ("/v1/games", many_moves, too_large),
        ("/v1/positions", many_moves, too_large),
        ("/v1/analysis", many_moves, too_large),
        ("/v1/games", {**chess, "position": long}, (422, "invalid_position")),
        ("/v1/positions", {**chess, "moves": [long]}, (422, "unreadable_move")),
        ("/v1/games", b'{"kind": "chess", "tags": ' + b"[" * 250_000, invalid),
        (
            "/v1/games",
            {**chess, "clock": {"per_move_ms": 2**62}},
            (422, "invalid_options"),
        ),
        (
            "/v1/games",
            {"kind": "tic_tac_toe", "options": {"size": 10**9}},
            (422, "invalid_options"),
        ),
        ("/v1/analysis", {**chess, "time_ms": 10**9}, invalid),
        (f"{path}/moves?wait_ms={10**30}", {"move": "e4"}, invalid),
    ]
    for route, body, problem in cases:
        detail = scene.stopwatch.time(
            "a refusal", server.post, route, body, token
        ).refused(*problem)
        assert len(detail) < 1000, f"{route} echoes {len(detail)} characters"
    scene.stopwatch.time(
        "a refusal", server.post, f"{path}/abort", None, token, "k" * 60_000
    ).refused(*invalid)
    scene.stopwatch.time(
        "a refusal", server.get, f"{path}?turn=black&wait_ms={10**9}"
    ).refused(*invalid)
    assert [game["version"] for game in server.get("/v1/games").ok()["games"]] == [0]

    server.post(f"{path}/join").ok()
    for _ in range(200):
        server.post(f"{path}/draw/offer", token=token).ok()
        server.post(f"{path}/draw/decline", token=token).ok()
    for _ in range(2000 if scene.full else 200):
        reply = scene.stopwatch.time(
            "a refusal", server.post, f"{path}/draw/offer", token=token
        )
        reply.refused(409, "too_many_offers")
    assert server.get(path).ok()["version"] == 401
    return peak_under(server, 100)


@fault(Sqlite)
def a_record_far_over_a_limit_is_rejected_alone(scene):
    server = scene.server()
    size = (60 if scene.full else 3) * MIB
    records = {
        "tags": f'[Notes "{"x" * size}"]\n\n1. e4 *',
        "name": f'[White "{"x" * size}"]\n\n1. e4 *',
        "comment": f"1. e4 {{{'x' * size}}} *",
        "variations": f"1. e4 {'(1. d4) ' * (size // 8)} *",
        "nesting": f"1. e4 {'(' * (size // 2)}{')' * (size // 2)} *",
        "plies": f"{SHUFFLE * (size // len(SHUFFLE))} *",
    }
    for name, record in records.items():
        body = f'[Event "Over"]\n{record}\n\n[Event "After the {name}"]\n\n1. d4 *\n'.encode()
        report = scene.stopwatch.time(
            "a refused import", server.post, "/v1/import", body
        ).ok()
        indexes = [
            [entry["index"] for entry in report[fate]]
            for fate in ("rejected", "imported")
        ]
        assert indexes == [[1], [2]], (name, str(report)[:500])
        assert len(report["rejected"][0]["detail"]) < 1000, name
    assert len(server.get("/v1/games").ok()["games"]) == len(records)
    return peak_under(server, 400)


@fault(Sqlite)
def an_import_of_millions_of_games_is_refused_whole(scene):
    server = scene.server()
    body = b"1. e4 *\n" * (8_000_000 if scene.full else 1_000_000)
    scene.stopwatch.time("a refused import", server.post, "/v1/import", body).refused(
        413, "too_large"
    )
    assert server.get("/v1/games").ok()["games"] == []
    return peak_under(server, 400)


@fault(Sqlite)
def rejected_games_hold_no_more_than_their_answer(scene):
    server = scene.server()
    game = {
        "kind": "tic_tac_toe",
        "options": {"size": 19},
        "outcome": {"result": "draw", "reason": "recorded"},
        "moves": [{"move": "z"}],
    }
    report = server.post("/v1/import", f"{json.dumps(game)}\n".encode() * 15_000).ok()
    assert len(report["rejected"]) + report["omitted"]["rejected"] == 15_000
    return peak_under(server, 100)


@fault(Sqlite)
def small_packed_files_get_bounded_reports_even_when_sent_together(scene):
    server = scene.server()
    # Each part of an entry is as long as it can be, so that few games fill a report.
    wide = "𝄞" * 100
    names = f'[White "{wide}"][Black "{wide}"]'
    warned = f'{names}[Date "{wide}"]\n[Site {wide}]\n1. e4 {{{wide} {{}} }} Z0 *\n'
    files = [(f"{names}\n1. {wide} *\n", 5000)] * 2
    if scene.full:
        files = [("1. e5 *\n", 500_000), ("1. e4 *\n", 500_000), (warned, 30_000)] * 2
    replies = [
        scene.background(
            server.post, "/v1/import", gzip.compress(game.encode() * count)
        )
        for game, count in files
    ]
    for reply, (_, count) in zip(replies, files):
        if reply.result().status == 503:
            continue
        report = reply.result().ok()
        assert len(reply.result().body) < 25 * MIB
        fates = ("imported", "rejected")
        omitted = sum(report["omitted"][fate] for fate in fates)
        assert omitted == count - sum(len(report[fate]) for fate in fates) > 0
    assert any(reply.result().status == 200 for reply in replies)
    return peak_under(server, 300)


@fault(Sqlite, Postgres)
def an_export_of_huge_games_reads_a_few_at_a_time(scene):
    server = scene.server()
    moves = "".join(f"{move} {{{'x' * 60_000}}} " for move in SHUFFLE.split() * 8)
    for number in range(20):
        server.post("/v1/import", f'[Round "{number}"]\n\n{moves}*'.encode()).ok()
    server.kill()
    server.start()
    with server.open("GET", "/v1/export") as export:
        assert export.read().count(b"\n") == 20
    return peak_under(server, 100)


@fault(Sqlite)
def an_ndjson_record_is_held_to_the_size_of_a_pgn_one(scene):
    server = scene.server()

    def record(notes):
        moves = [{"move": move, **notes} for move in SHUFFLE.split() * 25]
        outcome = {"result": "draw", "reason": "recorded"}
        game = {"kind": "chess", "outcome": outcome, "moves": moves}
        return json.dumps(game, separators=(",", ":")).encode()

    for notes in (
        {"comment": "x" * 60_000},
        {"variations": [""] * 30_000},
        {"variations": [""] * 200_000},
    ):
        report = scene.stopwatch.time(
            "a refused import", server.post, "/v1/import", record(notes)
        ).ok()
        assert [entry["code"] for entry in report["rejected"]] == ["too_large"], report
    return peak_under(server, 400)
