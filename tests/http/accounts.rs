//! Accounts, their passwords and tokens, and their seats.

use crate::harness::*;
use crate::operations::ADMIN_KEY;

const PASSWORD: &str = "caf\u{e9} au lait";

fn signing_in(server: &Api, name: &str, password: &str) -> Request {
    server
        .request("POST", "/v1/tokens")
        .json(json!({"name": name, "password": password}))
}

fn with_password(server: &Api, name: &str) -> Api {
    let made = server.post("/v1/accounts", json!({"name": name, "password": PASSWORD}));
    server.signed(made.with_status(201)["token"].text())
}

#[test]
fn a_name_is_checked_and_unique_in_any_case() {
    let server = Server::start();
    let made = server
        .post("/v1/accounts", json!({"name": " Ada_1- ", "bot": true}))
        .with_status(201);
    let unrated = json!({"rating": 1500, "deviation": 350, "provisional": true, "games": 0});
    made.has(json!({"name": "Ada_1-", "bot": true, "online": false, "closed": false, "ratings": {"chess": unrated}}));
    assert_eq!(
        server.get("/v1/accounts/ADA_1-").ok(),
        made.without(&["token"])
    );
    server
        .post("/v1/accounts", json!({"name": "aDa_1-"}))
        .refused("name_taken");
    for name in [
        "",
        "a",
        "Me",
        "OPEN",
        "two words",
        "Ad\u{e1}",
        &"a".repeat(31),
    ] {
        server
            .post("/v1/accounts", json!({"name": name}))
            .refused_for("invalid_request", "name");
    }
    for password in ["seven77", &"\u{e9}".repeat(257)] {
        server
            .post("/v1/accounts", json!({"name": "bob", "password": password}))
            .refused_for("invalid_request", "8 to 256");
    }
    server.get("/v1/accounts/bob").refused("not_found");
}

#[test]
fn a_password_signs_in_and_a_new_one_revokes_every_other_token() {
    let server =
        Server::start_with(&[("PLYBOARD_ADMIN_KEY", ADMIN_KEY), ("PLYBOARD_LOG", "debug")]);
    let first = with_password(&server, "Ada");
    for (name, password) in [("Ada", "wrong"), ("nobody", PASSWORD), ("?", PASSWORD)] {
        signing_in(&server, name, password)
            .send()
            .refused("unauthorized");
    }
    let second = server.signed(
        signing_in(&server, "ADA", "cafe\u{301} au lait")
            .send()
            .with_status(201)["token"]
            .text(),
    );
    second
        .get("/v1/tokens")
        .ok()
        .has(json!({"tokens": [{"current": false}, {"current": true}]}));
    let mut stream = first.follow("/v1/me/events");

    let change = |caller: &Api, body| {
        caller
            .request("PUT", "/v1/accounts/ada/password")
            .json(body)
            .send()
    };
    change(&second, json!({"password": "a new one"})).refused_for("forbidden", "old_password");
    change(
        &second,
        json!({"password": "a new one", "old_password": "wrong"}),
    )
    .refused("forbidden");
    change(
        &second,
        json!({"password": "a new one", "old_password": PASSWORD}),
    )
    .with_status(204);
    first.get("/v1/me").refused("unauthorized");
    assert_eq!(stream.next(), None);
    second.get("/v1/me").ok();

    change(
        &server.signed(ADMIN_KEY),
        json!({"password": "reset by admin"}),
    )
    .with_status(204);
    second.get("/v1/me").refused("unauthorized");
    signing_in(&server, "Ada", "reset by admin")
        .send()
        .with_status(201);
    let log = server.log();
    assert!(
        [first.token(), second.token(), "au lait", "a new one"]
            .iter()
            .all(|secret| !log.contains(secret))
    );
}

#[test]
fn wrong_passwords_hold_back_their_address_and_not_the_owner() {
    let server = Server::start();
    with_password(&server, "Ada");
    let from = |address, password| {
        signing_in(&server, "ada", password)
            .header("X-Forwarded-For", address)
            .send()
    };
    for _ in 0..10 {
        from("203.0.113.9", "guess").refused("unauthorized");
    }
    from("203.0.113.9", PASSWORD).refused("rate_limited");
    from("203.0.113.10", PASSWORD).with_status(201);
}

