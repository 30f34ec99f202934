//! The grammar of a schedule in English.
//!
//! Clauses come in any order, and the first rule that matches reads each. This shows one spelling
//! of each word. The functions that are named after the rules have the others.
//!
//! ```ebnf
//! schedule   = [ "run" ] phrase { ( "and" | "," ) phrase } ;
//! phrase     = clause { [ "," | ":" ] clause } ;
//! clause     = nth | interval | alternate_weeks | frequency | delay | named_day | exception
//!            | inclusion | minute | working_hours | weekdays | dates | bounds | times
//!            | daily_times | day_part | year | zone ;
//!
//! interval   = "hourly" | "daily" | "biweekly" | ... | "of the" unit
//!            | "every" [ number | ordinal | "other" ] unit ;
//! alternate_weeks = "every" ( "other" | number ) weekday_set ;
//! frequency  = ( "once" | "twice" | number "times" ) [ "a" unit ] ;
//!
//! weekdays   = [ "on" ] [ "every" ] weekday_set ;
//! weekday_set = list( "weekdays" | "weekends" | range( weekday ) ) ;
//! dates      = "in" month_set | [ "on" ] ( iso_date | [ "every" ] date_list ) ;
//! date_list  = list( month_set [ day_set ] | day_set [ [ "of" ] month_set ] ) ;
//! month_set  = list( range( month ) ) ;
//! day_set    = [ "the" | "day" ] list( range( ordinal | number ) ) ;
//! nth        = [ "on" ] ( places [ interval ] | "end of the" ( "month" | "quarter" ) ) ;
//! places     = list( list( ordinal [ "to last" ] | "last" ) ( weekday | [ "business" ] "day" ) ) ;
//! year       = [ "in" ] number ;
//! delay      = "in" duration | duration "from now" ;
//! duration   = number unit { [ "and" ] number unit } ;
//! named_day  = "today" | "tonight" | "tomorrow" | ( "this" | "next" ) ( weekday | unit ) ;
//! exception  = "except" ( places | weekday_set | date_list ) ;
//! inclusion  = "including" weekday_set ;
//!
//! times      = [ "at" ] ( list( range( time ) ) | list( time ) ) | "starting at" time ;
//! daily_times = "every" list( time ) ;
//! time       = [ offset ] ( digits [ "am" | "pm" ] | "noon" | "midnight" ) [ "in the" part ] ;
//! minute     = [ "at" ] ( ":" digits | "minute" number | offset [ "the hour" ] ) ;
//! offset     = ( "half" | "quarter" | number [ "minutes" ] ) ( "past" | "to" ) ;
//! day_part   = [ "every" | "in the" ] part [ "and" part ] ;
//! part       = "morning" | "afternoon" | "evening" | "night" ;
//! working_hours = [ "during" ] "business hours" ;
//!
//! bounds     = "starting" day [ "to" day ] | "until" [ "the end of" ] day | "for" duration ;
//! day        = "now" | "the" unit | delay | named_day | [ weekday ] [ one_date ] [ year ] ;
//! zone       = [ "in" ] ( iana_name | "UTC" [ utc_offset ] | abbreviation | place ) [ "time" ] ;
//!
//! list(x)    = x { ( "," | "and" | "/" ) x } ;
//! range(x)   = x [ "to" x ] | "from" x "to" x | "between" x "and" x ;
//! ```

mod dates;
mod draft;
mod intervals;
mod limits;
mod times;
mod token;
mod words;
mod zones;

use self::draft::Draft;
use self::words::Words;
use super::syntax::{Phrase, ZoneName};
use crate::schedule::{MONTHS, Refusal, WEEKDAYS};
use crate::suggest;
use crate::text::cited;

/// The rules for a clause other than a zone. Each writes what it reads into an empty phrase.
const RULES: [fn(&mut Words, &mut Phrase) -> Option<()>; 17] = [
    intervals::nth,
    intervals::interval,
    intervals::alternate_weeks,
    intervals::frequency,
    intervals::delay,
    limits::named_day,
    limits::exception,
    limits::inclusion,
    times::minute,
    times::working_hours,
    dates::weekdays,
    dates::dates,
    limits::bounds,
    times::times,
    times::daily_times,
    times::day_part,
    dates::year,
];

