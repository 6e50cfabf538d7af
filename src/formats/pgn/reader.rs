use std::io::{self, BufRead, Read};

use memchr::memchr2_iter;

use super::cut::{Cut, cut};
use super::lexer::{line_length, tag_opening};

/// The most text that one game may take.
pub const MAX_GAME_BYTES: usize = 4 * 1024 * 1024;
/// Enough to see what follows the largest game.
const WINDOW_BYTES: usize = MAX_GAME_BYTES + 4096;

/// The text of one game, not yet read. Raw games joined by blank lines are cut the same way again.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct RawGame {
    /// The line on which it begins, from 1.
    pub line: u64,
    text: String,
}

impl RawGame {
    /// Of a game over [`MAX_GAME_BYTES`], only enough to show that it is.
    pub fn text(&self) -> &str {
        &self.text
    }
}

/// Cuts UTF-8 text into games, holding little more than twice [`MAX_GAME_BYTES`] of it.
pub struct Reader<R> {
    source: R,
    source_ended: bool,
    buffer: String,
    /// The first bytes of a character whose rest has not been read.
    partial: Vec<u8>,
    at: usize,
    line: u64,
}

impl<R: BufRead> Reader<R> {
    pub fn new(decoded: R) -> Reader<R> {
        Reader {
            source: decoded,
            source_ended: false,
            // The first line then follows a line end like any other, which `%` depends on.
            buffer: "\n".into(),
            partial: Vec::new(),
            at: 0,
            line: 0,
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
                Cut::Game(bytes) => return Ok(Some(self.take(bytes))),
                Cut::Unfinished(bytes) if is_all => return Ok(Some(self.take(bytes))),
                Cut::Unfinished(_) => {
                    let game = self.take(window.len());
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

    fn take(&mut self, bytes: usize) -> RawGame {
        let game = RawGame {
            line: self.line,
            text: self.window()[..bytes].into(),
        };
        self.advance(bytes);
        game
    }

    fn advance(&mut self, bytes: usize) {
        let ahead = &self.buffer.as_bytes()[self.at..];
        let line_ends = memchr2_iter(b'\n', b'\r', &ahead[..bytes])
            .filter(|&at| !ahead[at..].starts_with(b"\r\n"));
        self.line += line_ends.count() as u64;
        self.at += bytes;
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
        const STEP_BYTES: u64 = 64 * 1024;
        if self.at > WINDOW_BYTES {
            self.buffer.drain(..std::mem::take(&mut self.at));
        }
        while !self.source_ended && self.buffer.len() - self.at <= WINDOW_BYTES {
            if self.buffer.len() > STEP_BYTES as usize {
                // Growing by steps would copy the text many times.
                (self.buffer).reserve(WINDOW_BYTES.saturating_sub(self.buffer.len()));
            }
            let mut step = (&mut self.source).take(STEP_BYTES);
            self.source_ended = step.read_to_end(&mut self.partial)? == 0;
            let text = match str::from_utf8(&self.partial) {
                Err(error) if error.error_len().is_none() && !self.source_ended => {
                    str::from_utf8(&self.partial[..error.valid_up_to()])
                }
                whole => whole,
            };
            let text = text.map_err(|error| io::Error::new(io::ErrorKind::InvalidData, error))?;
            self.buffer.push_str(text);
            self.partial.drain(..text.len());
        }
        Ok(())
    }
}

impl<R: BufRead> Iterator for Reader<R> {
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
