//! OpenClaw's conversations: the transcripts in each agent's store, and the notes of its `session-memory` hook.

mod audience;
mod installation;
mod location;
mod session_note;
mod store;
mod transcript;

pub use installation::Installation;
pub use session_note::is_session_note;
pub use transcript::is_event;

use super::reading::{BAD_CONVERSATION, Reading};
use super::{Agent, Audience, Conversation, Message, entries, note_files::NoteFiles, stream};
use crate::failure::Result;
use audience::Evidence;
use location::Location;
use mymem_session_key::SessionKey;
use session_note::SessionNote;
use std::collections::{BTreeMap, HashMap, HashSet};
use std::path::{Path, PathBuf};
use store::{Session, Store};
use transcript::{Transcript, Turn};

pub const UNKNOWN_AUDIENCE: &str = "messages of unknown audience";
const AUTOMATED_TURN: &str = "heartbeats and other messages that no person sent";
const AUTOMATED_SESSION: &str = "incognito, cron, heartbeat, webhook and subagent conversations";
const EMPTY: &str = "transcripts with no message of a user";
const DELETED: &str = "conversations that were deleted in OpenClaw";

/// What to read of one installation.
pub struct Selection {
    installation: Installation,
    stores: Vec<Location>,
    notes: Vec<PathBuf>,
}

/// Whether a state folder has a store or a workspace that holds conversations.
pub fn are_in_state(state: &Path) -> bool {
    Selection::of_folder(state).is_some()
}

impl Selection {
    /// An agent's database, one transcript, `sessions.json`, or one note.
    pub fn of_file(path: &Path) -> Option<Self> {
        let Some(store) = Location::of_file(path) else { return Self::of_notes(vec![path.into()]) };
        Some(Self { installation: Installation::around(path), stores: vec![store], notes: Vec::new() })
    }

    /// The state folder with the notes of its workspaces, the folder of all agents, or a folder of one agent.
    pub fn of_folder(folder: &Path) -> Option<Self> {
        let mut stores = Location::in_state(folder);
        let is_state = !stores.is_empty() || folder.join(installation::CONFIG_FILE).is_file();
        if !is_state {
            stores = Location::in_folder(folder);
        }
        if !is_state && stores.is_empty() {
            return None;
        }
        let installation = if is_state { Installation::at(folder) } else { Installation::around(folder) };
        let workspaces = installation.workspaces.iter().filter(|_| is_state);
        let notes: Vec<_> =
            workspaces.flat_map(|it| NoteFiles::of(it).files).filter(|it| is_session_note(it)).collect();
        (!stores.is_empty() || !notes.is_empty()).then_some(Self { installation, stores, notes })
    }

    /// Those of some Markdown files that the hook wrote.
    pub fn of_notes(mut notes: Vec<PathBuf>) -> Option<Self> {
        notes.retain(|path| is_session_note(path));
        Some(Self { installation: Installation::around(notes.first()?), stores: Vec::new(), notes })
    }

    pub fn is_only_notes(&self) -> bool {
        self.stores.is_empty()
    }

    /// A note repeats the end of a transcript without its senders and times. So where the transcript is still stored,
    /// that is read in its place: all of it, or only the note's turns if only notes were asked for.
    pub fn read(&self, is_only_user: bool, reading: &mut Reading) -> Result<()> {
        let notes = self.notes_by_session(reading);
        let behind_notes = self.installation.state.iter().filter(|_| self.is_only_notes());
        let behind_notes: Vec<_> = behind_notes.flat_map(|state| Location::in_state(state)).collect();
        let stores: Vec<Store> = self.stores.iter().chain(&behind_notes).map(|it| it.open(reading)).collect();
        let mut parts: Vec<Part> = Vec::new();
        for store in &stores {
            let wanted = store.sessions.iter().filter(|it| !self.is_only_notes() || notes.contains_key(&it.id));
            parts.extend(wanted.map(|session| Part::Stored(store, session)));
        }
        let stored: HashSet<&String> = stores.iter().flat_map(|store| &store.sessions).map(|it| &it.id).collect();
        parts.extend(notes.iter().filter(|(id, _)| !stored.contains(id)).flat_map(|(_, notes)| notes).map(Part::Note));
        let reader = Reader { selection: self, notes: &notes, is_only_user };
        reading.each(&parts, |part, reading| match part {
            Part::Stored(store, session) => reader.read_stored(store, session, reading),
            Part::Note(note) => reader.read_note(note, reading),
        })
    }

    fn notes_by_session(&self, reading: &mut Reading) -> BTreeMap<String, Vec<SessionNote>> {
        let mut notes: BTreeMap<String, Vec<SessionNote>> = BTreeMap::new();
        for path in &self.notes {
            match SessionNote::read(path) {
                Ok(note) => notes.entry(note.id.clone()).or_default().push(note),
                Err(cause) => reading.problem(BAD_CONVERSATION, path.display(), cause),
            }
        }
        notes
    }
}

