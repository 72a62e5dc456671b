//! Notes which memories a turn was given, which its reply drew on, and which the user then corrected.
//!
//! An offer stays in this instance's memory until its turn ends, and is written with that turn's commit,
//! so a recall never writes.

use crate::access::Access;
use crate::api::{Feedback, Result, Role};
use crate::call::Call;
use crate::conversation::{Conversation, ConversationContext, Offers, Served};
use crate::index::{Corpus, IndexCache, Row};
use crate::model::{Id, Namespace, Timestamp, Turn};
use crate::reconcile::Edits;
use crate::store::Transaction;
use crate::text::{self, Pattern, pattern};

/// A reply draws on a memory when it has this share of the words that the memory adds to the prompt.
const DRAWN_ON: f32 = 0.5;

static WRONG: Pattern = pattern!(
    r"^(@\w+ )?((no|nope|um|hmm|wait|actually)\W+)*(that('s| is| was) (just )?(wrong|incorrect|not (right|true|correct)|outdated|out of date",
    r"|no longer true)|you('re| are| got (it|that)) wrong|you (mis)?remember(ed)? (it |that )?(wrong|incorrectly)|wrong($|[,.!])|not any ?more",
    r"|i never said)|^((不|不是|哎|嗯)[, ])?(你?记错了|你?说错了|你?搞错了|不对($|[,。! 吧啊])|错了|不是这样|我(从来)?没说过|早就不是了)",
);
static BESIDE_THE_POINT: Pattern = pattern!(
    r"\b(that('s| is) (not relevant|irrelevant|unrelated|beside the point)|has nothing to do with|why (did|do) you (bring|mention))",
    r"|(跟|和|与)这个?(没有?关系|无关)|不相关|别再?提",
);

/// A turn that has ended.
pub struct Exchange<'a> {
    pub turns: &'a [Turn],
    /// Whether the assistant finished its reply.
    pub success: bool,
}

impl Exchange<'_> {
    fn said_by(&self, role: Role) -> String {
        let turns = self.turns.iter().filter(|turn| turn.role() == role);
        turns.map(|turn| turn.text.as_str()).collect::<Vec<_>>().join("\n")
    }
}

/// At a turn's end: counts a correction of the turn before, and then the use of what this turn was given.
pub fn count_use(
    call: &Call,
    indexes: &mut IndexCache,
    offers: &Offers,
    access: &Access,
    transaction: &mut Transaction,
    conversation: &mut Conversation,
    exchange: &Exchange,
) -> Result<()> {
    let offer = offers.of(conversation.context.id()).cloned().unwrap_or_default();
    let offered = &offer.memories;
    if offer.all().next().is_none() && conversation.served.is_empty() {
        return Ok(());
    }
    let namespaces =
        load_holders(indexes, access, offered.iter().copied().chain(conversation.served.iter().map(|it| it.id)))?;
    let corpus = indexes.corpus(&namespaces);
    let mut edits = Edits::default();
    if let Some(feedback) = correction(&exchange.said_by(Role::User)).filter(|_| call.config.learning) {
        correct(&corpus, &mut edits, &mut conversation.served, feedback, call.now)?;
    }
    conversation.served = served(&corpus, offered, exchange)?;
    if call.config.learning && exchange.success {
        // That a passage went unused says little, and is not worth a write in every turn.
        let is_fact = |id: Id| corpus.find(id).is_some_and(|doc| !corpus.row(doc).has(Row::PASSAGE));
        for Served { id, used, .. } in conversation.served.iter().filter(|served| served.used || is_fact(served.id)) {
            let usage = &mut edits.change_id(&corpus, *id)?.usage;
            usage.shown += 1;
            if *used {
                usage.used += 1;
                usage.used_at = Some(call.now);
            }
        }
    }
    let background = offer.all().skip(offered.len());
    conversation.served.extend(background.map(|id| Served { id, used: false, judged: true }));
    edits.write(call, transaction)
}

