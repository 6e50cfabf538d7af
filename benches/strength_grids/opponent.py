"""OpenSpiel as an opponent and a second referee, for the strength_grids benchmark.

Usage: opponent.py (ultimate | five) SIMULATIONS

Each line of input is "judge" or "play", then a game's moves so far. The answer to "judge" is the
result (x, o or draw) or else the side to move, a colon and the legal moves. The answer to "play"
is the bot's move.
"""

import sys
from typing import Any

import pyspiel  # type: ignore[import-not-found, import-untyped, unused-ignore]

GAMES = {"ultimate": "ultimate_tic_tac_toe", "five": "gomoku(size=9,connect=5)"}
UCT_C = 2
ROLLOUTS = 1
MEMORY_MB = 1000
SEED = 1


def square(across: int, down: int) -> str:
    return f"{'abcdefghi'[across]}{9 - down}"


def actions_by_square(state: Any, ultimate: bool) -> dict[str, list[int]]:
    """In Ultimate, OpenSpiel spends an action of its own on the free choice of a board."""
    moves = {}
    for action in state.legal_actions():
        words = state.action_to_string(action).split()
        if not ultimate:
            moves[square(action % 9, action // 9)] = [action]
        elif words[0] == "Choose":
            for name, rest in actions_by_square(state.child(action), ultimate).items():
                moves[name] = [action, *rest]
        else:
            board = int(words[2].rstrip(":"))
            name = square(board % 3 * 3 + action % 3, board // 3 * 3 + action // 3)
            moves[name] = [action]
    return moves


def judge(state: Any, ultimate: bool) -> str:
    if state.is_terminal():
        return {1: "x", -1: "o", 0: "draw"}[int(state.returns()[0])]
    legal = " ".join(sorted(actions_by_square(state, ultimate)))
    return f"{'xo'[state.current_player()]}: {legal}"


def play(state: Any, ultimate: bool, bot: Any) -> str:
    squares = {tuple(a): name for name, a in actions_by_square(state, ultimate).items()}
    chosen: tuple[int, ...] = ()
    while chosen not in squares:
        chosen = (*chosen, bot.step(state))
        state = state.child(chosen[-1])
    return squares[chosen]


def main() -> None:
    name, simulations = sys.argv[1:]
    ultimate = name == "ultimate"
    game = pyspiel.load_game(GAMES[name])
    bot = pyspiel.MCTSBot(
        game,
        pyspiel.RandomRolloutEvaluator(ROLLOUTS, SEED),
        uct_c=UCT_C,
        max_simulations=int(simulations),
        max_memory_mb=MEMORY_MB,
        solve=True,
        seed=SEED,
        verbose=False,
    )
    state = game.new_initial_state()
    played: list[str] = []
    for line in sys.stdin:
        command, *moves = line.split()
        if moves[: len(played)] != played:
            state, played = game.new_initial_state(), []
        for move in moves[len(played) :]:
            for action in actions_by_square(state, ultimate)[move]:
                state.apply_action(action)
        played = moves
        if command == "play":
            print(play(state, ultimate, bot), flush=True)
        else:
            print(judge(state, ultimate), flush=True)


if __name__ == "__main__":
    main()
