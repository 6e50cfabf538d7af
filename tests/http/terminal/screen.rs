//! The full screen's drawing and keys, against a real server.

use std::time::Duration;

use clap::{Args, Command, FromArgMatches};
use plyboard::internals::terminal::play::screen::Screen;
use plyboard::internals::terminal::play::{Arguments, enter};
use ratatui::Terminal;
use ratatui::backend::TestBackend;
use ratatui::buffer::{Buffer, Cell};
use ratatui::crossterm::event::{KeyCode, KeyEvent, KeyModifiers};
use ratatui::style::{Color, Modifier};

use super::{User, assert_harmless};
use crate::harness::{Json, Server, eventually, json};

pub(super) struct Player<'a> {
    pub(super) screen: Screen<'a>,
    size: (u16, u16),
}

#[derive(PartialEq)]
pub(super) enum Colour {
    On,
    Off,
}

/// `arguments` are as for [`User::command`].
pub(super) fn playing(
    server: &Server,
    arguments: &str,
    colour: Colour,
    test: impl FnOnce(&mut Player),
) {
    let (user, url) = (User::new(), server.url());
    let folder = user.path("data").display().to_string();
    let words = (arguments.split(' ').map(|word| word.replace('~', " ")))
        .chain(["--server", &url, "--data-dir", &folder].map(String::from));
    let command = Arguments::augment_args(Command::new("play").no_binary_name(true));
    let matches = command.try_get_matches_from(words).unwrap();
    let arguments = Arguments::from_arg_matches(&matches).unwrap();
    let (_connection, mut session) = enter(&arguments, |_, _| Err("not local".into())).unwrap();
    test(&mut Player {
        screen: Screen::new(&mut session, colour == Colour::On),
        size: (80, 24),
    });
}

fn alone(arguments: &str, colour: Colour, test: impl FnOnce(&mut Player)) {
    let arguments = format!("{arguments} --two-players");
    playing(&Server::start(), &arguments, colour, test);
}

impl Player<'_> {
    pub(super) fn press(&mut self, keys: &str) -> &mut Self {
        for key in keys.chars() {
            let code = match key {
                '←' => KeyCode::Left,
                '→' => KeyCode::Right,
                '↑' => KeyCode::Up,
                '↓' => KeyCode::Down,
                '⎋' => KeyCode::Esc,
                '\n' => KeyCode::Enter,
                letter => KeyCode::Char(letter),
            };
            self.screen.press(code.into());
        }
        self
    }

    fn buffer(&self) -> Buffer {
        let mut terminal = Terminal::new(TestBackend::new(self.size.0, self.size.1)).unwrap();
        let frame = terminal.draw(|frame| self.screen.draw(frame)).unwrap();
        frame.buffer.clone()
    }

    pub(super) fn text(&self) -> String {
        let buffer = self.buffer();
        let rows = buffer.content.chunks(self.size.0.max(1).into());
        String::from_iter(rows.map(|row| String::from_iter(row.iter().map(Cell::symbol)) + "\n"))
    }

    fn count(&self, is_meant: impl Fn(&Cell) -> bool) -> usize {
        self.buffer()
            .content
            .iter()
            .filter(|cell| is_meant(cell))
            .count()
    }

    #[track_caller]
    pub(super) fn sees(&mut self, text: &str) -> &mut Self {
        eventually(text, || {
            for _ in 0..10 {
                self.screen.wait(Duration::ZERO).unwrap();
            }
            self.text().contains(text).then_some(())
        });
        self
    }
}

impl Drop for Player<'_> {
    fn drop(&mut self) {
        if std::thread::panicking() {
            eprintln!("{}", self.text());
        }
    }
}

#[test]
fn arrows_or_hjkl_and_space_play_tic_tac_toe_and_the_line_stands_out() {
    alone("tic-tac-toe", Colour::On, |player| {
        player.size = (40, 11);
        player
            .sees(" 2    │[ ]│   ")
            .press(" ↑↑↑ ")
            .sees(" 3    │[O]│   ");
        player.press(" ").sees("b3 is").press("h l→ jj ");
        player.sees("X wins with a line.").sees("n new game");
        let is_lit =
            |cell: &Cell| cell.symbol() == "X" && cell.modifier.contains(Modifier::REVERSED);
        assert_eq!(player.count(is_lit), 3);
        player.press("n").sees("X to move.");
    });
}

