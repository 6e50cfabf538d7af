//! Imports as wholes, and edits to their games.

use crate::harness::*;

const RECORD: &str = r#"[Event "Open"] [White "Reti"] [Black "Bob"] [Date "1923.05.01"] [Result "1-0"] 1. e4 e5 2. Nf3 1-0"#;

/// The import's first game, and its token.
fn imported(server: &Server, query: &str, text: &str) -> (Game, Value) {
    let report = server
        .request("POST", &format!("/v1/import?{query}"))
        .body(text)
        .send()
        .ok();
    (
        server.game(report["imported"][0]["id"].text()),
        report["import"].clone(),
    )
}

fn patching(game: &Game, import: &Value, body: Value) -> Request {
    game.request("PATCH", "")
        .bearer(import["token"].text())
        .json(body)
}

#[test]
fn an_import_is_added_to_found_and_undone_by_its_token() {
    let server = Server::start_with(&[("PLYBOARD_API_KEY", "k")]);
    let send = |query: &str, key, text: &str| {
        server
            .request("POST", &format!("/v1/import?{query}"))
            .bearer(key)
            .body(text)
            .send()
    };
    let earlier = send("", "k", RECORD).ok();
    let import = send("unlisted=true", "k", "1. d4 *").ok()["import"].clone();
    let (id, token, other) = (
        import["id"].text(),
        import["token"].text(),
        earlier["import"]["token"].text(),
    );
    let more = send(
        &format!("import={id}"),
        token,
        &format!("{RECORD}\n\n1. c4 *"),
    )
    .ok();
    more.has(json!({"import": import, "imported": [{"duplicate": true, "players": "Reti – Bob"}, {"duplicate": false}]}));
    send(&format!("import={id}"), other, "1. a3 *").refused("forbidden");

    let count = |path: &str, key| {
        server
            .request("GET", &format!("/v1/{path}import={id}"))
            .bearer(key)
            .send()
    };
    assert_eq!(count("games?", token).ok()["games"].items().len(), 2);
    assert_eq!(
        count("games?eco=A00-E99&", "k").ok()["games"].items().len(),
        1
    );
    assert_eq!(count("stats?", token).ok()["games"], 2);
    count("games?", other).refused("unauthorized");

    let undoing = server.request("DELETE", &format!("/v1/imports/{id}"));
    undoing.send().refused("unauthorized");
    undoing.clone().bearer("k").send().refused("forbidden");
    undoing.clone().bearer(token).send().with_status(204);
    undoing.bearer(token).send().refused("not_found");
    for query in ["", "?sort=played_on"] {
        let left = server
            .request("GET", &format!("/v1/games{query}"))
            .bearer("k")
            .send()
            .ok();
        assert_eq!(left["games"].each("id"), earlier["imported"].each("id"));
    }
}

#[test]
fn a_correction_shows_in_the_game_its_stream_its_pgn_and_every_search() {
    let mut server = Server::start();
    let (game, import) = imported(&server, "", RECORD);
    let before = game.state();
    assert_eq!(server.list("event=open").items().len(), 1);
    let body = json!({
        "names": {"white": "Réti, Richard"}, "tags": {"Event": null, "Site": "Vienna"},
        "played_on": "1922-11-13", "outcome": {"result": "draw"}, "comment": "A quiet one.",
    });
    let after = patching(&game, &import, body).send().ok();
    after.has(json!({
        "version": 1, "seats": {"white": {"name": "Réti, Richard"}, "black": {"name": "Bob"}}, "comment": "A quiet one.",
        "outcome": {"result": "draw", "reason": "recorded"}, "finished_at": before["finished_at"],
        "tags": {"White": "Réti, Richard", "Date": "1922.11.13", "Result": "1/2-1/2", "Site": "Vienna"},
    }));
    server.restart();
    assert_eq!(game.state(), after);
    assert_eq!(server.list(""), json!([after.without(&["legal_moves"])]));
    assert_eq!(
        game.watch_after(-1).collect::<Value>().each("type"),
        json!(["created", "edited"])
    );
    assert!(game.get("/pgn").document().contains("2. Nf3 1/2-1/2"));
    let in_import = format!("import={}&until=1922-12-31", import["id"].text());
    for query in [
        "player=r%C3%A9ti,+richard&until=1922-12-31",
        "player_like=richard&result=draw",
        "tag=Site:Vienna",
        &in_import,
    ] {
        assert_eq!(server.list(query).items().len(), 1, "{query}");
    }
    for query in [
        "player=reti",
        "event=open",
        "tag=Event:Open",
        "winner=white",
        "since=1923-01-01",
    ] {
        assert_eq!(server.list(query), json!([]), "{query}");
    }
    server.import(RECORD)["imported"][0].has(json!({"id": game.id(), "duplicate": true}));
    patching(&game, &import, json!({"unlisted": true}))
        .send()
        .ok();
    assert_eq!(server.list(""), json!([]));
    assert_eq!(server.get("/v1/names?q=reti").ok()["names"], json!([]));
}

