"""The server's process."""

import os
import re
import select
import signal
import subprocess
from pathlib import Path

from .client import PATIENCE_S, Client

ADMIN_KEY = "admin-key-of-the-fault-checks"


class NoStart(Exception):
    """Holds what the server said as it stopped."""


class Server(Client):
    def __init__(self, folder, database_url, settings, stopwatch):
        if "PLYBOARD_BIN" not in os.environ:
            raise SystemExit("Set PLYBOARD_BIN to the path of the plyboard binary.")
        self.binary = Path(os.environ["PLYBOARD_BIN"]).resolve()
        self.folder = folder
        self.log = folder / "server.log"
        self.process = None
        # A program that runs the server, such as prlimit.
        self.launcher = []
        self.stopwatch = stopwatch
        self.settings = {
            "DATABASE_URL": database_url,
            "PLYBOARD_LISTEN": "127.0.0.1:0",
            "PLYBOARD_ADMIN_KEY": ADMIN_KEY,
            "PLYBOARD_LOG": "warn",
            **settings,
        }

    def __enter__(self):
        return self

    def __exit__(self, failure, *_):
        if self.process is None:
            return
        ended_alone = self.port is not None and self.process.poll() is not None
        self.kill()
        log = self.log.read_text()
        if failure and log:
            print("The server's log ends:", *log.splitlines()[-8:], sep="\n  ")
        assert "panicked at" not in log, log[-2000:]
        assert not ended_alone, (
            f"the server ended by itself with {self.process.returncode}"
        )

    def start(self):
        with self.log.open("ab") as log:
            self.process = subprocess.Popen(
                [*self.launcher, self.binary],
                cwd=self.folder,
                env=self.settings,
                stdout=subprocess.PIPE,
                stderr=log,
                # SIGXFSZ stays ignored, so that a file size limit acts as a full disk.
                restore_signals=False,
            )
        with self.process.stdout as output:
            assert select.select([output], [], [], PATIENCE_S)[0], (
                "the server did not start"
            )
            announcement = output.readline().decode()
        if not announcement:
            self.process.wait(PATIENCE_S)
            raise NoStart(self.log.read_text().splitlines()[-1])
        self.port = int(announcement.rsplit(":", 1)[1])

    def kill(self):
        self.port = None
        self.process.kill()
        self.process.wait()

    def terminate(self):
        self.port = None
        self.process.send_signal(signal.SIGTERM)

    def peak_mib(self):
        return self.status_mib("VmHWM")

    def status_mib(self, field):
        status = Path(f"/proc/{self.process.pid}/status").read_text()
        return int(re.search(rf"{field}:\s*(\d+)", status)[1]) // 1024

    def processor_s(self):
        """The processor time so far, which other programs on the machine do not lengthen."""
        stat = Path(f"/proc/{self.process.pid}/stat").read_text()
        user, system = stat.rpartition(")")[2].split()[11:13]
        return (int(user) + int(system)) / os.sysconf("SC_CLK_TCK")

    def still_plays(self):
        """Asserts that a whole game can be played and listed."""
        with self.stopwatch.timing("a game of four moves"):
            game = self.play(self.create(), "f3 e5 g4 Qh4")
            listed = self.get(f"/v1/games?ids={game['id']}").ok()["games"]
        assert game["outcome"]["reason"] == "checkmate", game
        assert listed[0]["ply"] == 4
