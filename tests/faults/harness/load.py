"""Players who remember every answer, and the audit of a database against their memory."""

import json
import random
import threading
import time

from .client import NO_ANSWER

GAMES = (
    {"kind": "tic_tac_toe"},
    {"kind": "tic_tac_toe", "options": {"size": 7, "win_length": 4}},
    {"kind": "ultimate"},
    {"kind": "chess"},
    {"kind": "chess", "clock": {"initial_ms": 3_600_000, "increment_ms": 1000}},
)
MOST_GAMES_EACH = 2000
MOST_PLIES = 40
BY_THE_CLOCK = ("timeout", "timeout_vs_insufficient_material", "aborted")

HALF_WRITTEN = """
    SELECT id FROM games g
    WHERE version <> (SELECT count(*) FROM events e WHERE e.game_key = g.game_key)
       OR version < (SELECT max(version) FROM events e WHERE e.game_key = g.game_key)
       OR NOT EXISTS (SELECT 1 FROM setups s WHERE s.game_key = g.game_key)
    UNION ALL SELECT 'stray event' FROM events WHERE game_key NOT IN (SELECT game_key FROM games)
    UNION ALL SELECT 'stray setup' FROM setups WHERE game_key NOT IN (SELECT game_key FROM games)
"""


class Stopped(Exception):
    pass


class Load:
    """Each player plays seeded random games, and repeats a request that got a 503 or no answer."""

    def __init__(self, server, players, games=GAMES, think_s=0):
        self.games, self.think_s = games, think_s
        self.server = server
        self.answered = {}
        self.refusals = set()
        self.retries = 0
        self.failures = []
        self.finishing = self.abandoned = False
        self.threads = [
            threading.Thread(target=self.player, args=(n,)) for n in range(players)
        ]

    def __enter__(self):
        for thread in self.threads:
            thread.start()
        return self

    def __exit__(self, *_):
        self.abandoned = True
        self.finish()

    def moves(self):
        if self.failures:
            raise self.failures[0]
        return sum(map(len, list(self.answered.values())))

    def player(self, seed):
        chance = random.Random(seed)
        try:
            for _ in range(MOST_GAMES_EACH):
                if not self.finishing:
                    self.play_game(chance)
        except Stopped:
            pass
        except Exception as failure:  # noqa: BLE001
            self.failures.append(failure)

    def play_game(self, chance):
        game = self.insist("/v1/games", chance.choice(self.games))
        tokens, path = game["tokens"], f"/v1/games/{game['id']}/moves"
        moves = self.answered[game["id"]] = []
        while game["turn"] and len(moves) < MOST_PLIES and not self.finishing:
            time.sleep(self.think_s)
            move = chance.choice(game["legal_moves"])
            game = self.insist(
                path, {"move": move}, tokens[game["turn"]], f"ply-{len(moves)}"
            )
            moves.append(move)
            assert (game["ply"], game["last_move"]["move"]) == (len(moves), move), (
                moves,
                game,
            )

    def insist(self, *request):
        while not self.abandoned:
            try:
                reply = self.server.post(*request)
                if reply.status != 503:
                    return reply.ok()
                self.refusals.add(reply.unavailable())
            except NO_ANSWER:
                pass
            self.retries += 1
            time.sleep(0.05)
        raise Stopped

    def finish(self):
        self.finishing = True
        for thread in self.threads:
            thread.join()

    def audit(self, database):
        """Ends the load, and checks what is stored through a server that has nothing in memory."""
        self.finish()
        moves = self.moves()
        self.server.kill()
        self.server.start()
        assert_nothing_half_written(database)
        export = self.server.get("/v1/export")
        assert export.status == 200, export
        stored = {
            game["id"]: game for game in map(json.loads, export.body.splitlines())
        }
        assert len(stored) == int(database.sql("SELECT count(*) FROM games"))
        assert self.answered.keys() <= stored.keys(), "a game that was answered is gone"
        for game in stored.values():
            played = [move["move"] for move in game["moves"]]
            # A game whose creation was never answered may be there, unplayed.
            assert played == self.answered.get(game["id"], []), game["id"]
            self.replay(game, played)
        return f"{moves} moves in {len(stored)} games kept, {self.retries} retries"

    def replay(self, game, played):
        request = {"kind": game["kind"], "options": game["options"], "moves": played}
        view = self.server.post("/v1/positions", request).ok()
        if game["outcome"] and game["outcome"]["reason"] in BY_THE_CLOCK:
            # The endings here that moves alone do not show.
            assert view["outcome"] is None, game["id"]
            view["outcome"] = game["outcome"]
        for stored in (game, self.server.get(f"/v1/games/{game['id']}").ok()):
            for field in ("ply", "position", "outcome"):
                assert stored[field] == view[field], (game["id"], field)


def assert_nothing_half_written(database):
    found = database.sql(HALF_WRITTEN)
    assert not found, f"half written: {found}"