#[test]
fn an_edit_that_does_not_fit_changes_nothing() {
    let server = Server::start_with(&[("PLYBOARD_ADMIN_KEY", "boss")]);
    let (game, import) = imported(&server, "", RECORD);
    for (body, code, cause) in [
        (
            json!({"names": {"x": "Ada"}}),
            "invalid_options",
            "white and black",
        ),
        (
            json!({"names": {"white": "a\nb"}}),
            "invalid_request",
            "control",
        ),
        (
            json!({"tags": {"Result": "0-1"}}),
            "invalid_request",
            "outcome",
        ),
        (json!({"tags": {"a b": "c"}}), "invalid_request", "a b"),
        (
            json!({"played_on": "1923-02-30"}),
            "invalid_request",
            "played_on",
        ),
        (
            json!({"outcome": {"result": "win"}}),
            "invalid_request",
            "winner",
        ),
        (
            json!({"outcome": {"result": "win", "winner": "black", "reason": "checkmate"}}),
            "invalid_options",
            "checkmate",
        ),
        (json!({"kind": "chess"}), "invalid_request", "kind"),
    ] {
        assert!(
            game.refuses(patching(&game, &import, body), code)["detail"]
                .text()
                .contains(cause)
        );
    }
    let (mate, other) = imported(&server, "", "1. f3 e5 2. g4 Qh4# 0-1");
    mate.refuses(
        patching(&mate, &other, json!({"outcome": {"result": "draw"}})),
        "invalid_options",
    );
    game.refuses(patching(&game, &other, json!({})), "forbidden");
    game.refuses(game.request("PATCH", ""), "unauthorized");
    game.refuses(
        patching(&game, &import, json!({})).query("expected_version=1"),
        "stale_version",
    );
    let played = server.chess();
    played.refuses(played.request("PATCH", "").bearer("boss"), "forbidden");
}

#[test]
fn edits_at_once_are_all_kept_unless_they_expect_the_same_version() {
    let server = Server::start();
    let (game, import) = imported(&server, "", RECORD);
    let tagging =
        |number: u8| patching(&game, &import, json!({"tags": {format!("T{number}"): "x"}}));
    sole_winner(
        &race((0..4).map(|number| tagging(number).query("expected_version=0"))),
        "stale_version",
    );
    assert!(
        race((4..10).map(tagging))
            .iter()
            .all(|reply| reply.status == 200)
    );
    let state = game.state();
    assert_eq!(
        (
            state["version"].number(),
            state["tags"].as_object().unwrap().len()
        ),
        (7, 5 + 7)
    );
}

