//! Mistakes and insights over many reviewed games.

use crate::harness::*;
use crate::operations::ADMIN_KEY;

/// Its only mistake is at ply 2, and x wins.
pub const O_BLUNDERS: &str = "a1 b1 a2 a3 b2 c2 c3";
const SCHOLARS_MATE: &str = "[White \"Bob\"] [Black \"Ada\"] [Date \"2026.03.09\"]\n\
    1. e4 {[%clk 0:05:00]} e5 {[%clk 0:05:00]} 2. Bc4 {[%clk 0:04:00]} Nc6 {[%clk 0:00:10]} \
    3. Qh5 {[%clk 0:03:30]} Nf6 {[%clk 0:00:09]} 4. Qxf7# {[%clk 0:03:00]} 1-0";

/// A line of NDJSON with [`O_BLUNDERS`].
pub fn grid_game(x: &str, o: &str, day: &str) -> String {
    let moves = Vec::from_iter(O_BLUNDERS.split(' ').map(|mv| json!({"move": mv})));
    let game = json!({
        "kind": "tic_tac_toe", "seats": {"x": {"name": x}, "o": {"name": o}}, "played_on": day, "moves": moves,
        "outcome": {"result": "win", "winner": "x", "reason": "line"},
    });
    format!("{game}\n")
}

#[track_caller]
fn review_all(api: &Api, query: &str) {
    let request = api.request("POST", &format!("/v1/reviews?wait_ms=60000&{query}"));
    let counts = request.send().with_status(202);
    assert_eq!(counts["done"], counts["games"]);
}

#[track_caller]
fn insights(api: &Api, query: &str) -> Value {
    api.get(&format!("/v1/insights?{query}")).ok()
}

#[track_caller]
fn mistakes(api: &Api, query: &str) -> Value {
    api.get(&format!("/v1/mistakes?{query}")).ok()["mistakes"].take()
}

#[test]
fn insights_agree_with_the_reviews_and_each_row_leads_to_its_mistakes() {
    let server = Server::start();
    let chess = server.import_one(SCHOLARS_MATE);
    let lost = server.import_one(grid_game("Bob", "Ada", "2026-01-05"));
    server.import(grid_game("Ada", "Bob", "2026-01-31"));
    review_all(&server, "");
    server.import(grid_game("Cy", "Ada", "2026-02-01"));

    let found = insights(&server, "player=ada");
    found.has(json!({
        "games": 4, "reviewed": 3, "moves": 10, "indexing": 0,
        "months": [{"name": "2026-01", "games": 2, "moves": 7, "blunders": 1}, {"name": "2026-03", "moves": 3}],
        "openings": [{"name": "Bishop's Opening", "side": "black", "games": 1, "wins": 0, "losses": 1}],
        "time_left": [
            {"name": "under_10s", "moves": 1, "blunders": 1},
            {"name": "10s_to_30s", "moves": 1, "blunders": 0},
            {"name": "3m_to_10m", "moves": 1},
        ],
    }));
    let accuracy = |game: &Game, side| game.get("/review").ok()["accuracy"][side].as_f64().unwrap();
    let mean = (accuracy(&chess, "black") + accuracy(&lost, "o") + 100.0) / 3.0;
    assert!(
        (found["accuracy"].as_f64().unwrap() - mean).abs() < 0.01,
        "{found}"
    );
    assert!(
        found["themes"]
            .each("name")
            .items()
            .contains(&json!("mate"))
    );

    let labelled =
        |row: &Value| ["inaccuracies", "mistakes", "blunders"].map(|label| row[label].number());
    let count = |query: &str| {
        ["inaccuracy", "mistake", "blunder"].map(|label| {
            mistakes(&server, &format!("player=ada&label={label}&{query}"))
                .items()
                .len() as i64
        })
    };
    assert_eq!(count(""), labelled(&found));
    for (group, parameter) in [
        ("phases", "phase"),
        ("themes", "theme"),
        ("time_left", "time_left"),
        ("openings", "family"),
    ] {
        for row in found[group].items() {
            let query = format!("{parameter}={}", escaped(row["name"].text()));
            assert_eq!(count(&query), labelled(row), "{query}");
        }
    }

    let entry = &chess.get("/review").ok()["moves"][5];
    mistakes(&server, "theme=fork,mate&label=mistake&label=blunder").has(json!([{
        "game": chess.id(), "ply": 6, "side": "black", "move": "g8f6", "notation": "Nf6", "label": "blunder",
        "position": chess.get("/positions/5").ok()["position"], "players": {"white": "Bob", "black": "Ada"},
        "allowed": entry["allowed"], "missed": entry["missed"], "explanation": entry["explanation"].text(),
    }]));
    let text = server.get("/v1/insights?player=ada&format=text").document();
    assert!(
        text.starts_with("3 of 4 finished games reviewed.")
            && text.contains("Bishop's Opening as black"),
        "{text}"
    );
    let text = server.get("/v1/mistakes?format=text").document();
    assert!(text.contains(entry["explanation"].text()), "{text}");
}

