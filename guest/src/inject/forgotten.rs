//! Tells the assistant what became of a request to forget a subject, so that its reply is true.

use super::Block;
use crate::access::Access;
use crate::conversation::Forgetting;
use crate::text;

const DONE: &str = "As the user asks, MyMem has just forgotten the statements below. Call no tool for that. \
    Tell the user briefly what was forgotten, and do not use it again.";
const HOW_TO_UNDO: &str = "They can bring it back with /mymem undo.";
const UNCLEAR: &str = "The user may be asking to have something forgotten.";
const NOTHING_WENT: &str = "MyMem found no clear match, and has forgotten nothing. \
    If they do mean a memory, find it with mymem_forget, or ask them which one.";
const LINE_CHARS: usize = 160;

pub fn notice(access: &Access, forgetting: &Forgetting) -> String {
    let (label, lines) = match forgetting {
        Forgetting::Done { statements, files } => {
            let label = if access.is_owner() { format!("{DONE} {HOW_TO_UNDO}") } else { DONE.to_owned() };
            let statements = statements.iter().map(|statement| text::one_line(statement, LINE_CHARS));
            (label, statements.chain(files.iter().map(|file| format!("Not reached: {file}"))).collect())
        }
        Forgetting::Unclear => (UNCLEAR.to_owned(), vec![NOTHING_WENT.to_owned()]),
    };
    let mut block = Block::new("forgotten", &label);
    block.lines = lines;
    block.written()
}
