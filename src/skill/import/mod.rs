//! From the packs, skills and commands that people already have to a project that builds them back.

mod destination;
mod draft;
mod find;
mod jinja;
mod pack;
mod source;

use std::collections::HashSet;
use std::path::{Path, PathBuf};

use anyhow::{Result, bail};

use self::destination::Destination;
pub(crate) use self::destination::Imported;
use self::draft::Draft;
use self::find::Found;
use self::pack::Pack;
use self::source::{Kind, Source};
use super::bundle::{self, Bounds, BundledFile};
use super::dialect::variables;
use super::target::Target;
use crate::error::Problem;
use crate::ownership::{Contents, OutputFile};
use crate::place::Place;
use crate::system::file::{self, Slashed as _};
use crate::system::listing;
use crate::template::{Library, Project, Settings, TEMPLATE_LIMIT, Template};
use crate::warning::{Code, Warning};
use crate::{digest, redact, text};

/// The files that an import would write. Constructing an `Import` changes nothing on disk.
#[derive(Default)]
pub(crate) struct Import {
    pub(crate) templates: Vec<Imported>,
    /// The other files of each pack, and the target that builds the pack.
    pub(crate) packs: Vec<(Imported, Target)>,
    /// Each file that the project now stands for, and that a build may therefore replace.
    pub(crate) originals: Vec<PathBuf>,
    /// What is not imported, and why.
    pub(crate) left: Vec<String>,
    /// The skills and commands that are not for every target, and why.
    pub(crate) limited: Vec<String>,
    /// How many sources were copies of an earlier one.
    pub(crate) copies: usize,
    /// How many sources `install` wrote, or `build` wrote from a template of this project.
    pub(crate) generated: usize,
    pub(crate) warnings: Vec<Warning>,
    /// One problem for each source that could not be imported.
    pub(crate) problems: Vec<Problem>,
}

struct Importer {
    import: Import,
    destination: Destination,
    bounds: Bounds,
    library: Library,
    /// A digest of the name and the contents of each source so far.
    seen: HashSet<String>,
    /// Whether any template so far is for `claude` or `agents`, the default targets.
    is_portable: bool,
}

impl Import {
    pub(crate) fn new(paths: &[PathBuf], project: &Path) -> Result<Self> {
        let mut named = Vec::from_iter(paths.iter().map(|path| file::real_path(path)));
        let skills = paths.iter().filter(|path| path.ends_with(Template::SKILL_FILE));
        named.extend(skills.map(|path| file::real_path(file::folder_of(path))));
        let hint = "import a folder that holds both the link and what it leads to";
        let mut bounds = Bounds::new(named, vec![file::real_path(project)], hint);
        let mut found = Found::default();
        paths.iter().for_each(|path| found.add(path, &mut bounds));
        let Found { packs, sources, left, problems } = found;

        let mut importer = Importer {
            import: Self { left: text::distinct(left), problems, ..Self::default() },
            destination: Destination::new(project),
            library: Library::open(Path::new("."))?,
            seen: HashSet::new(),
            is_portable: false,
            bounds,
        };
        for pack in &packs {
            let added = importer.add_pack(pack, &packs);
            importer.import.problems.extend(added.err().as_ref().map(Problem::of));
        }
        let taken = sources.iter().map(|source| match source.kind {
            Kind::Skill => file::folder_of(&source.path),
            _ => &source.path,
        });
        let taken = taken.chain(packs.iter().map(|pack| &*pack.folder)).collect();
        for source in &sources {
            let added = importer.add_loose(source.clone(), &taken);
            importer.import.problems.extend(added.err().as_ref().map(Problem::of));
        }
        // A plain `build` would find nothing to do in a new project that only a pack's host can use.
        let needs_settings = !importer.is_portable && !project.exists();
        if let Some((pack, target)) = importer.import.packs.first_mut().filter(|_| needs_settings) {
            let settings = Contents::text(format!("targets = [\"{target}\"]\n"));
            pack.files.push(OutputFile::new(project.join(Settings::FILE), settings));
        }
        Ok(importer.import)
    }
}

