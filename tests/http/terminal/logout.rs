use super::{User, assert_in_order};
use crate::harness::{Json, Server, json};

/// Gives the account's token too.
fn signed_in(user: &User, server: &Server, name: &str) -> String {
    let login = format!("login {name} --new --server {}", server.url());
    user.run(&login, "long enough\n").said(&["Signed in"]);
    let logins: serde_json::Value = serde_json::from_str(&user.read("data/logins.json")).unwrap();
    logins[0]["token"].as_str().unwrap().into()
}

#[test]
fn signing_out_asks_before_it_forgets_a_guests_seats_and_imports() {
    let (server, user) = (Server::start(), User::new());
    let there = format!("--server {}", server.url());
    let local = user.run("play --two-players", "b2\n");
    let guests = user.run(&format!("play --two-players {there}"), "b2\n");
    user.run(&format!("import - {there}"), "1. e4 *").said(&[]);
    let token = signed_in(&user, &server, "Ada");
    user.run(&format!("play --bot 1 {there}"), "").said(&[]);
    let me = || server.signed(&token).get("/v1/me");

    for answer in ["", "no\n"] {
        let asked = user.run("logout", answer);
        assert_eq!(asked.code, Some(1));
        assert_in_order(
            &asked.err,
            &[guests.game(), "the import ", "still signed in"],
        );
        me().ok();
    }
    user.run("logout", " Yes\n").said(&["Signed out"]);
    me().refused("unauthorized");
    let list = user.run("play --list", "");
    assert_eq!(list.said(&[local.game()]).out.lines().count(), 1);
    assert_eq!(user.read("data/imports.json"), "[]");
}

#[test]
fn a_name_with_its_at_sign_signs_in_and_a_token_that_only_reads_signs_out() {
    let (server, user) = (Server::start(), User::new());
    let there = format!("--server {}", server.url());
    let ada = server.signed(&signed_in(&user, &server, "Ada"));
    let again = user.run(&format!("login @Ada {there}"), "long enough\n");
    again.said(&["as Ada."]);
    let reader = ada.scoped(&["read"]);
    let keep = format!("login --token {} {there}", reader.token());
    user.run(&keep, "").said(&["as Ada."]);
    user.run("logout", "").said(&["Signed out"]);
    reader.get("/v1/me").refused("unauthorized");
}

#[test]
fn signing_out_cancels_a_seek_and_leaves_other_challenges() {
    let (server, user) = (Server::start(), User::new());
    let ada = signed_in(&user, &server, "Ada");
    let bob = server.account("Bob");
    for terms in [
        json!({"kind": "chess"}),
        json!({"kind": "chess", "to": "Bob"}),
    ] {
        server.signed(&ada).challenge(terms);
    }
    user.run("logout", "").said(&["Signed out"]);
    let open = bob.get("/v1/challenges").ok();
    open.has(json!({"challenges": [{"to": "Bob"}]}));
}

#[test]
fn signing_out_works_with_the_server_gone_and_says_that_the_token_lives_on() {
    let (mut server, user) = (Server::start(), User::new());
    let play = format!("play --two-players --server {}", server.url());
    user.run(&play, "b2\n").said(&[]);
    signed_in(&user, &server, "Ada");
    server.kill();
    assert!(user.is_refused("logout --yes").contains("not revoked"));
    for list in ["data/logins.json", "data/seats.json"] {
        assert_eq!(user.read(list), "[]");
    }
}

#[test]
fn the_commands_that_need_an_account_neither_offer_nor_take_local() {
    let (server, user) = (Server::start(), User::new());
    let token = signed_in(&user, &server, "Ada");
    for command in ["login Ada", "logout", "bot --command cat"] {
        let refusal = user.is_refused(&format!("{command} --local --server {}", server.url()));
        assert!(refusal.contains("leave out --local"), "{refusal}");
        let help = user.run(&format!("{command} --help"), "");
        assert!(!help.said(&["--server"]).out.contains("--local"));
    }
    server.signed(&token).get("/v1/me").ok();
}
