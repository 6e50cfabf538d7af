use std::fs::{self, File};
use std::io::{BufRead, BufReader};
use std::ops::Deref;
use std::path::Path;
use std::process::{Child, Command, ExitStatus, Stdio};
use std::sync::{Arc, Mutex, mpsc};

use tempfile::NamedTempFile;

use super::{Api, Database, PATIENCE, eventually};

const ANNOUNCEMENT: &str = "Plyboard is listening on ";

/// A server process, killed on drop. It dereferences to the [`Api`] that reaches it.
pub struct Server {
    pub database: Arc<Database>,
    settings: Vec<(String, String)>,
    process: Process,
    log: NamedTempFile,
    api: Api,
}

/// With the lines of its standard output that follow its address.
struct Process(Child, Mutex<mpsc::Receiver<String>>);

/// The binary, run in `folder` with none of the caller's settings.
pub fn binary(folder: &Path) -> Command {
    let mut command = Command::new(env!("CARGO_BIN_EXE_plyboard"));
    for (name, _) in std::env::vars_os() {
        if name.to_string_lossy().starts_with("PLYBOARD_") || name == "DATABASE_URL" {
            command.env_remove(name);
        }
    }
    command.current_dir(folder).stdin(Stdio::null());
    command
}

fn serving(database: &Database) -> Command {
    let mut command = binary(database.folder());
    command
        .env("DATABASE_URL", &database.url)
        .env("PLYBOARD_LISTEN", "127.0.0.1:0")
        .env("PLYBOARD_WEBHOOK_NETWORKS", "127.0.0.1");
    command
}

/// Asserts that a server with these settings stops at once, and gives what it said.
#[track_caller]
pub fn failed_start(database: &Database, settings: &[(&str, &str)]) -> String {
    let log = NamedTempFile::new().unwrap();
    let mut command = serving(database);
    command.envs(settings.iter().copied());
    let (mut process, url) = Process::launch(command, log.path());
    assert_eq!(url, None, "the server started");
    let status = process.ended();
    let said = fs::read_to_string(log.path()).unwrap();
    assert!(matches!(status.code(), Some(1 | 2)), "{status}: {said}");
    said.trim().to_owned()
}

impl Process {
    /// Also gives the URL that the process announces, unless it ends first.
    fn launch(mut command: Command, log: &Path) -> (Process, Option<String>) {
        let log = File::options().append(true).open(log).unwrap();
        let mut child = command.stdout(Stdio::piped()).stderr(log).spawn().unwrap();
        let lines = BufReader::new(child.stdout.take().unwrap()).lines();
        let (announce, announced) = mpsc::channel();
        std::thread::spawn(move || {
            for line in lines.map_while(Result::ok) {
                announce.send(line).ok();
            }
        });
        let first = announced.recv_timeout(PATIENCE).ok();
        let url = first.and_then(|line| Some(line.strip_prefix(ANNOUNCEMENT)?.to_owned()));
        (Process(child, Mutex::new(announced)), url)
    }

    #[track_caller]
    fn ended(&mut self) -> ExitStatus {
        eventually("the process to end", || self.0.try_wait().unwrap())
    }

    fn kill(&mut self) {
        self.0.kill().ok();
        self.0.wait().ok();
    }
}

impl Drop for Process {
    fn drop(&mut self) {
        self.kill();
    }
}

fn launch_or_panic(command: Command, log: &Path) -> (Process, String) {
    match Process::launch(command, log) {
        (process, Some(url)) => (process, url),
        (_, None) => panic!("no start: {}", fs::read_to_string(log).unwrap()),
    }
}

impl Server {
    pub fn start() -> Server {
        Server::start_with(&[])
    }

    /// `settings` are environment variables.
    pub fn start_with(settings: &[(&str, &str)]) -> Server {
        Server::start_on(Database::fresh(), settings)
    }

    pub fn start_on(database: impl Into<Arc<Database>>, settings: &[(&str, &str)]) -> Server {
        let database = database.into();
        let mut command = serving(&database);
        command.envs(settings.iter().copied());
        let owned = |&(name, value): &(&str, &str)| (name.to_owned(), value.to_owned());
        let mut server = Server::run(command, database);
        server.settings = settings.iter().map(owned).collect();
        server
    }

    /// For a command line of the test's own making.
    pub fn run(command: Command, database: Arc<Database>) -> Server {
        let log = NamedTempFile::new().unwrap();
        let (process, url) = launch_or_panic(command, log.path());
        Server {
            database,
            settings: Vec::new(),
            process,
            log,
            api: Api::new(url),
        }
    }

    /// The set-up link that the running process printed. It can be taken once.
    #[track_caller]
    pub fn setup_link(&self) -> String {
        let line = self.process.1.lock().unwrap().recv_timeout(PATIENCE);
        line.unwrap().rsplit(' ').next().unwrap().to_owned()
    }

    #[track_caller]
    pub fn setup_code(&self) -> String {
        self.setup_link().split_once("code=").unwrap().1.to_owned()
    }

    /// Ends the process, and gives what it printed after its address.
    pub fn rest_of_output(&mut self) -> Vec<String> {
        self.terminate();
        self.process.1.lock().unwrap().iter().collect()
    }

    /// SIGKILL, as in a crash.
    pub fn kill(&mut self) {
        self.process.kill();
    }

    /// SIGTERM, as from a service manager. Waits for the end.
    #[track_caller]
    pub fn terminate(&mut self) -> ExitStatus {
        let signal = format!("kill -TERM {}", self.process.0.id());
        let sent = Command::new("sh").args(["-c", &signal]).status();
        assert!(sent.unwrap().success());
        self.ended()
    }

    #[track_caller]
    pub fn ended(&mut self) -> ExitStatus {
        self.process.ended()
    }

    /// Kills the process if it still runs, and starts another on the same database. The port
    /// changes, and every [`Api`] and game made from this server follows it.
    pub fn restart(&mut self) {
        self.kill();
        let mut command = serving(&self.database);
        command.envs(self.settings.iter().cloned());
        let (process, url) = launch_or_panic(command, self.log.path());
        self.process = process;
        self.api.move_to(url);
    }

    /// Overwrites the one stored move that is `played`, between a stop and a start.
    #[track_caller]
    pub fn damage_move(&mut self, played: &str, garbage: &str) {
        self.kill();
        let update = format!("UPDATE events SET move = '{garbage}' WHERE move = '{played}'");
        assert_eq!(self.database.execute(&update), 1);
        self.restart();
    }

    /// Everything written to standard error so far, across restarts.
    /// Waits for the stored search index to cover every game, as it soon does after a start.
    pub fn index_is_stored(&self) {
        let covered = "UPDATE index_blocks SET block = block WHERE last_key = (SELECT last_key FROM game_counter) \
            AND NOT EXISTS (SELECT 1 FROM pending_changes) \
            AND NOT EXISTS (SELECT 1 FROM change_log WHERE block IS NOT NULL AND number > log_cursor)";
        super::eventually("the index", || {
            (self.database.execute(covered) == 1).then_some(())
        });
    }

    pub fn log(&self) -> String {
        fs::read_to_string(self.log.path()).unwrap()
    }
}

impl Deref for Server {
    type Target = Api;

    fn deref(&self) -> &Api {
        &self.api
    }
}

impl Drop for Server {
    fn drop(&mut self) {
        self.kill();
        let log = self.log();
        if std::thread::panicking() {
            let last: Vec<&str> = log.lines().rev().take(15).collect();
            eprintln!("the server's log, newest first:\n{}", last.join("\n"));
        } else {
            assert!(!log.contains("panicked at"), "the server panicked: {log}");
        }
    }
}
