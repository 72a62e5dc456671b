//! What is particular to mem0's exports: OpenMemory's zip file, and rows of several users in one list.

use super::{Source, WHOLE_BYTES, document};
use serde::Deserialize;
use serde_json::Value;
use std::collections::BTreeSet;
use std::fs::File;
use std::path::Path;
use zip::ZipArchive;

const MEMBER: &str = "memories.json";
const NAMED_USERS: usize = 10;

/// Claude's export has a file of that name too, beside its conversations.
pub fn is_export(path: &Path) -> bool {
    let archive =
        Some(path).filter(|path| path.is_file()).and_then(|path| ZipArchive::new(File::open(path).ok()?).ok());
    archive.is_some_and(|it| {
        it.index_for_name(MEMBER).is_some() && !it.file_names().any(|name| name.contains("conversations"))
    })
}

pub fn unpack(path: &Path) -> Result<Source, String> {
    let read = || -> anyhow::Result<String> {
        let mut archive = ZipArchive::new(File::open(path)?)?;
        let bytes = mymem_files::read_up_to(archive.by_name(MEMBER)?, WHOLE_BYTES)?;
        Ok(mymem_files::decode(
            bytes.ok_or_else(|| anyhow::anyhow!("it is over the limit of {} MiB", WHOLE_BYTES >> 20))?,
        )?)
    };
    let mut source = Source::default();
    document::unpack(&read().map_err(|error| format!("{MEMBER}: {error}"))?, &mut source)?;
    Ok(source)
}

/// Leaves only one user's rows, since everyone else's would become facts about the owner.
pub fn keep_one_user(source: &mut Source, wanted: Option<&str>) -> Result<(), String> {
    if wanted.is_none() && !source.lines.contains("\"user_id\"") && !source.lines.contains("\"userId\"") {
        return Ok(());
    }
    let users: Vec<Option<String>> = source.lines.split('\n').map(user_of).collect();
    let distinct: BTreeSet<&str> = users.iter().flatten().map(String::as_str).collect();
    let names = || distinct.iter().take(NAMED_USERS).map(|name| format!("{name:?}")).collect::<Vec<_>>().join(", ");
    let wanted = match wanted {
        None if distinct.len() <= 1 => return Ok(()),
        None => {
            return Err(format!(
                "it holds the memories of {} users: {}. Choose yours with --user",
                distinct.len(),
                names()
            ));
        }
        Some(_) if distinct.is_empty() => return Err("--user is for an export of mem0, and this names no user".into()),
        Some(wanted) if !distinct.contains(wanted) => {
            return Err(format!("it has no user {wanted:?}, only {}", names()));
        }
        Some(wanted) => wanted,
    };
    let is_anothers = |user: &Option<String>| user.as_ref().is_some_and(|user| user != wanted);
    source.skip("memories of other users", users.iter().filter(|user| is_anothers(user)).count());
    let is_anyones =
        |line: &str, user: &Option<String>| distinct.len() > 1 && user.is_none() && line.contains("\"relationship\"");
    let relations = source.lines.split('\n').zip(&users).filter(|(line, user)| is_anyones(line, user)).count();
    source.skip("relations, which name no user", relations);
    // A blank line keeps the numbers of the others.
    let is_left_out = |line: &str, user: &Option<String>| is_anothers(user) || is_anyones(line, user);
    let kept = source.lines.split('\n').zip(&users).map(|(line, user)| if is_left_out(line, user) { "" } else { line });
    source.lines = kept.collect::<Vec<_>>().join("\n");
    Ok(())
}

fn user_of(line: &str) -> Option<String> {
    #[derive(Deserialize)]
    struct Row {
        #[serde(alias = "userId")]
        user_id: Value,
        text: Option<serde::de::IgnoredAny>,
    }
    let row = serde_json::from_str::<Row>(line).ok().filter(|row| row.text.is_none() && !row.user_id.is_null())?;
    Some(row.user_id.as_str().map_or_else(|| row.user_id.to_string(), str::to_owned))
}
