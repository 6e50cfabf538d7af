"""Eight unlike entrants play a Swiss and a round robin, which gacrux then checks: contest.py URL.

Three are `plyboard bot`, one is berserk, three are built-in levels, and one never shows up.
"""

import contextlib
import os
import subprocess
import sys
import tempfile
import threading
import time

import berserk
import chess
import requests
from swiss import faults

URL = sys.argv[1]
# Short games: either side can soon be mated or left with a bare king.
POSITIONS = [
    "4k3/3ppp2/8/8/8/8/3PPP2/R3K3 w - - 0 1",
    "r3k3/3p4/8/8/8/8/3P4/4K3 b - - 0 1",
]


def post(path, token=None, **body):
    headers = {"Authorization": f"Bearer {token}"} if token else {}
    response = requests.post(f"{URL}/v1{path}", json=body, headers=headers, timeout=30)
    assert response.ok, response.text
    return response.json()


def play_as_on_lichess(client, game):
    for event in client.bots.stream_game_state(game["gameId"]):
        if event["type"] == "gameFull":
            start, event = event["initialFen"], event["state"]
        board = chess.Board(start)
        for move in event["moves"].split():
            board.push_uci(move)
        if event["status"] == "started" and board.turn == (game["color"] == "white"):
            client.bots.make_move(
                game["gameId"], max(board.legal_moves, key=board.is_zeroing).uci()
            )


def run_berserk(token):
    client = berserk.Client(berserk.TokenSession(token), base_url=URL)
    for event in client.bots.stream_incoming_events():
        if event["type"] == "gameStart":
            threading.Thread(
                target=play_as_on_lichess, args=(client, event["game"]), daemon=True
            ).start()


def hold(tokens, **plan):
    organiser = tokens["absent"]
    clock = {"initial_ms": 60_000, "increment_ms": 100, "first_move_ms": 4000}
    created = post(
        "/tournaments",
        organiser,
        name="Contest",
        kind="chess",
        clock=clock,
        positions=POSITIONS,
        **plan,
    )
    path = f"/tournaments/{created['id']}"
    for token in tokens.values():
        post(f"{path}/join", token)
    for level in (1, 2, 3):
        post(f"{path}/join", organiser, bot=level)
    tournament, deadline = post(f"{path}/start", organiser), time.monotonic() + 400
    while tournament["status"] == "running":
        assert time.monotonic() < deadline, tournament
        time.sleep(0.2)
        tournament = requests.get(f"{URL}/v1{path}", timeout=30).json()
    assert tournament["round"] == tournament["rounds"], tournament["reason"]
    absent = next(
        entrant for entrant in tournament["standings"] if entrant["name"] == "absent"
    )
    assert absent["points"] == 0, absent
    # A Swiss withdraws the absentee after two forfeits, which leaves someone a bye.
    assert absent["withdrawn"] == (plan["format"] == "swiss"), absent
    for pairing in tournament["pairings"]:
        if pairing["points"] is not None:
            continue
        reason, was_absent = (
            pairing["outcome"]["reason"],
            absent["number"] in pairing["seats"].values(),
        )
        assert (reason == "forfeit") == was_absent and reason != "timeout", pairing
    found = faults(requests.get(f"{URL}/v1{path}/trf", timeout=30).text, tournament)
    assert not found, found
    print(
        plan["format"],
        *(
            f"{entrant['name']}: {entrant['points']}"
            for entrant in tournament["standings"]
        ),
        sep="; ",
    )


def main():
    tokens = {
        name: post("/accounts", name=name, bot=True)["token"]
        for name in ("absent", "berserk", "ada", "bob", "eve")
    }
    threading.Thread(target=run_berserk, args=(tokens["berserk"],), daemon=True).start()
    with tempfile.TemporaryDirectory() as folder, contextlib.ExitStack() as bots:
        for name in ("ada", "bob", "eve"):
            command = [
                os.environ["PLYBOARD_BIN"],
                "bot",
                "--server",
                URL,
                "--data-dir",
                folder,
                "--command",
                f"{sys.executable} examples/random_player.py",
            ]
            bot = bots.enter_context(
                subprocess.Popen(
                    command,
                    env={"PLYBOARD_TOKEN": tokens[name]},
                    stdout=subprocess.DEVNULL,
                )
            )
            bots.callback(bot.kill)
        hold(tokens, format="swiss", rounds=3)
        hold(tokens, format="round_robin")


main()
