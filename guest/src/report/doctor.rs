//! Tests each part of the memory by using it, and gives the fix for what fails.

use super::losses;
use crate::access::Access;
use crate::api::*;
use crate::call::Call;
use crate::cold::report;
use crate::conversation::{Activity, is_paused};
use crate::embedding::{Embedded, Embedder};
use crate::index::{self, IndexCache};
use crate::llm::reply;
use crate::model::{Audience, Namespace};
use crate::queue::{Job, attempts};
use crate::search::{self, Searcher};
use crate::store::{self, FORMAT_VERSION, Head, keys};
use crate::{Host, text};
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
    let embedder = embedder(call, &mut searcher.embedder, &namespaces, live);
    let reranker = reranker(call, models.reranker, live);
    let chat = chat(call.host, access, models.chat, live);
    let archive = report::check(call.host, access);
    let mut checks = vec![
        embedder?,
        reranker?,
        chat?,
        search(call, indexes, searcher, access, &namespaces, request.query.as_deref())?,
    ];
    checks.extend([capture(call, access)?, jobs(call, access)?]);
    checks.extend(archive?);
    checks.extend(losses::checks(call, indexes, access, &namespaces)?);
    let outgrown = |message| {
        trouble("index", Health::Warn, message, "Move some to another home, or raise index.memoryMb if it is set")
    };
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

pub fn trouble(name: &str, status: Health, message: impl Into<String>, fix: &str) -> Check {
    Check { name: name.into(), status, message: message.into(), fix: Some(fix.into()) }
}

fn writable_store(call: &Call, indexes: &IndexCache, namespaces: &[Namespace]) -> Result<Check> {
    let mut transaction = call.transaction();
    transaction.put(keys::PROBE.into(), &call.now);
    match transaction.commit() {
        Err(Fault::Storage(cause)) => {
            return Ok(trouble(
                "store",
                Health::Fail,
                cause,
                "Free some disk space, and make the home folder writable",
            ));
        }
        outcome => outcome?,
    }
    let current = indexes.corpus(namespaces).rows().filter(|(_, row)| row.is_current()).count();
    Ok(passed("store", format!("format {FORMAT_VERSION}; a test write worked; this caller has {current} memories")))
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
        return Ok(passed("search", "there is no memory to search for yet"));
    };
    let terms = text::terms(&corpus.memory(doc)?.searchable());
    Ok(if index::by_keyword(&corpus, &terms, 1, |other| other == doc).is_empty() {
        trouble("search", Health::Fail, "the index lacks the newest memory", "Run `mymem doctor --repair`")
    } else {
        passed("search", "the newest memory is found by its own words")
    })
}

fn embedder(call: &Call, embedder: &mut Embedder, namespaces: &[Namespace], live: bool) -> Result<Check> {
    let fix = "Check embedding.baseURL, embedding.apiKey and embedding.model in the config";
    let name = match embedder.name(call) {
        Embedded::Off => {
            let message = "none is configured, so recall is by keyword; `mymem models pull` adds a local one";
            return Ok(passed("embedding", message));
        }
        Embedded::Failed(cause) => {
            return Ok(trouble("embedding", Health::Warn, format!("this process searches by keyword: {cause}"), fix));
        }
        Embedded::Ready(name) => name,
    };
    if live
        && let Embedded::Failed(cause) = embedder.embed_one(call, &format!("test at {}", call.now), Purpose::Passage)?
    {
        return Ok(trouble("embedding", Health::Fail, format!("recall is by keyword for now: {cause}"), fix));
    }
    let space = call.space().filter(|space| space.name == name);
    let mut left = 0;
    for namespace in namespaces {
        let head = store::get::<Head>(call.host, &keys::head(namespace.key()))?.value;
        left += head.map_or(0, |head| head.slots - space.map_or(0, |space| head.embedded_in(space.id())));
    }
    let state = match space {
        Some(space) if live => format!("{name} answers with {} dimensions", space.dimensions),
        _ => format!("{name} was not tested"),
    };
    Ok(match left {
        0 => passed("embedding", state),
        _ => trouble(
            "embedding",
            Health::Warn,
            format!("{state}; {left} memories have no vector yet"),
            "Run `mymem maintain`",
        ),
    })
}

