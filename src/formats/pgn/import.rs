//! Turns one game's text into a record that can be stored.

use super::lexer::{Lexer, Token};
use super::movetext::Movetext;
use super::numbers::Numbers;
use super::repairs::Repairs;
use super::replay::replay;
use super::tags::{self, TagSection, known};
use super::{MAX_GAME_BYTES, RawGame, date, ending, invalid, start, too_large};
use crate::domain::excerpt;
use crate::domain::game::{Ending, Header, Line, Moment, Occupant, Seat, Setup, Tags};
use crate::domain::rules::{PerSide, Position};
use crate::formats::{Cause, Record, Rejection, SourceLocation, WarningCode};

/// What is wrong, and where in the game's text.
struct Fault {
    cause: Cause,
    offset: usize,
    /// The ply at or after which it goes wrong, and that move's number.
    at: Option<(u32, u32)>,
}

impl Fault {
    fn new(cause: impl Into<Cause>, offset: usize) -> Fault {
        let (cause, at) = (cause.into(), None);
        Fault { cause, offset, at }
    }

    fn at_ply(cause: Cause, offset: usize, ply: usize, movetext: &Movetext) -> Fault {
        let number = |before| u32::try_from(movetext.numbers.after(before, 1)).unwrap_or(0);
        let at = ply
            .checked_sub(1)
            .map(|before| (ply as u32, number(before)));
        Fault { cause, offset, at }
    }
}

impl RawGame {
    /// Reads the game and replays its main line.
    pub fn record(&self, now: Moment, unlisted: bool) -> Result<Record, Rejection> {
        let (text, mut repairs) = (self.text(), Repairs::default());
        if let Some(guess) = self.encoding_guess() {
            let detail = format_args!(
                "{guess} If that is wrong, undo the import and name the file's encoding, as in encoding=iso-8859-2."
            );
            repairs.warn(WarningCode::EncodingGuessed, detail);
        }
        if !text.is_ascii() && text.contains(char::REPLACEMENT_CHARACTER) {
            repairs.warn(
                WarningCode::CharactersLost,
                "The text has characters that could not be decoded.",
            );
        }
        read(self, repairs, now, unlisted).map_err(|fault| self.rejection(fault))
    }

    /// If its encoding is a guess, a sentence that names it and shows what it makes of a name.
    pub fn encoding_guess(&self) -> Option<String> {
        let (text, encoding) = (self.text(), self.guessed_encoding?.name());
        let names = ["White", "Black"].into_iter();
        let names = names.filter_map(|side| Some(tags::find(text, side)?.0));
        let words = text.split([' ', '\n', '\r', '"', '{', '}']);
        let sample = excerpt(names.chain(words).find(|sample| !sample.is_ascii())?);
        Some(format!(
            "The text is read as {encoding}, which gives \"{sample}\"."
        ))
    }

    /// Whether it begins with a tag, as a game does and prose does not.
    pub fn has_tags(&self) -> bool {
        let mut tokens = Lexer::new(self.text()).map(|next| next.token);
        let first = tokens.find(|token| !matches!(token, Token::Comment(_)));
        matches!(first, Some(Token::Tag { .. }))
    }

    fn rejection(&self, Fault { cause, offset, at }: Fault) -> Rejection {
        let name = |side| tags::meant(tags::find(self.text(), side)?.0).map(excerpt);
        let line = self.text()[offset..].lines().next().unwrap_or_default();
        let is_html = ["<br", "<BR", "</", "&quot;", "&nbsp"]
            .iter()
            .any(|mark| line.contains(mark));
        Rejection {
            line: self.line,
            ply: at.map(|(ply, _)| ply),
            location: Box::new(SourceLocation {
                names: ["White", "Black"].map(name),
                move_number: at.map(|(_, number)| number),
                line: self.line_at(offset),
            }),
            cause: match cause {
                Cause::InvalidPgn(_) | Cause::Move(_) if is_html => {
                    invalid("The game has HTML markup in it. Save it as plain text.")
                }
                Cause::InvalidPgn(_) | Cause::Move(_) if line.matches('\0').nth(1).is_some() => {
                    invalid(
                        "The text has zero bytes in it. If it is UTF-16 with no byte-order mark, name its encoding, such as utf-16le.",
                    )
                }
                cause => cause,
            },
        }
    }
}

