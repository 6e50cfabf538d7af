//! Suspended accounts.

use crate::admins::club;
use crate::harness::*;

#[test]
fn a_suspended_account_can_do_nothing_until_that_is_lifted() {
    let (server, teacher) = club(&[]);
    let login = json!({"name": "rascal", "password": "three unrelated words"});
    let opened = server.post("/v1/accounts", login.clone()).with_status(201);
    let (rascal, ada) = (server.signed(opened["token"].text()), server.account("ada"));
    let game = rascal.rated_against(&ada);
    let seek = rascal.challenge(json!({"kind": "chess"}));
    let import = rascal.post("/v1/imports", json!({})).with_status(201);
    let event = Event::new(&teacher, json!({}));
    for (by, who) in [
        (&rascal, json!({})),
        (&ada, json!({})),
        (&teacher, json!({})),
    ] {
        event.ask(by, "join", who).ok();
    }
    let streams = [
        "/v1/me/events".into(),
        format!("/v1/games/{}/events", game.id()),
        format!("{}/events", event.path),
    ]
    .map(|path: String| rascal.follow(&path));

    let suspend = |is: bool| {
        teacher
            .changing("rascal", json!({"suspended": is}))
            .send()
            .ok()
    };
    suspend(true).has(json!({"suspended": true}));
    game.mv("x", "b2").refused("suspended");
    rascal.get("/v1/me").refused("suspended");
    assert_eq!(rascal.get("/api/account").status, 403);
    server.post("/v1/tokens", login).refused("suspended");
    let guess = json!({"name": "rascal", "password": "a wrong guess"});
    server.post("/v1/tokens", guess).refused("unauthorized");
    let by_import = server.signed(import["token"].text());
    let own_import = format!("/v1/imports/{}", import["id"].text());
    by_import.get(&own_import).refused("unauthorized");
    // Each ends, or this would never return.
    streams.into_iter().flatten().for_each(drop);

    ada.settling(&seek, "accept")
        .send()
        .refused("challenge_closed");
    let challenge = json!({"kind": "chess", "to": "rascal"});
    ada.post("/v1/challenges", challenge)
        .refused_for("invalid_options", "suspended");
    assert!(!event.direct("start").ok().to_string().contains("rascal"));

    suspend(false);
    game.mv("x", "b2").ok();
    by_import.get(&own_import).ok();
}
