"""Checks position search and the explorer against a replay in python-chess.

positions.py URL FOLDER...: every PGN file in the folders is imported, and the export is replayed.
"""

import collections
import io
import pathlib
import random
import sys

import chess.pgn
import requests

URL = sys.argv[1]
SAMPLE = 600
RESULTS = {"1-0": "white", "0-1": "black", "1/2-1/2": "draws"}
session = requests.Session()


def get(path, **params):
    response = session.get(f"{URL}/v1/{path}", params=params, timeout=120)
    response.raise_for_status()
    return response


def replay():
    """By position, each game's id with its ply, next move and result on first reaching it."""
    visits, special = collections.defaultdict(dict), set()
    export = io.StringIO(get("export", format="pgn").text)
    while game := chess.pgn.read_game(export):
        board, tags = game.board(), game.headers
        for ply, move in enumerate([*game.mainline_moves(), None]):
            position, game_id = board.epd(), tags["PlyboardId"]
            if game_id in visits[position] or board.has_legal_en_passant():
                special.add(position)
            visit = (ply, move and board.san(move), RESULTS.get(tags["Result"]))
            visits[position].setdefault(game_id, visit)
            if move:
                board.push(move)
    return visits, special


def counts(found):
    return {"games": found["games"], "draws": found["draws"], **found["wins"]}


def expected_counts(results):
    tally = {name: results.count(name) for name in RESULTS.values()}
    return {"games": len(results), **tally}


def check(position, games):
    query, listed, cursor = {"kind": "chess", "position": position}, {}, None
    while cursor or not listed:
        page = get("games", **query, limit=200, cursor=cursor).json()
        assert page["games"] and page["indexing"] == 0, position
        listed |= {game["id"]: game["matched_ply"] for game in page["games"]}
        cursor = page["next_cursor"]
    assert listed == {game: ply for game, (ply, _, _) in games.items()}, position

    found = get("explorer", **query).json()
    decided = [(move, result) for _, move, result in games.values() if result]
    assert counts(found) == expected_counts([result for _, result in decided]), position
    assert {move["notation"]: counts(move) for move in found["moves"]} == {
        move: expected_counts([result for other, result in decided if other == move])
        for move, _ in decided
        if move
    }, position


def main():
    for folder in sys.argv[2:]:
        for file in sorted(pathlib.Path(folder).glob("*.pgn")):
            session.post(f"{URL}/v1/import", data=file.read_bytes(), timeout=120)
    visits, special = replay()
    chance = random.Random(1)
    shared = [position for position, games in visits.items() if len(games) > 1]
    groups = (shared, sorted(special), list(visits))
    chosen = [chance.sample(group, min(SAMPLE, len(group))) for group in groups]
    assert chosen[0] and chosen[2], "the files have too few games"
    for position in {position for group in chosen for position in group}:
        check(position, visits[position])
    print(
        "{} shared, {} repeated or with en passant, and {} any positions agree".format(
            *map(len, chosen)
        )
    )


main()
