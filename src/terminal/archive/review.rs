//! `plyboard review`.

use std::io::{self, Write};
use std::path::PathBuf;
use std::process::ExitCode;
use std::sync::atomic::{AtomicBool, Ordering::Relaxed};
use std::thread;

use clap::Args;
use indicatif::ProgressBar;

use super::filters::Filters;
use super::{import, styled_bar, tokens};
use crate::client::{Client, GameLink, Selection, ServerUrl};
use crate::formats::prose::counted;

use crate::terminal::play::seats::Seats;
use crate::terminal::target::{Target, USUAL_SERVER};
use crate::terminal::{Error, Starter, say};
use crate::wire::{ReviewCounts, insights_text};

const EXAMPLES: &str = "With no --server or --local, the server is http://127.0.0.1:8080.
A game that you played from this terminal is reviewed on the server where you played it.
Ctrl-C cancels the reviews that are still queued, and keeps those that are done.

Examples:
  plyboard review
  plyboard review 'https://games.example.org/#/games/7gq2m4xw9kd3t6vb'
  plyboard review my-games.pgn --local --player 'Ada Lovelace'
  plyboard review --account ada --since 2026-03-01 --mistakes";

/// The most that a filter takes.
const IDS_AT_ONCE: usize = 1000;
/// What a shell reports for a program that Ctrl-C ended.
const INTERRUPTED: u8 = 130;
static IS_INTERRUPTED: AtomicBool = AtomicBool::new(false);

#[derive(Args)]
#[command(after_help = EXAMPLES)]
pub struct Arguments {
    /// The links or ids of the games to review, or files of games, which are imported first
    ///
    /// If you give none, the games that match the filters are reviewed. With no filters either, it is the
    /// game that you finished last.
    #[arg(value_name = "GAME|FILE")]
    subjects: Vec<PathBuf>,

    /// Review a single game again, even if it has a review
    #[arg(long)]
    force: bool,

    /// Print every mistake with its explanation, in place of the usual report
    #[arg(long)]
    mistakes: bool,

    /// Keep the games from the files out of public lists and exports
    #[arg(long)]
    unlisted: bool,

    #[command(flatten)]
    filters: Filters,

    #[command(flatten)]
    target: Target,
}

