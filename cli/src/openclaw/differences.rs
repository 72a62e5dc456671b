//! What OpenClaw's built-in memory does and MyMem does not, for `setup` to say before it changes anything.

use super::checks::SLOT;
use super::config_file::{ConfigFile, at};

/// Nothing once MyMem holds the slot, or if no memory plugin does.
pub fn what_stops() -> Vec<String> {
    let Some(file) = ConfigFile::find().and_then(|path| ConfigFile::read(&path).ok()) else { return Vec::new() };
    let settings = &file.settings;
    match at(settings, SLOT).as_str() {
        Some("mymem" | "none") => return Vec::new(),
        Some(other) if other != "memory-core" => return vec![format!("The plugin {other} stops, with its tools.")],
        _ => {}
    }
    let dreams = at(settings, "plugins.entries.memory-core.config.dreaming.enabled") != false;
    let flushes = at(settings, "agents.defaults.compaction.memoryFlush.enabled").is_null();
    let lines = [
        (
            dreams,
            "Dreaming stops: nothing is promoted into MEMORY.md or written to DREAMS.md, since MyMem never writes to a note.",
        ),
        (
            flushes,
            "The turn that saves notes before a compaction stops, since MyMem keeps every turn. To keep it, set \
             agents.defaults.compaction.memoryFlush.enabled to true.",
        ),
        (true, "Of `openclaw memory`, only search, status and index go on."),
        (
            true,
            "Notes and your own reminders are yours alone: no guest or group gets them, nor a run that OpenClaw does not make as you.",
        ),
        (true, "Earlier conversations are searched only once they are imported."),
    ];
    lines.into_iter().filter(|(applies, _)| *applies).map(|(_, line)| line.to_owned()).collect()
}
