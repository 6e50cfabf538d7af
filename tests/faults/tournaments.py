"""Crashes under tournaments."""

import random
import time
from collections import Counter

from harness.databases import Postgres, Sqlite
from harness.scene import eventually, fault
from harness.server import ADMIN_KEY

ENTRANTS = 12


def begin(server, **plan):
    plan |= {"name": "Crash", "kind": "ultimate", "clock": {"per_move_ms": 60_000}}
    path = (
        f"/v1/tournaments/{server.post('/v1/tournaments', plan, ADMIN_KEY).ok()['id']}"
    )
    for _ in range(ENTRANTS):
        server.post(f"{path}/join", {"bot": 1}, ADMIN_KEY).ok()
    server.post(f"{path}/start", {}, ADMIN_KEY).ok()
    return path


def check_whole(server, path):
    tournament = server.get(path).ok()
    pairings, rounds = tournament["pairings"], tournament["round"]
    assert rounds == tournament["rounds"], tournament["reason"]
    seated = Counter(
        (pairing["round"], number)
        for pairing in pairings
        for number in pairing["seats"].values()
    )
    assert len(seated) == seated.total() == rounds * ENTRANTS
    games = server.get(f"/v1/games?tournament={tournament['id']}&limit=200").ok()[
        "games"
    ]
    assert len(games) == len(pairings)
    assert {game["id"]: game["outcome"] for game in games} == {
        pairing["game"]: pairing["outcome"] for pairing in pairings
    }
    assert all(
        game["outcome"]["reason"] not in ("forfeit", "timeout", "aborted")
        for game in games
    )
    assert sum(standing["points"] for standing in tournament["standings"]) == len(games)


@fault(Sqlite, Postgres)
def kill_9_pairs_no_round_twice_and_counts_each_game_once(scene):
    servers = [
        scene.server() for _ in range(2 if isinstance(scene.database, Postgres) else 1)
    ]
    paths = [
        begin(servers[0], format="swiss", rounds=6, round_gap_ms=300),
        begin(
            servers[-1],
            format="round_robin",
            cycles=2 if scene.full else 1,
            games_at_once=4,
        ),
    ]
    chance, stages = random.Random(3), Counter()

    def states():
        return [servers[0].get(path).ok() for path in paths]

    def progress():
        return sum(state["version"] for state in states())

    while running := [state for state in states() if state["status"] == "running"]:
        stages["between rounds" if running[0]["next_round_at"] else "during one"] += 1
        victims = chance.choice([servers, servers[:1], servers[-1:]])
        for server in victims:
            server.kill()
        for server in victims:
            server.start()
        goal = progress() + chance.randint(2, 8)
        eventually(
            "more results",
            lambda goal=goal: (
                progress() >= goal or all(state["finished_at"] for state in states())
            ),
        )
        time.sleep(chance.random() / 50)
    for path in paths:
        check_whole(servers[-1], path)
    assert stages.total() >= 3, stages
    return "kills: " + ", ".join(f"{count} {stage}" for stage, count in stages.items())
