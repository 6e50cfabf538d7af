//! Each parameter of Lichess's API is honoured or refused, and the answers have the fields that its clients read.

use crate::harness::*;
use crate::lichess::{against_guest, bot, call, done, follow, refused};
use crate::operations::ADMIN_KEY;
use crate::tournaments::keyed;

fn clocked() -> Value {
    json!({"kind": "chess", "clock": {"initial_ms": 600_000}})
}

/// A game of Bot's in which white blunders into mate.
fn fools_mate(bot: &Api, is_reviewed: bool) -> Game {
    let (game, acting) = against_guest(bot, clocked());
    for (white, black) in [("f2f3", "e5"), ("g2g4", "Qh4")] {
        done(acting(&format!("move/{white}")));
        game.mv("black", black).ok();
    }
    if is_reviewed {
        game.request("POST", "/review").send().with_status(202);
        eventually("the review", || {
            (game.get("/review").ok()["status"] == "done").then_some(())
        });
    }
    game
}

fn as_json(request: Request) -> Value {
    Value::from_iter(request.header("Accept", "application/x-ndjson").lines())
}

#[test]
fn an_export_has_the_parts_that_are_asked_for_and_else_those_that_lichess_gives() {
    let server = Server::start();
    let game = fools_mate(&bot(&server, "Bot"), true);
    let routes = [
        (
            server.request("GET", &format!("/game/export/{}", game.id())),
            true,
        ),
        (server.request("GET", "/api/games/user/bot"), false),
        (call(&server, "games/export/_ids").body(game.id()), false),
    ];
    for (route, is_one) in routes {
        for (name, usual, in_pgn, in_json) in [
            ("moves", true, "Qh4#", "\"moves\""),
            ("tags", true, "[White ", "[White "),
            ("clocks", is_one, "[%clk", "\"clocks\""),
            ("opening", is_one, "[Opening \"Barnes", "\"opening\""),
            ("evals", is_one, "[%eval #-1]", "\"mate\":-1"),
            ("literate", false, "g4 $4", "g4 $4"),
        ] {
            for (value, expected) in [("", usual), ("True", true), ("false", false)] {
                let asked = route.clone().query(&format!("{name}={value}"));
                let pgn = asked.send().document();
                assert_eq!(pgn.contains(in_pgn), expected, "{name}={value}: {pgn}");
                assert!(pgn.ends_with("0-1\n\n\n"), "{pgn}");
                let json = as_json(asked.query("pgnInJson=true"));
                assert_eq!(json[0]["pgn"].text().trim(), pgn.trim());
                let has_part = json.to_string().contains(in_json);
                assert_eq!(has_part, expected, "{name}={value}: {json}");
            }
        }
        let full = as_json(route.clone().query("evals=true&accuracy=true&lastFen=true"));
        full.has(json!([{"lastFen": game.state()["position"], "players": {"white": {"analysis": {"blunder": 1}}, "black": {"analysis": {"blunder": 0}}}}]));
        assert_eq!(full[0]["analysis"].items().len(), 3);
        assert_eq!(full[0]["analysis"][2]["judgment"]["name"], "Blunder");
        let white = &full[0]["players"]["white"]["analysis"];
        assert!(white["accuracy"].number() < 50 && white["acpl"].number() > 400);
        refused(route.query("division=true"), 400, "division");
    }
}

#[test]
fn an_imported_games_own_clocks_evaluations_and_opening_can_be_left_out() {
    let server = Server::start();
    let game = server.import_one("[Opening \"Mine\"] 1. e4 {[%eval 0.3] [%clk 0:05:00] Fine} *");
    let export = server.request("GET", &format!("/game/export/{}", game.id()));
    let whole = export.send().document();
    let bare = export.query("clocks=false&evals=false&opening=false");
    let pgn = bare.send().document();
    for part in ["[Opening ", "%eval", "%clk"] {
        assert_eq!(
            [&whole, &pgn].map(|text| text.matches(part).count()),
            [1, 0]
        );
    }
    assert!(pgn.contains("Fine"));
    as_json(bare).has(json!([{"status": "unknownFinish"}]));
}

