//! The layers of the crate, checked on its source text.

use std::fs;
use std::path::{Path, PathBuf};

/// A module may use only those after it.
const LAYERS: [&str; 14] = [
    "cli", "server", "config", "logging", "terminal", "client", "api", "web", "wire", "service",
    "store", "engine", "formats", "domain",
];

const IMPURE: [&str; 16] = [
    "actix",
    "sqlx",
    "tokio",
    "ureq",
    "rand::",
    "RandomState",
    "SystemTime",
    "Instant",
    "::now",
    "std::env",
    "std::fs",
    "std::io",
    "std::net",
    "std::process",
    "std::thread",
    "std::time",
];

fn source_folder() -> PathBuf {
    Path::new(env!("CARGO_MANIFEST_DIR")).join("src")
}

fn rust_files(path: &Path) -> Vec<PathBuf> {
    match fs::read_dir(path) {
        Ok(entries) => entries
            .flat_map(|entry| rust_files(&entry.unwrap().path()))
            .collect(),
        Err(_) if path.extension().is_some_and(|ending| ending == "rs") => vec![path.into()],
        Err(_) => Vec::new(),
    }
}

/// Each file of a top module, without its comments and tests.
fn product_code(module: &str) -> Vec<(PathBuf, String)> {
    let mut files = rust_files(&source_folder().join(module));
    files.push(source_folder().join(module).with_extension("rs"));
    files.retain(|file| file.exists() && !file.ends_with("tests.rs") && !file.ends_with("laws.rs"));
    let read = |file: PathBuf| {
        let text = fs::read_to_string(&file).unwrap();
        let lines = text.lines().take_while(|&line| line != "mod tests {");
        let code = lines.filter(|line| !line.trim_start().starts_with("//"));
        let code = code.collect::<Vec<_>>().join("\n");
        (file, code)
    };
    files.into_iter().map(read).collect()
}

/// The first name of every path that starts at the crate's root, those in `crate::{..}` too.
fn top_modules_named(code: &str) -> Vec<String> {
    let first_name = |path: &str| -> String {
        let letters = path.trim_start().chars();
        letters
            .take_while(|&c| c.is_alphanumeric() || c == '_')
            .collect()
    };
    let mut names = Vec::new();
    for path in code.split("crate::").skip(1) {
        let mut depth = 0;
        for (at, letter) in path.char_indices() {
            depth += i32::from(letter == '{') - i32::from(letter == '}');
            match (depth, letter) {
                (0, _) => break,
                (1, '{' | ',') => names.push(first_name(&path[at + 1..])),
                _ => {}
            }
        }
        names.push(first_name(path));
    }
    names.retain(|name| !name.is_empty());
    names
}

#[test]
fn the_domain_has_no_framework_time_randomness_or_input_and_output() {
    let files = product_code("domain");
    assert!(!files.is_empty());
    for (file, code) in files {
        for word in IMPURE {
            assert!(!code.contains(word), "{} uses {word}", file.display());
        }
    }
}

#[test]
fn a_module_uses_only_the_layers_below_it() {
    for (level, module) in LAYERS.iter().enumerate() {
        for (file, code) in product_code(module) {
            for used in top_modules_named(&code) {
                let below = LAYERS[level..].contains(&used.as_str());
                assert!(below, "{} uses crate::{used}", file.display());
            }
        }
    }
}

#[test]
fn every_folder_of_the_source_is_a_layer() {
    for entry in fs::read_dir(source_folder()).unwrap() {
        let path = entry.unwrap().path();
        let listed = LAYERS.iter().any(|layer| path.ends_with(layer));
        assert!(listed || path.is_file(), "add {} to LAYERS", path.display());
    }
}

#[test]
fn grouped_imports_are_seen() {
    let code = "use crate::{api::{self, Problem}, store};\nlet x = crate::wire::Game { a, b };";
    assert_eq!(top_modules_named(code), ["api", "store", "wire"]);
}
