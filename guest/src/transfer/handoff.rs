//! Makes a memory of each item of a handoff.

use crate::access::Access;
use crate::api::{HandoffQuery, HandoffText, Integrity, Result, Unpacked};
use crate::call::Call;
use crate::handoff;
use serde_json::json;

const CODE_IS_SKIPPED: &str = "code blocks, which `mymem mmr read --resume` hands over";

pub fn unpack_handoff(call: &Call, access: &Access, request: &HandoffText) -> Result<Unpacked> {
    let file =
        handoff::read(call, access, &HandoffQuery { text: Some(request.text.clone()), hash: None, resume: None })?;
    let open_loops = file.open_loops.iter().map(|item| format!("Open: {item}"));
    let texts = file.insights.iter().chain(&file.state).cloned().chain(open_loops);
    let line = |text| json!({"text": text, "at": file.time, "session": file.name, "tags": ["handoff"]}).to_string();
    let skipped = (!file.code.is_empty()).then(|| (CODE_IS_SKIPPED.to_owned(), file.code.len() as f64));
    let warning = (file.integrity != Integrity::Verified).then(|| "its checksum does not vouch for it".to_owned());
    Ok(Unpacked {
        lines: texts.map(line).collect(),
        skipped: Vec::from_iter(skipped),
        warnings: Vec::from_iter(warning),
    })
}
