"""A database of a check's own, and SQL behind the server's back."""

import subprocess
from contextlib import contextmanager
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
    def locked(self):
        """Another program holds a lock that keeps every writer out."""
        pipes = {"stdin": subprocess.PIPE, "stdout": subprocess.PIPE}
        with subprocess.Popen(self.shell(), text=True, **pipes) as shell:
            print(f"{self.LOCK}; SELECT 'held';", file=shell.stdin, flush=True)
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

    def start(self, *settings):
        self.admin_url = run(POSTGRES_SCRIPT, "start", self.folder, *settings)

    def stop(self, mode):
        run(POSTGRES_SCRIPT, "stop", self.folder, mode)
