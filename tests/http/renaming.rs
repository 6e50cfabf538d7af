//! Renaming an account, and erasing a person.

use crate::cluster::pair;
use crate::harness::*;
use crate::operations::ADMIN_KEY;

const OLD: &str = "Zelda_Quix";
const NEW: &str = "Wendy-Vox";
const DISPLAY_NAME: &str = "Józefa Gąsior";
const PASSWORD: &str = "a long walk by the river";
/// Parts of those names that no id or hash holds by chance, in lower case.
const TRACES: [&str; 6] = ["zelda_q", "wendy-v", "józefa", "gąsior", "jozefa", "gasior"];

fn start() -> Server {
    Server::start_with(&[("PLYBOARD_ADMIN_KEY", ADMIN_KEY)])
}

fn renaming(server: &Server, old: &str, new: &str) -> Reply {
    let admin = server.signed(ADMIN_KEY);
    let reply = admin.changing(old, json!({"name": new})).send();
    wait_for_the_rest(server);
    reply
}

/// On a very busy machine, even a small account's request is answered before all is done.
fn wait_for_the_rest(server: &Server) {
    eventually("the renaming to end", || {
        let under_way = server
            .database
            .execute("UPDATE renamings SET is_switched = is_switched");
        (under_way == 0).then_some(())
    });
}

#[track_caller]
fn erase(server: &Server, request: Request) {
    let reply = request.send();
    if reply.status == 202 {
        wait_for_the_rest(server);
        let jobs = "UPDATE jobs SET sort = sort WHERE sort = 'erasure'";
        eventually("its job to end", || {
            (server.database.execute(jobs) == 0).then_some(())
        });
    } else {
        reply.with_status(204);
    }
}

fn erasing(by: &Api, name: &str) -> Request {
    by.request("DELETE", &format!("/v1/accounts/{name}?erase=true"))
}

/// A person who has left their name wherever one can, and their opponent.
struct Club {
    person: Api,
    rival: Api,
    rated: Game,
    joined: Game,
    in_play: Game,
    tournament: Event,
    unstarted: Event,
    /// An export of `joined` that the rival imported, and a record that the person did.
    copy: Game,
    record: Game,
    unlisted: Game,
    import: Value,
}

impl Club {
    fn on(server: &Server) -> Club {
        let body = json!({"name": OLD, "password": PASSWORD, "display_name": DISPLAY_NAME});
        let opened = server.post("/v1/accounts", body).with_status(201);
        let (person, rival) = (server.signed(opened["token"].text()), server.account("Bob"));
        let rated = person.rated_against(&rival);
        rated.is_lost_by("o");

        let seats = json!({"white": {"account": "Bob"}, "black": {"open": true}});
        let open = rival.create(json!({"kind": "chess", "seats": seats}));
        let tokens = json!({"white": rival.token(), "black": person.token()});
        let joined = Game::new(server, json!({"id": open.id(), "tokens": tokens}));
        joined.act("black", "join").ok();
        joined.play("f3 e5 g4 Qh4");
        joined.acting("black", "review").send();
        let export = joined.get("/pgn").document();
        let copy = rival.import_one(export.replace("PlyboardId", "Original"));

        let own = format!(
            "[White \"Gasior, Jozefa\"] [Black \"Carl\"] [WhiteFideId \"7654321\"] [Annotator \"{OLD}\"] \
             1. e4 {{Well done, JÓZEFA GĄSIOR!}} c5 1-0"
        );
        let report = person.import(own);
        let import = format!("/v1/imports/{}", report["import"]["id"].text());
        person
            .request("PATCH", &import)
            .json(json!({"name": "zelda_quix.pgn"}))
            .send()
            .ok();
        let record = server.game(report["imported"][0]["id"].text());
        let secret = "[White \"Diary\"] 1. d4 d5 0-1";
        let hidden = |by: &Api| {
            let request = by.request("POST", "/v1/import?unlisted=true");
            server.game(request.body(secret).send().ok()["imported"][0]["id"].text())
        };
        // The second of two equal unlisted records has its importer's name in its fingerprint.
        let [_, unlisted] = [&rival, &person].map(hidden);

        let (tournament, unstarted) = (
            Event::new(&person, json!({})),
            Event::new(&rival, json!({})),
        );
        for event in [&tournament, &unstarted] {
            for entrant in [&person, &rival] {
                event.ask(entrant, "join", json!({})).ok();
            }
        }
        tournament.direct("start").ok();
        tournament.give_round_to_x();
        tournament.reaches("status", json!("finished"));

        let declined = rival.challenge(json!({"kind": "chess", "to": OLD}));
        person.settling(&declined, "decline").send().ok();
        person.challenge(json!({"kind": "ultimate", "to": "Bob"}));
        let in_play = person.rated_against(&rival);
        in_play.play("a1 b2");
        Club {
            import: report["import"].clone(),
            person,
            rival,
            rated,
            joined,
            in_play,
            tournament,
            unstarted,
            copy,
            record,
            unlisted,
        }
    }

