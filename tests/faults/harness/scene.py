"""What a check is given, and how it is registered."""

import tempfile
import time
from concurrent.futures import ThreadPoolExecutor
from contextlib import ExitStack
from pathlib import Path

from .client import PATIENCE_S
from .load import Load
from .server import NoStart, Server
from .stopwatch import Stopwatch

FAULTS = []


class Skip(Exception):
    """This machine cannot stage the fault."""


def fault(*engines):
    """Registers a check, to be run once on each of these databases."""

    def register(check):
        FAULTS.extend((check, engine) for engine in engines)
        return check

    return register


def eventually(what, probe):
    deadline = time.monotonic() + PATIENCE_S
    while not (found := probe()):
        assert time.monotonic() < deadline, f"gave up waiting for {what}"
        time.sleep(0.02)
    return found


class Scene(ExitStack):
    """An empty database. All that is started through the scene ends with it."""

    def __init__(self, engine, full, is_benchmark):
        super().__init__()
        self.full = full
        # Only a benchmark may count on the machine to be quick.
        self.is_benchmark = is_benchmark
        self.stopwatch = Stopwatch()
        self.folder = Path(self.enter_context(tempfile.TemporaryDirectory()))
        # Postgres may run as another user.
        self.folder.chmod(0o711)
        self.database = self.enter_context(engine(self.folder / "database"))

    def server(self, **settings):
        server = Server(self.folder, self.database.url, settings, self.stopwatch)
        self.enter_context(server).start()
        return server

    def refusal(self, url):
        """Asserts that a server does not start on this database, and gives what it said."""
        try:
            self.server(DATABASE_URL=url)
        except NoStart as said:
            return str(said)
        raise AssertionError(f"the server started with {url}")

    def background(self, call, *arguments):
        """Gives a future."""
        return self.enter_context(ThreadPoolExecutor(1)).submit(call, *arguments)

    def load(self, server):
        load = self.enter_context(Load(server, players=32 if self.full else 8))
        self.advance(load)
        return load

    @staticmethod
    def advance(load, moves=50):
        goal = load.moves() + moves
        eventually(f"{moves} more moves", lambda: load.moves() >= goal)
