//! Lichess's chat routes and `chatLine`, which are a game's messages.

use crate::harness::*;
use crate::lichess::{against_guest, bot, call, follow, refused};
use crate::messages::{OFF, mute, say, texts};
use crate::operations::ADMIN_KEY;

/// Gives why the line was not delivered, or nothing if it was.
#[track_caller]
fn chat(request: Request, form: &str) -> String {
    let reply = request.body(form).send();
    assert_eq!(reply.ok(), json!({"ok": true}));
    let why = reply.headers.get("Not-Delivered");
    why.map_or("", |why| why.to_str().unwrap()).into()
}

#[test]
fn the_players_room_is_the_games_messages_and_there_is_none_for_spectators() {
    let server = Server::start();
    let bot = bot(&server, "Bot");
    let body = json!({"kind": "chess", "seats": {"black": {"name": "Ada"}}});
    let (game, at) = against_guest(&bot, body);
    say(&game, "black", "Before");
    let mut stream = follow(&bot, &format!("bot/game/stream/{}", game.id()));
    stream.next().unwrap().has(json!({"type": "gameFull"}));
    assert!(chat(at("chat"), "room=spectator&text=Watch").contains("spectators"));
    assert_eq!(chat(at("chat"), "room=player&text=Hi+there"), "");
    let line = |username, text| json!({"type": "chatLine", "room": "player", "username": username, "text": text});
    assert_eq!(stream.next().unwrap(), line("Bot", "Hi there"));
    say(&game, "black", "Bye");
    game.act("black", "abort").ok();
    Value::from_iter(stream).has(json!([line("Ada (guest)", "Bye"), {"status": "aborted"}]));
    assert_eq!(texts(&game, "black"), json!(["Before", "Hi there", "Bye"]));
    let listed = bot.get(&format!("/api/board/game/{}/chat", game.id())).ok();
    assert_eq!(listed[1], json!({"user": "Bot", "text": "Hi there"}));

    refused(at("chat").body("room=lobby&text=Hi"), 400, "room");
    refused(at("chat").body("room=player"), 400, "text");
    let (stranger, path) = (
        server.account("Eve"),
        format!("bot/game/{}/chat", game.id()),
    );
    refused(call(&stranger, &path).body("text=Hi"), 404, "does not play");
    refused(
        stranger.request("GET", &format!("/api/{path}")),
        404,
        "does not play",
    );
}

#[test]
fn a_bot_is_never_stopped_by_the_limit_or_a_deleted_game_and_hears_nothing_when_muted() {
    let server = Server::start_with(&[("PLYBOARD_ADMIN_KEY", ADMIN_KEY)]);
    let bot = bot(&server, "Bot");
    let (game, at) = against_guest(&bot, json!({"kind": "chess"}));
    for _ in 0..30 {
        assert_eq!(chat(at("chat"), "room=player&text=Hi"), "");
    }
    assert!(chat(at("chat"), "room=player&text=Hi").contains("30 messages a minute"));
    let own = json!({"id": game.id(), "tokens": {"white": bot.token()}});
    mute(&Game::new(&server, own), "white", "PUT");
    let stream = follow(&bot, &format!("bot/game/stream/{}", game.id()));
    say(&game, "black", "!help");
    game.act("black", "abort").ok();
    Value::from_iter(stream).has(json!([{"type": "gameFull"}, {"status": "aborted"}]));
    let deletion = game.request("DELETE", "").bearer(ADMIN_KEY);
    deletion.send().with_status(204);
    assert!(chat(at("chat"), "room=player&text=Bye").contains("no game"));
}

#[test]
fn with_messages_off_a_greeting_is_still_answered_and_a_decline_has_no_reason() {
    let server = Server::start_with(&[OFF]);
    let bot = bot(&server, "Bot");
    let (game, at) = against_guest(&bot, json!({"kind": "chess"}));
    assert!(chat(at("chat"), "room=player&text=Hi").contains("turned off"));
    let listed = bot.get(&format!("/api/bot/game/{}/chat", game.id()));
    assert_eq!(listed.ok(), json!([]));
    let challenge = (server.account("Ada")).challenge(json!({"kind": "chess", "to": "Bot"}));
    let id = challenge["id"].text();
    let decline = call(&bot, &format!("challenge/{id}/decline"));
    decline.body("reason=later").send().ok();
    let declined = server.get(&format!("/v1/challenges/{id}")).ok();
    declined.has(json!({"status": "declined", "reason": null}));
}
