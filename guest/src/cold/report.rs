//! Says how the caller's memories are stored.

use super::pack::holds;
use crate::access::Access;
use crate::api::*;
use crate::archive::purge::Purge;
use crate::call::Call;
use crate::index::{Corpus, IndexCache};
use crate::model::{Temperature, Timestamp};
use crate::store::manifest::{BatchInfo, BatchManifest};
use crate::store::{self, keys};
use crate::{Host, archive, limits, text};
use mymem_messages as messages;

/// The current memories at each temperature, and the sizes of all batches.
pub fn figures(host: &dyn Host, corpus: &Corpus, now: Timestamp) -> Result<(Figures, Figures)> {
    let mut counts = [0.0; 4];
    let mut sums = [0.0; 4];
    for partition in &corpus.partitions {
        let is_current = |row: &crate::index::Row| row.state_at(now) == Some(State::Current);
        counts[Temperature::Hot as usize] += partition.rows().iter().filter(|row| is_current(row)).count() as f64;
        BatchManifest::each(host, partition.key, |group, manifest| {
            for label in &manifest.batches {
                let packed = label.slots.without(manifest.thawed).in_group(group);
                let packed = packed.filter(|slot| partition.rows().get(*slot as usize).is_some_and(is_current)).count();
                counts[label.temperature as usize] += packed as f64;
                counts[Temperature::Hot as usize] -= packed as f64;
                let sizes = [1, label.original_bytes, label.stored_bytes, label.archived_bytes];
                sums.iter_mut().zip(sizes).for_each(|(sum, size)| *sum += f64::from(size));
            }
        })?;
    }
    let [batches, original, stored, archived] = sums;
    let sizes = [
        ("batches", batches),
        ("original bytes", original),
        ("stored bytes", stored),
        ("archived bytes", archived),
        ("bytes saved", original - stored),
    ];
    let temperatures = Temperature::ALL.iter().map(|temperature| temperature.name().to_owned()).zip(counts);
    Ok((temperatures.collect(), sizes.map(|(name, size)| (name.to_owned(), size)).into()))
}

pub fn batches(call: &Call, indexes: &mut IndexCache, access: &Access, request: &BatchesRequest) -> Result<Batches> {
    let limit = limits::count("limit", request.limit, 20, 500)?;
    let query = request.query.as_deref().map(|query| limits::text("query", query, limits::QUERY_CHARS)).transpose()?;
    let namespaces = access.collections(request.scope.as_deref())?;
    let asked = query.map(text::terms);
    indexes.load(&namespaces)?;
    let mut found: Vec<(f32, Timestamp, Batch)> = Vec::new();
    for namespace in &namespaces {
        let corpus = indexes.corpus(std::slice::from_ref(namespace));
        BatchManifest::each(call.host, namespace.key(), |group, manifest| {
            for mut label in manifest.batches {
                label.summary.take_if(|summary| !holds(&corpus, group, summary));
                let newest = label.newest;
                let batch = view(&namespace.scope, label);
                let fit =
                    asked.as_ref().map_or(1.0, |asked| text::overlap(asked, &text::terms(&batch.summary.join("\n"))));
                found.extend((fit > 0.0).then_some((fit, newest, batch)));
            }
        })?;
    }
    found.sort_by(|left, right| right.0.total_cmp(&left.0).then(right.1.cmp(&left.1)));
    Ok(Batches { total: found.len() as u32, batches: found.into_iter().take(limit).map(|found| found.2).collect() })
}

fn view(scope: &str, label: BatchInfo) -> Batch {
    let (method, model, summary) =
        label.summary.map(|summary| (Some(summary.method), summary.model, summary.lines)).unwrap_or_default();
    Batch {
        scope: scope.into(),
        temperature: label.temperature.name().into(),
        algorithm: label.algorithm.name().into(),
        memories: label.slots.len() as u32,
        original_bytes: label.original_bytes,
        stored_bytes: label.stored_bytes,
        archived_bytes: label.archived_bytes,
        oldest: label.oldest.to_string(),
        newest: label.newest.to_string(),
        made: label.made.to_string(),
        hash: label.hash.to_string(),
        summary,
        method,
        model,
    }
}

/// Tests the archive by writing to it, and by fetching an original if there is any.
pub fn check(host: &dyn Host, access: &Access) -> Result<Option<Check>> {
    const PROBE: &str = "probe.jsonl.zst";
    let mut archived = Vec::new();
    for namespace in access.collections(None)? {
        BatchManifest::each(host, namespace.key(), |group, manifest| {
            archived.extend(
                manifest.batches.iter().flat_map(|it| it.stubs.in_group(group)).map(|slot| (namespace.key(), slot)),
            );
        })?;
    }
    let location = host.locate();
    if !access.is_owner() || (location.is_none() && archived.is_empty()) {
        return Ok(None);
    }
    let sample: Vec<_> = archived.first().into_iter().chain(archived.last()).copied().collect();
    let records = store::records::read(host, &sample)?;
    let mut stubs: Vec<_> = records.iter().flatten().filter_map(|entry| store::decode(entry).ok()).collect();
    let written = archive::recognise(host).and_then(|()| archive::write(host, PROBE, "\n"));
    let fetched = archive::restore(host, &mut stubs);
    let unpurged = store::all::<Purge>(host, keys::PURGES)?.into_iter().any(|purge| purge.value.failure.is_some());
    let (status, message, fix) = match or_degrade(written)?.err().or(fetched?) {
        Some(cause) => (Health::Fail, cause, Some(messages::fix_archive())),
        None if unpurged => {
            (Health::Warn, messages::archive_holds_erased(), Some(messages::run_command("mymem maintain")))
        }
        None => {
            let location = location.unwrap_or_default();
            (Health::Ok, messages::archive_works(location, archived.len()), None)
        }
    };
    Ok(Some(Check { name: "archive".into(), status, message, fix }))
}
