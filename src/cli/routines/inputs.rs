//! Reading what the `routines` commands work on: the folder, the facts and the live routines.

use std::cell::{Cell, RefCell};
use std::path::{Path, PathBuf};
use std::time::Duration;

use anyhow::{Result, bail};

use super::flags::{BindingFlags, FolderFlags};
use crate::backend::claude::api::{Call, Service, Trigger, TriggerId, TriggerList};
use crate::backend::claude::{self, BoundFolder, Inputs, Lock};
use crate::claude::{Claude, Relay};
use crate::cli::{facts, flags};
use crate::context::Context;
use crate::error::{Exit, Problem};
use crate::routine::Folder;
use crate::system::deadline::Deadline;
use crate::system::file::{self, MIB};
use crate::ui::progress;

const LOGIN_TIMEOUT: Duration = Duration::from_secs(60);

pub(super) fn folder(flags: &FolderFlags) -> Result<(BoundFolder, Context)> {
    let (gatherer, mut warnings) = (flags.facts.gatherer(None)?, Vec::new());
    let context = facts::gather(&gatherer, |found| warnings.push(found.clone()))?.into_context()?;
    let mut folder = BoundFolder::read(&flags.dir, &context)?;
    folder.source.check_variables(&context.vars)?;
    folder.warnings.extend(warnings);
    Ok((folder, context))
}

/// Reads no live routine, and no account unless a flag names a route.
pub(super) fn offline(flags: &mut FolderFlags) -> Result<Inputs> {
    flags.facts.account.needs_a_flag = true;
    let (folder, context) = folder(flags)?;
    Ok(Inputs::new(folder, context, TriggerList::default()))
}

/// The live routines, from the `--live` files if there are any, or else from the user's Claude Code.
pub(super) struct Account<'a> {
    claude: Claude,
    saved: &'a [PathBuf],
    /// A command makes all its calls through this one service, so that they share model requests.
    pub(super) service: Service<'static>,
}

impl<'a> Account<'a> {
    pub(super) fn of(flags: &FolderFlags, saved: &'a [PathBuf]) -> Result<Self> {
        Self::new(flags.facts.account.claude.program(), flags.facts.account.account, saved)
    }

    pub(super) fn new(
        claude: Claude,
        flag: Option<flags::Account>,
        saved: &'a [PathBuf],
    ) -> Result<Self> {
        if saved.is_empty() {
            flags::Account::require(flag)?;
        }
        let (relay, page) = (RefCell::new(Relay::new(claude.clone())), Cell::new(1));
        let service = Service::new(move |call, before_sending| {
            let is_next_page = matches!(call, Call::List { cursor: Some(_) });
            page.set(if is_next_page { page.get() + 1 } else { 1 });
            let activity = match call {
                Call::List { .. } => &format!("Listing routines, page {}", page.get()),
                Call::Get { .. } => "Reading a routine",
                Call::Create { .. } | Call::Update { .. } => "Saving a routine",
                Call::Run { .. } => "Starting a run",
                Call::CreateWebhookTrigger { .. } => "Creating a GitHub trigger",
                Call::ListRuns { .. } | Call::GetRunLog { .. } => "Reading its runs",
            };
            progress::during(activity, || relay.borrow_mut().call(call, before_sending))
        });
        Ok(Self { claude, saved, service })
    }

    /// An error in a file stops the run before the account is read.
    pub(super) fn inputs(&self, binding: &BindingFlags) -> Result<Inputs> {
        let flags = &binding.folder;
        Folder::require(&flags.dir)?;
        let (mut folder, context) = folder(flags)?;
        folder.require_no_errors()?;
        let live = self.list(folder.lock.ids().cloned())?;
        self.claim(&mut folder, &live, binding.take_over)?;
        let mut inputs = Inputs::new(folder, context, live);
        // Environments and connectors are slow to read, so that waits until a file needs them.
        if self.saved.is_empty()
            && inputs.names.needs_account(&inputs.folder, &inputs.live)
            && let Some(request) = flags.facts.implied_account()?
        {
            let Inputs { folder, mut context, live, .. } = inputs;
            let read = || request.read(None, Deadline::after(flags.facts.timeout));
            progress::during(facts::READING_THE_ACCOUNT, read).add_to(&mut context);
            inputs = Inputs::new(folder, context, live);
        }
        Ok(inputs)
    }

    /// A partial list from the service still gets the `wanted` routines.
    pub(super) fn list(&self, wanted: impl Iterator<Item = TriggerId>) -> Result<TriggerList> {
        if self.saved.is_empty() {
            return self.service.list(Service::ALL_PAGES, wanted);
        }
        let mut live = TriggerList::default();
        for path in self.saved {
            live.add_saved(&file::read_input(path, 64 * MIB)?, &file::input_name(path))?;
        }
        Ok(live)
    }

    /// Fails if the folder belongs to a different account from the one that `live` came from.
    pub(super) fn claim(
        &self,
        folder: &mut BoundFolder,
        live: &TriggerList,
        takes_over: bool,
    ) -> Result<()> {
        let ask = || self.claude.login(Deadline::after(LOGIN_TIMEOUT));
        let login = self.saved.is_empty().then(|| progress::during("Checking the account", ask));
        let login = login.unwrap_or(Ok(None)).map_err(|error| {
            let message = format!("cannot tell which account Claude Code uses: {error}");
            let hint = "check that `claude auth status` works, and try again";
            Problem::new(message, hint).with_exit(Exit::AccountUnreadable)
        })?;
        folder.warnings.extend(folder.lock.claim(login.as_deref(), live, takes_over)?);
        Ok(())
    }

    /// Returns the live routine that `typed` means, even if the folder cannot be read.
    pub(super) fn routine(&self, typed: &str, dir: &Path) -> Result<Trigger> {
        if let Ok(folder) = Folder::read(dir)
            && let Some(file) = folder.file_for_actions(typed)
        {
            bail!(Problem::new(
                format!("{} runs on GitHub Actions", folder.show(file)),
                "use `gh workflow run`, `gh run list` or the repository's Actions tab; for a routine on Claude's service, give its id",
            ));
        }
        claude::fetch(typed.trim(), &self.service, &Lock::read(dir)?)
    }
}
