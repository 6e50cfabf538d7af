//! The review of a finished game.

use crate::harness::*;

const SCHOLARS_MATE: &str = "1. e4 e5 2. Bc4 Nc6 3. Qh5 Nf6 4. Qxf7# 1-0";

#[track_caller]
fn awaited(game: &Game) -> Value {
    let settled = |review: &Value| review["status"] == "done" || review["status"] == "failed";
    let review = eventually("the review", || {
        Some(game.get("/review").ok()).filter(settled)
    });
    review.has(json!({"status": "done", "analysed_plies": review["total_plies"]}));
    review
}

#[track_caller]
fn reviewed(game: &Game) -> Value {
    game.request("POST", "/review").send().with_status(202);
    awaited(game)
}

pub fn assert_the_planted_blunder_is_labelled(server: &Api) -> Value {
    let game = server.import_one(SCHOLARS_MATE);
    game.get("/pgn?review=true").refused("not_found");
    let review = reviewed(&game);
    let moves = &review["moves"];
    assert_eq!(moves.each("notation"), game.moves().each("notation"));
    moves[5]
        .has(json!({"ply": 6, "side": "black", "move": "g8f6", "label": "blunder", "mate_in": 1}));
    assert_ne!(moves[5]["best_move"].text(), "g8f6");
    moves[5]
        .has(json!({"refutation": [{"move": "h5f7", "notation": "Qxf7#"}], "allowed": ["mate"]}));
    assert_eq!(moves[5]["best_line"][0]["move"], moves[5]["best_move"]);
    moves[6].has(json!({"best_line": [], "refutation": [], "allowed": [], "missed": [], "explanation": null}));
    assert_eq!(
        &game.get("/moves?review=true").ok()["moves"].each("review"),
        moves
    );
    moves[6].has(json!({"label": null, "best_move": "h5f7", "best_notation": "Qxf7#"}));
    let accuracy = |side: &str| review["accuracy"][side].as_f64().unwrap();
    assert!(
        0.0 <= accuracy("black")
            && accuracy("black") < accuracy("white")
            && accuracy("white") <= 100.0
    );

    let annotated = game.get("/pgn?review=true").document().replace('\n', " ");
    for part in [
        "[%eval ",
        "[%eval #1]",
        "Nf6 $4",
        "(3... Nf6 4. Qxf7#)",
        moves[5]["explanation"].text(),
        moves[5]["best_notation"].text(),
    ] {
        assert!(annotated.contains(part), "{part} is not in {annotated}");
    }
    let export = |query| {
        server
            .get(&format!("/v1/export?ids={}&{query}", game.id()))
            .document()
    };
    assert_eq!(
        export("format=pgn&review=true").replace('\n', " "),
        annotated
    );
    assert_eq!(
        serde_json::from_str::<Value>(&export("review=true")).unwrap()["review"],
        review
    );
    assert!(!game.get("/pgn").document().contains("%eval"));
    review
}

#[test]
fn a_planted_blunder_is_labelled_in_the_review_and_its_pgn() {
    assert_the_planted_blunder_is_labelled(&Server::start());
}

#[test]
fn the_score_sheet_has_clock_times_comments_labels_and_explanations() {
    let server = Server::start();
    let game = server.import_one(
        "[FEN \"3r2k1/5ppp/8/8/8/8/5PPP/4R1K1 b - - 0 30\"] [White \"Ada\"] \
         30... Rd2?! {[%clk 0:01:05] Too \x1b[2Jeager.} (30... h6) 31. Re8# {[%clk 0:00:42]} 1-0",
    );
    let sheet = || game.get("/moves?review=true&format=text").document();
    let unreviewed = "no review.\n\nMove         Clock\n30... Rd2?!   1:05\n";
    assert!(sheet().contains(unreviewed), "{}", sheet());
    assert_eq!(
        game.get("/moves?review=true").ok()["moves"][0].get("review"),
        Some(&Value::Null)
    );
    assert_eq!(game.moves()[0].get("review"), None);

    let (review, sheet) = (reviewed(&game), sheet());
    for part in [
        "Move         Clock  White's chances  Score\n30... Rd2?!   1:05              98%     #1  blunder\n",
        "\n      Refutation: 31. Re8#\n      Better: 30... ",
        "eager.\n      Variation: 30... h6\n31. Re8#      0:42              98%\n",
    ] {
        assert!(sheet.contains(part), "{part} is not in\n{sheet}");
    }
    let unwrapped = sheet.replace("\n      ", " ");
    assert!(
        unwrapped.contains(review["moves"][0]["explanation"].text()),
        "{sheet}"
    );
    assert!(!sheet.contains('\x1b'));
}

