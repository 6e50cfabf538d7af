use super::{User, assert_harmless};
use crate::harness::{Json, Server, json};

#[test]
fn two_people_play_through_an_invitation_link() {
    let (server, ada, grace) = (Server::start(), User::new(), User::new());
    let mut host = ada.start(&format!("play chess --name Ada --server {}", server.url()));
    host.send("f3\ng4\n");
    let invitation = host.shows("Waiting for a player to join.");
    let link = invitation.lines().find(|line| line.starts_with("http"));
    let link = link.unwrap();
    assert!(link.starts_with(&format!("{}/#/games/", server.url())));
    let guest = grace.run(&format!("play {link} --name Grace"), "e5\nQh4\n");
    guest.said(&["White (Ada) against Black (Grace)", "wins by checkmate."]);
    host.shows("Black wins by checkmate.");
    (host.end()).said(&["Grace has joined as Black.", "Black plays e5."]);
    assert_eq!(server.list(""), json!([]));
}

#[test]
fn an_offer_from_afar_is_shown_and_a_seat_is_resumed_without_naming_its_server() {
    let (server, user) = (Server::start(), User::new());
    let game = server.create(json!({"kind": "tic_tac_toe", "seats": {"o": {"open": true}}}));
    let join = format!("play --server {} --join {}", server.url(), game.id());
    user.run(&join, "").said(&["O (you)"]);
    let mut run = user.start("play --resume");
    game.act("x", "draw/offer").ok();
    run.shows("X offers a draw. Type accept or decline.");
    run.send("accept\n");
    run.end().said(&["drawn by agreement."]);
    game.state()
        .has(json!({"outcome": {"reason": "agreement"}}));
}

#[test]
fn a_taken_seat_an_unknown_game_and_a_dead_server_get_one_message_each() {
    let (mut server, user) = (Server::start(), User::new());
    let (url, game) = (server.url(), server.chess());
    let taken = user.is_refused(&format!("play {url}/v1/games/{}", game.id()));
    assert!(taken.contains("seat is taken") && taken.contains("--watch"));
    let unknown = user.is_refused(&format!("play {url}/#/games/0000000000000000"));
    assert!(unknown.contains("there is no game 0000000000000000 at"));
    server.kill();
    let dead = user.is_refused(&format!("play --server {url}"));
    assert!(dead.contains(&format!("cannot reach the server at {url}")));
}

#[test]
fn a_watcher_sees_moves_but_cannot_make_them_and_is_told_of_a_deletion() {
    let server = Server::start_with(&[("PLYBOARD_ADMIN_KEY", "boss")]);
    let (user, game) = (User::new(), server.chess());
    let mut run = user.start(&format!(
        "play --watch {}/#/games/{}",
        server.url(),
        game.id()
    ));
    run.send("d4\n");
    run.shows("You are only watching this game.");
    game.play("e4");
    run.shows("White plays e4.");
    game.request("DELETE", "").bearer("boss").send();
    let ended = run.ends_by_itself();
    assert_eq!(ended.code, Some(1));
    assert_eq!(ended.err, "plyboard: the game is no longer on the server\n");
}

#[test]
fn the_key_is_read_from_the_env_file_and_goes_only_to_its_own_server() {
    let server = Server::start_with(&[("PLYBOARD_API_KEY", "open sesame")]);
    let (user, url) = (User::new(), server.url());
    assert!((user.is_refused(&format!("play --server {url}"))).contains("--key"));
    user.write(".env", "PLYBOARD_API_KEY='open sesame'");
    let played = user.run(&format!("play --two-players --server {url}"), "abort\n");
    let link = played.said(&["aborted"]).game();
    let (heard, requests) = std::sync::mpsc::channel();
    let other = super::faults::listening(move |_, request| {
        heard.send(request).unwrap();
    });
    user.is_refused(&format!(
        "play {} --server {url}",
        link.replace(&url, &other)
    ));
    assert!(
        !requests.recv().unwrap().contains("sesame")
            && requests
                .try_iter()
                .all(|request| !request.contains("sesame"))
    );
}

#[test]
fn two_accounts_sign_in_challenge_play_and_have_a_rematch() {
    let (server, ada, bob) = (Server::start(), User::new(), User::new());
    let login = |name: &str| format!("login {name} --server {}", server.url());
    for (user, name) in [(&ada, "Ada"), (&bob, "Bob")] {
        user.run(&login(&format!("{name} --new")), "long enough\n")
            .said(&["Signed in", name]);
    }
    assert!(
        ada.run(&login("ada"), "a wrong one\n")
            .err
            .contains("password is wrong")
    );
    let mut host = ada.start("play --challenge bob --side x --rated --clock 10");
    host.shows("Waiting for Bob");
    bob.run("play --list", "").said(&["Ada", "--accept"]);
    let mut guest = bob.start("play --accept");
    host.send("a1\na2\na3\n");
    guest.send("b1\nb2\n");
    for run in [&mut host, &mut guest] {
        run.shows("X wins");
        run.send("yes\n");
    }
    host.shows("X (@Bob");
    assert_eq!(
        server.list("account=ada").each("rated"),
        json!([true, true])
    );
    bob.run("logout", "").said(&["Signed out"]);
    assert!(
        bob.is_refused(&format!("play --seek --server {}", server.url()))
            .contains("login")
    );
}

#[test]
fn names_tags_and_comments_cannot_drive_the_terminal() {
    let (server, user) = (Server::start(), User::new());
    let line = json!({
        "kind": "chess",
        "seats": {"white": {"name": "Eve\u{202e}"}},
        "comment": "before\u{1b}[2J\u{9b}1m",
        "tags": {"Event": "Open\u{202e}"},
        "moves": [{"move": "e2e4", "comment": "after\u{1b}]0;title\u{7}"}],
        "outcome": {"result": "draw", "winner": null, "reason": "agreement"},
    });
    let game = server.import_one(line.to_string());
    let watch = format!("play --watch {}/#/games/{}", server.url(), game.id());
    let ended = user.run(&watch, "next\n");
    assert_harmless(&ended.said(&["Eve", "Open", "before", "after"]).out);
}

#[test]
fn a_loopback_server_is_reached_without_the_proxy() {
    let (server, user) = (Server::start(), User::new());
    let proxy = super::faults::answering(|_| "HTTP/1.1 403 Forbidden\r\n\r\n".into());
    let mut command = user.command(&format!("play --server {}", server.url()));
    command.env("ALL_PROXY", proxy);
    command.env_remove("NO_PROXY").env_remove("no_proxy");
    super::Run::new(command)
        .end()
        .said(&["Waiting for a player"]);
}
