//! Turns a file into UTF-8, a game at a time: collections are joined from different programs' files.

use std::collections::VecDeque;
use std::io::{self, Chain, Cursor, Read};

use chardetng::{EncodingDetector, Iso2022JpDetection, Utf8Detection};
use encoding_rs::{
    Encoding, ISO_8859_2, ISO_8859_4, ISO_8859_13, UTF_8, UTF_16BE, UTF_16LE, WINDOWS_1252,
    WINDOWS_1257,
};
use encoding_rs_io::{DecodeReaderBytes, DecodeReaderBytesBuilder};
use memchr::{memmem, memrchr2};

const CHUNK_BYTES: usize = 64 * 1024;
/// The detector is slow, and this much of a game settles its guess.
const SAMPLE_BYTES: usize = 2048;
const GAME_OPENING: &[u8] = b"[Event ";

/// How a text was saved.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Charset {
    pub encoding: &'static Encoding,
    pub is_guessed: bool,
}

impl Charset {
    pub const UNICODE: Charset = Charset {
        encoding: UTF_8,
        is_guessed: false,
    };

    /// False for Unicode, and for Windows-1252, whose Latin-1 is the encoding that the PGN standard names.
    pub fn is_regional(self) -> bool {
        ![UTF_8, WINDOWS_1252].contains(&self.encoding.output_encoding())
    }
}

pub struct Passage {
    pub text: String,
    pub charset: Charset,
}

pub struct Decoder<R> {
    source: DecodeReaderBytes<Chain<Cursor<Vec<u8>>, R>, Vec<u8>>,
    named: Option<&'static Encoding>,
    /// The start of a game whose end has not been read.
    waiting: Vec<u8>,
    ready: VecDeque<Passage>,
    /// What [`Read`] has not yet given of a passage.
    unread: Cursor<String>,
}

impl<R: Read> Decoder<R> {
    /// A byte-order mark overrules `named`.
    pub fn new(mut source: R, named: Option<&'static Encoding>) -> io::Result<Decoder<R>> {
        let mut head = Vec::new();
        (&mut source).take(4).read_to_end(&mut head)?;
        // The detector knows UTF-16 only by its mark.
        let encoding = named.or(match head[..] {
            [1..=255, 0, 1..=255, 0] => Some(UTF_16LE),
            [0, 1..=255, 0, 1..=255] => Some(UTF_16BE),
            _ => None,
        });
        let source = DecodeReaderBytesBuilder::new()
            .encoding(encoding)
            .utf8_passthru(encoding.is_none())
            .bom_override(true)
            .strip_bom(true)
            .build(Cursor::new(head).chain(source));
        Ok(Decoder {
            source,
            named,
            waiting: Vec::new(),
            ready: VecDeque::new(),
            unread: Cursor::default(),
        })
    }

    /// At least `bytes` of the text after its first blanks, if the first megabyte holds as many.
    pub fn peek(&mut self, bytes: usize) -> io::Result<String> {
        loop {
            let ahead: String = self.ready.iter().map(|part| part.text.as_str()).collect();
            let opening = ahead.trim_start_matches(|c: char| c.is_whitespace() || c == '\u{feff}');
            if opening.len() >= bytes || ahead.len() >= 1 << 20 || !self.decode_more()? {
                return Ok(opening.into());
            }
        }
    }

    pub fn next_passage(&mut self) -> io::Result<Option<Passage>> {
        if self.ready.is_empty() {
            self.decode_more()?;
        }
        Ok(self.ready.pop_front())
    }

    /// False once nothing is left.
    fn decode_more(&mut self) -> io::Result<bool> {
        let mut chunk = std::mem::take(&mut self.waiting);
        chunk.reserve(CHUNK_BYTES);
        let mut more = (&mut self.source).take(CHUNK_BYTES as u64);
        if more.read_to_end(&mut chunk)? == CHUNK_BYTES {
            self.waiting = chunk.split_off(last_break(&chunk));
        }
        match String::from_utf8(chunk) {
            Ok(text) if text.is_empty() => return Ok(false),
            Ok(text) => {
                let charset = Charset {
                    encoding: self.named.unwrap_or(UTF_8),
                    is_guessed: false,
                };
                self.ready.push_back(Passage { text, charset });
            }
            Err(not_utf_8) => {
                let (bytes, mut from) = (not_utf_8.as_bytes(), 0);
                for to in memmem::find_iter(bytes, GAME_OPENING).chain([bytes.len()]) {
                    self.ready
                        .extend((to > from).then(|| decode(&bytes[from..to])));
                    from = to;
                }
            }
        }
        Ok(true)
    }
}

impl<R: Read> Read for Decoder<R> {
    fn read(&mut self, into: &mut [u8]) -> io::Result<usize> {
        if self.unread.position() == self.unread.get_ref().len() as u64 {
            self.unread = Cursor::new(
                self.next_passage()?
                    .map(|next| next.text)
                    .unwrap_or_default(),
            );
        }
        self.unread.read(into)
    }
}

