//! Turns a file into UTF-8. Games that are UTF-8 already stay so, because collections are joined from
//! different programs' files. All the others are read in one encoding, which is named or else guessed once.

use std::collections::VecDeque;
use std::io::{self, Cursor, Read};

use chardetng::{EncodingDetector, Iso2022JpDetection, Utf8Detection};
use encoding_rs::Encoding;
use encoding_rs_io::{DecodeReaderBytes, DecodeReaderBytesBuilder};
use memchr::memchr2_iter;

const CHUNK_BYTES: usize = 64 * 1024;
/// How far the guess looks past the first game that needs it. All of that is held in memory.
const LOOK_AHEAD_BYTES: usize = 16 << 20;
/// The detector is slow, so it is given only the lines that are not ASCII, and about so much of them.
const SAMPLE_BYTES: usize = 32 * 1024;

pub struct Passage {
    pub text: String,
    /// Set if the text was decoded by the guess.
    pub guessed_encoding: Option<&'static Encoding>,
}

/// Some games that are UTF-8, or the bytes of one that is not.
type Part = Result<String, Vec<u8>>;

pub struct Decoder<R> {
    source: DecodeReaderBytes<R, Vec<u8>>,
    named: Option<&'static Encoding>,
    guessed: Option<&'static Encoding>,
    /// The start of a game whose end has not been read.
    waiting: Vec<u8>,
    undecoded: VecDeque<Part>,
    peeked: VecDeque<Passage>,
    /// What [`Read`] has not yet given of a passage.
    unread: Cursor<String>,
}

impl<R: Read> Decoder<R> {
    /// A byte-order mark overrules `named`.
    pub fn new(source: R, named: Option<&'static Encoding>) -> Decoder<R> {
        // No game can be found in UTF-16 before it is decoded.
        let of_whole_file = named.filter(|named| !named.is_ascii_compatible());
        let source = DecodeReaderBytesBuilder::new()
            .encoding(of_whole_file)
            .utf8_passthru(true)
            .bom_override(true)
            .strip_bom(true)
            .build(source);
        Decoder {
            source,
            named,
            guessed: None,
            waiting: Vec::new(),
            undecoded: VecDeque::new(),
            peeked: VecDeque::new(),
            unread: Cursor::default(),
        }
    }

    /// At least `bytes` of the text after its first blanks, if the first megabyte holds as many.
    pub fn peek(&mut self, bytes: usize) -> io::Result<String> {
        let (mut opening, mut seen) = (String::new(), 0);
        while opening.len() < bytes
            && seen < 1 << 20
            && let Some(passage) = self.decode_next()?
        {
            seen += passage.text.len();
            let is_blank = |c: char| c.is_whitespace() || c == '\u{feff}';
            opening += passage
                .text
                .trim_start_matches(|c| opening.is_empty() && is_blank(c));
            self.peeked.push_back(passage);
        }
        Ok(opening)
    }

    pub fn next_passage(&mut self) -> io::Result<Option<Passage>> {
        match self.peeked.pop_front() {
            None => self.decode_next(),
            peeked => Ok(peeked),
        }
    }

    fn decode_next(&mut self) -> io::Result<Option<Passage>> {
        if self.undecoded.is_empty() {
            self.read_chunk()?;
        }
        let encoding = match (self.named.or(self.guessed), self.undecoded.front()) {
            (None, Some(Err(_))) => Some(self.guess()?),
            (known, _) => known,
        };
        Ok(match (self.undecoded.pop_front(), encoding) {
            (Some(Ok(text)), _) => Some(Passage {
                text,
                guessed_encoding: None,
            }),
            (Some(Err(bytes)), Some(encoding)) => Some(Passage {
                text: encoding.decode_without_bom_handling(&bytes).0.into(),
                guessed_encoding: self.guessed,
            }),
            _ => None,
        })
    }