/// The phrases of a text that is nothing but a schedule, and each of its mentions of a zone.
pub(super) fn parse(
    typed: &str,
    wants_hint: bool,
) -> Result<(Vec<Phrase>, Vec<ZoneName>), Refusal> {
    let (mut words, mut drafts) = (Words::new(typed), Vec::<Draft>::new());
    words.skip("run|runs|repeat|repeats");
    while !words.is_at_end() || drafts.is_empty() {
        let (understood, follows_and) = (words.since(0), words.skip("and"));
        words.clause_start = words.position;
        let phrase = RULES.into_iter().find_map(|rule| {
            let mut phrase = Phrase::default();
            words.attempt(|words| rule(words, &mut phrase)).map(|()| phrase)
        });
        let is_read = phrase.is_some() || words.attempt(zones::zone).is_some();
        if let Some(refusal) = words.refusal.take() {
            return Err(refusal);
        } else if !is_read && !wants_hint {
            return Err(Refusal::invalid("the text is not a schedule", ""));
        } else if !is_read {
            return Err(leftover(&words, understood));
        }
        match (drafts.last_mut(), phrase.map(|phrase| Draft::new(phrase, &words, follows_and))) {
            (Some(draft), Some(clause)) if !draft.ends_before(&clause) => draft.add(clause)?,
            (_, clause) => drafts.extend(clause),
        }
        while words.skip(",|:") {}
    }
    Ok((draft::completed(drafts)?, words.zones))
}

/// The refusal of words that no rule reads.
fn leftover(words: &Words, understood: &str) -> Refusal {
    const FORMS: &str = "give the schedule alone, as in `every weekday at 9am`, `every 2 hours from \
        9am to 5pm`, `first Monday of the month`, `tomorrow at 3pm` or `7 9 * * 1-5`; only English \
        and cron are read";
    let understood = understood.trim_end_matches([',', ';', ':', '(', ' ']);
    let understood = (!understood.is_empty()).then(|| format!("understood {}", cited(understood)));
    let advice = advice(words, &words.unread().unwrap_or_default().to_lowercase());
    let hints = Vec::from_iter(understood.into_iter().chain(advice).chain([FORMS.to_owned()]));
    let message = match words.unread() {
        Some(word) => format!("cannot read the schedule at {}", cited(word)),
        None => "the schedule ends too soon".to_owned(),
    };
    Refusal::invalid(message, hints.join("; "))
}

/// What to write in place of `word`, where the examples of every hint would not help.
fn advice(words: &Words, word: &str) -> Option<String> {
    const COMMON: &str = "every day daily hour hours hourly minutes week weekly weekday weekdays \
        weekend month monthly quarterly yearly today tomorrow noon midnight morning except";
    let names_zone = (1..=3).any(|ahead| matches!(words.peek(ahead), "time" | "timezone"));
    let is_numeric_date = word.starts_with(|c: char| c.is_ascii_digit())
        && (word.contains('/') || word.matches('.').count() == 2);
    let advice = match word {
        "holiday" | "holidays" => "cron knows no holidays, so have the task stop on them",
        "or" => "write `and` for both, or choose one",
        "now" => "give a time that is still to come, as in `in 5 minutes`",
        "weeknight" | "weeknights" => "name the days, as in `Sun-Thu` or `Mon-Fri`",
        _ if words.peek(1) == "times" => {
            "cron cannot count runs, so give the last day, as in `until March 31`"
        }
        "" => return None,
        _ if is_numeric_date => "countries order day and month differently, so write `March 5`",
        _ if words.is_next("this|next") => "name one day, as in `this Saturday` or `March 5`",
        _ if words.is_next("except between|except from") => {
            "give the first and last hour that it runs, as in `from 9am to 5pm`"
        }
        _ if words.is_next("starting|from|to|ending|for|after|before") => {
            "a start or end is written `from 9am to 5pm`, `starting March 1`, `until March 31` \
             or `for 2 weeks`"
        }
        _ if names_zone => "name a zone by its main city, as in `Berlin time`, or by its IANA name",
        _ => {
            let known = COMMON.split(' ').chain(WEEKDAYS).chain(MONTHS);
            let known = known.filter(|known| known.len().abs_diff(word.len()) < 3);
            let near = suggest::nearest(word, known).filter(|near| near.to_lowercase() != word)?;
            &format!("perhaps you mean `{near}`")
        }
    };
    Some(advice.to_owned())
}