/// Where the last game begins, or else the last line, or else the last character.
fn last_break(chunk: &[u8]) -> usize {
    let within = |at: &usize| *at > 0;
    let opens_a_character = |byte: &u8| byte & 0xc0 != 0x80;
    (memmem::rfind(chunk, GAME_OPENING).filter(within))
        .or_else(|| memrchr2(b'\n', b'\r', chunk).filter(within))
        .or_else(|| chunk.iter().rposition(opens_a_character).filter(within))
        .unwrap_or(chunk.len())
}

/// Lines in UTF-8 stay so, since an editor may have added to a game in another encoding.
fn decode(game: &[u8]) -> Passage {
    if let Ok(text) = str::from_utf8(game) {
        let (text, charset) = (text.into(), Charset::UNICODE);
        return Passage { text, charset };
    }
    // In Windows-1252, ß before a quote is by chance the UTF-8 of a letter of N'Ko.
    let as_utf_8 = |line| {
        let text = str::from_utf8(line).ok();
        text.filter(|text| !text.contains(|c| ('\u{7c0}'..='\u{7ff}').contains(&c)))
    };
    let lines = game.split_inclusive(|byte| matches!(byte, b'\n' | b'\r'));
    let others = lines.clone().filter(|line| as_utf_8(line).is_none());
    let encoding = guess(&Vec::from_iter(others.flatten().copied()));
    let decode_line = |line| match as_utf_8(line) {
        Some(text) => text.into(),
        None => encoding.decode_without_bom_handling(line).0,
    };
    Passage {
        text: lines.map(decode_line).collect(),
        charset: Charset {
            encoding,
            is_guessed: true,
        },
    }
}

fn guess(bytes: &[u8]) -> &'static Encoding {
    let sample = &bytes[..bytes
        .len()
        .min(Encoding::ascii_valid_up_to(bytes) + SAMPLE_BYTES)];
    let mut detector = EncodingDetector::new(Iso2022JpDetection::Deny);
    detector.feed(sample, false);
    match detector.guess(None, Utf8Detection::Deny) {
        // These are what it makes of "Tromsø" and of ±, far more often than they are right.
        rare if [WINDOWS_1257, ISO_8859_2, ISO_8859_4, ISO_8859_13].contains(&rare) => WINDOWS_1252,
        guessed => guessed,
    }
}

#[cfg(test)]
mod tests {
    use encoding_rs::{KOI8_R, WINDOWS_1250, WINDOWS_1251};

    use super::*;

    fn decoded(bytes: &[u8]) -> String {
        io::read_to_string(Decoder::new(bytes, None).unwrap()).unwrap()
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
    fn each_game_of_a_file_may_have_its_own_encoding() {
        let (mut text, mut bytes) = (String::new(), Vec::new());
        for (encoding, name) in [
            (WINDOWS_1252, "Muñoz"),
            (WINDOWS_1251, "Карпов"),
            (UTF_8, "丁立人"),
            (WINDOWS_1250, "Dvořák"),
            (WINDOWS_1252, "Tromsø"),
            (WINDOWS_1250, "Radosław"),
        ] {
            let game = format!("[Event \"?\"]\n[White \"{name}\"]\n\n1. e4 *\n\n");
            bytes.extend_from_slice(&encoding.encode(&game).0);
            text += &game;
        }
        assert!(decoded(&bytes.repeat(1000)) == text.repeat(1000));
    }

    #[test]
    fn a_line_of_utf_8_is_kept_beside_one_that_is_not() {
        let joined = [TEXT.as_bytes(), &WINDOWS_1252.encode(TEXT).0].concat();
        assert_eq!(decoded(&joined), TEXT.repeat(2));
    }

    #[test]
    fn windows_1252_that_could_pass_for_another_encoding_is_read_as_it_was_meant() {
        for text in [
            "„Weiß“",
            "«\u{a0}café\u{a0}»",
            "„Der Zug ist\ngroß“",
            "e4 ± ½-½",
        ] {
            assert_eq!(decoded(&WINDOWS_1252.encode(text).0), text);
        }
    }

    #[test]
    fn a_named_encoding_is_not_doubted() {
        let bytes = KOI8_R.encode("Со").0;
        let decoder = Decoder::new(&bytes[..], Some(KOI8_R)).unwrap();
        assert_eq!(io::read_to_string(decoder).unwrap(), "Со");
    }

    #[test]
    fn a_character_may_lie_across_two_chunks() {
        for padding in CHUNK_BYTES - 5..=CHUNK_BYTES {
            let text = "a".repeat(padding) + "🙂é♞";
            assert_eq!(decoded(text.as_bytes()), text);
            assert_eq!(decoded(&utf_16(&text, u16::to_le_bytes)), text);
        }
    }
}
