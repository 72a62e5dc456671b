//! Any frame is unpacked within the limit or refused, and any content of a batch can be searched, changed and moved.

use crate::api::{Entry, ExportRequest, Value};
use crate::store::batch::Batch;
use crate::store::frame::{self, Algorithm, MAX_BYTES};
use crate::testing::Rig;
use crate::{Engine, search};
use serde_json::json;

thread_local! {
    static COLD: (Rig, Entry) = {
        let mut rig = Rig::new();
        let line = |text| json!({"text": text, "at": "2029-01-01", "session": "s", "tags": ["garden"]});
        rig.import(["The fig ripened", "阳台的 fig 熟了"].map(line)).expect("the lines are sound");
        rig.pass(crate::model::Timestamp::DAY);
        rig.maintain();
        let batch = crate::store::scan_prefix(&*rig.host, "batch/").ok().and_then(|mut batches| batches.pop());
        (rig, batch.expect("old memories are packed"))
    };
}

/// A frame's checksum guards its content. So an input that is no frame is taken for content, and packed.
pub fn run(input: &[u8]) {
    let packed = match std::str::from_utf8(input) {
        Ok(content) if content.starts_with('{') => {
            let algorithm = [Algorithm::Lz4, Algorithm::Zstd][input.len() % 2];
            let packed = frame::pack(algorithm, content);
            assert_eq!(frame::unpack(&packed), Ok((algorithm, content.to_owned())));
            packed
        }
        _ => input.to_vec(),
    };
    let entry = Entry { value: Value::Bytes(packed), ..COLD.with(|(_, entry)| entry.clone()) };
    let Ok(batch) = Batch::from_entry(&entry) else { return };
    assert!(batch.content.len() <= MAX_BYTES && batch.records().count() == batch.slots.len());
    let mut rig = COLD.with(|(rig, _)| super::copy_of(rig));
    rig.host.world.records.borrow_mut().entry(entry.key).and_modify(|(value, _)| *value = entry.value);
    let found = rig.call(Engine::mymem_recall, &search::plain_request("fig")).expect("damage does not stop a recall");
    let _ = rig.call(Engine::export_lines, &ExportRequest { after: None, scope: None });
    found.memories.first().into_iter().for_each(|hit| drop(rig.forget(&hit.id, true)));
}

pub fn seeds() -> Vec<Vec<u8>> {
    let content = COLD.with(|(_, entry)| Batch::from_entry(entry)).expect("the batch is sound").content;
    let mut unchecked = frame::pack(Algorithm::Zstd, &content);
    // Without the checksum and its flag, so that a changed block can still be unpacked.
    unchecked[4] &= !4;
    unchecked.truncate(unchecked.len() - 4);
    vec![frame::pack(Algorithm::Lz4, &content), frame::pack(Algorithm::Zstd, &content), unchecked, content.into()]
}
