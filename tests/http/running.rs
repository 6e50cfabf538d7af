//! Starting, stopping and watching over the process.

use std::fs;

use crate::harness::*;

#[track_caller]
pub fn assert_one_line_about(said: &str, cause: &str) {
    assert!(said.lines().count() == 1 && said.contains(cause), "{said}");
}

#[test]
fn games_of_every_kind_go_on_after_a_crash_and_after_a_clean_stop() {
    let mut server = Server::start();
    let plans = [
        ("tic_tac_toe", ["a1 b1", "a2 b2", "a3"]),
        ("ultimate", ["e5 d6", "a9 b8", "d4"]),
        ("chess", ["e4 e5 Bc4", "Nc6 Qh5 Nf6", "Qxf7"]),
    ];
    let games = plans.map(|(kind, moves)| (server.create(json!({"kind": kind})), moves));
    for stage in 0..3 {
        let before = games
            .each_ref()
            .map(|(game, moves)| (game.play(moves[stage]), game.moves()));
        if stage == 1 {
            assert!(server.terminate().success());
        }
        server.restart();
        assert_eq!(
            games
                .each_ref()
                .map(|(game, _)| (game.state(), game.moves())),
            before
        );
    }
    games[2]
        .0
        .state()
        .has(json!({"outcome": {"reason": "checkmate"}}));
}

#[test]
fn a_clean_stop_closes_streams_and_answers_those_who_wait() {
    let mut server = Server::start();
    let game = server.chess();
    let waiter = game
        .moving("white", "e4")
        .query("wait_ms=60000")
        .in_background();
    let mut stream = game.watch_after(0);
    stream.event();
    assert!(server.terminate().success());
    assert_eq!(stream.next(), None);
    waiter.join().unwrap().ok().has(json!({"version": 1}));
}

#[test]
fn a_database_that_cannot_be_opened_stops_the_start_and_is_left_alone() {
    let database = Database::sqlite();
    let letter = "This is a letter, and no database at all. ".repeat(200);
    fs::write(database.sqlite_file(), &letter).unwrap();
    assert_one_line_about(&failed_start(&database, &[]), "games.db");
    assert_eq!(fs::read_to_string(database.sqlite_file()).unwrap(), letter);
    for (url, cause) in [
        ("sqlite://no/such/folder.db", "folder.db"),
        ("mysql://127.0.0.1/games", "postgres"),
    ] {
        assert_one_line_about(&failed_start(&database, &[("DATABASE_URL", url)]), cause);
    }
}

#[test]
#[ignore = "needs PLYBOARD_TEST_POSTGRES"]
fn a_missing_postgres_database_stops_the_start_without_showing_the_password() {
    let database = Database::postgres();
    let missing = database.url.replace("plyboard_test_", "missing_");
    let joiner = if missing.contains('?') { '&' } else { '?' };
    let url = format!("{missing}{joiner}password=hush-hush");
    let said = failed_start(&database, &[("DATABASE_URL", &url)]);
    assert_one_line_about(&said, "database");
    assert!(said.trim_end().ends_with("does not exist"), "{said}");
    assert!(!said.contains("hush-hush"), "{said}");
}

#[test]
fn a_newer_schema_stops_the_start_and_is_left_alone() {
    let mut server = Server::start();
    let game = server.chess();
    let before = game.play("e4");
    server.terminate();
    server.database.execute(
        "INSERT INTO _sqlx_migrations (version, description, success, checksum, execution_time)
         SELECT 99990101000000, 'later', success, checksum, 0 FROM _sqlx_migrations LIMIT 1",
    );
    assert_one_line_about(&failed_start(&server.database, &[]), "newer");
    let undo = "DELETE FROM _sqlx_migrations WHERE description = 'later'";
    assert_eq!(server.database.execute(undo), 1);
    server.restart();
    assert_eq!(game.state(), before);
}

#[test]
fn another_programs_database_stops_the_start_and_is_left_alone() {
    for table in ["accounts", "invoices"] {
        let database = Database::fresh();
        fs::write(database.sqlite_file(), "").unwrap();
        database.execute(&format!("CREATE TABLE {table} (owner TEXT)"));
        let before = fs::read(database.sqlite_file()).unwrap();
        let said = failed_start(&database, &[]);
        assert_one_line_about(&said, &format!("{table} belongs to another program"));
        assert_eq!(fs::read(database.sqlite_file()).unwrap(), before);
        // This would fail if the start had created either.
        database.execute("CREATE TABLE games (a TEXT); CREATE TABLE _sqlx_migrations (a TEXT)");
    }
}

#[test]
fn a_table_that_is_added_to_our_database_does_not_stop_the_start() {
    let mut server = Server::start();
    let game = server.chess();
    server.kill();
    server
        .database
        .execute("CREATE TABLE invoices (owner TEXT)");
    server.restart();
    game.play("e4");
}

