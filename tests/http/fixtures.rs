//! Every later version must open the databases that `tests/fixtures/make` has left, whole.

use std::fs;
use std::path::Path;

use base64::Engine;
use base64::engine::general_purpose::STANDARD;
use hmac::{Hmac, KeyInit, Mac};
use sha2::Sha256;

use crate::harness::*;

const FIXTURES: &str = concat!(env!("CARGO_MANIFEST_DIR"), "/tests/fixtures");
const ADMIN_KEY: &str = "fixture-admin-key";

/// A server on a restored dump, and the lines that its writer recorded.
struct Fixture {
    server: Server,
    recorded: Vec<Value>,
}

fn fixtures() -> Vec<Fixture> {
    let entries = fs::read_dir(FIXTURES).unwrap();
    let paths = entries.map(|entry| entry.unwrap().path());
    let versions = paths.filter(|path| path.is_dir());
    let fixtures: Vec<Fixture> = versions.map(|folder| Fixture::open(&folder, "")).collect();
    assert!(!fixtures.is_empty());
    fixtures
}

/// Those from before reviews had explanations.
fn unexplained() -> [Fixture; 2] {
    ["0.1.0", "0.2.0"].map(|version| Fixture::open(&Path::new(FIXTURES).join(version), ""))
}

impl Fixture {
    fn open(folder: &Path, more_sql: &str) -> Fixture {
        let (database, recorded) = Fixture::restore(Database::fresh(), folder);
        database.execute(more_sql);
        Fixture::serve(database, recorded)
    }

    fn serve(database: Database, recorded: Vec<Value>) -> Fixture {
        let server = Server::start_on(database, &[("PLYBOARD_ADMIN_KEY", ADMIN_KEY)]);
        Fixture { server, recorded }
    }

    fn restore(database: Database, folder: &Path) -> (Database, Vec<Value>) {
        let engine = if database.url.starts_with("sqlite:") {
            fs::write(database.sqlite_file(), "").unwrap();
            "sqlite"
        } else {
            "postgres"
        };
        let read = |ending| fs::read_to_string(folder.join(format!("{engine}.{ending}"))).unwrap();
        database.execute(&read("sql"));
        let parse = |line| serde_json::from_str(line).unwrap();
        let recorded = read("ndjson").lines().map(parse).collect();
        (database, recorded)
    }

    fn lines_with(&self, field: &str) -> Vec<&Value> {
        let has_field = |line: &&Value| line.get(field).is_some();
        let lines: Vec<&Value> = self.recorded.iter().filter(has_field).collect();
        assert!(!lines.is_empty(), "nothing was recorded as {field}");
        lines
    }

    fn named(&self, name: &str) -> &Value {
        &self.lines_with(name)[0][name]
    }

    fn game(&self, name: &str) -> Game {
        Game::new(&self.server, self.named(name).clone())
    }
}

#[test]
fn an_earlier_database_gives_the_same_games_moves_events_and_reviews() {
    fixtures().iter().for_each(assert_same_games);
}

fn assert_same_games(fixture: &Fixture) {
    for line in fixture.lines_with("game") {
        let game = fixture.server.game(line["game"]["id"].text());
        // A running clock is given back the time since, in an event of its own.
        if line["game"]["clock"]["deadline"].is_null() {
            game.state().has(line["game"].clone());
        }
        game.moves().has(line["moves"].clone());
        let events = game.watch_after(-1).take(line["events"].items().len());
        events.collect::<Value>().has(line["events"].clone());
        if (fixture.recorded.iter()).any(|other| other["unreviewed"] == game.id()) {
            (game.get("/review?wait_ms=40000").ok()).has(json!({"status": "done"}));
        } else if line["review"].is_null() {
            game.get("/review").refused("not_found");
        } else {
            // These two are worked out on reading. The first release left some drops out of
            // accuracy, and called any move the best once a game was decided.
            let (review, mut recorded) = (game.get("/review").ok(), line["review"].clone());
            let accuracy = recorded
                .as_object_mut()
                .unwrap()
                .remove("accuracy")
                .unwrap();
            let moves = recorded["moves"].as_array_mut().unwrap().iter_mut();
            for mv in moves.filter(|mv| mv["best_move"] == mv["move"]) {
                mv.as_object_mut()
                    .unwrap()
                    .retain(|name, _| !name.starts_with("best_"));
            }
            review.has(recorded);
            for (side, then) in accuracy.as_object().unwrap() {
                let drop = then.as_f64().unwrap() - review["accuracy"][side].as_f64().unwrap();
                assert!((0.0..1.0).contains(&drop), "{side}: {drop}");
            }
        }
    }
}

