//! The layout of the screen, and the words under the board.

use ratatui::Frame;
use ratatui::layout::{Constraint, Layout, Rect, Size};
use ratatui::style::Style;
use ratatui::text::{Line, Text};
use ratatui::widgets::{Paragraph, Wrap};

use super::messages::{is_message, tail};
use super::paint::Painter;
use super::theme::{self, span};
use super::{Mode, Screen};
use crate::domain::rules::Kind;
use crate::terminal::play::board::Board;
use crate::terminal::play::command::Intent;
use crate::terminal::play::messages::Chat;
use crate::terminal::play::words;

const PANEL_WIDTHS: [u16; 2] = [19, 34];
const LEAST_PANEL_HEIGHT: u16 = 6;
/// The title, two rows of words and the keys.
const ROWS_BESIDE_BOARD: u16 = 4;
/// Long comments are cut before they are laid out.
const MAX_COMMENT_CHARS: usize = 2000;

const HELP: [(&str, &str); 15] = [
    ("arrows, hjkl", "move the cursor"),
    ("space, enter", "select a square, piece or board"),
    ("esc", "put the piece or board back"),
    ("e4, Nf3, b2", "type a move, then enter"),
    (":", "type anything: Kf1, claim Nf3, withdraw"),
    ("=", "offer, accept or claim a draw"),
    ("u", "ask to take a move back"),
    ("y, n", "accept or decline an offer"),
    ("x", "resign, or abort at the start"),
    (", .", "step back and on"),
    ("home, end", "the start and the latest move"),
    ("v", "turn a chess board round"),
    ("r", "review a finished game; the next mistake"),
    ("n", "a new game, after this one"),
    ("q", "leave; the game can be resumed"),
];

const MESSAGES_HELP: [(&str, &str); 4] = [
    ("\", say TEXT", "write to your opponent"),
    (":unsay", "remove your last message"),
    (":messages", "list all the messages"),
    (":mute", "hide your opponent's, until :unmute"),
];

