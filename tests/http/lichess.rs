//! Lichess's API, held to what lichess-bot, BotLi and cli-chess read. `tests/outside/berserk_client.py` plays through it.

use std::io::{BufRead, BufReader};

use crate::harness::*;

pub fn bot(server: &Api, name: &str) -> Api {
    let bot = server.account(name);
    done(call(&bot, "bot/account/upgrade"));
    bot
}

pub fn call(caller: &Api, path: &str) -> Request {
    caller.request("POST", &format!("/api/{path}"))
}

#[track_caller]
pub fn done(request: Request) {
    assert_eq!(request.send().ok(), json!({"ok": true}));
}

#[track_caller]
pub fn refused(request: Request, status: u16, cause: &str) {
    let answer = request.send().with_status(status);
    assert!(
        answer["error"].text().contains(cause) && answer.without(&["error"]) == json!({}),
        "{answer}"
    );
}

pub fn follow(caller: &Api, path: &str) -> impl Iterator<Item = Value> + use<> {
    caller.request("GET", &format!("/api/{path}")).lines()
}

/// The account is white, against a guest who plays through `/v1`.
pub fn against_guest(bot: &Api, mut body: Value) -> (Game, impl Fn(&str) -> Request) {
    body["seats"]["white"] = json!({"account": "Bot"});
    let game = bot.create(body);
    let path = format!("bot/game/{}", game.id());
    (game, move |rest: &str| call(bot, &format!("{path}/{rest}")))
}

#[test]
fn a_bot_finds_its_token_account_and_rivals() {
    let server = Server::start();
    let (bot, _ada) = (bot(&server, "Bot"), server.account("Ada"));
    let tested = call(&server, "token/test")
        .body(format!("{},wrong", bot.token()))
        .send()
        .ok();
    tested.has(json!({bot.token(): {"userId": "bot", "expires": null}, "wrong": null}));
    assert!(
        tested[bot.token()]["scopes"]
            .text()
            .contains("bot:play,board:play")
    );
    let perf = json!({"rating": 1500, "games": 0});
    bot.get("/api/account").ok().has(json!({"id": "bot", "username": "Bot", "title": "BOT", "perfs": {"blitz": perf, "chess960": perf}}));
    assert_eq!(server.get("/api/user/ADA").ok().get("title"), None);

    let _events = follow(&bot, "stream/event");
    server
        .get("/api/users/status?ids=bot,nobody,Ada")
        .ok()
        .has(json!([{"id": "bot", "online": true}, {"id": "ada"}]));
    eventually("the list", || follow(&bot, "bot/online?nb=512").next())
        .has(json!({"username": "Bot", "perfs": {"rapid": perf}}));
    refused(server.request("GET", "/api/account"), 401, "token");
    refused(
        bot.request("GET", "/api/account/email"),
        404,
        "docs/lichess.md",
    );
    let paths = server.get("/openapi.json").ok()["paths"].take();
    assert!(!paths.to_string().contains("\"/api/"));
}

