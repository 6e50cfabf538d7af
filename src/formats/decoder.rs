//! Turns a file into UTF-8, whatever it was saved in.

use std::io::{self, BufRead, Read};

use encoding_rs::{Encoding, UTF_16BE, UTF_16LE, WINDOWS_1252};

const CHUNK_BYTES: usize = 64 * 1024;
const BYTE_ORDER_MARK: &str = "\u{feff}";

/// Reads UTF-8, UTF-16 or Windows-1252 and gives UTF-8 without byte-order marks.
///
/// UTF-8 and Windows-1252 are told apart line by line, because collections are made by joining
/// files from different programs.
pub struct Decoder<R> {
    source: R,
    source_ended: bool,
    form: Form,
    /// Read from the source, and waiting for the rest of its line.
    waiting: Vec<u8>,
    decoded: String,
    consumed: usize,
    mid_line: bool,
    met_windows_1252: bool,
}

enum Form {
    Unknown,
    Bytes,
    Utf16(encoding_rs::Decoder),
}

impl<R: Read> Decoder<R> {
    pub fn new(source: R) -> Decoder<R> {
        Decoder {
            source,
            source_ended: false,
            form: Form::Unknown,
            waiting: Vec::new(),
            decoded: String::new(),
            consumed: 0,
            mid_line: false,
            met_windows_1252: false,
        }
    }

    /// Whether the text opens with `{"name":`, which a PGN comment in quotes does not. Consumes
    /// nothing, and so gives up on a text that opens with a megabyte of blanks.
    pub fn looks_like_ndjson(&mut self) -> io::Result<bool> {
        const ENOUGH: usize = 256;
        loop {
            let ahead = &self.decoded.as_bytes()[self.consumed..];
            let settled = ahead.trim_ascii_start().len() >= ENOUGH || ahead.len() >= 1 << 20;
            if settled || !self.decode_more()? {
                break;
            }
        }
        let mut ahead = self.decoded.as_bytes()[self.consumed..].trim_ascii_start();
        for expected in [b"{", b"\""] {
            match ahead.strip_prefix(expected) {
                Some(rest) => ahead = rest.trim_ascii_start(),
                None => return Ok(false),
            }
        }
        let after_name = ahead.splitn(2, |&byte| byte == b'"').nth(1);
        Ok(after_name.is_some_and(|rest| rest.trim_ascii_start().starts_with(b":")))
    }

    /// Adds to the decoded text. False once nothing is left.
    fn decode_more(&mut self) -> io::Result<bool> {
        if self.source_ended {
            return Ok(false);
        }
        self.read_chunk()?;
        let mut waiting = std::mem::take(&mut self.waiting);
        let ready = if self.source_ended {
            waiting.len()
        } else {
            complete_part(&waiting)
        };
        self.decode(&waiting[..ready]);
        waiting.drain(..ready);
        self.waiting = waiting;
        Ok(true)
    }

    fn read_chunk(&mut self) -> io::Result<()> {
        let mut chunk = Vec::with_capacity(CHUNK_BYTES);
        (&mut self.source)
            .take(CHUNK_BYTES as u64)
            .read_to_end(&mut chunk)?;
        self.source_ended = chunk.len() < CHUNK_BYTES;
        if let Form::Unknown = self.form {
            self.form = utf_16_order(&chunk).map_or(Form::Bytes, |order| {
                Form::Utf16(order.new_decoder_without_bom_handling())
            });
        }
        if let Form::Utf16(utf_16) = &mut self.form {
            // Two bytes grow to three at most, so the whole chunk always fits.
            let mut text = String::with_capacity(2 * CHUNK_BYTES);
            let _ = utf_16.decode_to_string(&chunk, &mut text, self.source_ended);
            chunk = text.into_bytes();
        }
        self.waiting.extend_from_slice(&chunk);
        Ok(())
    }

    fn decode(&mut self, bytes: &[u8]) {
        match str::from_utf8(bytes) {
            Ok(text) if text.is_ascii() => self.decoded.push_str(text),
            _ => bytes
                .split_inclusive(is_line_end)
                .for_each(|line| self.decode_line(line)),
        }
        self.mid_line = !bytes.last().is_some_and(is_line_end);
    }

    fn decode_line(&mut self, mut line: &[u8]) {
        if !std::mem::take(&mut self.mid_line) {
            while let Some(rest) = line.strip_prefix(BYTE_ORDER_MARK.as_bytes()) {
                line = rest;
            }
        }
        if self.is_windows_1252(line) {
            self.met_windows_1252 = true;
            self.push_windows_1252(line);
        } else {
            for chunk in line.utf8_chunks() {
                self.decoded.push_str(chunk.valid());
                self.push_windows_1252(chunk.invalid());
            }
        }
    }

    /// Goes by the majority, since a few pairs of Windows-1252 letters also make sense as UTF-8.
    fn is_windows_1252(&self, line: &[u8]) -> bool {
        // The likeliest such pair, ß before a quote or an ellipsis, reads as a letter of N'Ko.
        let unlikely = |c: char| self.met_windows_1252 && ('\u{7c0}'..='\u{7ff}').contains(&c);
        let (mut likely, mut against) = (0, 0);
        for chunk in line.utf8_chunks() {
            against += usize::from(!chunk.invalid().is_empty());
            for c in chunk.valid().chars().filter(|c| !c.is_ascii()) {
                match c {
                    '\u{feff}' => return false,
                    _ if unlikely(c) => against += 1,
                    _ => likely += 1,
                }
            }
        }
        against > 0 && against >= likely
    }

