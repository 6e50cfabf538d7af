//! Admins: the first one, what they can do, and the last one.

use std::sync::Arc;

use crate::harness::*;
use crate::operations::ADMIN_KEY;

const PASSWORD: &str = "three unrelated words";

/// A server with no key, and its first admin.
pub fn club(settings: &[(&str, &str)]) -> (Server, Api) {
    let server = Server::start_with(settings);
    let first = setting_up(&server, "teacher", &server.setup_code()).send();
    let teacher = server.signed(first.with_status(201)["token"].text());
    (server, teacher)
}

fn setting_up(server: &Api, name: &str, code: &str) -> Request {
    let body = json!({"name": name, "setup_code": code});
    server.request("POST", "/v1/accounts").json(body)
}

fn statuses(replies: &[Reply]) -> Vec<u16> {
    let mut statuses = Vec::from_iter(replies.iter().map(|reply| reply.status));
    statuses.sort_unstable();
    statuses
}

#[test]
fn the_link_makes_one_admin_and_then_no_start_prints_another() {
    let mut server = Server::start_with(&[("PLYBOARD_API_KEY", "sesame")]);
    let early = server.setup_code();
    server.restart();
    let link = server.setup_link();
    let late = link
        .strip_prefix(&format!("{}/#/setup?code=", server.url()))
        .unwrap();
    setting_up(&server, "ada", "a-guess")
        .send()
        .refused("forbidden");
    server.get("/v1/accounts/ada").refused("not_found");
    // A refusal does not use the code up.
    server.signed("sesame").account("taken");
    setting_up(&server, "taken", &early)
        .send()
        .refused("name_taken");

    let replies =
        race([("ada", &*early), ("bob", late)].map(|(name, code)| setting_up(&server, name, code)));
    assert_eq!(statuses(&replies), [201, 403]);
    let won = replies.iter().find(|reply| reply.status == 201).unwrap();
    won.with_status(201).has(json!({"admin": true}));
    server.restart();
    for code in [&*early, late] {
        setting_up(&server, "eve", code).send().refused("forbidden");
    }
    assert_eq!(server.rest_of_output(), [""; 0]);
    assert!(!server.log().contains(&early) && !server.log().contains(late));
}

#[test]
fn an_account_takes_the_code_too_and_the_link_has_the_public_address() {
    let server = Server::start_with(&[("PLYBOARD_PUBLIC_URL", "https://games.example.org")]);
    let link = server.setup_link();
    let code = link
        .strip_prefix("https://games.example.org/#/setup?code=")
        .unwrap();
    let (ada, bob) = (server.account("ada"), server.account("bob"));
    ada.changing("ada", json!({"admin": true}))
        .send()
        .refused("forbidden");
    let typed = json!({"setup_code": format!(" {} ", code.to_uppercase())});
    bob.changing("ada", typed.clone())
        .send()
        .refused("forbidden");
    ada.changing("ada", typed.clone())
        .send()
        .ok()
        .has(json!({"admin": true}));
    ada.get("/v1/accounts").ok();
    bob.changing("bob", typed).send().refused("forbidden");
}

#[test]
fn wrong_codes_are_limited_and_the_admin_key_ends_the_link() {
    let mut server = Server::start();
    let code = server.setup_code();
    for _ in 0..10 {
        setting_up(&server, "ada", "a-guess")
            .send()
            .refused("forbidden");
    }
    setting_up(&server, "ada", &code)
        .send()
        .refused_for("rate_limited", "set-up codes");
    server.kill();
    let mut keyed = Server::start_on(
        server.database.clone(),
        &[("PLYBOARD_ADMIN_KEY", ADMIN_KEY)],
    );
    setting_up(&keyed, "ada", &code).send().refused("forbidden");
    assert_eq!(keyed.rest_of_output(), [""; 0]);
}

#[test]
fn the_last_admin_stays() {
    let (_server, teacher) = club(&[]);
    // One who is suspended cannot take over.
    teacher.admin("deputy");
    teacher
        .changing("deputy", json!({"suspended": true}))
        .send()
        .ok();
    for slip in [
        teacher.changing("teacher", json!({"admin": false, "display_name": "Gone"})),
        teacher.changing("TEACHER", json!({"suspended": true})),
        teacher.request("DELETE", "/v1/accounts/teacher"),
    ] {
        slip.send().refused("last_admin");
    }
    teacher
        .get("/v1/me")
        .ok()
        .has(json!({"admin": true, "display_name": null}));
    teacher
        .changing("deputy", json!({"suspended": false}))
        .send()
        .ok();
    teacher
        .changing("teacher", json!({"admin": false}))
        .send()
        .ok();
    teacher.get("/v1/accounts").refused("forbidden");
}

/// Each pair is two admins, and both give up the role or take it from the other at the same moment.
fn assert_one_of_two_stays(teacher: &Api, deputy: &Api) {
    let demote = |by: &Api, name| by.changing(name, json!({"admin": false}));
    for [by_teacher, by_deputy] in [["teacher", "deputy"], ["deputy", "teacher"]] {
        let replies = race([demote(teacher, by_teacher), demote(deputy, by_deputy)]);
        assert!(
            matches!(statuses(&replies)[..], [200, 403 | 409]),
            "{replies:?}"
        );
        let (left, gone) = match teacher.get("/v1/accounts").status {
            200 => (teacher, deputy),
            _ => (deputy, teacher),
        };
        gone.get("/v1/accounts").refused("forbidden");
        for name in ["teacher", "deputy"] {
            left.changing(name, json!({"admin": true})).send().ok();
        }
    }
}

