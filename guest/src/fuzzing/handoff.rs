//! A .mmr file that can be read can also be stored, and comes back as it was read.

use crate::Engine;
use crate::api::{Fault, HandoffQuery, Integrity};
use crate::testing::Rig;

pub fn run(input: &[u8]) {
    let mut rig = Rig::new();
    let mut read = |text: String, resume| {
        rig.call(Engine::mmr_read, &HandoffQuery { text: Some(text), hash: None, resume: Some(resume) })
    };
    let first = match read(String::from_utf8_lossy(input).into_owned(), true) {
        Err(Fault::Invalid(_)) => return,
        outcome => outcome.expect("a file is read, or refused as invalid"),
    };
    let again = read(first.text.clone(), false).expect("what was written can be read");
    assert_eq!((again.text, again.integrity), (first.text, Integrity::Verified));
}

pub fn seeds() -> Vec<Vec<u8>> {
    super::as_bytes(&[
        include_str!("../../../tests/fixtures/v1/handoff.mmr"),
        "\u{feff}@session Shed.v1\r\n$TIME 2025-07-26T10:00+08:00\r\n$MODEL m\r\n$PREV #1a2b3c4d\r\n>insights\r\n* 屋顶漏水\r\n\
         >STATE_OBJECTS\r\n$pump.on=yes\r\n>MOOD\r\nfine\r\n[[CODE:1]]\r\nlet a = 1;\r\n[[/CODE:1]]\r\n@CHECKSUM#7a3f9b2\r\nmore",
    ])
}
