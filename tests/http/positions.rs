//! Position search and the explorer, against a plain replay of the games.

use std::collections::BTreeMap;

use rand::prelude::*;

use crate::harness::*;

const ADMIN: &str = "boss";

/// The FEN without its counters; the other kinds' positions have fewer fields.
fn plain(position: &Value) -> String {
    Vec::from_iter(position.text().split(' ').take(4)).join(" ")
}

/// A game as the API shows it, with its positions and the move played in each.
struct Known {
    state: Value,
    line: Vec<(String, Option<String>)>,
}

impl Known {
    fn read(game: &Game) -> Known {
        let (state, moves) = (game.state(), game.moves());
        let later = moves.items().iter().map(|mv| plain(&mv["position"]));
        let played = moves
            .items()
            .iter()
            .map(|mv| Some(mv["move"].text().to_owned()));
        let line = [plain(&state["start_position"])]
            .into_iter()
            .chain(later)
            .zip(played.chain([None]))
            .collect();
        Known { state, line }
    }
}

/// Few moves are chosen among, so that games meet, transpose and repeat.
fn add_game(server: &Server, kind: &str, rng: &mut StdRng) -> String {
    let game = server.create(json!({"kind": kind}));
    let mut state = game.state();
    for _ in 0..rng.random_range(2..12) {
        let legal = state["legal_moves"].items();
        let usual = Vec::from_iter(
            legal
                .iter()
                .filter(|mv| "g1f3 f3g1 g8f6 f6g8 e2e4 e4e5 d7d5 e5d6".contains(mv.text())),
        );
        let Some(mv) = usual
            .choose(rng)
            .copied()
            .or(legal[..legal.len().min(3)].choose(rng))
        else {
            break;
        };
        state = game.mv(state["turn"].text(), mv.text()).ok();
    }
    if let Some(side) = state["turn"].as_str().filter(|_| rng.random_bool(0.9)) {
        if rng.random_bool(0.3) {
            let other = state["last_move"]["side"].text();
            game.act(other, "takeback/offer").ok();
            game.act(side, "takeback/accept").ok();
        }
        game.act(side, "resign").ok();
    }
    game.id().into()
}

fn check(server: &Server, kind: &str, games: &[Known], position: &str) {
    let (mut listed, mut counted, mut moves) = (Vec::new(), Vec::new(), BTreeMap::<_, i64>::new());
    for Known { state, line } in games.iter().rev() {
        let reached = line.iter().position(|(at, _)| at == position);
        let Some(ply) =
            reached.filter(|_| state["status"] == "finished" && state["unlisted"] == false)
        else {
            continue;
        };
        listed.push(json!({"id": state["id"], "matched_ply": ply}));
        if state["outcome"]["result"] != "none" {
            counted.push(&state["outcome"]);
            line[ply]
                .1
                .iter()
                .for_each(|mv| *moves.entry(mv.as_str()).or_default() += 1);
        }
    }
    let query = format!("kind={kind}&position={}", escaped(position));
    server.list(&query).has(json!(listed));
    let found = server.get(&format!("/v1/explorer?{query}")).ok();
    let won_by = |winner: Value| {
        counted
            .iter()
            .filter(|outcome| outcome["winner"] == winner)
            .count()
    };
    found.has(json!({"games": counted.len(), "draws": won_by(Value::Null), "indexing": 0}));
    for (side, wins) in found["wins"].as_object().unwrap() {
        assert_eq!(*wins, won_by(json!(side)), "{query}");
    }
    let shown = found["moves"].items();
    assert!(shown.is_sorted_by_key(|mv| -mv["games"].number()));
    assert_eq!(
        BTreeMap::from_iter(
            shown
                .iter()
                .map(|mv| (mv["move"].text(), mv["games"].number()))
        ),
        moves,
        "{query}"
    );
}

#[test]
fn every_kind_is_found_as_a_replay_finds_it_through_imports_edits_deletes_and_restarts() {
    for (kind, seed) in [("tic_tac_toe", 1), ("ultimate", 2), ("chess", 3)] {
        let mut server = Server::start_with(&[("PLYBOARD_ADMIN_KEY", ADMIN)]);
        let (mut rng, mut games) = (StdRng::seed_from_u64(seed), Vec::<Known>::new());
        for step in 0..45 {
            let place = rng.random_range(0..games.len().max(1));
            let target = games
                .get(place)
                .map(|game| server.game(game.state["id"].text()));
            match (step % 9, target) {
                (8, _) => {
                    server.restart();
                    server.index_is_stored();
                }
                (7, Some(game)) => {
                    game.request("DELETE", "")
                        .bearer(ADMIN)
                        .send()
                        .with_status(204);
                    games.remove(place);
                }
                (2 | 5, Some(game)) if games[place].state["status"] == "finished" => {
                    let mut copy = game.state().without(&["id"]);
                    (copy["moves"], copy["tags"]) =
                        (game.moves(), json!({"Round": step.to_string()}));
                    games.push(Known::read(&server.import_one(copy.to_string())));
                }
                (4 | 6, _)
                    if let Some(place) = games
                        .iter()
                        .rposition(|game| game.state["tags"] != json!({})) =>
                {
                    let game = server.game(games[place].state["id"].text());
                    let edits = [
                        json!({"unlisted": rng.random_bool(0.5)}),
                        json!({"outcome": {"result": "draw"}}),
                        json!({"outcome": {"result": "none"}}),
                    ];
                    let reply = game
                        .request("PATCH", "")
                        .bearer(ADMIN)
                        .json(edits.choose(&mut rng).unwrap().clone())
                        .send();
                    assert!(
                        reply.status == 200 || reply.body.contains("board decides"),
                        "{reply:?}"
                    );
                    games[place] = Known::read(&game);
                }
                _ => games.push(Known::read(
                    &server.game(&add_game(&server, kind, &mut rng)),
                )),
            }
            for _ in 0..2 {
                let (position, _) = games
                    .choose(&mut rng)
                    .unwrap()
                    .line
                    .choose(&mut rng)
                    .unwrap();
                check(&server, kind, &games, position);
            }
        }
    }
}

