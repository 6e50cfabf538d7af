use super::{User, lines};

#[test]
fn tic_tac_toe_is_played_to_its_end_and_another_is_offered() {
    let input = lines("a1 a2 B1 b2 c1 yes b2 quit a1");
    let ended = User::new().run("play --two-players", &input);
    ended.said(&[
        "X to move. > a1",
        "  3 . . .\n  2 o o .\n  1 x x x\n    a b c\n",
        "X wins with a line.\nPlay again?",
        "  2 . x .\n  1 . . .\n",
        "O to move. > quit\nTo go on with the game",
    ]);
}

#[test]
fn ultimate_names_the_forced_board_and_the_won_ones() {
    let user = User::new();
    user.run("play ultimate --two-players", &lines("e5 a1 e4"))
        .said(&[
            "X to move in any open board.",
            "O to move in the centre board. > a1",
            "Possible moves: d4 d5 d6 e4 e6 f4 f5 f6\n",
            "X to move in the south board.",
        ]);
    let position = format!("xxxxxxxx.{}~x~ne", "/.........".repeat(8));
    let arguments = format!("play ultimate --two-players --position {position}");
    user.run(&arguments, "i9\n").said(&[
        "9 x x x | x x x | x x .",
        "Won by X: north-west, north\n",
        "X wins with a line.",
    ]);
}

#[test]
fn a_bad_chess_move_gets_its_reason_and_the_possible_moves() {
    let input = lines("Ra4 f3 e7e5 g4 Qh4# history no");
    User::new().run("play chess --two-players", &input).said(&[
        "the pawn on a2 is in the way.\nPossible moves: Na3 Nc3 Nf3 Nh3 a3",
        "White to move. > f3",
        "Black wins by checkmate.",
        "Moves made: 1. f3 e5 2. g4 Qh4#",
        "To step through the game",
    ]);
}

#[test]
fn piped_moves_wait_for_the_bot_and_black_sits_at_the_bottom() {
    let arguments = "play chess --bot 1 --side Black --name Ada";
    let ended = User::new().run(arguments, &lines("Nf6 undo draw"));
    ended.said(&[
        "White (Bot 1) against Black (Ada)",
        "White plays",
        "    h g f e d c b a",
        "Black plays Nf6.\nWhite plays",
        "The move is taken back.",
    ]);
    let answers = ["White declines the draw.", "drawn by agreement."];
    assert!(answers.iter().any(|answer| ended.out.contains(answer)));
}

#[test]
fn offers_are_made_and_answered_at_one_keyboard() {
    let input = lines("accept e4 takeback accept d4 draw decline d5 draw accept");
    User::new().run("play chess --two-players", &input).said(&[
        "There is no offer to answer.",
        "White asks to take a move back. Type accept or decline.",
        "The move is taken back.",
        "Black offers a draw.",
        "White declines the draw.",
        "The game is drawn by agreement.",
    ]);
}

#[test]
fn a_draw_is_claimed_as_it_stands_or_with_a_move() {
    let (user, shuffle) = (User::new(), "Nf3 Nf6 Ng1 Ng8 Nf3 Nf6 Ng1");
    let input = lines(&format!("{shuffle} Ng8 claim y {shuffle} claim~Ng8"));
    user.run("play chess --two-players", &input).said(&[
        "A draw can be claimed (threefold repetition).",
        "drawn by threefold repetition.",
        "> claim Ng8\nBlack plays Ng8.",
        "drawn by threefold repetition.",
    ]);
}

#[test]
fn a_game_is_resigned_or_aborted() {
    let ended = User::new().run("play --two-players", &lines("abort y a1 b2 resign"));
    ended.said(&["The game was aborted.", "O wins by resignation."]);
}

#[test]
fn a_flag_falls_while_the_prompt_waits() {
    let user = User::new();
    let mut run = user.start("play --two-players --clock 0.3s");
    run.send("a1\nb2\n");
    run.shows("O wins on time.");
    run.end().said(&["X 0:00.3, O 0:00.3. First move within"]);
}

#[test]
fn options_reach_the_game() {
    let arguments = "play TicTacToe --two-players --size 10 --win-length 4 --first O --per-move 3d";
    User::new().run(arguments, "j10\n").said(&[
        "Tic-tac-toe 10×10, 4 in a row",
        "X 3d 0h",
        " 10 . . . . . . . . . o\n",
    ]);
}

#[test]
fn odd_lines_are_refused_and_play_goes_on() {
    let user = User::new();
    let mut run = user.start("play --two-players");
    run.send(b"\xef\xbb\xbf b2 \r\n\n\xff\xfe\x1b[2J\n");
    run.send("z".repeat(100_000) + "\na1");
    let ended = run.end();
    ended.said(&[
        "X plays b2.",
        "Possible moves",
        "Possible moves",
        "O plays a1.",
    ]);
    super::assert_harmless(&ended.out);
}

#[test]
fn flags_that_do_not_fit_are_refused_by_name() {
    let user = User::new();
    for (arguments, cause) in [
        (
            "play chess --side x",
            "--side must be white, black or random",
        ),
        ("play chess --size 4", "size"),
        ("play --resume --bot 2", "only for a new game"),
        ("play --resume", "no unfinished game"),
        ("play --server ftp://x", "--server is wrong"),
    ] {
        let said = user.is_refused(arguments);
        assert!(said.contains(cause), "{said}");
    }
    for arguments in ["--listen 127.0.0.1:0 play", "play go", "play --bot 9"] {
        assert_eq!(user.run(arguments, "").code, Some(2), "{arguments}");
    }
}

#[test]
fn help_shows_no_key() {
    let user = User::new();
    user.write(".env", "PLYBOARD_API_KEY=hush\nPLYBOARD_ADMIN_KEY=hush");
    for name in ["play", "import", "export"] {
        let mut command = user.command(&format!("{name} --help"));
        command.env("PLYBOARD_API_KEY", "hush");
        let ended = super::Run::new(command).end();
        assert!(!ended.said(&["--key"]).out.contains("hush"));
    }
}
