//! Fresh databases on a real disk, and servers with their default settings on them.

use std::fs::{self, File};
use std::io::{BufRead, BufReader};
use std::net::SocketAddr;
use std::process::{Child, Command, Stdio};

use tempfile::TempDir;

use crate::http::Connection;

pub fn setting(name: &str) -> String {
    std::env::var(name).unwrap_or_else(|_| panic!("{name} is not set; see docs/performance.md"))
}

/// Under the build's own folder, because the system's temporary one is often in memory.
pub fn folder_on_disk() -> TempDir {
    TempDir::new_in(env!("CARGO_TARGET_TMPDIR")).expect("a temporary folder")
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Engine {
    Sqlite,
    Postgres,
}

impl Engine {
    pub const BOTH: [Engine; 2] = [Engine::Sqlite, Engine::Postgres];

    pub fn name(self) -> &'static str {
        match self {
            Engine::Sqlite => "SQLite",
            Engine::Postgres => "Postgres",
        }
    }
}

pub struct Database {
    url: String,
    folder: TempDir,
    postgres_name: Option<String>,
}

impl Database {
    pub fn fresh(engine: Engine) -> Database {
        let folder = folder_on_disk();
        if engine == Engine::Sqlite {
            return Database {
                url: "sqlite://games.db".into(),
                folder,
                postgres_name: None,
            };
        }
        assert_eq!(
            psql("SHOW fsync") + &psql("SHOW synchronous_commit"),
            "on\non\n",
            "Postgres must sync"
        );
        let name = format!("plyboard_bench_{:x}", rand::random::<u64>());
        psql(&format!("CREATE DATABASE {name}"));
        let server = setting("PLYBOARD_TEST_POSTGRES")
            .split('/')
            .take(3)
            .collect::<Vec<_>>()
            .join("/");
        Database {
            url: format!("{server}/{name}"),
            folder,
            postgres_name: Some(name),
        }
    }

    pub fn serve(&self) -> Server {
        let log = File::create(
            self.folder
                .path()
                .join(format!("{:x}.log", rand::random::<u32>())),
        )
        .expect("a log file");
        let mut process = Command::new(env!("CARGO_BIN_EXE_plyboard"))
            .args(["--database-url", &self.url, "--listen", "127.0.0.1:0"])
            .current_dir(self.folder.path())
            .stdout(Stdio::piped())
            .stderr(log)
            .spawn()
            .expect("the server's binary");
        let mut line = String::new();
        BufReader::new(process.stdout.take().expect("a pipe"))
            .read_line(&mut line)
            .expect("a first line");
        let address = line
            .trim()
            .rsplit('/')
            .next()
            .and_then(|address| address.parse().ok());
        Server {
            process,
            address: address.expect("the server starts"),
        }
    }
}

impl Drop for Database {
    fn drop(&mut self) {
        self.postgres_name
            .iter()
            .for_each(|name| drop(psql(&format!("DROP DATABASE {name} WITH (FORCE)"))));
    }
}

fn psql(sql: &str) -> String {
    output_of(Command::new("psql").args([&setting("PLYBOARD_TEST_POSTGRES"), "-Atc", sql]))
}

pub fn output_of(command: &mut Command) -> String {
    let output = command
        .output()
        .unwrap_or_else(|error| panic!("{:?}: {error}", command.get_program()));
    assert!(
        output.status.success(),
        "{:?}: {}",
        command.get_program(),
        String::from_utf8_lossy(&output.stderr)
    );
    String::from_utf8_lossy(&output.stdout).into()
}

pub struct Server {
    process: Child,
    pub address: SocketAddr,
}

impl Server {
    pub async fn connect(&self) -> Connection {
        Connection::open(self.address).await
    }

    pub fn memory_mb(&self) -> f64 {
        self.status_mb("VmRSS:")
    }

    pub fn peak_memory_mb(&self) -> f64 {
        self.status_mb("VmHWM:")
    }

    fn status_mb(&self, field: &str) -> f64 {
        let status = fs::read_to_string(format!("/proc/{}/status", self.process.id()))
            .expect("Linux's /proc");
        let kb = status.lines().find_map(|line| {
            line.strip_prefix(field)?
                .trim_end_matches("kB")
                .trim()
                .parse::<f64>()
                .ok()
        });
        kb.expect("a memory figure") / 1024.0
    }
}

impl Drop for Server {
    fn drop(&mut self) {
        self.process.kill().ok();
        self.process.wait().ok();
    }
}
