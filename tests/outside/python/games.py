"""Playing, offers, messages and pictures."""

import random
import struct

from calls import Caller, admin, anyone, new_game
from plyboard_client.api.archive import list_games
from plyboard_client.api.messages import (
    list_messages,
    mute_game,
    remove_message,
    send_message,
    unmute_game,
)
from plyboard_client.api.offers import (
    accept_draw,
    accept_takeback,
    claim_draw,
    decline_draw,
    decline_takeback,
    offer_draw,
    offer_takeback,
)
from plyboard_client.api.playing import (
    abort,
    follow_game,
    get_game,
    give_time,
    join_game,
    play_move,
)
from plyboard_client.api.reviewing import (
    get_board_png,
    get_board_svg,
    get_board_text,
    get_game_gif,
    get_moves,
    get_position,
)
from plyboard_client.api.server import (
    check_health,
    check_readiness,
    explain_problem,
    get_metrics,
    list_kinds,
)
from plyboard_client.models import (
    AddTimeRequest,
    ClockRequest,
    CreateRequestSeatsType0,
    MessageRequest,
    MoveRequest,
)


def play(kind):
    rng = random.Random(1)
    game, seats = new_game(kind)
    nonsense = MoveRequest(move="?")
    refusal = seats[game.turn].refusal(play_move, game.id, body=nonsense)
    assert (refusal.status, refusal.code) == (422, "unreadable_move"), refusal
    assert refusal.legal_moves == game.legal_moves

    played = []
    while game.status == "active":
        played.append(rng.choice(game.legal_moves))
        game = seats[game.turn](
            play_move,
            game.id,
            body=MoveRequest(move=played[-1]),
            expected_version=game.version,
            idempotency_key=f"ply-{game.ply}",
        )
    assert game.turn is None and game.outcome.result in ("win", "draw"), game
    assert anyone(get_game, game.id) == game
    assert [each.move for each in anyone(get_moves, game.id).moves] == played
    assert anyone(list_games, kind=kind).games[0].id == game.id
    assert anyone(get_position, game.id, 1).last_move.move == played[0]
    # The generated code cannot parse events, so this asks for the stream's end, which is a 204.
    assert anyone(follow_game, game.id, after_version=game.version) is None
    print(f"{kind}: {game.outcome.reason} after {game.ply} plies")


def test_each_kind_is_played_to_its_end():
    kinds = [info.kind for info in anyone(list_kinds).kinds]
    assert {"tic_tac_toe", "ultimate", "chess"} <= set(kinds), kinds
    for kind in kinds:
        play(kind)


def test_the_server_describes_itself():
    assert anyone(check_health).status == "ok"
    assert anyone(check_readiness).status == "ok"
    assert admin(get_metrics).endswith("# EOF\n")
    missing = anyone.refusal(get_game, "nonsense")
    assert missing.code == "not_found"
    assert anyone(explain_problem, missing.code).status == 404


def test_a_guest_joins_gives_time_and_aborts():
    game, _ = new_game(
        "chess",
        seats=CreateRequestSeatsType0.from_dict({"black": {"open": True}}),
        clock=ClockRequest(initial_ms=600_000, increment_ms=0, first_move_ms=600_000),
    )
    black = Caller(anyone(join_game, game.id).tokens["black"])
    gift = AddTimeRequest(side="white", add_ms=60_000)
    clock = black(give_time, game.id, body=gift).clock
    assert clock.remaining_ms["white"] > clock.remaining_ms["black"] == 600_000, clock
    assert black(abort, game.id).outcome.reason == "aborted"


def test_offers_are_declined_and_accepted():
    game, seats = new_game("tic_tac_toe")
    x, o = seats["x"], seats["o"]
    x(play_move, game.id, body=MoveRequest(move="b2"))
    assert x(offer_takeback, game.id).offer.type_ == "takeback"
    assert o(decline_takeback, game.id).offer is None
    o(play_move, game.id, body=MoveRequest(move="a1"))
    o(offer_takeback, game.id)
    assert x(accept_takeback, game.id).ply == 1
    assert x(offer_draw, game.id).offer.by == "x"
    assert o(decline_draw, game.id).offer is None
    o(offer_draw, game.id)
    assert x(accept_draw, game.id).outcome.reason == "agreement"


def test_a_repetition_is_claimed():
    game, seats = new_game("chess", moves=["Nf3", "Nf6", "Ng1", "Ng8"] * 2)
    outcome = seats["white"](claim_draw, game.id).outcome
    assert outcome.reason == "threefold_repetition"


def test_a_message_is_sent_muted_and_removed():
    game, seats = new_game("ultimate")
    x, o = seats["x"], seats["o"]
    sent = x(send_message, game.id, body=MessageRequest(text="Good luck"))
    assert (sent.number, sent.side, sent.text) == (1, "x", "Good luck")
    o(mute_game, game.id)
    hidden = o(list_messages, game.id)
    assert hidden.muted and hidden.messages == []
    o(unmute_game, game.id)
    assert o(list_messages, game.id).messages == [sent]
    x(remove_message, game.id, sent.number)
    assert o(list_messages, game.id).removed == [sent.number]


def test_a_game_is_drawn_in_each_format():
    game, _ = new_game("tic_tac_toe", moves=["b2"])
    assert b"x" in anyone(get_board_text, game.id).lower()
    assert "<svg" in anyone(get_board_svg, game.id)
    png = anyone(get_board_png, game.id, size=64).payload.read()
    assert struct.unpack_from(">x3s12xI", png) == (b"PNG", 64)
    gif = anyone(get_game_gif, game.id, size=64).payload.read()
    assert struct.unpack_from("<6sH", gif) == (b"GIF89a", 64)