impl Importer {
    /// A skill or a command that cannot be a template is carried as a file, so the pack stays whole.
    fn add_pack(&mut self, pack: &Pack, all: &[Pack]) -> Result<()> {
        // Several packs for one target are built side by side, each in a folder of its own name.
        let is_alone = all.iter().filter(|other| other.target == pack.target).nth(1).is_none();
        let real = file::real_path(&pack.folder);
        let prefix = if is_alone { String::new() } else { listing::name_of(&real) + "/" };
        let project = self.destination.project.clone();
        let mut folder = project.join(Project::FILES).join(pack.target.to_string());
        folder.extend(Path::new(&prefix));
        if self.import.packs.iter().any(|(other, _)| other.path == folder) {
            let hint = "import it by itself, with another `--out`";
            bail!(Problem::new("another pack has this name", hint).in_file(pack.folder.slashed()));
        }
        // Before its first import, a project in the pack is a folder of the pack's own.
        let is_new = project.is_dir() && !project.join(Project::FILES).exists();
        if is_new && file::real_path(&project).starts_with(&real) {
            self.import.left.push(format!("{}: it is the `--out` folder", project.slashed()));
        }
        let mut files = self.files(&pack.folder, &HashSet::new())?;
        self.remove_generated(&mut files);
        for file in files.iter().filter(|file| pack::is_broken_manifest(file)) {
            let path = pack.folder.join(&file.name);
            let reason = "is not valid JSON, so the skills that only it names are carried as files";
            self.import.limited.push(format!("{} {reason}", path.slashed()));
        }
        let (parts, mut others) = pack.divide(files, &prefix);
        // Another agent's link to the skills would come back as a copy that no edit reaches.
        let owned: HashSet<_> =
            parts.iter().flat_map(|(_, files)| files).map(|file| &file.source).collect();
        let is_link =
            |file: &mut BundledFile| file.name.starts_with('.') && owned.contains(&file.source);
        let links = others.extract_if(.., is_link).map(|file| {
            let link = pack.folder.join(PathBuf::from_iter(Path::new(&file.name).iter().take(2)));
            format!("{}: it is a link to skills that are imported", link.slashed())
        });
        self.import.left.extend(text::distinct(links));
        // If another pack's files are in the way, this fails before any template is taken.
        self.destination.copies(&folder, &others)?;
        for (source, files) in parts {
            let path = &source.path_in_pack.as_deref().unwrap_or_default()[prefix.len()..];
            let start = path.rfind('/').map_or(0, |at| at + 1);
            let own = files.iter().filter(|file| file.name != path);
            let own =
                own.map(|file| BundledFile { name: file.name[start..].into(), ..file.clone() });
            if let Err(error) = self.convert(&source, own.collect()) {
                let reason = Problem::of(&error).headline();
                self.import.limited.push(format!("{reason}; so it is carried as a file"));
                others.extend(files);
            }
        }
        let files = self.destination.copies(&folder, &others)?;
        let imported = Imported { source: pack.folder.clone(), path: folder, files };
        self.import.packs.push((imported, pack.target));
        self.import.originals.extend(others.into_iter().map(|file| file.source));
        Ok(())
    }

    /// Takes each generated skill or command out of a pack's `files`.
    fn remove_generated(&mut self, files: &mut Vec<BundledFile>) {
        let generated = files.iter().filter(|file| {
            str::from_utf8(file.contents.bytes())
                .is_ok_and(|text| self.destination.is_generated(text))
        });
        let paths = generated.map(|file| file.name.trim_end_matches("/SKILL.md").into());
        let paths: HashSet<PathBuf> = paths.collect();
        files.retain(|file| !Path::new(&file.name).ancestors().any(|step| paths.contains(step)));
        self.import.generated += paths.len();
    }