#[test]
fn a_seat_annotates_a_finished_game_and_its_variations_are_replayed() {
    let mut server = Server::start();
    let game = server.create(json!({"kind": "chess", "moves": ["e4"]}));
    game.play("e5 Nf3");
    let noting = |ply: u8, body| {
        game.request("PUT", &format!("/moves/{ply}/annotation"))
            .bearer(game.token("black"))
            .json(body)
    };
    game.refuses(noting(2, json!({})), "game_not_finished");
    game.act("black", "resign").ok();
    let note = json!({"comment": "Solid.", "nags": [1], "variations": ["(1... c5!? {Sharp} 2. Nf3 (2. c3 d5) d6)"]});
    noting(2, note).send().ok().has(json!({"version": 4}));
    noting(1, json!({"comment": "Best by test."})).send().ok();
    game.refuses(noting(4, json!({})), "not_found");
    for variation in ["c5 Ke3", "c5 (d5", "c5) d6", "{Just words}", "c5 (Nf3)"] {
        game.refuses(
            noting(2, json!({"variations": [variation]})),
            "invalid_options",
        );
    }
    server.restart();
    assert_eq!(
        game.moves().each("comment"),
        json!(["Best by test.", "Solid.", null])
    );
    game.get("/moves/2/variations").ok().has(json!({"variations": [{"moves": [
        {"ply": 2, "side": "black", "move": "c7c5", "nags": [5], "comment": "Sharp",
            "position": "rnbqkbnr/pp1ppppp/8/2p5/4P3/8/PPPP1PPP/RNBQKBNR w KQkq - 0 2"},
        {"notation": "Nf3", "variations": [{"moves": [{"ply": 3, "notation": "c3"}, {"notation": "d5"}]}]},
        {"notation": "d6", "comment": null},
    ]}]}));
    assert!(
        game.get("/pgn")
            .document()
            .contains("e5 $1 {Solid.} (1... c5 $5 {Sharp}")
    );
    noting(2, json!({})).send().ok();
    game.moves()[1].has(json!({"comment": null, "nags": [], "variations": []}));
}

#[test]
fn a_grid_game_has_variations_too() {
    let server = Server::start();
    let game = server.create(json!({"kind": "tic_tac_toe"}));
    game.play("a1 b1 a2 b2 a3");
    let noting = game
        .request("PUT", "/moves/4/annotation")
        .bearer(game.token("o"));
    noting.json(json!({"variations": ["a3 b2"]})).send().ok();
    let moves = &game.get("/moves/4/variations").ok()["variations"][0]["moves"];
    moves.has(json!([{"side": "o"}, {"position": "o../xx./xo. o"}]));
}

#[test]
fn a_changed_export_differs_and_its_owner_can_have_it_replace_the_game() {
    let server = Server::start();
    let (game, import) = imported(&server, "", RECORD);
    let played = server.chess();
    played.play("f3 e5 g4 Qh4");
    for format in ["pgn", "ndjson"] {
        let again = server.import(
            server
                .get(&format!("/v1/export?format={format}"))
                .document(),
        );
        assert_eq!(again["imported"].each("warnings"), json!([[], []]));
    }
    let changed = game
        .get("/pgn")
        .document()
        .replace("Bob", "Robert")
        .replace("Nf3", "Nf3 {Good.}");
    let sending = |query| {
        server
            .request("POST", &format!("/v1/import?{query}"))
            .body(&changed)
    };
    let owner = |query| sending(query).bearer(import["token"].text());
    for request in [owner(""), sending("replace=true")] {
        request.send().ok()["imported"][0]
            .has(json!({"duplicate": true, "replaced": false, "warnings": [{"code": "differs"}]}));
    }
    assert_eq!(game.state()["version"], 0);
    owner("replace=true").send().ok()["imported"][0]
        .has(json!({"id": game.id(), "replaced": true, "warnings": []}));
    assert_eq!(game.get("/pgn").document(), changed);
    assert_eq!(server.list("player=robert").each("version"), json!([1]));
}

#[test]
fn another_copy_of_a_game_is_a_likely_duplicate_or_merged() {
    let server = Server::start();
    let (game, _) = imported(&server, "", RECORD);
    let copy = |date| RECORD.replace("Reti", "RÉTI").replace("1923.05.01", date);
    let report = |query: &str, text| {
        server
            .request("POST", &format!("/v1/import?{query}"))
            .body(text)
            .send()
            .ok()["imported"]
            .clone()
    };
    let likely = json!([{"code": "likely_duplicate"}]);
    report("merge=true", copy("1923.??.??")).has(json!([{"id": game.id(), "duplicate": true}]));
    report("", copy("1923.??.??")).has(json!([{"duplicate": false, "warnings": likely}]));
    let twice = copy("1924.01.01") + "\n\n" + &copy("1924.02.02");
    report("merge=true", twice)
        .has(json!([{"duplicate": false, "warnings": []}, {"duplicate": true}]));
    report("unlisted=true", copy("1925.01.01"));
    report("merge=true", copy("1925.02.02")).has(json!([{"duplicate": false, "warnings": []}]));
}

