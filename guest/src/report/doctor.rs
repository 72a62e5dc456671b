//! Tests each part of the memory by using it, and gives the fix for what fails.

use super::losses;
use crate::access::Access;
use crate::api::*;
use crate::call::Call;
use crate::cold::report;
use crate::conversation::{Activity, is_paused};
use crate::embedding::{Embedded, Embedder};
use crate::index::{self, IndexCache, Space};
use crate::llm::reply;
use crate::model::{Audience, Namespace, Timestamp};
use crate::queue::{Job, attempts};
use crate::search::{self, Searcher};
use crate::store::{self, FACTS_FORMAT_VERSION, Head, keys};
use crate::{Host, intents, reflect, text};
use mymem_messages as messages;
use std::collections::BTreeSet;

pub fn doctor(
    call: &Call,
    indexes: &mut IndexCache,
    searcher: &mut Searcher,
    access: &Access,
    request: &DoctorRequest,
) -> Result<Diagnosis> {
    let namespaces = access.readable(None)?;
    indexes.load(&namespaces)?;
    let models = call.host.describe();
    let live = request.test_embedding != Some(false);
    // All are asked before any `pending` is passed up, so that the host can test them at once.
    let embedder = embedder(call, indexes, &mut searcher.embedder, &access.collections(None)?, live);
    let reranker = reranker(call, models.reranker, live);
    let chat = chat(call.host, access, models.chat, live);
    let archive = report::check(call.host, access);
    let mut checks = vec![
        embedder?,
        reranker?,
        chat?,
        search(call, indexes, searcher, access, &namespaces, request.query.as_deref())?,
    ];
    checks.extend([capture(call, access)?, reflection(call, access)?, jobs(call, access)?]);
    checks.extend((!call.config.injects_for(&access.agent)).then(|| passed("recall", messages::recall_off())));
    checks.extend(access.is_owner().then(|| intents(call, access)).transpose()?);
    checks.extend(archive?);
    checks.extend(losses::checks(call, indexes, access, &namespaces)?);
    let outgrown = |message| trouble("index", Health::Warn, message, messages::fix_outgrown());
    checks.extend(indexes.corpus(&namespaces).overflows().map(outgrown));
    if access.is_owner() {
        checks.push(senders(call.host)?);
    }
    checks.insert(0, writable_store(call, indexes, &namespaces)?);
    let status = checks.iter().map(|check| check.status).max().unwrap_or(Health::Ok);
    Ok(Diagnosis { status, checks })
}

fn passed(name: &str, message: impl Into<String>) -> Check {
    Check { name: name.into(), status: Health::Ok, message: message.into(), fix: None }
}

pub fn trouble(name: &str, status: Health, message: impl Into<String>, fix: impl Into<String>) -> Check {
    Check { name: name.into(), status, message: message.into(), fix: Some(fix.into()) }
}

fn writable_store(call: &Call, indexes: &IndexCache, namespaces: &[Namespace]) -> Result<Check> {
    let mut transaction = call.transaction();
    transaction.put(keys::PROBE.into(), &call.now);
    match transaction.commit() {
        Err(Fault::Storage(cause)) => {
            return Ok(trouble("store", Health::Fail, cause, messages::fix_unwritable()));
        }
        outcome => outcome?,
    }
    let current = indexes.corpus(namespaces).rows().filter(|(_, row)| row.is_current()).count();
    Ok(passed("store", messages::store_works(indexes.baseline().format.max(FACTS_FORMAT_VERSION), current)))
}

/// Searches for the given text, or else for the newest memory by its own words.
fn search(
    call: &Call,
    indexes: &mut IndexCache,
    searcher: &mut Searcher,
    access: &Access,
    namespaces: &[Namespace],
    query: Option<&str>,
) -> Result<Check> {
    if let Some(query) = query.filter(|query| !query.trim().is_empty()) {
        let found = search::recall(call, indexes, searcher, access, &search::plain_request(query))?.memories;
        return Ok(match found.first() {
            Some(best) => passed("search", format!("{} found; the best is {}: {}", found.len(), best.id, best.summary)),
            None => {
                trouble("search", Health::Warn, "nothing matches the query", "Run `mymem explain` with it to see why")
            }
        });
    }
    let corpus = indexes.corpus(namespaces);
    let Some(doc) = corpus.newest(50).find(|doc| corpus.row(*doc).is_current() && corpus.row(*doc).length > 0) else {
        return Ok(passed("search", messages::nothing_to_search()));
    };
    let terms = text::terms(&corpus.memory(doc)?.searchable());
    Ok(if index::by_keyword(&corpus, &terms, 1, |other| other == doc).is_empty() {
        trouble("search", Health::Fail, messages::index_behind(), messages::run_command("mymem doctor --repair"))
    } else {
        passed("search", messages::search_works())
    })
}

