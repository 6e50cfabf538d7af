"""The database goes away, fills up or is locked, and comes back. The server is never restarted."""

import resource
import shutil
import signal
import subprocess
import time
from contextlib import contextmanager, suppress
from functools import partial

from harness.databases import Postgres, Sqlite, run
from harness.scene import Skip, eventually, fault

CLOCK_MS = 5000


def await_readiness(server, status):
    eventually(f"{status} from /readyz", lambda: server.get("/readyz").status == status)


def await_refusal(load, cause):
    def seen():
        load.moves()
        return any(cause in detail for detail in list(load.refusals))

    eventually(f'a 503 that says "{cause}"', seen)


@fault(Postgres)
def service_streams_and_clocks_outlive_a_stopped_postgres(scene):
    server = scene.server()
    load = scene.load(server)
    # "immediate" is a crash: Postgres recovers from its log.
    for mode in ("fast", "immediate") * 2 if scene.full else ("immediate",):
        stop_and_start(scene, server, load, mode)
    return load.audit(scene.database)


def stop_and_start(scene, server, load, mode):
    quiet, clocked = server.create(), server.create(clock={"per_move_ms": CLOCK_MS})
    server.play(clocked, "e4 e5")
    quiet_stream, clocked_stream = server.watch(quiet), server.watch(clocked)
    assert (next(quiet_stream)["version"], next(clocked_stream)["version"]) == (0, 2)

    load.refusals.clear()
    scene.database.stop(mode)
    stopped = time.monotonic()
    await_refusal(load, "database")
    server.post("/v1/games", {"kind": "chess"}).unavailable()
    server.get("/v1/games").unavailable()
    server.get("/readyz").unavailable()
    server.get("/healthz").ok()
    # The outage is longer than the clock.
    time.sleep(max(0, stopped + CLOCK_MS / 1000 + 1 - time.monotonic()))
    scene.database.start()

    await_readiness(server, 200)
    scene.advance(load)
    server.play(quiet, "d4")
    assert next(quiet_stream)["game"]["last_move"]["move"] == "d2d4"
    load.answered |= {quiet["id"]: ["d2d4"], clocked["id"]: ["e2e4", "e7e5"]}
    *_, credit, flag = clocked_stream
    assert (credit["type"], credit["game"]["status"]) == ("clock_adjusted", "active"), (
        credit
    )
    assert flag["game"]["outcome"] == {
        "result": "win",
        "winner": "black",
        "reason": "timeout",
    }
    assert flag["at"] >= credit["game"]["clock"]["deadline"] > credit["at"], (
        credit,
        flag,
    )


@fault(Sqlite)
def a_file_locked_by_another_program_is_a_503_until_it_is_freed(scene):
    server = scene.server()
    game = server.create()
    load = scene.load(server)
    with scene.database.locked():
        await_refusal(load, "locked")
        await_readiness(server, 503)
        server.get(f"/v1/games/{game['id']}").ok()
        assert server.get("/v1/games").ok()["games"]
    await_readiness(server, 200)
    scene.advance(load)
    return load.audit(scene.database)


@fault(Sqlite)
def a_server_frozen_while_it_waits_for_the_lock_writes_again(scene):
    server = scene.server()
    with scene.database.locked():
        # The heartbeat is waiting for the lock by now, and the freeze outlasts its patience.
        time.sleep(1.5)
        server.process.send_signal(signal.SIGSTOP)
        time.sleep(10.5)
        server.process.send_signal(signal.SIGCONT)
        time.sleep(0.2)
    await_readiness(server, 200)
    server.play(server.create(), "e4 e5")


@fault(Sqlite, Postgres)
def a_full_disk_is_a_503_until_there_is_room(scene):
    disk = scene.folder / "disk"
    disk.mkdir()
    is_mounted = mount_small_disk(scene, disk)
    if is_mounted:
        move_database(scene, disk)
    elif isinstance(scene.database, Postgres):
        raise Skip("a tmpfs cannot be mounted here")
    server = scene.server()
    game = server.create()
    load = scene.load(server)
    fill = partial(ballast, disk) if is_mounted else partial(file_size_limit, server)
    for _ in range(3 if scene.full else 1):
        load.refusals.clear()
        with fill():
            await_refusal(load, "disk is full")
            server.get(f"/v1/games/{game['id']}").ok()
            assert server.get("/v1/games").ok()["games"]
        await_readiness(server, 200)
        scene.advance(load)
    return (
        f"{'tmpfs' if is_mounted else 'file size limit'}, {load.audit(scene.database)}"
    )


def mount_small_disk(scene, disk):
    command = ["mount", "-t", "tmpfs", "-o", "size=96m", "tmpfs", disk]
    if subprocess.run(command, capture_output=True, check=False).returncode != 0:
        return False
    scene.callback(run, "umount", "--lazy", disk)
    return True


def move_database(scene, disk):
    database = scene.database
    if isinstance(database, Sqlite):
        database.folder = disk
        return
    # Only the tables: with its own log full, Postgres stops, which is another check.
    shutil.chown(disk, database.folder.owner())
    database.sql(f"CREATE TABLESPACE small LOCATION '{disk}'")
    database.sql("CREATE DATABASE games TABLESPACE small")
    database.url = database.url.removesuffix("postgres") + "games"


@contextmanager
def ballast(disk):
    with (disk / "ballast").open("wb", buffering=0) as file, suppress(OSError):
        for _ in range(1024):
            file.write(bytes(1 << 20))
    yield
    (disk / "ballast").unlink()


@contextmanager
def file_size_limit(server):
    usual = resource.prlimit(server.process.pid, resource.RLIMIT_FSIZE)
    resource.prlimit(server.process.pid, resource.RLIMIT_FSIZE, (4096, usual[1]))
    yield
    resource.prlimit(server.process.pid, resource.RLIMIT_FSIZE, usual)
