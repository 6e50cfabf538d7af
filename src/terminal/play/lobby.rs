//! Creates, joins or resumes the game that the arguments ask for.

use indexmap::IndexMap;

use super::arguments::{Arguments, Subject, USUAL_KIND};
use super::challenges;
use super::new_game::NewGame;
use super::seats::{SavedGame, Seats};
use super::session::Session;
use super::table::Table;
use super::words;
use crate::client::{Client, GameLink, ServerUrl};
use crate::domain::rules::Kind;
use crate::terminal::target::Connection;
use crate::terminal::{Error, Starter};
use crate::wire::{Game, SeatRequest, SeatedGame};

#[derive(Clone, Copy, PartialEq)]
enum OpenMode {
    Join,
    Resume,
    Watch,
}

/// The session works for as long as the connection is kept.
pub fn enter(arguments: &Arguments, starter: Starter) -> Result<(Connection, Session), Error> {
    let seats = Seats::new(arguments.target.data_folder()?);
    // Read before a seat is taken, so that a damaged file does not cost its token.
    let saved = seats.all()?;
    let lobby = Lobby {
        arguments,
        starter,
        seats,
        saved,
    };
    if let Some(wanted) = &arguments.accept {
        return lobby.by_account(|client| challenges::accept(client, wanted.as_deref()));
    }
    match (&arguments.subject, &arguments.join) {
        (Some(Subject::New(kind)), _) => lobby.create(*kind),
        (Some(Subject::Existing(link)), _) | (_, Some(link)) => {
            lobby.visit(OpenMode::Join, Some(link))
        }
        _ => match (&arguments.resume, &arguments.watch) {
            (Some(link), _) => lobby.visit(OpenMode::Resume, link.as_ref()),
            (_, Some(link)) => lobby.visit(OpenMode::Watch, link.as_ref()),
            _ => lobby.create(USUAL_KIND),
        },
    }
}

type Tokens = IndexMap<String, String>;

/// Gives the seat of the account that is signed in, and no other account's, an empty token.
fn add_account(client: &Client, game: &Game, tokens: &mut Tokens) {
    tokens.retain(|_, token| !token.is_empty());
    tokens.extend(
        client
            .own_side(&game.summary)
            .map(|side| (side.clone(), String::new())),
    );
}

struct Lobby<'a> {
    arguments: &'a Arguments,
    starter: Starter,
    seats: Seats,
    saved: Vec<SavedGame>,
}

