use super::*;
use crate::domain::rules::{Choices, Kind};

fn line(kind: Kind, choices: Choices, position: Option<&str>, moves: &str) -> Line {
    let start = choices.start(kind, position, 0).unwrap();
    Line::recorded(start, moves.split_whitespace()).unwrap().0
}

fn picture(kind: Kind, position: Option<&str>, moves: &str) -> String {
    board(&line(kind, Choices::default(), position, moves), Side::One)
}

/// The values of two attributes, for each element of a class.
fn places(svg: &str, class: &str, [x, y]: [&str; 2]) -> Vec<(i32, i32)> {
    let number = |element: &str, name| {
        let (_, rest) = element.split_once(&format!(" {name}=\"")).unwrap();
        rest.split_once('"').unwrap().0.parse().unwrap()
    };
    svg.lines()
        .filter(|element| element.contains(&format!("class=\"{class}\"")))
        .map(|element| (number(element, x), number(element, y)))
        .collect()
}

fn corners(svg: &str, class: &str) -> Vec<(i32, i32)> {
    places(svg, class, ["x", "y"])
}

#[test]
fn a_picture_needs_no_font_style_or_script() {
    let boards = Kind::ALL.map(|kind| {
        let start = line(kind, Choices::default(), None, "").position;
        picture(kind, None, &start.legal_moves()[0])
    });
    let pieces = "KQRBNPkqrbnp".chars().map(|letter| piece(letter).unwrap());
    for svg in boards.into_iter().chain(pieces) {
        assert!(svg.starts_with("<svg xmlns=") && svg.ends_with("</svg>\n"));
        assert_eq!(svg.matches("<g ").count(), svg.matches("</g>").count());
        for banned in ["<text", "font", "style", "script", "href"] {
            assert!(!svg.contains(banned), "{banned} in {svg}");
        }
    }
}

#[test]
fn only_the_twelve_pieces_have_pictures_and_all_differ() {
    let pictures: std::collections::HashSet<String> = ('\0'..='ÿ').filter_map(piece).collect();
    assert_eq!(pictures.len(), 12);
}

#[test]
fn the_last_move_and_a_check_are_marked_from_either_side() {
    let checked = line(Kind::Chess, Choices::default(), None, "e4 d6 Bb5+");
    let white = board(&checked, Side::One);
    assert_eq!(white.matches("class=\"piece\"").count(), 32);
    assert_eq!(corners(&white, "last-move"), [(500, 700), (100, 300)]);
    assert_eq!(places(&white, "check", ["cx", "cy"]), [(450, 50)]);
    let black = board(&checked, Side::Two);
    assert_eq!(corners(&black, "last-move"), [(200, 0), (600, 400)]);
    assert_eq!(places(&black, "check", ["cx", "cy"]), [(350, 750)]);
    assert!(!picture(Kind::Chess, None, "e4").contains("class=\"check\""));
}

#[test]
fn castling_in_chess960_marks_where_the_king_went() {
    let choices = Choices::default().with("chess960", true);
    let fen = Some("4k3/8/8/8/8/8/8/1K1R4 w K - 0 1");
    let svg = board(&line(Kind::Chess, choices, fen, "O-O"), Side::One);
    assert_eq!(corners(&svg, "last-move"), [(100, 700), (600, 700)]);
}

#[test]
fn a_winning_line_runs_from_end_to_end() {
    let svg = picture(Kind::TicTacToe, None, "a1 a2 b2 b1 c3");
    let band = svg.lines().find(|line| line.contains("winning-line"));
    assert!(band.unwrap().contains("M50 250L250 50"), "{band:?}");
    assert_eq!(corners(&svg, "last-move"), [(200, 0)]);
    assert!(!picture(Kind::TicTacToe, None, "a1").contains("winning-line"));
}

#[test]
fn a_grid_is_never_turned_round() {
    let played = line(Kind::TicTacToe, Choices::default(), None, "a1");
    assert_eq!(board(&played, Side::Two), board(&played, Side::One));
}

#[test]
fn ultimate_marks_the_boards_that_are_open_to_play_and_those_that_are_won() {
    let forced = picture(Kind::Ultimate, None, "f6");
    assert_eq!(corners(&forced, "active-board"), [(600, 0)]);

    let position = format!("xxxxxxxx./{}oo.oo.oo. x -", "........./".repeat(7));
    let free = picture(Kind::Ultimate, Some(&position), "");
    assert_eq!(corners(&free, "won-board"), [(0, 0), (300, 0)]);
    assert_eq!(corners(&free, "active-board").len(), 7);

    let won = picture(Kind::Ultimate, Some(&position), "i9");
    assert!(won.contains("M150 150L750 150") && !won.contains("active-board"));
}

#[test]
fn the_largest_board_has_every_coordinate() {
    let choices = Choices::default().with("size", 19);
    let svg = board(&line(Kind::TicTacToe, choices, None, ""), Side::One);
    let (_, rest) = svg.split_once("class=\"coordinates\"").unwrap();
    let (coordinates, _) = rest.split_once("</g>").unwrap();
    assert_eq!(coordinates.matches("d=\"M").count(), 19 + 9 + 2 * 10);
}
