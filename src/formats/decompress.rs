//! Reads gzip, zstd and bzip2, with work that stays in proportion to the text that comes out.

use std::cell::Cell;
use std::io::{self, BufRead, BufReader, Read, Seek, SeekFrom};

use bzip2::bufread::BzDecoder;
use flate2::bufread::GzDecoder;

/// What a file may read before it gives any text. A block of bzip2 takes almost half of it.
const FIRST_CREDIT: usize = 2 << 20;
/// Setting up a decoder counts as reading so many bytes.
const STREAM_COST: usize = 256;
/// So many bytes of padding count as one.
const PADDING_DISCOUNT: usize = 32;

/// How many more packed bytes may be read. Each byte of text earns two, so a real file never runs out,
/// but one made of empty streams, empty blocks or empty files soon does.
pub struct Credit(Cell<usize>);

impl Credit {
    pub fn new() -> Credit {
        Credit(Cell::new(FIRST_CREDIT))
    }

    pub fn add(&self, bytes: usize) {
        self.0.set(self.0.get().saturating_add(bytes));
    }

    pub fn reset(&self) {
        self.0.set(FIRST_CREDIT);
    }

    pub fn spend_on_stream(&self) -> io::Result<()> {
        self.spend(STREAM_COST)
    }

    fn spend(&self, bytes: usize) -> io::Result<()> {
        let left = self.0.get().checked_sub(bytes);
        self.0.set(left.unwrap_or(0));
        left.map(drop).ok_or_else(|| {
            io::Error::other("it is damaged, or has far more packing than text; unpack it first")
        })
    }
}

/// Packed bytes, which cost credit.
pub struct Spending<'a, R>(pub R, pub &'a Credit);

impl<R: Read> Read for Spending<'_, R> {
    fn read(&mut self, into: &mut [u8]) -> io::Result<usize> {
        let count = self.0.read(into)?;
        self.1.spend(count).map(|()| count)
    }
}

impl<R: Seek> Seek for Spending<'_, R> {
    fn seek(&mut self, to: SeekFrom) -> io::Result<u64> {
        self.0.seek(to)
    }
}

/// Unpacked text, which earns credit.
pub struct Earning<'a, R>(pub R, pub &'a Credit);

impl<R: Read> Read for Earning<'_, R> {
    fn read(&mut self, into: &mut [u8]) -> io::Result<usize> {
        self.0.read(into).inspect(|count| self.1.add(2 * count))
    }
}

#[derive(Clone, Copy)]
pub enum Packer {
    Gzip,
    Zstd,
    Bzip2,
}

impl Packer {
    pub fn of(head: &[u8]) -> Option<Packer> {
        match head {
            [0x1f, 0x8b, ..] => Some(Packer::Gzip),
            // The second is a frame to be skipped, with which parallel packers begin.
            [0x28, 0xb5, 0x2f, 0xfd, ..] | [0x50..=0x5f, 0x2a, 0x4d, 0x18, ..] => {
                Some(Packer::Zstd)
            }
            [b'B', b'Z', b'h', b'1'..=b'9', ..] => Some(Packer::Bzip2),
            _ => None,
        }
    }

    /// The text of all the streams in `packed`, which may have padding between them and after them.
    pub fn unpack<'a>(self, packed: impl Read + 'a, credit: &'a Credit) -> impl Read + 'a {
        Streams {
            packer: self,
            credit,
            state: Some(State::Between(BufReader::new(Spending(packed, credit)))),
        }
    }
}

/// The decoders can go on to the next stream by themselves, but they neither count streams nor take padding.
struct Streams<'a, R: BufRead> {
    packer: Packer,
    credit: &'a Credit,
    /// None at the end.
    state: Option<State<R>>,
}

enum State<R: BufRead> {
    Between(R),
    Gzip(Box<GzDecoder<R>>),
    // Not `ruzstd`, which ignores a wrong checksum.
    Zstd(zstd::Decoder<'static, R>),
    Bzip2(BzDecoder<R>),
}

impl<R: BufRead> Streams<'_, R> {
    /// What follows a state that has no more to give.
    fn after(&self, state: State<R>) -> io::Result<Option<State<R>>> {
        let mut source = match state {
            State::Between(source) => source,
            State::Gzip(stream) => stream.into_inner(),
            State::Zstd(stream) => stream.finish(),
            State::Bzip2(stream) => stream.into_inner(),
        };
        if !self.skip_padding(&mut source)? {
            return Ok(None);
        }
        self.credit.spend_on_stream()?;
        Ok(Some(match self.packer {
            Packer::Gzip => State::Gzip(Box::new(GzDecoder::new(source))),
            Packer::Zstd => State::Zstd(zstd::Decoder::with_buffer(source)?.single_frame()),
            Packer::Bzip2 => State::Bzip2(BzDecoder::new(source)),
        }))
    }

    /// Tape and disk tools fill a block with zeros, and others add a line end. False if nothing else follows.
    fn skip_padding(&self, source: &mut R) -> io::Result<bool> {
        loop {
            let ahead = source.fill_buf()?;
            let is_padding = |byte: &&u8| matches!(byte, 0 | 0x1a | b'\n' | b'\r' | b' ');
            let padding = ahead.iter().take_while(is_padding).count();
            if padding == 0 {
                return Ok(!ahead.is_empty());
            }
            source.consume(padding);
            self.credit.add(padding - padding / PADDING_DISCOUNT);
        }
    }
}

impl<R: BufRead> Read for Streams<'_, R> {
    fn read(&mut self, into: &mut [u8]) -> io::Result<usize> {
        while let Some(mut state) = self.state.take() {
            let read = match &mut state {
                State::Between(_) => Ok(0),
                State::Gzip(stream) => stream.read(into),
                State::Zstd(stream) => stream.read(into),
                State::Bzip2(stream) => stream.read(into),
            };
            if into.is_empty() || !matches!(read, Ok(0)) {
                self.state = Some(state);
                return read;
            }
            self.state = self.after(state)?;
        }
        Ok(0)
    }
}
