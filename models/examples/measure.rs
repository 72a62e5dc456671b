//! Measures a local embedder: `cargo run --release --example measure -- MODEL < texts.txt > vectors.jsonl`.
//! Reads one text per line, prints one vector per line, and reports speed and memory on stderr.

use std::error::Error;
use std::time::{Duration, Instant};

use mymem_models::local::{DEFAULT_EMBEDDER, Hub, LocalEmbedder};
use mymem_models::{Embedder, Purpose};

fn main() -> Result<(), Box<dyn Error>> {
    let model = std::env::args().nth(1).unwrap_or(DEFAULT_EMBEDDER.into());
    let texts: Vec<_> = std::io::stdin().lines().collect::<Result<_, _>>()?;
    Hub::from_environment().pull(&model, &mut |_| {})?;
    let embedder = LocalEmbedder::new(&model);
    let timed = |texts: &[String], purpose| {
        let start = Instant::now();
        embedder.embed(texts, purpose, start + Duration::from_secs(3600)).map(|vectors| (vectors, start.elapsed()))
    };
    let query = ["What did I plant on the balcony last spring?".to_owned()];
    eprintln!("load and first query: {:.0?}", timed(&query, Purpose::Query)?.1);
    eprintln!("next query: {:.1?}", timed(&query, Purpose::Query)?.1);
    let (vectors, elapsed) = timed(&texts, Purpose::Passage)?;
    eprintln!("{} texts: {:.0} per second", texts.len(), texts.len() as f64 / elapsed.as_secs_f64());
    let status = std::fs::read_to_string("/proc/self/status").unwrap_or_default();
    status
        .lines()
        .filter(|line| line.starts_with("VmHWM") || line.starts_with("VmRSS"))
        .for_each(|line| eprintln!("{line}"));
    for vector in vectors {
        println!("{}", serde_json::to_string(&vector)?);
    }
    Ok(())
}
