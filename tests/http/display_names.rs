//! Display names, and finding accounts by them.

use crate::admins::club;
use crate::harness::*;

#[test]
fn a_display_name_is_one_line_in_any_script_and_passes_for_no_other_account() {
    let server = Server::start();
    let (jose, _) = (server.account("jose"), server.account("Teacher"));
    let set = |name: &str| jose.changing("JOSE", json!({"display_name": name})).send();
    let longest = "棋".repeat(100);
    for (typed, kept) in [
        (" Jose\u{301}\u{a0} Garci\u{301}a\n", json!("José García")),
        ("\u{202e}علی\u{200c}رضا", json!("علی\u{200c}رضا")),
        ("<b>\"Joe\"</b>", json!("<b>\"Joe\"</b>")),
        (&longest, json!(longest)),
        ("Jose", json!("Jose")),
        ("\u{3164}\u{200d}", Value::Null),
        ("", Value::Null),
    ] {
        assert_eq!(set(typed).ok()["display_name"], kept);
    }
    for (typed, cause) in [
        (&*"棋".repeat(101), "100"),
        ("two\nlines", "control"),
        ("\u{1b}[2J", "control"),
        ("@Teacher", "@"),
        ("Joe (＠Teacher)", "@"),
        ("teacher", "pass for"),
        ("Ｔea\u{200d}cher", "pass for"),
    ] {
        set(typed).refused_for("invalid_request", cause);
    }
    let copy = json!({"name": "copy", "display_name": "Teacher"});
    server
        .post("/v1/accounts", copy)
        .refused_for("invalid_request", "pass for");
    server.get("/v1/accounts/copy").refused("not_found");
    jose.get("/v1/me").ok().has(json!({"display_name": null}));

    set("José").ok();
    let found = server
        .get("/v1/display-names?accounts=teacher,JOSE,nobody")
        .ok();
    assert_eq!(found, json!({"display_names": {"jose": "José"}}));
    let crowd = format!("/v1/display-names?accounts={}", "ab,".repeat(201));
    server.get(&crowd).refused_for("invalid_request", "200");
}

#[test]
fn an_admin_finds_accounts_by_a_part_of_either_name() {
    let (_server, teacher) = club(&[]);
    for (name, shown) in [("jose", "José García"), ("olga_k", "Ольга"), ("olgaxk", "")] {
        let pupil = json!({"name": name, "display_name": shown});
        teacher.post("/v1/accounts", pupil).with_status(201);
    }
    let list = |query: &str| teacher.get(&format!("/v1/accounts?{query}")).ok();
    for (typed, names) in [
        ("GARCÍA", json!(["jose"])),
        (" josé  gar", json!(["jose"])),
        ("ОЛЬ", json!(["olga_k"])),
        ("@Olga_", json!(["olga_k"])),
        ("%", json!([])),
    ] {
        assert_eq!(
            list(&format!("q={}", escaped(typed)))["accounts"].each("name"),
            names
        );
    }
    let first = list("limit=3");
    list(&format!("cursor={}", first["next_cursor"].text()))
        .has(json!({"accounts": [{"name": "teacher", "admin": true}], "next_cursor": null}));
}
