//! The command line.

use std::error::Error;
use std::fs;
use std::io::{self, Write};
use std::path::{Path, PathBuf};
use std::process::ExitCode;

use clap::{CommandFactory, FromArgMatches, Parser, Subcommand};
use clap_complete::Shell;

use crate::config::{Config, Settings, variables};
use crate::logging;
use crate::server::Server;
use crate::terminal::{self, Started};

/// A referee and archive for tic-tac-toe, Ultimate tic-tac-toe and chess.
///
/// With no command, it starts the server. You can give each server option as a flag, as an environment
/// variable, or as a line of the file .env in the working folder. A flag wins over a variable, and a
/// variable wins over the file.
#[derive(Parser)]
#[command(version, args_conflicts_with_subcommands = true)]
struct Cli {
    #[command(subcommand)]
    command: Option<Command>,

    #[command(flatten)]
    settings: Settings,
}

#[derive(Subcommand)]
enum Command {
    #[command(flatten)]
    Terminal(terminal::Command),
    /// Print a script that makes a shell complete Plyboard's commands and flags
    Completions {
        /// The shell to write it for
        #[arg(ignore_case = true)]
        shell: Shell,
    },
    /// Write a manual page for each command
    ManPages {
        /// The folder to write them in, such as ~/.local/share/man/man1
        folder: PathBuf,
    },
}

/// Runs the `plyboard` program with this process's arguments and environment.
pub fn run() -> ExitCode {
    dispatch().unwrap_or_else(|error| {
        let _ = writeln!(io::stderr(), "plyboard: {error}");
        ExitCode::FAILURE
    })
}

fn dispatch() -> Result<ExitCode, Box<dyn Error>> {
    let cli = Cli::from_arg_matches(&variables::matches(Cli::command())?)?;
    match cli.command {
        None => return serve(Config::new(cli.settings)?),
        Some(Command::Terminal(command)) => return Ok(terminal::run(command, start_local_server)?),
        Some(Command::Completions { shell }) => {
            // The generator panics if a write fails, as one to a closed pipe does.
            let mut script = Vec::new();
            clap_complete::generate(shell, &mut Cli::command(), "plyboard", &mut script);
            io::stdout().write_all(&script)?;
        }
        Some(Command::ManPages { folder }) => fs::create_dir_all(&folder)
            .and_then(|()| clap_mangen::generate_to(Cli::command(), &folder))
            .map_err(|error| format!("cannot write in {}: {error}", folder.display()))?,
    }
    Ok(ExitCode::SUCCESS)
}

/// It takes none of the usual settings, which are meant for a server that others use.
fn start_local_server(database: &Path, key: &str) -> Result<Started, String> {
    let path = database
        .to_str()
        .ok_or("the data folder's path is not UTF-8")?;
    let path = path.replace('%', "%25").replace('?', "%3F");
    let config = Config::new(Settings {
        database_url: Some(format!("sqlite://{path}")),
        listen: Some("127.0.0.1:0".into()),
        api_key: Some(key.into()),
        ..Settings::default()
    });
    let config = config.map_err(|error| error.to_string())?;
    let server = Server::start(config).map_err(|error| error.to_string())?;
    Ok(Started {
        url: server.url(),
        _server: Box::new(server),
    })
}

fn serve(config: Config) -> Result<ExitCode, Box<dyn Error>> {
    logging::start(config.log_level, config.logs_json);
    let access = config.access.clone();
    let server = Server::start(config)?;
    let mut greeting = format!("Plyboard is listening on {}\n", server.url());
    if access.admin_key.is_none()
        && let Some(link) = server.setup_link(access.public_url)?
    {
        greeting += &format!("This server has no admin yet. To make the first, open {link}\n");
    }
    // A closed standard output is no reason to stop serving.
    server.wait_for_signal(|| drop(io::stdout().write_all(greeting.as_bytes())))?;
    tracing::info!("stopping");
    drop(server);
    logging::finish();
    Ok(ExitCode::SUCCESS)
}