impl Lobby<'_> {
    fn create(self, kind: Kind) -> Result<(Connection, Session), Error> {
        let Arguments {
            target,
            side,
            new_game,
            ..
        } = self.arguments;
        if new_game.is_challenge() {
            return self.by_account(|client| {
                challenges::challenge(client, new_game.challenge(kind, side.clone()))
            });
        }
        let connection = target.connect(target.server()?, self.starter)?;
        let client = &connection.client;
        let own = match client.own_name()? {
            Some(name) => SeatRequest {
                account: Some(name),
                ..SeatRequest::default()
            },
            None => SeatRequest {
                name: self.arguments.name(),
                ..SeatRequest::default()
            },
        };
        let request = new_game.request(kind, side.as_deref(), own, client.server().is_some())?;
        let SeatedGame { game, tokens } = client.create(&request)?;
        self.start(connection, game, tokens)
    }

    fn by_account(
        self,
        find_game: impl FnOnce(&Client) -> Result<Game, Error>,
    ) -> Result<(Connection, Session), Error> {
        let target = &self.arguments.target;
        let connection = target
            .home()?
            .map(|server| target.connect(Some(server), self.starter))
            .transpose()?;
        let connection = connection.filter(|connection| connection.client.login().is_some());
        let connection = connection.ok_or_else(|| {
            Error::Other("that needs an account; sign in with `plyboard login`".into())
        })?;
        let game = find_game(&connection.client)?;
        self.start(connection, game, IndexMap::new())
    }

    fn start(
        self,
        connection: Connection,
        game: Game,
        mut tokens: Tokens,
    ) -> Result<(Connection, Session), Error> {
        let client = &connection.client;
        add_account(client, &game, &mut tokens);
        let table = Table::open(client, SeatedGame { game, tokens })?;
        let session = Session::new(
            client.clone(),
            self.seats,
            table,
            self.arguments.target.flags(),
        )?;
        Ok((connection, session))
    }

    fn visit(
        self,
        mode: OpenMode,
        link: Option<&GameLink>,
    ) -> Result<(Connection, Session), Error> {
        if self.arguments.new_game != NewGame::default() {
            return Err(Error::Other(
                "an opponent, a clock, a position and options are only for a new game".into(),
            ));
        }
        let (server, id) = match link {
            Some(link) => (self.server_of(link)?, link.id.to_string()),
            None => self.latest(mode)?,
        };
        let connection = self.arguments.target.connect(server, self.starter)?;
        let client = &connection.client;
        let game = match client.game(&id) {
            Err(error) if error.has_code("not_found") => {
                self.seats.note_missing(&id, client.server())?;
                return Err(Error::Other(match client.server() {
                    Some(server) => format!("there is no game {id} at {server}"),
                    None => format!("there is no local game {id}; give its link, or --server"),
                }));
            }
            found => found?,
        };
        let seated = self.sit_down(client, mode, game)?;
        let mut table = Table::open(client, seated)?;
        table.viewpoint = self.arguments.side.clone();
        let mut session = Session::new(
            client.clone(),
            self.seats,
            table,
            self.arguments.target.flags(),
        )?;
        if mode == OpenMode::Watch && session.table.is_finished() {
            session.look_at(0);
        }
        Ok((connection, session))
    }

    fn server_of(&self, link: &GameLink) -> Result<Option<ServerUrl>, Error> {
        let known = self.saved.iter().find(|saved| saved.id == link.id.as_str());
        match (&link.server, known) {
            (Some(server), _) => Ok(Some(server.clone())),
            (None, Some(saved)) if !self.arguments.target.local => Ok(saved.server.clone()),
            (None, _) => self.arguments.target.server(),
        }
    }

    fn latest(&self, mode: OpenMode) -> Result<(Option<ServerUrl>, String), Error> {
        let (target, named) = (&self.arguments.target, self.arguments.target.server()?);
        let anywhere = named.is_none() && !target.local;
        let mut games = (self.saved.iter())
            .filter(|saved| anywhere || saved.server == named)
            .filter(|saved| mode == OpenMode::Watch || saved.result.is_none());
        let missing = match mode {
            OpenMode::Watch => "you have no game to step through; name one by its link or id",
            _ => "you have no unfinished game to resume; `plyboard play --list` shows all",
        };
        if let Some(saved) = games.next() {
            return Ok((saved.server.clone(), saved.id.clone()));
        }
        let client = target
            .home()?
            .map(|server| target.client(&server))
            .transpose()?;
        let client = client.filter(|client| client.login().is_some() && mode == OpenMode::Resume);
        let elsewhere = client
            .as_ref()
            .map(challenges::unfinished)
            .transpose()?
            .unwrap_or_default();
        let game = elsewhere
            .into_iter()
            .next()
            .ok_or_else(|| Error::Other(missing.into()))?;
        Ok((client.and_then(|client| client.server().cloned()), game.id))
    }

    fn sit_down(&self, client: &Client, mode: OpenMode, game: Game) -> Result<SeatedGame, Error> {
        let (id, summary) = (&game.summary.id, &game.summary);
        let side = self.arguments.side.clone().filter(|side| side != "random");
        if side
            .as_ref()
            .is_some_and(|side| !summary.seats.contains_key(side))
        {
            let sides = Vec::from_iter(summary.seats.keys().cloned()).join(" or ");
            return Err(Error::Other(format!("--side must be {sides} here")));
        }
        let is_wanted = |name: &String| side.as_ref().is_none_or(|side| side == name);
        let is_over = summary.view.outcome.is_some();
        let has_room = (summary.seats.iter()).any(|(name, seat)| seat.open && is_wanted(name));
        if mode == OpenMode::Join && has_room && !is_over && client.own_side(summary).is_none() {
            let mut seated = client.join(id, side, self.arguments.name())?;
            add_account(client, &seated.game, &mut seated.tokens);
            return Ok(seated);
        }
        // A token goes only to the server that gave it.
        let saved = self
            .saved
            .iter()
            .find(|saved| saved.is(id, client.server()));
        let mut tokens = saved.map_or_else(IndexMap::new, |saved| saved.tokens.clone());
        add_account(client, &game, &mut tokens);
        tokens.retain(|name, _| is_wanted(name) && mode != OpenMode::Watch);
        if tokens.is_empty() && mode != OpenMode::Watch && !is_over {
            let name = words::link_or_id(client.server(), id);
            let cause = match mode {
                OpenMode::Resume => "you have no seat in that game",
                _ => "that seat is taken",
            };
            return Err(Error::Other(format!(
                "{cause}; to look on, run: plyboard play --watch {name}"
            )));
        }
        Ok(SeatedGame { game, tokens })
    }
}