fn reranker(call: &Call, model: Option<Model>, live: bool) -> Result<Check> {
    let fix = "Check retrieval.rerankEndpoint, retrieval.rerankApiKey and retrieval.rerankModel in the config";
    let texts = ["Tea is a drink".to_owned(), "The bus leaves at noon".to_owned()];
    let test = || call.host.rerank(&format!("What is tea? ({})", call.now), &texts).map(drop);
    optional_model("rerank", model, live.then_some(test), "results keep the first-stage order", fix)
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
    let fix = "Check llm.baseURL, llm.apiKey and llm.model in the config";
    optional_model("chat", model, live.then_some(test), "rules capture explicit statements and write reflections", fix)
}

fn optional_model(
    name: &str,
    model: Option<Model>,
    test: Option<impl FnOnce() -> Result<()>>,
    fallback: &str,
    fix: &str,
) -> Result<Check> {
    let Some(model) = model else { return Ok(passed(name, format!("none is configured, so {fallback}"))) };
    if let Some(problem) = model.problem {
        return Ok(trouble(name, Health::Warn, format!("this process cannot call {}: {problem}", model.name), fix));
    }
    Ok(match test.map(|test| test()) {
        None => passed(name, format!("{} was not tested", model.name)),
        Some(Ok(())) => passed(name, format!("{} answers", model.name)),
        Some(Err(Fault::Rejected(cause))) => trouble(name, Health::Warn, format!("{cause}; meanwhile {fallback}"), fix),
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
        return Ok(trouble("capture", Health::Warn, "it is paused", "Send /mymem resume in the chat"));
    }
    let activity = Activity::read(call.host, &private)?.value;
    let counts: Vec<_> = activity.counts.iter().map(|(name, count)| format!("{name} {count}")).collect();
    Ok(passed(
        "capture",
        match (call.config.auto_capture, activity.last_capture) {
            (false, _) => "autoCapture is off".to_owned(),
            (true, _) if counts.is_empty() => "no turn has been seen yet".to_owned(),
            (true, None) => format!("nothing captured yet; {}", counts.join(", ")),
            (true, Some(last)) => format!("last at {last}; {}", counts.join(", ")),
        },
    ))
}

fn jobs(call: &Call, access: &Access) -> Result<Check> {
    let mut set_aside = attempts::all_set_aside(call.host)?;
    set_aside.retain(|job| access.is_owner() || Some(&job.value.context.private) == access.private().as_ref());
    if let Some(first) = set_aside.first() {
        let message = format!(
            "{} set aside, since each stopped the memory component whenever it ran; the first is from {}",
            set_aside.len(),
            first.value.made
        );
        return Ok(trouble(
            "jobs",
            Health::Warn,
            message,
            "Upgrade MyMem. `mymem doctor --repair` then tries them again",
        ));
    }
    let mut jobs = store::all::<Job>(call.host, keys::JOBS)?;
    jobs.retain(|job| Some(&job.value.context.private) == access.private().as_ref());
    let Some(failure) = jobs.iter().find_map(|job| job.value.failure.as_ref()) else {
        return Ok(passed("jobs", format!("{} waiting, none failed", jobs.len())));
    };
    let minutes = call.config.rules_after_minutes;
    let fix = format!("Mend the chat model, then run `mymem maintain`. Rules take over after {minutes} minutes");
    Ok(trouble("jobs", Health::Warn, format!("{} waiting; one failed: {}", jobs.len(), failure.cause), &fix))
}

/// An owner who writes from an account that the host does not know gets a guest's empty memory.
fn senders(host: &dyn Host) -> Result<Check> {
    let audiences = store::all::<Activity>(host, keys::ACTIVITY)?.into_iter().map(|seen| seen.value.namespace.audience);
    let guests: BTreeSet<String> = audiences
        .filter_map(|audience| if let Audience::Sender(id) = audience { Some(text::one_line(&id, 60)) } else { None })
        .collect();
    if guests.is_empty() {
        return Ok(passed("senders", "no unrecognised sender has written in private"));
    }
    let named = guests.iter().take(10).cloned().collect::<Vec<_>>().join(", ");
    let message = format!("{} treated as guests, each with a memory of their own: {named}", guests.len());
    let fix = "If one of them is you, tell the host so. In OpenClaw, add it to commands.ownerAllowFrom";
    Ok(trouble("senders", Health::Warn, message, fix))
}
