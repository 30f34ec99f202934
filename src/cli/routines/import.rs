//! `schedule-prompt routines import`

use std::fs;

use anyhow::{Context as _, Result};

use super::flags::{BindingFlags, LiveFlag};
use super::inputs::{self, Account};
use crate::backend::claude::api::{TriggerId, TriggerList};
use crate::backend::claude::{self, Import, ImportStatus, Inputs, Lock};
use crate::error::Exit;
use crate::routine::Folder;
use crate::system::file::Slashed as _;
use crate::text;
use crate::ui::terminal::{self, DIM, GREEN, PLAIN, Report, YELLOW};
use crate::warning::{Code, Warning};

#[derive(clap::Args)]
#[command(after_help = "Examples:
  schedule-prompt routines import
  schedule-prompt routines import --only \"Morning triage\"
  schedule-prompt routines import ops/routines --live page-1.json --live page-2.json")]
pub(super) struct Args {
    /// Import only this routine. May be repeated. An id also reaches one that is not listed. A file
    /// that you wrote, and have not changed since it was applied, takes the edits made on the web
    #[arg(long, value_name = "NAME_OR_ID")]
    only: Vec<String>,

    /// Leave out one-offs that have fired
    #[arg(long)]
    skip_finished: bool,

    #[command(flatten)]
    live: LiveFlag,

    #[command(flatten)]
    flags: BindingFlags,
}

impl Args {
    pub(super) fn run(self) -> Result<Exit> {
        let account = Account::of(&self.flags.folder, &self.live.files)?;
        // A first import needs a folder to lock.
        let dir = &self.flags.folder.dir;
        fs::create_dir_all(dir).with_context(|| format!("cannot create {}", dir.slashed()))?;
        let _guard = Lock::hold(dir)?;
        let (mut folder, context) = inputs::folder(&self.flags.folder)?;
        let live = self.read_live(&account, &folder.lock)?;
        account.claim(&mut folder, &live, self.flags.take_over)?;
        let inputs = Inputs::new(folder, context, live);
        let Inputs { folder, context, live, .. } = &inputs;
        let named = self.only.iter().map(|typed| claude::find(typed, live, &folder.lock));
        let (named, is_whole) = (named.collect::<Result<Vec<_>, _>>()?, self.only.is_empty());
        let mut chosen = if is_whole { live.iter().collect() } else { named };
        chosen.retain(|trigger| !(self.skip_finished && trigger.is_finished(context.now)));
        let mut import = Import::new(&inputs, chosen, !is_whole)?;
        if is_whole && !live.is_complete {
            let message = "the list is partial; `--only ID` imports a routine that it leaves out";
            import.warnings.push(Warning::new(Code::PartialList, message));
        }
        self.flags.warnings.report(live.warnings.iter().chain(&import.warnings))?;
        import.write()?;
        let (mut rows, mut finished) = (Vec::new(), 0);
        let mut add = |style, status: &str, file, note: &str| {
            let path = folder.source.show(file);
            rows.push([(style, status.into()), (PLAIN, path), (DIM, note.into())]);
        };
        for (status, file, trigger) in &import.files {
            match status {
                ImportStatus::Unchanged => add(DIM, "unchanged", file.as_str(), trigger.name()),
                ImportStatus::Kept => add(YELLOW, "kept", file, trigger.name()),
                ImportStatus::Write(_) => {
                    add(GREEN, "wrote", file, trigger.name());
                    finished += usize::from(trigger.is_finished(context.now));
                }
            }
        }
        if import.defaults.is_some() {
            add(GREEN, "wrote", Folder::DEFAULTS_FILE, "what most of them share");
        }
        let bound = import.lock.ids().filter(|id| !live.lacks(id)).count();
        let (count, lock) = (text::counted(bound, "routine"), Lock::path(dir));
        let summary = format!("{count} bound to files in {}.", lock.slashed());
        Report::default().table(&rows).line(PLAIN, summary).print()?;
        if finished > 0 && is_whole {
            let files = text::counted(finished, "file");
            terminal::hint(&format!(
                "one-offs that have fired account for {files}; `--skip-finished` leaves those out"
            ));
        }
        Ok(Exit::Done)
    }

    /// Routines that are chosen by id need only the first page, which shows whose account it is, and
    /// the lock's routines of the same names, whose files they may take. A take-over needs all.
    fn read_live(&self, account: &Account, lock: &Lock) -> Result<TriggerList> {
        let ids = Vec::from_iter(self.only.iter().filter_map(|typed| TriggerId::typed(typed)));
        let is_by_id = !ids.is_empty() && ids.len() == self.only.len();
        if !is_by_id || self.flags.take_over || !self.live.files.is_empty() {
            return account.list(lock.ids().cloned().chain(ids));
        }
        let live = account.service.list(1, ids.clone())?;
        let names = ids.iter().filter_map(|id| Some(live.get(id)?.name()));
        let namesakes = Vec::from_iter(names.flat_map(|name| lock.ids_known_as(name)).cloned());
        account.service.fill_in(live, namesakes)
    }
}
