//! A match of two: its opening book, its games at once, and its Elo interval.

use crate::harness::*;

const SICILIAN: &str = "rnbqkbnr/pp1ppppp/8/2p5/4P3/8/PPPP1PPP/RNBQKBNR w KQkq -";

/// The same board, told apart by its move number.
fn opening(number: usize) -> String {
    format!("{SICILIAN} 0 {number}")
}

fn started(server: &Api, changes: Value) -> Event {
    let event = Event::new(&server.account("Eve"), changes);
    event.enter(["Ada", "Bob"]);
    event.direct("start").ok();
    event
}

#[test]
fn a_book_is_read_as_such_files_come() {
    let server = Server::start();
    let eve = server.account("Eve");
    let lines = [
        "\u{feff}# Sicilians",
        "",
        &format!("{SICILIAN} hmvc 0; fmvn 1; c0 \"a # b; c\";"),
        "  ; another comment",
        &format!("\t{} // the main line", opening(2)),
        "% and one more",
        &format!("\u{feff}{SICILIAN} bm Qxf7#; id \"x #3\"; fmvn 3;# hmvc 9;"),
        "\u{1a}",
    ];
    let creating = |positions: Value| {
        eve.post(
            "/v1/tournaments",
            plan(json!({"kind": "chess", "positions": positions})),
        )
    };
    for sent in [
        json!(lines),
        json!(lines.map(|line| format!("{line}\r"))),
        json!(lines.map(|line| format!("{line}\r\n"))),
        json!([lines.join("\r\n")]),
        json!([lines.join("\r")]),
    ] {
        let created = creating(sent.clone()).with_status(201);
        assert_eq!(created["positions"], json!([1, 2, 3].map(opening)));
        let with_slip = [sent.items(), &[json!("rnbqkbnr/pppppppp w KQkq -")]].concat();
        creating(with_slip.into()).refused_for("invalid_position", "Position 4, on line 9 ");
    }
    creating(json!(["# nothing", ""])).refused_for("invalid_position", "only blank lines");
    creating(json!(vec![SICILIAN; 10_001])).refused_for("too_large", "line 10001");
}

#[test]
fn a_large_book_is_played_in_order_and_kept_out_of_other_answers_and_writes() {
    let mut server = Server::start_with(&[("PLYBOARD_ADMIN_KEY", crate::operations::ADMIN_KEY)]);
    let line = |number| format!("{SICILIAN} hmvc 0; fmvn {number}; c0 \"Sicilian Defence\";");
    let lines = Vec::from_iter((1..=5000).map(line));
    let event = started(
        &server,
        json!({"kind": "chess", "cycles": 4, "positions": lines}),
    );
    let rename = event.organiser.request("PATCH", &event.path);
    rename.json(json!({"name": "Renamed"})).send().ok();
    server.restart();
    for number in [1, 1, 2] {
        let game = eventually("a game", || event.in_play().pop());
        let ruled = event.rule(&game, json!({"result": "draw"})).ok();
        assert_eq!(ruled["start_position"], opening(number));
    }
    let state = event.state();
    assert_eq!(
        (
            state["positions"].items().len(),
            state["position_count"].number()
        ),
        (0, 5000)
    );
    let book = server.get(&format!("{}/positions", event.path)).ok();
    assert_eq!(book["positions"], Value::from_iter((1..=5000).map(opening)));

    let rows_with_book = || {
        let rows = server.database.dump().into_iter();
        Vec::from_iter(rows.filter(|row| row.contains(&opening(5000))))
    };
    assert!(matches!(&rows_with_book()[..], [row] if row.starts_with("books")));
    let deleting = server
        .signed(crate::operations::ADMIN_KEY)
        .request("DELETE", &event.path);
    deleting.send().with_status(204);
    assert!(rows_with_book().is_empty());
}

#[test]
fn positions_that_an_earlier_version_kept_in_the_plan_outlast_an_edit() {
    let mut server = Server::start();
    let event = Event::new(&server.account("Eve"), json!({}));
    server.kill();
    server.database.execute(
        r#"UPDATE tournaments SET plan = replace(plan, '"starts_at"', '"positions":[".../.x./... o"],"starts_at"')"#,
    );
    server.restart();
    let rename = event.organiser.request("PATCH", &event.path);
    rename.json(json!({"name": "Renamed"})).send().ok();
    server.restart();
    assert_eq!(event.state()["positions"], json!([".../.x./... o"]));
}

#[test]
fn with_pauses_a_match_plays_its_games_in_sets() {
    for pace in [
        json!({"round_gap_ms": 600_000}),
        json!({"manual_rounds": true}),
    ] {
        let (server, mut changes) = (Server::start(), pace);
        (changes["cycles"], changes["games_at_once"]) = (7.into(), 4.into());
        let event = started(&server, changes);
        let first = event.in_play();
        assert_eq!(first.len(), 4);
        for game in &first {
            event.rule(game, json!({"result": "draw"})).ok();
            assert_eq!(event.state()["round"], 4);
        }
        event.direct("next-round").ok();
        assert_eq!(event.in_play().len(), 3);
    }
}

#[test]
fn the_elo_interval_is_counted_by_pairs() {
    let server = Server::start();
    let changes = json!({"cycles": 14, "games_at_once": 14});
    let event = Event::new(&server.account("Eve"), changes);
    let players = event.enter(["Ada", "Bob"]);
    event.direct("start").ok();
    // Number 1 is x in the first game of each pair. Most of these openings are won by whoever has x.
    let winners = "xx xx xx xo x= == o-".replace(' ', "");
    let games = event.in_play();
    for (index, id) in games.iter().enumerate() {
        let [x, o] = [index, index + 1].map(|turn| players[turn % 2].token());
        Game::new(&server, json!({"id": id, "tokens": {"x": x, "o": o}})).play("a1 b2");
    }
    let score = |results: std::ops::Range<usize>| {
        for (game, winner) in games[results.clone()].iter().zip(winners[results].chars()) {
            let body = match winner {
                '-' => json!({"result": "none"}),
                '=' => json!({"result": "draw"}),
                _ => json!({"result": "win", "winner": winner}),
            };
            event.rule(game, body).ok();
        }
        event.state()["match"].clone()
    };
    let elo = |score: &Value| {
        ["elo_low", "elo", "elo_high"].map(|end| score[end].as_f64().map(f64::round))
    };
    let even = score(0..12);
    even.has(json!({"wins": 6, "draws": 3, "losses": 3, "pairs": [0, 0, 4, 1, 1]}));
    assert_eq!(elo(&even), [-19.0, 89.0, 218.0].map(Some));
    let odd = score(12..14);
    odd.has(json!({"losses": 4, "pairs": [0, 0, 4, 1, 1]}));
    assert_eq!(elo(&odd), [-65.0, 54.0, 188.0].map(Some));
}
