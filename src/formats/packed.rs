//! Opens packed files, which are known by their first bytes.

use std::io::{self, Cursor, Read, Seek};

use zip::ZipArchive;

use super::decompress::{Credit, Earning, Packer, Spending};
use super::entries::holds_games;
use super::prose::printable;

const GAME_FILES: [&str; 3] = [".pgn", ".ndjson", ".jsonl"];
/// How much of a zip's file with another name is searched for a game.
const OPENING_BYTES: u64 = 16 * 1024;
/// A zip's list of its files is held in memory, at several times this size.
const LARGEST_LIST_BYTES: usize = 6 << 20;
const MOST_PASSED_OVER: usize = 1000;
const LONGEST_NAME: usize = 200;
const NO_GAME: &str = "it holds no game";

/// A file in a zip archive from which nothing was read.
pub struct PassedOver {
    pub name: String,
    pub cause: String,
}

/// Gives `visit` the text of each file in `source`, with its name if it has one. `visit` tells whether
/// it found a game there. Only a zip archive needs to seek.
pub fn unpack<E: From<io::Error>>(
    mut source: impl Read + Seek,
    mut visit: impl FnMut(Option<&str>, &mut dyn Read) -> Result<bool, E>,
) -> Result<Vec<PassedOver>, E> {
    let (head, credit) = (head_of(&mut source, 6)?, Credit::new());
    if is_zip(&head) {
        source.rewind()?;
        return unzip(Spending(source, &credit), &credit, visit);
    }
    if let Some(cause) = unreadable_packing(&head) {
        return Err(io::Error::other(cause).into());
    }
    visit(None, &mut Earning(text_of(head, source, &credit), &credit))?;
    Ok(Vec::new())
}

fn head_of(file: &mut impl Read, bytes: u64) -> io::Result<Vec<u8>> {
    let mut head = Vec::new();
    file.take(bytes).read_to_end(&mut head)?;
    Ok(head)
}

fn text_of<'a>(head: Vec<u8>, rest: impl Read + 'a, credit: &'a Credit) -> Box<dyn Read + 'a> {
    let (packer, whole) = (Packer::of(&head), Cursor::new(head).chain(rest));
    match packer {
        Some(packer) => Box::new(packer.unpack(whole, credit)),
        None => Box::new(whole),
    }
}

fn is_zip(head: &[u8]) -> bool {
    matches!(head, [b'P', b'K', 3, 4, ..] | [b'P', b'K', 5, 6, ..])
}

fn unreadable_packing(head: &[u8]) -> Option<&'static str> {
    match head {
        [b'7', b'z', 0xbc, 0xaf, ..]
        | [b'R', b'a', b'r', b'!', 0x1a, ..]
        | [0xfd, b'7', b'z', b'X', ..] => {
            Some("it is packed with 7-Zip, RAR or xz; unpack it first")
        }
        _ => is_zip(head).then_some("it is a zip archive itself; unpack it first"),
    }
}

fn unzip<E: From<io::Error>>(
    source: impl Read + Seek,
    credit: &Credit,
    mut visit: impl FnMut(Option<&str>, &mut dyn Read) -> Result<bool, E>,
) -> Result<Vec<PassedOver>, E> {
    credit.add(LARGEST_LIST_BYTES);
    let mut archive = ZipArchive::new(source).map_err(io::Error::from)?;
    if archive.has_overlapping_entries().map_err(io::Error::from)? {
        return Err(io::Error::other("the files in the zip archive overlap").into());
    }
    credit.reset();
    let names = archive.file_names_raw().map(String::from_utf8_lossy);
    let mut files: Vec<(usize, String)> = names.map(String::from).enumerate().collect();
    // The second are the attributes that macOS adds to each file.
    files.retain(|(_, name)| !name.ends_with('/') && !name.starts_with("__MACOSX/"));
    let mut passed_over = Vec::new();
    for (index, name) in files {
        credit.spend_on_stream()?;
        let is_named_as_games = GAME_FILES
            .iter()
            .any(|end| name.to_lowercase().ends_with(end));
        let name = printable(&String::from_iter(name.chars().take(LONGEST_NAME)));
        let in_file = |error: io::Error| io::Error::other(format!("{name}: {error}"));
        let cause = match archive.by_index(index) {
            Err(error) if is_named_as_games => return Err(in_file(error.into()).into()),
            Err(error) => error.to_string(),
            Ok(file) => {
                // A file that is passed over earns nothing, and bzip2 reads a whole block for its opening.
                if !is_named_as_games {
                    credit.add(file.compressed_size().min(1 << 20) as usize);
                }
                match games_in(file, is_named_as_games, credit).map_err(in_file)? {
                    Ok(text) => match visit(Some(&name), &mut Earning(text, credit))? {
                        true => continue,
                        false => NO_GAME.into(),
                    },
                    Err(cause) => cause.into(),
                }
            }
        };
        if passed_over.len() == MOST_PASSED_OVER {
            let why = format!("over {MOST_PASSED_OVER} of its files hold no game; unpack it first");
            return Err(io::Error::other(why).into());
        }
        passed_over.push(PassedOver { name, cause });
    }
    Ok(passed_over)
}

/// The text of a zip's file, which may be packed again, or else why it is passed over.
fn games_in<'a>(
    mut file: impl Read + 'a,
    is_named_as_games: bool,
    credit: &'a Credit,
) -> io::Result<Result<impl Read + 'a, &'static str>> {
    let head = head_of(&mut file, 6)?;
    if let Some(cause) = unreadable_packing(&head) {
        return Ok(Err(cause));
    }
    let mut text = text_of(head, file, credit);
    let opening = head_of(&mut text, OPENING_BYTES)?;
    if !is_named_as_games && !holds_games(&opening) {
        return Ok(Err(NO_GAME));
    }
    Ok(Ok(Cursor::new(opening).chain(text)))
}
