//! Beside the board: the players with their clocks, and the moves.

use ratatui::Frame;
use ratatui::layout::{Constraint, Layout, Rect};
use ratatui::style::Style;
use ratatui::text::{Line, Span, Text};

use super::Screen;
use super::theme::{self, span};
use crate::formats::prose::capitalised;
use crate::terminal::play::table::Played;
use crate::terminal::play::words;

const LOW_ON_TIME_MS: i64 = 10_000;

impl Screen<'_> {
    pub(super) fn draw_panel(&self, frame: &mut Frame, area: Rect) {
        let rows = [1, 1, 1].map(Constraint::Length);
        let [first, second, rule, moves] = area.layout(&Layout::vertical(
            [&rows[..], &[Constraint::Fill(1)]].concat(),
        ));
        for (side, row) in self.session.table.sides().into_iter().zip([first, second]) {
            let clock = self.clock(side);
            let widths = [
                Constraint::Fill(1),
                Constraint::Length(clock.width() as u16),
            ];
            let [name_area, clock_area] = row.layout(&Layout::horizontal(widths));
            frame.render_widget(self.player(side), name_area);
            frame.render_widget(clock, clock_area);
        }
        frame.render_widget(
            span("─".repeat(area.width.into()), Style::new().dim()),
            rule,
        );
        frame.render_widget(self.moves(moves.height.into()), moves);
    }

    fn player(&self, side: &str) -> Line<'static> {
        let table = &self.session.table;
        let is_to_move = table.view().turn.as_deref() == Some(side);
        let width = table.sides()[0].len() + 1;
        Line::from(vec![
            Span::raw(if is_to_move { "▸ " } else { "  " }),
            span(
                format!("{:width$}", capitalised(side)),
                self.theme.side(side),
            ),
            span(
                words::occupant(table, side).unwrap_or_default(),
                Style::new(),
            ),
        ])
    }

    fn clock(&self, side: &str) -> Span<'static> {
        let table = &self.session.table;
        let Some(ms) = table.remaining_ms(side, self.session.now()) else {
            return Span::default();
        };
        let mut style = Style::new();
        if ms < LOW_ON_TIME_MS {
            style = self.theme.ink(theme::ALARM);
        }
        if table.view().turn.as_deref() == Some(side) {
            style = style.bold().reversed();
        }
        span(format!(" {} ", words::clock(ms)), style)
    }

    /// The move's notation, with the usual mark for the review's label.
    fn marked(&self, mv: &Played) -> String {
        let mistake = self.session.table.mistake_at(mv.made.ply);
        let mark = match mistake.and_then(|mv| mv.label.as_deref()) {
            Some("inaccuracy") => "?!",
            Some("blunder") => "??",
            Some(_) => "?",
            None => "",
        };
        format!("{}{mark}", mv.made.notation)
    }

    /// Scrolled so that the move on show is in sight.
    fn moves(&self, height: usize) -> Text<'static> {
        let (sheet, ply) = (
            words::score_sheet(
                &self.session.table.game.summary,
                &self.session.table.history,
            ),
            self.session.shown().ply,
        );
        let is_shown = |mv: &Played| mv.made.ply == ply;
        let has_shown = |pair: &[Option<&Played>; 2]| pair.iter().flatten().any(|mv| is_shown(mv));
        let current = sheet.iter().position(|(_, pair)| has_shown(pair));
        let first = (current.unwrap_or(0).saturating_sub(height / 2))
            .min(sheet.len().saturating_sub(height));
        let line = |(number, pair): &(usize, [Option<&Played>; 2])| {
            let mut spans = vec![span(format!("{number:>3}. "), Style::new().dim())];
            for mv in pair {
                let text = mv.map_or_else(String::new, |mv| self.marked(mv));
                let style = if mv.is_some_and(is_shown) {
                    Style::new().reversed()
                } else {
                    Style::new()
                };
                let gap = " ".repeat(8_usize.saturating_sub(text.len()));
                spans.extend([span(text, style), Span::raw(gap)]);
            }
            Line::from(spans)
        };
        sheet.iter().skip(first).take(height).map(line).collect()
    }
}