#[test]
fn an_earlier_review_gains_explanations_when_it_is_asked_for_again() {
    for fixture in unexplained() {
        let has_label = |line: &&&Value| {
            let moves = line["review"]["moves"].as_array();
            moves.is_some_and(|moves| moves.iter().any(|mv| !mv["label"].is_null()))
        };
        let lines = fixture.lines_with("game");
        let game =
            (fixture.server).game(lines.iter().find(has_label).unwrap()["game"]["id"].text());
        let old = game.get("/review").ok();
        old.has(json!({"status": "done", "explained": false}));
        assert!(
            old["moves"]
                .items()
                .iter()
                .all(|mv| mv["explanation"].is_null())
        );

        game.request("POST", "/review").send().with_status(202);
        let new = eventually("the review", || {
            let is_new = |review: &Value| review["status"] == "done" && review["explained"] == true;
            Some(game.get("/review").ok()).filter(is_new)
        });
        let moves = new["moves"].items();
        assert!(moves.iter().any(|mv| mv["explanation"].is_string()));
        assert!(
            moves
                .iter()
                .all(|mv| mv["label"].is_null() == mv["explanation"].is_null())
        );
        assert_eq!(game.request("POST", "/review").send().ok(), new);
    }
}

#[test]
fn earlier_reviews_count_among_the_mistakes_and_a_batch_explains_them() {
    for fixture in unexplained() {
        let server = fixture.server.signed(ADMIN_KEY);
        let mut lines = fixture.lines_with("game");
        lines.retain(|line| !line["review"].is_null());
        let moves = lines
            .iter()
            .flat_map(|line| line["review"]["moves"].items());
        let labelled = moves.filter(|mv| !mv["label"].is_null()).count();
        assert!(labelled > 0);
        let mistakes = || server.get("/v1/mistakes?limit=200").ok();
        let before = eventually("the backfill", || {
            Some(mistakes()).filter(|page| page["indexing"] == 0)
        });
        assert_eq!(
            before["mistakes"].each("explanation"),
            json!(vec![Value::Null; labelled])
        );

        let (path, count) = ("/v1/reviews?reviewed=true&wait_ms=60000", lines.len());
        server
            .get(path)
            .ok()
            .has(json!({"done": count, "outdated": count}));
        let counts = server.request("POST", path).send().with_status(202);
        counts.has(json!({"done": count, "outdated": 0}));
        let explanations = mistakes()["mistakes"].each("explanation");
        assert!(explanations[0].is_string() && explanations.items().iter().all(Value::is_string));
    }
}

#[test]
fn an_earlier_database_is_searched_by_position() {
    for fixture in fixtures() {
        let games = fixture
            .lines_with("game")
            .into_iter()
            .map(|line| &line["game"]);
        for game in games.filter(|game| game["status"] == "finished") {
            let (kind, position) = (game["kind"].text(), escaped(game["position"].text()));
            let query = format!("ids={}&kind={kind}&position={position}", game["id"].text());
            assert_eq!(fixture.server.list(&query).each("id"), json!([game["id"]]));
        }
    }
}

