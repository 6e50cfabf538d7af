//! Who may do what. [`Right::rule`] is the one table that decides it. [`Right::scope`] names the scope that an
//! account's token needs for each right.

mod admission;

use super::Result;
use super::ServiceError::{Forbidden, Unauthorized};
use super::identity::{Bearer, Identity};
use crate::domain::account::AccountName;
use crate::domain::challenge;
use crate::domain::game::{Game, Header, ImportId};
use crate::domain::rules::Side;
use crate::domain::scope::Scope;
use crate::domain::tournament::{Player, Tournament};
use crate::store::games::Filter;
use crate::store::imports::Import;

const NEEDS_ACCOUNT: &str =
    "This call needs an account's token, sent as \"Authorization: Bearer TOKEN\".";
const NEEDS_MEMBER: &str = "This server is for members only. Sign in, and send your account's token as \"Authorization: Bearer TOKEN\". \
    Beside a seat's or an import's token, send it as \"Member-Token: TOKEN\".";
const NEEDS_ADMIN: &str = "This takes an admin's token, or the admin key.";
const NEEDS_OWNER: &str = "This takes a token of that account or of an admin, or the admin key.";
const NEEDS_ORGANISER: &str =
    "Only this tournament's organiser, an admin or the admin key can do that.";
const NEEDS_ENTRANT: &str = "This call needs an account's token, or else the organiser's with an account or a bot in the body.";

