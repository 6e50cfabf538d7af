//! Opens packed files, which are known by their first bytes.

use std::io::{self, Read, Seek};

use zip::ZipArchive;

const GAME_FILES: [&str; 3] = [".pgn", ".ndjson", ".jsonl"];

/// Gives `visit` each file in `source`, with its name if it has one. Only a zip archive needs to seek.
pub fn unpack<E: From<io::Error>>(
    mut source: impl Read + Seek,
    mut visit: impl FnMut(Option<&str>, &mut dyn Read) -> Result<(), E>,
) -> Result<(), E> {
    let mut head = Vec::new();
    (&mut source).take(6).read_to_end(&mut head)?;
    if let [b'P', b'K', 3, 4, ..] | [b'P', b'K', 5, 6, ..] = head[..] {
        source.rewind()?;
        return unzip(source, visit);
    }
    let mut whole = head.chain(source);
    match head[..] {
        [0x1f, 0x8b, ..] => visit(None, &mut flate2::read::MultiGzDecoder::new(whole)),
        // The second is a frame to be skipped, with which parallel packers begin.
        // Not `ruzstd`: its reader stops after the first frame, and ignores a wrong checksum.
        [0x28, 0xb5, 0x2f, 0xfd, ..] | [0x50..=0x5f, 0x2a, 0x4d, 0x18, ..] => {
            visit(None, &mut zstd::Decoder::new(whole)?)
        }
        [b'B', b'Z', b'h', b'1'..=b'9', ..] => {
            visit(None, &mut bzip2::read::MultiBzDecoder::new(whole))
        }
        [b'7', b'z', 0xbc, 0xaf, ..]
        | [b'R', b'a', b'r', b'!', 0x1a, ..]
        | [0xfd, b'7', b'z', b'X', ..] => {
            Err(io::Error::other("it is packed with 7-Zip, RAR or xz; unpack it first").into())
        }
        _ => visit(None, &mut whole),
    }
}

/// Visits the files that are named as games are or, if there is none, all.
fn unzip<E: From<io::Error>>(
    source: impl Read + Seek,
    mut visit: impl FnMut(Option<&str>, &mut dyn Read) -> Result<(), E>,
) -> Result<(), E> {
    let mut archive = ZipArchive::new(source).map_err(io::Error::from)?;
    if archive.has_overlapping_entries().map_err(io::Error::from)? {
        return Err(io::Error::other("the files in the zip archive overlap").into());
    }
    let names = archive.file_names_raw().map(String::from_utf8_lossy);
    let mut files: Vec<(usize, String)> = names.map(String::from).enumerate().collect();
    files.retain(|(_, name)| !name.ends_with('/') && !name.starts_with("__MACOSX/"));
    let holds_games = |(_, name): &(usize, String)| {
        let name = name.to_lowercase();
        GAME_FILES.iter().any(|ending| name.ends_with(ending))
    };
    if files.iter().any(holds_games) {
        files.retain(holds_games);
    }
    for (index, name) in files {
        let mut file = archive.by_index(index).map_err(io::Error::from)?;
        visit(Some(&name), &mut file)?;
    }
    Ok(())
}
