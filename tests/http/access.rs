//! Keys, deletion, the rate limit and calls from other origins.

use crate::harness::*;

const ADMIN_KEY: &str = "an-admin-key-0123456789";
const API_KEY: &str = "an-api-key-0123456789";
const BOTH_KEYS: [(&str, &str); 2] = [
    ("PLYBOARD_ADMIN_KEY", ADMIN_KEY),
    ("PLYBOARD_API_KEY", API_KEY),
];
const ORIGIN: &str = "https://club.example";

fn creating(server: &Api, unlisted: bool) -> Request {
    server
        .request("POST", "/v1/games")
        .json(json!({"kind": "tic_tac_toe", "unlisted": unlisted}))
}

/// The calls that the API key guards and the rate limit counts.
fn guarded(server: &Api, finished: &Game) -> [Request; 6] {
    [
        creating(server, false),
        server.request("POST", "/v1/import").body("1. e4 *"),
        server.request("GET", "/v1/games"),
        server.request("GET", "/v1/export"),
        server
            .request("POST", "/v1/analysis")
            .json(json!({"kind": "tic_tac_toe", "time_ms": 1})),
        finished.request("POST", "/review"),
    ]
}

fn finished_game(server: &Api) -> Game {
    let game = Game::new(
        server,
        creating(server, false)
            .bearer(API_KEY)
            .send()
            .with_status(201),
    );
    game.play("a1 b1 a2 b2 a3");
    game
}

#[test]
fn the_api_key_guards_its_calls_and_the_admin_key_is_as_good() {
    let server = Server::start_with(&BOTH_KEYS);
    let game = finished_game(&server);
    for request in guarded(&server, &game) {
        request.send().refused("unauthorized");
        for wrong in ["wrong", game.token("x"), &API_KEY[1..]] {
            request.clone().bearer(wrong).send().refused("unauthorized");
        }
        for key in [API_KEY, ADMIN_KEY] {
            let reply = request.clone().bearer(key).send();
            assert!((200..=202).contains(&reply.status), "{reply:?}");
        }
    }
    for rest in ["", "/moves", "/board.txt", "/events", "/review"] {
        assert_eq!(game.get(rest).status, 200);
    }
    server.get("/v1/kinds").ok();
    server.post("/v1/positions", json!({"kind": "chess"})).ok();
    game.refuses(
        game.request("POST", "/resign").bearer(ADMIN_KEY),
        "forbidden",
    );
}

#[test]
fn unlisted_games_appear_only_by_id_or_to_the_admin() {
    let server = Server::start_with(&BOTH_KEYS);
    let created = creating(&server, true)
        .bearer(API_KEY)
        .send()
        .with_status(201);
    let import = server
        .request("POST", "/v1/import?unlisted=true")
        .body("1. e4 *");
    let imported = import.bearer(API_KEY).send().ok()["imported"][0].take();
    for id in [created["id"].text(), imported["id"].text()] {
        server.game(id).state().has(json!({"unlisted": true}));
        for path in ["/v1/games", "/v1/export"] {
            let shown = |key, query: &str| {
                let request = server.request("GET", path).query(query).bearer(key);
                request.send().document().contains(id)
            };
            assert!(!shown(API_KEY, "") && shown(ADMIN_KEY, ""));
            assert!(shown(API_KEY, &format!("ids={id}")));
        }
    }
}

#[test]
fn only_the_admin_deletes_and_the_game_is_then_gone_everywhere() {
    let mut server = Server::start_with(&[BOTH_KEYS[0]]);
    let (game, neighbour) = (server.chess(), server.chess());
    game.moving("white", "e4").key("k").send().ok();
    let delete = game.request("DELETE", "");
    game.refuses(delete.clone(), "unauthorized");
    game.refuses(delete.clone().bearer(game.token("white")), "unauthorized");
    let mut stream = game.watch();
    stream.event();
    let waiter = game
        .request("GET", "?turn=white&wait_ms=60000")
        .in_background();

    let delete = delete.bearer(ADMIN_KEY);
    delete.send().with_status(204);
    assert_eq!(stream.next(), None);
    waiter.join().unwrap().refused("not_found");
    for _ in 0..2 {
        for request in [
            game.request("GET", ""),
            game.moving("white", "e4").key("k"),
            delete.clone(),
        ] {
            request.send().refused("not_found");
        }
        assert_eq!(server.list("").each("id"), json!([neighbour.id()]));
        server.restart();
    }
}

#[test]
fn a_deleted_import_can_be_imported_again() {
    let server = Server::start_with(&[BOTH_KEYS[0]]);
    let pgn = "[Event \"Club night\"]\n[White \"Ada\"]\n\n1. e4 *";
    server
        .import_one(pgn)
        .request("DELETE", "")
        .bearer(ADMIN_KEY)
        .send()
        .with_status(204);
    assert_eq!(server.list("tag=Event:Club+night"), json!([]));
    server
        .import(pgn)
        .has(json!({"imported": [{"duplicate": false}]}));
}