    fn standings(&self, by: &Api) -> Value {
        by.get(&self.tournament.path).ok()["standings"].take()
    }
}

fn history(server: &Api, name: &str) -> Value {
    server
        .get(&format!("/v1/accounts/{name}/ratings/tic_tac_toe"))
        .ok()
}

#[track_caller]
fn assert_no_trace(server: &Server) {
    for line in server.database.dump() {
        let text = line.to_lowercase();
        assert!(
            !TRACES.iter().any(|trace| text.contains(trace)),
            "{line:.600}"
        );
    }
}

/// `admin` takes the admin's requests, and `server` all others.
fn assert_renamed_and_erased(server: &Server, admin: &Server) {
    let club = Club::on(server);
    let Club { person, rival, .. } = &club;
    let searched = |name: &str| server.list(&format!("player_like={name}")).items().len();
    let (found, standings) = (searched("zelda"), club.standings(server));
    assert!(found >= 5, "{found}");
    let (own_history, stream) = (history(server, OLD), person.follow("/v1/me/events"));

    renaming(admin, OLD, NEW)
        .ok()
        .has(json!({"name": NEW, "display_name": DISPLAY_NAME}));
    // It ends, so that its client comes back under the new name.
    stream.for_each(drop);
    server
        .get(&format!("/v1/accounts/{OLD}"))
        .refused("not_found");
    person
        .get("/v1/me")
        .ok()
        .has(json!({"name": NEW, "ratings": {"tic_tac_toe": {"games": 1}}}));
    person.follow("/v1/me/events").tells("challenge your_turn");
    assert_eq!((searched("zelda"), searched("wendy")), (0, found));
    assert_eq!(history(server, NEW), own_history);
    let renamed = standings.to_string().replace(OLD, NEW);
    assert_eq!(club.standings(server).to_string(), renamed);
    club.tournament.state().has(json!({"organiser": NEW}));
    let seat = json!({"name": NEW, "account": NEW});
    club.joined.state().has(json!({"seats": {"black": seat}}));
    club.joined.watch_after(0).tells("joined")["game"].has(json!({"seats": {"black": seat}}));
    club.copy.state().has(
        json!({"seats": {"black": {"name": NEW}}, "tags": {"Black": NEW, "BlackAccount": NEW}}),
    );
    let correction = club
        .record
        .request("PATCH", "")
        .json(json!({"tags": {"Round": "2"}}));
    correction.bearer(person.token()).send().ok();
    club.in_play
        .play("a2 b3")
        .has(json!({"ply": 4, "seats": {"x": seat}}));
    server
        .post("/v1/accounts", json!({"name": OLD.to_lowercase()}))
        .refused("name_taken");
    renaming(admin, "Bob", OLD).refused("name_taken");

    let request = erasing(person, NEW);
    request.send().refused_for("forbidden", "password");
    erasing(rival, NEW).send().refused("forbidden");
    let moves = club.joined.moves();
    erase(server, request.json(json!({"password": PASSWORD})));
    assert_no_trace(server);
    for server in [server, admin] {
        server
            .get(&format!("/v1/accounts/{NEW}"))
            .refused("not_found");
        club.unlisted.via(server).get("").refused("not_found");
    }
    person.get("/v1/me").refused("unauthorized");
    let import = format!("/v1/imports/{}", club.import["id"].text());
    server
        .signed(club.import["token"].text())
        .get(&import)
        .refused("unauthorized");
    assert_eq!((searched("wendy"), searched("gasior")), (0, 0));

    let anonymous = json!({"name": "Anonymous", "account": null});
    let won =
        json!({"seats": {"x": anonymous, "o": {"account": "Bob"}}, "outcome": {"winner": "x"}});
    assert!(club.rated.state().has(won)["seats"]["o"]["rating_change"].as_f64() < Some(0.0));
    club.in_play
        .state()
        .has(json!({"outcome": {"winner": "o", "reason": "resignation"}}));
    assert_eq!(club.joined.moves(), moves);
    assert!(
        club.joined
            .get("/pgn")
            .document()
            .contains("[Black \"Anonymous\"]")
    );
    club.joined
        .act("white", "rematch")
        .refused("invalid_options");
    club.record
        .state()
        .has(json!({"seats": {"white": {"name": "Anonymous"}, "black": {"name": "Carl"}}}));
    assert!(!club.record.get("/pgn").document().contains("7654321"));
    rival
        .get("/v1/me")
        .ok()
        .has(json!({"ratings": {"tic_tac_toe": {"games": 2}}}));
    assert_eq!(rival.list("account=Bob").items().len(), 4);
    let after = club.standings(server);
    assert_eq!(after.each("points"), standings.each("points"));
    let place = standings.items().iter().position(|row| row["name"] == OLD);
    after[place.unwrap()].has(anonymous);
    assert_eq!(
        club.unstarted.state()["standings"].each("name"),
        json!(["Bob"])
    );

    let heir = server.account(OLD);
    heir.get("/v1/me")
        .ok()
        .has(json!({"ratings": {"tic_tac_toe": {"games": 0}}}));
    assert_eq!(heir.list(&format!("account={OLD}")), json!([]));
    assert_eq!(heir.get("/v1/imports").ok()["imports"], json!([]));
}

