//! A game's messages on the full screen: the latest under the board, and all of them on a page of their own.

use ratatui::Frame;
use ratatui::crossterm::event::KeyCode;
use ratatui::layout::{Constraint, Layout, Rect};
use ratatui::style::Style;
use ratatui::text::{Line, Span, Text};

use super::theme::span;
use super::{Mode, Screen};
use crate::terminal::play::messages::Chat;

/// What follows it on the typed line is a message.
pub const SAY: &str = "say ";
const MOST_UNDER_BOARD: usize = 3;
/// A row that continues a message is indented, so that it cannot pass for another player's.
const INDENT: &str = "  ";

pub fn is_message(typed: &str) -> bool {
    (typed.get(..SAY.len())).is_some_and(|start| start.eq_ignore_ascii_case(SAY))
}

impl Screen<'_> {
    /// Pasted text is taken as keys. In a message a line break is a space, or the lines after it would be commands.
    pub fn paste(&mut self, text: &str) {
        for letter in text.replace("\r\n", "\n").chars() {
            let is_writing = matches!(&self.mode, Mode::Typing(typed) if is_message(typed));
            let code = match letter {
                '\n' | '\r' | '\t' if is_writing => KeyCode::Char(' '),
                '\n' | '\r' => KeyCode::Enter,
                _ if letter.is_control() => continue,
                _ => KeyCode::Char(letter),
            };
            self.press(code.into());
        }
    }

    /// As many of the latest as fit in `area`. If the very latest does not, it is cut short.
    pub(super) fn draw_latest_messages(&self, frame: &mut Frame, area: Rect) {
        let (mut rows, height) = (Vec::new(), usize::from(area.height));
        let lines = self.session.chat.iter().flat_map(Chat::lines);
        for line in lines.rev().take(MOST_UNDER_BOARD) {
            let more = wrapped(&line, area.width);
            if !rows.is_empty() && rows.len() + more.len() > height {
                break;
            }
            rows.splice(0..0, more);
        }
        frame.render_widget(Text::from(rows), area);
    }

    /// `skipped` is how many of the latest have been scrolled out of sight.
    pub(super) fn draw_all_messages(&self, frame: &mut Frame, skipped: usize) {
        let rows = [Constraint::Fill(1), Constraint::Length(1)];
        let [page, keys] = frame.area().layout(&Layout::vertical(rows));
        let lines = self.session.chat.iter().flat_map(Chat::lines);
        let (mut rows, height) = (Vec::new(), usize::from(page.height));
        for line in lines.rev().skip(skipped).take(height) {
            rows.splice(0..0, wrapped(&line, page.width));
        }
        rows.drain(..rows.len().saturating_sub(height));
        if rows.is_empty() {
            rows.push("There are no messages.".into());
        }
        frame.render_widget(Text::from(rows), page);
        let hint = "↑ ↓ scroll. Any other key goes back.";
        frame.render_widget(span(hint, Style::new().dim()), keys);
    }

    pub(super) fn scroll_messages(&mut self, skipped: usize, code: KeyCode) {
        let count = self.session.chat.iter().flat_map(Chat::lines).count();
        self.mode = match code {
            KeyCode::Up => Mode::Messages((skipped + 1).min(count.saturating_sub(1))),
            KeyCode::Down => Mode::Messages(skipped.saturating_sub(1)),
            _ => Mode::Board,
        };
    }
}

/// Breaks at spaces, and inside a word that is wider than a row.
fn wrapped(line: &str, width: u16) -> Vec<Line<'static>> {
    let fits = |row: &str, more: &str| {
        Span::raw(row).width() + Span::raw(more.trim_end()).width() <= usize::from(width)
    };
    let (mut rows, mut row) = (Vec::new(), String::new());
    for word in span(line, Style::new()).content.split_inclusive(' ') {
        let pieces = if fits(INDENT, word) {
            vec![word]
        } else {
            word.split_inclusive(|_| true).collect()
        };
        for piece in pieces {
            if !fits(&row, piece) && !piece.trim().is_empty() {
                rows.push(std::mem::replace(&mut row, INDENT.into()));
            }
            row.push_str(piece);
        }
    }
    rows.push(row);
    rows.into_iter().map(Line::from).collect()
}

/// The end of a typed line that is too long for its row.
pub fn tail(typed: &str, width: usize) -> &str {
    let mut ends = typed.char_indices().map(|(at, _)| &typed[at..]);
    ends.find(|end| Span::raw(*end).width() <= width)
        .unwrap_or_default()
}
