//! Every later version must open the databases that `tests/fixtures/make` has left, whole.

use std::fs;
use std::path::Path;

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
        if line["review"].is_null() {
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
    for fixture in fixtures() {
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
    for fixture in fixtures() {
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
        server
            .get(line["path"].text())
            .ok()
            .has(line["answer"].clone());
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
    assert_players_go_on(&Fixture::open(&Path::new(FIXTURES).join("0.2.0"), ""));
}

#[test]
#[ignore = "needs PLYBOARD_TEST_POSTGRES"]
fn an_earlier_database_is_copied_whole_to_the_other_engine() {
    for [from, to] in [
        [Database::sqlite(), Database::postgres()],
        [Database::postgres(), Database::sqlite()],
    ] {
        let (from, recorded) = Fixture::restore(from, &Path::new(FIXTURES).join("0.2.0"));
        let copied = binary(to.folder())
            .args(["copy", &from.url, &to.url])
            .output()
            .unwrap();
        assert!(copied.status.success(), "{copied:?}");
        let fixture = Fixture::serve(to, recorded);
        assert_same_games(&fixture);
        assert_players_go_on(&fixture);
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