    /// The one guess for this file, from the games ahead that are not UTF-8.
    fn guess(&mut self) -> io::Result<&'static Encoding> {
        let mut detector = EncodingDetector::new(Iso2022JpDetection::Deny);
        let (mut parts, mut ahead, mut sampled) = (0, 0, 0);
        while sampled < SAMPLE_BYTES {
            if parts == self.undecoded.len() && ahead < LOOK_AHEAD_BYTES {
                self.read_chunk()?;
                ahead += CHUNK_BYTES;
            }
            match self.undecoded.get(parts) {
                Some(Ok(_)) => {}
                Some(Err(game)) => {
                    let lines = game.split_inclusive(|byte| matches!(byte, b'\n' | b'\r'));
                    for line in lines.filter(|line| !line.is_ascii()) {
                        detector.feed(line, false);
                        sampled += line.len();
                    }
                }
                None => break,
            }
            parts += 1;
        }
        Ok(*self
            .guessed
            .insert(detector.guess(None, Utf8Detection::Deny)))
    }

    /// Adds at least one part to `undecoded`, unless the file has ended.
    fn read_chunk(&mut self) -> io::Result<()> {
        let mut chunk = std::mem::take(&mut self.waiting);
        chunk.reserve_exact(CHUNK_BYTES);
        let mut more = (&mut self.source).take(CHUNK_BYTES as u64);
        if more.read_to_end(&mut chunk)? == CHUNK_BYTES {
            self.waiting = chunk.split_off(last_break(&chunk));
        }
        let bytes = match String::from_utf8(chunk) {
            Ok(text) => {
                self.undecoded
                    .extend((!text.is_empty()).then_some(Ok(text)));
                return Ok(());
            }
            Err(not_utf_8) => not_utf_8.into_bytes(),
        };
        let mut from = 0;
        for to in game_starts(&bytes).chain([bytes.len()]) {
            let game = &bytes[std::mem::replace(&mut from, to)..to];
            match (str::from_utf8(game), self.undecoded.back_mut()) {
                (Ok(game), Some(Ok(earlier))) => *earlier += game,
                (Ok(game), _) => self.undecoded.push_back(Ok(game.into())),
                (Err(_), _) => self.undecoded.push_back(Err(game.into())),
            }
        }
        Ok(())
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

/// Where the games after the first begin: at `Event`, or at a tag, a first move or a line of JSON that follows no tag.
fn game_starts(bytes: &[u8]) -> impl DoubleEndedIterator<Item = usize> {
    let line_starts = memchr2_iter(b'\n', b'\r', bytes).map(|end| end + 1);
    line_starts.filter(|&at| {
        let (before, line) = bytes.split_at(at);
        let opens_a_game = matches!(
            line.strip_prefix("\u{feff}".as_bytes()).unwrap_or(line),
            [b'[', b'A'..=b'Z' | b'a'..=b'z', ..] | [b'1', b'.', ..] | [b'{', b'"', ..]
        );
        line.starts_with(b"[Event ") || (opens_a_game && !before.trim_ascii_end().ends_with(b"]"))
    })
}

/// Where the last game begins, or else the last word, or else the last character.
fn last_break(chunk: &[u8]) -> usize {
    let last = |opens: fn(&u8) -> bool| chunk.iter().rposition(opens).filter(|&at| at > 0);
    (game_starts(chunk).next_back())
        .or_else(|| last(u8::is_ascii_whitespace))
        .or_else(|| last(|byte| byte & 0xc0 != 0x80))
        .unwrap_or(chunk.len())
}

#[cfg(test)]
mod tests {
    use encoding_rs::{ISO_8859_2, KOI8_R, UTF_8, UTF_16LE, WINDOWS_1250, WINDOWS_1252};

    use super::*;

    fn decoded(bytes: &[u8]) -> String {
        io::read_to_string(Decoder::new(bytes, None)).unwrap()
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
        ] {
            assert_eq!(decoded(&bytes), TEXT, "{bytes:x?}");
        }
    }

    #[test]
    fn one_guess_serves_all_the_games_that_are_not_utf_8() {
        let names = [
            "Kóś",
            "Wójcik",
            "Dąbrowski, Łukasz",
            "Śliwa, Błażej",
            "Zając",
        ];
        for encoding in [WINDOWS_1250, ISO_8859_2] {
            for form in [
                "[White \"@\"]\n\n1. e4 *\n\n",
                "1. e4 {@} *\r",
                "{\"a\":\"@\"}\n",
            ] {
                let (mut text, mut bytes) = (String::new(), Vec::new());
                // The first name alone would pass for Western, and the next comes several chunks later.
                let games = [(encoding, "Górski"), (UTF_8, "丁立人")].into_iter();
                let games = games.chain(std::iter::repeat_n((UTF_8, "Ada"), 10_000));
                for (encoding, name) in games.chain(names.map(|name| (encoding, name))) {
                    let game = form.replace('@', name);
                    bytes.extend_from_slice(&encoding.encode(&game).0);
                    text += &game;
                }
                assert!(decoded(&bytes) == text, "{} {form}", encoding.name());
            }
        }
    }

    #[test]
    fn a_named_encoding_takes_the_place_of_the_guess() {
        let text = "1. e4 {Со} *\n";
        for (bytes, named) in [
            ([&KOI8_R.encode(text).0, text.as_bytes()].concat(), KOI8_R),
            (utf_16(&text.repeat(2), u16::to_le_bytes), UTF_16LE),
        ] {
            let decoder = Decoder::new(&bytes[..], Some(named));
            assert_eq!(io::read_to_string(decoder).unwrap(), text.repeat(2));
        }
    }

    #[test]
    fn a_character_may_lie_across_two_chunks() {
        for padding in CHUNK_BYTES - 5..=CHUNK_BYTES {
            let text = "a".repeat(padding) + "🙂é♞";
            assert_eq!(decoded(text.as_bytes()), text);
            assert_eq!(
                decoded(&utf_16(&format!("\u{feff}{text}"), u16::to_le_bytes)),
                text
            );
        }
    }
}
