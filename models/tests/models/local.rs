//! Real models. The expected numbers come from the Python `tokenizers` package and a NumPy forward pass in
//! 32-bit floats. The tolerances allow for weights of 7 bits, which processors without VNNI get.

use std::time::Instant;

use mymem_models::local::{DEFAULT_EMBEDDER, DEFAULT_RERANKER, Hub, LocalEmbedder, LocalReranker};
use mymem_models::{Embedder, ModelError, Purpose, Reranker};

use crate::{later, texts};

/// Downloads a model. Outside CI, a machine that cannot do so skips the test and says so.
fn is_available(model: &str) -> bool {
    let Err(cause) = Hub::from_environment().pull(model, &mut |_| {}) else { return true };
    assert!(std::env::var_os("CI").is_none(), "{cause}");
    // Written past the test harness, which hides `eprintln!`.
    std::io::Write::write_all(&mut std::io::stderr(), format!("SKIPPED a test of {model}: {cause}\n").as_bytes())
        .unwrap();
    false
}

fn embed(embedder: &LocalEmbedder, inputs: &[&str], purpose: Purpose) -> Vec<Vec<f32>> {
    embedder.embed(&texts(inputs), purpose, later()).unwrap().into_iter().map(Option::unwrap).collect()
}

#[track_caller]
fn assert_starts_like(found: &[f32], expected: &[f32]) {
    assert_near(found, expected, 0.01);
}

#[track_caller]
fn assert_near(found: &[f32], expected: &[f32], tolerance: f32) {
    let found = &found[..expected.len()];
    assert!(found.iter().zip(expected).all(|(a, b)| (a - b).abs() < tolerance), "{found:?} is not {expected:?}");
}

#[test]
fn the_default_embedder_matches_the_reference_and_crosses_languages() {
    if !is_available(DEFAULT_EMBEDDER) {
        return;
    }
    let embedder = LocalEmbedder::new(DEFAULT_EMBEDDER);
    assert!(matches!(embedder.embed(&texts(&["a"]), Purpose::Query, Instant::now()), Err(ModelError::Unavailable(_))));

    let memories = [
        "I keep bees in the garden.",
        "周末在阳台种了番茄，先重启nginx再部署。",
        "ＮＧＩＮＸ  café   naïve Ünï 🪴 plant",
    ];
    let vectors = embed(&embedder, &memories, Purpose::Passage);
    assert_starts_like(&vectors[0], &[0.0392, 0.0650, -0.0115]);
    assert_starts_like(&vectors[1], &[0.0587, 0.0501, 0.0179]);
    assert_starts_like(&vectors[2], &[0.0568, 0.0834, 0.0680]);
    assert_eq!(embed(&embedder, &memories[1..2], Purpose::Passage)[0], vectors[1]);

    let nearest = |query| {
        let query = &embed(&embedder, &[query], Purpose::Query)[0];
        let cosine = |index: &usize| vectors[*index].iter().zip(query).map(|(a, b)| a * b).sum::<f32>();
        (0..vectors.len()).max_by(|a, b| cosine(a).total_cmp(&cosine(b)))
    };
    assert_eq!([nearest("我养蜜蜂吗？"), nearest("What did I plant on the balcony?")], [Some(0), Some(1)]);

    let odd =
        embedder.embed(&texts(&[" ", &"长文 text ".repeat(20_000), "\0\u{200b}"]), Purpose::Passage, later()).unwrap();
    assert_eq!(
        odd.iter().map(|vector| vector.as_ref().map(Vec::len)).collect::<Vec<_>>(),
        [None, Some(384), Some(384)]
    );
    assert_eq!(embedder.embed(&[], Purpose::Passage, later()), Ok(vec![]));
}

#[test]
fn an_e5_model_gets_its_prefixes_and_mean_pooling() {
    let model = "intfloat/e5-small-v2";
    if !is_available(model) {
        return;
    }
    let embedder = LocalEmbedder::new(model);
    let passage = embed(&embedder, &["I keep bees in the garden."], Purpose::Passage);
    assert_starts_like(&passage[0], &[-0.0027, 0.0644, 0.0389]);
    assert_ne!(embed(&embedder, &["I keep bees in the garden."], Purpose::Query), passage);
    let error = LocalReranker::new(model).rerank("bees", &texts(&["bees"]), later()).unwrap_err();
    assert!(error.to_string().contains("not a cross-encoder"), "{error}");
}

#[test]
fn a_tokenizer_that_pads_does_not_change_the_vector() {
    let model = "sentence-transformers/all-MiniLM-L6-v2";
    if is_available(model) {
        let vectors = embed(&LocalEmbedder::new(model), &["I keep bees in the garden."], Purpose::Passage);
        assert_starts_like(&vectors[0], &[0.0050, 0.0170, 0.0523]);
    }
}

#[test]
fn the_cross_encoder_matches_the_reference() {
    if !is_available(DEFAULT_RERANKER) {
        return;
    }
    let memories =
        texts(&["The hives stand behind the shed.", "I keep bees in the garden.", "The ferry leaves at noon."]);
    let scores = LocalReranker::new(DEFAULT_RERANKER).rerank("Where do I keep my bees?", &memories, later()).unwrap();
    assert_near(&scores, &[-5.66, 7.0594, -11.2642], 0.4);
}

#[test]
fn a_missing_or_damaged_model_is_named_and_tried_again() {
    let problem =
        |embedder: &LocalEmbedder| embedder.embed(&texts(&["a"]), Purpose::Query, later()).unwrap_err().to_string();
    assert!(problem(&LocalEmbedder::new("nobody/never-pulled")).contains("mymem models pull"));

    let folder = tempfile::tempdir().unwrap();
    let embedder = LocalEmbedder::new(folder.path().to_str().unwrap());
    assert!(problem(&embedder).contains("folder with config.json"));
    for file in ["config.json", "tokenizer.json", "model.safetensors"] {
        std::fs::write(folder.path().join(file), "cut sho").unwrap();
    }
    assert!(problem(&embedder).contains("config.json is not JSON"));
}

/// The fixture holds vectors that were computed in 32-bit floats, as those in the stores of release 1.0 were.
#[test]
fn vectors_that_were_stored_before_match_new_ones() {
    if !is_available(DEFAULT_EMBEDDER) {
        return;
    }
    let stored: Vec<(String, Vec<f32>)> =
        serde_json::from_str(include_str!("../../../tests/fixtures/v1/vectors.json")).unwrap();
    let inputs: Vec<&str> = stored.iter().map(|(text, _)| text.as_str()).collect();
    let embedder = LocalEmbedder::new(DEFAULT_EMBEDDER);
    for purpose in [Purpose::Passage, Purpose::Query] {
        for (new, (text, old)) in embed(&embedder, &inputs, purpose).iter().zip(&stored) {
            let cosine: f32 = new.iter().zip(old).map(|(a, b)| a * b).sum();
            assert!(cosine > 0.995, "{cosine} for {text}");
        }
    }
}
