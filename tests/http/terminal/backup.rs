use std::fs;
use std::os::unix::fs::PermissionsExt;

use super::User;
use crate::harness::*;

fn files(user: &User) -> Vec<String> {
    let entries = fs::read_dir(user.path("")).unwrap();
    let mut names =
        Vec::from_iter(entries.map(|entry| entry.unwrap().file_name().into_string().unwrap()));
    names.sort();
    names
}

#[test]
fn a_running_server_is_backed_up_and_the_backup_plays_on() {
    let (user, server) = (User::new(), Server::start_on(Database::sqlite(), &[]));
    let game = server.chess();
    game.play("e4 e5");
    user.write(".env", format!("DATABASE_URL={}\n", server.database.url));
    user.run("backup night's~copy.db", "")
        .said(&["is a backup of"]);
    let backup = user.path("night's copy.db");
    assert_eq!(
        backup.metadata().unwrap().permissions().mode() & 0o777,
        0o600
    );

    game.play("Nf3");
    assert!(
        user.is_refused("backup night's~copy.db")
            .contains("--force")
    );
    let over_itself = format!("backup --force {}", server.database.sqlite_file().display());
    assert!(user.is_refused(&over_itself).contains("database's own"));
    user.run("backup --force night's~copy.db", "").said(&[]);
    assert_eq!(files(&user), [".env", "night's copy.db"]);

    let restored = Database::sqlite();
    fs::copy(backup, restored.sqlite_file()).unwrap();
    let restored = Server::start_on(restored, &[]);
    game.via(&restored).play("Nc6").has(json!({"ply": 4}));
}

#[test]
fn a_backup_that_fails_leaves_no_file() {
    let user = User::new();
    assert!(user.is_refused("backup copy.db").contains("plyboard.db"));
    user.write(
        "plyboard.db",
        "These words are no database, however many of them there are.",
    );
    assert!(user.is_refused("backup copy.db").contains("not a database"));
    assert!(
        user.is_refused("backup nowhere/copy.db")
            .contains("nowhere")
    );
    assert_eq!(files(&user), ["plyboard.db"]);
}

#[test]
fn for_postgres_it_gives_the_command_without_the_password() {
    let user = User::new();
    for url in [
        "postgres://club:hush%40hush@db.example/games?sslmode=require",
        "postgres://club@db.example/games?password=hush&sslmode=require",
    ] {
        let ended = user.run(&format!("backup my~club.dump --database-url {url}"), "");
        let command = "(umask 077; pg_dump '--format=custom' --file 'my club.dump' \
            'postgres://club@db.example/games?sslmode=require')\n";
        assert_eq!((ended.code, &*ended.out), (Some(1), command));
        assert!(ended.err.contains("no backup was made") && !ended.err.contains("hush"));
    }
}
