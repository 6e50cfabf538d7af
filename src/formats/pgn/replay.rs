//! Replays the main line, in English or in the one other language in which it is legal.

use super::invalid;
use super::lexer::{Lexer, Token};
use super::move_shape::looks_like_move;
use super::movetext::Movetext;
use crate::domain::game::{Line, RefusedPly};
use crate::domain::rules::MoveText;
use crate::domain::rules::Position;
use crate::domain::rules::chess::letters::{self, LANGUAGES, Language};
use crate::formats::{Cause, WarningCode};

type Replayed = (Line, Vec<MoveText>);

/// Fills in the moves' texts and gives where they lead, or else the ply at fault.
pub fn replay(start: &Position, movetext: &mut Movetext) -> Result<Line, (usize, Cause)> {
    let words = || movetext.written.iter().map(|written| written.word);
    let english = Line::recorded(start.clone(), words());
    // P is a pawn in English, and a knight in Dutch.
    let may_be_foreign = match english {
        Ok(_) => words().any(|word| word.starts_with('P')),
        Err(_) => words().any(letters::has_foreign_letter),
    };
    let mut readings = vec![(None, english)];
    for language in LANGUAGES.iter().filter(|_| may_be_foreign) {
        if let Some(moves) = words()
            .map(|word| language.translate(word))
            .collect::<Option<Vec<_>>>()
        {
            let replayed = Line::recorded(start.clone(), moves.iter().map(String::as_str));
            readings.push((Some(language), replayed));
        }
    }
    let (language, (end, texts)) = choose(readings)?;
    for (mv, text) in movetext.moves.iter_mut().zip(texts) {
        mv.text = text;
    }
    if let Some(language) = language {
        let notes = movetext.moves.iter_mut().flat_map(|mv| &mut mv.note);
        for variation in notes.flat_map(|note| &mut note.variations) {
            *variation = in_english(variation, language);
        }
        let detail = format!("The piece letters are read as {}.", language.name);
        movetext.repairs.warn(WarningCode::PieceLetters, detail);
    }
    Ok(end)
}

/// The one game that the legal readings agree on. Without any, the fault of the one that got furthest.
fn choose(
    readings: Vec<(Option<&Language>, Result<Replayed, RefusedPly>)>,
) -> Result<(Option<&Language>, Replayed), (usize, Cause)> {
    let (mut chosen, mut fault) = (
        None::<(_, Replayed)>,
        (0, invalid("The moves cannot be read.")),
    );
    for (language, reading) in readings {
        match (reading, &chosen) {
            (Ok(replayed), None) => chosen = Some((language, replayed)),
            (Ok((_, moves)), Some((rival, (_, rivals)))) => {
                if let Some(index) = moves
                    .iter()
                    .zip(rivals)
                    .position(|(one, other)| one != other)
                {
                    let [one, other] = [*rival, language]
                        .map(|found: Option<&Language>| found.map_or("English", |it| it.name));
                    let why =
                        format!("The piece letters make one game in {one} and another in {other}.");
                    return Err((index + 1, invalid(why)));
                }
            }
            (Err(refused), _) if refused.ply as usize > fault.0 => {
                fault = (refused.ply as usize, refused.error.into())
            }
            (Err(_), _) => {}
        }
    }
    chosen.ok_or(fault)
}

fn in_english(variation: &str, language: &Language) -> String {
    let (mut text, mut copied) = (String::new(), 0);
    for next in Lexer::new(variation) {
        if let Token::Word(word) = next.token
            && looks_like_move(word)
            && let Some(english) = language.translate(word)
        {
            text.extend([&variation[copied..next.start], &english]);
            copied = next.end;
        }
    }
    text + &variation[copied..]
}
