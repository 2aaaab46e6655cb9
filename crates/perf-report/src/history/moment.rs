//! Dates and times as people spell them, as far as is needed to put them in order.

use itertools::Itertools;
use jiff::civil;

const MONTHS: [&str; 12] = [
    "january",
    "february",
    "march",
    "april",
    "may",
    "june",
    "july",
    "august",
    "september",
    "october",
    "november",
    "december",
];
const DAY_S: f64 = 86_400.0;
/// The day of 1970-01-01 in a spreadsheet.
const EPOCH_SERIAL: f64 = 25_569.0;

/// The seconds since 1970 if the day comes before the month, and if it comes after. They differ
/// only for a date such as `01/02/2026`, and a reading that gives no date is NaN.
pub(super) type Moment = [f64; 2];

pub(super) fn moment(text: &str) -> Option<Moment> {
    let text = text.trim().to_lowercase();
    if let Some(seconds) = of_number(&text) {
        return Some([seconds; 2]);
    }
    let (date, clock_s) = match text.find(':') {
        Some(colon) => split_clock(&text, colon)?,
        None => (text, 0.0),
    };
    let moment = days(&date)?.map(|day| day.map_or(f64::NAN, |day| day * DAY_S + clock_s));
    moment.iter().any(|it| it.is_finite()).then_some(moment)
}

/// `20260314`, a spreadsheet's count of days, or seconds or milliseconds since 1970.
fn of_number(text: &str) -> Option<f64> {
    let number = text.parse().ok().filter(|it: &f64| it.is_finite())?;
    let whole = number as i64;
    Some(match day(whole / 10_000, whole / 100 % 100, whole % 100) {
        Some(day) if text.len() == 8 => day * DAY_S,
        _ if number < 1e6 => (number - EPOCH_SERIAL) * DAY_S,
        _ if number < 1e11 => number,
        _ => number / 1e3,
    })
}

/// `text` without the time of day round its first `colon`, and the seconds of that time in UTC.
fn split_clock(text: &str, colon: usize) -> Option<(String, f64)> {
    let before = text[..colon].trim_end_matches(|c: char| c.is_ascii_digit());
    let rest = &text[before.len()..];
    let is_past = |c: char| !c.is_ascii_digit() && !matches!(c, ':' | '.');
    let (clock, after) = rest.split_at(rest.find(is_past).unwrap_or(rest.len()));
    let mut parts = clock.split(':').map(|it| it.parse::<f64>().ok());
    let (mut hour, minute) = (parts.next()??, parts.next()??);
    let second = parts.next().unwrap_or(Some(0.0))?;
    if hour > 24.0 || minute > 59.0 || second > 61.0 {
        return None;
    }
    let (mut date, mut offset_s) = (before.to_owned(), 0.0);
    for word in after.split_whitespace() {
        let word = word.trim_start_matches("utc").trim_start_matches("gmt");
        match word {
            "am" | "a.m." => hour %= 12.0,
            "pm" | "p.m." => hour = hour % 12.0 + 12.0,
            _ if word.starts_with(['+', '-']) => {
                let offset: i32 = word.replace(':', "").parse().ok()?;
                let offset = if word.len() <= 3 {
                    offset * 100
                } else {
                    offset
                };
                offset_s = (f64::from(offset / 100) * 60.0 + f64::from(offset % 100)) * 60.0;
            }
            // git and `date` put the year after the time.
            _ => date.extend([" ", word]),
        }
    }
    Some((date, (hour * 60.0 + minute) * 60.0 + second - offset_s))
}

/// The days since 1970, in both readings.
fn days(text: &str) -> Option<[Option<f64>; 2]> {
    let is_month = |word: &str, month: &str| word.len() >= 3 && month.starts_with(word);
    let mut words = text.split(|c: char| !c.is_alphabetic());
    let month = words.find_map(|word| MONTHS.iter().position(|it| is_month(word, it)));
    let digits = text.split(|c: char| !c.is_ascii_digit());
    let digits = digits.filter(|it| !it.is_empty()).take(4).collect_vec();
    let numbers: Vec<i64> = digits
        .iter()
        .map(|it| it.parse().ok())
        .collect::<Option<_>>()?;
    let is_year_first = digits.first()?.len() == 4;
    let in_full = |year: i64| match year {
        0..70 => year + 2000,
        70..100 => year + 1900,
        _ => year,
    };
    Some(match (month.map(|it| it as i64 + 1), &numbers[..]) {
        (Some(month), &[year, date]) if is_year_first => [day(year, month, date); 2],
        (Some(month), &[date, year]) => [day(in_full(year), month, date); 2],
        (None, &[year, month]) if is_year_first => [day(year, month, 1); 2],
        (None, &[year, month, date]) if is_year_first => [day(year, month, date); 2],
        (None, &[first, second, year]) => {
            let day_first = day(in_full(year), second, first);
            // Those who write points put the day first.
            let is_settled = text.contains('.') && day_first.is_some();
            [
                day_first,
                day(in_full(year), first, second).filter(|_| !is_settled),
            ]
        }
        _ => return None,
    })
}

fn day(year: i64, month: i64, day: i64) -> Option<f64> {
    let date = civil::Date::new(
        year.try_into().ok()?,
        month.try_into().ok()?,
        day.try_into().ok()?,
    );
    Some(date.ok()?.duration_since(civil::date(1970, 1, 1)).as_secs() as f64 / DAY_S)
}
