use super::{Run, User, lines};
use crate::harness::Api;

#[test]
fn games_that_were_left_are_resumed_latest_first_or_by_id() {
    let user = User::new();
    let first = user.run("play chess --two-players", "e4\n");
    user.run("play --two-players", "b2\n")
        .said(&["X plays b2."]);
    (user.run("play --resume", "resign\n")).said(&["  2 . x .", "X wins by resignation."]);
    (user.run("play --resume", "e5\n")).said(&["Black plays e5."]);
    let by_id = format!("play --resume {}", first.game());
    (user.run(&by_id, "history\n")).said(&["Moves made: 1. e4 e5"]);
    (user.run("play --list", "")).said(&["X wins by resignation.", first.game(), "Unfinished."]);
}

#[test]
fn the_line_that_resumes_a_game_keeps_its_data_folder() {
    let left = User::new().run("play chess --two-players --data-dir my~games", "moves\n");
    left.said(&[
        "Possible moves: Na3 Nc3",
        "plyboard play --resume ",
        " --data-dir 'my games'\n",
    ]);
}

#[test]
fn a_finished_game_is_stepped_through() {
    let user = User::new();
    user.run("play chess --two-players", &lines("f3 e5 g4 Qh4"));
    let input = lines("n  back goto~3 last");
    (user.run("play --watch --side black", "")).said(&["h g f e d c b a"]);
    user.run("play --watch", &input).said(&[
        "Ply 0 of 4: the start.",
        "  3 . . . . . P . .",
        "Ply 1 of 4: White played f3.",
        "Ply 2 of 4",
        "Ply 1 of 4",
        "Ply 3 of 4",
        "Black wins by checkmate.",
    ]);
}

fn two_at_once(user: &User) -> (Run, Run) {
    let mut host = user.start("play --two-players");
    host.send("a1\n");
    host.shows("O to move.");
    let mut guest = user.start("play chess --two-players");
    guest.send("e4\n");
    guest.shows("Black to move.");
    (host, guest)
}

#[test]
fn a_second_play_outlives_the_first_and_can_resume_its_game() {
    let user = User::new();
    let (host, mut guest) = two_at_once(&user);
    let left = host.end();
    guest.send("e5\n");
    guest.shows("Black plays e5.");
    let resume = format!("play --resume {}", left.game());
    user.run(&resume, "b2\n").said(&["  2 . o .\n  1 x . ."]);
    guest.send("history\n");
    guest.end().said(&["Moves made: 1. e4 e5\n"]);
}

#[test]
fn a_second_play_outlives_a_crash_of_the_first() {
    let user = User::new();
    let (host, mut guest) = two_at_once(&user);
    drop(host);
    guest.send("e5\nhistory\n");
    guest.end().said(&["Moves made: 1. e4 e5\n"]);
}

#[test]
fn plays_that_start_together_all_keep_their_seats() {
    let user = User::new();
    let runs = [(); 4].map(|()| user.start("play --two-players"));
    for run in &runs {
        run.shows("X to move.");
    }
    let ended = runs.map(Run::end);
    let list = user.run("play --list", "");
    for game in &ended {
        list.said(&[game.said(&[]).game()]);
    }
}

#[test]
fn the_local_server_ignores_the_settings_of_a_real_one() {
    let user = User::new();
    user.write(
        ".env",
        "DATABASE_URL=sqlite://other.db\nPLYBOARD_LISTEN=nonsense\nPLYBOARD_API_KEY=k",
    );
    let ended = user.run("play --two-players --data-dir my~50%25?", "b2\n");
    assert_eq!(ended.said(&["X plays b2."]).err, "");
    assert!(user.path("my 50%25?/games.db").exists());
    assert!(!user.path("other.db").exists());
}

#[cfg(unix)]
#[test]
fn only_the_user_can_read_the_games_and_tokens() {
    use std::os::unix::fs::PermissionsExt;
    let user = User::new();
    user.run("play", "").said(&["X to move."]);
    let mode = |name| user.path(name).metadata().unwrap().permissions().mode() & 0o777;
    assert_eq!(mode("data"), 0o700);
    assert_eq!(
        ["data/seats.json", "data/games.db", "data/server.key"].map(mode),
        [0o600; 3]
    );
}

#[test]
fn the_local_server_is_closed_to_other_users_and_to_web_pages() {
    let user = User::new();
    let playing = user.start("play --two-players");
    playing.shows("X to move.");
    let api = Api::new(std::fs::read_to_string(user.path("data/server.url")).unwrap());
    api.get("/v1/export").refused("unauthorized");
    let kinds = api.request("GET", "/v1/kinds");
    kinds
        .header("Origin", "https://club.example")
        .send()
        .refused("forbidden");
}

#[test]
fn a_damaged_seat_file_is_named_and_left_alone() {
    let user = User::new();
    std::fs::create_dir(user.path("data")).unwrap();
    user.write("data/seats.json", "[{\"id\":");
    assert!(
        user.is_refused("play")
            .contains("seats.json: it is damaged")
    );
    assert_eq!(user.read("data/seats.json"), "[{\"id\":");
}
