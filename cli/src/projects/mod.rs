//! Finds the project that a folder belongs to. A coding agent calls under its project's name, which gives it a memory
//! of its own.

mod checks;
mod git;
mod name;
mod registry;
pub mod team;

pub use checks::checks;
pub use name::PREFIX;
pub use registry::Registry;

use crate::failure::{Kind, Result};
use crate::home::Home;
use name::Remote;
use std::path::{Path, PathBuf};

/// What Cursor replaces with the folder of its window.
pub const WORKSPACE_FOLDER: &str = "${workspaceFolder}";
/// How many clones of local clones are followed.
const MAX_HOPS: usize = 4;

#[derive(Debug, Clone)]
pub struct Project {
    /// The agent, and its scope.
    pub name: String,
    /// The top of the working tree, or the folder itself outside git.
    pub root: PathBuf,
}

impl Project {
    /// For a folder that a person or an editor has named, and that must exist.
    pub fn named(home: &Home, folder: &Path) -> Result<Self> {
        if folder == Path::new(WORKSPACE_FOLDER) || folder.as_os_str().is_empty() {
            // An editor with no folder open starts its servers in one place, whatever they are for.
            let current = std::env::current_dir().ok().filter(|current| current.parent().is_some());
            let current = current
                .filter(|it| std::env::home_dir().and_then(|home| home.canonicalize().ok()).as_ref() != Some(it));
            return Self::find(
                home,
                &current.ok_or_else(|| Kind::Failed.because("no folder is open, so there is no project"))?,
            );
        }
        if !folder.is_dir() {
            return Err(Kind::Invalid.because(format!("there is no folder {}", folder.display())));
        }
        Self::find(home, folder)
    }

    /// A list of projects that cannot be used costs only what it knew: the name then follows from the remote or the path.
    pub fn find(home: &Home, folder: &Path) -> Result<Self> {
        Self::resolve(folder, |enter| {
            Registry::edit(home, enter).unwrap_or_else(|failure| {
                crate::warn(failure);
                enter(&mut Registry::read(home).unwrap_or_default())
            })
        })
    }

    /// As [`Project::find`], without noting the folder in the list of projects.
    pub fn preview(home: &Home, folder: &Path) -> Result<Self> {
        Self::resolve(folder, |enter| enter(&mut Registry::read(home).unwrap_or_default()))
    }

    /// `name_by` gives the name, by applying its argument to a list of projects.
    fn resolve(folder: &Path, name_by: impl FnOnce(&dyn Fn(&mut Registry) -> String) -> String) -> Result<Self> {
        let folder = folder.canonicalize().or_else(|_| std::path::absolute(folder));
        let folder =
            folder.map_err(|error| Kind::Failed.because(format!("cannot find the project's folder: {error}")))?;
        let checkout = folder.ancestors().find(|folder| folder.is_dir()).and_then(git::checkout);
        let remote = checkout.as_ref().and_then(|checkout| remote_name(checkout, MAX_HOPS));
        let (root, main) = checkout.map_or((folder.clone(), folder.clone()), |checkout| (checkout.root, checkout.main));
        let enter = |registry: &mut Registry| {
            registry.of_removed(&folder).unwrap_or_else(|| {
                let project = registry.enter(&main, remote.as_deref());
                registry.note(&root, &project);
                project
            })
        };
        let name = name_by(&enter);
        Ok(Self { name, root })
    }
}

pub fn is_in_git(folder: &Path) -> bool {
    git::checkout(folder).is_some()
}

/// A clone of a folder is the same project as that folder.
fn remote_name(checkout: &git::Checkout, hops: usize) -> Option<String> {
    let folder = match name::of_remote(checkout.remote.as_ref()?) {
        Remote::Hosted(name) => return Some(name),
        Remote::Folder(folder) => checkout.main.join(folder),
    };
    let folder = folder.canonicalize().unwrap_or(folder);
    let folder = if folder.ends_with(".git") { folder.parent()?.to_owned() } else { folder };
    let origin = git::checkout(&folder).filter(|origin| origin.root == folder && hops > 0);
    let main = origin.as_ref().map_or(&folder, |origin| &origin.main);
    origin.as_ref().and_then(|origin| remote_name(origin, hops - 1)).or(Some(name::of_folder(main, "")))
}
