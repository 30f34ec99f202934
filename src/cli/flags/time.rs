//! `--timezone` and `--now`.

use crate::context::Stated;
use crate::error::Problem;
use crate::gather::Sources;
use crate::schedule::{Zone, parse_instant};

#[derive(clap::Args)]
pub(crate) struct TimeFlags {
    #[command(flatten)]
    zone: ZoneFlag,

    /// The current time, such as 2027-01-13T12:00:00Z [default: this machine's]
    #[arg(long, value_name = "RFC3339")]
    now: Option<String>,
}

#[derive(clap::Args)]
pub(crate) struct ZoneFlag {
    /// An IANA time zone, such as Europe/Berlin [default: this machine's]
    #[arg(long, value_name = "ZONE")]
    timezone: Option<String>,
}

impl TimeFlags {
    pub(crate) fn sources(&self) -> Result<Sources, Problem> {
        let now = self.now.as_deref().map(parse_instant).transpose();
        let now = now.map_err(|problem| problem.about("--now"))?;
        Ok(Sources { flags: Stated { now, ..self.zone.sources()?.flags }, file: None })
    }
}

impl ZoneFlag {
    pub(crate) fn sources(&self) -> Result<Sources, Problem> {
        let timezone = self.timezone.as_deref().map(str::parse::<Zone>).transpose();
        let timezone = timezone.map_err(|problem| problem.about("--timezone"))?;
        Ok(Sources { flags: Stated { timezone, ..Stated::default() }, file: None })
    }
}