#[test]
fn a_challenge_is_heard_accepted_played_and_exported() {
    let server = Server::start();
    let [bot, rival] = ["Bot", "Rival"].map(|name| bot(&server, name));
    rival.challenge(json!({"kind": "ultimate", "to": "Bot"}));
    let terms = json!({"rated": true, "variant": "standard", "clock.limit": 180, "clock.increment": 2, "color": "black", "days": null, "new": 1});
    let id = call(&rival, "challenge/bot").json(terms).send().ok()["id"]
        .text()
        .to_owned();
    let mut events = follow(&bot, "stream/event");
    let player = |name: &str| json!({"id": name.to_lowercase(), "name": name, "title": "BOT", "rating": 1500, "provisional": true});
    events.next().unwrap().has(json!({"type": "challenge", "challenge": {"id": id, "rated": true, "variant": {"key": "standard"},
        "perf": {"name": "Blitz"}, "speed": "blitz", "color": "black", "finalColor": "black", "challenger": player("Rival"), "destUser": player("Bot"),
        "timeControl": {"type": "clock", "limit": 180, "increment": 2, "show": "3+2"}}}));
    bot.get("/api/challenge")
        .ok()
        .has(json!({"in": [{"id": id}], "out": []}));
    done(call(&bot, &format!("challenge/{id}/accept")));
    refused(
        call(&bot, &format!("challenge/{id}/accept")),
        404,
        "accepted",
    );
    let own = json!({"id": id, "gameId": id, "color": "white", "speed": "blitz", "isMyTurn": true, "hasMoved": false, "opponent": {"username": "Rival"}, "compat": {"board": true}});
    for events in [&mut events, &mut follow(&bot, "stream/event")] {
        events
            .next()
            .unwrap()
            .has(json!({"type": "gameStart", "game": own}));
    }
    bot.get("/api/account/playing")
        .ok()
        .has(json!({"nowPlaying": [own]}));

    let mut states = follow(&bot, &format!("bot/game/stream/{id}"));
    let full = states.next().unwrap();
    full.has(json!({"type": "gameFull", "id": id, "rated": true, "variant": {"name": "Standard"}, "initialFen": "startpos", "white": player("Bot"),
        "clock": {"initial": 180_000, "increment": 2000}, "state": {"type": "gameState", "moves": "", "wtime": 180_000, "binc": 2000, "status": "started"}}));
    assert!(full["createdAt"].number() > 0 && !full.to_string().contains("null"));
    let path = |rest: &str| format!("bot/game/{id}/{rest}");
    done(call(&bot, &path("chat")).body("room=player&text=Hi"));
    states
        .next()
        .unwrap()
        .has(json!({"type": "chatLine", "room": "player", "username": "Bot", "text": "Hi"}));
    done(call(&bot, &path("move/e2e4?offeringDraw=false")));
    refused(call(&bot, &path("move/e2e4")), 400, "black's turn");
    refused(
        call(&rival, &path("move/e7e4?offeringDraw=true")),
        400,
        "pawn",
    );
    done(call(&rival, &path("move/e7e5")));
    done(call(&bot, &path("move/g1f3?offeringDraw=True")));
    done(call(&rival, &path("move/b8c6?offeringDraw=true")));
    Value::from_iter(states).has(json!([{"moves": "e2e4"}, {"moves": "e2e4 e7e5"}, {"wdraw": true}, {"moves": "e2e4 e7e5 g1f3", "wdraw": true}, {"status": "draw"}]));
    events
        .next()
        .unwrap()
        .has(json!({"type": "gameFinish", "game": {"id": id, "status": {"name": "draw"}}}));
    done(call(&bot, &path("chat")).json(json!({"room": "spectator", "text": "Thanks"})));
    Value::from_iter(follow(&bot, &format!("board/game/stream/{id}")))
        .has(json!([{"state": {"status": "draw"}}]));

    let export = server.request("GET", &format!("/game/export/{id}"));
    assert!(
        export
            .clone()
            .header("Accept", "*/*")
            .send()
            .document()
            .contains("[%clk")
    );
    export.header("Accept", "application/json").send().ok().has(json!({"moves": "e4 e5 Nf3", "status": "draw", "players": {"white": {"user": {"id": "bot"}}}}));
}

#[test]
fn a_guest_is_no_account_and_other_kinds_do_not_exist() {
    let server = Server::start();
    let bot = bot(&server, "Bot");
    let (grid, moving) = (
        bot.create(json!({"kind": "tic_tac_toe", "seats": {"x": {"account": "Bot"}}})),
        |id: &str| call(&bot, &format!("bot/game/{id}/move/a1")),
    );
    refused(moving(grid.id()), 404, "no game");
    refused(moving(server.chess().id()), 404, "does not play");
    let (game, acting) = against_guest(
        &bot,
        json!({"kind": "chess", "seats": {"black": {"name": "bot"}}, "moves": ["e4", "e5", "Nf3", "Nf6", "Bc4", "Bc5"]}),
    );
    let mut events = follow(&bot, "stream/event");
    events
        .next()
        .unwrap()
        .has(json!({"game": {"id": game.id(), "opponent": {"username": "bot (guest)"}}}));
    done(acting("move/e1h1"));
    let full = follow(&bot, &format!("bot/game/stream/{}", game.id()))
        .next()
        .unwrap();
    full.has(json!({"black": {"name": "bot (guest)"}, "speed": "correspondence", "state": {"wtime": i32::MAX, "moves": "e2e4 e7e5 g1f3 g8f6 f1c4 f8c5 e1g1"}}));
    assert!(
        server
            .get(&format!("/game/export/{}", game.id()))
            .body
            .contains("[Black \"bot (guest)\"]")
    );

    done(acting("resign"));
    let next = game.act("black", "rematch").ok()["id"].clone();
    events.nth(1).unwrap().has(json!({"type": "challenge", "challenge": {"id": next, "challenger": {"name": "bot (guest)"}, "color": "white"}}));
    done(call(&bot, &format!("challenge/{}/accept", next.text())));
    events
        .next()
        .unwrap()
        .has(json!({"type": "gameStart", "game": {"id": next, "color": "black"}}));
}

