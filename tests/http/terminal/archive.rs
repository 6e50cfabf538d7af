use std::process::Stdio;

use super::{User, assert_in_order};
use crate::harness::{Json, Server, json};
use crate::import_files::{gzip, zip};

fn pgn(white: &str, moves: &str) -> String {
    format!("[White \"{white}\"]\n[Black \"Bob\"]\n[Date \"2026.03.01\"]\n\n{moves}\n\n")
}

/// The server is named in `.env`.
fn user_of(server: &Server) -> User {
    let user = User::new();
    user.write(".env", format!("PLYBOARD_SERVER={}", server.url()));
    user
}

#[test]
fn each_rejected_game_is_named_by_file_and_line_and_its_neighbours_are_stored() {
    let server = Server::start();
    let user = user_of(&server);
    let games = [
        ("Zoë", "1. e4 1-0"),
        ("Eve", "1. e4 e5 2. Ke3 *"),
        ("Ada", "1. d4 0-1"),
    ];
    let text = games.map(|(white, moves)| pgn(white, moves)).concat();
    let utf_16 = format!("\u{feff}{}", text.replace('\n', "\r\n"));
    user.write(
        "club.pgn",
        Vec::from_iter(utf_16.encode_utf16().flat_map(u16::to_le_bytes)),
    );
    user.write("notes.txt", "Bring the clocks on Monday.");

    let ended = user.run("import missing.pgn club.pgn notes.txt", "");
    assert_eq!(ended.code, Some(1));
    assert_eq!(
        ended.out,
        "Imported 2 games; 0 already stored; 1 rejected.\n"
    );
    let complaints = [
        "missing.pgn: ",
        "\nclub.pgn:7: ",
        "ply 3)\nnotes.txt: it holds no game",
    ];
    assert_in_order(&ended.err, &complaints);
    server.list("player=zo%C3%AB").has(json!([{"ply": 1}]));

    let again = user.run("import club.pgn", "");
    assert_eq!(again.code, Some(1));
    assert_eq!(
        again.out,
        "Imported 0 games; 2 already stored; 1 rejected.\n"
    );
}

#[test]
fn a_run_is_one_import_that_can_be_exported_corrected_and_undone() {
    let server = Server::start();
    let user = user_of(&server);
    server.import(pgn("Cy", "1. c4 *"));
    user.write("a.pgn", pgn("Ada", "1. e4 1-0") + &pgn("Cy", "1. c4 *"));
    user.write("b.pgn", pgn("Bea", "1. d4 1-0"));
    let ended = user.run("import a.pgn b.pgn --print-ids", "");
    ended.said(&["a.pgn:1: ", "a.pgn:7: ", " (duplicate)\nb.pgn:1: "]);
    let (_, undo) = ended
        .err
        .trim()
        .split_once("To undo this import: plyboard ")
        .unwrap();
    let id = undo.split(' ').nth(2).unwrap();

    let export = user.run(
        &format!("export --format pgn --import {id} --eco B00 --sort -played_on"),
        "",
    );
    let corrected = export.said(&["Ada"]).out.replace("Ada", "Ida");
    user.run(&format!("import - --replace --into {id}"), &corrected)
        .said(&["1 stored game took the changes."]);
    assert_eq!(server.list("player=ida").items().len(), 1);

    user.run(undo, "").said(&["undone"]);
    server
        .list("")
        .has(json!([{"seats": {"white": {"name": "Cy"}}}]));
    assert!(user.is_refused(undo).contains("no import"));
}

#[test]
fn packed_files_and_named_encodings_are_read() {
    let server = Server::start();
    let user = user_of(&server);
    user.write("a.pgn.gz", gzip(pgn("Ada", "1. e4 1-0").as_bytes()));
    let inside = [
        ("b.pgn", pgn("Bea", "1. e4 1-0")),
        ("c.txt", pgn("Cy", "1. e5 *")),
        ("notes.txt", "Bring the clocks.".into()),
    ];
    user.write(
        "b.zip",
        zip(&inside.each_ref().map(|(name, text)| (*name, text.as_str()))),
    );
    let ended = user.run("import a.pgn.gz b.zip", "");
    assert_eq!(
        ended.out,
        "Imported 2 games; 0 already stored; 1 rejected.\n"
    );
    assert_in_order(
        &ended.err,
        &[
            "c.txt:1: ",
            "Cy – Bob, move 1, line 5",
            "b.zip: warning: notes.txt is passed over",
        ],
    );

    user.write("d.pgn", b"[White \"So\xe6ko\"]\n\n1. e4 1-0");
    user.run("import d.pgn --encoding windows-1250", "")
        .said(&[]);
    server.list("player=so%C4%87ko").has(json!([{"ply": 1}]));
}