    /// `taken` are the paths of all that is imported, which no skill around them may ship again.
    fn add_loose(&mut self, mut source: Source, taken: &HashSet<&Path>) -> Result<()> {
        let (real, folder) = (self.bounds.resolve(&source.path)?, file::folder_of(&source.path));
        if source.path.is_symlink() {
            refuse_private(&source.path, &real, &file::real_path(folder))?;
        }
        let (text, mut files) = (file::read_text(&source.path, TEMPLATE_LIMIT)?, Vec::new());
        if self.destination.is_generated(&text) {
            self.import.generated += 1;
            return Ok(());
        } else if source.kind == Kind::Skill {
            files = self.files(folder, taken)?;
            files.retain(|file| !bundle::is_skill_file(&file.name));
        }
        // Outside an agent's folder, a variable that only a plugin has shows what it was written for.
        let needs_plugin = variables::unfilled(&text, Target::Claude).next().is_some();
        if source.origin == Target::Claude && needs_plugin && !source.is_installed() {
            source.origin = Target::Plugin;
        }
        self.convert(&source, files)
    }

    /// The files in `folder` that may be shared, without those at or below the paths `without`.
    fn files(&mut self, folder: &Path, without: &HashSet<&Path>) -> Result<Vec<BundledFile>> {
        let real = file::real_path(folder);
        let own_name = PathBuf::from(listing::name_of(&real));
        let reason = "of a `.claude` folder, only `skills`, `commands` and `agents` are opened";
        let (files, left_out) = self.bounds.files(folder, |name| {
            let (path, is_private) = (folder.join(name), source::is_private(&own_name.join(name)));
            self.import.left.extend(is_private.then(|| format!("{}: {reason}", path.slashed())));
            is_private || without.contains(&*path)
        })?;
        self.import.left.extend(left_out);
        for file in &files {
            refuse_private(&folder.join(&file.name), &file.source, &real)?;
        }
        Ok(files)
    }

    /// Adds the template for a source, and fails if it can have none.
    fn convert(&mut self, source: &Source, files: Vec<BundledFile>) -> Result<()> {
        let Self { import, destination, .. } = self;
        let (text, shown) = (file::read_text(&source.path, TEMPLATE_LIMIT)?, source.path.slashed());
        let originals = files.iter().map(|file| file.source.clone()).chain([source.path.clone()]);
        let digests = files.iter().map(|file| (&file.name, digest::hex(file.contents.bytes())));
        let identity =
            digest::hex(format!("{:?}", (&source.command, &text, Vec::from_iter(digests))));
        let is_loose = source.path_in_pack.is_none();
        if is_loose && self.seen.contains(&identity) {
            import.copies += 1;
            import.originals.extend(originals);
            return Ok(());
        }

        let draft = Draft::read(source, &text)?;
        let name = destination.take_name(&draft.wanted, source);
        let (template, left_out) = draft.template(&self.library, &name, !files.is_empty())?;
        let imported = match destination.template(source, &name, template, &files) {
            Ok(imported) => imported,
            Err(error) => {
                import.problems.push(Problem::of(&error).in_file(&shown));
                return Ok(());
            }
        };
        if is_loose && name != draft.wanted {
            let message = format!("/{} is taken, so this becomes /{name}", draft.wanted);
            import.warnings.push(Warning::new(Code::Renamed, message).in_file(&shown));
        }
        if let Some(index) = text.lines().position(redact::has_random_secret) {
            let message = "this line seems to hold a secret; take it out of the template";
            let place = Place::new(&shown, index + 1);
            import.warnings.push(Warning::new(Code::Secret, message).at(place));
        }
        let unfit = text::listed(left_out.keys());
        let limit = |reason| format!("{} is not for {unfit}: {reason}", imported.path.slashed());
        import.limited.extend(left_out.values().next().map(limit));
        import.originals.extend(originals);
        import.templates.push(imported);
        self.is_portable |=
            !left_out.contains_key(&Target::Claude) || !left_out.contains_key(&Target::Agents);
        self.seen.insert(identity);
        Ok(())
    }
}

/// Fails if the `link`, in the canonical `folder`, has a `destination` that must not be shared.
fn refuse_private(link: &Path, destination: &Path, folder: &Path) -> Result<(), Problem> {
    if source::is_private(destination.strip_prefix(folder).unwrap_or(destination)) {
        let message = "this leads into a part of a `.claude` folder that is never imported";
        return Err(Problem::new(message, "remove the link").in_file(link.slashed()));
    }
    Ok(())
}