#[test]
fn tokens_are_limited_but_the_password_still_gets_one() {
    let server = Server::start();
    let ada = with_password(&server, "Ada");
    let oldest =
        server.signed(signing_in(&server, "Ada", PASSWORD).send().with_status(201)["token"].text());
    for _ in 0..98 {
        ada.post("/v1/tokens", json!({"label": "bot"}))
            .with_status(201);
    }
    ada.post("/v1/tokens", json!({}))
        .refused_for("limit_reached", "100");
    signing_in(&server, "Ada", PASSWORD).send().with_status(201);
    oldest.get("/v1/me").refused("unauthorized");
    assert_eq!(ada.get("/v1/tokens").ok()["tokens"].items().len(), 100);
}

#[test]
fn an_account_is_limited_apart_from_its_address() {
    let server = Server::start_with(&[("PLYBOARD_RATE_LIMIT", "3")]);
    let [ada, bob] = ["Ada", "Bob"].map(|name| server.account(name));
    assert_eq!(
        [(); 4].map(|()| ada.get("/v1/games").status),
        [200, 200, 200, 429]
    );
    bob.get("/v1/games").ok();
    server.get("/v1/games").ok();
}

#[test]
fn an_account_that_joins_under_another_name_is_refused() {
    let server = Server::start();
    let ada = server.account("Ada");
    let game = server.create(json!({"kind": "chess", "seats": {"black": {"open": true}}}));
    let join = |name| game.joining(json!({"name": name})).bearer(ada.token());
    game.refuses(join("Nobody"), "invalid_request");
    let joined = join("ada").send().ok();
    joined.has(json!({"seats": {"black": {"name": "Ada", "account": "Ada"}}}));
}

#[test]
fn an_accounts_games_are_told_from_those_of_a_guest_with_its_name() {
    let server = Server::start();
    let (ada, bob) = (server.account("Ada"), server.account("Bob"));
    let game = server.create(json!({"kind": "chess", "tags": {"WhiteAccount": "Ada"}, "seats": {"white": {"name": "Ada"}, "black": {"open": true}}}));
    let joined = game.joining(json!({})).bearer(ada.token()).send().ok();
    joined.has(json!({"tokens": {}, "seats": {"white": {"account": null}, "black": {"name": "Ada", "account": "Ada"}}}));
    assert_eq!(
        game.joining(json!({})).bearer(ada.token()).send().ok(),
        joined
    );
    game.play("e4");
    let reply = game.request("POST", "/moves").json(json!({"move": "e5"}));
    game.refuses(reply.clone().bearer(bob.token()), "forbidden");
    let by_turn =
        || [true, false].map(|is| server.list(&format!("account=ada&to_move={is}")).each("id"));
    assert_eq!(by_turn(), [json!([game.id()]), json!([])]);
    reply.bearer(ada.token()).send().ok();
    assert_eq!(by_turn(), [json!([]), json!([game.id()])]);
    game.act("white", "resign").ok();

    let pgn = game.get("/pgn").document();
    assert!(
        pgn.contains("[WhiteAccount \"?\"]") && pgn.contains("[BlackAccount \"Ada\"]"),
        "{pgn}"
    );
    assert!(
        game.get("?format=text")
            .document()
            .contains("White (Ada) against Black (@Ada)")
    );
    for sort in ["", "&sort=played_on"] {
        let count = |query: &str| {
            server
                .list(&format!("account=ADA&{query}{sort}"))
                .items()
                .len()
        };
        let counts = [
            "player_side=black",
            "player_side=white",
            "player_result=win",
            "player_result=loss",
            "to_move=true",
            "to_move=false",
        ]
        .map(count);
        assert_eq!(counts, [1, 0, 1, 0, 0, 0]);
    }
    server
        .get("/v1/stats?account=ada")
        .ok()
        .has(json!({"player": {"white": {"losses": 0}, "black": {"wins": 1}}}));
    for is in [true, false] {
        server
            .get(&format!("/v1/games?to_move={is}"))
            .refused_for("invalid_request", "account");
    }
}

