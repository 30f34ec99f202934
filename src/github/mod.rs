//! The events at GitHub that can start a routine, and conditions on them, whatever runs it.

mod event;
mod filter;

pub(crate) use self::event::{Event, Kind};
pub(crate) use self::filter::{Condition, Field, Filter, Operator};