#[test]
fn an_earlier_database_is_filtered_the_same_and_knows_its_imports() {
    for fixture in fixtures() {
        for line in fixture.lines_with("filter") {
            let path = format!("/v1/games?{}", line["filter"].text());
            let list = fixture.server.request("GET", &path).bearer(ADMIN_KEY);
            assert_eq!(list.send().ok()["games"].each("id"), line["ids"], "{path}");
        }
        let imported = fixture.named("imported");
        let report = fixture.server.import(imported["pgn"].text());
        report.has(json!({"imported": [{"id": imported["id"], "duplicate": true}]}));
    }
}

#[test]
fn an_earlier_database_is_played_on_with_its_tokens_keys_and_clocks() {
    for fixture in fixtures() {
        let game = fixture.game("active");
        let retry = game.moving("white", "Nf3").key("first").send();
        retry.ok().has(json!({"version": 1, "ply": 3}));
        let reuse = game.moving("white", "Bb5").key("first");
        game.refuses(reuse, "idempotency_key_reused");
        game.state().has(json!({"offer": {"by": "black"}}));
        game.play("Bb5 a6")
            .has(json!({"version": 5, "ply": 6, "offer": null}));

        let played = fixture.game("clocked").play("c3");
        played.has(json!({"status": "active", "ply": 3}));
        let remaining_ms = played["clock"]["remaining_ms"]["x"].number();
        assert!((500_000..=604_000).contains(&remaining_ms), "{played}");

        let newest = fixture.server.chess();
        assert_eq!(fixture.server.list("")[0]["id"], newest.id());
    }
}

#[test]
fn work_that_the_first_release_left_undone_is_carried_on() {
    let undone = include_str!("../data/unfinished-work.sql");
    let server = Fixture::open(&Path::new(FIXTURES).join("0.1.0"), undone).server;
    // A list shows what is stored, and sets nothing off.
    for (id, field, value) in [
        ("mfvazf2w629hw70x", "status", json!("finished")),
        ("z0xv3pyghfp78fz7", "ply", json!(1)),
        ("6tk9ndrnje635a9a", "status", json!("finished")),
    ] {
        let is_done = || server.list(&format!("ids={id}"))[0][field] == value;
        eventually(id, || is_done().then_some(()));
    }
    let reviewed = server.game(server.list("reason=line&player=ada")[0]["id"].text());
    let review = || reviewed.get("/review").ok();
    eventually("the review", || {
        (review()["status"] == "done").then_some(())
    });
}

fn assert_players_go_on(fixture: &Fixture) {
    let (server, players) = (&fixture.server, fixture.named("players"));
    for line in fixture.lines_with("path") {
        let reader = line["token"].as_str().map(|token| server.signed(token));
        let answer = reader.as_ref().unwrap_or(server).get(line["path"].text());
        answer.ok().has(line["answer"].clone());
    }
    server
        .post(
            "/v1/tokens",
            json!({"name": "ada", "password": "a long secret"}),
        )
        .with_status(201);
    let [ada, bob] = ["ada", "bob"].map(|name| server.signed(players["tokens"][name].text()));
    let scopes = "read play archive organise webhooks account admin".split(' ');
    let released = json!({"scopes": Vec::from_iter(scopes), "expires_at": null, "current": true});
    ada.get("/v1/tokens").ok()["tokens"][0].has(released);
    // It lasted a week from the day that it was written.
    let challenge = server
        .get(&format!("/v1/challenges/{}", players["challenge"].text()))
        .ok();
    challenge.has(json!({"from": "Ada", "to": "Bob", "kind": "ultimate", "side": "o"}));
    let is_open = challenge["expires_at"].instant() > chrono::Utc::now().timestamp_millis();
    assert_eq!(
        bob.settling(&challenge, "accept").status(),
        if is_open { 200 } else { 409 }
    );

    let path = format!("/v1/tournaments/{}", players["tournament"].text());
    let game = server.get(&path).ok()["pairings"][2]["game"].clone();
    ada.post(
        &format!("/v1/games/{}/adjudicate", game.text()),
        json!({"result": "draw"}),
    )
    .ok();
    ada.post(&format!("{path}/next-round"), json!({}))
        .ok()
        .has(json!({"round": 3}));
    // Ada ruled on a game of her own, which is not rated.
    assert_eq!(bob.get("/v1/me").ok()["ratings"]["chess"]["games"], 1);

    let event = Event {
        organiser: ada,
        path,
    };
    let state = event.state();
    state.has(json!({"over_the_board": false, "corrections": [], "removed": []}));
    state["pairings"][0].has(json!({"board": 1, "result": "1/2-1/2", "counts": true}));
    (event.score(1, "0-1")["corrections"])
        .has(json!([{"from": "1/2-1/2", "to": "0-1", "by": "Ada"}]));
}