#[test]
fn only_an_account_seats_itself_and_never_on_both_sides() {
    let server = Server::start_with(&[("PLYBOARD_ADMIN_KEY", ADMIN_KEY)]);
    let (ada, bob) = (server.account("Ada"), server.account("Bob"));
    let with = |other| json!({"kind": "ultimate", "unlisted": true, "seats": {"x": {"account": "ada"}, "o": other}});
    server
        .post("/v1/games", with(json!({})))
        .refused("unauthorized");
    bob.post("/v1/games", with(json!({}))).refused("forbidden");
    ada.post("/v1/games", with(json!({"account": "ADA"})))
        .refused_for("invalid_options", "both");
    server
        .signed(ADMIN_KEY)
        .create(with(json!({"account": "bob"})))
        .created
        .has(json!({"status": "active", "tokens": {}}));
    let waiting = ada.create(with(json!({"open": true})));
    waiting.refuses(waiting.joining(json!({})), "invalid_request");
    assert_eq!(
        [&ada, &bob, &server].map(|caller| caller.list("account=Ada").items().len()),
        [2, 0, 0]
    );
    ada.get("/v1/stats?account=Ada")
        .ok()
        .has(json!({"games": 0}));
}

#[test]
fn a_repeated_create_gives_the_same_game_to_the_same_caller() {
    let server = Server::start();
    let (ada, bob) = (server.account("Ada"), server.account("Bob"));
    let own = json!({"kind": "chess", "seats": {"white": {"token": "t".repeat(32)}, "black": {"open": true}}});
    let creating = |caller: &Api, body: &Value| {
        caller
            .request("POST", "/v1/games")
            .key("one")
            .json(body.clone())
    };
    let plain = json!({"kind": "chess"});
    for (caller, body) in [(&*server, &own), (&ada, &plain), (&bob, &plain)] {
        let replies = race([(); 4].map(|()| creating(caller, body)));
        assert!(
            replies
                .iter()
                .all(|reply| reply.with_status(201) == replies[0].with_status(201))
        );
        Game::new(&server, replies[3].with_status(201))
            .act("white", "abort")
            .ok();
    }
    assert_eq!(server.list("").items().len(), 3);
    creating(&ada, &json!({"kind": "ultimate"}))
        .send()
        .refused("idempotency_key_reused");
    let unowned = creating(&server, &plain).send();
    unowned.refused_for("invalid_request", "16 random characters");
    let of_guest = server
        .request("POST", "/v1/games")
        .key("0f3a9c2e7b1d4a68")
        .json(plain);
    assert_eq!(
        of_guest.send().with_status(201),
        of_guest.send().with_status(201)
    );
}

#[test]
fn a_key_that_makes_a_second_game_gives_no_token_of_the_first() {
    // The second server stands for the first, once it has forgotten the key.
    let [first, second] = [(); 2].map(|()| {
        let server = Server::start();
        let creating = server.request("POST", "/v1/games").key("0f3a9c2e7b1d4a68");
        let created = creating.json(json!({"kind": "chess"})).send();
        let tokens = created.with_status(201)["tokens"].take();
        ["white", "black"].map(|side| tokens[side].text().to_owned())
    });
    assert!(!second.iter().any(|token| first.contains(token)));
}

