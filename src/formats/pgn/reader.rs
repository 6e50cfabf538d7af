use std::collections::VecDeque;
use std::io::{self, Read};
use std::ops::Range;

use encoding_rs::Encoding;
use memchr::memchr2_iter;

use super::cut::{Cut, cut};
use super::lexer::line_length;
use super::move_shape::looks_like_move;
use super::tag_line::tag_opening;
use super::titles::without_titles;
use crate::formats::Decoder;

/// The most text that one game may take.
pub const MAX_GAME_BYTES: usize = 4 * 1024 * 1024;
/// Enough to see what follows the largest game.
const WINDOW_BYTES: usize = MAX_GAME_BYTES + 4096;
const SMALL_FILE_BYTES: usize = 64 * 1024;

/// The text of one game, not yet read. Raw games joined by blank lines are cut the same way again.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct RawGame {
    /// The line on which it begins, from 1.
    pub line: u64,
    /// False if the file may have broken off in it: it is the last, and lacks a result that the others have.
    pub is_whole: bool,
    /// Set if it was not saved as UTF-8, and nobody said how it was.
    pub(super) guessed_encoding: Option<&'static Encoding>,
    text: String,
}

impl RawGame {
    /// Of a game over [`MAX_GAME_BYTES`], only enough to show that it is.
    pub fn text(&self) -> &str {
        &self.text
    }

    /// The line that holds this byte of the text.
    pub(super) fn line_at(&self, offset: usize) -> u64 {
        self.line + line_ends(self.text.as_bytes(), offset)
    }
}

/// Cuts a text into games, holding little more than twice [`MAX_GAME_BYTES`] of it.
pub struct Reader<R> {
    source: Decoder<R>,
    source_ended: bool,
    buffer: String,
    /// The parts of the text that were decoded by a guess.
    guessed: VecDeque<(Range<u64>, &'static Encoding)>,
    /// How much text came before the buffer's.
    passed: u64,
    at: usize,
    line: u64,
    games: u64,
    /// Those of them that stop after their moves, with no result.
    games_without_result: u64,
}

impl<R: Read> Reader<R> {
    pub fn new(source: Decoder<R>) -> Reader<R> {
        Reader {
            source,
            source_ended: false,
            // The first line then follows a line end like any other, which `%` depends on.
            buffer: "\n".into(),
            guessed: VecDeque::new(),
            passed: 0,
            at: 0,
            line: 0,
            games: 0,
            games_without_result: 0,
        }
    }

    fn next_game(&mut self) -> io::Result<Option<RawGame>> {
        loop {
            self.fill()?;
            let window = self.window();
            let is_all = self.source_ended && self.at + window.len() == self.buffer.len();
            match cut(window) {
                Cut::Skip(0) => return Ok(None),
                Cut::Skip(bytes) => self.advance(bytes),
                Cut::Game(bytes) => return Ok(Some(self.take(bytes, true))),
                Cut::NoResult(bytes) => {
                    let game = self.take(without_titles(&window[..bytes]).len(), true);
                    self.games_without_result += u64::from(stops_after_moves(&game.text));
                    return Ok(Some(game));
                }
                Cut::Unfinished(bytes) if is_all => {
                    let is_usual = 2 * self.games_without_result > self.games;
                    let game = self.take(without_titles(&window[..bytes]).len(), is_usual);
                    return Ok(Some(game));
                }
                Cut::Unfinished(_) => {
                    let game = self.take(window.len(), false);
                    self.skip_rest_of(&game)?;
                    return Ok(Some(game));
                }
            }
        }
    }

    fn window(&self) -> &str {
        let ahead = &self.buffer[self.at..];
        &ahead[..ahead.floor_char_boundary(WINDOW_BYTES)]
    }

    fn take(&mut self, bytes: usize, is_whole: bool) -> RawGame {
        let start = self.passed + self.at as u64;
        let overlaps = |(part, _): &&(Range<u64>, _)| part.start < start + bytes as u64;
        let guessed = self.guessed.front().filter(overlaps);
        let game = RawGame {
            line: self.line,
            is_whole,
            guessed_encoding: guessed.map(|&(_, encoding)| encoding),
            text: self.window()[..bytes].into(),
        };
        self.advance(bytes);
        self.games += 1;
        game
    }

    fn advance(&mut self, bytes: usize) {
        self.line += line_ends(&self.buffer.as_bytes()[self.at..], bytes);
        self.at += bytes;
        let now = self.passed + self.at as u64;
        while self
            .guessed
            .pop_front_if(|(part, _)| part.end <= now)
            .is_some()
        {}
    }

    /// Goes on to the first tag of the game after one that is too large.
    fn skip_rest_of(&mut self, game: &RawGame) -> io::Result<()> {
        let last_line = game.text.trim_end().rsplit(['\n', '\r']).next();
        let mut among_tags = last_line.is_some_and(|line| line.starts_with('['));
        let mut mid_line = !game.text.ends_with(['\n', '\r']);
        loop {
            self.fill()?;
            let window = self.window();
            let length = line_length(window);
            let line = &window[..length];
            if !mid_line && !line.trim().is_empty() {
                match tag_opening(line) {
                    Some(name) if name == "Event" || !among_tags => return Ok(()),
                    found => among_tags = found.is_some(),
                }
            }
            if window.is_empty() {
                return Ok(());
            }
            mid_line = length == window.len();
            self.advance(length + usize::from(!mid_line));
        }
    }

    /// Sees to it that more than a window's worth of text is at hand, or all that is left.
    fn fill(&mut self) -> io::Result<()> {
        if self.at > WINDOW_BYTES {
            self.passed += self.at as u64;
            self.buffer.drain(..std::mem::take(&mut self.at));
        }
        while !self.source_ended && self.buffer.len() - self.at <= WINDOW_BYTES {
            let Some(passage) = self.source.next_passage()? else {
                self.source_ended = true;
                break;
            };
            if self.buffer.len() > SMALL_FILE_BYTES {
                // Growing by steps would copy the text many times.
                (self.buffer).reserve(WINDOW_BYTES.saturating_sub(self.buffer.len()));
            }
            let start = self.passed + self.buffer.len() as u64;
            if let Some(encoding) = passage.guessed_encoding {
                let part = start..start + passage.text.len() as u64;
                self.guessed.push_back((part, encoding));
            }
            self.buffer.push_str(&passage.text);
        }
        Ok(())
    }
}

/// False for a result that only the reading of the moves recognises, such as `1- 0`.
fn stops_after_moves(game: &str) -> bool {
    let last = game.rsplit([' ', '\t', '\n', '\r', '.']).next();
    game.ends_with(['}', ')'])
        || last.is_some_and(|word| looks_like_move(word) || word.starts_with('$'))
}

/// How many lines end within the first `bytes` of `text`.
fn line_ends(text: &[u8], bytes: usize) -> u64 {
    let ends = memchr2_iter(b'\n', b'\r', &text[..bytes]);
    ends.filter(|&at| !text[at..].starts_with(b"\r\n")).count() as u64
}

impl<R: Read> Iterator for Reader<R> {
    type Item = io::Result<RawGame>;

    /// Nothing follows an error, since the text at hand may end in the middle of a game.
    fn next(&mut self) -> Option<io::Result<RawGame>> {
        let next = self.next_game();
        if next.is_err() {
            (self.source_ended, self.at) = (true, self.buffer.len());
        }
        next.transpose()
    }
}
