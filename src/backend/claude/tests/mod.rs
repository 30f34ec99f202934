//! Importing, planning and applying against the mock service.

mod edits;
mod github;
mod import;
mod ownership;
mod properties;
mod recovery;
mod restore;

use std::cell::{Cell, RefCell};
use std::fs;

use anyhow::{Result, ensure};
use serde_json::{Value, json};
use tempfile::TempDir;

use super::api::{Reply, Service};
use super::{Apply, BoundFolder, Import, Inputs, Plan, Scope, StateFolder};
use crate::context::{Context, ContextFile};
use crate::error::Explanation;
use crate::schedule::Zone;
use crate::system::file;
use crate::testing::facts;
use crate::testing::service::Service as Mock;

const LOCK: &str = "routines.lock";
const PROMPT: &str = "/job_config/ccr/events/0/data/message/content";
const TOOLS: &str = "/job_config/ccr/session_context/allowed_tools";
const EFFORT: &str = "/job_config/ccr/session_context/effort_level";
const REVISION: &str = "/job_config/ccr/session_context/sources/0/git_repository/revision";

struct Account {
    folder: TempDir,
    state: TempDir,
    context: Context,
    mock: RefCell<Mock>,
    /// What `claude auth status` would tell of it.
    login: &'static str,
    takes_over: bool,
    scope: Scope,
    calls: Cell<usize>,
    /// The number of the call that fails, counted from 1, and whether it still reaches the service.
    loss: Cell<(usize, bool)>,
}

impl Default for Account {
    fn default() -> Self {
        let file = <ContextFile>::parse(&facts::usual().to_string(), "facts").unwrap();
        let stated = file.into_stated("facts").unwrap();
        let context = stated.into_context(facts::NOW.parse().unwrap(), Zone::utc());
        let [folder, state] = [(); 2].map(|()| TempDir::new().unwrap());
        let scope = Scope { state: StateFolder(Some(state.path().to_owned())), ..Scope::default() };
        let (mock, login, takes_over, calls, loss) = Default::default();
        Self { folder, state, context, mock, login, takes_over, scope, calls, loss }
    }
}

impl Account {
    fn new(mock: Mock) -> Self {
        Self { mock: mock.into(), ..Self::default() }
    }

    /// No live routine, and a file `a.md` with these keys.
    fn with_file(keys: &str) -> Self {
        let account = Self::default();
        account.write("a", keys);
        account
    }

    /// Two routines, `a` and `b`, that were written by hand and applied.
    fn applied(keys: &str) -> Self {
        let account = Self::with_file(keys);
        account.write("b", keys).apply();
        account
    }

    /// The routine runs daily, unless the keys say what starts it.
    fn write(&self, name: &str, keys: &str) -> &Self {
        let has_start = keys.contains("schedule:") || keys.contains("github_events:");
        let schedule = if has_start { "" } else { "schedule: daily at 9:07\n" };
        let keys = format!("name: {name}\ntimezone: Europe/Berlin\n{schedule}{keys}");
        self.save(&format!("{name}.md"), &format!("---\n{keys}\n---\nGo.\n"))
    }

    fn save(&self, name: &str, text: &str) -> &Self {
        file::write(&self.folder.path().join(name), text).unwrap();
        self
    }

    fn replace(&self, name: &str, old: &str, new: &str) -> &Self {
        assert!(self.read(name).contains(old), "{name} lacks {old}");
        self.save(name, &self.read(name).replace(old, new))
    }

    fn remove(&self, name: &str) -> &Self {
        fs::remove_file(self.folder.path().join(name)).unwrap();
        self
    }

    fn read(&self, name: &str) -> String {
        fs::read_to_string(self.folder.path().join(name)).unwrap_or_default()
    }

    /// Edits the first routine on the web.
    fn set(&self, pointer: &str, value: impl Into<Value>) -> &Self {
        let (parent, key) = pointer.rsplit_once('/').unwrap();
        self.mock.borrow_mut().triggers[0].pointer_mut(parent).unwrap()[key] = value.into();
        self
    }