#[test]
fn an_earlier_database_keeps_its_accounts_ratings_challenges_and_tournaments() {
    for version in ["0.2.0", "0.3.0"] {
        assert_players_go_on(&Fixture::open(&Path::new(FIXTURES).join(version), ""));
    }
}

/// What release 0.3.0 was the first to store.
const CLUB_CHECKS: [fn(&Fixture); 6] = [
    assert_interrupted_work_is_finished,
    assert_roles_and_scopes_hold,
    assert_the_erased_stay_erased,
    assert_the_webhook_catches_up,
    assert_a_correction_can_be_undone,
    assert_reviews_are_explained,
];

impl Fixture {
    fn member(&self, name: &str) -> Api {
        self.server
            .signed(self.named("club")["tokens"][name].text())
    }
}

fn assert_interrupted_work_is_finished(fixture: &Fixture) {
    let server = &fixture.server;
    for table in ["renamings", "review_requests", "pending_changes"] {
        let is_there = |row: &String| row.starts_with(&format!("{table} "));
        eventually(table, || {
            (!server.database.dump().iter().any(is_there)).then_some(())
        });
    }
    (fixture.member("eve").get("/v1/me").ok()).has(json!({"name": "Eva"}));
    (server.post("/v1/accounts", json!({"name": "Eve"}))).refused("name_taken");
    eventually("Bob to be offline", || {
        (server.get("/v1/accounts/Bob").ok()["online"] == false).then_some(())
    });
}

fn assert_roles_and_scopes_hold(fixture: &Fixture) {
    let [root, gus, bridge] = ["root", "gus", "bridge"].map(|name| fixture.member(name));
    gus.get("/v1/me").refused("suspended");
    let lift = json!({"suspended": false});
    (fixture.member("cy").changing("Gus", lift.clone()).send()).refused("forbidden");
    root.changing("Gus", lift).send().ok();
    gus.get("/v1/me").ok();

    bridge.get("/v1/me").ok().has(json!({"name": "Dot"}));
    (bridge.get("/v1/tokens")).refused_for("missing_scope", "account");
    (bridge.post("/v1/imports", json!({}))).refused_for("missing_scope", "archive");

    // It lasted a year from the day that it was written.
    let oauth = &fixture.named("club")["oauth"];
    let is_valid = oauth["expires_at"].instant() > chrono::Utc::now().timestamp_millis();
    let reply = (fixture.server.signed(oauth["token"].text())).get("/v1/tokens");
    assert_eq!(reply.status, if is_valid { 403 } else { 401 });
}

fn assert_the_erased_stay_erased(fixture: &Fixture) {
    let server = &fixture.server;
    let has_name = |row: &&String| row.to_lowercase().contains("leaver");
    assert_eq!(server.database.dump().iter().find(has_name), None);
    let game = server.game(fixture.named("club")["erased"].text());
    (game.state()["seats"]["o"]).has(json!({"name": "Anonymous", "account": null}));
    let log = fixture.member("root").get("/v1/admin/log").ok();
    let mut entries = log["entries"].items().iter();
    let erasure = entries.find(|entry| entry["action"] == "account_erased");
    (erasure.unwrap()).has(json!({"by": "Root", "account": "Anonymous"}));
    let namesake = server.account("Leaver");
    (namesake.get(&format!("/v1/games/{}/messages", game.id()))).refused("forbidden");
}

