//! The doctor's checks of the list of projects, and of the files that they follow.

use super::team::TeamFile;
use super::{Project, Registry};
use crate::check::{Check, Status};
use crate::service::Service;

/// It gives only what is wrong.
pub fn checks(service: &Service) -> Vec<Check> {
    let registry = match Registry::read(&service.sources.home) {
        Ok(registry) => registry,
        Err(failure) => {
            let fix = "Mend or delete that file. Without it, run `mymem follow` again where you follow a team's file";
            return vec![Check::trouble("projects", Status::Warn, failure.message, fix)];
        }
    };
    let followed = registry.folders.iter().filter(|(_, folder)| registry.followed.contains(&folder.project));
    let trouble = followed.filter_map(|(path, folder)| {
        let project = Project { name: folder.project.clone(), root: path.into() };
        let outcome =
            TeamFile::read(service, &project).and_then(|file| file.exists().then(|| file.follow(true)).transpose());
        let fix = "Mend that file. Its facts stay as they were until then";
        Some(Check::trouble("team", Status::Warn, outcome.err()?.message, fix))
    });
    trouble.collect()
}