#[test]
fn a_file_of_several_batches_has_one_guess_at_its_encoding() {
    let server = Server::start();
    let user = user_of(&server);
    let filler = pgn("Ada", &format!("1. e4 {{{}}} 1-0", "word ".repeat(180_000)));
    // Alone, the first name would be read as Western.
    let games =
        ["Beneš, Černý", "Dvořák, Šťastný", "Růžička, Němec"].map(|name| pgn(name, "1. d4 *"));
    let text = pgn("Kučera", "1. c4 *") + &filler.repeat(5) + &games.concat();
    let legacy = encoding_rs::WINDOWS_1250.encode(&text).0;
    user.write(
        "a.pgn",
        [&legacy, pgn("Muñoz", "1. f4 *").as_bytes()].concat(),
    );
    let ended = user.run("import a.pgn", "");
    let warning = "a.pgn:1: warning: The text is read as windows-1250, which gives \"Kučera\".";
    assert_in_order(&ended.err, &[warning, "--encoding"]);
    assert_eq!(ended.err.matches("encoding_guessed").count(), 1);
    for name in ["kucera", "dvorak", "munoz"] {
        assert_eq!(
            server.list(&format!("player_like={name}")).items().len(),
            1,
            "{name}"
        );
    }
}

#[test]
fn a_file_of_several_batches_keeps_its_line_numbers() {
    let server = Server::start();
    let comment = "word ".repeat(10_000);
    let game = |number: usize| match number {
        94 => pgn("Eve", "1. e5 *"),
        _ => pgn(&format!("P{number}"), &format!("1. e4 {{{comment}}} 1-0")),
    };
    let file = String::from_iter((0..100).map(game));
    let ended = user_of(&server).run("import - --unlisted --print-ids", &file);
    assert!(ended.err.starts_with("stdin:565: "), "{}", ended.err);
    assert_in_order(
        &ended.out,
        &["stdin:1: ", "stdin:595: ", "Imported 99 games"],
    );
    assert_eq!(server.list(""), json!([]));
}

#[test]
fn an_export_goes_into_another_server_and_comes_out_the_same() {
    let (first, second) = (Server::start(), Server::start());
    first.import(pgn("Ada", "1. e4 {best} e5 1-0"));
    first
        .create(json!({"kind": "tic_tac_toe"}))
        .play("a1 a2 b1 b2 c1");
    let user = user_of(&first);
    assert_in_order(
        &user.run("export -o all.ndjson", "").said(&[]).err,
        &["Exported 2 games.\n", "unlisted games were left out"],
    );
    assert!(!user.path("all.ndjson.incomplete").exists());

    let damaged = user
        .read("all.ndjson")
        .replacen('\n', "\n\n1. e4 *\n{\"kind\":1}\n", 1);
    let there = format!("--server {}", second.url());
    let ended = user.run(&format!("import - {there}"), &damaged);
    assert_eq!(
        ended.out,
        "Imported 2 games; 0 already stored; 2 rejected.\n"
    );
    assert_in_order(&ended.err, &["stdin:3: ", "stdin:4: "]);

    user.run("export --output first.PGN", "").said(&[]);
    let copy = user.run(&format!("export --format pgn {there}"), "");
    assert_eq!(copy.said(&["[White \"Ada\"]"]).out, user.read("first.PGN"));
}

#[test]
fn export_takes_the_filters_of_the_list() {
    let server = Server::start();
    server.import(pgn("A & B", "1. e4 1-0") + &pgn("A & B", "1. d4 0-1") + &pgn("C", "1. c4 0-1"));
    let user = user_of(&server);
    let filters = "--player a~&~b --player-side white --player-result loss --since 2026-03-01";
    let ended = user.run(&format!("export --format pgn {filters}"), "");
    assert!(ended.said(&["1. d4"]).err.starts_with("Exported 1 game.\n"));
    assert!(user.is_refused("export --since March").contains("since"));
}

#[test]
fn the_admin_key_serves_when_there_is_no_other() {
    let server = Server::start_with(&[("PLYBOARD_API_KEY", "k"), ("PLYBOARD_ADMIN_KEY", "boss")]);
    let user = User::new();
    let import = format!("import game.pgn --server {}", server.url());
    user.write("game.pgn", "1. e4 *");
    assert!(user.is_refused(&import).contains("--key"));
    user.write(".env", "PLYBOARD_API_KEY=\nPLYBOARD_ADMIN_KEY=boss");
    user.run(&import, "").said(&["Imported 1 game;"]);
    assert!(
        user.is_refused(&format!("{import} --key wrong"))
            .contains("--key")
    );
}