pub fn run(mut arguments: Arguments, starter: Starter) -> Result<ExitCode, Error> {
    let (mut links, files) = sort_out(std::mem::take(&mut arguments.subjects));
    let has_filters = !arguments.filters.query().is_empty();
    if arguments.unlisted && files.is_empty() {
        return Err(Error::Other("--unlisted is for a file's games".into()));
    }
    let reviewed = arguments.filters.reviewed.as_deref();
    if reviewed.is_some_and(|value| value.trim().eq_ignore_ascii_case("false")) {
        let advice = "leave out --reviewed false: no game would pass it afterwards, and reviewed games take no time";
        return Err(Error::Other(advice.into()));
    }
    let is_by_filter = links.is_empty() && files.is_empty() && has_filters;
    if !is_by_filter && arguments.filters.ids.is_some() {
        return Err(Error::Other(
            "give the games by name or with --ids, and not both".into(),
        ));
    }
    let (target, server) = find_server(
        arguments.target,
        &mut links,
        !files.is_empty() || has_filters,
    )?;
    let connection = target.connect(server, starter)?;
    let client = &connection.client;
    let (mut ids, mut is_whole) = (
        Vec::from_iter(links.iter().map(|link| link.id.to_string())),
        true,
    );
    if !files.is_empty() {
        let imported = import::store(&target, client, &files, arguments.unlisted)?;
        ids.extend(imported.ids);
        is_whole = imported.is_whole;
    }
    ids = Vec::from_iter(indexmap::IndexSet::<String>::from_iter(ids));

    let is_one_game = ids.len() == 1 && !has_filters;
    if arguments.force && !is_one_game {
        return Err(Error::Other(
            "--force is for one game, with no filter".into(),
        ));
    }
    // An import's token shows its unlisted games, but cannot stand in for a server's key.
    let import = arguments.filters.import.as_deref();
    let import = import.filter(|_| client.key().is_none());
    let token = import.and_then(|id| tokens::find(&target, client, id).ok()?);
    let id_lists = Vec::from_iter(ids.chunks(IDS_AT_ONCE).map(|ids| ids.join(",")));
    let select = |ids| Selection {
        query: arguments.filters.query().into_iter().chain(ids).collect(),
        token: token.as_deref(),
    };
    let mut selections = Vec::from_iter(id_lists.iter().map(|ids| select(Some(("ids", &**ids)))));
    selections.extend(is_by_filter.then(|| select(None)));
    if selections.is_empty() {
        return Ok(ExitCode::FAILURE);
    }

    catch_ctrl_c()?;
    let counts = if is_one_game {
        review_one(client, &ids[0], arguments.force)?
    } else {
        review_many(client, &selections)?
    };
    let Some(counts) = counts else {
        for games in &selections {
            client.cancel_reviews(games)?;
        }
        warn(
            "Cancelled. The reviews that are done are kept, and the same command goes on from there.",
        );
        return Ok(INTERRUPTED.into());
    };
    // From here on there is nothing to cancel, so the next Ctrl-C ends the program.
    IS_INTERRUPTED.store(true, Relaxed);
    if arguments.mistakes {
        list_mistakes(client, &selections)?;
    } else if is_one_game {
        say(client.reviewed_score_sheet(&ids[0])?.lines())?;
    } else {
        report(client, &selections, counts, arguments.filters.has_player())?;
    }
    if counts.failed > 0 {
        let reviews = counted(counts.failed, "review");
        return Err(Error::Other(format!(
            "{reviews} failed; run this again to retry"
        )));
    }
    Ok(if is_whole {
        ExitCode::SUCCESS
    } else {
        ExitCode::FAILURE
    })
}

/// A file that exists wins over an id of the same spelling.
fn sort_out(subjects: Vec<PathBuf>) -> (Vec<GameLink>, Vec<PathBuf>) {
    let (mut links, mut files) = (Vec::new(), Vec::new());
    for subject in subjects {
        match subject.to_str().map(str::parse) {
            Some(Ok(link)) if !subject.exists() => links.push(link),
            _ => files.push(subject),
        }
    }
    (links, files)
}

/// The server is none for the local one. With nothing to review, it adds the user's latest finished game to `links`.
fn find_server(
    target: Target,
    links: &mut Vec<GameLink>,
    has_other_games: bool,
) -> Result<(Target, Option<ServerUrl>), Error> {
    let named = target.server()?;
    let is_open = named.is_none() && !target.local;
    let mut saved = Vec::new();
    if !has_other_games && (links.is_empty() || is_open) {
        saved = Seats::new(target.data_folder()?).all()?;
        saved.retain(|game| game.result.is_some() && (is_open || game.server == named));
    }
    if links.is_empty() && !has_other_games {
        let latest = saved.first().and_then(|game| game.id.parse().ok());
        let advice =
            "you have finished no game from here; name a game, a file or a filter such as --player";
        links.push(latest.ok_or_else(|| Error::Other(advice.into()))?);
    }
    let target = target.or(USUAL_SERVER, None);
    let usual = target.server()?;
    let server_of = |link: &GameLink| {
        let known = saved.iter().find(|game| game.id == link.id.as_str());
        let known = known.map_or(&usual, |game| &game.server);
        link.server.clone().or(known.clone())
    };
    let server = links.first().map_or(usual.clone(), server_of);
    if links.iter().any(|link| server_of(link) != server) {
        return Err(Error::Other("these games are on different servers".into()));
    }
    Ok((target, server))
}