    fn push_windows_1252(&mut self, bytes: &[u8]) {
        self.decoded
            .push_str(&WINDOWS_1252.decode_without_bom_handling(bytes).0);
    }
}

impl<R: Read> BufRead for Decoder<R> {
    fn fill_buf(&mut self) -> io::Result<&[u8]> {
        while self.consumed == self.decoded.len() {
            self.decoded.clear();
            self.consumed = 0;
            if !self.decode_more()? {
                break;
            }
        }
        Ok(&self.decoded.as_bytes()[self.consumed..])
    }

    fn consume(&mut self, bytes: usize) {
        self.consumed = self.decoded.len().min(self.consumed + bytes);
    }
}

impl<R: Read> Read for Decoder<R> {
    fn read(&mut self, into: &mut [u8]) -> io::Result<usize> {
        let count = self.fill_buf()?.read(into)?;
        self.consume(count);
        Ok(count)
    }
}

fn is_line_end(byte: &u8) -> bool {
    matches!(byte, b'\n' | b'\r')
}

/// The length of the whole lines in `bytes` or, within one long line, of the whole characters.
fn complete_part(bytes: &[u8]) -> usize {
    if let Some(end) = bytes.iter().rposition(is_line_end) {
        return end + 1;
    }
    let tail = bytes.len().saturating_sub(3);
    let opens_a_character = |&byte: &u8| byte >= 0xc0;
    bytes[tail..]
        .iter()
        .rposition(opens_a_character)
        .map_or(bytes.len(), |at| tail + at)
}

/// Without a byte-order mark, UTF-16 shows in the zero halves of its ASCII characters.
fn utf_16_order(start: &[u8]) -> Option<&'static Encoding> {
    let pairs = start.chunks_exact(2).take(256);
    let mostly_zero =
        |half: usize| 2 * pairs.clone().filter(|pair| pair[half] == 0).count() > pairs.len();
    match start {
        [0xff, 0xfe, ..] => Some(UTF_16LE),
        [0xfe, 0xff, ..] => Some(UTF_16BE),
        _ if mostly_zero(1) => Some(UTF_16LE),
        _ if mostly_zero(0) => Some(UTF_16BE),
        _ => None,
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    fn decoded(bytes: &[u8]) -> String {
        io::read_to_string(Decoder::new(bytes)).unwrap()
    }

    fn utf_16(text: &str, order: fn(u16) -> [u8; 2]) -> Vec<u8> {
        text.encode_utf16().flat_map(order).collect()
    }

    const TEXT: &str = "[White \"Hübner, Renée\"]\r\n1. e4 {„gut“ – 5 €} *\n";

    #[test]
    fn every_encoding_gives_the_same_text() {
        let marked = format!("\u{feff}{TEXT}");
        for bytes in [
            TEXT.as_bytes().to_vec(),
            marked.as_bytes().to_vec(),
            WINDOWS_1252.encode(TEXT).0.to_vec(),
            utf_16(&marked, u16::to_le_bytes),
            utf_16(&marked, u16::to_be_bytes),
            utf_16(TEXT, u16::to_le_bytes),
            utf_16(TEXT, u16::to_be_bytes),
        ] {
            assert_eq!(decoded(&bytes), TEXT, "{bytes:x?}");
        }
    }

    #[test]
    fn joined_files_may_each_have_their_own_encoding_and_mark() {
        let marked = format!("\u{feff}{TEXT}");
        let legacy = WINDOWS_1252.encode(TEXT).0;
        let joined = [marked.as_bytes(), &legacy, marked.as_bytes(), &legacy].concat();
        assert_eq!(decoded(&joined), TEXT.repeat(4));
    }

    #[test]
    fn windows_1252_that_is_also_utf_8_by_chance_is_read_as_it_was_meant() {
        for text in ["„Weiß“", "«\u{a0}café\u{a0}»", "„Der Zug ist\ngroß“"] {
            assert_eq!(decoded(&WINDOWS_1252.encode(text).0), text);
        }
    }

    #[test]
    fn a_stray_byte_does_not_spoil_a_line_of_utf_8() {
        let line = ["Карпов ".as_bytes(), b"\xbd"].concat();
        assert_eq!(decoded(&line), "Карпов ½");
    }

    #[test]
    fn a_character_may_lie_across_two_chunks() {
        for padding in CHUNK_BYTES - 5..=CHUNK_BYTES {
            let text = "a".repeat(padding) + "🙂é♞";
            assert_eq!(decoded(text.as_bytes()), text);
            let text = &text[CHUNK_BYTES / 2..];
            assert_eq!(decoded(&utf_16(text, u16::to_le_bytes)), text);
        }
    }

    #[test]
    fn ndjson_is_told_from_pgn_that_opens_with_a_comment() {
        let blanks = "\n".repeat(CHUNK_BYTES - 1) + "{\"id\":1}";
        for (text, expected) in [
            ("{\"id\":\"a\"}\n", true),
            ("\r\n { \"kind\" : \"chess\" }", true),
            (&blanks, true),
            ("{A comment} 1. e4 *", false),
            ("{\"The Immortal\", they say: a gem} 1. e4 *", false),
            ("[Event \"?\"]", false),
            ("{", false),
            ("", false),
        ] {
            let bytes = utf_16(&format!("\u{feff}{text}"), u16::to_le_bytes);
            let mut decoder = Decoder::new(&bytes[..]);
            assert_eq!(decoder.looks_like_ndjson().unwrap(), expected, "{text}");
            assert_eq!(io::read_to_string(decoder).unwrap(), text);
        }
    }
}