impl Screen<'_> {
    pub fn draw(&self, frame: &mut Frame) {
        let area = frame.area();
        if matches!(self.mode, Mode::Help) {
            return frame.render_widget(help(self.session.chat.is_some()), area);
        }
        if let Mode::Messages(skipped) = self.mode {
            return self.draw_all_messages(frame, skipped);
        }
        let (board, size) = match self.largest_board(area.as_size()) {
            Ok(fitting) => fitting,
            Err(needed) => return frame.render_widget(too_small(area.as_size(), needed), area),
        };
        let spare = area.height - size.height - ROWS_BESIDE_BOARD;
        let [title, _, middle, _, below, keys] = area.layout(&Layout::vertical([
            Constraint::Length(1),
            Constraint::Length((spare > 2).into()),
            Constraint::Length(size.height),
            Constraint::Length((spare > 3).into()),
            Constraint::Fill(1),
            Constraint::Length(1),
        ]));
        let gap = (area.width - size.width - PANEL_WIDTHS[0]).min(4);
        let widths = [size.width, gap].map(Constraint::Length);
        let [left, _, right] = middle.layout(&Layout::horizontal([
            widths[0],
            widths[1],
            Constraint::Max(PANEL_WIDTHS[1].min(area.width - size.width - gap)),
        ]));
        frame.render_widget(self.title(), indented(title));
        frame.render_widget(board, left);
        self.draw_panel(frame, right);
        self.draw_words(frame, indented(below));
        frame.render_widget(self.keys(keys.width.saturating_sub(1)), indented(keys));
    }

    /// With the room that it takes; or else the least screen that would do.
    fn largest_board(&self, screen: Size) -> Result<(Text<'static>, Size), Size> {
        let table = &self.session.table;
        let painter = Painter {
            table,
            board: Board::new(table.kind, self.session.shown()),
            cursor: self.has_cursor().then_some(self.cursor),
            from_black: self.sees_from_black(),
            theme: self.theme,
        };
        let mut needed = Size::ZERO;
        for &scale in painter.scales() {
            let board = Text::from(painter.lines(scale));
            let height = (board.height() as u16).max(LEAST_PANEL_HEIGHT);
            let size = Size::new(board.width() as u16, height);
            needed = Size::new(size.width + 1 + PANEL_WIDTHS[0], height + ROWS_BESIDE_BOARD);
            if needed.width <= screen.width && needed.height <= screen.height {
                return Ok((board, size));
            }
        }
        Err(needed)
    }

    fn title(&self) -> Line<'static> {
        let table = &self.session.table;
        let tags = words::tags(&table.game.summary).unwrap_or_default();
        Line::from(vec![
            span(
                words::title(&table.game.summary) + "  ",
                Style::new().bold(),
            ),
            span(tags, Style::new().dim()),
        ])
    }

    fn draw_words(&self, frame: &mut Frame, area: Rect) {
        let width = usize::from(area.width.max(1));
        let mut lines = vec![self.headline(width)];
        if let Mode::Typing(_) = self.mode {
            frame.set_cursor_position((area.x + lines[0].width().min(width) as u16, area.y));
        }
        // A message takes a while to type, and the game goes on.
        if matches!(&self.mode, Mode::Typing(text) if is_message(text)) {
            lines.push(span(words::standing(self.session.table.view()), Style::new()).into());
        }
        lines.extend(self.remarks());
        let rows: usize = lines.iter().map(|line| line.width().div_ceil(width)).sum();
        let is_urgent = self.session.table.is_waiting()
            || self.notice.as_ref().is_some_and(|notice| notice.is_refusal);
        if rows > usize::from(area.height) && is_urgent && matches!(self.mode, Mode::Board) {
            lines.remove(0);
        }
        frame.render_widget(Paragraph::new(lines).wrap(Wrap { trim: false }), area);
        let [_, rest] = area.layout(&Layout::vertical([
            Constraint::Length(rows.min(area.height.into()) as u16),
            Constraint::Fill(1),
        ]));
        self.draw_latest_messages(frame, rest);
    }

    fn headline(&self, width: usize) -> Line<'static> {
        let table = &self.session.table;
        let text = match (&self.mode, self.session.past()) {
            (Mode::Typing(text), _) => format!("> {}", tail(text, width.saturating_sub(3))),
            (Mode::Promoting(_), _) => "Promote to: q queen, r rook, b bishop, n knight".into(),
            (Mode::Confirming(Intent::Abort), _) => "Abort the game? y or n".into(),
            (Mode::Confirming(_), _) => "Resign? y or n".into(),
            (_, Some(past)) => words::past(table, past),
            (_, None) => words::standing(table.view()),
        };
        let limit = words::first_move_limit(table, self.session.now())
            .filter(|_| matches!(self.mode, Mode::Board))
            .map(|limit| span(format!(" {limit}"), Style::new().dim()));
        Line::from_iter([span(text, Style::new().bold())].into_iter().chain(limit))
    }

    /// The most pressing first, since the last may not fit.
    fn remarks(&self) -> Vec<Line<'static>> {
        let table = &self.session.table;
        let (alarm, usual) = (self.theme.ink(theme::ALARM).bold(), Style::new());
        let offline = (!self.session.is_connected).then(|| span(words::OFFLINE, alarm));
        let (refusal, news) = match &self.notice {
            Some(notice) if notice.is_refusal => (Some(span(&notice.text, alarm)), None),
            notice => (
                None,
                notice.as_ref().map(|notice| span(&notice.text, usual)),
            ),
        };
        let question = words::question(table, "y accepts, n declines.", "= claims it.")
            .map(|text| span(text, usual.reversed()));
        let comment = words::comment(table, self.session.shown().ply)
            .map(|text| String::from_iter(text.chars().take(MAX_COMMENT_CHARS)))
            .map(|text| span(text, usual.italic()));
        let review = if self.session.is_reviewing {
            Some(words::review_progress(table))
        } else {
            words::verdict(table, self.session.shown().ply)
        };
        let review = review.map(|text| span(text, usual));
        let accuracy = words::accuracy(table).map(|text| span(text, usual.dim()));
        let invitation = words::invitation(table, &self.session.flags).into_iter();
        let is_muted = self.session.chat.as_ref().is_some_and(Chat::is_muted);
        let muted = is_muted.then(|| span("This game is muted. :unmute undoes that.", usual.dim()));
        ([
            offline, refusal, question, news, review, comment, accuracy, muted,
        ]
        .into_iter()
        .flatten())
        .chain(invitation.map(|text| span(text, usual)))
        .map(Line::from)
        .collect()
    }

    /// As many as fit.
    fn keys(&self, width: u16) -> Line<'static> {
        let table = &self.session.table;
        let mut keys = match &self.mode {
            Mode::Typing(text) if text == "q" => vec![("enter", "quit"), ("esc", "cancel")],
            Mode::Typing(_) => vec![("enter", "send"), ("esc", "cancel")],
            Mode::Promoting(_) | Mode::Confirming(_) => vec![("esc", "cancel")],
            _ => vec![("q", "quit"), ("?", "help")],
        };
        match self.mode {
            Mode::Board if self.has_cursor() => keys.extend([
                ("arrows", "move"),
                match table.kind {
                    Kind::Chess => ("space", "select"),
                    _ if self.cursor.picks_block => ("space", "pick board"),
                    _ => ("space", "play"),
                },
                ("u", "undo"),
                ("=", "draw"),
                (
                    "x",
                    if table.both_have_moved() {
                        "resign"
                    } else {
                        "abort"
                    },
                ),
            ]),
            Mode::Board if table.is_waiting() => {
                keys.extend((!table.tokens.is_empty()).then_some(("x", "abort")));
            }
            Mode::Board => {
                let can_repeat = table.is_finished() && !table.tokens.is_empty();
                keys.extend(can_repeat.then_some(("n", "new game")));
                let review = if self.is_reviewed() {
                    "next mistake"
                } else {
                    "review"
                };
                keys.extend(table.is_finished().then_some(("r", review)));
                keys.extend([("← →", "step"), ("↑", "start"), ("↓", "end")]);
            }
            _ => {}
        }
        if matches!(self.mode, Mode::Board) && self.has_cursor() && table.kind == Kind::Chess {
            keys.push(("or type", "e4"));
        }
        if matches!(self.mode, Mode::Board) && self.session.chat.is_some() && !table.is_waiting() {
            keys.insert(2, ("\"", "say"));
        }
        let mut line = Line::default();
        for (key, meaning) in keys {
            if line.width() + key.chars().count() + meaning.len() < usize::from(width) {
                line.push_span(span(key, Style::new().bold()));
                line.push_span(span(format!(" {meaning}  "), Style::new().dim()));
            }
        }
        line
    }
}

fn indented(area: Rect) -> Rect {
    Rect {
        x: area.x + 1,
        width: area.width.saturating_sub(1),
        ..area
    }
}

fn help(has_messages: bool) -> Text<'static> {
    let row = |(keys, meaning): (&str, &str)| {
        let keys = span(format!(" {keys:<14}"), Style::new().bold());
        Line::from(vec![keys, span(meaning, Style::new())])
    };
    let closing = span(" Press any key to go back.", Style::new().dim());
    let more = MESSAGES_HELP.into_iter().filter(|_| has_messages);
    let rows = HELP.into_iter().chain(more).map(row);
    Text::from_iter(rows.chain([Line::default(), closing.into()]))
}

fn too_small(screen: Size, needed: Size) -> Paragraph<'static> {
    let text = format!(
        "The terminal is too small: this game needs {needed}, not {screen}. \
         Enlarge it, or press q and use --plain."
    );
    Paragraph::new(text).wrap(Wrap { trim: true })
}
