//! Which process of `plyboard bot` hears what, and how long it lives.
#![cfg(unix)]

use std::fs;
use std::os::unix::fs::PermissionsExt;
use std::process::Command;

use super::bot::{FIRST_LEGAL, start};
use super::{Run, User};
use crate::harness::*;

/// What each process has written to `heard.PID`, as lines.
fn heard(user: &User) -> Vec<Vec<String>> {
    let files = fs::read_dir(user.path("")).unwrap().map(Result::unwrap);
    let names = files.map(|file| file.file_name().into_string().unwrap());
    let logs = names.filter(|name| name.starts_with("heard."));
    logs.map(|name| user.read(&name).lines().map(String::from).collect())
        .collect()
}

fn count(lines: &[String], command: &str) -> usize {
    lines
        .iter()
        .filter(|line| line.starts_with(command))
        .count()
}

/// A zombie has ended too, though nobody has collected it yet.
fn is_running(id: &str) -> bool {
    let probe = Command::new("sh")
        .args(["-c", &format!("kill -0 {id}")])
        .output();
    let state = fs::read_to_string(format!("/proc/{id}/stat")).unwrap_or_default();
    probe.unwrap().status.success() && !state.contains(") Z")
}

/// `body` runs in a shell script, whose path this gives.
fn write_engine(user: &User, body: &str) -> &'static str {
    user.write("engine", format!("#!/bin/sh\n{body}"));
    fs::set_permissions(user.path("engine"), fs::Permissions::from_mode(0o755)).unwrap();
    "./engine"
}

/// As black, it moves its pawns from the left. `first` runs before it answers `isready` for the first time.
fn pawn_engine(user: &User, first: &str) -> &'static str {
    let body = format!(
        r#"while read -r line; do
            echo "$line" >> heard.$$
            case $line in
                uci) echo uciok;;
                isready) [ -n "$warm" ] || {{ warm=1; {first}; }}; echo readyok;;
                position*) number=${{line##* }};;
                go*) file=$(echo abcdefgh | cut -c "$number"); echo "bestmove ${{file}}7${{file}}6";;
            esac
        done"#
    );
    write_engine(user, &body)
}

fn start_engine(user: &User, account: &Api, engine: &str, flags: &str) -> Run {
    let (url, token) = (account.url(), account.token());
    let run = user.start(&format!(
        "bot --engine {engine} --server {url} --token {token} {flags}"
    ));
    run.shows("plays as");
    run
}

/// A game in which the account `Bot` has the second side, against a guest.
fn against_bot(bot: &Api, kind: &str) -> Game {
    let side = if kind == "chess" { "black" } else { "o" };
    bot.create(json!({"kind": kind, "seats": {side: {"account": "Bot"}}}))
}

#[track_caller]
fn answered(game: &Game, side: &str, typed: &str) {
    let state = game.moving(side, typed).query("wait_ms=40000").send().ok();
    assert_eq!(state["turn"], side);
}

#[test]
fn a_program_sees_one_whole_game_and_its_end_and_further_games_wait() {
    let (server, user) = (Server::start(), User::new());
    let bot = server.account("Bot");
    let script = format!(
        r#"while read -r game; do
            printf '%s\n' "$game" >> heard.$$
            case $game in *'"status":"finished"'*) echo farewell >&2;; *) {FIRST_LEGAL};; esac
        done"#
    );
    let run = start(&user, &bot, &script, "--games 2 --count 3");
    let games = [(); 3].map(|()| against_bot(&bot, "tic_tac_toe"));
    games[2].mv("x", "b2").ok();
    for typed in ["b2", "c2"] {
        for game in &games[..2] {
            answered(game, "x", typed);
        }
    }
    assert_eq!(
        (games[2].state()["ply"].number(), heard(&user).len()),
        (1, 2)
    );
    games[0].act("x", "resign").ok();
    games[2].reaches(2);
    answered(&games[2], "x", "c2");
    for game in &games[1..] {
        game.act("x", "resign").ok();
    }
    let said = run.ends_by_itself().err;
    assert_eq!(said.matches("farewell").count(), 3, "{said}");
    assert!(said.contains(&format!("Game {} has started, but --games", games[2].id())));

    let logs = heard(&user);
    assert_eq!(logs.len(), 3);
    for log in logs {
        let lines = Value::from_iter(log.iter().map(|line| line.parse::<Value>().unwrap()));
        let (id, moves) = (
            &lines[0]["id"],
            server.game(lines[0]["id"].text()).moves().each("move"),
        );
        let so_far = |count: usize| &moves.items()[..count];
        assert_eq!(lines.each("id"), json!([id, id, id]));
        assert_eq!(
            lines.each("moves"),
            json!([so_far(1), so_far(3), so_far(4)])
        );
        lines[2].has(json!({"side": "o", "status": "finished", "outcome": {"winner": "o"}}));
    }
}