#[test]
fn postgres_is_not_tried_with_a_safeguard_that_would_be_ignored() {
    let (database, url) = (Database::sqlite(), "postgres://ada:hush@127.0.0.1:0/games");
    for (parameter, variable, value) in [
        ("channel_binding", "PGCHANNELBINDING", "require"),
        ("gssencmode", "PGGSSENCMODE", "require"),
        ("require_auth", "PGREQUIREAUTH", "scram-sha-256"),
        ("target_session_attrs", "PGTARGETSESSIONATTRS", "standby"),
        ("sslcrl", "PGSSLCRL", "revoked.crl"),
        (
            "ssl_min_protocol_version",
            "PGSSLMINPROTOCOLVERSION",
            "TLSv1.3",
        ),
        ("sslmode", "PGSSLMODE", "verify_full"),
    ] {
        let in_url = format!("{url}?{parameter}={value}");
        let said = failed_start(&database, &[("DATABASE_URL", &in_url)]);
        assert_one_line_about(&said, parameter);
        let said = failed_start(&database, &[("DATABASE_URL", url), (variable, value)]);
        assert_one_line_about(&said, variable);
    }
}

#[cfg(unix)]
#[test]
fn only_its_owner_can_read_the_sqlite_file_unless_a_group_was_chosen() {
    use std::os::unix::fs::PermissionsExt;
    let mut server = Server::start_on(Database::sqlite(), &[]);
    let game = server.chess();
    let files = ["games.db", "games.db-wal", "games.db-shm", "games.db.lock"]
        .map(|name| server.database.folder().join(name));
    let modes = || {
        files
            .each_ref()
            .map(|file| file.metadata().unwrap().permissions().mode() & 0o777)
    };
    assert_eq!(modes(), [0o600; 4]);
    for (found, left) in [(0o644, 0o600), (0o640, 0o640)] {
        server.kill();
        for file in &files {
            fs::set_permissions(file, fs::Permissions::from_mode(found)).unwrap();
        }
        server.restart();
        game.state();
        assert_eq!(modes(), [left; 4]);
    }
}

#[test]
fn a_second_server_is_refused_the_same_sqlite_file_or_port() {
    let server = Server::start_on(Database::sqlite(), &[]);
    let game = server.chess();
    for url in [server.database.url.as_str(), "sqlite://./games.db"] {
        let said = failed_start(&server.database, &[("DATABASE_URL", url)]);
        assert_one_line_about(&said.to_lowercase(), "another");
    }
    let address = server.url().replace("http://", "");
    let said = failed_start(&Database::sqlite(), &[("PLYBOARD_LISTEN", &address)]);
    assert!(said.contains(&address), "{said}");
    game.play("e4").has(json!({"version": 1}));
}

#[test]
fn neither_the_log_nor_the_database_holds_a_token_or_key() {
    let (admin_key, own_token) = (
        "an-admin-key-0123456789",
        "a-joiners-own-token-0123456789abcdef",
    );
    let settings = [("PLYBOARD_ADMIN_KEY", admin_key), ("PLYBOARD_LOG", "trace")];
    let mut server = Server::start_on(Database::sqlite(), &settings);
    let game = server.create(json!({"kind": "chess", "seats": {"black": {"open": true}}}));
    let token = game.token("white");
    game.joining(json!({"token": own_token})).send().ok();
    game.moving("white", "e4").key("first").send().ok();
    game.mv("white", "e4").refused("not_your_turn");
    game.get(&format!("?token={token}"))
        .refused("invalid_request");
    server
        .chess()
        .request("DELETE", "")
        .bearer(admin_key)
        .send()
        .with_status(204);
    server.terminate();

    let log = server.log();
    assert!(log.contains(game.id()), "requests are not logged: {log}");
    let files = fs::read_dir(server.database.folder()).unwrap();
    let stored: Vec<u8> = files
        .flat_map(|file| fs::read(file.unwrap().path()).unwrap())
        .collect();
    let stored = String::from_utf8_lossy(&stored);
    assert!(stored.contains(game.id()));
    for secret in [token, own_token, admin_key] {
        assert!(
            !log.contains(secret) && !stored.contains(secret),
            "{secret}"
        );
    }
}

#[test]
fn health_and_metrics_are_served_and_name_no_game() {
    let server = Server::start();
    let game = server.chess();
    game.play("e4");
    for path in ["/healthz", "/readyz"] {
        assert_eq!(server.get(path).status, 200);
    }
    let metrics = server.get("/metrics").document();
    assert!(
        metrics.contains("# TYPE plyboard_") && !metrics.contains(game.id()),
        "{metrics}"
    );
}

#[test]
fn an_internal_fault_keeps_its_cause_for_the_log() {
    let mut server = Server::start();
    let (damaged, sound) = (server.chess(), server.chess());
    damaged.play("e4 e5");
    server.damage_move("e2e4", "a1h8");
    let problem = damaged.get("/moves").refused("internal");
    assert!(!problem.to_string().contains("a1h8"));
    eventually("the cause in the log", || {
        server.log().contains("a1h8").then_some(())
    });
    sound.play("d4");
}
