//! Export, and the way back into an empty server.

use rand::prelude::*;

use crate::harness::*;
use crate::importing::ANNOTATED;

const AWKWARD_TEXT: [&str; 5] = [
    "Ada",
    "\"Quoted\" \\ back",
    "<b>&amp;</b>",
    "'); DROP TABLE games;--",
    "张伟 {1-0} [x]",
];

#[track_caller]
pub fn assert_pgn_round_trip(server: &Api) {
    let pgn = server.get("/v1/export?format=pgn").document();
    let copy = Server::start();
    copy.import(&pgn).has(json!({"rejected": []}));
    let again = copy.get("/v1/export?format=pgn").document();
    for (before, after) in pgn.lines().zip(again.lines()) {
        assert_eq!(before, after);
    }
    assert_eq!(pgn.len(), again.len());
}

fn exported_games(server: &Api) -> Vec<Value> {
    let export = server.get("/v1/export").document();
    export.lines().map(|line| line.parse().unwrap()).collect()
}

/// Finished games of every kind, with options, clocks, awkward text and varied endings.
fn played_at_random(seed: u64) -> Server {
    let (server, mut rng) = (Server::start(), StdRng::seed_from_u64(seed));
    let starts = [
        json!({"kind": "tic_tac_toe", "options": {"size": 4, "win_length": 3, "first": "o"}}),
        json!({"kind": "ultimate", "options": {"tiebreak": "most_boards"}}),
        json!({"kind": "chess"}),
        json!({"kind": "chess", "moves": ["e4", "c5"], "options": {"auto_claim": true}}),
        json!({"kind": "chess", "options": {"chess960": true}, "position": "rk4r1/pppppppp/8/8/8/8/PPPPPPPP/RK4R1 w KQkq -"}),
        json!({"kind": "chess", "position": "4k3/P7/8/8/8/8/7p/4K3 b - - 3 27"}),
    ];
    let clocks = [
        json!(null),
        json!({"initial_ms": 600_500, "increment_ms": 250}),
        json!({"per_move_ms": 86_400_000}),
    ];
    for (start, clock) in starts
        .iter()
        .flat_map(|start| clocks.iter().map(move |clock| (start, clock)))
    {
        let sides = if start["kind"] == "chess" {
            ["white", "black"]
        } else {
            ["x", "o"]
        };
        let mut body = start.clone();
        body["clock"] = clock.clone();
        body["seats"] = json!({sides[0]: {"name": AWKWARD_TEXT.choose(&mut rng)}});
        body["tags"] = json!({"Event": AWKWARD_TEXT.choose(&mut rng), "Table": "7"});
        let game = server.create(body);
        let mut state = game.state();
        for _ in 0..rng.random_range(0..30) {
            if let Some(typed) = state["legal_moves"].items().choose(&mut rng) {
                state = game.mv(state["turn"].text(), typed.text()).ok();
            }
        }
        if state["status"] == "active" && game.act(sides[0], "abort").status != 200 {
            game.act(sides[0], "draw/offer").ok();
            game.act(
                sides[1],
                ["resign", "draw/accept"].choose(&mut rng).unwrap(),
            )
            .ok();
        }
    }
    server.import_one(ANNOTATED);
    server
}

#[test]
fn pgn_exported_imported_and_exported_again_is_the_same_text() {
    assert_pgn_round_trip(&played_at_random(1));
}

#[test]
fn ndjson_exported_and_imported_keeps_everything_but_the_version() {
    let (server, copy) = (played_at_random(2), Server::start());
    copy.import(server.get("/v1/export").document())
        .has(json!({"rejected": []}));
    let (before, after) = (exported_games(&server), exported_games(&copy));
    assert_eq!((before.len(), after.len()), (19, 19));
    for (before, after) in before.iter().zip(after) {
        assert_eq!(before["moves"], server.game(before["id"].text()).moves());
        assert_eq!(after.without(&["version"]), before.without(&["version"]));
    }
}

