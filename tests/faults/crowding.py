"""Too many clients, and clients that hold on to a connection and do next to nothing."""

import resource
import select
import time
from collections import Counter
from contextlib import ExitStack, suppress

from harness.client import PATIENCE_S, head, read_reply, whole_post
from harness.databases import Postgres, Sqlite
from harness.scene import Skip, eventually, fault

MIB = 1 << 20
# Knights out and back: a record may go on past an automatic draw.
SHUFFLE = "Nf3 Nf6 Ng1 Ng8 "


def crowd(stack, server, count, request, **options):
    if resource.getrlimit(resource.RLIMIT_NOFILE)[0] < 10_000:
        raise Skip("the limit on open files is under 10,000")
    connections = [stack.enter_context(server.connect(**options)) for _ in range(count)]
    for connection in connections:
        connection.sendall(request)
    return connections


def readable(connections, wait_s=0):
    poll = select.poll()
    for connection in connections:
        poll.register(connection, select.POLLIN)
    ready = {descriptor for descriptor, _ in poll.poll(wait_s * 1000)}
    return [connection for connection in connections if connection.fileno() in ready]


def peak_under(server, cap_mib):
    peak = server.peak_mib()
    assert peak < cap_mib, f"the server took {peak} MiB"
    return f"peak {peak} MiB"


@fault(Sqlite)
def a_flood_of_analyses_is_shed_and_games_go_on(scene):
    server = scene.server()
    request = whole_post("/v1/analysis", {"kind": "chess", "time_ms": 500})
    flood = crowd(scene, server, 1000 if scene.full else 200, request)
    with scene.stopwatch.timing("the first answer to a flood"):
        assert readable(flood, PATIENCE_S), "nobody was answered"
    server.still_plays()
    replies = [read_reply(connection) for connection in flood]
    statuses = Counter(reply.status for reply in replies)
    assert statuses.keys() == {200, 503}, statuses
    for reply in replies:
        assert reply.unavailable() if reply.status == 503 else reply.ok()["best_move"]
    return f"{statuses[503]} of {len(flood)} shed, {peak_under(server, 300)}"


@fault(Sqlite, Postgres)
def writes_that_pile_up_are_shed(scene):
    server = scene.server(PLYBOARD_LOG="error")
    request = whole_post("/v1/games", {"kind": "tic_tac_toe"})
    with ExitStack() as connections:
        flood = crowd(connections, server, 6000, request[:-1])
        with scene.database.locked():
            for connection in flood:
                connection.sendall(request[-1:])
            assert readable(flood, PATIENCE_S), "nobody was answered"
        replies = [read_reply(connection) for connection in flood]
    shed = Counter(reply.unavailable() for reply in replies if reply.status != 201)
    assert shed, "nothing was shed"
    # SQLite gives up on its lock so soon that the queue may not have filled.
    if isinstance(scene.database, Postgres):
        assert any("too busy with" in detail for detail in shed), shed
    stored = int(scene.database.sql("SELECT count(*) FROM games"))
    assert stored >= len(flood) - shed.total()
    assert server.gauge("queued_writes") == 0
    server.still_plays()
    return f"{shed.total()} of {len(flood)} shed, {peak_under(server, 300)}"


@fault(Sqlite)
def uploads_share_bounded_memory(scene):
    server = scene.server()
    uploads = crowd(
        scene,
        server,
        32 if scene.full else 12,
        head("POST", "/v1/import", Content_Length=64 * MIB),
    )
    for _ in range(60):
        for upload in set(uploads) - set(readable(uploads)):
            with suppress(ConnectionError):
                upload.sendall(b" " * MIB)
    server.still_plays()
    with scene.stopwatch.timing("the first answer to a flood"):
        shed = readable(uploads, PATIENCE_S)
    assert shed, "nothing was shed"
    for upload in shed:
        assert "uploads" in read_reply(upload).unavailable()
    for upload in uploads:
        upload.close()
    record = f"{SHUFFLE * 500} *".encode()
    eventually(
        "room for an import", lambda: server.post("/v1/import", record).status == 200
    )
    return f"{len(shed)} of {len(uploads)} shed, {peak_under(server, 500)}"


@fault(Sqlite)
def slow_senders_and_idle_connections_starve_nobody_and_are_cut_off(scene):
    server = scene.server()
    each = 2000 if scene.full else 300
    silent = crowd(scene, server, each, b"")
    dripping = [
        *crowd(scene, server, each, b"GET /healthz HTTP/1.1\r\nX-Slow: "),
        *crowd(scene, server, each, head("POST", "/v1/games", Content_Length=100_000)),
        *crowd(
            scene, server, each, head("POST", "/v1/import", Content_Length=60 * MIB)
        ),
    ]

    def drip():
        for connection in dripping:
            with suppress(ConnectionError):
                connection.send(b" ")
        server.still_plays()
        time.sleep(1)
        dripping[:] = set(dripping) - set(readable(dripping))
        return not dripping

    with scene.stopwatch.timing("cutting off slow senders"):
        eventually("slow senders to be cut off", drip)
    eventually("idle connections to be closed", lambda: len(readable(silent)) == each)
    return f"{4 * each} cut off, {peak_under(server, 300)}"


@fault(Sqlite, Postgres)
def slow_readers_starve_nobody_and_hold_little_memory(scene):
    server = scene.server()
    # Far more than fits in the buffers of a connection.
    records = (f'[Round "{n}"]\n\n1. e4 {{{"x" * 60_000}}} *\n\n' for n in range(400))
    assert (
        len(server.post("/v1/import", "".join(records).encode()).ok()["imported"])
        == 400
    )
    game = server.create(
        "tic_tac_toe", options={"size": 19}, tags={"Notes": "x" * 8000}
    )
    for side in "xo" * 150:
        for action in ("offer", "decline"):
            server.post(
                f"/v1/games/{game['id']}/draw/{action}", token=game["tokens"][side]
            ).ok()

    each = 50 if scene.full else 12
    paths = ("/v1/export", f"/v1/games/{game['id']}/events?after_version=-1")
    readers = []
    # One after another: all at once they would be a flood of exports, which may be shed.
    for path in paths * each:
        readers += crowd(scene, server, 1, head("GET", path), receive_buffer=4096)
        assert readers[-1].recv(12) == b"HTTP/1.1 200"
    stream = server.watch(game)
    assert next(stream)["version"] == 600
    server.play(game, "a1")
    assert next(stream)["type"] == "moved"
    server.still_plays()
    assert len(server.get("/v1/export").body.splitlines()) == 402
    note = f"{len(readers)} readers, {peak_under(server, 150 + 10 * each)}"
    for reader in readers:
        reader.close()
    stream.close()
    return note


@fault(Sqlite, Postgres)
def running_out_of_open_files_is_survived(scene):
    server = scene.server()
    load = scene.load(server)
    resource.prlimit(server.process.pid, resource.RLIMIT_NOFILE, (200, 200))
    with ExitStack() as connections:
        flood = crowd(connections, server, 400, head("GET", "/healthz"))
        eventually("some answers", lambda: len(readable(flood)) > 50)
        time.sleep(1)
        assert len(readable(flood)) < 200, "the limit did not bite"
    scene.advance(load)
    return load.audit(scene.database)