#[test]
fn in_ultimate_a_free_board_is_picked_first_and_a_forced_one_holds_the_cursor() {
    alone("ultimate", Colour::On, |player| {
        player.size = (60, 18);
        player
            .sees("│[•  •  •]│")
            .press("← ⎋↑ ")
            .sees(" 8  • [•] • │");
        player.press("→→→↓↓↓ ").sees("X plays c7.");
        player.sees("O to move in the south-east board.");
        player.press("⎋←←←←↑↑↑↑ ").sees("O plays g3.");
    });
}

#[test]
fn a_won_board_takes_its_winners_colour_or_without_colour_its_mark() {
    let position = format!("xxx...ooo{}~x~-", "/.........".repeat(8));
    let arguments = format!("ultimate --position {position}");
    alone(&arguments, Colour::On, |player| {
        player.size = (60, 18);
        for colour in [33, 166] {
            assert_eq!(player.count(|cell| cell.bg == Color::Indexed(colour)), 27);
        }
        player.press("↑← ").sees("That board is closed.");
    });
    alone(&arguments, Colour::Off, |player| {
        player.size = (60, 18);
        player.sees(" 7  X  X  X │ •  •  • │ O  O  O ");
    });
}

#[test]
fn a_chess_piece_is_lifted_shows_its_targets_and_is_put_down() {
    alone("chess", Colour::On, |player| {
        player.press(" ");
        assert_eq!(player.count(|cell| cell.symbol() == "•"), 2);
        player.press("↑↑↑ ").sees("pawn on e2");
        player.press("↓ ").sees("1. e4").sees("Black to move.");
    });
}

#[test]
fn chess_moves_are_typed_even_on_the_h_file() {
    alone("chess", Colour::Off, |player| {
        player.press("h4").sees("> h4").press("\ng5\nhxg5\nnf6\n");
        player
            .sees("1. h4      g5")
            .sees("2. hxg5    Nf6")
            .sees("[P]");
        player.press("Ke3⎋:back\n").sees("Ply 3 of 4");
    });
}

#[test]
fn a_promotion_asks_for_the_piece_and_check_is_marked() {
    let arguments = "chess --position 8/2k1P3/8/8/8/8/P7/K7~w~-~-~0~40";
    alone(arguments, Colour::Off, |player| {
        player.press("↑↑↑↑↑ ↑ ").sees("Promote to:").press("zn");
        player
            .sees("40. e8=N+")
            .sees("!k!")
            .sees("Black to move, in check.");
    });
}

#[test]
fn offers_takebacks_and_resigning_have_keys() {
    alone("chess", Colour::On, |player| {
        player.press("x").sees("Abort the game?").press("ne4\nu");
        player.sees("White asks to take a move back. y accepts, n declines.");
        player.press("y").sees("The move is taken back.");
        player.press("d4\nd5\n=").sees("White offers a draw.");
        player.press("n").sees("Black declines the draw.");
        player
            .press("x")
            .sees("Resign?")
            .press("y")
            .sees("Black wins by resignation.");
    });
}

#[test]
fn the_draw_key_claims_when_it_can() {
    alone(
        "chess --position 4k3/8/8/8/8/8/8/R3K3~w~-~-~100~80",
        Colour::On,
        |player| {
            player.sees("A draw can be claimed (fifty moves).");
            player.press("=").sees("drawn by the fifty-move rule.");
        },
    );
}

#[test]
fn a_clock_runs_down_by_itself() {
    alone("chess --clock 10", Colour::On, |player| {
        player
            .sees("First move within")
            .press("e4\ne5\n")
            .sees(" 9:5");
        assert_eq!(player.text().matches("10:00").count(), 1);
    });
}