#[test]
fn a_game_names_its_import_and_its_review() {
    let server = Server::start();
    let (game, import) = imported(&server, "", RECORD);
    let related = |game: &Game| game.request("GET", "/related").send().ok();
    assert_eq!(
        related(&game),
        json!({"import": import["id"], "importer": null, "creator": null, "organiser": null, "editable": false, "rematch": null, "review": null})
    );
    game.request("POST", "/review").send().with_status(202);
    assert!(related(&game)["review"].is_string());
    assert_eq!(
        related(&server.chess()),
        json!({"import": null, "importer": null, "creator": null, "organiser": null, "editable": false, "rematch": null, "review": null})
    );
}

#[test]
fn a_game_says_whether_the_caller_may_correct_it() {
    let keys = [("PLYBOARD_ADMIN_KEY", "boss"), ("PLYBOARD_API_KEY", "k")];
    let server = Server::start_with(&keys);
    let importing = server.request("POST", "/v1/import").bearer("k");
    let report = importing.body(RECORD).send().ok();
    let id = report["imported"][0]["id"].text();
    let related = format!("/v1/games/{id}/related");
    let own = report["import"]["token"].text();
    for (bearer, may) in [(own, true), ("boss", true), ("k", false), ("stale", false)] {
        let answer = server.request("GET", &related).bearer(bearer).send().ok();
        assert_eq!(answer["editable"], may, "{bearer}");
    }
}

#[test]
fn an_analysis_is_saved_back_to_its_game_guarded_by_the_version() {
    let server = Server::start();
    let record = "[White \"Ada\"] 1. e4 {[%clk 0:05:00]} e5 {Old.} 2. Nf3 1-0";
    let (game, import) = imported(&server, "", record);
    game.request("POST", "/review").send().with_status(202);
    let moves = json!([{"move": "e4", "comment": "Best.", "variations": ["d4 d5"]}, {"move": "e5?!"}, {"move": "g1f3"}]);
    let saving = patching(&game, &import, json!({"moves": moves})).query("expected_version=0");
    saving
        .send()
        .ok()
        .has(json!({"version": 1, "seats": {"white": {"name": "Ada"}}}));
    saving.send().refused("stale_version");
    game.moves().has(json!([
        {"comment": "Best.", "variations": ["d4 d5"], "remaining_ms": 300_000},
        {"comment": null, "nags": [6]},
        {"notation": "Nf3"},
    ]));
    game.get("/review").ok();

    let refusal = |moves: Value| patching(&game, &import, json!({"moves": moves})).send();
    refusal(json!([{"move": "e4"}, {"move": "Nf3"}]))
        .with_status(422)
        .has(json!({"ply": 2}));
    refusal(json!([{"move": "e4", "variations": ["e5"]}])).refused_for("invalid_options", "Ply 1");
}

#[test]
fn corrected_moves_are_searched_and_decide_the_result_and_drop_the_review() {
    let mut server = Server::start();
    let (game, import) = imported(&server, "", RECORD);
    let explored =
        |server: &Server| server.get("/v1/explorer?kind=chess").ok()["moves"].each("notation");
    assert_eq!(explored(&server), json!(["e4"]));
    game.request("POST", "/review").send().with_status(202);
    let line = |moves: &str| Value::from_iter(moves.split(' ').map(|mv| json!({"move": mv})));
    let mate = line("f3 e5 g4 Qh4");

    let contradicted = json!({"moves": mate, "outcome": {"result": "win", "winner": "white"}});
    patching(&game, &import, contradicted)
        .send()
        .refused_for("invalid_options", "checkmate");
    let saved = patching(&game, &import, json!({"moves": mate})).send().ok();
    saved.has(json!({"ply": 4, "outcome": {"winner": "black", "reason": "checkmate"}}));
    game.get("/review").refused("not_found");
    assert_eq!(explored(&server), json!(["f3"]));
    assert_eq!(server.list("winner=black")[0]["ply"], 4);
    assert!(game.get("/pgn").document().contains("[Result \"0-1\"]"));
    server.restart();
    assert_eq!(game.state(), saved);

    let shortened = patching(&game, &import, json!({"moves": line("f3 e5")}))
        .send()
        .ok();
    shortened.has(json!({"ply": 2, "outcome": {"winner": "black", "reason": "recorded"}}));
}
