//! Fresh databases on a real disk, and servers with their default settings on them.

use std::fs::{self, File};
use std::io::{BufRead, BufReader};
use std::net::SocketAddr;
use std::path::Path;
use std::process::{Child, Command, Stdio};

use sqlx::{Connection as _, PgConnection, SqliteConnection};
use tempfile::TempDir;

use crate::http::Connection;

pub fn setting(name: &str) -> String {
    std::env::var(name).unwrap_or_else(|_| panic!("{name} is not set; see docs/performance.md"))
}

/// Under the build's own folder, because the system's temporary one is often in memory.
pub fn folder_on_disk() -> TempDir {
    TempDir::new_in(env!("CARGO_TARGET_TMPDIR")).expect("a temporary folder")
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, strum::Display)]
pub enum Engine {
    #[strum(to_string = "SQLite")]
    Sqlite,
    Postgres,
}

impl Engine {
    pub const BOTH: [Engine; 2] = [Engine::Sqlite, Engine::Postgres];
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

    /// The number that `sql` gives, if any.
    pub async fn number(&self, sql: &'static str) -> Option<i64> {
        let number = if self.postgres_name.is_some() {
            let mut connection = PgConnection::connect(&self.url).await.expect("Postgres");
            sqlx::query_scalar(sql)
                .fetch_optional(&mut connection)
                .await
        } else {
            let url = format!("sqlite://{}/games.db", self.folder.path().display());
            let mut connection = SqliteConnection::connect(&url).await.expect("the file");
            sqlx::query_scalar(sql)
                .fetch_optional(&mut connection)
                .await
        };
        number.expect("an answer")
    }

    pub fn serve(&self) -> Server {
        self.serve_with(&[])
    }

    pub fn serve_with(&self, flags: &[&str]) -> Server {
        self.launch(&setting("PLYBOARD_BIN"), flags)
    }

    pub fn serve_by(&self, binary: &str) -> Server {
        self.launch(binary, &[])
    }

    fn launch(&self, binary: &str, flags: &[&str]) -> Server {
        let log_name = format!("{:x}.log", rand::random::<u32>());
        let log = File::create(self.folder.path().join(log_name)).expect("a log file");
        let mut process = Command::new(binary)
            .args(["--database-url", &self.url, "--listen", "127.0.0.1:0"])
            .args(flags)
            .current_dir(self.folder.path())
            .stdout(Stdio::piped())
            .stderr(log)
            .spawn()
            .expect("the server's binary");
        let mut line = String::new();
        BufReader::new(process.stdout.take().expect("a pipe"))
            .read_line(&mut line)
            .expect("a first line");
        let (_, address) = line.trim().rsplit_once('/').expect("the server starts");
        Server {
            process,
            address: address.parse().expect("an address"),
        }
    }
}

impl Drop for Database {
    fn drop(&mut self) {
        if let Some(name) = &self.postgres_name {
            psql(&format!("DROP DATABASE {name} WITH (FORCE)"));
        }
    }
}

/// The processor time so far of Postgres's processes, which must be on this machine.
pub fn postgres_seconds() -> f64 {
    let pids = psql("SELECT pid FROM pg_stat_activity WHERE pid <> pg_backend_pid()");
    let of_process = |pid| processor_seconds(&Path::new("/proc").join(pid));
    pids.lines().filter_map(of_process).sum()
}

/// Of the process or thread that has this folder in `/proc`, unless it has ended.
fn processor_seconds(folder: &Path) -> Option<f64> {
    let figures = fs::read_to_string(folder.join("schedstat")).ok()?;
    Some(figures.split(' ').next()?.parse::<f64>().ok()? / 1e9)
}

fn psql(sql: &str) -> String {
    output_of(Command::new("psql").args([&setting("PLYBOARD_TEST_POSTGRES"), "-Atc", sql]))
}

pub fn output_of(command: &mut Command) -> String {
    let program = command.get_program().to_owned();
    let output = command
        .output()
        .unwrap_or_else(|error| panic!("{program:?}: {error}"));
    let complaint = String::from_utf8_lossy(&output.stderr);
    assert!(output.status.success(), "{program:?}: {complaint}");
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

    /// The processor time so far of all its threads.
    pub fn processor_seconds(&self) -> f64 {
        let threads = fs::read_dir(format!("/proc/{}/task", self.process.id()));
        let threads = threads.expect("Linux's /proc").flatten();
        threads
            .filter_map(|thread| processor_seconds(&thread.path()))
            .sum()
    }

    pub fn memory_mb(&self) -> f64 {
        self.status_mb("VmRSS:")
    }

    pub fn peak_memory_mb(&self) -> f64 {
        self.status_mb("VmHWM:")
    }

    /// The peak starts again from the present size.
    pub fn reset_peak_memory(&self) {
        fs::write(format!("/proc/{}/clear_refs", self.process.id()), "5").expect("Linux's /proc");
    }

    fn status_mb(&self, field: &str) -> f64 {
        let status = fs::read_to_string(format!("/proc/{}/status", self.process.id()))
            .expect("Linux's /proc");
        let (_, rest) = status.split_once(field).expect("a memory figure");
        let (kb, _) = rest.split_once("kB").expect("a unit");
        kb.trim().parse::<f64>().expect("a number") / 1024.0
    }
}

impl Drop for Server {
    fn drop(&mut self) {
        self.process.kill().ok();
        self.process.wait().ok();
    }
}
