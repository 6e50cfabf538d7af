"""Imports, searches, corrections, analysis and reviews."""

import json

from calls import WAIT_MS, Caller, admin, anyone, sign_up, upload
from plyboard_client.api.analysis import (
    analyse_position,
    cancel_reviews,
    count_reviews,
    get_insights,
    get_review,
    list_mistakes,
    start_review,
    start_reviews,
    try_move,
    view_position,
)
from plyboard_client.api.archive import (
    correct_game,
    delete_game,
    explore,
    export_games,
    get_import,
    get_related,
    get_stats,
    import_games,
    list_games,
    list_imports,
    list_names,
    open_import,
    rename_import,
    undo_import,
)
from plyboard_client.api.playing import get_game
from plyboard_client.api.reviewing import annotate_move, get_pgn, get_variations
from plyboard_client.models import (
    AnalysisRequest,
    AnnotationRequest,
    CorrectionRequest,
    CorrectionRequestNamesType0,
    ImportRequest,
    MoveRequest,
    PositionRequest,
)


def fools_mate(white):
    return upload(f'[White "{white}"] [Black "Greco"] 1. f3 e5 2. g4 Qh4# 0-1')


def test_an_import_is_opened_filled_renamed_and_undone():
    owner = sign_up("Keeper")
    opened = owner(open_import)
    assert (opened.account, opened.name, opened.games) == ("Keeper", None, 0)
    report = owner(import_games, import_=opened.id, body=fools_mate("Undone"))
    assert report.import_.id == opened.id
    renamed = owner(rename_import, opened.id, body=ImportRequest(name="Club"))
    assert (renamed.name, renamed.games) == ("Club", 1)
    assert owner(get_import, opened.id) == renamed
    assert owner(list_imports).imports == [renamed]
    assert owner(get_related, report.imported[0].id).import_ == opened.id
    owner(undo_import, opened.id)
    assert anyone.refusal(get_game, report.imported[0].id).status == 404


def test_a_game_is_corrected_found_exported_and_deleted():
    report = anyone(import_games, body=fools_mate("Polerino"))
    id, owner = report.imported[0].id, Caller(report.import_.token)
    names = CorrectionRequestNamesType0.from_dict({"white": "Polerio"})
    corrected = owner(correct_game, id, body=CorrectionRequest(names=names))
    assert corrected.seats["white"].name == "Polerio"
    note = AnnotationRequest(nags=[4], variations=["e4"])
    owner(annotate_move, id, 3, body=note)
    (variation,) = anyone(get_variations, id, 3).variations
    assert variation.moves[0].notation == "e4"

    assert "Qh4# 0-1" in anyone(get_pgn, id)
    line = anyone(export_games, player="Polerio", format_="ndjson")
    assert json.loads(line)["id"] == id
    assert anyone(list_names, q="Poler").names[0].name == "Polerio"
    assert anyone(get_stats, player="Polerio").wins["black"] == 1
    explored = anyone(explore, kind="chess", player="Polerio")
    assert [each.notation for each in explored.moves] == ["f3"]
    admin(delete_game, id)
    assert anyone(list_games, player="Polerio").games == []


def test_a_position_is_viewed_and_analysed():
    position = {"kind": "tic_tac_toe", "moves": ["a1", "b1", "a2", "b2"]}
    assert anyone(view_position, body=PositionRequest(**position)).turn == "x"
    best = anyone(analyse_position, body=AnalysisRequest(**position))
    assert (best.best_move, best.proven.winner) == ("a3", "x")


def test_reviews_find_a_players_mistakes():
    id = anyone(import_games, body=fools_mate("Fool")).imported[0].id
    assert anyone(start_reviews, player="Fool", wait_ms=WAIT_MS).done == 1
    anyone(cancel_reviews, player="Fool")
    counts = anyone(count_reviews, player="Fool")
    assert (counts.games, counts.done, counts.queued) == (1, 1, 0)
    review = anyone(get_review, id)
    assert (review.status, review.moves[2].label) == ("done", "blunder")
    assert anyone(start_review, id) == review

    (mistake,) = anyone(list_mistakes, player="Fool", theme=["mate"]).mistakes
    assert (mistake.game, mistake.notation, mistake.phase) == (id, "g4", "opening")
    better = MoveRequest(move=mistake.best_move)
    assert anyone(try_move, id, mistake.ply, body=better).good
    insights = anyone(get_insights, player="Fool")
    assert (insights.reviewed, insights.moves) == (1, 2)
    assert "mate" in [theme.name for theme in insights.themes]
