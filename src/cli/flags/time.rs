//! `--timezone` and `--now`.

use jiff::Timestamp;

use crate::error::Problem;
use crate::schedule::{Zone, parse_instant};

#[derive(clap::Args)]
pub(crate) struct TimeFlags {
    /// An IANA time zone, such as Europe/Berlin [default: this machine's]
    #[arg(long, value_name = "ZONE")]
    timezone: Option<String>,

    #[command(flatten)]
    now: NowFlag,
}

#[derive(clap::Args)]
pub(crate) struct NowFlag {
    /// The current time, such as 2027-01-13T12:00:00Z [default: this machine's]
    #[arg(long, value_name = "RFC3339")]
    now: Option<String>,
}

impl TimeFlags {
    pub(crate) fn timezone(&self) -> Result<Option<Zone>, Problem> {
        super::parse("--timezone", self.timezone.as_deref())
    }

    pub(crate) fn now(&self) -> Result<Option<Timestamp>, Problem> {
        self.now.instant()
    }
}

impl NowFlag {
    pub(crate) fn instant(&self) -> Result<Option<Timestamp>, Problem> {
        self.now.as_deref().map(parse_instant).transpose().map_err(|problem| problem.at("--now"))
    }
}