/// Loads the facts, and the episodes too if some of the memories are not facts.
fn load_holders(
    indexes: &mut IndexCache,
    access: &Access,
    mut memories: impl Iterator<Item = Id>,
) -> Result<Vec<Namespace>> {
    let facts = access.readable(None)?;
    indexes.load(&facts)?;
    if memories.all(|id| indexes.corpus(&facts).find(id).is_some()) {
        return Ok(facts);
    }
    let both = access.collections(None)?;
    indexes.load(&both).map(|()| both)
}

/// The offered memories that still exist, each with whether the reply drew on it.
fn served(corpus: &Corpus, offered: &[Id], exchange: &Exchange) -> Result<Vec<Served>> {
    let asked = text::terms(&text::shorten(&exchange.said_by(Role::User), 2000));
    let answered = text::terms(&exchange.said_by(Role::Assistant));
    let mut served = Vec::new();
    for (id, doc) in offered.iter().filter_map(|id| Some((*id, corpus.find(*id)?))) {
        let mut added = text::terms(&corpus.memory(doc)?.summary());
        added.retain(|term| !asked.contains(term));
        let used = exchange.success && text::overlap(&added, &answered) >= DRAWN_ON;
        served.push(Served { id, used, judged: false });
    }
    Ok(served)
}

/// As a message arrives: if it corrects the last reply, the memories behind that reply are marked at once,
/// so that this very turn is not given them again.
pub fn notice_correction(
    call: &Call,
    indexes: &mut IndexCache,
    offers: &mut Offers,
    access: &Access,
    message: &str,
) -> Result<()> {
    let Some((feedback, context)) =
        correction(message).filter(|_| call.config.learning).zip(ConversationContext::of(access))
    else {
        return Ok(());
    };
    let id = context.id();
    let namespaces = access.collections(None)?;
    let mut conversation = Conversation::read(call.host, context, call.now)?;
    // A host may send no turn ends. The last prompt's offer is then all that is known.
    let earlier = offers.of(id).filter(|offer| offer.prompt != text::shorten(message, 200)).cloned();
    if let Some(offer) = &earlier {
        conversation.value.served =
            offer.memories.iter().map(|id| Served { id: *id, used: false, judged: false }).collect();
    }
    if conversation.value.served.iter().all(|served| served.judged) {
        return Ok(());
    }
    indexes.load(&namespaces)?;
    let mut edits = Edits::default();
    let mut transaction = call.transaction();
    correct(&indexes.corpus(&namespaces), &mut edits, &mut conversation.value.served, feedback, call.now)?;
    transaction.save(&conversation);
    edits.write(call, &mut transaction)?;
    transaction.commit()?;
    if earlier.is_some() {
        offers.withdraw(id);
    }
    Ok(())
}

fn correction(message: &str) -> Option<Feedback> {
    let opening = text::straighten(&text::fold(&text::shorten(message, 160)));
    WRONG
        .is_match(&opening)
        .then_some(Feedback::Wrong)
        .or_else(|| BESIDE_THE_POINT.is_match(&opening).then_some(Feedback::Irrelevant))
}

/// Blame goes to the memories that the reply drew on. If it drew on none, the reply may be wrong for
/// any other reason, so the best-ranked one is only marked down.
fn correct(
    corpus: &Corpus,
    edits: &mut Edits,
    served: &mut [Served],
    feedback: Feedback,
    now: Timestamp,
) -> Result<()> {
    let any_used = served.iter().any(|served| served.used);
    for (rank, served) in served.iter_mut().enumerate().filter(|(_, served)| !served.judged) {
        served.judged = true;
        if let Some(doc) = corpus.find(served.id).filter(|_| served.used || (!any_used && rank == 0)) {
            edits
                .change(corpus, doc)?
                .usage
                .take_feedback(if served.used { feedback } else { Feedback::Irrelevant }, now);
        }
    }
    Ok(())
}