/// A long queue is worked off out of order, so the index must say which slots past the head's mark are done.
fn waiting_vectors(call: &Call, indexes: &mut IndexCache, namespace: &Namespace, space: Option<&Space>) -> Result<u32> {
    let Some(head) = Head::read(call.host, namespace.key())? else { return Ok(0) };
    let Some(space) = space else { return Ok(head.slots) };
    let slots = head.embedded_in(space.id())..head.slots;
    if slots.is_empty() {
        return Ok(0);
    }
    let namespaces = std::slice::from_ref(namespace);
    indexes.load(namespaces)?;
    let corpus = indexes.corpus(namespaces);
    Ok(corpus.slots(slots).filter(|doc| corpus.lacks_vector(*doc)).count() as u32)
}

fn embedder(
    call: &Call,
    indexes: &mut IndexCache,
    embedder: &mut Embedder,
    namespaces: &[Namespace],
    live: bool,
) -> Result<Check> {
    let fix = messages::fix_model("embedding.baseURL", "embedding.apiKey", "embedding.model");
    let name = match embedder.name(call) {
        Embedded::Off => {
            let message = messages::no_embedder();
            return Ok(passed("embedding", message));
        }
        Embedded::Failed(cause) => {
            return Ok(trouble("embedding", Health::Warn, messages::embedder_unusable(cause), fix));
        }
        Embedded::Ready(name) => name,
    };
    if live
        && let Embedded::Failed(cause) = embedder.embed_one(call, &format!("test at {}", call.now), Purpose::Passage)?
    {
        return Ok(trouble("embedding", Health::Fail, messages::embedder_failing(cause), fix));
    }
    let space = call.space().filter(|space| space.name == name);
    let mut left = 0;
    for namespace in namespaces {
        left += waiting_vectors(call, indexes, namespace, space)?;
    }
    let state = match space {
        Some(space) if live => messages::embedder_answers(name, space.dimensions),
        _ => messages::model_untested(name),
    };
    Ok(match left {
        0 => passed("embedding", state),
        _ => trouble(
            "embedding",
            Health::Warn,
            messages::vectors_missing(state, left),
            messages::run_command("mymem maintain"),
        ),
    })
}

fn reranker(call: &Call, model: Option<Model>, live: bool) -> Result<Check> {
    let fix = &messages::fix_model("retrieval.rerankEndpoint", "retrieval.rerankApiKey", "retrieval.rerankModel");
    let texts = ["Tea is a drink".to_owned(), "The bus leaves at noon".to_owned()];
    let test = || call.host.rerank(&format!("What is tea? ({})", call.now), &texts).map(drop);
    optional_model("rerank", model, live.then_some(test), &messages::without_reranker(), fix)
}

fn chat(host: &dyn Host, access: &Access, model: Option<Model>, live: bool) -> Result<Check> {
    let request = ChatRequest {
        agent: access.agent.clone(),
        system: "This is a connection test.".into(),
        prompt: r#"Answer with this JSON object and nothing else: {"ok": true}"#.into(),
        json: true,
        max_tokens: 1024,
    };
    let test = || reply::object_with(&host.chat(&request)?.text, &["ok"]).map(drop);
    let fix = &messages::fix_model("llm.baseURL", "llm.apiKey", "llm.model");
    optional_model("chat", model, live.then_some(test), &messages::without_chat_model(), fix)
}

fn optional_model(
    name: &str,
    model: Option<Model>,
    test: Option<impl FnOnce() -> Result<()>>,
    fallback: &str,
    fix: &str,
) -> Result<Check> {
    let Some(model) = model else { return Ok(passed(name, messages::no_model(fallback))) };
    if let Some(problem) = model.problem {
        return Ok(trouble(name, Health::Warn, messages::model_unusable(model.name, problem), fix));
    }
    Ok(match test.map(|test| test()) {
        None => passed(name, messages::model_untested(model.name)),
        Some(Ok(())) => passed(name, messages::model_answers(model.name)),
        Some(Err(Fault::Rejected(cause))) => trouble(name, Health::Warn, messages::model_refuses(cause, fallback), fix),
        Some(Err(Fault::Unavailable(cause))) => trouble(name, Health::Fail, cause, fix),
        Some(Err(fault)) => return Err(fault),
    })
}

