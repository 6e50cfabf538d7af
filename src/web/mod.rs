//! The web page's files, embedded in the binary.
//!
//! `index.html` asks for its scripts and styles under `/static/VERSION/`, and modules import each
//! other by relative paths. So a tab names its version in every request, and gets no other's code.

mod icons;
mod trim;

use std::borrow::Cow;
use std::collections::HashMap;
use std::hash::{DefaultHasher, Hash, Hasher};
use std::io::{self, Read};
use std::sync::{Arc, LazyLock};

use flate2::Compression;
use flate2::bufread::GzEncoder;
use parking_lot::Mutex;
use rust_embed::RustEmbed;

use crate::formats::svg;
use trim::trim;

#[derive(RustEmbed)]
#[folder = "src/web/static"]
struct Embedded;

/// Changes whenever one of the files does.
static VERSION: LazyLock<String> = LazyLock::new(|| {
    let mut names: Vec<_> = Embedded::iter().collect();
    names.sort();
    let files: Vec<_> = names.iter().map(|name| (name, embedded(name))).collect();
    format!("{:016x}", hash(files))
});

/// By `ETag`.
static GZIPPED: LazyLock<Mutex<HashMap<String, Arc<[u8]>>>> = LazyLock::new(Mutex::default);

pub struct File {
    pub content: Cow<'static, [u8]>,
    pub content_type: &'static str,
    pub etag: String,
}

impl File {
    /// At the best level, which is paid for once. The fastest would make the page a third larger.
    pub fn gzipped(&self) -> io::Result<Arc<[u8]>> {
        if let Some(known) = GZIPPED.lock().get(&self.etag) {
            return Ok(known.clone());
        }
        let mut bytes = Vec::new();
        GzEncoder::new(&*self.content, Compression::best()).read_to_end(&mut bytes)?;
        let bytes = Arc::<[u8]>::from(bytes);
        GZIPPED.lock().insert(self.etag.clone(), bytes.clone());
        Ok(bytes)
    }
}

/// `path` is below `/static/`, with or without the version.
pub fn file(path: &str) -> Option<File> {
    let path = match path.split_once('/') {
        Some((version, rest)) if version == *VERSION => rest,
        // Another version's tab gets, for any module, one that reloads it.
        _ if path.starts_with("js/") || path.contains("/js/") => "reload.js",
        _ => path,
    };
    let content = match path {
        "index.html" => index()?.into_bytes().into(),
        _ if path.starts_with("js/") || path.starts_with("css/") => {
            trim(&text(path)?).into_bytes().into()
        }
        _ => embedded(path)
            .or_else(|| icons::icon(path).map(Cow::from))
            .or_else(|| Some(piece(path)?.into_bytes().into()))?,
    };
    let content_type = match path.rsplit('.').next() {
        Some("html") => "text/html; charset=utf-8",
        Some("js") => "text/javascript; charset=utf-8",
        Some("css") => "text/css; charset=utf-8",
        Some("svg") => "image/svg+xml",
        Some("png") => "image/png",
        Some("webmanifest") => "application/manifest+json",
        _ => "application/octet-stream",
    };
    Some(File {
        etag: format!("\"{:x}\"", hash(&content)),
        content,
        content_type,
    })
}

fn embedded(path: &str) -> Option<Cow<'static, [u8]>> {
    Embedded::get(path).map(|file| file.data)
}

fn text(path: &str) -> Option<String> {
    String::from_utf8(embedded(path)?.into_owned()).ok()
}

fn hash(value: impl Hash) -> u64 {
    let mut hasher = DefaultHasher::new();
    value.hash(&mut hasher);
    hasher.finish()
}

fn index() -> Option<String> {
    let html = text("index.html")?
        .replace("/static/js/", &format!("/static/{}/js/", *VERSION))
        .replace("/static/css/", &format!("/static/{}/css/", *VERSION));
    Some(html)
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