fn assert_the_webhook_catches_up(fixture: &Fixture) {
    let (club, receiver) = (fixture.named("club"), Receiver::answering(200));
    let path = format!("/v1/webhooks/{}", club["webhook"]["id"].text());
    let moving = fixture.member("bridge").request("PATCH", &path);
    let moved = moving.json(json!({"url": receiver.url})).send().ok();
    moved.has(json!({"enabled": true, "types": ["your_turn", "message"]}));
    let missed = receiver.gets("your_turn message");
    (missed.event()).has(json!({"game": {"id": club["chat"]}, "message": {"text": "Viel Glück!"}}));

    let path = format!("/v1/games/{}/messages", club["chat"].text());
    let sent = fixture.member("cy").post(&path, json!({"text": "Ready?"}));
    sent.with_status(201).has(json!({"number": 3}));
    let new = receiver.gets("message");
    let key = STANDARD.decode(&club["webhook"]["secret"].text()["whsec_".len()..]);
    let mut mac = Hmac::<Sha256>::new_from_slice(&key.unwrap()).unwrap();
    let timestamp = &new.headers["webhook-timestamp"];
    mac.update(format!("{}.{timestamp}.{}", new.id(), new.body).as_bytes());
    let signature = STANDARD.encode(mac.finalize().into_bytes());
    assert_eq!(new.headers["webhook-signature"], format!("v1,{signature}"));
}

fn assert_a_correction_can_be_undone(fixture: &Fixture) {
    let event = Event {
        organiser: fixture.member("root"),
        path: fixture.named("club")["corrected"].text().into(),
    };
    (event.score(1, "1-0")["corrections"])
        .has(json!([{"from": "1-0", "to": "0-1"}, {"from": "0-1", "to": "1-0"}]));
    let history = eventually("the rating", || {
        let mut page = (fixture.server.get("/v1/accounts/Cy/ratings/tic_tac_toe")).ok();
        Some(page["history"].take()).filter(|history| history.items().len() == 3)
    });
    assert_eq!(history.each("correction"), json!([false, true, true]));
    let rating = |entry: usize| history[entry]["rating"].as_f64().unwrap().round();
    assert!(rating(1) < 1500.0 && rating(2) == rating(0), "{history}");
}

fn assert_reviews_are_explained(fixture: &Fixture) {
    let game = fixture.game("imported");
    let review = game.request("POST", "/review").send().ok();
    review.has(json!({"status": "done", "explained": true}));
    let blunder = &review["moves"][2];
    blunder.has(
        json!({"label": "blunder", "allowed": ["mate"], "refutation": [{"notation": "Qh4#"}]}),
    );
    let mates = format!("/v1/mistakes?ids={}&theme=mate", game.id());
    (fixture.server.get(&mates).ok()).has(
        json!({"indexing": 0, "mistakes": [{"ply": 3, "explanation": blunder["explanation"].text()}]}),
    );
}

#[test]
fn an_earlier_database_keeps_its_admins_scopes_erasures_webhooks_messages_and_corrections() {
    let fixture = Fixture::open(&Path::new(FIXTURES).join("0.3.0"), "");
    for check in CLUB_CHECKS {
        check(&fixture);
    }
}

#[test]
#[ignore = "needs PLYBOARD_TEST_POSTGRES"]
fn an_earlier_database_is_copied_whole_to_the_other_engine() {
    for (version, checks) in [("0.2.0", &[][..]), ("0.3.0", &CLUB_CHECKS)] {
        for [from, to] in [
            [Database::sqlite(), Database::postgres()],
            [Database::postgres(), Database::sqlite()],
        ] {
            let (from, recorded) = Fixture::restore(from, &Path::new(FIXTURES).join(version));
            let copied = binary(to.folder())
                .args(["copy", &from.url, &to.url])
                .output()
                .unwrap();
            assert!(copied.status.success(), "{copied:?}");
            let fixture = Fixture::serve(to, recorded);
            assert_same_games(&fixture);
            assert_players_go_on(&fixture);
            for check in checks {
                check(&fixture);
            }
        }
    }
}

