"""Plays each kind through a client that openapi-python-client generated: generated_client.py URL.

The package `plyboard_client` must be on the path; `.ci/run client` generates it.
"""

import io
import random
import sys

from plyboard_client import AuthenticatedClient, Client
from plyboard_client.api.analysis import analyse_position
from plyboard_client.api.archive import import_games, list_games
from plyboard_client.api.playing import create_game, get_game, play_move
from plyboard_client.api.reviewing import get_moves, get_pgn
from plyboard_client.api.server import list_kinds
from plyboard_client.models import (
    AnalysisRequest,
    CreateRequest,
    Game,
    MoveRequest,
    Problem,
)
from plyboard_client.types import File

URL = sys.argv[1]
anyone = Client(URL, raise_on_unexpected_status=True)


def play(kind):
    chance = random.Random(1)
    game = create_game.sync(client=anyone, body=CreateRequest(kind=kind))
    seats = {
        side: AuthenticatedClient(URL, token)
        for side, token in game.tokens.to_dict().items()
    }

    refusal = play_move.sync(
        game.id, client=seats[game.turn], body=MoveRequest(move="?")
    )
    assert isinstance(refusal, Problem), refusal
    assert (refusal.status, refusal.code) == (422, "unreadable_move"), refusal
    assert refusal.legal_moves == game.legal_moves

    played = []
    while game.status == "active":
        played.append(chance.choice(game.legal_moves))
        game = play_move.sync(
            game.id,
            client=seats[game.turn],
            body=MoveRequest(move=played[-1]),
            expected_version=game.version,
            idempotency_key=f"ply-{game.ply}",
        )
        assert isinstance(game, Game), game
    assert game.turn is None and game.outcome.result in ("win", "draw"), game
    assert get_game.sync(game.id, client=anyone) == game
    assert [
        move.move for move in get_moves.sync(game.id, client=anyone).moves
    ] == played
    assert list_games.sync(client=anyone, kind=kind).games[0].id == game.id
    print(f"{kind}: {game.outcome.reason} after {game.ply} plies")


def import_and_analyse():
    report = import_games.sync(
        client=anyone, body=File(io.BytesIO(b"1. f3 e5 2. g4 Qh4# 0-1"))
    )
    assert "Qh4# 0-1" in get_pgn.sync(report.imported[0].id, client=anyone)
    position = AnalysisRequest(kind="tic_tac_toe", moves=["a1", "b1", "a2", "b2"])
    assert analyse_position.sync(client=anyone, body=position).best_move == "a3"


kinds = [info.kind for info in list_kinds.sync(client=anyone).kinds]
assert {"tic_tac_toe", "ultimate", "chess"} <= set(kinds), kinds
for kind in kinds:
    play(kind)
import_and_analyse()
missing = get_game.sync("nonsense", client=anyone)
assert isinstance(missing, Problem) and missing.code == "not_found", missing