#[test]
fn pages_of_mistakes_have_no_gap_or_repeat_and_bad_input_is_named() {
    let server = Server::start();
    server.import(grid_game("Bob", "Ada", "2026-01-05"));
    // Each side throws the game away in turn.
    server
        .create(json!({"kind": "tic_tac_toe"}))
        .play("a1 b1 c1 a2 a3 c3 b3 c2 b2");
    server.import(grid_game("Ada", "Bob", "2026-01-06"));
    review_all(&server, "");
    let all = mistakes(&server, "");
    assert!(all.items().len() > 4, "{all}");
    for limit in 1..4 {
        let (mut paged, mut cursor) = (Vec::new(), String::new());
        loop {
            let page = server
                .get(&format!("/v1/mistakes?limit={limit}{cursor}"))
                .ok();
            assert!(!page["mistakes"].items().is_empty());
            paged.extend_from_slice(page["mistakes"].items());
            let Some(next) = page["next_cursor"].as_str() else {
                break;
            };
            cursor = format!("&cursor={next}");
        }
        assert_eq!(paged, all.items());
    }
    for (path, cause) in [
        ("insights", "player"),
        ("mistakes?theme=fork,spoon", "\"spoon\""),
        ("mistakes?label=", "label"),
        ("mistakes?cursor=c000000000001", "cursor"),
        ("games?reviewed=maybe", "reviewed"),
    ] {
        server
            .get(&format!("/v1/{path}"))
            .refused_for("invalid_request", cause);
    }
}

#[test]
fn an_unlisted_game_counts_only_for_those_who_may_list_it() {
    let server = Server::start();
    let (ada, bob) = (server.account("ada"), server.account("bob"));
    let mut game = ada.create(
        json!({"kind": "tic_tac_toe", "unlisted": true, "seats": {"o": {"account": "ada"}}}),
    );
    game.created["tokens"]["o"] = json!(ada.token());
    game.play(O_BLUNDERS);
    review_all(&ada, "account=ada");
    for query in ["account=ada", "player=ada", "player_contains=a"] {
        for stranger in [&bob, &server] {
            insights(stranger, query)
                .has(json!({"games": 0, "reviewed": 0, "accuracy": null, "phases": []}));
            assert_eq!(mistakes(stranger, query), json!([]));
            stranger
                .get(&format!("/v1/reviews?{query}"))
                .ok()
                .has(json!({"games": 0}));
        }
    }
    assert_eq!(mistakes(&server, ""), json!([]));
    insights(&ada, "account=ada").has(json!({"reviewed": 1, "blunders": 1}));
    mistakes(&server, &format!("ids={}", game.id())).has(json!([{"ply": 2}]));
}

#[test]
fn insights_follow_corrections_and_deletions() {
    let server = Server::start_with(&[("PLYBOARD_ADMIN_KEY", ADMIN_KEY)]);
    let admin = server.signed(ADMIN_KEY);
    let game = admin.import_one(grid_game("Bob", "Aad", "2026-01-05"));
    let correct = |body| game.request("PATCH", "").json(body).send().ok();
    review_all(&server, "");
    correct(json!({"names": {"o": "Ada"}, "played_on": "2025-12-31"}));
    insights(&server, "player=aad").has(json!({"games": 0}));
    insights(&server, "player=ada")
        .has(json!({"blunders": 1, "months": [{"name": "2025-12"}], "time_left": []}));

    let timed = |moves: &str| {
        Value::from_iter(
            moves
                .split(' ')
                .map(|mv| json!({"move": mv, "remaining_ms": 5000})),
        )
    };
    correct(json!({"moves": timed(O_BLUNDERS)}));
    eventually("the new times", || {
        mistakes(&server, "time_left=under_10s")
            .items()
            .first()
            .cloned()
    });

    correct(json!({"moves": timed("a1 b1 b2 c1 c3")}));
    insights(&server, "player=ada").has(json!({"games": 1, "reviewed": 0}));
    assert_eq!(mistakes(&server, ""), json!([]));
    review_all(&server, "");
    insights(&server, "player=ada").has(json!({"reviewed": 1, "moves": 2}));

    game.request("DELETE", "").send().with_status(204);
    insights(&server, "player=ada").has(json!({"games": 0, "reviewed": 0}));
    assert_eq!(server.database.execute("DELETE FROM performances"), 0);
}

#[test]
fn statistics_group_openings_by_family_and_the_players_side() {
    let server = Server::start();
    server.import(
        "[White \"Ada\"] 1. e4 c5 2. c3 1-0\n\n[White \"Ada\"] 1. e4 c5 2. Nc3 0-1\n\n\
         [Black \"Ada\"] 1. e4 c5 0-1\n\n[White \"Bob\"] 1. e4 e6 1-0",
    );
    server.get("/v1/stats").ok()["families"].has(json!([
        {"name": "Sicilian Defense", "side": null, "games": 3, "wins": {"white": 1, "black": 2}},
        {"name": "French Defense", "games": 1},
    ]));
    server.get("/v1/stats?player=ada").ok()["families"].has(json!([
        {"name": "Sicilian Defense", "side": "white", "games": 2, "player": {"white": {"wins": 1, "losses": 1}}},
        {"name": "Sicilian Defense", "side": "black", "games": 1, "player": {"black": {"wins": 1}}},
    ]));
}
