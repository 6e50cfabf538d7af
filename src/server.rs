//! The one way that a server starts and stops, whether it is the whole program or runs inside `play`.

use std::io;
use std::net::SocketAddr;
use std::sync::Arc;
use std::time::Duration;

use actix_web::HttpServer;
use actix_web::dev::ServerHandle;
use thiserror::Error;
use tokio::net::TcpSocket;
use tokio::runtime::Runtime;

use crate::api;
use crate::config::Config;
use crate::engine::uci::UciError;
use crate::service::{ExternalEngine, ServiceError, Services, webhooks};
use crate::store::{self, OpenError};

/// Requests in flight get this long to finish, and the database a second more to close.
const GRACE_S: u64 = 3;

#[derive(Debug, Error)]
pub enum StartError {
    #[error("cannot listen on {0} (PLYBOARD_LISTEN): {1}")]
    Listen(SocketAddr, io::Error),
    #[error("cannot use the chess engine (PLYBOARD_UCI_ENGINE): {0}")]
    Engine(#[from] UciError),
    #[error(transparent)]
    Database(#[from] OpenError),
    #[error("cannot write to the database (DATABASE_URL): {0}")]
    Service(#[from] ServiceError),
    #[error("cannot start: {0}")]
    System(#[from] io::Error),
}

/// A running server. Dropping it stops it gracefully.
pub struct Server {
    address: SocketAddr,
    services: Arc<Services>,
    http: ServerHandle,
    /// For storage and upkeep; requests have threads of their own. None only once stopped.
    runtime: Option<Runtime>,
}

impl Server {
    pub fn start(config: Config) -> Result<Server, StartError> {
        let mut runtime = tokio::runtime::Builder::new_multi_thread();
        let runtime = runtime
            .worker_threads(1)
            .thread_name("upkeep")
            .enable_all()
            .build()?;
        let (address, services, http) = runtime.block_on(launch(config))?;
        Ok(Server {
            address,
            services,
            http,
            runtime: Some(runtime),
        })
    }

    pub fn url(&self) -> String {
        format!("http://{}", self.address)
    }

    /// A new link that makes the first admin, unless there is one. The code is in the fragment, which no request carries.
    pub fn setup_link(&self, public_url: Option<String>) -> Result<Option<String>, StartError> {
        let Some(runtime) = &self.runtime else {
            return Ok(None);
        };
        let code = runtime.block_on(self.services.accounts.offer_setup_code())?;
        let base = match public_url {
            Some(url) => url,
            // A browser cannot open 0.0.0.0.
            None if self.address.ip().is_unspecified() => {
                format!("http://localhost:{}", self.address.port())
            }
            None => self.url(),
        };
        Ok(code.map(|code| format!("{base}/#/setup?code={code}")))
    }

    /// Calls `ready` once signals are being caught, and returns at Ctrl-C or SIGTERM.
    pub fn wait_for_signal(&self, ready: impl FnOnce()) -> io::Result<()> {
        self.runtime
            .as_ref()
            .map_or(Ok(()), |runtime| runtime.block_on(signal(ready)))
    }
}

impl Drop for Server {
    fn drop(&mut self) {
        let Some(runtime) = self.runtime.take() else {
            return;
        };
        runtime.block_on(async {
            self.services.wind_down();
            // Streams end first: the HTTP server waits a whole second if it finds one still open.
            tokio::time::sleep(Duration::from_millis(20)).await;
            let stopped = self.http.stop(true);
            let _ =
                tokio::time::timeout(Duration::from_millis(GRACE_S * 1000 + 300), stopped).await;
            let closed = async {
                let _ = self.services.webhooks.flush().await;
                self.services.runtime.close().await;
            };
            let _ = tokio::time::timeout(Duration::from_secs(1), closed).await;
        });
        runtime.shutdown_timeout(Duration::from_millis(100));
    }
}

async fn launch(config: Config) -> Result<(SocketAddr, Arc<Services>, ServerHandle), StartError> {
    // What can fail without touching the database comes first.
    let listener =
        listen(config.listen).map_err(|error| StartError::Listen(config.listen, error))?;
    let address = listener.local_addr()?;
    let engine = config
        .uci_engine
        .as_deref()
        .map(|path| ExternalEngine::check(path, config.uci_nodes))
        .transpose()?;
    let db = store::open(&config.database_url).await?;
    let connections = most_connections();
    let webhooks = webhooks::Settings {
        networks: config.webhook_networks,
        render: api::webhook_event,
    };
    let services = Services::start(db, engine, connections, config.has_messages, webhooks);
    let services = Arc::new(services.await?);
    let state = api::State::new(&services, config.access);
    let workers = std::thread::available_parallelism().map_or(2, usize::from);
    let http = HttpServer::new(move || api::app(state.clone()))
        .workers(workers)
        .max_connections(connections.div_ceil(workers))
        .keep_alive(Duration::from_secs(75))
        .client_request_timeout(Duration::from_secs(10))
        // A caller who hangs up ends their request, and with it any wait or search.
        .h1_allow_half_closed(false)
        // A body that was refused early is read to its end, so that its sender gets to see the answer.
        .client_disconnect_timeout(Duration::from_secs(30))
        .tcp_nodelay(true)
        .shutdown_timeout(GRACE_S)
        .disable_signals()
        .listen(listener)?
        .run();
    let handle = http.handle();
    tokio::spawn(http);
    Ok((address, services, handle))
}

/// Raises the limit on open files as far as it goes, and keeps some back for the database and engines.
fn most_connections() -> usize {
    const WANTED: u64 = 100_000;
    const KEPT_BACK: u64 = 200;
    let open_files = rlimit::increase_nofile_limit(WANTED + KEPT_BACK).unwrap_or(WANTED);
    open_files.saturating_sub(KEPT_BACK).clamp(32, WANTED) as usize
}

fn listen(address: SocketAddr) -> io::Result<std::net::TcpListener> {
    let socket = if address.is_ipv4() {
        TcpSocket::new_v4()
    } else {
        TcpSocket::new_v6()
    }?;
    // On Unix this lets a restart take the port at once. On Windows it would let two servers share it.
    socket.set_reuseaddr(cfg!(unix))?;
    socket.bind(address)?;
    socket.listen(4096)?.into_std()
}

#[cfg(unix)]
async fn signal(ready: impl FnOnce()) -> io::Result<()> {
    use tokio::signal::unix::{SignalKind, signal};
    let (mut terminate, mut interrupt) = (
        signal(SignalKind::terminate())?,
        signal(SignalKind::interrupt())?,
    );
    ready();
    tokio::select! {
        _ = terminate.recv() => Ok(()),
        _ = interrupt.recv() => Ok(()),
    }
}

#[cfg(not(unix))]
async fn signal(ready: impl FnOnce()) -> io::Result<()> {
    ready();
    tokio::signal::ctrl_c().await
}
