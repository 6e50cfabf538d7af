//! `plyboard bot`, with shell scripts for programs.
#![cfg(unix)]

use super::{Run, User};
use crate::harness::*;

pub const FIRST_LEGAL: &str = r#"echo "$game" | sed 's/.*"legal_moves":\["\([^"]*\).*/\1/'"#;

pub(super) fn start(user: &User, account: &Api, script: &str, flags: &str) -> Run {
    user.write("bot.sh", script);
    let arguments = format!(
        "bot --command sh~bot.sh --server {} --token {} {flags}",
        account.url(),
        account.token()
    );
    let run = user.start(arguments.trim());
    run.shows("plays as");
    run
}

#[test]
fn a_program_accepts_what_it_is_told_to_a_game_at_a_time() {
    let (server, user) = (Server::start(), User::new());
    let [bot, ada, eve] = ["Bot", "Ada", "Eve"].map(|name| server.account(name));
    let ask = |caller: &Api, kind| {
        caller.challenge(json!({"kind": kind, "to": "Bot", "side": "o"}))["id"]
            .text()
            .to_owned()
    };
    let ids = [
        ask(&ada, "tic_tac_toe"),
        ask(&ada, "tic_tac_toe"),
        ask(&eve, "tic_tac_toe"),
        ask(&ada, "ultimate"),
    ];
    // It answers once and ends, which is no failure.
    let run = start(
        &user,
        &bot,
        &format!("read -r game; {FIRST_LEGAL}"),
        "--games 1 --count 3 --from @ada --kind tic-tac-toe",
    );
    let status = |id: &str, wait_ms| {
        server
            .get(&format!("/v1/challenges/{id}?wait_ms={wait_ms}"))
            .ok()["status"]
            .clone()
    };
    assert_eq!(
        [0, 2, 3].map(|index| status(&ids[index], 40_000)),
        ["accepted", "declined", "declined"]
    );
    assert_eq!(status(&ids[1], 0), "open");

    let resign_after_two_moves = |id: &str| {
        let game = Game::new(&server, json!({"id": id, "tokens": {"o": ada.token()}}));
        let turn = game.get("?turn=o&wait_ms=40000").ok();
        game.act("o", "draw/offer").ok();
        game.reaches(turn["version"].number() + 2)
            .has(json!({"offer": null}));
        game.moving("o", "b2")
            .query("wait_ms=40000")
            .send()
            .ok()
            .has(json!({"ply": 3}));
        game.act("o", "resign").ok();
        game
    };
    resign_after_two_moves(&ids[0]);
    assert_eq!(status(&ids[1], 40_000), "accepted");
    let next = server.game(resign_after_two_moves(&ids[1]).act("o", "rematch").ok()["id"].text());
    next.reaches(1);
    next.request("POST", "/resign")
        .bearer(ada.token())
        .send()
        .ok();
    assert_eq!(
        run.ends_by_itself()
            .said(&[&ids[0], "X wins", &ids[1], "X wins", next.id(), "O wins"])
            .err,
        ""
    );
}

#[test]
fn a_program_that_crashes_hangs_or_cheats_is_reported_restarted_and_at_last_resigns() {
    let (server, user) = (Server::start(), User::new());
    let script = "read -r game; echo >> runs; case $(wc -l < runs) in *1) exit 7;; *2) read -r never;; *) echo Ke5;; esac";
    let ended = start(
        &user,
        &server.account("Bot"),
        script,
        "--bot 1 --count 1 --timeout 2",
    )
    .ends_by_itself();
    ended.said(&["Black wins by resignation."]);
    super::assert_in_order(
        &ended.err,
        &[
            "RNBQKBNR w",
            "exit status: 7",
            "Restarting",
            "no move in 2.0 s",
            "Restarting",
            "\"Ke5\" was refused. The king",
            "Resigning",
        ],
    );
}

#[test]
fn two_bots_find_each_other_by_seeking() {
    let (server, user) = (Server::start(), User::new());
    let script = format!("while read -r game; do {FIRST_LEGAL}; done");
    let flags = "--seek --kind tic-tac-toe --size 4 --rated --clock 5 --count 2";
    let other = User::new();
    for run in [
        start(&user, &server.account("one"), &script, flags),
        start(&other, &server.account("two"), &script, flags),
    ] {
        run.ends_by_itself().said(&["4×4", "4×4"]);
    }
    assert_eq!(server.list("").each("rated"), json!([true, true]));
}

#[test]
fn a_bot_that_cannot_start_says_why() {
    let (server, user) = (Server::start(), User::new());
    let signed = format!(
        "--server {} --token {}",
        server.url(),
        server.account("Bot").token()
    );
    for (flags, cause) in [
        (
            format!("--command cat --server {}", server.url()),
            "plyboard login",
        ),
        (
            format!("--engine ./missing {signed}"),
            "could not be started",
        ),
        (format!("--command '~ {signed}"), "quotes"),
    ] {
        assert!(user.is_refused(&format!("bot {flags}")).contains(cause));
    }
    assert!(
        user.run(
            &format!("bot --command cat --challenge nobody {signed}"),
            ""
        )
        .err
        .contains("no account")
    );
}

#[test]
fn a_bot_that_is_renamed_plays_on() {
    let key = crate::operations::ADMIN_KEY;
    let server = Server::start_with(&[("PLYBOARD_ADMIN_KEY", key)]);
    let ([bot, ada], user) = (["Bot", "Ada"].map(|name| server.account(name)), User::new());
    let script = format!("while read -r game; do {FIRST_LEGAL}; done");
    let _run = start(&user, &bot, &script, "--kind tic-tac-toe");
    let challenge = ada.challenge(json!({"kind": "tic_tac_toe", "to": "Bot", "side": "x"}));
    let id = challenge["id"].text();
    server
        .get(&format!("/v1/challenges/{id}?wait_ms=40000"))
        .ok();
    let game = Game::new(&server, json!({"id": id, "tokens": {"x": ada.token()}}));
    server
        .signed(key)
        .changing("Bot", json!({"name": "Robot"}))
        .send()
        .ok();
    let answered = game.moving("x", "b2").query("wait_ms=40000").send().ok();
    answered.has(json!({"ply": 2, "seats": {"o": {"account": "Robot"}}}));
}
