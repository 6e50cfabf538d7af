"""Plays seeded random games against a running server and compares them with python-chess.

Usage: python_chess.py URL
"""

import http.client
import io
import json
import random
import sys
from collections import Counter
from typing import Any
from urllib.parse import urlsplit

import chess
import chess.pgn

GAMES = 20
Json = dict[str, Any]

ENDINGS = {
    chess.Termination.CHECKMATE: "checkmate",
    chess.Termination.STALEMATE: "stalemate",
    chess.Termination.INSUFFICIENT_MATERIAL: "insufficient_material",
    chess.Termination.SEVENTYFIVE_MOVES: "seventy_five_moves",
    chess.Termination.FIVEFOLD_REPETITION: "fivefold_repetition",
}
AWKWARD_NAME = 'Zoë "the rook" O\'Neil \\ {1-0}'
ANNOTATED = """[Event "Annotated"]

{Before the game.} 1. e4 $1 {[%clk 0:04:58] Best by test.} e5?!
(1... c5 {Sharper.} 2. Nf3 (2. c3 d5) d6) 2. Nf3 ; a } in a line comment
1-0
"""


class Server:
    def __init__(self, url: str) -> None:
        self.connection = http.client.HTTPConnection(urlsplit(url).netloc, timeout=60)

    def text(self, path: str, body: str | None = None, token: str = "") -> str:
        method, payload = ("GET", None) if body is None else ("POST", body.encode())
        headers = {"Authorization": f"Bearer {token}"} if token else {}
        self.connection.request(method, path, payload, headers)
        response = self.connection.getresponse()
        text = response.read().decode()
        if response.status >= 300:
            sys.exit(f"{method} {path} {body}: {response.status} {text}")
        return text

    def post(self, path: str, body: Json, token: str = "") -> Json:
        answer: Json = json.loads(self.text(path, json.dumps(body), token))
        return answer


def agree(what: str, ours: object, theirs: object, board: chess.Board) -> None:
    if ours != theirs:
        moves = " ".join(move.uci() for move in board.move_stack)
        sys.exit(
            f"{what}: the server has {ours!r}, python-chess {theirs!r}\n"
            f"from {board.root().fen()} after {moves}"
        )


def ending(board: chess.Board) -> Json | None:
    outcome = board.outcome()
    if outcome is None:
        return None
    winner = None if outcome.winner is None else chess.COLOR_NAMES[outcome.winner]
    # Where both apply, python-chess names the material first and the server the stalemate.
    reason = "stalemate" if board.is_stalemate() else ENDINGS[outcome.termination]
    return {"result": "win" if winner else "draw", "winner": winner, "reason": reason}


def claimable_draw(board: chess.Board) -> str | None:
    if board.is_repetition(3):
        return "threefold_repetition"
    return "fifty_moves" if board.is_fifty_moves() else None


def compare(game: Json, board: chess.Board) -> None:
    outcome = ending(board)
    legal = [] if outcome else sorted(move.uci() for move in board.legal_moves)
    claim = None if outcome else claimable_draw(board)
    agree("FEN", game["position"], board.fen(), board)
    agree("ending", game["outcome"], outcome, board)
    agree("legal moves", sorted(game["legal_moves"]), legal, board)
    agree("check", game["details"]["check"], board.is_check(), board)
    agree("claim", game["details"]["claimable_draw"], claim, board)


def stalemates(board: chess.Board, move: chess.Move) -> bool:
    after = board.copy(stack=False)
    after.push(move)
    return after.is_stalemate()


def choose(board: chess.Board, rng: random.Random, repeats: bool) -> chess.Move:
    """Favours what uniform play seldom reaches: castling, en passant, stalemate, repetition."""
    moves = list(board.legal_moves)
    favoured = [m for m in moves if board.is_castling(m) or board.is_en_passant(m)]
    if not favoured and board.has_castling_rights(board.turn):
        castlers = board.kings | board.rooks
        favoured = [m for m in moves if not castlers & chess.BB_SQUARES[m.from_square]]
    if board.occupied.bit_count() <= 6:
        favoured = [m for m in moves if stalemates(board, m)]
    if repeats and board.ply() > 30:
        last = board.move_stack[-2]
        favoured = [
            m for m in moves if m == chess.Move(last.to_square, last.from_square)
        ]
    return rng.choice(favoured if favoured and rng.random() < 0.9 else moves)