#[test]
fn an_accounts_games_are_filtered_and_have_no_aborted_one() {
    let server = Server::start();
    let bot = bot(&server, "Bot");
    let [reviewed, plain] = [true, false].map(|is_reviewed| fools_mate(&bot, is_reviewed));
    done(against_guest(&bot, clocked()).1("abort"));
    let (ongoing, _) = against_guest(&bot, clocked());
    let export = |query| server.request("GET", "/api/games/user/bot").query(query);
    for (query, expected) in [
        ("", vec![&plain, &reviewed]),
        ("max=1", vec![&plain]),
        ("analysed=true", vec![&reviewed]),
        ("analysed=false", vec![&plain]),
        ("finished=false", vec![&ongoing]),
        (
            "ongoing=true&sort=dateAsc",
            vec![&reviewed, &plain, &ongoing],
        ),
        ("perfType=atomic,+Rapid", vec![&plain, &reviewed]),
        ("perfType=blitz", vec![]),
    ] {
        let ids = Value::from_iter(expected.iter().map(|game| game.id()));
        assert_eq!(as_json(export(query)).each("id"), ids, "{query}");
    }
    for query in ["sort=oldest", "perfType=rapids", "players=names.txt"] {
        refused(export(query), 400, query.split('=').next().unwrap());
    }
}

#[test]
fn a_seek_is_paired_and_accepted_only_within_its_rating_range() {
    let mut server = Server::start();
    let [ada, bob, eve] = ["Ada", "Bob", "Eve"].map(|name| server.account(name));
    let seek = |by: &Api, range: &str| {
        let form = format!("days=3&ratingRange={range}");
        call(by, "board/seek").body(form).send().ok()
    };
    let choosy = seek(&ada, "1501-1800");
    server.restart();
    let accepting = bob.settling(&choosy, "accept");
    accepting.send().refused_for("forbidden", "rating");
    let open = seek(&bob, "");
    assert_ne!(open, choosy);
    assert!(![&open, &choosy].contains(&&seek(&eve, "1000-1499")));
    assert_eq!(seek(&eve, "1500-1500"), open);
    for range in ["1500", "1800-1500", "low-high", "0-99999"] {
        let form = format!("days=3&ratingRange={range}");
        refused(call(&ada, "challenge/open").body(form), 400, "ratingRange");
    }
}

#[test]
fn a_challenges_fields_are_honoured_or_refused() {
    let server = Server::start();
    let [ada, bob, eve] = ["Ada", "Bob", "Eve"].map(|name| server.account(name));
    let expires_at = server.chess().created["created_at"].instant() + 3_600_000;
    let form = format!("users=Bob,ada&rules=noGiveTime,noClaimWin&expiresAt={expires_at}");
    let made = call(&ada, "challenge/open").body(form).send().ok();
    made.has(json!({"destUser": {"name": "Bob"}, "color": "black", "perf": {"icon": ";"}}));
    let id = made["id"].text();
    let stored = server.get(&format!("/v1/challenges/{id}")).ok();
    assert!((expires_at..expires_at + 60_000).contains(&stored["expires_at"].instant()));
    let accepting = |by, color| call(by, &format!("challenge/{id}/accept?color={color}"));
    refused(accepting(&eve, ""), 400, "another account");
    refused(accepting(&bob, "black"), 400, "must be white");
    done(accepting(&bob, "white"));

    for (to, form, cause) in [
        ("open", "users=Bob,Eve", "users"),
        ("open", "users=Ada", "users"),
        ("eve", "users=Ada,Bob", "users"),
        ("open", "rules=noRematch", "rules"),
        ("bob", "rules=noClaimWin,noAbort", "rules"),
        ("open", "name=Final", "name"),
        ("open", "expiresAt=1", "expiresAt"),
        ("bob", "ratingRange=1000-2000", "ratingRange"),
        ("bob", "acceptByToken=secret", "acceptByToken"),
        ("bob", "days=2&clock.limit=60", "not both"),
        ("ai", "level=1&rated=true", "rated"),
    ] {
        refused(
            call(&ada, &format!("challenge/{to}")).body(form),
            400,
            cause,
        );
    }
    assert_eq!(ada.get("/v1/challenges").ok()["challenges"], json!([]));
}

