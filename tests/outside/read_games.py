#!/usr/bin/env python3
"""Prints what python-chess reads in a folder's PGN files, for the real_files tests to expect.

Usage: read_games.py FOLDER

Each game is a line with tabs between its file, its number there, its plies, its result and its
final FEN. A game that must be rejected has no plies or result, and the reason in place of the FEN.
"""

import re
import sys
from collections.abc import Iterator
from itertools import takewhile
from pathlib import Path

import chess
import chess.pgn
from chess.pgn import Headers

VARIANTS = {"chess960", *map(str.lower, chess.Board.aliases)}

Row = tuple[int | str, str, str]


class Builder(chess.pgn.GameBuilder[chess.pgn.Game]):
    """Also knows Chess960 where its name has a hyphen or a space."""

    def visit_header(self, tagname: str, tagvalue: str) -> None:
        if tagname == "Variant" and re.search("960|fischer", tagvalue.lower()):
            tagvalue = "Chess960"
        super().visit_header(tagname, tagvalue)


def rejected(reason: str) -> Row:
    return "", "", f"rejected: {reason}"


def row_of(game: chess.pgn.Game) -> Row:
    variant = game.headers.get("Variant", "Standard")
    if variant.lower() not in VARIANTS:
        return rejected("unsupported variant")
    moves = list(game.mainline_moves())
    if not all(moves):
        # The game is stored up to its first null move.
        board = game.board()
        for played in takewhile(bool, moves):
            board.push(played)
        return len(board.move_stack), game.headers["Result"], board.fen()
    if game.errors:
        move = re.findall(r"'(.*?)'", str(game.errors[0]))[0]
        return rejected(f"{move} at ply {len(moves) + 1} is illegal")
    return len(moves), game.headers["Result"], game.end().board().fen()


def rows_of(path: Path) -> Iterator[Row]:
    with path.open(encoding="utf-8-sig", errors="replace") as file:
        while game := chess.pgn.read_game(file, Visitor=Builder):
            bare = {**Headers(), "Result": game.headers["Result"]}
            # It takes a result after a blank line for another game, without tags or moves.
            if game.next() or dict(game.headers) != bare:
                yield row_of(game)


def main() -> None:
    if len(sys.argv) != 2:
        sys.exit(__doc__)
    paths = sorted(Path(sys.argv[1]).glob("*.pgn"))
    if not paths:
        sys.exit(f"There are no PGN files in {sys.argv[1]}.")
    # The rows say what it would complain of.
    chess.pgn.LOGGER.disabled = True
    for path in paths:
        for number, row in enumerate(rows_of(path), 1):
            print(path.name, number, *row, sep="\t")


if __name__ == "__main__":
    main()