#[test]
fn two_admins_cannot_both_go_at_once() {
    let (_server, teacher) = club(&[]);
    assert_one_of_two_stays(&teacher, &teacher.admin("deputy"));
}

#[test]
#[ignore = "needs PLYBOARD_TEST_POSTGRES"]
fn servers_on_one_database_agree_on_who_is_in_charge() {
    let database = Arc::new(Database::postgres());
    let [a, b] = [(); 2].map(|()| Server::start_on(database.clone(), &[]));
    let (from_a, from_b) = (a.setup_code(), b.setup_code());
    let teacher = setting_up(&b, "teacher", &from_a).send().with_status(201);
    setting_up(&a, "eve", &from_b).send().refused("forbidden");
    let teacher = a.signed(teacher["token"].text());
    let deputy = b.signed(teacher.admin("deputy").token());
    assert_one_of_two_stays(&teacher, &deputy);
    let news = deputy.follow("/v1/me/events");
    deputy.get("/v1/accounts").ok();
    teacher
        .changing("deputy", json!({"suspended": true}))
        .send()
        .ok();
    deputy.get("/v1/accounts").refused("suspended");
    assert_eq!(news.count(), 0);
}

#[test]
fn an_admin_opens_a_class_resets_a_password_and_reopens_an_account() {
    let (server, teacher) = club(&[("PLYBOARD_RATE_LIMIT", "5")]);
    for number in 0..12 {
        let pupil = json!({"name": format!("pupil{number}"), "display_name": "Teacher"});
        teacher.post("/v1/accounts", pupil).with_status(201);
    }
    let set_password = |name: &str, password| {
        let request = teacher.request("PUT", &format!("/v1/accounts/{name}/password"));
        request.json(json!({"password": password})).send()
    };
    // Their own takes the old one, as anyone's does.
    set_password("teacher", PASSWORD).with_status(204);
    set_password("teacher", "another long phrase").refused_for("forbidden", "old_password");

    let pupil = teacher.admin("leaver");
    teacher
        .request("DELETE", "/v1/accounts/leaver")
        .send()
        .with_status(204);
    teacher
        .changing("leaver", json!({"admin": true}))
        .send()
        .refused("invalid_options");
    teacher
        .changing("pupil1", json!({"closed": true}))
        .send()
        .refused_for("invalid_request", "DELETE");
    let reopened = teacher.changing("leaver", json!({"closed": false})).send();
    reopened.ok().has(json!({"closed": false, "admin": false}));
    pupil.get("/v1/me").refused("unauthorized");
    set_password("leaver", PASSWORD).with_status(204);
    let sign_in = json!({"name": "leaver", "password": PASSWORD});
    server.post("/v1/tokens", sign_in).with_status(201);
    teacher.get("/v1/me").ok().has(json!({"name": "teacher"}));
}

#[test]
fn only_an_admin_sees_who_made_a_game() {
    let (server, teacher) = club(&[]);
    let (ada, bob) = (server.account("ada"), server.account("bob"));
    for (game, creator) in [
        (ada.chess(), json!("ada")),
        (bob.rated_against(&ada), json!("bob")),
        (ada.import_one("1. e4 *"), json!("ada")),
        (server.chess(), Value::Null),
    ] {
        let related = format!("/v1/games/{}/related", game.id());
        assert_eq!(teacher.get(&related).ok()["creator"], creator);
        assert_eq!(bob.get(&related).ok()["creator"], Value::Null);
    }
    assert_eq!(
        teacher.get("/v1/imports").ok()["imports"].each("account"),
        json!(["ada"])
    );
}

#[test]
fn a_tournament_is_deleted_by_its_organiser_until_it_starts_and_its_games_stay() {
    let (server, teacher) = club(&[]);
    let (ada, bob) = (server.account("ada"), server.account("bob"));
    let [unstarted, running] = [(); 2].map(|()| Event::new(&ada, json!({})));
    let delete = |by: &Api, event: &Event| by.request("DELETE", &event.path).send();
    delete(&bob, &unstarted).refused("forbidden");
    delete(&ada, &unstarted).with_status(204);
    delete(&ada, &unstarted).refused("not_found");

    for entrant in [&ada, &bob] {
        running.ask(entrant, "join", json!({})).ok();
    }
    running.direct("start").ok();
    let game = running.in_play().remove(0);
    let news = server.follow(&format!("{}/events", running.path));
    delete(&ada, &running).refused_for("forbidden", "before it starts");
    delete(&teacher, &running).with_status(204);
    assert_eq!(news.count(), 0);
    server.get(&running.path).refused("not_found");
    assert_eq!(
        teacher.get("/v1/tournaments").ok()["tournaments"],
        json!([])
    );
    server.game(&game).state().has(json!({"status": "active"}));
    let ruling = json!({"result": "draw"});
    teacher
        .post(&format!("/v1/games/{game}/adjudicate"), ruling)
        .ok();
}