def play(server: Server, seed: int, seen: Counter[str]) -> tuple[str, chess.Board]:
    rng = random.Random(seed)
    chess960 = seed % 2 == 1
    board = (
        chess.Board.from_chess960_pos(rng.randrange(960)) if chess960 else chess.Board()
    )
    game = server.post(
        "/v1/games",
        {
            "kind": "chess",
            "options": {"chess960": chess960},
            "position": board.shredder_fen() if chess960 else None,
            "seats": {"white": {"name": AWKWARD_NAME}},
            "clock": {"initial_ms": 3_600_000, "increment_ms": 1000}
            if seed % 3
            else None,
        },
    )
    tokens = game["tokens"]
    compare(game, board)
    while game["status"] == "active":
        move = choose(board, rng, repeats=seed % 5 == 0)
        seen["castlings"] += board.is_castling(move)
        seen["en passant captures"] += board.is_en_passant(move)
        seen["promotions"] += move.promotion is not None
        san = board.san(move)
        typed = rng.choice([san, move.uci(), board.lan(move)])
        path = f"/v1/games/{game['id']}/moves"
        game = server.post(path, {"move": typed}, tokens[game["turn"]])
        board.push(move)
        agree("SAN", game["last_move"]["notation"], san, board)
        agree("UCI", game["last_move"]["move"], move.uci(), board)
        compare(game, board)
    seen["plies"] += board.ply()
    seen[game["outcome"]["reason"]] += 1
    return game["id"], board


def read_export(server: Server, ids: list[str]) -> list[chess.pgn.Game]:
    export = io.StringIO(server.text(f"/v1/export?format=pgn&ids={','.join(ids)}"))
    records = []
    while record := chess.pgn.read_game(export):
        agree("PGN errors", record.errors, [], record.board())
        records.append(record)
    agree("exported games", len(records), len(ids), chess.Board())
    return records


def check_played_export(server: Server, boards: dict[str, chess.Board]) -> None:
    for record, board in zip(read_export(server, list(boards)), boards.values()):
        end = record.end()
        timed = record.headers.get("TimeControl", "-") != "-"
        agree("PGN moves", end.board().move_stack, board.move_stack, board)
        agree("PGN position", end.board().fen(), board.fen(), board)
        agree("PGN result", record.headers["Result"], board.result(), board)
        agree("PGN clock", end.clock() is not None, timed, board)


def check_annotated_export(server: Server) -> None:
    report = json.loads(server.text("/v1/import", ANNOTATED))
    [record] = read_export(server, [report["imported"][0]["id"]])
    first, reply, _ = record.mainline()
    found = (
        "{ Before the game. } 1. e4" in str(record),
        first.clock(),
        first.nags,
        reply.nags,
        len(first.variations),
    )
    agree("annotations", found, (True, 298, {1}, {6}, 2), record.board())


def main() -> None:
    if len(sys.argv) != 2:
        sys.exit(__doc__)
    server = Server(sys.argv[1])
    seen: Counter[str] = Counter()
    boards = dict(play(server, seed, seen) for seed in range(GAMES))
    check_played_export(server, boards)
    check_annotated_export(server)
    wanted = ["castlings", "en passant captures", "promotions", *ENDINGS.values()]
    if missed := [name for name in wanted if not seen[name]]:
        sys.exit(f"The games never reached: {', '.join(missed)}")
    counts = ", ".join(f"{count} {name}" for name, count in seen.most_common())
    print(f"{GAMES} games agree with python-chess {chess.__version__}: {counts}")


if __name__ == "__main__":
    main()
