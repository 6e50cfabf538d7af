"""Tournaments, online and over the board."""

from calls import admin, anyone, sign_up
from plyboard_client.api.tournaments import (
    adjudicate,
    cancel_bye,
    cancel_tournament,
    correct_entrant,
    create_tournament,
    delete_tournament,
    finish_tournament,
    get_book,
    get_report_file,
    get_tournament,
    join_tournament,
    list_tournaments,
    request_bye,
    set_result,
    start_next_round,
    start_tournament,
    update_tournament,
    withdraw_from_tournament,
)
from plyboard_client.models import (
    AdjudicationRequest,
    ByeRequest,
    ClockRequest,
    EntrantChangeRequest,
    EntrantRequest,
    ResultRequest,
    TournamentChangeRequest,
    TournamentRequest,
)

OPENING = "rnbqkbnr/pppp1ppp/8/4p3/4P3/8/PPPP1PPP/RNBQKBNR w KQkq - 0 2"


def test_a_match_is_adjudicated_cancelled_and_deleted():
    host, guest = sign_up("Host"), sign_up("Guest")
    plan = TournamentRequest(
        name="Match",
        format_="round_robin",
        kind="chess",
        cycles=2,
        manual_rounds=True,
        positions=[OPENING],
        clock=ClockRequest(per_move_ms=60_000),
    )
    id = host(create_tournament, body=plan).id
    assert anyone(get_book, id).positions == [OPENING]
    for player in (host, guest):
        player(join_tournament, id)
    (pairing,) = host(start_tournament, id).pairings
    ruling = AdjudicationRequest(result="win", winner="white")
    game = host(adjudicate, pairing.game, body=ruling)
    best = anyone(get_tournament, id).standings[0]
    assert best.account == game.seats["white"].account
    assert (best.points, best.tiebreaks.wins) == (1, 1)

    assert host(cancel_tournament, id).status == "cancelled"
    (listed,) = anyone(list_tournaments, account="Guest").tournaments
    assert listed.id == id
    admin(delete_tournament, id)
    assert anyone.refusal(get_tournament, id).status == 404


def test_an_arbiter_runs_a_night_over_the_board():
    arbiter = sign_up("Arbiter")
    plan = TournamentRequest(
        name="Nihgt",
        format_="swiss",
        kind="chess",
        rounds=3,
        over_the_board=True,
        manual_rounds=True,
    )
    id = arbiter(create_tournament, body=plan).id
    change = TournamentChangeRequest(name="Night")
    assert arbiter(update_tournament, id, body=change).name == "Night"
    for name in ("Al", "Bea", "Col", "Dot", "Edd"):
        arbiter(join_tournament, id, body=EntrantRequest(name=name))
    spelling = EntrantChangeRequest(entrant="Edd", name="Ed")
    standings = arbiter(correct_entrant, id, body=spelling).standings
    assert "Ed" in [each.name for each in standings]
    request = ByeRequest(name="Ed", round_=2, points=0.5)
    (bye,) = arbiter(request_bye, id, body=request).byes
    assert (bye.name, bye.round_, bye.points) == ("Ed", 2, 0.5)
    assert arbiter(cancel_bye, id, round_=2, name="Ed").byes == []
    leaver = EntrantRequest(name="Ed")
    night = arbiter(withdraw_from_tournament, id, body=leaver)
    assert len(night.standings) == 4

    arbiter(start_tournament, id)
    for board, result in ((1, "0-1"), (2, "1/2-1/2"), (1, "1-0")):
        body = ResultRequest(result=result)
        night = arbiter(set_result, id, 1, board, body=body)
    assert (night.corrections[-1].from_, night.corrections[-1].to) == ("0-1", "1-0")
    assert arbiter(start_next_round, id).round_ == 2
    night = arbiter(finish_tournament, id)
    assert night.status == "finished"
    assert [each.points for each in night.standings] == [1, 0.5, 0.5, 0]
    assert b"012 Night" in anyone(get_report_file, id)
