"""Imports files, and has python-chess and pgn-extract read the export of every game.

Usage: exports.py URL FOLDER...
"""

import io
import json
import subprocess
import sys
import tempfile
from pathlib import Path
from urllib.request import urlopen

import chess.pgn

# What other programs once misread, and the lines of play that it means.
AWKWARD = """[club-id "7"]
[FEN "rnbqkbnr/pppppppp/8/8/8/8/PPPPPPPP/RNBQKBNR  W KQkq –"]
[Result "1-0"]

1. e4 ; a { and a } in words
e5 {Sad :-{ } 2. Nf3 (2. ♘c3 ♞f6 (2... Z0 3. d4)) (2. d2-d4 N d6 3. Ke3 Ke7) ({No move.}) 1-0
"""
AWKWARD_LINES = [
    "e2e4 e7e5 g1f3",
    "e2e4 e7e5 b1c3 g8f6",
    "e2e4 e7e5 b1c3 0000 d2d4",
    "e2e4 e7e5 d2d4 d7d6",
]


def fetch(url, body=None):
    with urlopen(url, body, timeout=120) as response:
        return response.read().decode()


def lines_of(game):
    """Every line of play, the main one first."""
    lines, stack = [], [(game, [])]
    while stack:
        node, moves = stack.pop()
        while node.variations:
            for other in reversed(node.variations[1:]):
                stack.append((other, [*moves, other.move.uci()]))
            node = node.variations[0]
            moves.append(node.move.uci())
        lines.append(" ".join(moves))
    return lines


def read(text):
    games, source = [], io.StringIO(text)
    while game := chess.pgn.read_game(source):
        assert not game.errors, (game.errors, game.headers)
        games.append(game)
    return games


def through_pgn_extract(text):
    with tempfile.NamedTemporaryFile("w", suffix=".pgn", encoding="utf-8") as file:
        file.write(text)
        file.flush()
        command = ["pgn-extract", "--quiet", "--keepbroken", "-C", file.name]
        done = subprocess.run(command, capture_output=True, check=True)
    return done.stdout.decode(errors="replace"), done.stderr.decode(errors="replace")


def check(url, name, body):
    """Gives each game as python-chess reads its export."""
    ids = [
        game["id"] for game in json.loads(fetch(f"{url}/v1/import", body))["imported"]
    ]
    export = "".join(fetch(f"{url}/v1/games/{id}/pgn") for id in ids)
    extracted, complaints = through_pgn_extract(export)
    games, others = read(export), read(extracted)
    assert len(games) == len(others) == len(ids), (name, complaints)
    for id, game, other in zip(ids, games, others):
        ours = json.loads(fetch(f"{url}/v1/games/{id}/moves"))["moves"]
        board = game.board()
        theirs = [board.san_and_push(move) for move in game.mainline_moves()]
        assert theirs == [move["notation"] for move in ours], (name, id)
        assert lines_of(game) == lines_of(other), (name, id, complaints)
    return games


def check_variations_as_they_came(name, body, exported):
    """Where python-chess can read the file itself, the export has the same lines."""
    source, came = io.StringIO(body.decode(errors="replace")), []
    while game := chess.pgn.read_game(source):
        came.append(game)
    if len(came) != len(exported):
        return 0
    compared = 0
    for game, ours in zip(came, exported):
        if not game.errors and len(lines := lines_of(game)) > 1:
            assert lines == lines_of(ours), name
            compared += len(lines) - 1
    return compared


def main():
    if len(sys.argv) < 3:
        sys.exit(__doc__)
    url, folders = sys.argv[1], sys.argv[2:]
    chess.pgn.LOGGER.disabled = True
    [awkward] = check(url, "the awkward game", AWKWARD.encode())
    assert lines_of(awkward) == AWKWARD_LINES, lines_of(awkward)
    assert awkward.next().comments == ["a ( and a ) in words"]
    files = [file for folder in folders for file in sorted(Path(folder).glob("*.pgn"))]
    games = variations = 0
    for file in files:
        exported = check(url, file.name, file.read_bytes())
        games += len(exported)
        variations += check_variations_as_they_came(
            file.name, file.read_bytes(), exported
        )
    assert variations > 0
    print(
        f"Both read {games} games of {len(files)} files alike; {variations} variations are as they came"
    )


if __name__ == "__main__":
    main()