#[test]
fn a_person_is_renamed_everywhere_and_then_erased_without_a_trace() {
    let server = start();
    assert_renamed_and_erased(&server, &server);
}

#[test]
#[ignore = "needs PLYBOARD_TEST_POSTGRES"]
fn a_renaming_and_an_erasure_hold_on_every_server() {
    let [here, there] = pair();
    assert_renamed_and_erased(&here, &there);
}

#[test]
fn sqlites_files_keep_nothing_of_a_closed_account_that_is_erased() {
    let server = Server::start_on(Database::sqlite(), &[("PLYBOARD_ADMIN_KEY", ADMIN_KEY)]);
    let (_club, admin) = (Club::on(&server), server.signed(ADMIN_KEY));
    admin
        .request("DELETE", &format!("/v1/accounts/{OLD}"))
        .send()
        .with_status(204);
    erase(&server, erasing(&admin, OLD));
    erasing(&admin, OLD).send().refused("not_found");
    assert_no_trace(&server);
    let log = admin.get("/v1/admin/log").ok();
    log["entries"][0].has(json!({"action": "account_erased", "account": "Anonymous"}));
    let wal = std::fs::read(server.database.folder().join("games.db-wal")).unwrap();
    assert!(!String::from_utf8_lossy(&wal).contains(DISPLAY_NAME));
    let file = std::fs::read(server.database.sqlite_file()).unwrap();
    assert!(!String::from_utf8_lossy(&file).contains(DISPLAY_NAME));
}

#[test]
fn games_are_played_and_rated_all_through_a_renaming() {
    let server = start();
    let (person, rival) = (server.account(OLD), server.account("Bob"));
    let games = Vec::from_iter((0..12).map(|_| person.rated_against(&rival)));
    let seats = json!({"white": {"account": OLD}});
    let making = person
        .request("POST", "/v1/games")
        .key("first")
        .json(json!({"kind": "chess", "seats": seats}));
    let long = Game::new(&server, making.send().with_status(201));
    let tokens = json!({"white": person.token(), "black": long.token("black")});
    let long = Game::new(&server, json!({"id": long.id(), "tokens": tokens}));
    let challenging = person
        .request("POST", "/v1/challenges")
        .key("first")
        .json(json!({"kind": "chess", "to": "Bob"}));
    let challenge = challenging.send().with_status(201);

    let admin = server.signed(ADMIN_KEY);
    let renamed = admin.changing(OLD, json!({"name": NEW})).in_background();
    for game in &games {
        game.is_lost_by("o");
        for _ in 0..3 {
            long.act("white", "draw/decline").refused("no_offer");
            std::thread::sleep(std::time::Duration::from_millis(15));
        }
    }
    renamed.join().unwrap().ok();
    wait_for_the_rest(&server);
    long.play("e4 e5");
    for account in [&person, &rival] {
        eventually("the ratings", || {
            (account.get("/v1/me").ok()["ratings"]["tic_tac_toe"]["games"] == 12).then_some(())
        });
    }
    assert_eq!(server.list(&format!("account={NEW}")).items().len(), 13);
    challenging
        .send()
        .with_status(201)
        .has(json!({"id": challenge["id"], "from": NEW}));

    // The next holder of a name has keys of their own.
    erase(&server, erasing(&admin, NEW));
    let heir = server.account(OLD);
    assert_ne!(
        making.bearer(heir.token()).send().with_status(201)["id"],
        long.id()
    );
}

#[test]
fn a_name_can_change_its_case_and_come_back_and_a_namesake_is_left_alone() {
    let server = start();
    let before = server.import_one("[White \"ada\"] [WhiteAccount \"ada\"] 1. e4 1-0");
    let (ada, bob) = (server.account("ada"), server.account("Bob"));
    let typed = bob.import_one("[White \"ada\"] 1. d4 1-0");
    let game = ada.rated_against(&bob);
    let admin = server.signed(ADMIN_KEY);
    let both = json!({"name": "BOB", "display_name": "Ada L."});
    admin.changing("ada", both).send().refused("name_taken");
    renaming(&server, "ada", "anonymous").refused("invalid_request");
    ada.changing("ada", json!({"name": "Eve"}))
        .send()
        .refused("forbidden");
    for (old, new) in [("ada", "Ada"), ("ada", "Eve"), ("eve", "ADA")] {
        renaming(&server, old, new)
            .ok()
            .has(json!({"name": new, "display_name": null}));
        game.state().has(json!({"seats": {"x": {"account": new}}}));
    }
    erase(&server, erasing(&ada, "ada"));
    for record in [before, typed] {
        record
            .state()
            .has(json!({"version": 0, "seats": {"white": {"name": "ada"}}}));
    }
}
