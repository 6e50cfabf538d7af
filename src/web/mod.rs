//! The web page's files, embedded in the binary.

use std::borrow::Cow;
use std::hash::{DefaultHasher, Hasher};

use rust_embed::RustEmbed;

use crate::formats::svg;

#[derive(RustEmbed)]
#[folder = "src/web/static"]
struct Embedded;

pub struct File {
    pub content: Cow<'static, [u8]>,
    pub content_type: &'static str,
    pub etag: String,
}

pub fn file(path: &str) -> Option<File> {
    let content = Embedded::get(path)
        .map(|file| file.data)
        .or_else(|| Some(piece(path)?.into_bytes().into()))?;
    let content_type = match path.rsplit('.').next() {
        Some("html") => "text/html; charset=utf-8",
        Some("js") => "text/javascript; charset=utf-8",
        Some("css") => "text/css; charset=utf-8",
        Some("svg") => "image/svg+xml",
        _ => "application/octet-stream",
    };
    let mut hasher = DefaultHasher::new();
    hasher.write(&content);
    Some(File {
        content,
        content_type,
        etag: format!("\"{:x}\"", hasher.finish()),
    })
}

/// The page's chess pieces, such as `pieces/wK.svg`, are the ones that `board.svg` draws.
fn piece(path: &str) -> Option<String> {
    match path
        .strip_prefix("pieces/")?
        .strip_suffix(".svg")?
        .as_bytes()
    {
        [b'w', letter @ b'A'..=b'Z'] => svg::piece(char::from(*letter)),
        [b'b', letter @ b'A'..=b'Z'] => svg::piece(char::from(letter.to_ascii_lowercase())),
        _ => None,
    }
}
