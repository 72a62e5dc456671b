//! The reflections and the handoff chain of one agent and audience.

use crate::access::Access;
use crate::api::*;
use crate::call::Call;
use crate::handoff::{self, Chain, Handoff};
use crate::reflect::{self, Insight, Kind, Reflection};

pub fn journal(call: &Call, access: &Access, _: &StatsRequest) -> Result<Journal> {
    let Some(namespace) = access.private() else {
        return Ok(Journal { reflections: Vec::new(), handoffs: Vec::new() });
    };
    let reflections = reflect::read(call.host, &namespace)?.value.into_iter().rev().map(review).collect();
    let chain = Chain::read(call.host, &namespace)?.value.0;
    let open = |handoff: &Handoff| {
        handoff::read(call, access, &HandoffQuery { text: None, hash: Some(handoff.document.hash()), resume: None })
    };
    Ok(Journal { reflections, handoffs: chain.iter().rev().map(open).collect::<Result<_>>()? })
}

fn review(reflection: Reflection) -> Review {
    let finding = |Insight { kind, text, quote }| {
        let kind = match kind {
            Kind::Task => "task",
            Kind::Decision => "decision",
            Kind::Preference => "preference",
            Kind::Lesson => "lesson",
            Kind::OpenLoop => "open loop",
        };
        Finding { kind: kind.into(), text, quote }
    };
    Review {
        began: reflection.from.to_string(),
        ended: reflection.at.to_string(),
        session: reflection.session,
        findings: reflection.insights.into_iter().map(finding).collect(),
    }
}
