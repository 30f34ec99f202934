//! Reading what the `routines` commands work on: the folder, the facts and the live routines.

use std::cell::{Cell, RefCell};
use std::path::{Path, PathBuf};
use std::time::Duration;

use anyhow::{Result, bail};

use super::flags::FolderFlags;
use crate::backend::claude::api::{Call, Service, Trigger, TriggerId, TriggerList};
use crate::backend::claude::{self, BoundFolder, Lock, Names};
use crate::claude::{Claude, Relay};
use crate::cli::facts;
use crate::context::Context;
use crate::error::{Exit, Problem};
use crate::routine::Folder;
use crate::system::deadline::Deadline;
use crate::system::file::{self, MIB};
use crate::ui::progress;

const LOGIN_TIMEOUT: Duration = Duration::from_secs(60);

/// All that a plan is made from.
pub(super) struct Inputs {
    pub(super) folder: BoundFolder,
    pub(super) live: TriggerList,
    pub(super) names: Names,
    pub(super) context: Context,
    pub(super) service: Service<'static>,
}

impl Inputs {
    /// An error in a file stops the run before the account is read.
    pub(super) fn read(flags: &FolderFlags, saved: &[PathBuf], takes_over: bool) -> Result<Self> {
        Folder::require(&flags.dir)?;
        let (mut folder, mut context) = folder(flags)?;
        folder.require_no_errors()?;
        let service = service(flags.facts.account.claude());
        let live = live(&service, saved, folder.lock.ids().cloned().collect())?;
        claim(&mut folder, &live, flags, saved, takes_over)?;
        let mut names = Names::new(&context, &folder.lock, &live);
        // Reading the account takes a second, so it waits until a file is known to need it.
        if saved.is_empty()
            && names.needs_account(&folder, &live)
            && let Some(request) = flags.facts.implied_account()?
        {
            let read = || request.read(None, Deadline::after(flags.facts.timeout));
            progress::during(facts::READING_THE_ACCOUNT, read).add_to(&mut context);
            names = Names::new(&context, &folder.lock, &live);
        }
        Ok(Self { folder, live, names, context, service })
    }
}

pub(super) fn folder(flags: &FolderFlags) -> Result<(BoundFolder, Context)> {
    let (context, warnings) = facts::context_and_warnings(&flags.facts)?;
    let mut folder = BoundFolder::read(&flags.dir, &context)?;
    folder.source.check_variables(&context.vars)?;
    folder.warnings.extend(warnings);
    Ok((folder, context))
}

/// Returns the live routine that `typed` means. The service knows nothing of a file for GitHub Actions.
pub(super) fn routine(typed: &str, dir: &Path, service: &Service) -> Result<Trigger> {
    // A live routine can be found by its name even if the folder cannot be read.
    if let Ok(folder) = Folder::read(dir)
        && let Some(file) = folder.file_for_actions(typed)
    {
        bail!(Problem::new(
            format!("{} runs on GitHub Actions", folder.show(file)),
            "use `gh workflow run`, `gh run list` or the repository's Actions tab; for a routine on Claude's service, give its id",
        ));
    }
    claude::fetch(typed.trim(), service, &Lock::read(dir)?)
}

/// Like [`folder`], for a command that reads no account unless a flag names a route.
pub(super) fn folder_offline(flags: &mut FolderFlags) -> Result<(BoundFolder, Context)> {
    flags.facts.account.needs_a_flag = true;
    folder(flags)
}

/// Reads the `--live` files, or else asks the service. A partial list still gets the `wanted` routines.
pub(super) fn live(
    service: &Service,
    saved: &[PathBuf],
    wanted: Vec<TriggerId>,
) -> Result<TriggerList> {
    if saved.is_empty() {
        return service.list(Service::ALL_PAGES, wanted);
    }
    let mut live = TriggerList::default();
    for path in saved {
        live.add_saved(&file::read_input(path, 64 * MIB)?, &file::input_name(path))?;
    }
    Ok(live)
}

/// Fails if the folder belongs to a different account from the one that `live` came from.
pub(super) fn claim(
    folder: &mut BoundFolder,
    live: &TriggerList,
    flags: &FolderFlags,
    saved: &[PathBuf],
    takes_over: bool,
) -> Result<()> {
    let ask = || flags.facts.account.claude().login(Deadline::after(LOGIN_TIMEOUT));
    let login = match saved.is_empty().then(|| progress::during("Checking the account", ask)) {
        Some(Ok(login)) => login,
        Some(Err(error)) => {
            let message = format!("cannot tell which account Claude Code uses: {error}");
            let hint = "check that `claude auth status` works, and try again";
            bail!(Problem::new(message, hint).with_exit(Exit::AccountUnreadable))
        }
        None => None,
    };
    folder.warnings.extend(folder.lock.claim(login.as_deref(), live, takes_over)?);
    Ok(())
}

/// Returns the service by way of the user's own Claude Code, with a spinner during each call.
/// A command should make all its calls through one service, so that they share model requests.
pub(super) fn service(claude: Claude) -> Service<'static> {
    let (relay, page) = (RefCell::new(Relay::new(claude)), Cell::new(1));
    Service::new(move |call, before_sending| {
        let is_next_page = matches!(call, Call::List { cursor: Some(_) });
        page.set(if is_next_page { page.get() + 1 } else { 1 });
        let activity = match call {
            Call::List { .. } => &format!("Listing routines, page {}", page.get()),
            Call::Get { .. } => "Reading a routine",
            Call::Create { .. } => "Creating a routine",
            Call::Update { .. } => "Updating a routine",
            Call::Run { .. } => "Starting a run",
            Call::CreateWebhookTrigger { .. } => "Creating a GitHub trigger",
            Call::ListRuns { .. } => "Listing runs",
            Call::GetRunLog { .. } => "Reading a log",
        };
        progress::during(activity, || relay.borrow_mut().call(call, before_sending))
    })
}
