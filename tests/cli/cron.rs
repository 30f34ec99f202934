//! `cron`, as users run it.