fn capture(call: &Call, access: &Access) -> Result<Check> {
    let Some(private) = access.private() else {
        let message = "this caller is not the owner and has no sender id, so nothing is remembered for it";
        return Ok(trouble("capture", Health::Warn, message, "Have the host send `owner` or `sender`"));
    };
    if is_paused(call.host, &private.audience)? {
        return Ok(trouble("capture", Health::Warn, messages::capture_paused(), messages::fix_paused()));
    }
    let activity = Activity::read(call.host, &private)?.value;
    let counts: Vec<_> = activity.counts.iter().map(|(name, count)| messages::counted(name, count)).collect();
    let listed = counts.iter().cloned().reduce(messages::and).unwrap_or_default();
    Ok(passed(
        "capture",
        match (call.config.auto_capture, activity.last_capture) {
            (false, _) => messages::capture_off(),
            (true, _) if counts.is_empty() => messages::no_turn_seen(),
            (true, None) => messages::nothing_captured(listed),
            (true, Some(last)) => messages::last_capture(last, listed),
        },
    ))
}

fn reflection(call: &Call, access: &Access) -> Result<Check> {
    let known = access.private().map(|private| reflect::read(call.host, &private)).transpose()?;
    let when = match call.config.idle_time {
        Some(idle) => messages::reflects_when_idle(idle / Timestamp::MINUTE),
        None => messages::reflects_on_reset(),
    };
    let message = match known.and_then(|mut known| known.value.pop()) {
        _ if !call.config.reflection => messages::reflection_off(),
        None => messages::no_reflection_yet(when),
        Some(latest) => messages::last_reflection(latest.at, when),
    };
    Ok(passed("reflection", message))
}

fn intents(call: &Call, access: &Access) -> Result<Check> {
    let known = access.private().map(|private| intents::read(call.host, &private)).transpose()?;
    let active = known.iter().flat_map(|known| &known.value).filter(|intent| intent.is_active(call.now)).count();
    Ok(passed("intents", if active == 0 { messages::no_intents() } else { messages::intents_active(active) }))
}

fn jobs(call: &Call, access: &Access) -> Result<Check> {
    let mut set_aside = attempts::all_set_aside(call.host)?;
    set_aside.retain(|job| access.is_owner() || Some(&job.value.context.private) == access.private().as_ref());
    if let Some(first) = set_aside.first() {
        let message = messages::jobs_set_aside(set_aside.len(), first.value.made);
        return Ok(trouble("jobs", Health::Warn, message, messages::fix_jobs_set_aside()));
    }
    let mut jobs = store::all::<Job>(call.host, keys::JOBS)?;
    jobs.retain(|job| Some(&job.value.context.private) == access.private().as_ref());
    let Some(failure) = jobs.iter().find_map(|job| job.value.failure.as_ref()) else {
        return Ok(passed("jobs", messages::jobs_waiting(jobs.len())));
    };
    let minutes = call.config.rules_after_minutes;
    let fix = messages::fix_failed_job(minutes);
    Ok(trouble("jobs", Health::Warn, messages::job_failed(jobs.len(), &failure.cause), fix))
}

/// An owner who writes from an account that the host does not know gets a guest's empty memory.
fn senders(host: &dyn Host) -> Result<Check> {
    let audiences = store::all::<Activity>(host, keys::ACTIVITY)?.into_iter().map(|seen| seen.value.namespace.audience);
    let guests: BTreeSet<String> = audiences
        .filter_map(|audience| if let Audience::Sender(id) = audience { Some(text::one_line(&id, 60)) } else { None })
        .collect();
    if guests.is_empty() {
        return Ok(passed("senders", messages::no_unknown_senders()));
    }
    let named = guests.iter().take(10).cloned().collect::<Vec<_>>().join(", ");
    let message = messages::unknown_senders(guests.len(), named);
    let fix = messages::fix_unknown_senders();
    Ok(trouble("senders", Health::Warn, message, fix))
}
