//! One agent's stored sessions: `agent/openclaw-agent.sqlite`, and the JSON Lines files in `sessions/` that older
//! versions keep. Nothing is written to either.

use super::{entries, is_event, stream};
use crate::sources::conversations::model::given;
use crate::sources::conversations::reading::{BAD_CONVERSATION, BAD_LINE, Reading};
use crate::sources::{Format, is_named};
use mymem_session_key::chat_id;
use rusqlite::{Connection, OpenFlags, OptionalExtension};
use serde_json::Value;
use std::collections::{HashMap, HashSet};
use std::io::Read;
use std::path::{Path, PathBuf};

const DATABASE: &str = "openclaw-agent.sqlite";
const INDEX: &str = "sessions.json";

/// By the id that a message's label gives.
pub type Chats = HashMap<String, Chat>;

pub struct Chat {
    pub channel: String,
    pub id: String,
    pub is_shared: bool,
}

pub struct Session {
    pub id: String,
    pub key: Option<String>,
    pub title: Option<String>,
    /// The channel of its latest message.
    pub channel: Option<String>,
    /// Whether its key still leads to it.
    pub is_current: bool,
    pub is_deleted: bool,
    place: Place,
}

enum Place {
    Events,
    /// Packed in the database, under this name.
    Archive(String),
    File(PathBuf),
}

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
            let has_events = open(path).and_then(|database| has_table(&database, "transcript_events"));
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
        let mut store = Store {
            agent: self.agent(),
            chats: Chats::new(),
            sessions: Vec::new(),
            database: None,
            name: self.database.display().to_string(),
            cold_folder: self.sessions.join("cold"),
        };
        if self.database.is_file()
            && let Err(error) = store.list_database(&self.database)
        {
            reading.bad_file(&store.name, format_args!("it cannot be read as OpenClaw's store: {error}"));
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

/// A chat on a channel has its address as its display name, and that is no title.
fn title_of(entry: &Value) -> Option<String> {
    let generated = given(&entry["displayName"]).filter(|_| entry["delivery"]["kind"] == "internal");
    given(&entry["label"]).or(generated).map(str::to_owned)
}

pub struct Store {
    pub agent: Option<String>,
    pub chats: Chats,
    pub sessions: Vec<Session>,
    database: Option<Connection>,
    /// The database's path, for messages.
    name: String,
    cold_folder: PathBuf,
}

impl Store {
    fn list_database(&mut self, path: &Path) -> rusqlite::Result<()> {
        let database = open(path)?;
        // Before it held transcripts, this database held other things.
        if !has_table(&database, "transcript_events")? {
            return Ok(());
        }
        let agent = "SELECT agent_id FROM schema_meta WHERE agent_id IS NOT NULL";
        self.agent = database.query_row(agent, [], |row| row.get(0)).optional()?.or(self.agent.take());
        self.chats = chats(&database)?;
        self.sessions = archives(&database)?;
        self.sessions.extend(windows(&database)?);
        self.database = Some(database);
        Ok(())
    }

    /// Visits the events of a session in the order that they were written, and reports what cannot be read.
    pub fn read(&self, session: &Session, reading: &mut Reading, visit: impl FnMut(Value)) {
        let name = format!("{}, session {}", self.name, session.id);
        let outcome = match (&session.place, &self.database) {
            (Place::File(path), _) => {
                return stream::read_lines(&path.display().to_string(), stream::open(path), reading, visit);
            }
            (Place::Archive(archive), Some(database)) => {
                let query = "SELECT archive_blob FROM session_transcript_archives WHERE archive_name = ?";
                let blob = database.query_row(query, [archive], |row| row.get(0));
                blob.map(|blob| stream::read_lines(&name, stream::open_blob(blob), reading, visit))
            }
            (Place::Events, Some(database)) => self.read_events(database, &session.id, &name, reading, visit),
            (_, None) => Ok(()),
        };
        outcome.unwrap_or_else(|error| reading.problem(BAD_CONVERSATION, name, error));
    }

    /// An idle session's events may have moved to cold storage, which is a packed file or a blob of their rows.
    fn read_events(
        &self,
        database: &Connection,
        id: &str,
        name: &str,
        reading: &mut Reading,
        mut visit: impl FnMut(Value),
    ) -> rusqlite::Result<()> {
        if let Some((file, blob)) = cold_archive(database, id)? {
            let source = blob.map_or_else(|| stream::open(&self.cold_folder.join(&file)), stream::open_blob);
            stream::read_lines(&format!("{name}, cold archive {file}"), source, reading, |record| {
                let event = record["row"]["event_json"].as_str().map(stream::parse);
                event.into_iter().flatten().for_each(&mut visit);
            });
        }
        // Older schemas have no `event_zstd`.
        let mut statement = database.prepare("SELECT * FROM transcript_events WHERE session_id = ? ORDER BY seq")?;
        let mut rows = statement.query([id])?;
        while let Some(row) = rows.next()? {
            let json = match row.get::<_, Option<String>>("event_json")? {
                Some(json) => Ok(json),
                None => unpacked(row.get("event_zstd")?).map_err(|error| error.to_string()),
            };
            match json.and_then(|json| stream::parse(&json)) {
                Ok(event) => visit(event),
                Err(cause) => {
                    reading.problem(BAD_LINE, format_args!("{name}, event {}", row.get::<_, i64>("seq")?), cause)
                }
            }
        }
        Ok(())
    }
}

fn open(path: &Path) -> rusqlite::Result<Connection> {
    Connection::open_with_flags(path, OpenFlags::SQLITE_OPEN_READ_ONLY)
}

fn has_table(database: &Connection, table: &str) -> rusqlite::Result<bool> {
    database.query_row("SELECT count(*) FROM sqlite_master WHERE name = ?", [table], |row| row.get(0))
}

fn unpacked(blob: Vec<u8>) -> std::io::Result<String> {
    let mut json = String::new();
    stream::open_blob(blob)?.take(stream::MAX_VALUE_BYTES).read_to_string(&mut json)?;
    Ok(json)
}

/// OpenClaw may list one chat both as a group and as direct. A chat that was once seen to be shared stays so.
fn chats(database: &Connection) -> rusqlite::Result<Chats> {
    let mut statement =
        database.prepare("SELECT conversation_id, channel, peer_id, kind <> 'direct' FROM conversations")?;
    let read = |row: &rusqlite::Row| {
        let (channel, peer): (String, String) = (row.get(1)?, row.get(2)?);
        Ok((row.get(0)?, Chat { id: chat_id(&channel, &peer).to_owned(), channel, is_shared: row.get(3)? }))
    };
    let mut chats = statement.query_map([], read)?.collect::<rusqlite::Result<Chats>>()?;
    let address = |chat: &Chat| (chat.channel.clone(), chat.id.clone());
    let shared: HashSet<_> = chats.values().filter(|chat| chat.is_shared).map(address).collect();
    chats.values_mut().for_each(|chat| chat.is_shared = shared.contains(&address(chat)));
    Ok(chats)
}

fn windows(database: &Connection) -> rusqlite::Result<Vec<Session>> {
    let query = "SELECT session_id, session_key, channel, session_id IS current_session_id, entry_json
        FROM session_windows LEFT JOIN session_nodes USING (session_key) ORDER BY session_windows.created_at";
    let read = |row: &rusqlite::Row| {
        let entry = row.get::<_, Option<String>>(4)?.and_then(|json| stream::parse(&json).ok());
        Ok(Session {
            id: row.get(0)?,
            key: row.get(1)?,
            title: entry.as_ref().and_then(title_of),
            channel: row.get(2)?,
            is_current: row.get(3)?,
            is_deleted: false,
            place: Place::Events,
        })
    };
    database.prepare(query)?.query_map([], read)?.collect()
}

fn archives(database: &Connection) -> rusqlite::Result<Vec<Session>> {
    if !has_table(database, "session_transcript_archives")? {
        return Ok(Vec::new());
    }
    let query = "SELECT session_id, session_key, reason = 'deleted', archive_name
        FROM session_transcript_archives ORDER BY created_at";
    let read = |row: &rusqlite::Row| {
        let (id, key, is_deleted) = (row.get(0)?, row.get(1)?, row.get(2)?);
        Ok(Session {
            id,
            key,
            title: None,
            channel: None,
            is_current: false,
            is_deleted,
            place: Place::Archive(row.get(3)?),
        })
    };
    database.prepare(query)?.query_map([], read)?.collect()
}

/// The name of a session's cold archive, and its bytes if they are in the database.
fn cold_archive(database: &Connection, id: &str) -> rusqlite::Result<Option<(String, Option<Vec<u8>>)>> {
    if !has_table(database, "session_transcript_cold_archives")? {
        return Ok(None);
    }
    let query = "SELECT archive_name, archive_blob FROM session_transcript_cold_archives WHERE session_id = ?";
    database.query_row(query, [id], |row| Ok((row.get(0)?, row.get(1)?))).optional()
}
