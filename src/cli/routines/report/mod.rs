//! A plan as a person reads it, as a pull-request comment, and as JSON.

mod json;
mod markdown;
mod sections;
mod text;

pub(super) use self::json::{json, warn_of_secrets};
pub(super) use self::sections::Review;
pub(super) use self::text::settings;