/// The first Ctrl-C is noted, so that the queue can be emptied. A second one ends the program at once.
fn catch_ctrl_c() -> io::Result<()> {
    let runtime = tokio::runtime::Builder::new_current_thread()
        .enable_io()
        .build()?;
    thread::spawn(move || {
        while runtime.block_on(tokio::signal::ctrl_c()).is_ok() {
            if IS_INTERRUPTED.swap(true, Relaxed) {
                std::process::exit(INTERRUPTED.into());
            }
        }
    });
    Ok(())
}

fn progress_bar(unit: &'static str) -> ProgressBar {
    let template = "Reviewing {wide_bar} {pos} of {len} {msg}  {eta} left";
    styled_bar(template, Some(0)).with_message(unit)
}

/// None after Ctrl-C.
fn review_one(client: &Client, id: &str, force: bool) -> Result<Option<ReviewCounts>, Error> {
    let (progress, mut review) = (progress_bar("plies"), client.start_review(id, force)?);
    while review.is_under_way() {
        if IS_INTERRUPTED.load(Relaxed) {
            return Ok(None);
        }
        progress.set_length(review.total_plies.into());
        progress.set_position(review.analysed_plies.into());
        review = client.review(id)?;
    }
    match review.detail.filter(|_| review.status != "done") {
        Some(cause) => Err(Error::Other(format!("the review failed: {cause}"))),
        None => Ok(Some(ReviewCounts::default())),
    }
}

/// One selection after another, so that a file of any size stays within the server's limit. None after Ctrl-C.
fn review_many(client: &Client, selections: &[Selection]) -> Result<Option<ReviewCounts>, Error> {
    let (progress, mut sum) = (progress_bar("games"), ReviewCounts::default());
    for (index, games) in selections.iter().enumerate() {
        let mut counts = client.start_reviews(games)?;
        let later = &selections[index + 1..];
        let later = later.iter().map(number_of_ids).sum::<u64>();
        // The bar counts what this run has to do, or its estimate of the time would be far too short.
        let (to_do, done_before) = (counts.queued, progress.position());
        progress.set_length(done_before + to_do + later);
        while counts.queued > 0 {
            if IS_INTERRUPTED.load(Relaxed) {
                return Ok(None);
            }
            counts = client.count_reviews(games)?;
            progress.set_position(done_before + to_do.saturating_sub(counts.queued));
        }
        sum.games += counts.games;
        sum.done += counts.done;
        sum.failed += counts.failed;
    }
    Ok(Some(sum))
}

fn number_of_ids(games: &Selection) -> u64 {
    let lists = games.query.iter().filter(|&&(name, _)| name == "ids");
    lists.flat_map(|(_, ids)| ids.split(',')).count() as u64
}

fn report(
    client: &Client,
    selections: &[Selection],
    counts: ReviewCounts,
    has_player: bool,
) -> Result<(), Error> {
    if let ([games], true) = (selections, has_player && counts.games > 0) {
        return say(client.insights(games)?.lines());
    }
    say(insights_text::review_counts(&counts).lines())?;
    match has_player {
        _ if counts.done == 0 => {}
        true => warn("For insights over so many games, run this again without the files."),
        false => warn(
            "Add --player NAME for that player's insights, or --mistakes to list every mistake.",
        ),
    }
    Ok(())
}

fn list_mistakes(client: &Client, selections: &[Selection]) -> Result<(), Error> {
    let mut count = 0;
    for games in selections {
        let mut cursor = None;
        loop {
            let mut page = client.mistakes(games, cursor.as_deref())?;
            cursor = page.next_cursor.take();
            count += page.mistakes.len() as u64;
            if !page.mistakes.is_empty() {
                say(insights_text::mistakes(&page).lines())?;
            }
            if cursor.is_none() {
                break;
            }
        }
    }
    warn(&format!("Listed {}.", counted(count, "mistake")));
    Ok(())
}

fn warn(text: &str) {
    drop(writeln!(io::stderr(), "{text}"));
}
