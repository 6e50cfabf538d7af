"""A database of a check's own, and SQL behind the server's back."""

import os
import signal
import subprocess
import time
from contextlib import contextmanager, suppress
from pathlib import Path

POSTGRES_SCRIPT = Path(__file__).parents[3] / ".ci" / "postgres"


def run(*command):
    done = subprocess.run(command, capture_output=True, text=True, check=False)
    assert done.returncode == 0, f"{command}: {done.stderr}"
    return done.stdout.strip()


class Database:
    def __init__(self, folder):
        folder.mkdir()
        self.folder = folder

    def __enter__(self):
        return self

    def __exit__(self, *_):
        pass

    def sql(self, statement):
        return run(*self.shell(), *self.COMMAND, statement)

    @contextmanager
    def locked(self, lock=None):
        """Another program holds a lock, by default one that keeps every writer out."""
        pipes = {"stdin": subprocess.PIPE, "stdout": subprocess.PIPE}
        with subprocess.Popen(self.shell(), text=True, **pipes) as shell:
            print(f"{lock or self.LOCK}; SELECT 'held';", file=shell.stdin, flush=True)
            assert shell.stdout.readline() == "held\n"
            yield


class Sqlite(Database):
    COMMAND = ()
    LOCK = "BEGIN IMMEDIATE"

    @property
    def url(self):
        return f"sqlite://{self.folder}/games.db"

    def shell(self):
        return ["sqlite3", "-bail", "-cmd", ".timeout 30000", self.folder / "games.db"]

    def dump(self):
        return self.sql(".dump")


class Postgres(Database):
    COMMAND = ("--command",)
    LOCK = "BEGIN; LOCK TABLE games IN EXCLUSIVE MODE"

    def __enter__(self):
        self.start()
        self.url = self.admin_url
        return self

    def __exit__(self, *_):
        self.stop("immediate")

    def shell(self):
        return ["psql", "-XqAt", "--set=ON_ERROR_STOP=1", self.url]

    def dump(self):
        """Every row of every table, as text."""
        tables = self.sql("SELECT tablename FROM pg_tables WHERE schemaname = 'public'")
        rows = (f"SELECT t::text FROM {table} t" for table in tables.split())
        return self.sql(" UNION ALL ".join(rows))

    def start(self, *settings):
        self.admin_url = run(POSTGRES_SCRIPT, "start", self.folder, *settings)

    def stop(self, mode):
        run(POSTGRES_SCRIPT, "stop", self.folder, mode)

    @property
    def port(self):
        return int((self.folder / "port").read_text())

    def copy(self, folder, *options):
        """A base backup, not yet started."""
        copy = Postgres(folder)
        run(POSTGRES_SCRIPT, "copy", folder, self.admin_url, *options)
        return copy

    @contextmanager
    def frozen(self):
        first = int((self.folder / "data" / "postmaster.pid").read_text().split()[0])
        with frozen(first):
            children = Path(f"/proc/{first}/task/{first}/children").read_text()
            with frozen(*map(int, children.split())):
                yield


def is_running(process):
    with suppress(FileNotFoundError, ProcessLookupError):
        threads = Path(f"/proc/{process}/task").iterdir()
        stats = [(thread / "stat").read_text() for thread in threads]
        return any(stat.rpartition(") ")[2][0] in "RSD" for stat in stats)
    return False


@contextmanager
def frozen(*processes):
    def send(what):
        for process in processes:
            with suppress(ProcessLookupError):
                os.kill(process, what)

    send(signal.SIGSTOP)
    try:
        # On a busy machine, some threads run on for a while after the signal.
        while any(map(is_running, processes)):
            time.sleep(0.002)
        yield
    finally:
        send(signal.SIGCONT)
