"""Ordinary ways to set Postgres up. Each works, or is refused at the start with its cause."""

import os
import shutil
import socket
import subprocess
from contextlib import suppress

from harness.databases import Postgres
from harness.scene import eventually, fault


def url_of(database, name, user="postgres"):
    return f"postgres://{user}@127.0.0.1:{database.port}/{name}"


def start_pgbouncer(scene):
    with socket.create_server(("127.0.0.1", 0)) as free:
        port = free.getsockname()[1]
    settings = scene.folder / "pgbouncer.ini"
    settings.write_text(
        f"[databases]\npostgres = host=127.0.0.1 port={scene.database.port} user=postgres\n"
        f"[pgbouncer]\nlisten_addr = 127.0.0.1\nlisten_port = {port}\n"
        "unix_socket_dir =\nauth_type = any\npool_mode = session\ndefault_pool_size = 30\n"
    )
    program = shutil.which("pgbouncer", path=os.environ["PATH"] + ":/usr/sbin")
    assert program, "pgbouncer is not installed"
    user = ["--user", "postgres"] if os.geteuid() == 0 else []
    bouncer = scene.enter_context(
        subprocess.Popen([program, "--quiet", *user, settings])
    )
    scene.callback(bouncer.kill)

    def listens():
        with suppress(OSError), socket.create_connection(("127.0.0.1", port)):
            return True

    eventually("PgBouncer", listens)
    return f"postgres://postgres@127.0.0.1:{port}/postgres"


@fault(Postgres)
def two_servers_work_through_pgbouncer(scene):
    url = start_pgbouncer(scene)
    server, other = (scene.server(DATABASE_URL=url) for _ in range(2))
    server.still_plays()
    game = server.create(clock={"per_move_ms": 1000})
    stream = other.watch(game)
    server.play(game, "e4 e5")
    assert [event["type"] for event in stream] == ["created", "moved", "moved", "ended"]


@fault(Postgres)
def commits_are_synced_whatever_the_default(scene):
    database = scene.database
    database.stop("fast")
    database.start("synchronous_commit=off", "wal_writer_delay=10s")
    server = scene.server()
    for _ in range(60):
        server.create()
    database.stop("immediate")
    database.start()
    assert database.sql("SELECT count(*) FROM games") == "60"


@fault(Postgres)
def a_publication_and_repeatable_read_change_nothing(scene):
    scene.database.sql("CREATE PUBLICATION everything FOR ALL TABLES")
    scene.database.sql(
        "ALTER DATABASE postgres SET default_transaction_isolation = 'repeatable read'"
    )
    loads = [scene.load(scene.server()) for _ in range(2)]
    creators = [
        scene.background(
            lambda server=load.server: [server.create() for _ in range(150)]
        )
        for load in loads
    ]
    for creator in creators:
        creator.result()
    assert [load.moves() and load.retries for load in loads] == [0, 0]


@fault(Postgres)
def a_role_that_cannot_create_tables_serves_a_migrated_database(scene):
    database = scene.database
    database.sql("CREATE USER player; REVOKE CREATE ON SCHEMA public FROM PUBLIC")
    url = url_of(database, "postgres", "player")
    assert "permission denied" in scene.refusal(url)
    scene.server().kill()
    database.sql(
        "GRANT SELECT, INSERT, UPDATE, DELETE ON ALL TABLES IN SCHEMA public TO player"
    )
    scene.server(DATABASE_URL=url).still_plays()


@fault(Postgres)
def an_unfit_database_is_refused_with_its_cause(scene):
    database = scene.database
    database.sql("CREATE DATABASE western ENCODING 'LATIN1' TEMPLATE template0")
    assert "LATIN1" in scene.refusal(url_of(database, "western"))
    database.sql(
        "CREATE TABLE _sqlx_migrations AS SELECT 20240101::bigint AS version, 'users' AS description, "
        "now() AS installed_on, true AS success, 'x'::bytea AS checksum, 1::bigint AS execution_time"
    )
    assert "another program" in scene.refusal(database.url)


@fault(Postgres)
def an_extensions_tables_are_not_another_programs(scene):
    scene.database.sql("CREATE EXTENSION pg_stat_statements")
    scene.server().still_plays()


@fault(Postgres)
def a_unix_socket_is_named_as_in_psql(scene):
    database = scene.database
    database.stop("fast")
    database.start(f"unix_socket_directories={database.folder}")
    url = f"postgres://postgres@/postgres?host={database.folder}&port={database.port}"
    scene.server(DATABASE_URL=url).still_plays()


@fault(Postgres)
def target_session_attrs_holds_for_every_connection(scene):
    database = scene.database
    url = f"{database.url}?target_session_attrs=read-write"
    server = scene.server(DATABASE_URL=url)
    server.still_plays()
    database.stop("fast")
    database.start("default_transaction_read_only=on")
    assert [server.get("/v1/games").status for _ in range(10)] == [503] * 10
    # The servers share a log, and the refusal must be its last line.
    server.kill()
    assert "target_session_attrs" in scene.refusal(url)