#[test]
fn a_closed_pipe_ends_an_export_quietly() {
    let server = Server::start();
    server.import("1. e4 *");
    let (reader, writer) = std::io::pipe().unwrap();
    drop(reader);
    let user = user_of(&server);
    let mut export = user.command("export");
    let output = export
        .stdout(writer)
        .stderr(Stdio::piped())
        .output()
        .unwrap();
    assert_eq!((output.status.code(), output.stderr), (Some(0), Vec::new()));
}

#[test]
fn local_games_are_exported_and_imported_with_no_server() {
    let user = User::new();
    user.run("play chess --two-players", "e4\ne5\nresign\n");
    (user.run("export --local --format pgn", "")).said(&["1. e4 e5 0-1"]);
    let imported = user.run("import --local --print-ids -", "1. d4 {solid} *");
    let id = imported.out.split_whitespace().nth(1).unwrap();
    (user.run(&format!("play --watch {id}"), "next\n")).said(&["solid"]);
}

#[test]
fn an_export_by_the_position_of_ones_rated_game_is_refused_even_with_a_key() {
    let server = Server::start();
    let (game, [ada, _]) = crate::fair_play::rated_chess(&server, "e4");
    let position = game.state()["position"].text().replace(' ', "~");
    let (url, token) = (server.url(), ada.token());
    let refusal = User::new().is_refused(&format!(
        "export --server {url} --key any --token {token} --kind chess --position {position}"
    ));
    assert!(refusal.contains(game.id()), "{refusal}");
}

#[test]
fn an_accounts_import_is_listed_exported_added_to_and_undone_on_another_device() {
    let server = Server::start_with(&[("PLYBOARD_API_KEY", "k")]);
    let [desk, laptop] = ["Ada --new", "Ada"].map(|name| {
        let user = User::new();
        let settings = format!("PLYBOARD_SERVER={}\nPLYBOARD_API_KEY=k", server.url());
        user.write(".env", settings);
        (user.run(&format!("login {name}"), "long enough\n")).said(&[]);
        user
    });
    desk.write("club.pgn", pgn("Ada", "1. e4 1-0"));
    desk.run("import ./club.pgn --unlisted", "").said(&[]);
    assert!(!desk.path("data/imports.json").exists());

    let list = laptop.run("import --list", "");
    let id = &list.said(&["  club.pgn: 1 game\n"]).out[..16];
    (laptop.run(&format!("import - --into {id}"), &pgn("Bea", "1. d4 *"))).said(&[]);
    (laptop.run(&format!("export --format pgn --import {id}"), "")).said(&["Ada", "Bea"]);
    (laptop.run(&format!("import --undo {id}"), "")).said(&["undone"]);
    desk.run("import --list", "").said(&["no imports"]);

    desk.run("play chess --bot 1", "resign\n").said(&[]);
    let own = laptop.run("export --account ada", "");
    assert!(own.err.starts_with("Exported 1 game."), "{}", own.err);
}

#[test]
fn an_undo_says_how_many_games_were_kept_for_someone_else() {
    let server = Server::start();
    let user = user_of(&server);
    let shared = pgn("Ada", "1. e4 1-0") + &pgn("Bea", "1. e4 1-0");
    (user.run("import -", &(pgn("Cy", "1. c4 *") + &shared))).said(&[]);
    (user_of(&server).run("import -", &shared)).said(&["2 already stored"]);
    assert_eq!(user.run("import -", "1. e5 *").code, Some(1));
    let list = user.run("import --list", "");
    assert_eq!(list.said(&["stdin: 3 games"]).out.lines().count(), 1);
    user.run(&format!("import --undo {}", &list.out[..16]), "")
        .said(&["2 games were kept, because someone else has imported them too."]);
    assert_eq!(server.list("").items().len(), 2);
}

#[test]
fn a_rejection_names_its_line_once() {
    let server = Server::start();
    let user = user_of(&server);
    user.write("a.pgn", b"[Variant \"Crazyhouse\"]\n\n1. e4 *");
    let said = user.run("import a.pgn", "").err;
    assert!(
        said.starts_with("a.pgn:1: ") && !said.contains("(line"),
        "{said}"
    );
}