#[test]
fn without_an_admin_nobody_deletes() {
    let server = Server::start_with(&[("PLYBOARD_ADMIN_KEY", ""), BOTH_KEYS[1]]);
    let game = finished_game(&server);
    for key in ["", API_KEY, game.token("x")] {
        game.refuses(game.request("DELETE", "").bearer(key), "unauthorized");
    }
}

#[test]
fn the_rate_limit_counts_the_guarded_calls_and_never_stops_play() {
    let server = Server::start_with(&[
        BOTH_KEYS[1],
        ("PLYBOARD_RATE_LIMIT", "2"),
        ("PLYBOARD_TRUSTED_PROXIES", "192.0.2.1"),
    ]);
    let finished = finished_game(&server);
    let live = Game::new(
        &server,
        creating(&server, false)
            .bearer(API_KEY)
            .send()
            .with_status(201),
    );
    for request in guarded(&server, &finished) {
        // The header counts for nothing, because it is not from the proxy that is named.
        let request = request
            .bearer(API_KEY)
            .header("X-Forwarded-For", "203.0.113.9");
        request.send().refused("rate_limited");
    }
    live.play("b2 a1 c3").has(json!({"ply": 3}));
}

#[test]
fn behind_a_trusted_proxy_each_client_has_its_own_limit() {
    let server = Server::start_with(&[
        ("PLYBOARD_RATE_LIMIT", "1"),
        ("PLYBOARD_TRUSTED_PROXIES", "127.0.0.0/8, 192.0.2.1"),
    ]);
    let from = |chain| {
        server
            .request("GET", "/v1/games")
            .header("X-Forwarded-For", chain)
            .send()
    };
    from("203.0.113.1").ok();
    from("203.0.113.2").ok();
    from("203.0.113.1").refused("rate_limited");
    from("203.0.113.1, 192.0.2.1").refused("rate_limited");
    from("198.51.100.7, 203.0.113.2").refused("rate_limited");
    from("[2001:db8::1]").ok();
    from("[2001:db8:1::1]:4711").ok();
    from("2001:db8::2").refused("rate_limited");
}

#[test]
fn clients_behind_a_proxy_on_loopback_are_rate_limited_by_default() {
    let server = Server::start();
    let list = || server.request("GET", "/v1/games");
    let from = |chain| list().header("X-Forwarded-For", chain).send();
    assert!((0..3000).any(|_| from("127.0.0.1, 203.0.113.1").status == 429));
    from("203.0.113.2").ok();
    list().send().ok();
}

#[test]
fn a_rate_limit_of_zero_is_off() {
    let server = Server::start_with(&[
        ("PLYBOARD_RATE_LIMIT", "0"),
        ("PLYBOARD_TRUSTED_PROXIES", "127.0.0.1"),
    ]);
    // Twice the default, and from afar, because the default exempts loopback.
    for _ in 0..600 {
        let request = server.request("GET", "/v1/games");
        request.header("X-Forwarded-For", "203.0.113.1").send().ok();
    }
}

#[test]
fn on_a_public_server_a_page_on_another_origin_can_act_and_read_the_headers() {
    let server = Server::start_with(&[("PLYBOARD_PUBLIC_URL", "https://games.example.org")]);
    let game = server.chess();
    let listed = |reply: &Reply, header, name| {
        let value = reply.header(header).to_lowercase();
        assert!(value.contains(name), "{header}: {value} lacks {name}");
    };
    let wanted = [
        "authorization",
        "content-type",
        "idempotency-key",
        "if-none-match",
        "last-event-id",
    ];
    let preflight = game
        .request("OPTIONS", "/moves")
        .header("Origin", ORIGIN)
        .header("Access-Control-Request-Method", "POST")
        .header("Access-Control-Request-Headers", &wanted.join(","))
        .send();
    assert!([200, 204].contains(&preflight.status), "{preflight:?}");
    listed(&preflight, "Access-Control-Allow-Methods", "post");
    for name in wanted {
        listed(&preflight, "Access-Control-Allow-Headers", name);
    }
    for request in [
        game.moving("white", "e4"),
        game.moving("white", "e4"),
        server.request("GET", "/v1/nothing"),
    ] {
        let reply = request.header("Origin", ORIGIN).send();
        assert!(["*", ORIGIN].contains(&reply.header("Access-Control-Allow-Origin")));
        for name in ["etag", "location", "retry-after", "server-time"] {
            listed(&reply, "Access-Control-Expose-Headers", name);
        }
    }
}

#[test]
fn a_mistyped_admin_key_does_not_quietly_leave_games_out() {
    let server = Server::start_with(&[BOTH_KEYS[0]]);
    for path in ["/v1/games", "/v1/export"] {
        let request = server.request("GET", path);
        assert_eq!(request.send().status, 200);
        request
            .bearer(&ADMIN_KEY[1..])
            .send()
            .refused("unauthorized");
    }
}
