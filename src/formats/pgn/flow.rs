//! Lays movetext out in lines.

use super::comment;
use super::words::may_swallow_moves;

/// The export format allows fewer than 80 characters in a line.
pub const EXPORT_WIDTH: usize = 79;

pub struct Flow<'a> {
    out: &'a mut String,
    width: usize,
    line_start: usize,
    /// The last space of this line that could be its end.
    last_space: Option<usize>,
    /// Whether the next word follows an opening bracket.
    hugs: bool,
}

impl<'a> Flow<'a> {
    /// `out` must be empty or end in a line break.
    pub fn new(out: &'a mut String, width: usize) -> Flow<'a> {
        Flow {
            line_start: out.len(),
            out,
            width,
            last_space: None,
            hugs: false,
        }
    }

    pub fn word(&mut self, word: &str) {
        let at_line_start = self.out.len() == self.line_start;
        // At the start of a line, other programs would take these for an escape or a tag.
        let misleads = match word.as_bytes() {
            [b'[', b'%', ..] => false,
            [b'%' | b'[', ..] => true,
            _ => false,
        };
        if !std::mem::take(&mut self.hugs) && (misleads || !at_line_start) {
            if !misleads {
                self.last_space = Some(self.out.len());
            }
            self.out.push(' ');
        }
        self.attach(word);
    }

    /// Adds to the last word.
    pub fn attach(&mut self, text: &str) {
        self.hugs = false;
        self.out.push_str(text);
        if self.out.len() - self.line_start > self.width
            && let Some(space) = self.last_space.take()
        {
            self.out.replace_range(space..=space, "\n");
            self.line_start = space + 1;
        }
    }

    pub fn open(&mut self, bracket: &str) {
        self.word(bracket);
        self.hugs = true;
    }

    pub fn close(&mut self, bracket: &str) {
        // A long run of closing brackets has to break somewhere.
        if self.last_space.is_none() && self.out.len() - self.line_start >= self.width {
            self.end_line();
        }
        self.attach(bracket);
    }

    /// For a stored variation: in braces if it holds none, and else in a `;` line.
    pub fn exact_comment(&mut self, text: &str) {
        if !text.contains(['{', '}']) {
            return self.comment(text);
        }
        self.word(";");
        for word in comment::words(text) {
            self.attach(" ");
            self.attach(word);
        }
        self.end_line();
    }

    /// PGN has no escape for a brace, and other programs drop `;` lines, so braces become brackets.
    pub fn comment(&mut self, text: &str) {
        if text.contains('}') || may_swallow_moves(text) {
            return self.comment(&text.replace('{', "(").replace('}', ")"));
        }
        let mut words = comment::words(text).peekable();
        if words.peek().is_none() {
            return;
        }
        self.open("{");
        while let Some(word) = words.next() {
            self.word(word);
            // Some programs miss a command that is split over two lines.
            if word.starts_with("[%")
                && let Some(argument) = words.next_if(|next| next.len() < 20 && next.ends_with(']'))
            {
                self.attach(" ");
                self.attach(argument);
            }
        }
        self.close("}");
    }

    pub fn end_line(&mut self) {
        self.out.push('\n');
        (self.line_start, self.last_space) = (self.out.len(), None);
    }
}