#[test]
fn a_program_that_fails_on_the_finished_game_is_not_reported() {
    let (server, user) = (Server::start(), User::new());
    let script = format!(
        r#"while read -r game; do
            case $game in *'"legal_moves":[]'*) echo crashed | tee -a crashes >&2; exit 1;; esac
            {FIRST_LEGAL}
        done"#
    );
    let flags = "--bot 1 --kind tic-tac-toe --count 2";
    let ended = start(&user, &server.account("Bot"), &script, flags).ends_by_itself();
    assert_eq!((ended.code, &*ended.err), (Some(0), ""));
    assert_eq!(user.read("crashes").lines().count(), 2);
}

#[test]
fn an_engine_starts_each_game_once_and_is_replaced_when_it_dies() {
    let (server, user) = (Server::start(), User::new());
    let bot = server.account("Bot");
    let engine = pawn_engine(&user, "echo $$ >> ids");
    let run = start_engine(&user, &bot, engine, "--games 2 --count 3");
    let games = [(); 2].map(|()| against_bot(&bot, "chess"));
    for file in ["a", "b", "c"] {
        for (game, rank) in games.iter().zip([3, 4]) {
            answered(game, "white", &format!("{file}{rank}"));
        }
    }
    let counts = |log: &Vec<String>| (count(log, "ucinewgame"), count(log, "go"));
    assert_eq!(Vec::from_iter(heard(&user).iter().map(counts)), [(1, 3); 2]);
    for game in &games {
        game.act("white", "resign").ok();
    }

    // The next game has the same moves, and is still a new one.
    let again = bot.create(json!({"kind": "chess", "moves": ["a3", "a6", "b3", "b6", "c3", "c6"], "seats": {"black": {"account": "Bot"}}}));
    answered(&again, "white", "d3");
    let logs = heard(&user);
    assert_eq!((logs.len(), count(&logs.concat(), "ucinewgame")), (2, 3));

    for id in user.read("ids").lines() {
        Command::new("sh")
            .args(["-c", &format!("kill -9 {id}")])
            .status()
            .unwrap();
        eventually("the engine to die", || (!is_running(id)).then_some(()));
    }
    answered(&again, "white", "e3");
    again.act("white", "resign").ok();
    assert!(run.ends_by_itself().err.contains("ended between two moves"));
    assert!(!user.read("ids").lines().any(is_running));
}

#[test]
fn an_engine_that_is_slow_to_start_suits_the_bot_and_the_server() {
    let user = User::new();
    let engine = pawn_engine(&user, "sleep 11");
    let path = user.path(engine);
    let analysing = std::thread::spawn(move || {
        let server = Server::start_with(&[("PLYBOARD_UCI_ENGINE", path.to_str().unwrap())]);
        server.get("/readyz").ok();
    });
    let server = Server::start();
    let bot = server.account("Bot");
    let _run = start_engine(&user, &bot, engine, "--timeout 60s");
    answered(&against_bot(&bot, "chess"), "white", "e4");
    analysing.join().unwrap();
}

#[test]
fn no_process_outlives_its_game_or_a_bot_that_is_killed() {
    let (server, user) = (Server::start(), User::new());
    let bot = server.account("Bot");
    // It starts a helper and never answers, and neither of them minds the end of its input.
    let script = "read -r game; sleep 600 & echo $$ $! >> ids; wait";
    user.write("ids", "");
    let mut run = start(&user, &bot, script, "--timeout 10m");
    let thinking = |number: usize| {
        let game = against_bot(&bot, "tic_tac_toe");
        game.mv("x", "b2").ok();
        let ids = eventually("the program", || {
            user.read("ids").lines().nth(number).map(String::from)
        });
        assert!(ids.split(' ').all(is_running));
        (game, ids)
    };
    let ends = |ids: &str| {
        eventually("them to end", || {
            (!ids.split(' ').any(is_running)).then_some(())
        })
    };
    let ((first, first_ids), (_, second_ids)) = (thinking(0), thinking(1));
    first.act("x", "resign").ok();
    ends(&first_ids);
    assert!(second_ids.split(' ').all(is_running));
    run.child.kill().unwrap();
    ends(&second_ids);
}

#[test]
#[ignore = "needs PLYBOARD_TEST_UCI_ENGINE"]
fn a_real_engine_gets_one_new_game_for_each_game_of_a_match() {
    let (server, user) = (Server::start(), User::new());
    let real = required_setting("PLYBOARD_TEST_UCI_ENGINE");
    let engine = write_engine(&user, &format!("tee heard.$$ | '{real}'"));
    let event = Event::new(
        &server.account("Eve"),
        json!({"kind": "chess", "cycles": 6, "games_at_once": 4}),
    );
    let [bot] = event.enter(["Bot"]);
    event.ask(&event.organiser, "join", json!({"bot": 1})).ok();
    let run = start_engine(&user, &bot, engine, "--games 4 --count 6 --move-time 10ms");
    event.direct("start").ok();
    assert_eq!(run.ends_by_itself().err, "");
    let logs = heard(&user);
    assert!(logs.len() <= 4);
    assert_eq!(count(&logs.concat(), "ucinewgame"), 6);
}