enum Part<'a> {
    Stored(&'a Store, &'a Session),
    Note(&'a SessionNote),
}

struct Reader<'a> {
    selection: &'a Selection,
    /// By their session's id.
    notes: &'a BTreeMap<String, Vec<SessionNote>>,
    is_only_user: bool,
}

/// Some turns that no reset divides.
struct Window {
    agent: Agent,
    session: String,
    title: Option<String>,
    turns: Vec<Turn>,
}

impl Reader<'_> {
    fn read_stored(&self, store: &Store, session: &Session, reading: &mut Reading) -> Result<()> {
        let notes = self.notes.get(&session.id).map_or(&[][..], Vec::as_slice);
        // An archive does not say whose it was, and a note does.
        let key = session.key.as_deref().or(notes.first().map(|note| &*note.key)).unwrap_or_default();
        if session.is_deleted || is_automated(SessionKey(key)) {
            reading.skip(if session.is_deleted { DELETED } else { AUTOMATED_SESSION }, 1);
            return Ok(());
        }
        let mut transcript = Transcript::default();
        store.read(session, reading, |event| transcript.add(&event));
        reading.skip(EMPTY, usize::from(transcript.is_empty()));
        transcript.drop_inherited_turns(SessionKey(key).group().is_some());
        if self.selection.is_only_notes() {
            let noted: HashSet<&str> = notes.iter().flat_map(SessionNote::texts).collect();
            transcript.keep_turns(|turn| turn.messages.iter().take(1).any(|prompt| noted.contains(&*prompt.text)));
        }
        let agent =
            SessionKey(key).agent().or(store.agent.as_deref()).map_or(Agent::Given, |it| Agent::Named(it.into()));
        let evidence = self.evidence(key, &store.chats, session.channel.as_deref());
        let windows = transcript.into_windows();
        let count = windows.len();
        for (number, turns) in (1..).zip(windows) {
            // The hooks go on under the key, so only what they would continue has that name.
            let is_live = session.is_current && number == count;
            let name = if is_live { key.to_owned() } else { format!("{key}#{}.{number}", session.id) };
            let title = session.title.clone().filter(|_| is_live);
            hand_over(Window { agent: agent.clone(), session: name, title, turns }, &evidence, reading)?;
        }
        Ok(())
    }

    fn read_note(&self, note: &SessionNote, reading: &mut Reading) -> Result<()> {
        let key = SessionKey(&note.key);
        if is_automated(key) {
            reading.skip(AUTOMATED_SESSION, 1);
            return Ok(());
        }
        let agent = key.agent().map_or(Agent::Given, |agent| Agent::Named(agent.into()));
        let session = format!("{}#{}", note.key, note.ended.as_second());
        let no_chats = HashMap::new();
        let evidence = self.evidence(&note.key, &no_chats, note.channel.as_deref());
        hand_over(Window { agent, session, title: None, turns: note.turns() }, &evidence, reading)
    }

    fn evidence<'a>(&'a self, key: &'a str, chats: &'a store::Chats, channel: Option<&'a str>) -> Evidence<'a> {
        let installation = &self.selection.installation;
        Evidence { key: SessionKey(key), chats, last_channel: channel, installation, is_only_user: self.is_only_user }
    }
}

fn is_automated(key: SessionKey) -> bool {
    key.trigger().is_some() || key.is_for_automation()
}

/// A session may be shared, so each audience gets its own turns as a conversation.
fn hand_over(window: Window, evidence: &Evidence, reading: &mut Reading) -> Result<()> {
    let mut by_audience: BTreeMap<Audience, Vec<Message>> = BTreeMap::new();
    for mut turn in window.turns {
        if turn.is_automated {
            reading.skip(AUTOMATED_TURN, turn.messages.len());
            continue;
        }
        let Some(audience) = evidence.audience(&turn.label) else {
            reading.skip(UNKNOWN_AUDIENCE, turn.messages.len());
            continue;
        };
        if let (Audience::Group { channel, .. }, Some(prompt)) = (&audience, turn.messages.first_mut()) {
            prompt.is_from_owner = Some(evidence.is_owner(&turn.label, Some(channel)));
            prompt.sender = turn.label.sender;
        }
        by_audience.entry(audience).or_default().extend(turn.messages);
    }
    // A title may tell of what someone else said.
    let title = window.title.filter(|_| by_audience.len() == 1 && !evidence.installation.is_main(evidence.key));
    for (audience, messages) in by_audience {
        let (agent, session) = (window.agent.clone(), window.session.clone());
        reading.hand_over(Conversation { agent, session, audience, title: title.clone(), messages })?;
    }
    Ok(())
}
