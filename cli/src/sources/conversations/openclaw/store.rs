//! Reads the sessions of one agent, from its database or its files. It writes to neither.

use super::stream;
use crate::sources::conversations::model::given;
use crate::sources::conversations::reading::{BAD_CONVERSATION, BAD_LINE, Reading};
use mymem_session_key::chat_id;
use rusqlite::{Connection, OpenFlags, OptionalExtension};
use serde_json::Value;
use std::collections::{HashMap, HashSet};
use std::io::Read;
use std::path::{Path, PathBuf};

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
    pub place: Place,
}

pub enum Place {
    Events,
    /// Packed in the database, under this name.
    Archive(String),
    File(PathBuf),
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
    /// One with no sessions yet.
    pub fn new(agent: Option<String>, database: &Path, cold_folder: PathBuf) -> Self {
        let name = database.display().to_string();
        Self { agent, chats: Chats::new(), sessions: Vec::new(), database: None, name, cold_folder }
    }

    pub fn list_database(&mut self, path: &Path) -> rusqlite::Result<()> {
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

pub fn holds_transcripts(database: &Path) -> rusqlite::Result<bool> {
    has_table(&open(database)?, "transcript_events")
}

/// A chat on a channel has its address as its display name, and that is no title.
pub fn title_of(entry: &Value) -> Option<String> {
    let generated = given(&entry["displayName"]).filter(|_| entry["delivery"]["kind"] == "internal");
    given(&entry["label"]).or(generated).map(str::to_owned)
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
