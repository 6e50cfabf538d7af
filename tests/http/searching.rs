//! Words, openings, ratings, sorting, statistics and names.

use crate::harness::*;

const NAJDORF: &str = "1. e4 c5 2. Nf3 d6 3. d4 cxd4 4. Nxd4 Nf6 5. Nc3 a6";
const KINGS_INDIAN: &str = "1. d4 Nf6 2. c4 g6 3. Nc3 Bg7 4. e4 d6";

/// Rounds 1 to 5; the last is unlisted.
fn club(server: &Server) {
    let game = |round, [white, black]: [&str; 2], tags: &str, moves: &str| {
        format!("[Round \"{round}\"] [White \"{white}\"] [Black \"{black}\"] {tags}\n{moves}\n\n")
    };
    let (reti, carlsen, so) = ("Réti, Richard", "Carlsen, Magnus", "So, Wesley");
    let rated =
        r#"[Event "Tata Steel Masters"] [WhiteElo "2850"] [BlackElo "2770"] [Date "2019.01.20"]"#;
    server.import(
        [
            game(1, [carlsen, so], rated, &format!("{NAJDORF} 1-0")),
            game(
                2,
                [so, carlsen],
                r#"[WhiteElo "2770"] [Date "2021.??.??"]"#,
                &format!("{KINGS_INDIAN} 1/2-1/2"),
            ),
            game(3, [reti, "Sokolov, Ivan"], "", "1. Nf3 d5 2. c4 *"),
            game(4, [reti, carlsen], r#"[Date "2019.01.20"]"#, "1. e4 c5 0-1"),
        ]
        .concat(),
    );
    let hidden = game(
        5,
        ["Secret, Sam", carlsen],
        r#"[Date "2020.01.01"]"#,
        &format!("{NAJDORF} 1-0"),
    );
    server
        .request("POST", "/v1/import?unlisted=true")
        .body(hidden)
        .send()
        .ok();
}

#[track_caller]
fn rounds(server: &Server, query: &str) -> String {
    let games = server.list(query);
    games
        .items()
        .iter()
        .map(|game| game["tags"]["Round"].text())
        .collect()
}

#[test]
fn each_filter_finds_just_its_games_from_fresh_rows_and_from_the_stored_index() {
    let mut server = Server::start();
    club(&server);
    for _ in 0..2 {
        for (query, expected) in [
            ("player_like=reti", "43"),
            ("player_like=Magnus+Carlsen", "421"),
            ("player_like=so", "21"),
            (
                "player_like=carlsen&player_side=black&player_result=win",
                "4",
            ),
            ("player_like=carlsen&opponent=wesley", "21"),
            ("player=so,+wesley&opponent=carlsen&player_side=white", "2"),
            ("player_contains=soko&sort=played_on", "3"),
            ("event=masters+tata", "1"),
            ("eco=b90", "1"),
            ("eco=B20-B99", "41"),
            ("eco=B20-B99&tag=Round:4", "4"),
            ("eco=A00-E99&result=none", "3"),
            ("opening=kings+indian", "2"),
            (
                "opening=sicilian&winner=white&since=2019-01-20&until=2019-01-20",
                "1",
            ),
            ("min_rating=2770", "1"),
            ("min_rating=2771", ""),
            ("max_rating=2849", ""),
            ("sort=played_on", "1423"),
            ("sort=-played_on", "2413"),
        ] {
            assert_eq!(rounds(&server, query), expected, "{query}");
        }
        server.restart();
        server.index_is_stored();
    }
}

#[test]
fn names_openings_and_ratings_are_found_as_people_spell_them() {
    let server = Server::start();
    server.import(format!(
        r#"[Round "1"] [White "Weiß-Müller, A."] [WhiteELO "2110"] [BlackElo "1930 (club)"] {NAJDORF} *
        [Round "2"] [White "Mueller, B."] [event "Höhenpokal"] 1. d4 Nf6 2. c4 g6 3. Nc3 d5 *
        [Round "3"] {KINGS_INDIAN} *
        [Round "4"] 1. d4 Nf6 *"#
    ));
    for (query, expected) in [
        ("player_like=mueller", "21"),
        ("player_like=M%C3%BCller", "21"),
        ("player_like=muller", "1"),
        ("event=hoehenpokal", "2"),
        ("opening=Sicilian+Defence", "1"),
        ("opening=gruenfeld", "2"),
        ("opening=indian+defense", "43"),
        ("family=indian+defense", "4"),
        ("family=Sicilian+Defense", "1"),
        ("family=Sicilian", ""),
        ("min_rating=1930", "1"),
    ] {
        assert_eq!(rounds(&server, query), expected, "{query}");
    }
    assert_eq!(
        server.get("/v1/names?q=muel").ok()["names"].items().len(),
        2
    );
}

#[test]
fn a_sorted_list_is_paged_and_exported_in_its_order() {
    let server = Server::start();
    club(&server);
    for sort in ["played_on", "-played_on"] {
        let (mut paged, mut cursor) = (Vec::new(), Some(String::new()));
        while let Some(after) = cursor {
            let page = server
                .get(&format!("/v1/games?sort={sort}&limit=1{after}"))
                .ok();
            paged.push(page["games"][0]["id"].clone());
            cursor = page["next_cursor"]
                .as_str()
                .map(|next| format!("&cursor={next}"));
        }
        assert_eq!(
            json!(paged),
            server.list(&format!("sort={sort}")).each("id")
        );
        let export = server.get(&format!("/v1/export?sort={sort}")).document();
        let lines = export
            .lines()
            .map(|line| serde_json::from_str::<Value>(line).unwrap());
        assert_eq!(lines.collect::<Value>().each("id"), json!(paged));
    }
}

#[test]
fn a_game_in_play_is_found_by_its_names_and_its_opening_as_they_change() {
    let server = Server::start();
    let game = server.create(json!({"kind": "chess", "seats": {"white": {"name": "Zoë Ash"}}}));
    assert_eq!(
        server.list("player_like=zoe").each("opening"),
        json!([null])
    );
    let sicilian = json!({"eco": "B20", "name": "Sicilian Defense", "ply": 2});
    assert_eq!(game.play("e4 c5")["opening"], sicilian);
    assert_eq!(server.list("eco=B20").each("opening"), json!([sicilian]));
    game.act("black", "takeback/offer").ok();
    let back = game.act("white", "takeback/accept").ok();
    back.has(json!({"opening": {"eco": "B00", "ply": 1}}));
    assert_eq!(server.list("eco=B20"), json!([]));
    assert_eq!(server.list("").each("opening"), json!([back["opening"]]));
}

#[test]
fn statistics_and_names_count_listed_games_alone() {
    let server = Server::start_with(&[("PLYBOARD_ADMIN_KEY", "boss")]);
    club(&server);
    let get = |path| server.request("GET", path).bearer("boss").send().ok();
    get("/v1/stats").has(json!({
        "games": 4, "wins": {"white": 1, "black": 1}, "draws": 1, "no_result": 1, "player": null,
        "years": [{"year": 2019, "games": 2}, {"year": 2021, "games": 1, "draws": 1}], "indexing": 0,
    }));
    get("/v1/stats?player_like=carlsen&opening=sicilian").has(json!({
        "player": {"white": {"wins": 1, "draws": 0, "losses": 0}, "black": {"wins": 1, "draws": 0, "losses": 0}},
        "openings": [{"eco": "B20", "games": 1}, {"eco": "B90", "player": {"white": {"wins": 1}}}],
    }));
    let names = json!([{"name": "So, Wesley", "games": 2}, {"name": "Sokolov, Ivan", "games": 1}]);
    assert_eq!(get("/v1/names?q=S")["names"], names);
    assert_eq!(get("/v1/explorer?kind=chess&moves=e4,c5")["games"], 2);
}

#[test]
fn a_filter_that_does_not_fit_is_named() {
    let server = Server::start();
    for (path, code, cause) in [
        ("games?eco=Z99", "invalid_request", "eco"),
        ("games?eco=B99-B20", "invalid_request", "rising"),
        ("games?event=--", "invalid_request", "event"),
        ("games?opponent=so", "invalid_request", "need player"),
        (
            "games?player=a&player_like=b",
            "invalid_request",
            "just one",
        ),
        (
            "games?min_rating=2000&max_rating=1999",
            "invalid_request",
            "above",
        ),
        ("games?sort=name", "invalid_request", "-played_on"),
        ("games?position=...", "invalid_request", "needs kind"),
        ("games?kind=chess&position=8/8", "invalid_position", ""),
        ("games?import=1", "invalid_request", "import"),
        ("stats?sort=played_on", "invalid_request", "sort"),
        ("names", "invalid_request", "q"),
        ("explorer", "invalid_request", "kind"),
        ("explorer?kind=chess&size=4", "invalid_options", "size"),
        (
            "explorer?kind=tic_tac_toe&size=x",
            "invalid_request",
            "size",
        ),
        ("explorer?kind=chess&moves=e4,Ra6", "path_blocked", "a6"),
    ] {
        server.get(&format!("/v1/{path}")).refused_for(code, cause);
    }
}

#[test]
fn the_counts_are_guarded_like_the_list() {
    let server = Server::start_with(&[("PLYBOARD_API_KEY", "k")]);
    for path in ["/v1/stats", "/v1/names?q=a", "/v1/explorer?kind=chess"] {
        server.get(path).refused("unauthorized");
        server.request("GET", path).bearer("k").send().ok();
    }
}

#[test]
fn unlisted_games_are_counted_for_a_caller_who_picks_them_out() {
    let server = Server::start();
    let event = Event::new(&server.account("Org"), json!({"unlisted": true}));
    for player in ["Ada", "Bob"].map(|name| server.account(name)) {
        event.ask(&player, "join", json!({})).ok();
    }
    event.direct("start").ok();
    let game = eventually("the game", || event.in_play().pop());
    let count = |query: &str| server.get(&format!("/v1/{query}")).ok()["games"].number();
    for name in ["Ada", "Bob"] {
        assert_eq!(count(&format!("stats?account={name}&to_move=true")), 0);
    }
    event.give_round_to_x();
    for route in ["stats", "explorer"] {
        let filters = [
            format!("&tournament={}", event.id()),
            format!("&ids={game}"),
            String::new(),
        ];
        let counts = filters.map(|filter| count(&format!("{route}?kind=tic_tac_toe{filter}")));
        assert_eq!(counts, [1, 1, 0], "{route}");
    }
}
