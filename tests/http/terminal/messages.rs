//! Messages in `plyboard play`, by typed lines and on the full screen.

use super::screen::{Colour, playing};
use super::{User, assert_harmless};
use crate::harness::{Game, Json, Server, json};
use crate::messages::{OFF, say, texts};

const TRICKY: &str = "hi\nYou say: \u{202e}ssel";

/// Black's seat is open, and these arguments take it.
fn invitation(server: &Server) -> (Game, String) {
    let game = server.create(json!({"kind": "chess", "seats": {"black": {"open": true}}}));
    let join = format!("--join {}", game.id());
    (game, join)
}

#[test]
fn typed_lines_send_remove_and_mute_and_the_other_sides_text_stays_text() {
    let (server, user) = (Server::start(), User::new());
    let (game, join) = invitation(&server);
    let mut run = user.start(&format!("play --server {} {join}", server.url()));
    run.send("help\nsay oops\nunsay\nSAY  Good luck ♞\r\n");
    run.shows("You say: Good luck ♞");
    say(&game, "white", TRICKY);
    run.shows("White says: hi You say: \u{fffd}ssel");
    run.send("mute\n");
    run.shows("This game is muted.");
    say(&game, "white", "Hello?");
    run.send("say\nunmute\nsay Bye\n");
    let ended = run.end();
    ended.said(&[
        "say TEXT",
        "A message was removed.",
        "is muted",
        "was not sent",
        "no longer muted",
        "White says: Hello?",
    ]);
    assert_harmless(&ended.out);
    assert_eq!(
        texts(&game, "white"),
        json!(["Good luck ♞", TRICKY, "Hello?", "Bye"])
    );
    user.run("play --resume", "").said(&["You say: Bye"]);
}

#[test]
fn a_server_without_messages_is_offered_none() {
    let (server, user) = (Server::start_with(&[OFF]), User::new());
    let (_, join) = invitation(&server);
    let ended = user.run(
        &format!("play --server {} {join}", server.url()),
        "help\nsay Hi\n",
    );
    assert!(
        !ended
            .said(&["no messages in this game"])
            .out
            .contains("say TEXT")
    );
}

#[test]
fn on_the_full_screen_a_message_is_typed_through_the_end_of_the_game() {
    let server = Server::start();
    let (game, join) = invitation(&server);
    playing(&server, &join, Colour::On, |player| {
        player.sees("\" say").press("\"Good ");
        game.act("white", "abort").ok();
        player.sees("aborted").screen.paste("game,\r\nquite\n");
        player.press("so\n").sees("You say: Good game, quite so");
        assert_eq!(player.screen.exit_code(), None);
        say(&game, "white", TRICKY);
        assert_harmless(&player.sees("White says: hi You say:").text());
        say(&game, "white", &("long ".repeat(79) + "end"));
        player
            .sees("White says: long")
            .press("messages\n")
            .sees("long end");
        player.press("⎋:mute\n").sees("This game is muted.");
        assert!(!player.text().contains("White says"));
    });
    game.state().has(json!({"version": 2}));
}
