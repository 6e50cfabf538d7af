"""Tournaments under crashes, callers who hang up, and entrants who vanish."""

import random
import time
from collections import Counter

from accounts import sign_up
from harness.client import Reply, events, whole_post
from harness.databases import Postgres, Sqlite
from harness.scene import eventually, fault
from harness.server import ADMIN_KEY
from spectators import enter, first, tournament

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
    state = server.get(path).ok()
    pairings, rounds = state["pairings"], state["round"]
    assert rounds == state["rounds"], state["reason"]
    seated = Counter(
        (pairing["round"], number)
        for pairing in pairings
        for number in pairing["seats"].values()
    )
    assert len(seated) == seated.total() == rounds * ENTRANTS
    games = server.get(f"/v1/games?tournament={state['id']}&limit=200").ok()["games"]
    assert len(games) == len(pairings)
    assert {game["id"]: game["outcome"] for game in games} == {
        pairing["game"]: pairing["outcome"] for pairing in pairings
    }
    assert all(
        game["outcome"]["reason"] not in ("forfeit", "timeout", "aborted")
        for game in games
    )
    assert sum(standing["points"] for standing in state["standings"]) == len(games)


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


@fault(Sqlite, Postgres)
def a_caller_who_hangs_up_and_asks_again_gets_one_round(scene):
    server = scene.server()
    path = tournament(server, format="swiss", rounds=9, manual_rounds=True)
    enter(server, path, 500 if scene.is_benchmark else 100)
    state = server.post(f"{path}/start", {}, ADMIN_KEY).ok()
    ask = whole_post(f"{path}/next-round", {}, Authorization=f"Bearer {ADMIN_KEY}")
    public = events(server.open("GET", "/v1/events"))
    tries = Counter()

    def impatiently(round_):
        tries[round_] += 1
        with server.connect() as connection:
            connection.sendall(ask)
            time.sleep(0.03)
        with scene.stopwatch.timing("an event beside a pairing"):
            game = server.create()["id"]
            first(public, lambda event: (event["game"] or {}).get("id") == game)
        latest = server.get(path).ok()
        return latest["round"] >= round_ and latest

    # When one side always wins, whole score groups cannot meet, which is the slowest case.
    for round_ in range(2, 5):
        for pairing in state["pairings"]:
            if not pairing["result"]:
                board = f"{path}/rounds/{pairing['round']}/boards/{pairing['board']}"
                Reply.of(server.open("PUT", board, {"result": "1-0"}, ADMIN_KEY)).ok()
        state = eventually("the round", lambda round_=round_: impatiently(round_))
        assert state["round"] == round_
    return f"up to {max(tries.values())} tries for a round"


@fault(Sqlite, Postgres)
def a_match_whose_games_overlap_ends_when_an_entrant_leaves(scene):
    server = scene.server()
    ada, bob, eve = (sign_up(server, name) for name in ("ada", "bob", "eve"))

    def match(*tokens):
        path = tournament(server, format="round_robin", cycles=2000, games_at_once=8)
        for token in tokens:
            server.post(f"{path}/join", {}, token).ok()
        return path, server.post(f"{path}/start", {}, ADMIN_KEY).ok()

    def ended(path):
        eventually("the end", lambda: server.get(path).ok()["finished_at"])
        state = server.get(path).ok()
        assert [one["withdrawn"] for one in state["standings"]] == [False, True], state
        return Counter(pairing["outcome"]["reason"] for pairing in state["pairings"])

    path, _ = match(ada, bob)
    assert server.open("DELETE", "/v1/accounts/bob", token=bob).status == 204
    assert ended(path) == {"resignation": 8}

    # The games in play of one who withdraws go on.
    path, started = match(ada, eve)
    server.post(f"{path}/withdraw", {}, eve).ok()
    for pairing in started["pairings"]:
        server.post(f"/v1/games/{pairing['game']}/resign", {}, eve).ok()
    assert ended(path) == {"resignation": 8}