#[test]
fn an_earlier_tournament_scores_as_it_did_but_for_the_round_that_was_called_off() {
    for (outcome, result) in [
        (r#""win","winner":1,"reason":"timeout""#, "1-0"),
        (r#""win","winner":2,"reason":"adjudication""#, "0-1"),
        (r#""win","winner":1,"reason":"forfeit""#, "+/-"),
        (r#""win","winner":2,"reason":"forfeit""#, "-/+"),
        (r#""none","reason":"aborted""#, "-/-"),
    ] {
        let called_off = format!(
            r#"UPDATE tournaments SET status = 'cancelled', progress = replace(progress, '"finished_at":null', '"finished_at":1');
            UPDATE pairings SET outcome = '{{"result":{outcome}}}' WHERE place = 0;
            UPDATE pairings SET outcome = '{{"result":"none","reason":"aborted"}}' WHERE place = 2"#
        );
        let fixture = Fixture::open(&Path::new(FIXTURES).join("0.2.0"), &called_off);
        let id = fixture.named("players")["tournament"].text();
        let state = fixture.server.get(&format!("/v1/tournaments/{id}")).ok();
        let pairings = &state["pairings"];
        assert_eq!(pairings.each("result"), json!([result, null, null, null]));
        assert_eq!(pairings.each("counts"), json!([true, true, false, false]));
    }
}

#[test]
fn an_upgrade_removes_the_likenesses_of_games_that_were_deleted() {
    let stale = "INSERT INTO likenesses VALUES (1, 900), (1, 901), (2, 1)";
    let fixture = Fixture::open(&Path::new(FIXTURES).join("0.2.0"), stale);
    let database = &fixture.server.database;
    fixture.server.index_is_stored();
    assert_eq!(
        database.execute("DELETE FROM likenesses WHERE game_key >= 900"),
        0
    );
    assert!(database.execute("DELETE FROM likenesses") > 0);
}

#[test]
fn an_index_without_checksums_is_not_believed_and_is_built_again() {
    let folder = Path::new(FIXTURES).join("0.2.0");
    let lost_cards = "INSERT INTO index_blocks SELECT 0, 7, last_key, '[]' FROM game_counter; DELETE FROM index_changes";
    let [plain, indexed] = ["", lost_cards].map(|sql| Fixture::open(&folder, sql));
    let explored = |fixture: &Fixture| fixture.server.get("/v1/explorer?kind=chess").ok();
    let expected = explored(&plain);
    assert!(expected["games"].number() > 0);
    assert_eq!(explored(&indexed), expected);
    let rebuilt = "UPDATE index_blocks SET block = block WHERE cards <> '[]'";
    eventually("the index", || {
        (indexed.server.database.execute(rebuilt) == 1).then_some(())
    });
    assert_eq!(explored(&indexed), expected);
}

#[test]
fn a_result_that_was_pending_at_the_upgrade_is_rated_once_and_earlier_ones_not_again() {
    let pending = r#"INSERT INTO pending_news VALUES (1798557580000, 1, '{"type":"game_finished","subject":"0000000000000000","version":9,"accounts":["Ada","Bob"],"public":true,"result":["chess",2]}')"#;
    let mut fixture = Fixture::open(&Path::new(FIXTURES).join("0.2.0"), pending);
    for _ in 0..2 {
        // A stream opens once the followers have caught up.
        drop(fixture.server.follow("/v1/events"));
        let history = eventually("the rating", || {
            let history =
                fixture.server.get("/v1/accounts/Bob/ratings/chess").ok()["history"].take();
            (history.items().len() > 1).then_some(history)
        });
        assert_eq!(history.each("games"), json!([1, 2]));
        assert_eq!(history[1]["game"], "0000000000000000");
        fixture.server.restart();
    }
}