#[test]
fn a_status_tells_who_is_playing_and_names_only_a_listed_game() {
    let server = Server::start();
    let bot = bot(&server, "Bot");
    let status = |query: &str| {
        server
            .get(&format!("/api/users/status?ids=bot&{query}"))
            .ok()
    };
    let _ = against_guest(&bot, json!({"kind": "chess"}));
    assert_eq!(
        ["online", "playing"].map(|flag| status("")[0].get(flag).is_some()),
        [false; 2]
    );

    let mut unlisted = clocked();
    unlisted["unlisted"] = true.into();
    let (hidden, _) = against_guest(&bot, unlisted);
    for query in ["", "withGameIds=true", "withGameMetas=true"] {
        status(query).has(json!([{"playing": true}]));
        assert!(!status(query).to_string().contains(hidden.id()));
    }
    assert_eq!(server.get("/api/user/bot").ok().get("playing"), None);

    let (game, _) = against_guest(&bot, clocked());
    assert_eq!(status("")[0].get("playingId"), None);
    status("withGameIds=True").has(json!([{"playing": true, "playingId": game.id()}]));
    status("withGameMetas=true").has(json!([{"playing": {"id": game.id(), "clock": "10+0"}}]));
    assert!(
        server.get("/api/user/bot").ok()["playing"]
            .text()
            .ends_with(game.id())
    );
    let playing = bot.get("/api/account/playing?nb=1").ok();
    playing.has(json!({"nbMyTurn": 3, "nowPlaying": [{"gameId": hidden.id()}]}));
}

#[test]
fn a_server_with_a_key_names_no_game_to_a_stranger() {
    let key = "an-api-key-0123456789";
    let server = Server::start_with(&[("PLYBOARD_API_KEY", key)]);
    let bot = bot(&server.signed(key), "Bot");
    let _ = against_guest(&bot, clocked());
    let asking = server.request("GET", "/api/users/status?ids=bot&withGameIds=true");
    refused(asking, 401, "key");
    let is_named = |to: &Api| to.get("/api/user/bot").ok().get("playing").is_some();
    assert!(is_named(&bot) && !is_named(&server));
}

#[test]
fn a_tournament_game_names_its_tournament_and_is_lost_by_resigning() {
    let server = keyed();
    let event = Event::new(&server.signed(ADMIN_KEY), clocked());
    let [ada, _bob] = event.enter(["Ada", "Bob"]);
    event.direct("start").ok();
    let (id, named) = (&event.in_play()[0], json!({"tournamentId": event.id()}));
    follow(&ada, "stream/event").next().unwrap()["game"].has(named.clone());
    let mut states = follow(&ada, &format!("board/game/stream/{id}"));
    states.next().unwrap().has(named);
    let about = server.get(&format!("/api/tournament/{}", event.id())).ok();
    about.has(json!({"id": event.id(), "fullName": "Club night", "startsAt": event.state()["started_at"]}));
    assert!(about["minutes"].is_i64());
    done(call(&ada, &format!("board/game/{id}/resign")));
    states.next().unwrap().has(json!({"status": "resign"}));
}

#[test]
fn resigning_aborts_until_both_sides_have_moved() {
    let server = Server::start();
    let bot = bot(&server, "Bot");
    for (plies, reason) in [(0, "aborted"), (1, "aborted"), (2, "resignation")] {
        let (game, acting) = against_guest(&bot, clocked());
        if plies > 0 {
            done(acting("move/e2e4"));
        }
        if plies > 1 {
            game.mv("black", "e5").ok();
            refused(acting("abort"), 400, "abort");
        }
        done(acting("resign"));
        game.state().has(json!({"outcome": {"reason": reason}}));
        refused(acting("resign"), 400, "over");
    }
}

#[test]
fn an_account_that_has_played_cannot_become_a_bot() {
    let server = Server::start();
    let [ada, eve] = ["Ada", "Eve"].map(|name| server.account(name));
    let upgrading = |who| call(who, "bot/account/upgrade");
    let start = |who: &Api, name| {
        who.create(
            json!({"kind": "tic_tac_toe", "unlisted": true, "seats": {"o": {"account": name}}}),
        )
    };
    let game = start(&ada, "Ada");
    refused(upgrading(&ada), 400, "has played");
    game.act("x", "resign").ok();
    refused(upgrading(&ada), 400, "has played");
    assert_eq!(ada.get("/v1/me").ok()["bot"], false);

    start(&eve, "Eve").act("x", "abort").ok();
    done(upgrading(&eve));
    start(&eve, "Eve");
    done(upgrading(&eve));
}
