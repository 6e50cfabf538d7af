//! The many spellings of the `Date` tag.

use chrono::NaiveDate;

const MONTHS: [&str; 12] = [
    "jan", "feb", "mar", "apr", "may", "jun", "jul", "aug", "sep", "oct", "nov", "dec",
];

/// None without a year. A month or day that is unknown, impossible or ambiguous is the first.
pub fn read(text: &str) -> Option<NaiveDate> {
    let (year, month, day) = year_month_day(text)?;
    let month = month.filter(|month| (1..=12).contains(month)).unwrap_or(1);
    let on = |day| NaiveDate::from_ymd_opt(year as i32, month, day).filter(|_| year > 0);
    day.and_then(on).or_else(|| on(1))
}

fn year_month_day(text: &str) -> Option<(u32, Option<u32>, Option<u32>)> {
    let fields: Vec<&str> = text
        .split(|c: char| !c.is_ascii_digit() && c != '?')
        .filter(|field| !field.is_empty())
        .take(3)
        .collect();
    let number = |field: &str| field.parse::<u32>().ok();
    if let Some(packed) = fields.first().filter(|field| field.len() == 8) {
        let (year, month, day) = (&packed[..4], &packed[4..6], &packed[6..]);
        return Some((number(year)?, number(month), number(day)));
    }
    let place = fields.iter().position(|field| field.len() == 4)?;
    let year = number(fields[place])?;
    let field = |index: usize| fields.get(index).copied().and_then(number);
    let (month, day) = match (place, named_month(text)) {
        (0, Some(month)) => (Some(month), field(1)),
        (_, Some(month)) => (Some(month), field(0)),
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

fn named_month(text: &str) -> Option<u32> {
    text.split(|c: char| !c.is_alphabetic()).find_map(|word| {
        let start = word.get(..3)?;
        let mut months = MONTHS.iter().zip(1..);
        months.find_map(|(name, month)| name.eq_ignore_ascii_case(start).then_some(month))
    })
}