fn read(game: &RawGame, repairs: Repairs, now: Moment, unlisted: bool) -> Result<Record, Fault> {
    let text = game.text();
    if text.len() > MAX_GAME_BYTES {
        let why = format!("One game's text may take {MAX_GAME_BYTES} bytes, and no more.");
        return Err(Fault::new(too_large(why), 0));
    }
    let (line, is_whole) = (game.line, game.is_whole);
    let (mut lexer, mut head) = (Lexer::new(text), Movetext::default());
    head.repairs = repairs;
    let TagSection {
        tags,
        id,
        is_unlisted,
    } = tags::read(&mut lexer, &mut head).map_err(|cause| Fault::new(cause, head.offset))?;
    let at_tag = |cause: Cause, name| {
        Fault::new(
            cause,
            tags::find(text, name).map_or(0, |(_, offset)| offset),
        )
    };
    let seat = |side| {
        let name = tags::player(&tags, side).map_err(|why| at_tag(why.into(), side))?;
        Ok(Seat::new(name, Occupant::Recorded))
    };
    let (start, rival) = start::read(
        known(&tags, "Variant"),
        known(&tags, "FEN"),
        &mut head.repairs,
    )
    .map_err(|cause| match cause {
        Cause::UnsupportedVariant(_) => at_tag(cause, "Variant"),
        _ => at_tag(cause, "FEN"),
    })?;
    let seats = PerSide([seat("White")?, seat("Black")?]);

    let from = |start: Position| {
        main_line(&lexer, &head, &tags, &start, is_whole)
            .map(|(movetext, end)| (start, movetext, end))
    };
    let (start, mut movetext, end) = from(start).or_else(|fault| {
        let (start, mut movetext, end) = rival.and_then(|rival| from(rival).ok()).ok_or(fault)?;
        movetext
            .repairs
            .warnings
            .retain(|warning| warning.code != WarningCode::PositionRepaired);
        Ok((start, movetext, end))
    })?;
    if matches!(&start, Position::Chess(start) if start.is_chess960())
        && known(&tags, "Variant").is_none()
    {
        movetext.repairs.warn(
            WarningCode::VariantAssumed,
            "With no Variant tag, the castling rights are taken to mean Chess960.",
        );
    }
    let outcome = ending::read(&tags, &mut movetext, &end.position, is_whole).map_err(|cause| {
        Fault::at_ply(cause, movetext.offset, movetext.written.len(), &movetext)
    })?;

    let header = Header {
        unlisted: unlisted || is_unlisted,
        comment: Some(movetext.comment).filter(|comment| !comment.is_empty()),
        played_on: date::played_on(&tags, &mut movetext.repairs),
        tags,
        ..Header::new(start, now)
    };
    let ending = Ending {
        outcome,
        at: now,
        remaining_ms: None,
    };
    let setup = Setup {
        later_notes: Default::default(),
        header,
        seats,
        opening: movetext.moves,
        ending: Some(ending),
    };
    Ok(Record {
        id,
        line,
        setup,
        end,
        warnings: movetext.repairs.warnings,
    })
}

/// A lone `N` or `D` before a square may be a symbol or that move's piece, so both are tried.
fn main_line<'a>(
    lexer: &Lexer<'a>,
    head: &Movetext<'a>,
    tags: &Tags,
    start: &Position,
    is_whole: bool,
) -> Result<(Movetext<'a>, Line), Fault> {
    let attempt = |joins_symbols| {
        let mut movetext = head.clone();
        (movetext.joins_symbols, movetext.numbers) =
            (joins_symbols, Numbers::new(start.side_to_move()));
        let end = play(lexer.clone(), &mut movetext, tags, start, is_whole);
        (movetext, end)
    };
    let (mut apart, end) = attempt(false);
    let Some((index, letter)) = apart.doubtful_symbol else {
        return Ok((apart, end?));
    };
    let (joined, joined_end) = attempt(true);
    match (end, joined_end) {
        (_, joined_end) if apart.has_spaced_moves => Ok((joined, joined_end?)),
        (Err(_), Ok(end)) => Ok((joined, end)),
        (Ok(end), Ok(_)) => {
            let written = apart.written[index];
            let detail = format!(
                "The letter {letter} before {} may be a symbol, or its piece with a space after it.",
                excerpt(written.word)
            );
            if !apart
                .written
                .iter()
                .any(|other| other.word.starts_with(letter))
            {
                return Err(Fault::at_ply(
                    invalid(detail),
                    written.offset,
                    index + 1,
                    &apart,
                ));
            }
            apart.repairs.warn(
                WarningCode::PieceLetters,
                detail + " It is taken as a symbol.",
            );
            Ok((apart, end))
        }
        (end, Err(_)) => Ok((apart, end?)),
    }
}

fn play<'a>(
    lexer: Lexer<'a>,
    movetext: &mut Movetext<'a>,
    tags: &Tags,
    start: &Position,
    is_whole: bool,
) -> Result<Line, Fault> {
    let at_the_end = |cause, movetext: &Movetext| {
        Fault::at_ply(cause, movetext.offset, movetext.written.len(), movetext)
    };
    if let Err(cause) = movetext.read(lexer, known(tags, "Result")) {
        return Err(at_the_end(cause, movetext));
    }
    // The later moves of a game can happen to be legal from the usual start too.
    if let Some(number @ 2..) = movetext
        .numbers
        .first()
        .filter(|_| known(tags, "FEN").is_none())
    {
        let why =
            format!("The moves begin at number {number}, but no FEN tag gives the position there.");
        let first = movetext
            .written
            .first()
            .map_or(movetext.offset, |first| first.offset);
        return Err(Fault::new(invalid(why), first));
    }
    if let Some((expected, found)) = movetext.numbers.misfit {
        let detail =
            format!("The number {found} stands where {expected} is due, so moves may be missing.");
        movetext.repairs.warn(WarningCode::MoveNumbers, detail);
    }
    replay(start, movetext).map_err(|(ply, cause)| {
        let is_last = ply == movetext.written.len() && movetext.marker.is_none();
        if is_last && !is_whole && tags.iter().next().is_some() {
            at_the_end(ending::truncated(), movetext)
        } else {
            Fault::at_ply(cause, movetext.written[ply - 1].offset, ply, movetext)
        }
    })
}
