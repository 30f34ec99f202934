//! Checkouts that are made without the git program, which wine lacks.

use git2::{IndexAddOption, Repository, RepositoryInitOptions, Signature};

use super::Sandbox;

impl Sandbox {
    /// The working folder's repository, which the first call creates.
    pub(crate) fn repository(&self) -> Repository {
        Repository::open(self.path("")).unwrap_or_else(|_| {
            let mut options = RepositoryInitOptions::new();
            options.initial_head("main").external_template(false);
            Repository::init_opts(self.shown(""), &options).unwrap()
        })
    }

    pub(crate) fn add_remote(&self, name: &str, url: &str) {
        let mut config = self.repository().config().unwrap();
        config.set_str(&format!("remote.{name}.url"), url).unwrap();
    }

    /// Does what `git add --force` does.
    pub(crate) fn track(&self, path: &str) {
        let repository = self.repository();
        let mut index = repository.index().unwrap();
        index.add_all([path], IndexAddOption::FORCE, None).unwrap();
        index.write().unwrap();
    }

    /// Commits the working folder as it is, but for what git ignores.
    pub(crate) fn commit_all(&self) {
        let repository = self.repository();
        let mut index = repository.index().unwrap();
        index.add_all(["*"], IndexAddOption::DEFAULT, None).unwrap();
        index.write().unwrap();
        let tree = repository.find_tree(index.write_tree().unwrap()).unwrap();
        let parent = repository.head().and_then(|head| head.peel_to_commit()).ok();
        let author = Signature::now("Test", "test@example.com").unwrap();
        let parents = Vec::from_iter(&parent);
        repository.commit(Some("HEAD"), &author, &author, "Change", &tree, &parents).unwrap();
    }
}
