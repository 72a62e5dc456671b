//! The doctor's checks of the list of projects, and of the files that they follow.

use super::team::TeamFile;
use super::{Project, Registry};
use crate::check::{Check, Status};
use crate::service::Service;
use mymem_messages as messages;

/// It gives only what is wrong.
pub fn checks(service: &Service) -> Vec<Check> {
    let registry = match Registry::read(&service.sources.home) {
        Ok(registry) => registry,
        Err(failure) => {
            let fix = messages::fix_project_list();
            return vec![Check::trouble("projects", Status::Warn, failure.message, fix)];
        }
    };
    let followed = registry.folders.iter().filter(|(_, folder)| registry.followed.contains(&folder.project));
    let trouble = followed.filter_map(|(path, folder)| {
        let project = Project { name: folder.project.clone(), root: path.into() };
        let outcome =
            TeamFile::read(service, &project).and_then(|file| file.exists().then(|| file.follow(true)).transpose());
        let fix = messages::fix_team_file();
        Some(Check::trouble("team", Status::Warn, outcome.err()?.message, fix))
    });
    trouble.collect()
}
