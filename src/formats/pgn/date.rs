//! The many spellings of the `Date` tag.

use chrono::NaiveDate;

use super::repairs::Repairs;
use super::tags::known;
use crate::domain::excerpt;
use crate::domain::game::Tags;
use crate::formats::WarningCode;

/// How the months' names begin in Europe's larger languages.
const MONTHS: [&[&str]; 12] = [
    &["jan", "jän", "ene", "gen", "sty", "янв"],
    &["feb", "fév", "fev", "lut", "фев"],
    &["mar", "mär", "mrz", "mrt", "maa", "мар"],
    &["apr", "avr", "abr", "kwi", "апр"],
    &["may", "mai", "mag", "mei", "maj", "май", "мая"],
    &["jun", "juin", "giu", "cze", "июн"],
    &["jul", "juil", "lug", "июл"],
    &["aug", "aoû", "aou", "ago", "sie", "авг"],
    &["sep", "set", "wrz", "сен"],
    &["oct", "okt", "ott", "out", "paź", "окт"],
    &["nov", "ноя"],
    &["dec", "dez", "déc", "dic", "des", "gru", "дек"],
];

/// The day of play. Lichess's dumps and studies give it only as `UTCDate`.
pub fn played_on(tags: &Tags, repairs: &mut Repairs) -> Option<NaiveDate> {
    let day = |name| read(known(tags, name)?, repairs);
    ["Date", "UTCDate"].into_iter().find_map(day)
}

/// None without a year. A month or day that is unknown, impossible or ambiguous is the first.
pub fn read(text: &str, repairs: &mut Repairs) -> Option<NaiveDate> {
    let mut fields: Vec<&str> = text
        .split(|c: char| !c.is_ascii_digit() && c != '?')
        .filter(|field| !field.is_empty())
        .take(3)
        .collect();
    if let Some(packed) = fields.first().filter(|field| field.len() == 8) {
        fields = unpacked(packed).into();
    }
    let parts = year_month_day(text, &fields);
    let date = parts.and_then(|(year, month, day)| {
        let (month, day) = match (month, day) {
            // In 2019.25.03, only the day can be 25.
            (Some(13..=31), Some(1..=12)) => (day, month),
            (Some(13..), _) => (None, None),
            in_order => in_order,
        };
        let month = month.filter(|month| (1..=12).contains(month)).unwrap_or(1);
        let on = |day| NaiveDate::from_ymd_opt(year as i32, month, day).filter(|_| year > 0);
        day.and_then(on).or_else(|| on(1))
    });
    let is_exact = parts.is_some_and(|(year, month, day)| {
        let is_short =
            fields.len() < 3 && month.is_some() && day.is_none() || text.trim().len() == 4;
        is_short
            || NaiveDate::from_ymd_opt(year as i32, month.unwrap_or(0), day.unwrap_or(0)).is_some()
    });
    if !is_exact && !text.contains('?') {
        let taken = date.map_or("unknown".into(), |date| date.to_string());
        let detail = format!(
            "The date \"{}\" is unclear, and is taken as {taken}.",
            excerpt(text)
        );
        repairs.warn(WarningCode::DateDoubted, detail);
    }
    date
}

/// The fields of 20181012, or of 25102018, whose year comes last because no month is 19 or 20.
fn unpacked(digits: &str) -> [&str; 3] {
    if matches!(&digits[4..6], "19" | "20")
        && (&digits[6..] > "12" || !("1900".."2100").contains(&&digits[..4]))
    {
        [&digits[..2], &digits[2..4], &digits[4..]]
    } else {
        [&digits[..4], &digits[4..6], &digits[6..]]
    }
}

fn year_month_day(text: &str, fields: &[&str]) -> Option<(u32, Option<u32>, Option<u32>)> {
    let number = |field: &str| field.parse::<u32>().ok();
    let place = fields.iter().position(|field| field.len() == 4)?;
    let year = number(fields[place])?;
    let field = |index: usize| fields.get(index).copied().and_then(number);
    let has_word = fields.len() == 2 && text.contains(char::is_alphabetic);
    let (month, day) = match (place, named_month(text)) {
        (0, Some(month)) => (Some(month), field(1)),
        (_, Some(month)) => (Some(month), field(0)),
        // Beside a word that may be the month, the number may be the day.
        _ if has_word => (None, None),
        (0, None) => (field(1), field(2)),
        (1, None) => (field(0), None),
        // Dots are European, with the day first. Slashes and hyphens are used in both orders.
        _ => match (field(0), field(1)) {
            (month, day @ Some(13..)) => (month, day),
            (day @ Some(13..), month) => (month, day),
            (day, month) if text.contains('.') || day == month => (month, day),
            _ => (None, None),
        },
    };
    Some((year, month, day))
}

/// The last word that names one, since a weekday such as "mardi" may come before it.
fn named_month(text: &str) -> Option<u32> {
    let month_of = |word: &str| {
        let names_it = |names: &&[&str]| names.iter().any(|name| word.starts_with(name));
        Some(MONTHS.iter().position(names_it)? as u32 + 1)
    };
    let text = text.to_lowercase();
    text.rsplit(|c: char| !c.is_alphabetic()).find_map(month_of)
}
