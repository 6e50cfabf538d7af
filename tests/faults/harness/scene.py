"""What a check is given, and how it is registered."""

import tempfile
import time
from concurrent.futures import ThreadPoolExecutor
from contextlib import ExitStack
from pathlib import Path

from .client import PATIENCE_S
from .load import Load
from .server import NoStart, Server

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


def timed(cap_s, request, *arguments, **options):
    began = time.monotonic()
    reply = request(*arguments, **options)
    took = time.monotonic() - began
    assert took < cap_s, f"{took:.1f} s for {reply}"
    return reply


def seconds(call, *arguments):
    began = time.monotonic()
    call(*arguments)
    return time.monotonic() - began


class Scene(ExitStack):
    """An empty database. All that is started through the scene ends with it."""

    def __init__(self, engine, full):
        super().__init__()
        self.full = full
        self.folder = Path(self.enter_context(tempfile.TemporaryDirectory()))
        # Postgres may run as another user.
        self.folder.chmod(0o711)
        self.database = self.enter_context(engine(self.folder / "database"))

    def server(self, **settings):
        server = self.enter_context(Server(self.folder, self.database.url, settings))
        server.start()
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
