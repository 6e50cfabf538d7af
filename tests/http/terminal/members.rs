use super::User;
use crate::admins::club;
use crate::harness::*;
use crate::members::MEMBERS_ONLY;

#[test]
fn a_member_plays_imports_exports_and_reviews_on_a_members_only_server() {
    let ((server, teacher), user) = (club(&[MEMBERS_ONLY]), User::new());
    let at = format!("--server {}", server.url());
    assert!(
        user.is_refused(&format!("export {at}"))
            .contains("members only")
    );
    let pupil =
        json!({"name": "jose", "password": "three unrelated words", "display_name": "José García"});
    teacher.post("/v1/accounts", pupil).with_status(201);
    user.run(&format!("login jose {at}"), "three unrelated words\n")
        .said(&["Signed in"]);

    let game = teacher.create(json!({"kind": "tic_tac_toe", "seats": {"x": {"open": true}}}));
    let mut run = user.start(&format!("play {} {at}", game.id()));
    run.send("b2\n");
    run.shows("X plays b2.");
    let resign = game.request("POST", "/resign").bearer(game.token("o"));
    resign.header("Member-Token", teacher.token()).send().ok();
    run.shows("X wins");
    run.end().said(&["@jose “José García”"]);

    user.write("one.pgn", "1. f3 e5 2. g4 Qh4# 0-1");
    user.run(&format!("import one.pgn {at}"), "").said(&[]);
    user.run(&format!("export {at}"), "").said(&["Qh4#"]);
    user.run(&format!("review {} {at}", game.id()), "")
        .said(&["b2"]);
}