#[test]
fn an_opponents_moves_arrive_live_and_black_sees_its_own_side() {
    let server = Server::start();
    let game = server.create(json!({"kind": "chess", "seats": {"black": {"open": true}}}));
    playing(&server, game.id(), Colour::Off, |player| {
        player
            .sees("h   g   f")
            .press(" ")
            .sees("It is not your turn.");
        game.mv("white", "e4").ok();
        player
            .sees("White plays e4.")
            .press("→ ↑↑ ")
            .sees("Black plays d5.");
    });
    game.state().has(json!({"ply": 2}));
}

#[test]
fn a_finished_game_is_stepped_through_with_its_comments_as_text() {
    let server = Server::start();
    let game =
        server.import_one("[White \"Eve\u{202e}\"]\n\n1. f3 {weak\u{9b}2J} e5 2. g4 Qh4# 0-1");
    playing(
        &server,
        &format!("--watch {}", game.id()),
        Colour::On,
        |player| {
            player.sees("Ply 0 of 4").press("→").sees("weak");
            assert_harmless(&player.text());
            player
                .press("ll")
                .sees("Ply 3 of 4")
                .press("↓")
                .sees("Black wins by checkmate.");
        },
    );
}

#[test]
fn an_invitation_shows_its_whole_link() {
    let server = Server::start();
    playing(&server, "chess --listed", Colour::On, |player| {
        let id = server.list("")[0]["id"].take();
        player.sees(&format!("{}/#/games/{}", server.url(), id.text()));
    });
}

#[test]
fn every_kind_fits_80_by_24_draws_at_any_size_and_needs_no_colour() {
    let server = Server::start();
    for kind in ["chess", "ultimate", "tic-tac-toe", "tic-tac-toe --size 19"] {
        playing(
            &server,
            &format!("{kind} --two-players --clock 5"),
            Colour::Off,
            |player| {
                player.sees("to move").sees("5:00").sees("q quit");
                assert_eq!(
                    player.count(|cell| (cell.fg, cell.bg) != (Color::Reset, Color::Reset)),
                    0
                );
                for size in (0..100)
                    .step_by(9)
                    .flat_map(|w| (0..45).step_by(4).map(move |h| (w, h)))
                {
                    player.size = size;
                    let is_readable = size.0 >= 27 && size.1 > 0;
                    let text = player.text();
                    assert!(!is_readable || text.contains("too small") != text.contains("to move"));
                }
            },
        );
    }
}

#[test]
fn help_comes_and_goes_and_q_or_ctrl_c_leaves() {
    let (q, enter) = (KeyCode::Char('q').into(), KeyCode::Enter.into());
    let ctrl_c = KeyEvent::new(KeyCode::Char('c'), KeyModifiers::CONTROL);
    for (kind, keys) in [
        ("ultimate", vec![q]),
        ("chess", vec![q, enter]),
        ("chess", vec![ctrl_c]),
    ] {
        alone(kind, Colour::On, |player| {
            player
                .press("?")
                .sees("turn a chess board round")
                .press("q")
                .sees(" to move");
            for &key in &keys {
                assert_eq!(player.screen.exit_code(), None);
                player.screen.press(key);
            }
            assert_eq!(player.screen.exit_code(), Some(0));
        });
    }
}

#[test]
fn a_king_or_queen_can_be_typed_in_lower_case() {
    alone("chess", Colour::On, |player| {
        player
            .press("e4\n")
            .press("e5\n")
            .press("qe2\n")
            .sees("Qe2");
        player.press("ke7\n").sees("Ke7").press("kh1").sees("> kh1");
        assert_eq!(player.screen.exit_code(), None);
    });
}

#[test]
fn r_reviews_a_finished_game_and_goes_to_its_mistakes() {
    alone("tic-tac-toe", Colour::On, |player| {
        player.press(":review\n").sees("once it is over");
        player
            .press("a1\nb1\na2\na3\nb2\nc2\nc3\n")
            .sees("r review");
        player
            .press("review\n")
            .sees("Ply 2 of 7")
            .sees("Blunder. b1");
        player.sees("b1??").sees("Accuracy: X 100%");
        player
            .press("→")
            .sees("Ply 3 of 7")
            .press("r")
            .sees("Ply 2 of 7");
    });
}
