"""Postgres and the terminal over TLS, with a certificate authority made for the occasion."""

import select
import shutil
import ssl
import subprocess
from contextlib import suppress

from harness.databases import Postgres, Sqlite, run
from harness.proxy import Listener
from harness.scene import fault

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

    def url(host, options):
        return (
            f"postgres://plyboard:{PASSWORD}@{host}:{database.port}/plyboard?{options}"
        )

    for host, options, cause in (
        ("localhost", f"sslmode=verify-full&sslrootcert={another}", "certificate"),
        ("localhost", f"sslmode=require&sslrootcert={another}", "certificate"),
        ("127.0.0.1", f"sslmode=verify-full&sslrootcert={ours}", "certificate"),
        ("127.0.0.1", f"sslmode=verify-ca&sslrootcert={ours}", "hostaddr"),
        ("localhost", f"sslrootcert={another}", "certificate"),
        ("localhost", "sslmode=require&sslrootcert=missing.crt", "No such file"),
        ("localhost", "sslrootcert=system", "certificate"),
        ("localhost", "sslmode=disable", "no encryption"),
        ("localhost", "ssl_mode=verify-full", "ssl_mode"),
    ):
        said = scene.refusal(url(host, options))
        assert cause in said and PASSWORD not in said, said

    verified = url("localhost", f"sslmode=verify-full&sslrootcert={ours}")
    scene.server(DATABASE_URL=verified).still_plays()
    by_address = url(
        "localhost", f"hostaddr=127.0.0.1&sslmode=verify-ca&sslrootcert={ours}"
    )
    scene.server(DATABASE_URL=by_address).still_plays()
    sessions = (
        "pg_stat_ssl JOIN pg_stat_activity USING (pid) WHERE usename = 'plyboard'"
    )
    assert database.sql(f"SELECT DISTINCT ssl FROM {sessions}") == "t"


@fault(Postgres)
def asking_for_tls_never_falls_back_to_plain_text(scene):
    for parameter in ("ssl=true", "sslrootcert=system"):
        assert "TLS" in scene.refusal(f"{scene.database.url}?{parameter}")


@fault(Postgres)
def a_certificate_that_cannot_be_verified_is_refused_with_the_remedy(scene):
    database, data = scene.database, scene.database.folder / "data"
    authority = certificate(scene.folder, "authority")

    def signed_without_extensions():
        request = scene.folder / "server.csr"
        run(
            "openssl",
            "req",
            "-new",
            "-key",
            data / "server.key",
            "-subj",
            "/CN=localhost",
            "-out",
            request,
        )
        signer = ("-CA", authority, "-CAkey", authority.with_suffix(".key"))
        run(
            "openssl",
            "x509",
            "-req",
            "-in",
            request,
            *signer,
            "-out",
            data / "server.crt",
        )
        return authority

    for make in (lambda: certificate(data, "server"), signed_without_extensions):
        trusted = shutil.copy(make(), scene.folder / "trusted.crt")
        shutil.chown(data / "server.key", data.owner())
        database.stop("fast")
        database.start("ssl=on")
        said = scene.refusal(
            f"{database.url}?sslmode=verify-full&sslrootcert={trusted}"
        )
        assert "basicConstraints=CA:FALSE" in said, said


class TlsFront(Listener):
    """Passes each connection on to the server, as a proxy in front of it would."""

    def __init__(self, context, server):
        super().__init__()
        self.context, self.server = context, server

    def serve(self, plain):
        with (
            suppress(OSError),
            self.context.wrap_socket(plain, server_side=True) as near,
            self.server.connect() as far,
        ):
            others = {near: far, far: near}
            while True:
                source = select.select(others, [], [])[0][0]
                if not (data := source.recv(1 << 16)):
                    break
                others[source].sendall(data)


@fault(Sqlite)
def the_terminal_trusts_the_systems_authorities_and_no_other(scene):
    server, folder = scene.server(), scene.folder
    school, stranger = certificate(folder, "school"), certificate(folder, "stranger")
    own = certificate(
        folder,
        "club",
        *("-CA", school, "-CAkey", school.with_suffix(".key")),
        *("-addext", "subjectAltName=IP:127.0.0.1"),
        *("-addext", "basicConstraints=critical,CA:FALSE"),
    )
    context = ssl.SSLContext(ssl.PROTOCOL_TLS_SERVER)
    context.load_cert_chain(own, own.with_suffix(".key"))
    front = scene.enter_context(TlsFront(context, server))
    address = f"https://127.0.0.1:{front.port}"

    def sign_up(trusted):
        return subprocess.run(
            [server.binary, "login", "Ada", "--new", "--server", address],
            input="a long walk by the river\n",
            cwd=folder,
            env={"SSL_CERT_FILE": trusted, "PLYBOARD_DATA_DIR": folder / "data"},
            capture_output=True,
            text=True,
            check=False,
        )

    refused = sign_up(stranger)
    assert refused.returncode == 1 and "does not trust" in refused.stderr, refused
    signed_in = sign_up(school)
    assert "Signed in" in signed_in.stdout, signed_in
