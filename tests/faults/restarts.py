"""A restart costs no client any time, also one that needs a moment to connect again."""

import json
import time

from accounts import sign_up, start_bot
from clocks import instant, running
from harness.databases import Postgres, Sqlite
from harness.scene import eventually, fault
from harness.server import ADMIN_KEY

GRACE_S = 3
THINKER = """
import json, sys, time
for line in sys.stdin:
    time.sleep(1)
    print(json.loads(line)["legal_moves"][0])
"""


@fault(Sqlite, Postgres)
def a_move_just_after_a_restart_does_not_start_the_clock_of_an_absent_opponent(scene):
    server = scene.server()
    for stop in (server.kill, server.terminate):
        game = running(server, 60_000)
        stop()
        server.process.wait()
        began = time.time()
        server.start()
        after = server.move(game, "x", "a2").ok()
        assert instant(after["clock"]["deadline"]) > began + GRACE_S + 60, after


@fault(Postgres)
def the_clients_of_one_stopped_server_get_time_to_reach_another(scene):
    server, other = scene.server(), scene.server()
    game = running(server, 60_000)
    server.kill()
    path = f"/v1/games/{game['id']}"
    eventually("time to be given back", lambda: other.get(path).ok()["version"] > 2)
    deadlines = [
        instant(at["clock"]["deadline"]) for at in (game, other.get(path).ok())
    ]
    assert deadlines[1] >= deadlines[0] + GRACE_S, deadlines


@fault(Sqlite, Postgres)
def a_class_of_bots_loses_no_game_to_a_restart(scene):
    server, player = scene.server(), scene.folder / "thinker.py"
    player.write_text(THINKER)
    # Only a quiet machine can keep a clock of 2 s with programs that think for 1 s.
    bots, per_move_ms = (60, 2000) if scene.is_benchmark else (4, 10_000)
    clock = {"per_move_ms": per_move_ms, "first_move_ms": 30_000}
    plan = {
        "name": "Class",
        "format": "round_robin",
        "kind": "ultimate",
        "clock": clock,
    }
    event = server.post("/v1/tournaments", plan, ADMIN_KEY).ok()["id"]
    processes = []
    for number in range(bots):
        token = sign_up(server, f"pupil{number}")
        server.post(f"/v1/tournaments/{event}/join", {}, token).ok()
        processes.append(start_bot(scene, server, token, player=player))
    server.post(f"/v1/tournaments/{event}/start", {}, ADMIN_KEY).ok()

    def games():
        listed = server.get(f"/v1/games?tournament={event}").ok()["games"]
        assert len(listed) == bots // 2 and not any(
            game["outcome"] for game in listed
        ), json.dumps(listed)[:2000]
        return [game["ply"] for game in listed]

    eventually("the clocks to run", lambda: min(games()) >= 2)
    server.kill()
    time.sleep(2.2)
    server.start()
    goal = max(games()) + 3
    eventually("three more moves in each game", lambda: min(games()) >= goal)
    for process in processes:
        process.kill()
        assert "failure" not in (said := process.stderr.read()), said
    return f"{bots // 2} games"
