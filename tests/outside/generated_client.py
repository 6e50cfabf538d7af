"""Plays each kind through a client that openapi-python-client generated: generated_client.py URL.

The package `plyboard_client` must be on the path; `.ci/run client` generates it.
"""

import io
import random
import sys

from plyboard_client import AuthenticatedClient, Client
from plyboard_client.api.accounts import create_account, get_me, list_leaders
from plyboard_client.api.analysis import analyse_position
from plyboard_client.api.archive import get_stats, import_games, list_games
from plyboard_client.api.lobby import accept_challenge, create_challenge
from plyboard_client.api.playing import create_game, get_game, play_move, resign
from plyboard_client.api.reviewing import get_moves, get_pgn
from plyboard_client.api.server import list_kinds
from plyboard_client.api.tournaments import (
    adjudicate,
    create_tournament,
    get_tournament,
    join_tournament,
    start_tournament,
)
from plyboard_client.models import (
    AccountRequest,
    AdjudicationRequest,
    AnalysisRequest,
    ChallengeRequest,
    ClockRequest,
    CreateRequest,
    EntrantRequest,
    Game,
    MoveRequest,
    Problem,
    TournamentRequest,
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


def meet_as_accounts():
    ada, bob = (
        AuthenticatedClient(
            URL,
            create_account.sync(client=anyone, body=AccountRequest(name=name)).token,
        )
        for name in ("Ada", "Bob")
    )
    clock = ClockRequest(per_move_ms=60_000)
    challenge = create_challenge.sync(
        client=ada,
        body=ChallengeRequest(kind="chess", to="Bob", rated=True, clock=clock),
    )
    rated = accept_challenge.sync(challenge.id, client=bob)
    # A game is rated only once both sides have moved.
    for side, move in (("white", "e4"), ("black", "e5")):
        mover = ada if rated.seats[side].account == "Ada" else bob
        play_move.sync(rated.id, client=mover, body=MoveRequest(move=move))
    resign.sync(rated.id, client=ada)

    plan = TournamentRequest(
        name="Match", format_="round_robin", kind="chess", clock=clock
    )
    id = create_tournament.sync(client=ada, body=plan).id
    for player in (ada, bob):
        join_tournament.sync(id, client=player, body=EntrantRequest())
    game = start_tournament.sync(id, client=ada).pairings[0].game
    adjudicate.sync(
        game, client=ada, body=AdjudicationRequest(result="win", winner="white")
    )
    best = get_tournament.sync(id, client=anyone).standings[0]
    assert (best.name, best.points, best.tiebreaks.wins) == ("Bob", 1, 1), best
    assert round(get_me.sync(client=bob).ratings["chess"].rating) == 1662
    assert list_leaders.sync("chess", client=anyone).accounts[0].name == "Bob"
    assert get_stats.sync(client=anyone, account="Bob").games == 2


kinds = [info.kind for info in list_kinds.sync(client=anyone).kinds]
assert {"tic_tac_toe", "ultimate", "chess"} <= set(kinds), kinds
for kind in kinds:
    play(kind)
import_and_analyse()
meet_as_accounts()
missing = get_game.sync("nonsense", client=anyone)
assert isinstance(missing, Problem) and missing.code == "not_found", missing
