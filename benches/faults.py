"""Runs the fault checks with bounds on their times, and adds those that are only about time.

`benches/run faults` starts this with tests/faults on Python's path.
"""

import sys
import time

from clocks import crowd_of_bots, short_searches_pass_the_queue
from harness.databases import Sqlite
from harness.scene import fault
from runner import main

BOUNDS_S = {
    "a game of four moves": 5,
    "a refusal": 5,
    "a refused import": 30,
    "the first answer to a flood": 5,
    "cutting off slow senders": 30,
    "the exit after SIGTERM": 5,
    "reading another game, p99": 1,
    "a flag after its deadline": 1.5,
    "a move beside locks": 2,
    "a short search beside long ones": 2,
    "recovering from silence": 10,
    "a 503 from a frozen Postgres": 5,
    "six moves crossing between servers": 2,
    "a list beside searches": 0.1,
    "an event beside a pairing": 1,
}


@fault(Sqlite)
def a_short_search_does_not_wait_behind_bots_that_play_people(scene):
    server = scene.server()
    for _ in range(60):
        server.create(seats={"white": {"bot": 8}})
    short_searches_pass_the_queue(server)


@fault(Sqlite)
def a_bot_minds_its_clock(scene):
    server = scene.server()
    # At its usual second a move, the bot would run out on its sixth.
    clock = {"initial_ms": 4000, "increment_ms": 0}
    game = server.create("ultimate", clock=clock, moves=["e5"], seats={"x": {"bot": 8}})
    path, state = f"/v1/games/{game['id']}/moves?wait_ms=40000", game
    for _ in range(7):
        move = {"move": state["legal_moves"][0]}
        state = server.post(path, move, game["tokens"]["o"]).ok()
        assert (state["outcome"], state["turn"]) == (None, "o"), state


@fault(Sqlite)
def a_crowd_of_bots_keeps_its_clocks(scene):
    clock = {"per_move_ms": 2000, "first_move_ms": 2000}
    crowd_of_bots(scene, scene.server(), clock=clock)
    time.sleep(8)
    lost = "SELECT reason, version FROM games WHERE reason IN ('aborted', 'timeout') OR version < 4"
    assert not (found := scene.database.sql(lost).split()), found
    return f"{scene.database.sql('SELECT count(*) FROM events')} moves"


sys.exit(main("benches/faults.py", __doc__, BOUNDS_S))