#[test]
fn the_server_claims_a_repetition_whoever_brings_it_about() {
    let mut server = Server::start();
    let bot = bot(&server, "Bot");
    for (opening, shuffle) in [
        (json!([]), ["g1f3", "g8f6", "f3g1", "f6g8"]),
        (json!(["a3"]), ["g8f6", "g1f3", "f6g8", "f3g1"]),
    ] {
        let (game, acting) = against_guest(&bot, json!({"kind": "chess", "moves": opening}));
        let first = opening.items().len();
        for ply in first..first + 8 {
            match ply % 2 {
                0 => done(acting(&format!("move/{}", shuffle[(ply - first) % 4]))),
                _ => drop(game.mv("black", shuffle[(ply - first) % 4]).ok()),
            }
            if ply == 6 {
                server.restart();
            }
        }
        game.state()
            .has(json!({"outcome": {"reason": "threefold_repetition"}}));
    }
}

#[test]
fn a_held_challenge_or_seek_ends_with_its_answer_or_its_caller() {
    let server = Server::start();
    let [bot, rival] = ["Bot", "Rival"].map(|name| bot(&server, name));
    let mut events = follow(&bot, "stream/event");
    let mut held = call(&bot, "challenge/rival")
        .body("keepAliveStream=true&days=3&variant=chess960")
        .lines();
    let made = held.next().unwrap();
    made.has(json!({"color": "random", "timeControl": {"daysPerTurn": 3}, "variant": {"key": "chess960"}}));
    done(call(&rival, &format!("challenge/{}/decline", made["id"].text())).body("reason=tooSlow"));
    assert_eq!(Value::from_iter(held), json!([{"done": "declined"}]));
    events
        .nth(1)
        .unwrap()
        .has(json!({"type": "challengeDeclined", "challenge": {"declineReasonKey": "tooslow"}}));

    let seeking = |caller: &Api| {
        call(caller, "board/seek").body("time=0.5&increment=1&rated=false&ratingRange=")
    };
    let seeks = |count| {
        eventually("the seeks", || {
            (server.get("/v1/challenges").ok()["challenges"]
                .items()
                .len()
                == count)
                .then_some(())
        })
    };
    let abandoned = seeking(&bot).unanswered();
    seeks(1);
    drop(abandoned);
    seeks(0);
    let waiting = seeking(&bot).in_background();
    rival
        .challenge(json!({"kind": "chess", "clock": {"initial_ms": 30_000, "increment_ms": 1000}}));
    assert_eq!(waiting.join().unwrap().document().trim(), "");
    events
        .next()
        .unwrap()
        .has(json!({"type": "gameStart", "game": {"speed": "bullet"}}));

    for (body, cause) in [
        ("variant=atomic", "variant"),
        ("clock.limit=nan", "clock.limit"),
        ("rated=true", "clock"),
        ("fen=8/8", "FEN"),
        ("{", "JSON"),
    ] {
        refused(call(&bot, "challenge/rival").body(body), 400, cause);
    }
    refused(call(&bot, "challenge/ai").body("level=9"), 400, "1 to 8");
}

#[test]
fn a_quiet_stream_sends_empty_lines_and_a_revoked_token_ends_it() {
    let server = Server::start();
    let bot = bot(&server, "Bot");
    let (game, _) = against_guest(&bot, json!({"kind": "chess"}));
    let second = bot.post("/v1/tokens", json!({})).with_status(201);
    let paths = [
        "/api/stream/event".into(),
        format!("/api/bot/game/stream/{}", game.id()),
    ];
    let mut streams = paths.map(|path| {
        BufReader::new(
            server
                .signed(second["token"].text())
                .request("GET", &path)
                .unanswered(),
        )
        .lines()
        .map(Result::unwrap)
    });
    for lines in &mut streams {
        lines.find(|line| line.starts_with('{')).unwrap();
        // The length of a chunk that is one newline.
        lines.find(|line| line == "1").unwrap();
    }
    bot.request("DELETE", &format!("/v1/tokens/{}", second["id"].text()))
        .send()
        .with_status(204);
    assert!(
        streams
            .iter_mut()
            .all(|lines| lines.any(|line| line == "0"))
    );
}
