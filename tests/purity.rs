//! The layers of the crate, checked on its source text.

use std::collections::{BTreeMap, BTreeSet};
use std::fs;
use std::path::{Path, PathBuf};

/// A module may use only those after it.
const LAYERS: &str = "cli server config logging terminal client api web wire service runtime \
    store engine formats domain";

/// A folder, the part of it that is exempt, and the words that its code may not have.
const FORBIDDEN: [(&str, &str, &str); 7] = [
    (
        "domain",
        "-",
        "actix sqlx tokio ureq rand:: RandomState SystemTime Instant ::now \
         std::env std::fs std::io std::net std::process std::thread std::time",
    ),
    ("wire", "-", "service:: runtime:: store::"),
    // Upkeep names the lane for clocks, and wraps what it begins.
    (
        "service",
        "service/transaction.rs",
        "begin(Lane::General jobs::put log::put scheduler.notify",
    ),
    ("runtime", "-", "Game Review Bot games:: reviews:: rules::"),
    ("store/db", "-", "Game Review games:: reviews:: rules::"),
    (
        "store",
        "store/db",
        "column1 column2 [Value; Vec<Value> try_get enable_ _cost plan_cache",
    ),
    (
        "api",
        "-",
        r#"sqlx query("id") get("id") path().starts_with path().ends_with"#,
    ),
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
    let for_tests = |file: &Path| {
        file.ends_with("tests.rs")
            || file.ends_with("laws.rs")
            || file
                .parent()
                .is_some_and(|folder| folder.ends_with("tests"))
    };
    files.retain(|file| file.exists() && !for_tests(file));
    let read = |file: PathBuf| {
        let text = fs::read_to_string(&file).unwrap();
        let lines = text.lines().take_while(|&line| line != "mod tests {");
        let code = lines.filter(|line| !line.trim_start().starts_with("//"));
        let code = code.collect::<Vec<_>>().join("\n");
        (file, code)
    };
    files.into_iter().map(read).collect()
}

/// The first name of every path that starts with `root`, those in `root::{..}` too.
fn names_under(root: &str, code: &str) -> Vec<String> {
    let first_name = |path: &str| -> String {
        let letters = path.trim_start().chars();
        letters
            .take_while(|&c| c.is_alphanumeric() || c == '_')
            .collect()
    };
    let mut names = Vec::new();
    for path in code.split(&format!("{root}::")).skip(1) {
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
fn each_layer_keeps_clear_of_what_is_not_its_job() {
    for (folder, exempt, words) in FORBIDDEN {
        let mut files = product_code(folder);
        files.retain(|(file, _)| !file.starts_with(source_folder().join(exempt)));
        assert!(!files.is_empty());
        for (file, code) in files {
            for word in words.split(' ') {
                assert!(!code.contains(word), "{} uses {word}", file.display());
            }
        }
    }
}

/// For each file, the files of its folder that it imports.
type Imports = BTreeMap<PathBuf, BTreeSet<PathBuf>>;

/// The files that are part of a circle, or that import one.
fn in_circles(mut imports: Imports) -> Vec<PathBuf> {
    loop {
        let files = BTreeSet::from_iter(imports.keys().cloned());
        imports.retain(|_, used| !used.is_disjoint(&files));
        if imports.len() == files.len() {
            return imports.into_keys().collect();
        }
    }
}

#[test]
fn the_files_of_a_folder_do_not_import_each_other_in_a_circle() {
    let mut imports = Imports::new();
    for (file, code) in LAYERS.split(' ').flat_map(product_code) {
        let folder = file.parent().unwrap().strip_prefix(source_folder());
        let modules = folder.unwrap().iter().map(|name| name.to_str().unwrap());
        let module = modules.fold("crate".to_owned(), |path, name| path + "::" + name);
        let names = [names_under("super", &code), names_under(&module, &code)].concat();
        let sibling = |name| file.with_file_name(name).with_extension("rs");
        let others = names.into_iter().map(sibling).filter(|used| *used != file);
        imports.insert(file.clone(), others.collect());
    }
    assert_eq!(in_circles(imports), Vec::<PathBuf>::new());
}

#[test]
fn a_circle_of_three_is_seen() {
    let imports = [("a", "b"), ("b", "c"), ("c", "a"), ("d", "e"), ("e", "f")];
    let imports = imports.map(|(file, used)| (file.into(), [used.into()].into()));
    assert_eq!(in_circles(imports.into()), ["a", "b", "c"].map(Path::new));
}

#[test]
fn a_module_uses_only_the_layers_below_it() {
    let layers = Vec::from_iter(LAYERS.split(' '));
    for (level, module) in layers.iter().enumerate() {
        for (file, code) in product_code(module) {
            for used in names_under("crate", &code) {
                let below = layers[level..].contains(&used.as_str());
                assert!(below, "{} uses crate::{used}", file.display());
            }
        }
    }
}

#[test]
fn every_folder_of_the_source_is_a_layer() {
    for entry in fs::read_dir(source_folder()).unwrap() {
        let path = entry.unwrap().path();
        let listed = LAYERS.split(' ').any(|layer| path.ends_with(layer));
        assert!(listed || path.is_file(), "add {} to LAYERS", path.display());
    }
}

#[test]
fn grouped_imports_are_seen() {
    let code = "use crate::{api::{self, Problem}, store};\nlet x = crate::wire::Game { a, b };";
    assert_eq!(names_under("crate", code), ["api", "store", "wire"]);
}