#[test]
fn a_position_may_be_a_line_of_epd() {
    let server = Server::start();
    server.import("1. e4 c5 2. Nf3 d6 1-0");
    let board = "rnbqkbnr/pp1ppppp/8/2p5/4P3/5N2/PPPP1PPP/RNBQKB1R b KQkq -";
    let epd = format!("{board} bm d6; hmvc 1; fmvn 2;");
    let query = format!("kind=chess&position={}", epd.replace(' ', "+"));
    server.list(&query).has(json!([{"matched_ply": 3}]));
    let explored = server.get(&format!("/v1/explorer?{query}")).ok();
    assert_eq!(explored["moves"].each("notation"), json!(["d6"]));
    let body = json!({"kind": "chess", "position": epd});
    let viewed = server.post("/v1/positions", body).ok();
    assert_eq!(viewed["position"], format!("{board} 1 2"));
}

#[test]
fn a_search_drops_castling_rights_unless_a_game_had_them() {
    let server = Server::start();
    let [stale, shuffled] = [
        "6k1/8/8/8/8/8/8/R3K3 b KQkq -",
        "2r1k2r/8/8/8/8/8/8/6K1 b kq -",
    ];
    let careless = shuffled.replace("6K1", "1K6");
    for (fen, mv) in [(stale, "Kg7"), (shuffled, "O-O-O"), (&careless, "O-O")] {
        let game = server.import_one(format!("[FEN \"{fen}\"] 1... {mv} 0-1"));
        let query = format!("kind=chess&position={}", fen.replace(' ', "+"));
        assert_eq!(server.list(&query).each("id"), json!([game.id()]), "{fen}");
        let explored = server.get(&format!("/v1/explorer?{query}")).ok();
        assert_eq!(explored["moves"].items().len(), 1, "{fen}");
    }
}

#[test]
fn the_explorer_takes_moves_as_people_paste_them() {
    let server = Server::start();
    server.import("1. e4 e5 2. Nf3 Nc6 1-0");
    let explore = |moves: &str| {
        let moves = String::from_iter(form_urlencoded::byte_serialize(moves.as_bytes()));
        server.get(&format!("/v1/explorer?kind=chess&moves={moves}"))
    };
    for moves in [
        "e4,e5,Nf3",
        "1. e4 e5 2. Nf3",
        "1.e4 e5\n2.Nf3 2...",
        "1. e4! {Best.} e5 (1... c5) 2. Nf3 $1 *",
    ] {
        assert_eq!(
            explore(moves).ok()["moves"].each("notation"),
            json!(["Nc6"]),
            "{moves}"
        );
    }
    explore("1. e4 -- 2. d4").refused_for("unreadable_move", "cannot pass");
    explore("1. e4 {e5").refused_for("invalid_request", "never closed");
}

#[test]
fn the_explorer_keeps_apart_grids_that_are_won_differently() {
    let server = Server::start();
    for (win_length, mv) in [(3, "a1"), (4, "b2")] {
        let game = server.create(
            json!({"kind": "tic_tac_toe", "options": {"size": 4, "win_length": win_length}}),
        );
        game.play(mv);
        game.act("o", "resign").ok();
    }
    for (options, moves) in [
        ("size=4&win_length=3", json!(["a1"])),
        ("size=4", json!(["b2"])),
        ("size=3", json!([])),
    ] {
        let found = server
            .get(&format!("/v1/explorer?kind=tic_tac_toe&{options}"))
            .ok();
        assert_eq!(found["moves"].each("move"), moves);
    }
}

#[test]
fn a_long_backlog_is_reported_and_indexed_across_a_restart() {
    const GAMES: i64 = 13_000;
    let mut server = Server::start();
    let line = |round| {
        let (moves, outcome) = (
            json!([{"move": "b2"}]),
            json!({"result": "draw", "reason": "agreement"}),
        );
        json!({"kind": "tic_tac_toe", "moves": moves, "outcome": outcome, "seats": {"x": {"name": format!("P{round}")}}}).to_string() + "\n"
    };
    server.import(String::from_iter((0..GAMES).map(line)));
    let covers_all = |server: &Server| {
        let found = server.get("/v1/explorer?kind=tic_tac_toe").ok();
        assert!(
            found["games"].number() + found["indexing"].number() >= GAMES,
            "{found}"
        );
        (found["indexing"] == 0).then(|| assert_eq!(found["moves"][0]["games"], GAMES))
    };
    server.kill();
    server.database.execute("DELETE FROM index_blocks");
    server.restart();
    covers_all(&server);
    server.restart();
    eventually("the index", || covers_all(&server));
}