#[test]
fn two_games_with_the_same_moves_stay_two_and_an_export_sent_home_adds_nothing() {
    let server = Server::start();
    let games = [server.chess(), server.chess()];
    for game in &games {
        game.play("f3 e5 g4 Qh4");
    }
    for format in ["pgn", "ndjson"] {
        let export = server
            .get(&format!("/v1/export?format={format}"))
            .document();
        let known = games
            .each_ref()
            .map(|game| json!({"id": game.id(), "duplicate": true}));
        server.import(&export).has(json!({"imported": known}));
        let copy = Server::start();
        for duplicate in [false, true] {
            assert_eq!(
                copy.import(&export)["imported"].each("duplicate"),
                json!([duplicate, duplicate])
            );
        }
    }
}

#[test]
fn a_record_with_a_stored_id_but_other_moves_overwrites_nothing() {
    let server = Server::start();
    let game = server.chess();
    let end = game.play("f3 e5 g4 Qh4");
    let edited = game.get("/pgn").document().replace("f3 e5", "f3 e6");
    let other = server.import_one(&edited);
    assert_ne!(other.id(), game.id());
    assert_eq!(game.state(), end);
    assert_eq!(server.import_one(&edited).id(), other.id());
}

#[test]
fn a_games_pgn_follows_the_export_format() {
    let server = Server::start();
    let game = server.create(json!({
        "kind": "chess", "position": "4k3/8/8/8/8/8/3P4/4K3 b - - 3 27",
        "seats": {"white": {"name": AWKWARD_TEXT[1]}}, "tags": {"Table": "7"},
        "clock": {"initial_ms": 300_000, "increment_ms": 2000},
    }));
    game.play("Kd7 d4 Kd6 Kd2 Kd5 Kd3");
    assert!(game.get("/pgn").document().trim_end().ends_with('*'));
    game.act("black", "resign").ok();
    let reply = game.get("/pgn");
    assert!(reply.header("Content-Type").contains("pgn"));
    let pgn = reply.document();
    let names: Vec<&str> = pgn
        .lines()
        .take(7)
        .map(|line| line.split(' ').next().unwrap())
        .collect();
    assert_eq!(names.concat(), "[Event[Site[Date[Round[White[Black[Result");
    for part in [
        r#"[White "\"Quoted\" \\ back"]"#,
        r#"[Result "1-0"]"#,
        r#"[SetUp "1"]"#,
        r#"[Table "7"]"#,
        r#"[FEN "4k3/8/8/8/8/8/3P4/4K3 b - - 3 27"]"#,
        r#"[TimeControl "300+2"]"#,
        "[Termination ",
        "]\n\n27... Kd7",
        "[%clk 0:05:00",
    ] {
        assert!(pgn.contains(part), "{part} is not in {pgn}");
    }
    assert!(pgn.lines().all(|line| line.len() < 80));
    let grid = server.create(json!({"kind": "ultimate"}));
    grid.get("/pgn").refused_for("invalid_request", "chess");
    assert_eq!(
        server.get("/v1/export?format=pgn").document().trim_end(),
        pgn.trim_end()
    );
}

#[test]
fn a_name_stays_text_in_a_picture() {
    let server = Server::start();
    let game =
        server.create(json!({"kind": "chess", "seats": {"white": {"name": "<script>1</script>"}}}));
    let picture = game.get("/board.svg").document();
    assert!(picture.contains("<svg") && !picture.contains("<script"));
}

#[test]
fn an_export_that_fails_midway_does_not_look_complete() {
    let mut server = Server::start();
    server.import(String::from_iter(
        (0..600).map(|round| format!("[Round \"{round}\"] 1. d4 *\n")),
    ));
    server.chess().play("e4 e5");
    server.damage_move("e2e4", "a1h8");
    for format in ["ndjson", "pgn"] {
        if let Ok(reply) = server
            .request("GET", &format!("/v1/export?format={format}"))
            .try_send()
        {
            reply.refused("internal");
        }
    }
}