#[test]
fn a_closed_account_leaves_its_games_and_keeps_its_name_and_record() {
    let server = Server::start();
    let (ada, bob) = (with_password(&server, "Ada"), server.account("Bob"));
    let (begun, unbegun) = (ada.rated_against(&bob), ada.rated_against(&bob));
    begun.play("a1 b2");
    let to_her = bob.challenge(json!({"kind": "chess", "to": "Ada"}));
    ada.request("DELETE", "/v1/accounts/ada")
        .json(json!({"password": PASSWORD}))
        .send()
        .with_status(204);

    begun
        .state()
        .has(json!({"outcome": {"winner": "o", "reason": "resignation"}}));
    unbegun
        .state()
        .has(json!({"outcome": {"reason": "aborted"}}));
    bob.settling(&to_her, "cancel")
        .send()
        .refused_for("challenge_closed", "declined");
    ada.get("/v1/me").refused("unauthorized");
    signing_in(&server, "Ada", PASSWORD)
        .send()
        .refused("unauthorized");
    bob.post("/v1/challenges", json!({"kind": "chess", "to": "Ada"}))
        .refused_for("invalid_options", "closed");
    begun
        .act("o", "rematch")
        .refused_for("invalid_options", "closed");
    server
        .post("/v1/accounts", json!({"name": "Ada"}))
        .refused("name_taken");
    begun.reaches(4);
    server
        .get("/v1/accounts/Ada")
        .ok()
        .has(json!({"closed": true, "ratings": {"tic_tac_toe": {"games": 1}}}));
    assert_eq!(
        server.get("/v1/ratings/tic_tac_toe").ok()["accounts"].each("name"),
        json!(["Bob"])
    );
}

#[test]
fn the_account_that_imported_a_game_keeps_it() {
    let server = Server::start();
    let (ada, bob) = (server.account("Ada"), server.account("Bob"));
    let report = ada
        .request("POST", "/v1/import?unlisted=true")
        .body("1. e4 *")
        .send()
        .ok();
    let (game, id) = (
        server.game(report["imported"][0]["id"].text()),
        report["import"]["id"].text(),
    );
    let correcting = game.request("PATCH", "").json(json!({"comment": "Mine."}));
    correcting
        .clone()
        .bearer(bob.token())
        .send()
        .refused("forbidden");
    correcting.bearer(ada.token()).send().ok();
    assert_eq!(
        [&ada, &bob].map(|caller| caller.list(&format!("import={id}")).items().len()),
        [1, 0]
    );
    ada.request("DELETE", &format!("/v1/imports/{id}"))
        .send()
        .with_status(204);
}

#[test]
fn a_password_that_is_among_a_strangers_first_guesses_is_refused() {
    let server = Server::start();
    let own = server.account("Ada_Lovelace");
    for (password, cause) in [
        ("password", "too common"),
        ("PassWord1 ", "too common"),
        ("12345678", "too common"),
        ("qwertyuiop", "too common"),
        ("hgfedcba", "too common"),
        ("éééééééééé", "too common"),
        ("        ", "too common"),
        ("xk7xk7xk7", "too common"),
        ("Ada_Lovelace", "name"),
        ("ada lovelace 1815!", "name"),
    ] {
        let body = json!({"password": password});
        let setting = own
            .request("PUT", "/v1/accounts/ada_lovelace/password")
            .json(body);
        setting.send().refused_for("invalid_request", cause);
    }
    let opening = |password| {
        server.post(
            "/v1/accounts",
            json!({"name": "Babbage1791", "password": password}),
        )
    };
    opening("babbage1791").refused_for("invalid_request", "name");
    opening("iloveyou").refused_for("invalid_request", "too common");
    opening("babbage1791 builds engines").with_status(201);
}

#[test]
fn closing_an_account_takes_its_password() {
    let server = Server::start_with(&[("PLYBOARD_ADMIN_KEY", ADMIN_KEY)]);
    let [ada, _] = ["Ada", "Bob"].map(|name| with_password(&server, name));
    let closing = ada.request("DELETE", "/v1/accounts/Ada");
    closing.send().refused_for("forbidden", "send its password");
    let wrong = closing.clone().json(json!({"password": "not this one"}));
    wrong.send().refused_for("forbidden", "is wrong");
    ada.get("/v1/me").ok().has(json!({"closed": false}));
    closing
        .json(json!({"password": PASSWORD}))
        .send()
        .with_status(204);
    server
        .signed(ADMIN_KEY)
        .request("DELETE", "/v1/accounts/Bob")
        .send()
        .with_status(204);
    for name in ["Ada", "Bob"] {
        server
            .get(&format!("/v1/accounts/{name}"))
            .ok()
            .has(json!({"closed": true}));
    }
}
