//! Colours. Whatever a colour shows is also shown by a letter, a mark or bold type.

use ratatui::style::{Color, Style};
use ratatui::text::Span;

use crate::formats::prose::printable;

pub const X: Color = Color::Indexed(33);
pub const O: Color = Color::Indexed(166);
pub const DRAWN: Color = Color::Indexed(242);
pub const PLAYABLE: Color = Color::Indexed(34);
pub const ALARM: Color = Color::Indexed(160);
pub const WHITE: Color = Color::Indexed(231);
pub const BLACK: Color = Color::Indexed(16);
/// Each pair is for a light square and a dark one. Both kinds of piece have to stand out on all.
pub const SQUARE: [Color; 2] = [Color::Indexed(109), Color::Indexed(66)];
pub const LAST_MOVE: [Color; 2] = [Color::Indexed(143), Color::Indexed(101)];
pub const LIFTED: Color = Color::Indexed(71);
pub const CURSOR: Color = Color::Indexed(172);

#[derive(Clone, Copy)]
pub struct Theme {
    pub in_colour: bool,
}

impl Theme {
    pub fn ink(self, colour: Color) -> Style {
        if self.in_colour {
            Style::new().fg(colour)
        } else {
            Style::new()
        }
    }

    /// By a side's name or its mark.
    pub fn side(self, side: &str) -> Style {
        match side {
            "x" => self.ink(X).bold(),
            "o" => self.ink(O).bold(),
            _ => Style::new().bold(),
        }
    }
}

/// All text that comes from a user or a server is drawn through this.
pub fn span(text: impl AsRef<str>, style: Style) -> Span<'static> {
    Span::styled(printable(text.as_ref()), style)
}