    fn live(&self, pointer: &str) -> Value {
        self.mock.borrow().triggers[0].pointer(pointer).cloned().unwrap_or_default()
    }

    fn states(&self) -> String {
        let state =
            |live: &Value| format!("{} {}", live["name"].as_str().unwrap(), live["enabled"]);
        Vec::from_iter(self.mock.borrow().triggers.iter().map(state)).join(", ")
    }

    /// Sets both `--overwrite` and `--adopt`.
    fn force(&mut self, is_forced: bool) -> &Self {
        (self.scope.overwrite, self.scope.adopt) = (is_forced, is_forced);
        self
    }

    /// Deletes every routine on the web, so that a forced apply creates it again.
    fn wipe(&mut self) -> &Self {
        self.mock.get_mut().triggers.clear();
        self.force(true)
    }

    fn service(&self) -> Service<'_> {
        Service::new(|call, before_sending| {
            before_sending()?;
            self.calls.set(self.calls.get() + 1);
            ensure!(self.loss.get() != (self.calls.get(), false), "the call was lost");
            let (status, body) = self.mock.borrow_mut().call(&json!(call));
            ensure!(self.loss.get() != (self.calls.get(), true), "the reply was lost");
            Ok(Reply::new(status, body))
        })
    }

    fn inputs(&self) -> Result<Inputs> {
        self.calls.set(0);
        let mut folder = BoundFolder::read(self.folder.path(), &self.context)?;
        let live = self.service().list(Service::ALL_PAGES, folder.lock.ids().cloned())?;
        folder.warnings.extend(folder.lock.claim(Some(self.login), &live, self.takes_over)?);
        Ok(Inputs::new(folder, self.context.clone(), live))
    }

    /// Returns its warnings, each on a line.
    fn import(&self, takes_edits: bool) -> String {
        let inputs = self.inputs().unwrap();
        let import = Import::new(&inputs, inputs.live.iter().collect(), takes_edits).unwrap();
        import.write().unwrap();
        import.warnings.iter().map(|warning| format!("{warning}\n")).collect()
    }

    /// Returns the codes of a plan's warnings.
    fn warnings(&self) -> Vec<String> {
        let inputs = self.inputs().unwrap();
        let mut plan = Plan::new(&inputs, &self.scope).unwrap();
        plan.warnings_mut().flatten().map(|warning| warning.code.to_string()).collect()
    }

    fn skipped(&self) -> Vec<String> {
        let skipped = Plan::new(&self.inputs().unwrap(), &self.scope).unwrap().skipped;
        skipped.iter().map(|skip| format!("{}: {}", skip.file, skip.reason)).collect()
    }

    /// Returns the number of changes. `meanwhile` acts while the plan waits.
    fn try_apply(&self, meanwhile: impl FnOnce()) -> Result<usize> {
        let (inputs, scope, service) = (&self.inputs()?, &self.scope, &self.service());
        let Plan { changes, lock, .. } = Plan::new(inputs, scope)?;
        meanwhile();
        let apply =
            Apply { service, inputs, scope, lock, has_waited: true, report: |_, _, _, _| Ok(()) };
        let announced = self.calls.get() + apply.calls(&changes);
        apply.run(&changes)?;
        assert_eq!(self.calls.get(), announced);
        Ok(changes.len())
    }

    #[track_caller]
    fn apply(&self) -> usize {
        self.try_apply(|| {}).unwrap()
    }

    #[track_caller]
    fn fails(&self, reason: &str) {
        let error = Explanation::plain(&self.try_apply(|| {}).unwrap_err());
        assert!(error.contains(reason), "{error}");
    }

    #[track_caller]
    fn lose_reply(&self, number: usize) -> &Self {
        self.loss.set((number, true));
        self.fails("the reply was lost");
        self.loss.take();
        self
    }
}
