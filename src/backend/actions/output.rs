//! The files that a folder's workflows become, and how they differ from those at another commit.

use std::collections::BTreeMap;
use std::path::Path;

use anyhow::Result;

use super::{Workflow, versions};
use crate::backend::claude::Action;
use crate::ownership::{self, Contents, OutputFolder, Plan, Record, Wanted};
use crate::system::file;

/// Returns what must change under `root` for it to hold the workflows of the routines in `folder`.
pub(crate) fn plan(
    workflows: &[Workflow],
    folder: &Path,
    root: &Path,
    force: bool,
) -> Result<Plan> {
    let (out, folder) = (OutputFolder::at(root), file::real_path(&Path::new(".").join(folder)));
    let (prefix, mut plan, mut wanted) = (out.source_prefix(&folder), Plan::new(force), Vec::new());
    for workflow in workflows {
        let path = out.join(workflow.path());
        let stored = out.confine(&path)?.found.and_then(|_| ownership::read(&path));
        let yaml = match stored {
            Some(stored) => versions::with_bumps(&workflow.yaml, &String::from_utf8_lossy(&stored)),
            None => workflow.yaml.clone(),
        };
        let prompt = (out.join(workflow.prompt_path()), format!("{}\n", workflow.prompt()));
        wanted.extend([(path, yaml), prompt].map(|(path, text)| Wanted {
            path,
            source: format!("{prefix}{}", workflow.spec.file),
            contents: Contents::text(text),
        }));
        plan.protected.insert(folder.join(&workflow.spec.file).into());
    }
    let mut record = Record::read(&out, &out.join(".github"), "routines")?;
    record.digest_of = versions::digest;
    let is_ours =
        |source: &str| source.strip_prefix(&prefix).is_some_and(|name| !name.contains('/'));
    plan.add(record, wanted, |_, source| is_ours(source))?;
    Ok(plan)
}

/// A workflow that is added, changed or removed.
pub(crate) struct Difference<'a> {
    /// Removing a workflow is what disables it.
    pub(crate) action: Action,
    /// The new workflow, or the one that is removed.
    pub(crate) workflow: &'a Workflow<'a>,
    /// The path, the old text and the new text of each file that differs.
    pub(crate) files: Vec<(String, &'a str, &'a str)>,
}

impl<'a> Difference<'a> {
    pub(crate) fn all(old: &'a [Workflow], new: &'a [Workflow]) -> Vec<Self> {
        let mut pairs = BTreeMap::<_, [Option<&Workflow>; 2]>::new();
        for (side, workflows) in [old, new].into_iter().enumerate() {
            for workflow in workflows {
                pairs.entry(workflow.path()).or_default()[side] = Some(workflow);
            }
        }
        pairs.into_values().filter_map(|[old, new]| Self::between(old, new)).collect()
    }

    fn between(old: Option<&'a Workflow>, new: Option<&'a Workflow>) -> Option<Self> {
        let Some(workflow) = new else {
            return Some(Self { action: Action::Disable, workflow: old?, files: Vec::new() });
        };
        let mut files = vec![
            (workflow.path(), old.map_or("", |old| &old.yaml), &*workflow.yaml),
            (workflow.prompt_path(), old.map_or("", Workflow::prompt), workflow.prompt()),
        ];
        files.retain(|(_, old, new)| old != new);
        let action = if old.is_some() { Action::Update } else { Action::Create };
        (!files.is_empty()).then_some(Self { action, workflow, files })
    }
}
