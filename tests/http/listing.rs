//! The list: its filters and its pages.

use crate::harness::*;

/// Each record's `Round` is its label.
const CLUB: &str = r#"
[Round "a"] [Event "Spring"] [Date "2024.02.28"] [White "Zoë Müller"] [Black "Ada"] 1. e4 1-0
[Round "b"] [Event "Spring"] [Date "2024.03.01"] [White "Ada"] [Black "ZOË MÜLLER"] 1. d4 1-0
[Round "c"] [Event "Cup: final"] [Date "2024.03.31"] [White "Ada"] [Black "Zoë Müller"] 1. f3 e5 2. g4 Qh4# 0-1
[Round "d"] [Event "spring"] [Date "2025.01.01"] [White "100%_O'Neil"] [Black "Adam"] 1. c4 1/2-1/2
[Round "e"] [Date "????.??.??"] [White "Ada"] [Black "Ada"] 1. b3 *
"#;

fn club() -> Server {
    let server = Server::start();
    server.import(CLUB).has(json!({"rejected": []}));
    let seats = json!({"x": {"name": "Ada"}});
    server.create(json!({"kind": "ultimate", "seats": seats, "tags": {"Round": "f"}}));
    let won = server.create(json!({"kind": "tic_tac_toe", "seats": seats, "tags": {"Round": "g"}}));
    won.play("a1 b1 a2 b2 a3");
    let joined = server.create(json!({"kind": "chess", "seats": {"white": {"open": true}, "black": {"open": true}}, "tags": {"Round": "h"}}));
    joined.joining(json!({"name": "Grace"})).send().ok();
    server
}

fn labels<'a>(games: impl Iterator<Item = &'a Value>) -> String {
    games.map(|game| game["tags"]["Round"].text()).collect()
}

#[test]
fn every_filter_selects_the_same_games_in_the_list_and_the_export() {
    let server = club();
    let all = server.list("");
    let ids = format!(
        "ids={},{},0000000000000000",
        all[0]["id"].text(),
        all[7]["id"].text()
    );
    let [zoe, decomposed, odd] =
        ["zoë müller", "Zoe\u{308} Mu\u{308}ller", "100%_o'neil"].map(escaped);
    for (query, oldest_first) in [
        ("", "abcdefgh"),
        ("kind=chess", "abcdeh"),
        ("kind=tic-tac-toe", "g"),
        ("status=waiting", "h"),
        ("status=active", "f"),
        ("status=finished", "abcdeg"),
        ("result=win", "abcg"),
        ("result=draw", "d"),
        ("result=none", "e"),
        ("winner=white", "ab"),
        ("winner=x", "g"),
        ("winner=black", "c"),
        ("reason=checkmate", "c"),
        ("reason=recorded&result=win", "ab"),
        (&ids, "ah"),
        ("tag=Event:Spring", "ab"),
        ("tag=Event:Cup:+final", "c"),
        ("tag=Event:Autumn", ""),
        ("since=2024-03-01&until=2024-03-31", "bc"),
        ("until=2024-02-29", "a"),
        ("since=2025-01-01", "dfgh"),
        ("player=ada", "abcefg"),
        ("player=grace", "h"),
        ("player=ad", ""),
        (&format!("player={zoe}"), "abc"),
        (&format!("player={decomposed}"), "abc"),
        (&format!("player={odd}"), "d"),
        ("player_contains=ADA", "abcdefg"),
        (&format!("player_contains={}", escaped("ÜLL")), "abc"),
        ("player_contains=%25", "d"),
        ("player_contains=_", "d"),
        ("player_contains=%27", "d"),
        ("player_contains=%5C", ""),
        ("player=ada&player_side=black", "ae"),
        ("player=ada&player_side=x", "fg"),
        ("player=ada&player_result=win", "bg"),
        ("player=ada&player_result=loss", "ac"),
        ("player_contains=ada&player_result=draw", "d"),
        (
            &format!("player={zoe}&player_side=black&player_result=loss&since=2024-03-01"),
            "b",
        ),
    ] {
        assert_eq!(
            labels(server.list(query).items().iter().rev()),
            oldest_first,
            "{query}"
        );
        let export = server.get(&format!("/v1/export?{query}")).document();
        let games: Vec<Value> = export.lines().map(|line| line.parse().unwrap()).collect();
        assert_eq!(labels(games.iter()), oldest_first, "export of {query}");
    }
}

#[test]
fn a_listed_game_is_the_game_without_its_legal_moves() {
    let server = club();
    for listed in server.list("").items() {
        assert_eq!(
            *listed,
            server
                .game(listed["id"].text())
                .state()
                .without(&["legal_moves"])
        );
    }
}

#[test]
fn pages_have_no_repeat_or_gap_while_games_are_added() {
    let server = club();
    for (filter, newest_first) in [
        ("player=ada", "gfecba"),
        ("kind=chess", "hedcba"),
        ("tag=Event:Spring", "ba"),
    ] {
        let (mut seen, mut query) = (String::new(), format!("{filter}&limit=2"));
        loop {
            let page = server.get(&format!("/v1/games?{query}")).ok();
            assert_eq!(page["games"].items().len(), 2, "{query}");
            seen += &labels(page["games"].items().iter());
            let Some(cursor) = page["next_cursor"].as_str() else {
                break;
            };
            query = format!("{filter}&limit=2&cursor={}", escaped(cursor));
            let body = match filter {
                "player=ada" => json!({"kind": "ultimate", "seats": {"x": {"name": "Ada"}}}),
                _ => json!({"kind": "chess"}),
            };
            server.create(body);
        }
        assert_eq!(seen, newest_first);
    }
}

#[test]
fn a_page_has_50_games_unless_up_to_200_are_asked_for_and_an_export_has_all() {
    let server = Server::start();
    server.import(String::from_iter(
        (0..1100).map(|round| format!("[Round \"{round}\"] 1. e4 *\n")),
    ));
    assert_eq!(server.list("").items().len(), 50);
    assert_eq!(server.list("limit=200").items().len(), 200);
    let export = server.get("/v1/export").document();
    let rounds = export
        .lines()
        .map(|line| line.parse::<Value>().unwrap()["tags"]["Round"].take());
    assert!(rounds.eq((0..1100).map(|round| json!(round.to_string()))));
}

#[test]
fn a_filter_that_makes_no_sense_is_refused_by_name() {
    let server = Server::start();
    for query in [
        "kind=go",
        "status=over",
        "result=loss",
        "winner=red",
        "reason=boredom",
        "tag=Event",
        "since=yesterday",
        "until=2024-02-30",
        "player_side=white",
        "player_result=win",
        "player_result=won&player=ada",
        "limit=0",
        "limit=201",
        "cursor=nonsense!",
    ] {
        let name = query.split('=').next().unwrap();
        for path in ["/v1/games", "/v1/export"] {
            server
                .get(&format!("{path}?{query}"))
                .refused_for("invalid_request", name);
        }
    }
    for query in ["format=csv", "format=pgn&kind=ultimate"] {
        server
            .get(&format!("/v1/export?{query}"))
            .refused("invalid_request");
    }
    for query in [
        "player=%00",
        "player_contains=%00",
        "tag=Event:%00",
        "tag=%00:a",
        "ids=%00",
        "player=%ff",
    ] {
        let reply = server.get(&format!("/v1/games?{query}"));
        assert!([200, 400].contains(&reply.status), "{reply:?}");
    }
}
