//! Finds an agent's stored sessions: `agent/openclaw-agent.sqlite`, and the JSON Lines files in `sessions/` that
//! older versions keep.

use super::store::{Place, Session, Store, holds_transcripts, title_of};
use super::{entries, is_event, stream};
use crate::sources::conversations::model::given;
use crate::sources::conversations::reading::Reading;
use crate::sources::{Format, is_named};
use serde_json::Value;
use std::collections::{HashMap, HashSet};
use std::path::{Path, PathBuf};

const DATABASE: &str = "openclaw-agent.sqlite";
const INDEX: &str = "sessions.json";

/// Where a store is, and which part of it is asked for.
pub struct Location {
    database: PathBuf,
    /// The folder of its files.
    sessions: PathBuf,
    part: Part,
}

#[derive(PartialEq)]
enum Part {
    All,
    Database,
    File(PathBuf),
}

impl Location {
    pub fn in_state(state: &Path) -> Vec<Self> {
        entries(&state.join("agents")).iter().filter_map(|agent| Self::of_agent(agent)).collect()
    }

    /// An agent's folder, one of the two in it, a folder of transcripts, or the folder of all agents.
    pub fn in_folder(folder: &Path) -> Vec<Self> {
        let of_database = || Some(folder.join(DATABASE)).filter(|file| file.is_file()).map(Self::of_database);
        let of_files = || has_transcripts(folder).then(|| Self::of_files(folder, Part::All));
        match Self::of_agent(folder).or_else(of_database).or_else(of_files) {
            Some(location) => vec![location],
            None if is_named(folder, "agents") => entries(folder).iter().filter_map(|it| Self::of_agent(it)).collect(),
            None => Vec::new(),
        }
    }

    pub fn of_file(path: &Path) -> Option<Self> {
        let folder = std::path::absolute(path).ok()?.parent()?.to_owned();
        if matches!(Format::of(path), Format::Database) {
            let has_events = holds_transcripts(path);
            return has_events.unwrap_or(is_named(path, DATABASE)).then(|| Self::of_database(path.into()));
        }
        if is_named(path, INDEX) && has_transcripts(&folder) {
            return Some(Self::of_files(&folder, Part::All));
        }
        is_transcript(path).then(|| Self::of_files(&folder, Part::File(path.into())))
    }

    fn of_agent(folder: &Path) -> Option<Self> {
        let location = Self::of_files(&std::path::absolute(folder).ok()?.join("sessions"), Part::All);
        (location.database.is_file() || has_transcripts(&location.sessions)).then_some(location)
    }

    fn of_database(database: PathBuf) -> Self {
        let folder = database.canonicalize().unwrap_or_default().parent().map(Path::to_owned).unwrap_or_default();
        let sessions = if is_named(&folder, "agent") { folder.with_file_name("sessions") } else { folder };
        Self { database, sessions, part: Part::Database }
    }

    fn of_files(sessions: &Path, part: Part) -> Self {
        let sessions = std::path::absolute(sessions).unwrap_or_else(|_| sessions.into());
        Self { database: sessions.with_file_name("agent").join(DATABASE), sessions, part }
    }

    /// Lists its sessions, and reports what keeps it from that.
    pub fn open(&self, reading: &mut Reading) -> Store {
        let mut store = Store::new(self.agent(), &self.database, self.sessions.join("cold"));
        if self.database.is_file()
            && let Err(error) = store.list_database(&self.database)
        {
            reading.bad_file(self.database.display(), format_args!("it cannot be read as OpenClaw's store: {error}"));
        }
        let index = read_index(&self.sessions.join(INDEX), reading);
        match &self.part {
            Part::Database => {}
            Part::All => {
                // The database has its own copy of every archive, and of what was migrated into it.
                let known: HashSet<String> = store.sessions.iter().map(|session| session.id.clone()).collect();
                let files = entries(&self.sessions).into_iter().filter(|path| has_transcript_name(path));
                store.sessions.extend(files.map(|it| of_file(it, &index)).filter(|it| !known.contains(&it.id)));
            }
            Part::File(path) => {
                let mut session = of_file(path.clone(), &index);
                let known = store.sessions.iter().find(|known| known.id == session.id);
                session.key = session.key.or_else(|| known?.key.clone());
                // Whoever names a deleted conversation's file wants it back.
                session.is_deleted = false;
                store.sessions = vec![session];
            }
        }
        store
    }

    /// The `ID` of `agents/ID/sessions`.
    fn agent(&self) -> Option<String> {
        let folder = self.sessions.parent().filter(|it| it.parent().is_some_and(|above| is_named(above, "agents")))?;
        Some(folder.file_name()?.to_string_lossy().into_owned())
    }
}

fn is_transcript(path: &Path) -> bool {
    stream::open(path).is_ok_and(|source| stream::has_early_line(source, is_event))
}

fn has_transcripts(folder: &Path) -> bool {
    entries(folder).iter().any(|path| has_transcript_name(path) && is_transcript(path))
}

/// `ID.jsonl`, or its archive after a reset or a deletion. Checkpoints, trajectories and backups are only copies.
fn has_transcript_name(path: &Path) -> bool {
    let name = path.file_name().unwrap_or_default().to_string_lossy();
    let Some((stem, ending)) = name.split_once(".jsonl") else { return false };
    let is_copy = stem.ends_with(".trajectory") || stem.contains(".checkpoint.");
    let is_archive = ending.starts_with(".reset.") || ending.starts_with(".deleted.");
    path.is_file() && !is_copy && (ending.is_empty() || is_archive)
}

/// The key and the entry of each current session, by its id and by its file's name.
fn read_index(path: &Path, reading: &mut Reading) -> HashMap<String, (String, Value)> {
    let mut index = HashMap::new();
    if !path.is_file() {
        return index;
    }
    let read = || {
        let bytes =
            std::fs::File::open(path).and_then(|file| mymem_files::read_up_to(file, crate::sources::WHOLE_BYTES));
        let bytes = bytes.map_err(|error| error.to_string())?.ok_or("it is too large to be a list of sessions")?;
        stream::parse(&mymem_files::decode(bytes).map_err(|error| error.to_string())?)
    };
    let listed = read().inspect_err(|cause| reading.bad_file(path.display(), cause)).unwrap_or_default();
    for (key, entry) in listed.as_object().into_iter().flatten() {
        let file =
            given(&entry["sessionFile"]).and_then(|file| file.rsplit(['/', '\\']).next()?.strip_suffix(".jsonl"));
        for name in file.into_iter().chain(given(&entry["sessionId"])) {
            index.insert(name.to_owned(), (key.clone(), entry.clone()));
        }
    }
    index
}

fn of_file(path: PathBuf, index: &HashMap<String, (String, Value)>) -> Session {
    let name = path.file_name().unwrap_or_default().to_string_lossy().into_owned();
    let (stem, ending) = name.split_once(".jsonl").unwrap_or((&name, ""));
    let id = stem.split_once("-topic-").map_or(stem, |(id, _)| id);
    let (key, entry) =
        index.get(stem).or(index.get(id)).map_or((None, &Value::Null), |(key, entry)| (Some(key), entry));
    Session {
        id: given(&entry["sessionId"]).unwrap_or(id).to_owned(),
        key: key.cloned(),
        title: title_of(entry),
        channel: given(&entry["origin"]["provider"]).or(given(&entry["lastChannel"])).map(str::to_owned),
        is_current: key.is_some() && ending.is_empty(),
        is_deleted: ending.starts_with(".deleted."),
        place: Place::File(path),
    }
}
