//! Queries and memories as real users write them.

use super::Shelf;
use crate::api::Fault;
use crate::search::plain_request;

#[test]
fn a_memory_is_found_in_any_script_and_spelling() {
    let cases: [(&str, &[&str]); 10] = [
        ("周末在阳台种了番茄", &["番茄", "种", "阳台种了什么"]),
        ("先重启nginx再部署", &["nginx", "ＮＧＩＮＸ", "怎么部署"]),
        ("朝はコーヒーを飲みます", &["コーヒー", "ｺｰﾋｰ", "飲"]),
        ("주말마다 김치를 담가요", &["김치", "주말"]),
        ("Lunch was at Café Münch", &["cafe munch", "CAFÉ"]),
        ("She bought running shoes", &["buy", "shoe", "runs"]),
        ("Nadia joined the mentorship scheme", &["mentor"]),
        ("Raise maxRetryCount in /etc/relay/main.toml", &["retry", "maxRetryCount", "main.toml", "/etc/relay"]),
        ("The fern 🪴 likes shade", &["🪴"]),
        ("Pinned at v2.4.1", &["2.4.1"]),
    ];
    let mut shelf = Shelf::with(&cases.map(|(text, _)| text));
    shelf.add(&["Pinned at v1.4.2"]);
    for (text, queries) in cases {
        for query in queries {
            assert_eq!(shelf.first(query), text, "{query}");
        }
    }
}

#[test]
fn a_query_has_no_syntax() {
    let cases = [
        ("o'clock", "Feed them at six o'clock"),
        ("bay-7", "The van is in bay-7"),
        ("note: tea", "Tea is in the tin"),
        (r"D:\maps\a.txt", r"The route is D:\maps\a.txt"),
        ("\"open", "The gate stays open"),
        ("NOT", "Pears are not ripe"),
    ];
    let mut shelf = Shelf::with(&cases.map(|(_, text)| text));
    for (query, text) in cases {
        assert_eq!(shelf.first(query), text, "{query}");
    }
    for query in ["*", "(", "\"\"", "?!…", "%_", "🎺🎺"] {
        assert!(shelf.recall(query).is_empty() && shelf.inject(query).is_empty(), "{query}");
    }
}

#[test]
fn an_empty_or_huge_query_is_refused_but_a_huge_prompt_is_answered() {
    let mut shelf = Shelf::with(&["The spare key is under the fern"]);
    let huge = format!("{}Where is my spare key?", "Lorem ipsum 🪴 dolor 番茄. ".repeat(3500));
    assert!(huge.len() > 100_000);
    for (query, cause) in [(" ", "query is empty"), (&huge, "query is longer than the limit of 8000 characters")] {
        assert_eq!(shelf.ask(&plain_request(query)), Err(Fault::Invalid(cause.into())));
    }
    assert_eq!(shelf.inject(&huge), ["The spare key is under the fern"]);
}

#[test]
fn any_query_gets_finite_scores_in_order() {
    let mut shelf = Shelf::everyday().embedded();
    let pieces =
        ["上", "个月", "十", "May", " ", "31", "-", "2031", "ago", "why", "my", "key", "?", "。", "🪴", "İ", "last"];
    let mut random = fastrand::Rng::with_seed(3);
    for _ in 0..300 {
        let query: String = (0..8).map(|_| pieces[random.usize(..pieces.len())]).chain(["x"]).collect();
        let hits = shelf.ask(&plain_request(&query)).unwrap().memories;
        assert!(hits.iter().all(|hit| hit.score.is_finite()), "{query}");
        assert!(hits.is_sorted_by(|left, right| left.score >= right.score), "{query}");
    }
}
