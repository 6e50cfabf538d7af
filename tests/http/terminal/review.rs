//! `plyboard review`, and `review` in plain play.

use std::process::Command;

use super::{User, lines};
use crate::harness::*;
use crate::insights::{O_BLUNDERS, grid_game};
use crate::review_batches::{SlowServer, import_chess};

#[test]
fn a_game_is_reviewed_after_play_and_again_as_the_latest() {
    let user = User::new();
    assert!(user.is_refused("review").contains("no game"));
    let typed = lines(&format!("review {O_BLUNDERS} review goto~2"));
    let played = user.run("play --two-players", &typed);
    played.said(&["once it is over", "X wins", "blunder", "Blunder. b1"]);
    for command in ["review".into(), format!("review {} --force", played.game())] {
        user.run(&command, "")
            .said(&["accuracy of 100%", "b1", "blunder", "X wins"]);
    }
}

#[test]
fn a_file_or_a_filter_is_reviewed_and_gives_insights_or_mistakes() {
    let (user, server) = (User::new(), Server::start());
    let games = ["2026-01-05", "2026-02-05"].map(|day| grid_game("Bob", "Ada", day));
    user.write("games.ndjson", games.concat());
    let run = |arguments| user.run(&format!("review {arguments} --server {}", server.url()), "");
    run("games.ndjson --unlisted").said(&["Imported 2 games", "2 finished games: 2 reviewed."]);
    run("games.ndjson --unlisted --player ada").said(&[
        "2 already stored",
        "2 of 2 finished games",
        "2 blunders",
        "2026-02",
    ]);
    run("--player ada").said(&["0 finished games"]);

    server.import(grid_game("Cy", "Ada", "2026-03-05"));
    run("--player ada --mistakes").said(&["Cy – Ada", "ply 2", "b1", "blunder"]);
    for (arguments, cause) in [
        ("--player ada --force", "one game"),
        ("--since yesterday", "since"),
        ("0123456789abcdef", "no game"),
    ] {
        let refused = user.is_refused(&format!("review {arguments} --server {}", server.url()));
        assert!(refused.contains(cause), "{refused}");
    }
}

#[test]
fn ctrl_c_cancels_what_is_still_queued() {
    let (user, slow) = (User::new(), SlowServer::start());
    import_chess(&slow.server, "Open", 500);
    let run = user.start(&format!(
        "review --kind chess --server {}",
        slow.server.url()
    ));
    let counts = || slow.server.get("/v1/reviews").ok();
    eventually("a review", || (counts()["done"] != 0).then_some(()));
    let id = run.child.id().to_string();
    assert!(
        Command::new("kill")
            .args(["-INT", &id])
            .status()
            .unwrap()
            .success()
    );
    let ended = run.ends_by_itself();
    assert_eq!(ended.code, Some(130), "{ended:?}");
    assert!(ended.err.contains("Cancelled"), "{ended:?}");
    counts().has(json!({"games": 500, "queued": 0}));
    assert_ne!(counts()["done"], 0);
}
