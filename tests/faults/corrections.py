"""A corrected result that races the next round, while servers are killed."""

import random
import time
from collections import Counter
from contextlib import suppress

from accounts import sign_up
from harness.client import NO_ANSWER, Reply, events
from harness.databases import Postgres, Sqlite
from harness.scene import eventually, fault
from harness.server import ADMIN_KEY
from spectators import tournament

ENTRANTS = 4
# A newcomer's rating after one game against another.
WINNER, LOSER = 1662, 1338
# Round 2, by whether number 1 was known to have lost in round 1 when it was paired.
MEETINGS = {False: [[1, 4], [2, 3]], True: [[1, 2], [3, 4]]}


def after_round_one(server, trial):
    """x wins both rated games. Gives the tournament's path, its first game, and that game's x and o."""
    path = tournament(server, format="swiss", rounds=3, rated=True, manual_rounds=True)
    names = [f"trial{trial}-{number}" for number in range(ENTRANTS)]
    tokens = [sign_up(server, name) for name in names]
    for token in tokens:
        server.post(f"{path}/join", {}, token).ok()
    pairings = server.post(f"{path}/start", {}, ADMIN_KEY).ok()["pairings"]
    for pairing in pairings:
        game = f"/v1/games/{pairing['game']}"
        x, o = (tokens[pairing["seats"][side] - 1] for side in "xo")
        server.post(f"{game}/moves", {"move": "b2"}, x).ok()
        server.post(f"{game}/moves", {"move": "a1"}, o).ok()
        server.post(f"{game}/resign", {}, o).ok()
    eventually(
        "the results",
        lambda: all(one["result"] for one in server.get(path).ok()["pairings"]),
    )
    first = pairings[0]
    return path, first["game"], [names[first["seats"][side] - 1] for side in "xo"]


def attempt(server, method, path, body, delay_s=0):
    """Gives the status, or None if the server died first."""
    time.sleep(delay_s)
    with suppress(*NO_ANSWER):
        return Reply.of(server.open(method, path, body, ADMIN_KEY)).status
    return None


def check_counted_once(server, path, game, players):
    """Tells whether round 2 was paired by the corrected result."""

    def histories():
        found = [
            server.get(f"/v1/accounts/{name}/ratings/tic_tac_toe").ok()["history"]
            for name in players
        ]
        return all(len(history) >= 2 for history in found) and found

    state = server.get(path).ok()
    told = [[one[key] for key in ("from", "to")] for one in state["corrections"]]
    assert told == [["1-0", "0-1"]], state
    points = {one["number"]: one["points"] for one in state["standings"]}
    assert points == {1: 0, 2: 0, 3: 1, 4: 1}, state
    games = server.get(f"/v1/games?tournament={state['id']}").ok()["games"]
    assert (state["round"], len(games)) == (2, ENTRANTS), state
    ratings = [
        [round(entry["rating"]) for entry in history]
        for history in eventually("the ratings", histories)
    ]
    assert ratings == [[WINNER, LOSER], [LOSER, WINNER]], ratings
    log = list(events(server.open("GET", f"/v1/games/{game}/events?after_version=0")))
    assert [event["type"] for event in log].count("corrected") == 1, log
    assert log[-1]["game"]["outcome"]["winner"] == "o", log
    meetings = sorted(sorted(one["seats"].values()) for one in state["pairings"][2:])
    assert meetings in MEETINGS.values(), meetings
    return meetings == MEETINGS[True]


@fault(Sqlite, Postgres)
def a_correction_that_races_the_next_round_under_kill_9_counts_once(scene):
    count = 2 if isinstance(scene.database, Postgres) else 1
    servers = [scene.server() for _ in range(count)]
    chance, seen = random.Random(29), Counter()
    trials = 24 if scene.full else 6
    for trial in range(trials):
        path, game, players = after_round_one(servers[0], trial)
        correction = ("PUT", f"{path}/rounds/1/boards/1", {"result": "0-1"})
        next_round = ("POST", f"{path}/next-round", {})
        racing = [
            scene.background(attempt, server, *call, chance.random() / 30)
            for server, call in ((servers[0], correction), (servers[-1], next_round))
        ]
        time.sleep(chance.random() / 15)
        victims = chance.choice([servers, servers[:1], servers[-1:]])
        for server in victims:
            server.kill()
        seen["answers lost"] += [call.result() for call in racing].count(None)
        for server in victims:
            server.start()
        # Both are sent again, to the other server, as by an organiser who is not sure.
        again = scene.background(attempt, servers[-1], *correction)
        assert attempt(servers[0], *next_round) in (200, 409)
        assert again.result() == 200
        was_first = check_counted_once(servers[trial % count], path, game, players)
        seen["paired by the new result" if was_first else "by the old"] += 1
    return f"{trials} races: " + ", ".join(f"{n} {what}" for what, n in seen.items())
