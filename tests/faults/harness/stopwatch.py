"""How long things took. No check fails on these times: benches/faults.py holds their bounds."""

import time
from contextlib import contextmanager


class Stopwatch:
    def __init__(self):
        self.slowest = {}

    def note(self, what, seconds):
        self.slowest[what] = max(seconds, self.slowest.get(what, 0))

    @contextmanager
    def timing(self, what):
        began = time.monotonic()
        yield
        self.note(what, time.monotonic() - began)

    def time(self, what, call, *arguments, **options):
        with self.timing(what):
            return call(*arguments, **options)
