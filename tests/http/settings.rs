//! Where settings come from, and that none is lost on the way.

use std::fs;
use std::sync::Arc;

use crate::harness::*;
use crate::running::assert_one_line_about;

#[track_caller]
fn assert_needs_key(server: &Server, key: &str) {
    server.get("/v1/games").refused("unauthorized");
    server.signed(key).get("/v1/games").ok();
}

fn with_env_file(text: &str) -> Arc<Database> {
    let database = Database::sqlite();
    fs::write(database.folder().join(".env"), text).unwrap();
    Arc::new(database)
}

#[test]
fn a_flag_beats_a_variable_which_beats_the_env_file() {
    let database = Arc::new(Database::sqlite());
    let folder = database.folder();
    let run = |variable: Option<&str>, flags: &[&str], created: &str| {
        let mut command = binary(folder);
        command
            .envs(variable.map(|url| ("DATABASE_URL", url)))
            .args(flags);
        assert!(!folder.join(created).exists());
        Server::run(command, database.clone()).chess();
        assert!(folder.join(created).exists());
    };
    run(None, &["--listen", "127.0.0.1:0"], "plyboard.db");
    let lines =
        "# Saved on Windows\r\nDATABASE_URL=sqlite://file.db\r\nPLYBOARD_LISTEN=127.0.0.1:0\r\n";
    fs::write(folder.join(".env"), format!("\u{feff}{lines}")).unwrap();
    let variable = Some("sqlite://variable.db");
    run(variable, &["--database-url", "sqlite://flag.db"], "flag.db");
    run(variable, &[], "variable.db");
    run(None, &[], "file.db");
}

#[test]
fn help_names_every_setting_and_shows_no_secret() {
    let database = Database::sqlite();
    let printed = |flag| {
        let mut command = binary(database.folder());
        command
            .env("PLYBOARD_ADMIN_KEY", "hush-hush")
            .env("DATABASE_URL", "postgres://u:hush-hush@127.0.0.1/x");
        let output = command.arg(flag).output().unwrap();
        assert!(output.status.success());
        String::from_utf8(output.stdout).unwrap()
    };
    assert!(printed("--version").contains(env!("CARGO_PKG_VERSION")));
    let help = printed("--help");
    let example = fs::read_to_string(concat!(env!("CARGO_MANIFEST_DIR"), "/.env.example")).unwrap();
    for setting in [
        "DATABASE_URL",
        "_LISTEN",
        "_PUBLIC_URL",
        "_ADMIN_KEY",
        "_API_KEY",
        "_MEMBERS_ONLY",
        "_MESSAGES",
        "_RATE_LIMIT",
        "_UCI_ENGINE",
        "_UCI_NODES",
    ] {
        assert!(
            help.contains(setting) && example.contains(setting),
            "{setting}"
        );
    }
    assert!(!help.contains("hush-hush"));
}

#[test]
fn a_key_in_the_env_file_is_read_as_it_is_written() {
    for (line, key) in [
        ("export\tPLYBOARD_API_KEY=k", "k"),
        (
            "TITLE=Club night\nPLYBOARD_API_KEY='p$ss #1' # ours",
            "p$ss #1",
        ),
    ] {
        assert_needs_key(&Server::start_on(with_env_file(line), &[]), key);
    }
}

#[test]
fn an_empty_variable_or_flag_does_not_hide_a_key() {
    let database = with_env_file("PLYBOARD_API_KEY=filed\nPLYBOARD_LISTEN=127.0.0.1:0");
    for (variable, flags, key) in [
        ("", &[][..], "filed"),
        (" ", &["--api-key", ""], "filed"),
        ("set", &["--api-key="], "set"),
    ] {
        let mut command = binary(database.folder());
        command.env("PLYBOARD_API_KEY", variable).args(flags);
        assert_needs_key(&Server::run(command, database.clone()), key);
    }
}

#[test]
fn a_broken_line_of_ours_in_the_env_file_stops_the_start_and_never_the_help() {
    for line in ["PLYBOARD_API_KEY='hush", "set PLYBOARD_API_KEY=hush"] {
        let database = with_env_file(&format!("PEM='\nabc\n'\n{line}"));
        let said = failed_start(&database, &[]);
        assert_one_line_about(&said, "line 4 of .env");
        assert!(!said.contains("hush"));
        for flags in [&["--version"][..], &["--help"], &["play", "--help"]] {
            let output = binary(database.folder()).args(flags).output().unwrap();
            assert!(output.status.success() && output.stderr.is_empty());
        }
    }
}

#[cfg(unix)]
#[test]
fn an_env_file_that_cannot_be_read_stops_the_start() {
    let database = Database::sqlite();
    let file = database.folder().join(".env");
    // A link to itself is unreadable even for root.
    for (target, cause) in [(".env", "cannot read .env"), ("gone", "does not exist")] {
        std::os::unix::fs::symlink(target, &file).unwrap();
        assert_one_line_about(&failed_start(&database, &[]), cause);
        fs::remove_file(&file).unwrap();
    }
    fs::write(&file, "#\n".repeat(1 << 19) + "PLYBOARD_API_KEY=k").unwrap();
    assert_one_line_about(&failed_start(&database, &[]), "1 MiB");
    fs::rename(&file, database.folder().join(".env.txt")).unwrap();
    assert_one_line_about(&failed_start(&database, &[]), "rename it");
    fs::create_dir(&file).unwrap();
    Server::start_on(database, &[]).chess();
}

#[test]
fn a_near_miss_of_a_name_stops_the_start_and_gives_the_right_one() {
    for (written, meant) in [
        ("PLYBOARD_APIKEY", "PLYBOARD_API_KEY"),
        ("plyboard_api_key", "PLYBOARD_API_KEY"),
        ("PLAYBOARD-API-KEY", "PLYBOARD_API_KEY"),
        ("PLYBOARD_KEY", "PLYBOARD_API_KEY"),
        ("PLYBOARD_ADMNI_KEY", "PLYBOARD_ADMIN_KEY"),
        ("PLYBOARD_TRUSTED_PROXY", "PLYBOARD_TRUSTED_PROXIES"),
        ("PLYBOARD_LOG_LEVEL", "PLYBOARD_LOG"),
    ] {
        for said in [
            failed_start(&Database::sqlite(), &[(written, "hush")]),
            failed_start(&with_env_file(&format!("{written}=hush")), &[]),
        ] {
            assert_one_line_about(&said, &format!("did you mean {meant}?"));
            assert!(said.contains(written) && !said.contains("hush"), "{said}");
        }
    }
    let unset = [("DATABASE_URL", ""), ("DATABASE_ULR", "sqlite://club.db")];
    assert_one_line_about(
        &failed_start(&Database::sqlite(), &unset),
        "mean DATABASE_URL?",
    );
}

#[test]
fn the_variables_of_clients_tests_and_other_programs_do_not_stop_the_start() {
    let names = "PLYBOARD_TOKEN PLYBOARD_SERVER PLYBOARD_NAME PLYBOARD_DATA_DIR PLYBOARD_BIN \
        PLYBOARD_EARLIER_BIN PLYBOARD_PYTHON PLYBOARD_TEST_POSTGRES PLYBOARD_TEST_UCI_ENGINE \
        PLYBOARD_UPDATE_OPENAPI PLYBOARD_PORT PLYBOARD_SERVICE_HOST PLYBOARD_URL API_KEY DATABASE_URI";
    let settings = Vec::from_iter(names.split(' ').map(|name| (name, "1")));
    let database = with_env_file(&(names.replace(' ', "=$1\n") + "=1"));
    Server::start_on(database, &settings).chess();
}
