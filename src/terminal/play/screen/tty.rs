//! Takes over the terminal, and gives it back however the program ends.

use std::io::{self, stdout};
use std::mem::ManuallyDrop;
use std::process::ExitCode;
use std::time::Duration;
use std::{panic, thread};

use ratatui::Terminal;
use ratatui::backend::CrosstermBackend;
use ratatui::crossterm::event::{self, Event};
use ratatui::crossterm::{cursor, execute, terminal};

use super::Screen;
use crate::terminal::Error;
use crate::terminal::play::event::Input;
use crate::terminal::play::session::{Inbox, Session};
use crate::terminal::play::{say, words};

/// Clocks show tenths of a second.
const CLOCK_TICK: Duration = Duration::from_millis(100);
/// What a shell reports for a program that a signal ended is this plus the signal's number.
#[cfg(unix)]
const SIGNALLED: u8 = 128;

pub fn run(session: &mut Session) -> Result<ExitCode, Error> {
    #[cfg(unix)]
    pass_on_signals(session.inbox())?;
    let taken = TerminalGuard::begin()?;
    pass_on_keys(session.inbox());
    let code = show(session);
    drop(taken);
    // What was on the screen is gone, and these are worth keeping.
    let result = session.table.view().outcome.as_ref().map(words::result);
    drop(say(words::invitation(&session.table, &session.flags)
        .into_iter()
        .chain(result)));
    code.map(ExitCode::from)
}

fn show(session: &mut Session) -> Result<u8, Error> {
    let in_colour = std::env::var_os("NO_COLOR").is_none_or(|value| value.is_empty());
    // Its own drop panics if the terminal has hung up.
    let mut terminal = ManuallyDrop::new(Terminal::new(CrosstermBackend::new(stdout()))?);
    let mut screen = Screen::new(session, in_colour);
    loop {
        if let Some(code) = screen.exit_code() {
            return Ok(code);
        }
        terminal.draw(|frame| screen.draw(frame))?;
        let is_ticking = (screen.session.table.ms_to_deadline(screen.session.now())).is_some();
        screen.wait(if is_ticking {
            CLOCK_TICK
        } else {
            Duration::MAX
        })?;
    }
}

struct TerminalGuard;

impl TerminalGuard {
    fn begin() -> io::Result<TerminalGuard> {
        let report = panic::take_hook();
        // The report has to land on the usual screen. A panic on another thread would leave this
        // one drawing there, so it ends the program too; every move made is already stored.
        panic::set_hook(Box::new(move |panic| {
            restore();
            report(panic);
            std::process::exit(101);
        }));
        let taken = TerminalGuard;
        terminal::enable_raw_mode()?;
        execute!(stdout(), terminal::EnterAlternateScreen)?;
        // An old Windows console cannot mark what is pasted.
        drop(execute!(stdout(), event::EnableBracketedPaste));
        Ok(taken)
    }
}

impl Drop for TerminalGuard {
    fn drop(&mut self) {
        restore();
    }
}

fn restore() {
    drop(execute!(stdout(), event::DisableBracketedPaste));
    drop(terminal::disable_raw_mode());
    drop(execute!(
        stdout(),
        terminal::LeaveAlternateScreen,
        cursor::Show
    ));
}

fn pass_on_keys(inbox: Inbox) {
    thread::spawn(move || {
        while let Ok(event) = event::read() {
            let input = match event {
                Event::Key(key) if !key.is_release() => Input::Key(key),
                Event::Paste(text) => Input::Pasted(text),
                _ => Input::Resized,
            };
            if !inbox.put(input) {
                return;
            }
        }
        inbox.put(Input::Ended(1));
    });
}

#[cfg(unix)]
fn pass_on_signals(inbox: Inbox) -> io::Result<()> {
    use tokio::signal::unix::{SignalKind, signal};
    let runtime = tokio::runtime::Builder::new_current_thread()
        .enable_io()
        .build()?;
    for kind in [
        SignalKind::hangup(),
        SignalKind::interrupt(),
        SignalKind::quit(),
        SignalKind::terminate(),
    ] {
        let _inside = runtime.enter();
        let (mut signals, inbox) = (signal(kind)?, inbox.clone());
        runtime.spawn(async move {
            signals.recv().await;
            inbox.put(Input::Ended(SIGNALLED + kind.as_raw_value() as u8));
        });
    }
    thread::spawn(move || runtime.block_on(std::future::pending::<()>()));
    Ok(())
}
