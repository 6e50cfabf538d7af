"""Crashes under accounts: ratings, streams and `plyboard bot`."""

import json
import math
import random
import subprocess
import sys
import time
from contextlib import suppress
from pathlib import Path

from harness.client import NO_ANSWER
from harness.databases import Postgres, Sqlite
from harness.scene import eventually, fault

PLAYER = Path(__file__).resolve().parents[2] / "examples" / "random_player.py"


def sign_up(server, name):
    return server.post("/v1/accounts", {"name": name, "bot": True}).ok()["token"]


def start_bot(scene, server, token, *flags, player=PLAYER):
    """The server keeps its port from here on, so that the bot finds it again."""
    address = server.settings["PLYBOARD_LISTEN"] = f"127.0.0.1:{server.port}"
    command = [server.binary, "bot", "--command", f"{sys.executable} {player}", *flags]
    settings = {
        "PLYBOARD_SERVER": f"http://{address}",
        "PLYBOARD_TOKEN": token,
        "PLYBOARD_DATA_DIR": str(scene.folder / "bots"),
    }
    bot = scene.enter_context(
        subprocess.Popen(
            command,
            cwd=scene.folder,
            env=settings,
            stdout=subprocess.PIPE,
            stderr=subprocess.PIPE,
            text=True,
        )
    )
    scene.callback(bot.kill)
    assert "plays as" in bot.stdout.readline()
    return bot


def glicko(own, other, score):
    """One game by Glickman's paper, with ratings as (mu, phi, sigma)."""
    (mu, phi, sigma), g = own, (1 + 3 * other[1] ** 2 / math.pi**2) ** -0.5
    expected = 1 / (1 + math.exp(-g * (mu - other[0])))
    v = 1 / (g * g * expected * (1 - expected))
    delta, a = v * g * (score - expected), math.log(sigma**2)
    low, high = a - 5, a + 5
    for _ in range(60):
        x = (low + high) / 2
        spread = phi**2 + v + math.exp(x)
        slope = math.exp(x) * (delta**2 - spread) / (2 * spread**2) - (x - a) / 0.5**2
        low, high = (x, high) if slope > 0 else (low, x)
    phi = (1 / (phi**2 + math.exp(x)) + 1 / v) ** -0.5
    return mu + phi**2 * g * (score - expected), phi, math.exp(x / 2)


def read_stream(server, heard, games):
    """Follows the server's stream across crashes, until so many games have finished."""
    while True:
        with (
            suppress(*NO_ANSWER),
            server.open(
                "GET", f"/v1/events?after_version={heard[-1][0] if heard else -1}"
            ) as stream,
        ):
            for line in stream:
                if line.startswith(b"id:"):
                    number = int(line[3:])
                elif line.startswith(b"data:") and line.endswith(b"\n"):
                    heard.append((number, json.loads(line[5:])))
                    if (
                        sum(news["type"] == "game_finished" for _, news in heard)
                        == games
                    ):
                        return
        time.sleep(0.05)


@fault(Sqlite, Postgres)
def kill_9_under_rated_bots_loses_no_move_rating_or_event(scene):
    server, each = scene.server(), 60 if scene.full else 20
    flags = ["--kind", "tic-tac-toe", "--count", str(each)]
    bots = []
    for host, guest in (("ada", "bob"), ("eve", "max")):
        bots.append(start_bot(scene, server, sign_up(server, guest), *flags))
        own = ["--challenge", guest, "--rated", "--clock", "5"]
        bots.append(start_bot(scene, server, sign_up(server, host), *flags, *own))
    heard, chance = [], random.Random(5)
    reader = scene.background(read_stream, server, heard, 2 * each)
    for kill in range(1, each // 5):
        eventually("more games", lambda goal=kill * 20: len(heard) >= goal)
        time.sleep(chance.random() / 20)
        server.kill()
        server.start()
    for bot in bots:
        results, complaints = bot.communicate(timeout=120)
        assert bot.returncode == 0 and len(results.splitlines()) == each, results
        assert "failure" not in complaints, complaints
    reader.result(45)

    games = server.get("/v1/games?limit=200").ok()["games"]
    assert all(game["outcome"]["reason"] in ("line", "board_full") for game in games)
    for kind in ("game_started", "game_finished"):
        told = [news["game"]["id"] for _, news in heard if news["type"] == kind]
        assert sorted(told) == sorted(game["id"] for game in games), kind
    ratings = {}
    for game in sorted(games, key=lambda game: game["finished_at"]):
        x, o = (game["seats"][side]["account"] for side in "xo")
        first, second = (
            ratings.get(name, (0, 350 / 173.7178, 0.06)) for name in (x, o)
        )
        score = {"x": 1, "o": 0, None: 0.5}[game["outcome"]["winner"]]
        ratings[x], ratings[o] = (
            glicko(first, second, score),
            glicko(second, first, 1 - score),
        )
    for name, (mu, *_) in ratings.items():
        stored = server.get(f"/v1/accounts/{name}").ok()["ratings"]["tic_tac_toe"]
        assert (
            stored["games"] == each
            and abs(stored["rating"] - 1500 - 173.7178 * mu) < 0.01
        ), stored
    return f"{each // 5 - 1} kills, {len(games)} games"