#[test]
fn a_one_sided_game_still_has_best_moves_and_labels() {
    let server = Server::start();
    let game = server.import_one(
        "1. e4 e5 2. Nf3 Qh4 3. Nxh4 Ba3 4. Nxa3 Nf6 5. Bc4 Nd5 6. Bxd5 b6 7. Qf3 a6 8. Qxf7+ Kd8 \
         9. Bxa8 Rf8 10. Qxf8# 1-0",
    );
    let allows_mate = &reviewed(&game)["moves"][17];
    allows_mate.has(json!({"notation": "Rf8", "mate_in": 1}));
    assert_ne!(allows_mate["best_notation"], "Rf8");
}

#[test]
fn a_review_of_three_by_three_is_exact_stored_and_redone_only_when_forced() {
    let mut server = Server::start();
    let game = server.create(json!({"kind": "tic_tac_toe"}));
    game.refuses(game.request("POST", "/review"), "game_not_finished");
    game.play("a1 b1 a2 a3 b2 c2 c3");
    game.get("/review").refused("not_found");
    let review = reviewed(&game);
    review.has(json!({"total_plies": 7, "accuracy": {"x": 100}}));
    assert_eq!(
        review["moves"].each("label"),
        json!([null, "blunder", null, null, null, null, null])
    );
    review["moves"][0].has(json!({"win_percent": {"x": 50, "o": 50}, "best_move": "a1"}));
    review["moves"][1].has(json!({"win_percent": {"x": 100, "o": 0}, "best_move": "b2", "centipawns": null, "mate_in": null}));
    let blunder = &review["moves"][1];
    assert_eq!(blunder["best_line"][0]["move"], "b2");
    assert!(
        blunder["explanation"].text().contains("b2") && !blunder["refutation"].items().is_empty()
    );

    server.restart();
    assert_eq!(game.request("POST", "/review").send().ok(), review);
    game.request("POST", "/review?force=true")
        .send()
        .with_status(202);
    assert_eq!(awaited(&game)["accuracy"], review["accuracy"]);
}

#[test]
fn a_game_of_several_stretches_keeps_each_finding_at_its_move() {
    let server = Server::start();
    let walk = "Kb1 Kg8 Ka1 Kh8 a3 Kg8 Kb1 Kh8 Kc1 Kg8 Kd1 Kh8 Kc1 Kg8 a4 Kh8 Kb1 Kg8 Ka1 Kh8 \
                a5 Kg8 Kb1 Kh8 a6 Kg8 a7 Kh8 Kc1 Kg8 a8=Q#";
    let game = server.import_one(format!(
        "[FEN \"7k/5ppp/8/8/8/8/P7/K7 w - - 0 1\"] {walk} 1-0"
    ));
    let moves = &reviewed(&game)["moves"];
    assert_eq!(moves[28]["missed"][0], "mate");
    moves[29].has(json!({"notation": "Kg8", "mate_in": 1}));
    moves[30].has(json!({"mate_in": 0, "label": null}));
    let is_explained =
        |mv: &Value| mv["label"].is_null() || mv["best_line"][0]["move"] == mv["best_move"];
    assert!(moves.items().iter().all(is_explained), "{moves}");
}

#[test]
fn a_game_without_moves_has_an_empty_review() {
    let server = Server::start();
    let game = server.create(json!({"kind": "ultimate"}));
    game.act("x", "abort").ok();
    let started = game.request("POST", "/review").send();
    assert!([200, 202].contains(&started.status), "{started:?}");
    awaited(&game).has(json!({"total_plies": 0, "moves": []}));
}

#[test]
fn a_review_is_started_once_and_resumed_after_a_crash() {
    let mut server = Server::start();
    let game = server.create(json!({"kind": "ultimate"}));
    game.play("e5 d6 a9 b8 d4 a1");
    game.act("x", "resign").ok();
    for reply in race(vec![game.request("POST", "/review"); 3]) {
        assert!([200, 202].contains(&reply.status), "{reply:?}");
    }
    server.restart();
    assert_eq!(
        awaited(&game)["moves"].each("ply"),
        json!([1, 2, 3, 4, 5, 6])
    );
}

#[test]
fn a_review_whose_engine_dies_says_so_and_can_be_started_again() {
    let server = crate::analysis::server_with_flaky_engine("exit 1");
    let game = server.import_one("1. e4 1-0");
    game.request("POST", "/review").send().with_status(202);
    let failed = eventually("the failure", || {
        Some(game.get("/review").ok()).filter(|review| review["status"] == "failed")
    });
    assert!(failed["detail"].text().contains("engine"), "{failed}");
    game.request("POST", "/review").send().with_status(202);
}

#[test]
fn a_stop_that_also_ends_the_engine_does_not_fail_the_review() {
    let mut server = crate::analysis::server_with_flaky_engine("kill -TERM $PPID; exit 1");
    let game = server.import_one("[Result \"1-0\"] 1-0");
    server
        .database
        .execute("INSERT INTO jobs (subject, sort, due_at) VALUES ('a malformed id', 'review', 0)");
    game.request("POST", "/review").send().with_status(202);
    assert!(server.ended().success());
    assert!(server.log().contains("the id is malformed"));
    server.restart();
    awaited(&game);
}
