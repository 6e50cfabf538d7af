"""Plays whole games with unmodified berserk, through its bot and board clients.

It runs the server in PLYBOARD_BIN itself, because it restarts it.
"""

import os
import subprocess
import tempfile
import threading

import berserk
import chess
import requests

PROMOTION = "4k3/P7/8/8/8/8/8/R3K3 w Q - 0 1"
CASTLING_960 = "k7/p7/8/8/8/8/8/RK5R w HA - 0 1"


def serve(folder, address):
    process = subprocess.Popen(
        [os.environ["PLYBOARD_BIN"], "--listen", address, "--log", "warn"],
        cwd=folder,
        env={},
        stdout=subprocess.PIPE,
        text=True,
    )
    return process, process.stdout.readline().split()[-1]


class Player:
    def __init__(self, url, name, is_bot):
        made = requests.post(f"{url}/v1/accounts", json={"name": name}, timeout=30)
        self.name = name
        self.client = berserk.Client(
            berserk.TokenSession(made.json()["token"]), base_url=url
        )
        if is_bot:
            self.client.account.upgrade_to_bot()
        self.api = self.client.bots if is_bot else self.client.board
        self.events = self.api.stream_incoming_events()

    def hears(self, kind):
        return next(event for event in self.events if event["type"] == kind)


class Table:
    """A game with `white` and `black`, as black's stream tells it."""

    def __init__(self, white, black, **terms):
        self.players = [black, white]
        self.id = white.client.challenges.create(
            black.name, color="white", **{"rated": False, **terms}
        )["id"]
        assert black.hears("challenge")["challenge"]["id"] == self.id
        black.client.challenges.accept(self.id)
        assert black.hears("gameStart")["game"]["gameId"] == self.id
        self.watch()

    def watch(self):
        self.states = self.players[0].api.stream_game_state(self.id)
        self.full = next(self.states)
        self.state = self.full["state"]

    def board(self):
        fen = self.full["initialFen"].replace("startpos", chess.STARTING_FEN)
        board = chess.Board(fen, chess960=self.full["variant"]["name"] == "Chess960")
        for move in self.state["moves"].split():
            board.push_uci(move)
        return board

    def hear(self):
        self.state = next(self.states)
        return self.state

    def play(self, moves):
        for san in moves.split():
            board = self.board()
            move = board.push_san(san)
            self.players[not board.turn].api.make_move(self.id, move.uci())
            self.hear()
            assert self.board().fen() == board.fen(), self.state

    def greet(self):
        black, white = self.players
        white.api.post_message(self.id, "Nobody reads this", spectator=True)
        said = [(white, "Good luck"), (black, "Danke schön")]
        for player, text in said:
            player.api.post_message(self.id, text)
            line = {"room": "player", "username": player.name, "text": text}
            assert next(self.states) == {"type": "chatLine", **line}
        chat = white.client.board.get_game_chat(self.id)
        assert chat == [{"user": by.name, "text": text} for by, text in said], chat

    def ends(self, status, winner=None):
        *_, last = self.state, *self.states
        assert (last["status"], last.get("winner")) == (status, winner), last


def play_each_sort(white, black):
    board = white.client.board, black.client.board
    table = Table(white, black, rated=True, clock_limit=300, clock_increment=2)
    table.greet()
    table.play("e4 e5 Nf3 Nc6 Bc4 Bc5 O-O h6 Nxe5 a6 Qh5 a5 Qxf7#")
    table.ends("mate", "white")
    for _ in range(35):  # Past the limit, which must not stop a bot.
        black.api.post_message(table.id, "Good game")
    game = white.client.games.export(table.id)
    assert game["moves"].endswith("Qxf7#") and len(game["clocks"]) == 13, game
    assert "7. Qxf7#" in white.client.games.export(table.id, as_pgn=True)
    bare = white.client.games.export(table.id, as_pgn=True, tags=False, clocks=False)
    assert bare.startswith("1. e4 e5 2. Nf3"), bare

    table = Table(white, black, variant="fromPosition", position=PROMOTION)
    table.play("O-O-O Kf7 a8=N")
    board[0].offer_takeback(table.id)
    assert table.hear()["wtakeback"]
    board[1].accept_takeback(table.id)
    assert len(table.hear()["moves"].split()) == 2
    table.play("a8=Q")
    black.api.resign_game(table.id)
    table.ends("resign", "white")

    table = Table(white, black, variant="chess960", position=CASTLING_960, days=2)
    table.play("Kc2 Kb7")
    board[1].offer_draw(table.id)
    board[0].decline_draw(table.id)
    assert table.hear()["bdraw"] and "bdraw" not in table.hear()
    board[0].offer_draw(table.id)
    board[1].accept_draw(table.id)
    table.ends("draw")

    table = Table(white, black, variant="chess960", position=CASTLING_960)
    table.play("O-O")
    assert table.state["moves"] == "b1h1"
    black.api.abort_game(table.id)
    table.ends("aborted")

    table = Table(white, black, clock_limit=1, clock_increment=0)
    table.play("d4 d5")
    table.ends("outoftime", "black")


def play_the_server(player):
    game = player.client.challenges.create_ai(
        level=1, variant="chess960", color="white"
    )
    states = player.api.stream_game_state(game["id"])
    full = next(states)
    assert full["black"] == {"aiLevel": 1}, full
    state = full["state"]
    while state["status"] == "started":
        board = chess.Board(full["initialFen"], chess960=True)
        for move in state["moves"].split():
            board.push_uci(move)
        if board.turn:
            player.api.make_move(game["id"], next(iter(board.legal_moves)).uci())
        state = next(states)
    assert state["status"] in ("mate", "draw", "stalemate"), state


def main():
    with tempfile.TemporaryDirectory() as folder:
        process, url = serve(folder, "127.0.0.1:0")
        try:
            bot, rival = Player(url, "Bot", True), Player(url, "Rival", True)
            ada, bob = Player(url, "Ada", False), Player(url, "Bob", False)
            assert bot.client.account.get()["title"] == "BOT"
            play_each_sort(bot, rival)
            play_each_sort(ada, bob)
            play_the_server(bot)

            games = list(bob.client.games.export_by_player("ada", max=3))
            assert [game["status"] for game in games] == [
                "outoftime",
                "draw",
                "resign",
            ], games
            assert (
                len(
                    list(
                        bob.client.games.export_by_player(
                            "ada", as_pgn=True, vs="bob", rated=True
                        )
                    )
                )
                == 1
            )
            assert (
                len(
                    list(
                        bob.client.games.export_multi(
                            *(game["id"] for game in games), as_pgn=True
                        )
                    )
                )
                == 3
            )

            seeker = threading.Thread(target=ada.client.board.seek, args=(10, 0))
            seeker.start()
            bob.client.board.seek(10, 0, rating_range=(1000, 2000))
            seeker.join()
            assert bob.hears("gameStart")["game"]["speed"] == "rapid"

            table = Table(ada, rival, clock_limit=60, clock_increment=0)
            table.play("f3 e5")
            process.kill()
            process.wait()
            process, _ = serve(folder, url.removeprefix("http://"))
            rival.events = rival.api.stream_incoming_events()
            assert rival.hears("gameStart")["game"]["id"] == table.id
            table.watch()
            table.play("g4 Qh4#")
            table.ends("mate", "black")
        finally:
            process.kill()
            process.wait()
    print("berserk played every game.")


main()