/// Something that a caller may be allowed to do, with the object that it is done to.
#[derive(Clone, Copy)]
pub enum Right<'a> {
    /// Pass the gate of a server that is for members only.
    Visit,
    ReadMetrics,
    /// List accounts, change their standing, read the admin log and see who made a game.
    Administer,

    /// Act for a seat. The game then checks that the caller has one.
    Play,
    PlayAsAccount,
    CreateGame,
    /// Give a seat in a new game to the account of this name.
    SeatAccount(&'a str),
    JoinGame,
    AskForRematch,
    Challenge,
    AnswerChallenge,
    /// Read why a player declined or cancelled it.
    ReadReason(&'a challenge::Challenge),
    ReadMessages(&'a Game),
    /// Send a message in this game, or mute it.
    WriteMessages(&'a Game),
    /// Remove one that this side sent.
    RemoveMessage(&'a Game, Side),
    Analyse,
    /// Have a game drawn as a GIF. It takes no key, because a chat service fetches it by its link.
    Animate,
    ReviewGame,
    /// Queue the reviews of the games that pass a filter. It takes a right to list them too, which counts the call.
    /// This is the filter's import, if it has one.
    ReviewMany(Option<ImportId>),
    CancelOthersReviews,

    /// List, count, export or follow what the server has.
    List,
    /// The same, for the games of one import.
    ListImport(ImportId),
    /// See which bots are online, and which game an account is playing.
    Browse,
    /// Ask whether several accounts are online.
    AskWhoIsOnline,
    /// Get a true answer to that.
    SeeWhoIsOnline,
    /// See what is unlisted of this account, or with none, of everyone.
    SeeUnlisted(Option<AccountName>),
    /// Have unlisted games among those that pass a filter. The import is the one that the filter names.
    ListUnlisted(&'a Filter, Option<&'a Import>),
    CountUnlisted(&'a Filter, Option<&'a Import>),

    OpenImport,
    ImportGames,
    ListImports,
    ReadImport(&'a Import),
    ManageImport(&'a Import),
    ManageGame(&'a Header),
    /// Ask for an edit. One of the next two rights is checked once the game has been read.
    Edit,
    Correct(&'a Game),
    Annotate(&'a Game),
    DeleteGame,

    OpenAccount,
    /// Open one with a set-up code, which is then checked.
    SetUp,
    SignIn,
    ReadOwnAccount,
    ListOwnChallenges,
    ManageOwnTokens,
    /// Revoke the token that asks.
    SignOut,
    /// Allow an OAuth client to have a token.
    Authorize,
    BecomeBot,
    /// Make or change a webhook, which looks up its host.
    SetWebhook,
    /// Reach the webhooks that the token made. With `ManageOwnTokens` too, it reaches all of the account's.
    ManageWebhooks,
    /// Set a password or make a token, for the account of this name.
    SetCredentials(&'a str),
    ChangeAccount(&'a str),
    CloseAccount(&'a str),

    CreateTournament,
    /// Create one whose results are entered by hand, and still change ratings.
    RateOverTheBoard,
    /// Be the entrant of a request that names none.
    BeEntrant,
    NameEntrant,
    Enter(&'a Tournament, Player),
    Withdraw(&'a Tournament, Player),
    Direct(&'a Tournament),
    DeleteTournament(&'a Tournament),
    Adjudicate(&'a Game, Option<&'a Tournament>),
    /// Add to a clock in a game of this tournament, without a seat there.
    GiveTime(Option<&'a Tournament>),
}

/// What a token must pass before it is asked whether it has the right.
#[derive(Clone, Copy, PartialEq)]
enum Gate {
    Open,
    /// Refuses a revoked token, so that its holder is not taken for a guest unawares.
    Valid,
    /// As `Valid`. Where the server has an API key, it takes a key or an account's token.
    Member,
    /// As `Member`. A mistyped admin key must not quietly give an export without the unlisted games.
    Reader,
    /// Where the server has an API key, it takes a key.
    Key,
}

/// Which calls count towards the rate limit. They count against the caller's account, or else its address.
#[derive(Clone, Copy, PartialEq)]
enum Limit {
    Free,
    /// Refused calls too.
    Every,
    /// The same, but always against the address.
    ByAddress,
    Granted,
}

struct Rule {
    gate: Gate,
    limit: Limit,
    verdict: Result<()>,
}

impl Right<'_> {
    /// Whether an import's token can have this right, and so is worth looking up.
    pub fn is_for_import_tokens(self) -> bool {
        matches!(
            self,
            Right::ListImport(_)
                | Right::ImportGames
                | Right::ReadImport(_)
                | Right::ManageImport(_)
                | Right::Edit
                | Right::ReviewMany(Some(_))
        )
    }

    /// The scope that an account's token needs. For a right that the account has only as an admin, it needs `admin` instead.
    fn scope(self, by: Identity) -> Scope {
        use Right::*;

        match self {
            Visit | ReadMetrics | Analyse | Animate | List | ListImport(_) | Browse => Scope::Read,
            AskWhoIsOnline | SeeWhoIsOnline | ListImports | ReadImport(_) => Scope::Read,
            SeeUnlisted(_) | ListUnlisted(..) | CountUnlisted(..) => Scope::Read,
            ReadOwnAccount | ListOwnChallenges | ReadReason(_) | SignOut => Scope::Read,
            // These take nothing from the caller's token.
            OpenAccount | SetUp | SignIn => Scope::Read,
            // Another right follows each of these, once the object has been read.
            Edit | NameEntrant => Scope::Read,

            Play | PlayAsAccount | CreateGame | SeatAccount(_) | JoinGame => Scope::Play,
            AskForRematch | Challenge | AnswerChallenge | BeEntrant => Scope::Play,
            ReadMessages(_) | WriteMessages(_) | RemoveMessage(..) => Scope::Play,
            // Lichess's bots do this with the token that they play with.
            BecomeBot => Scope::Play,
            Enter(_, Player::Account(entrant)) | Withdraw(_, Player::Account(entrant))
                if by.account() == Some(entrant) =>
            {
                Scope::Play
            }

            OpenImport | ImportGames | ManageImport(_) | ManageGame(_) => Scope::Archive,
            Correct(_) | Annotate(_) | ReviewGame | ReviewMany(_) => Scope::Archive,

            CreateTournament | Enter(..) | Withdraw(..) | Direct(_) => Scope::Organise,
            DeleteTournament(_) | Adjudicate(..) | GiveTime(_) => Scope::Organise,

            SetWebhook | ManageWebhooks => Scope::Webhooks,

            ManageOwnTokens | Authorize | SetCredentials(_) => Scope::Account,
            ChangeAccount(_) | CloseAccount(_) => Scope::Account,

            Administer | CancelOthersReviews | DeleteGame | RateOverTheBoard => Scope::Admin,
        }
    }

    fn rule(self, by: Identity) -> Rule {
        use Gate::*;
        use Limit::*;
        use Right::*;

        let (admin, account) = (by.is_admin(), by.account().is_some());
        let has_key = admin || by.bearer == Bearer::ApiKey;
        let is = |owner: Option<AccountName>| account && by.account() == owner;
        let is_named = |name| is(AccountName::parse(name));
        let directs = |tournament: &Tournament| admin || is(tournament.organiser);
        let owns = |id: Option<ImportId>, owner| is(owner) || (id.is_some() && by.import() == id);
        let manages = |game: &Header| admin || owns(game.import, game.importer);
        let sits = |game: &Game| game.state().seat_of(by.credentials()).is_some();
        let picks_out = |filter: &Filter, import: Option<&Import>| {
            let is_own = import.is_some_and(|import| owns(Some(import.id), import.account));
            is_own || filter.ids.is_some() || filter.tournament.is_some()
        };
        let anyone = Ok(());
        let only = |has_it: bool, need| has_it.then_some(()).ok_or_else(|| by.refusal(need));
        let accounts = || only(account, NEEDS_ACCOUNT);
        let unlisted = |has_it| only(has_it, "This is unlisted.");

        let (gate, limit, verdict) = match self {
            Visit => (Valid, Free, only(by.is_member(), NEEDS_MEMBER)),
            ReadMetrics if by.server_is_members_only => {
                let need = "On this server, the metrics take a key or an admin's token.";
                (Open, Free, only(has_key, need))
            }
            Administer | CancelOthersReviews => (Open, Free, only(admin, NEEDS_ADMIN)),

            Play | Edit | ReadMetrics => (Open, Free, anyone),
            JoinGame => (Valid, Free, anyone),
            AskForRematch | Animate => (Open, Every, anyone),
            SetUp | SignIn | AskWhoIsOnline => (Open, ByAddress, anyone),
            SeeWhoIsOnline if by.server_has_api_key => (Member, Free, anyone),
            SeeWhoIsOnline => (Open, Free, anyone),
            // A teacher opens a whole class's accounts at once.
            OpenAccount | SetCredentials(_) | ChangeAccount(_) if admin => (Open, Free, anyone),
            OpenAccount if by.server_is_members_only => {
                let need =
                    "This server is for members only. Ask an admin to open an account for you.";
                (Open, ByAddress, only(has_key, need))
            }
            OpenAccount => (Key, ByAddress, anyone),

            ImportGames if by.import().is_some() => (Open, Every, anyone),
            // A member must not make something as a guest, which would hide who made it.
            CreateGame | OpenImport | ImportGames if by.server_is_members_only => {
                (Valid, Every, only(by.is_member(), NEEDS_ACCOUNT))
            }
            CreateGame | Analyse | ReviewGame | Browse | OpenImport | ImportGames => {
                (Member, Every, anyone)
            }
            ReviewMany(import) if import.is_some() && by.import() == import => (Open, Free, anyone),
            ReviewMany(_) => (Member, Free, anyone),
            ListImport(import) if by.import() == Some(import) => (Open, Every, anyone),
            List | ListImport(_) => (Reader, Every, anyone),

            PlayAsAccount | AnswerChallenge => (Valid, Free, accounts()),
            ReadOwnAccount | ManageOwnTokens | SignOut => (Valid, Free, accounts()),
            Challenge | ListOwnChallenges | BecomeBot | Authorize => (Valid, Granted, accounts()),
            SetWebhook => (Valid, Granted, accounts()),
            ManageWebhooks => (Valid, Free, accounts()),
            CreateTournament if admin => (Open, Free, anyone),
            CreateTournament => (Valid, Granted, accounts()),
            SeatAccount(name) | CloseAccount(name) => {
                (Open, Free, only(admin || is_named(name), NEEDS_OWNER))
            }
            SetCredentials(name) | ChangeAccount(name) => {
                (Open, Granted, only(is_named(name), NEEDS_OWNER))
            }

            ReadReason(challenge) => {
                let need = "Only a challenge's two accounts and admins can read its reason.";
                let is_party = by.account().is_some_and(|own| challenge.involves(own));
                (Open, Free, only(admin || is_party, need))
            }
            ReadMessages(game) => {
                let need = "Only a game's two players and admins can read its messages.";
                (Open, Free, only(admin || sits(game), need))
            }
            WriteMessages(game) => {
                let need = "Only a game's two players can send messages in it, or mute it.";
                (Open, Free, only(sits(game), need))
            }
            RemoveMessage(game, side) => {
                let has_it = admin || by.credentials().fit(&game.state().seats[side]);
                let why = "Only its sender or an admin can remove a message.";
                (Open, Free, has_it.then_some(()).ok_or(Forbidden(why)))
            }

            SeeUnlisted(owner) => (Open, Free, unlisted(admin || is(owner))),
            ListUnlisted(filter, import) => {
                let has_it = admin || is(filter.account) || picks_out(filter, import);
                (Open, Free, unlisted(has_it))
            }
            // General counts are the same for everyone.
            CountUnlisted(filter, import) => (Open, Free, unlisted(picks_out(filter, import))),

            ListImports => {
                let need = "Imports are listed with an account's token, or the admin key.";
                (Member, Every, only(admin || account, need))
            }
            ReadImport(import) | ManageImport(import) => {
                let need = "This takes the import's own token, the account that made it, or the admin key.";
                let has_it = admin || owns(Some(import.id), import.account);
                (Open, Free, only(has_it, need))
            }
            Correct(game) if !game.is_imported() && (manages(game.header()) || sits(game)) => {
                let why = "This game was played here, so its record stands. Only an imported game can be corrected.";
                (Open, Free, Err(Forbidden(why)))
            }
            Correct(game) => return ManageGame(game.header()).rule(by),
            ManageGame(game) => {
                let need = "A game is corrected with the token of its import, or the admin key.";
                (Open, Free, only(manages(game), need))
            }
            Annotate(game) => {
                let need = "A game is annotated with the token of a seat or of its import, or the admin key.";
                (Open, Free, only(manages(game.header()) || sits(game), need))
            }
            DeleteGame if by.bearer == Bearer::ApiKey => {
                (Open, Free, Err(Unauthorized(NEEDS_ADMIN)))
            }
            DeleteGame => (Open, Free, only(admin, NEEDS_ADMIN)),

            RateOverTheBoard => {
                let need = "Only an admin's tournament over the board can be rated, since its results are entered by hand.";
                (Open, Free, only(admin, need))
            }
            BeEntrant => (Open, Free, only(account, NEEDS_ENTRANT)),
            NameEntrant => (Open, Free, only(admin || account, NEEDS_ENTRANT)),
            Enter(tournament, Player::Account(entrant))
                if tournament.has_put_out(entrant) && directs(tournament) =>
            {
                (Open, Free, anyone)
            }
            Enter(_, Player::Account(entrant)) => {
                let need = "Only an admin can enter another account.";
                (Open, Free, only(admin || is(Some(entrant)), need))
            }
            Withdraw(_, Player::Account(entrant)) if is(Some(entrant)) => (Open, Free, anyone),
            Enter(tournament, _) | Withdraw(tournament, _) | Direct(tournament) => {
                (Open, Free, only(directs(tournament), NEEDS_ORGANISER))
            }
            DeleteTournament(tournament) => {
                let need =
                    "A tournament is deleted by an admin, or by its organiser before it starts.";
                let has_it = admin || (directs(tournament) && tournament.started_at.is_none());
                (Open, Free, only(has_it, need))
            }
            GiveTime(tournament) => {
                let need = "Time is given by the opponent, by an admin, or by the organiser of the game's tournament.";
                let has_it = admin || tournament.is_some_and(directs);
                (Open, Free, only(has_it, need))
            }
            Adjudicate(game, tournament) => {
                let need =
                    "Only an admin, or the organiser of its tournament, can adjudicate a game.";
                match admin || tournament.is_some_and(directs) {
                    false if sits(game) => (Open, Free, Err(Forbidden(need))),
                    has_it => (Open, Free, only(has_it, need)),
                }
            }
        };
        Rule {
            gate,
            limit,
            verdict,
        }
    }
}
