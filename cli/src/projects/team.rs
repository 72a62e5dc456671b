//! Reads and writes a team's file for the component, which decides what is in it.

use super::{Project, Registry, git};

use crate::failure::{Failure, Kind, Result};
use crate::service::{Request, Service};
use serde_json::{Value, json};
use std::io::Write;
use std::path::PathBuf;

/// From the top of the repository.
pub const FILE: &str = ".mymem-team/facts.md";
const MAX_BYTES: u64 = 1 << 20;
/// Git then keeps both sides' lines where it would report a conflict.
const ATTRIBUTES: &str = "facts.md merge=union\n";

pub struct TeamFile<'a> {
    service: &'a Service,
    project: &'a Project,
    /// None if the checkout has no file.
    text: Option<String>,
    has_crlf: bool,
}

/// Takes in the file's changes, if the user has agreed to. A fault in the file keeps nobody from the rest of the memory.
pub fn sync_if_followed(service: &Service, project: &Project) {
    if path(project).exists() && is_followed(service, project) {
        let outcome = TeamFile::read(service, project).and_then(|file| file.follow(false));
        outcome.map(drop).unwrap_or_else(crate::warn);
    }
}

/// What to tell the user, the first time that a project turns out to have a file that they do not follow.
pub fn offer(service: &Service, project: &Project) -> Option<String> {
    let is_news = |registry: &mut Registry| {
        !registry.followed.contains(&project.name) && registry.offered.insert(project.name.clone())
    };
    (path(project).exists() && Registry::edit(&service.sources.home, is_news).ok()?).then(|| {
        format!("MyMem: your team shares facts in {FILE}. To use them, run `mymem follow` in this repository.")
    })
}

pub fn is_followed(service: &Service, project: &Project) -> bool {
    Registry::read(&service.sources.home).is_ok_and(|registry| registry.followed.contains(&project.name))
}

pub fn set_followed(service: &Service, project: &Project, is_followed: bool) -> Result<()> {
    Registry::edit(&service.sources.home, |registry| {
        registry.offered.insert(project.name.clone());
        registry.followed.remove(&project.name);
        registry.followed.extend(is_followed.then(|| project.name.clone()));
    })
}

/// Hides what came from the file. It need not be there, or be readable.
pub fn leave(service: &Service, project: &Project, is_dry_run: bool) -> Result<Value> {
    TeamFile { service, project, text: None, has_crlf: false }.call("team.leave", json!({"dryRun": is_dry_run}))
}

pub fn path(project: &Project) -> PathBuf {
    project.root.join(FILE)
}

impl<'a> TeamFile<'a> {
    pub fn read(service: &'a Service, project: &'a Project) -> Result<Self> {
        let path = path(project);
        // A repository's link could lead to any of the user's files.
        if path.ancestors().take(2).any(|part| part.is_symlink()) {
            return Err(wrong(project, "it is a symbolic link, which MyMem does not follow"));
        }
        let bytes = match std::fs::File::open(&path).and_then(|file| mymem_files::read_up_to(file, MAX_BYTES)) {
            Err(error) if error.kind() == std::io::ErrorKind::NotFound => None,
            Err(error) => return Err(wrong(project, error)),
            Ok(bytes) => Some(bytes.ok_or_else(|| wrong(project, "it is over the limit of 1 MiB"))?),
        };
        let has_crlf = bytes.as_ref().is_some_and(|bytes| bytes.windows(2).any(|pair| pair == b"\r\n"));
        let text = bytes.map(mymem_files::decode).transpose().map_err(|cause| wrong(project, cause))?;
        Ok(Self { service, project, text, has_crlf })
    }

    pub fn exists(&self) -> bool {
        self.text.is_some()
    }

    pub fn follow(&self, is_dry_run: bool) -> Result<Value> {
        let outcome = self.call("team.follow", json!({"dryRun": is_dry_run}))?;
        if outcome["needsHistory"] != true {
            return Ok(outcome);
        }
        let history = git::lines_ever_in(&self.project.root, FILE);
        self.call("team.follow", json!({"dryRun": is_dry_run, "history": history}))
    }

    /// The file is written before the store notes it, so a failed write leaves nothing counted as shared.
    pub fn share(&self, include: &[String], is_dry_run: bool) -> Result<Value> {
        let planned = self.call("team.share", json!({"include": include, "dryRun": true}))?;
        let has_facts = self.exists() || planned["added"][0].is_object();
        if is_dry_run || !has_facts {
            return Ok(planned);
        }
        self.write(&planned["text"])?;
        let shared = self.call("team.share", json!({"include": include}))?;
        // Another process may have stored something in between.
        if shared["text"] != planned["text"] {
            self.write(&shared["text"])?;
        }
        Ok(shared)
    }

    fn write(&self, text: &Value) -> Result<()> {
        let text = text.as_str().unwrap_or_default();
        if self.text.as_deref() == Some(text) {
            return Ok(());
        }
        let text = if self.has_crlf { text.replace('\n', "\r\n") } else { text.to_owned() };
        if text.len() as u64 > MAX_BYTES {
            return Err(wrong(self.project, "it would be over the limit of 1 MiB"));
        }
        let path = path(self.project);
        let attributes = path.with_file_name(".gitattributes");
        let write = || {
            std::fs::create_dir_all(path.with_file_name(""))?;
            if attributes.symlink_metadata().is_err() {
                std::fs::write(&attributes, ATTRIBUTES)?;
            }
            let draft = &mut tempfile::Builder::new();
            #[cfg(unix)]
            draft.permissions(std::os::unix::fs::PermissionsExt::from_mode(0o666));
            let mut draft = draft.tempfile_in(path.with_file_name(""))?;
            draft.write_all(text.as_bytes())?;
            draft.persist(&path).map(drop).map_err(|failed| failed.error)
        };
        write().map_err(|error| wrong(self.project, format!("it cannot be written: {error}")))
    }

    fn call(&self, method: &str, mut args: Value) -> Result<Value> {
        args["text"] = self.text.as_deref().unwrap_or_default().into();
        let request = Request::from_params(method, json!({"caller": {"agent": self.project.name}, "args": args}))?;
        let name_the_file = |failure: Failure| match failure.kind {
            Kind::Invalid => wrong(self.project, failure),
            _ => failure,
        };
        self.service.call(request).map_err(name_the_file)
    }
}

fn wrong(project: &Project, cause: impl std::fmt::Display) -> Failure {
    Kind::Failed.because(format!("{}: {cause}", path(project).display()))
}
