"""Postgres over TLS, with a certificate authority made for the occasion."""

import shutil

from harness.databases import Postgres, run
from harness.scene import fault
from harness.server import NoStart

PASSWORD = "not-for-the-log"


def certificate(folder, name, *options):
    """Makes NAME.crt and NAME.key."""
    key = ("-newkey", "ec", "-pkeyopt", "ec_paramgen_curve:P-256", "-nodes")
    files = ("-keyout", folder / f"{name}.key", "-out", folder / f"{name}.crt")
    run(
        "openssl",
        "req",
        "-x509",
        "-days",
        "2",
        "-subj",
        f"/CN={name}",
        *key,
        *files,
        *options,
    )
    return folder / f"{name}.crt"


def require_tls(database, authority):
    data = database.folder / "data"
    certificate(
        data,
        "server",
        *("-CA", authority, "-CAkey", authority.with_suffix(".key")),
        *("-addext", "subjectAltName=DNS:localhost"),
        *("-addext", "basicConstraints=critical,CA:FALSE"),
    )
    shutil.chown(data / "server.key", data.owner())
    database.sql(f"CREATE USER plyboard PASSWORD '{PASSWORD}'")
    database.sql("CREATE DATABASE plyboard OWNER plyboard")
    (data / "pg_hba.conf").write_text(
        "host all postgres 127.0.0.1/32 trust\nhostssl all plyboard 127.0.0.1/32 scram-sha-256\n"
    )
    database.stop("fast")
    database.start("ssl=on")


@fault(Postgres)
def verify_full_accepts_the_right_certificate_and_no_other(scene):
    database = scene.database
    ours, another = (certificate(scene.folder, name) for name in ("ours", "another"))
    require_tls(database, ours)
    port = (database.folder / "port").read_text().strip()

    def start(host, options):
        url = f"postgres://plyboard:{PASSWORD}@{host}:{port}/plyboard?{options}"
        return scene.server(DATABASE_URL=url)

    for host, options, cause in (
        ("localhost", f"sslmode=verify-full&sslrootcert={another}", "certificate"),
        ("127.0.0.1", f"sslmode=verify-full&sslrootcert={ours}", "certificate"),
        ("localhost", "sslmode=disable", "no encryption"),
    ):
        try:
            start(host, options)
        except NoStart as said:
            assert cause in str(said) and PASSWORD not in str(said), said
        else:
            raise AssertionError(f"the server started with {host} and {options}")

    start("localhost", f"sslmode=verify-full&sslrootcert={ours}").plays_promptly()
    sessions = (
        "pg_stat_ssl JOIN pg_stat_activity USING (pid) WHERE usename = 'plyboard'"
    )
    assert database.sql(f"SELECT DISTINCT ssl FROM {sessions}") == "t"
