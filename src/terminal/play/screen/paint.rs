//! The board as lines of styled text, in the largest scale that fits.

use ratatui::style::{Color, Style};
use ratatui::text::{Line, Span};

use super::cursor::Cursor;
use super::theme::{self, Theme};
use crate::domain::rules::Kind;
use crate::terminal::play::board::{Block, Board, Square};
use crate::terminal::play::table::Table;

const MARGIN: &str = "   ";
const LARGE_X: [&str; 3] = ["▀▄ ▄▀", "  █  ", "▄▀ ▀▄"];
const LARGE_O: [&str; 3] = ["▄▀▀▀▄", "█   █", "▀▄▄▄▀"];

#[derive(Clone, Copy, PartialEq)]
pub enum Scale {
    /// Tic-tac-toe only: marks three rows high.
    Large,
    /// With a row between the squares.
    Roomy,
    Compact,
}

pub struct Painter<'a> {
    pub table: &'a Table,
    pub board: Board<'a>,
    pub cursor: Option<Cursor>,
    pub from_black: bool,
    pub theme: Theme,
}

impl Painter<'_> {
    /// From the largest down.
    pub fn scales(&self) -> &'static [Scale] {
        match self.board.kind {
            Kind::TicTacToe if self.board.size <= 5 => {
                &[Scale::Large, Scale::Roomy, Scale::Compact]
            }
            _ => &[Scale::Roomy, Scale::Compact],
        }
    }

    pub fn lines(&self, scale: Scale) -> Vec<Line<'static>> {
        let height = if scale == Scale::Large { 3 } else { 1 };
        let mut lines = Vec::new();
        for row in 0..self.board.size {
            lines.extend(self.rule_above(row, scale));
            for part in 0..height {
                let number = self.board.number(self.square(0, row));
                let label = if part == height / 2 {
                    format!("{number:>2} ")
                } else {
                    MARGIN.into()
                };
                let cell = |column| self.cell(self.square(column, row), scale, part);
                lines.push(self.across(label, "│", scale, cell));
            }
        }
        lines.extend(self.rule_above(self.board.size, scale));
        let width = self.cell_width(scale);
        lines.push(self.across(MARGIN.into(), " ", scale, |column| {
            let letter = self.board.letter(self.square(column, 0));
            vec![faint(format!("{letter:^width$}"))]
        }));
        lines
    }

    fn square(&self, column: usize, row: usize) -> Square {
        self.board.seen_at(column, row, self.from_black)
    }

    /// Shaded squares need no lines between them.
    fn is_shaded(&self) -> bool {
        self.board.kind == Kind::Chess && self.theme.in_colour
    }

    fn cell_width(&self, scale: Scale) -> usize {
        match scale {
            Scale::Large => 9,
            Scale::Roomy if self.is_shaded() || self.board.kind == Kind::Ultimate => 5,
            _ => 3,
        }
    }

    fn has_line_before(&self, index: usize, scale: Scale) -> bool {
        let is_inner = (1..self.board.size).contains(&index);
        is_inner
            && match self.board.kind {
                Kind::Ultimate => index.is_multiple_of(3),
                _ => scale != Scale::Compact && !self.is_shaded(),
            }
    }

    fn across(
        &self,
        label: String,
        divider: &str,
        scale: Scale,
        cell: impl Fn(usize) -> Vec<Span<'static>>,
    ) -> Line<'static> {
        let mut spans = vec![faint(label)];
        for column in 0..self.board.size {
            spans.extend((self.has_line_before(column, scale)).then(|| faint(divider.into())));
            spans.extend(cell(column));
        }
        spans.into()
    }

    fn rule_above(&self, row: usize, scale: Scale) -> Option<Line<'static>> {
        let width = self.cell_width(scale);
        let is_inner = (1..self.board.size).contains(&row);
        if self.has_line_before(row, scale) {
            Some(self.across(MARGIN.into(), "┼", scale, |_| {
                vec![faint("─".repeat(width))]
            }))
        } else if scale == Scale::Roomy && self.is_shaded() {
            let halves = |column| vec![self.half_squares(column, row, width)];
            Some(self.across(MARGIN.into(), "", scale, halves))
        } else if scale == Scale::Roomy && is_inner {
            Some(self.across(MARGIN.into(), "│", scale, |column| {
                let ground = self.block_ground(self.square(column, row));
                vec![Span::styled(" ".repeat(width), ground)]
            }))
        } else {
            None
        }
    }

    /// Two ranks share this row, so that a square two rows high has its piece in the middle.
    fn half_squares(&self, column: usize, row: usize, width: usize) -> Span<'static> {
        let shade = |row| self.shade(self.square(column, row));
        let (half, style) = match row {
            0 => ("▄", Style::new().fg(shade(0))),
            _ if row == self.board.size => ("▀", Style::new().fg(shade(row - 1))),
            _ => ("▀", Style::new().fg(shade(row - 1)).bg(shade(row))),
        };
        Span::styled(half.repeat(width), style)
    }

    fn cell(&self, square: Square, scale: Scale, part: usize) -> Vec<Span<'static>> {
        let (ground, content) = match self.board.kind {
            Kind::Chess => self.chess_square(square, scale),
            _ => self.grid_square(square, scale, part),
        };
        let [left, right] = match (self.brackets(square), scale, part) {
            (['[', ']'], Scale::Large, 0) => ['┌', '┐'],
            (['[', ']'], Scale::Large, 2) => ['└', '┘'],
            (['[', ']'], Scale::Large, _) => ['│', '│'],
            (_, Scale::Large, 0 | 2) => [' ', ' '],
            (pair, ..) => pair,
        };
        let frame = if self.is_shaded() {
            ground.fg(theme::BLACK).bold()
        } else {
            ground.bold()
        };
        let gap = " ".repeat((self.cell_width(scale) - 2 - content.width()) / 2);
        vec![
            Span::styled(format!("{left}{gap}"), frame),
            Span::styled(content.content, ground.patch(content.style)),
            Span::styled(format!("{gap}{right}"), frame),
        ]
    }

    fn brackets(&self, square: Square) -> [char; 2] {
        let is_capture = self.is_target(square) && self.board.at(square) != '.';
        match self.cursor {
            Some(cursor) if cursor.picks_block && Block::of(cursor.at) == Block::of(square) => {
                [['[', ' '], [' ', ' '], [' ', ']']][square.column % 3]
            }
            Some(cursor) if cursor.at == square && cursor.lifted == Some(square) => ['{', '}'],
            Some(cursor) if cursor.at == square => ['[', ']'],
            Some(cursor) if cursor.lifted == Some(square) => ['(', ')'],
            _ if is_capture => ['›', '‹'],
            _ if self.board.holds_checked_king(square) => ['!', '!'],
            _ => [' ', ' '],
        }
    }

    fn is_target(&self, square: Square) -> bool {
        (self.cursor).is_some_and(|cursor| cursor.can_reach(self.table, square))
    }

    fn shade(&self, square: Square) -> Color {
        let darkness = (square.column + square.row) % 2;
        match self.cursor {
            Some(cursor) if cursor.lifted == Some(square) => theme::LIFTED,
            Some(cursor) if cursor.at == square => theme::CURSOR,
            _ if self.board.holds_checked_king(square) => theme::ALARM,
            _ if self.board.was_just_played(square) => theme::LAST_MOVE[darkness],
            _ => theme::SQUARE[darkness],
        }
    }

    fn chess_square(&self, square: Square, scale: Scale) -> (Style, Span<'static>) {
        let piece = self.board.at(square);
        let is_white = piece.is_ascii_uppercase();
        let shown = match piece {
            '.' if self.is_target(square) => '•',
            '.' if self.is_shaded() || scale == Scale::Roomy => ' ',
            '.' if (square.column + square.row).is_multiple_of(2) => ' ',
            '.' => '·',
            _ if self.is_shaded() => figurine(piece),
            letter => letter,
        };
        let (ground, ink) = if self.is_shaded() {
            let ink = if is_white { theme::WHITE } else { theme::BLACK };
            (Style::new().bg(self.shade(square)), Style::new().fg(ink))
        } else {
            let weight = if is_white {
                Style::new().bold()
            } else {
                Style::new()
            };
            (Style::new(), self.marking_last_move(square, weight))
        };
        (ground, Span::styled(shown.to_string(), ink))
    }

    fn grid_square(&self, square: Square, scale: Scale, part: usize) -> (Style, Span<'static>) {
        let (mark, block) = (self.board.at(square), Block::of(square));
        let is_ultimate = self.board.kind == Kind::Ultimate;
        let owner = self.board.owner(block);
        let mut ground = self.block_ground(square);
        if self.board.is_in_winning_line(square) && !is_ultimate {
            ground = self.theme.side(&mark.to_string()).reversed();
        }
        let own_ink = self.theme.side(&mark.to_string());
        let (text, ink) = match (mark, scale) {
            ('x', Scale::Large) => (LARGE_X[part].into(), own_ink),
            ('o', Scale::Large) => (LARGE_O[part].into(), own_ink),
            // Without colour, a won board is filled with its winner's mark.
            _ if matches!(owner, 'x' | 'o') && !self.theme.in_colour => {
                (owner.to_ascii_uppercase().into(), Style::new())
            }
            ('.', _) if is_ultimate && self.board.is_playable(block) => {
                ("•".into(), self.theme.ink(theme::PLAYABLE))
            }
            ('.', _) if is_ultimate || scale == Scale::Compact => ("·".into(), Style::new().dim()),
            ('.', _) => (String::from(" "), Style::new()),
            _ => {
                let ink = if owner == '.' { own_ink } else { Style::new() };
                let ink = self.marking_last_move(square, ink);
                (mark.to_ascii_uppercase().into(), ink)
            }
        };
        (ground, Span::styled(text, ink))
    }

    /// A closed board of Ultimate takes its winner's colour.
    fn block_ground(&self, square: Square) -> Style {
        let colour = match self.board.owner(Block::of(square)) {
            'x' => theme::X,
            'o' => theme::O,
            'd' => theme::DRAWN,
            _ => return Style::new(),
        };
        let is_decisive = self.board.is_in_winning_line(square);
        match (self.theme.in_colour, is_decisive) {
            (true, true) => Style::new().bg(colour).fg(theme::WHITE).bold(),
            (true, false) => Style::new().bg(colour).fg(theme::BLACK),
            (false, true) => Style::new().reversed(),
            (false, false) => Style::new(),
        }
    }

    fn marking_last_move(&self, square: Square, style: Style) -> Style {
        if self.board.was_just_played(square) {
            style.underlined()
        } else {
            style
        }
    }
}

/// The solid figures serve both sides, since an outline shows the square's colour and not its own.
fn figurine(piece: char) -> char {
    match piece.to_ascii_lowercase() {
        'k' => '♚',
        'q' => '♛',
        'r' => '♜',
        'b' => '♝',
        'n' => '♞',
        _ => '♟',
    }
}

fn faint(text: String) -> Span<'static> {
    Span::styled(text, Style::new().dim())
}
