//! The command line.

use std::error::Error;
use std::io::{self, Write};
use std::process::ExitCode;

use clap::{CommandFactory, FromArgMatches, Parser};

use crate::config::{Config, Settings, env_file};
use crate::logging;
use crate::server::Server;

/// A referee and archive for tic-tac-toe, Ultimate tic-tac-toe and chess.
///
/// With no command it serves. Each option is also an environment variable, and is read from a .env
/// file in the working folder.
#[derive(Parser)]
#[command(version)]
struct Cli {
    #[command(flatten)]
    settings: Settings,
}

/// Runs the `plyboard` program with this process's arguments and environment.
pub fn run() -> ExitCode {
    dispatch().unwrap_or_else(|error| {
        let _ = writeln!(io::stderr(), "plyboard: {error}");
        ExitCode::FAILURE
    })
}

fn dispatch() -> Result<ExitCode, Box<dyn Error>> {
    let cli = Cli::from_arg_matches(&env_file::apply(Cli::command())?.get_matches())?;
    serve(Config::new(cli.settings)?)
}

fn serve(config: Config) -> Result<ExitCode, Box<dyn Error>> {
    logging::start(config.log_level, config.logs_json);
    let server = Server::start(config)?;
    // A closed standard output is no reason to stop serving.
    server.wait_for_signal(|| {
        drop(writeln!(
            io::stdout(),
            "Plyboard is listening on {}",
            server.url()
        ))
    })?;
    tracing::info!("stopping");
    drop(server);
    logging::finish();
    Ok(ExitCode::SUCCESS)
}
