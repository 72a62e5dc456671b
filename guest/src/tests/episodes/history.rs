//! Conversations by their period, and the messages around a hit.

use super::*;

/// Tuesday has two conversations, and Thursday one. It is now the next Monday.
fn week() -> Rig {
    let mut rig = Rig::new();
    rig.chat(ASKED, ADVISED);
    rig.chat("How do I bleed a radiator?", "Open the valve until water comes.");
    rig.reset(&[]);
    rig.chat("阳台的番茄叶子发黄怎么办？", "少浇点水试试。");
    rig.pass(2 * Timestamp::DAY);
    rig.chat("Explain how a mortgage offset works?", "Your savings cancel a part of the debt.");
    rig.pass(4 * Timestamp::DAY);
    rig.caller.session = Some("today".into());
    rig
}

#[test]
fn a_reset_or_a_long_silence_begins_a_conversation() {
    let listed = week().history(history_request());
    let topics: Vec<_> = listed.conversations.iter().map(|it| it.topics.join(" | ")).collect();
    let hotel = format!("{ASKED} | How do I bleed a radiator?");
    assert_eq!(topics, ["Explain how a mortgage offset works?", "阳台的番茄叶子发黄怎么办？", &hotel]);
    assert_eq!(listed.conversations[2].messages, 4);
}

#[test]
fn a_period_is_given_by_dates_or_in_words_and_includes_its_last_day() {
    let mut rig = week();
    let mut total = |since: &str, until: &str| {
        let request = HistoryRequest { since: Some(since.into()), until: Some(until.into()), ..history_request() };
        rig.call(Engine::mymem_history, &request).map(|history| history.total)
    };
    assert_eq!(total("2031-03-04", "2031-03-04"), Ok(2));
    assert_eq!(total("2031-03-05", ""), Ok(1));
    assert_eq!(total("last week", "last Tuesday"), Ok(2));
    assert_eq!(total("昨天", ""), Ok(0));
    assert!(matches!(total("whenever", ""), Err(Fault::Invalid(_))));
    assert!(matches!(total("2031-03-06", "2031-03-04"), Err(Fault::Invalid(_))));
}

#[test]
fn a_query_keeps_to_the_period_and_an_id_opens_its_messages() {
    let mut rig = week();
    let late = HistoryRequest { query: Some("radiator".into()), since: Some("2031-03-05".into()), ..history_request() };
    assert_eq!(rig.history(late).messages, []);
    let id = rig.passage_id("radiator");
    let opened = rig.history(HistoryRequest { memory_id: Some(id), limit: Some(2), ..history_request() });
    let said: Vec<_> = opened.messages.iter().map(|it| (it.role, it.text.as_str())).collect();
    assert_eq!(
        said,
        [(Role::User, "How do I bleed a radiator?"), (Role::Assistant, "Open the valve until water comes.")]
    );
    assert_eq!(opened.notes.len(), 1);
}

#[test]
fn a_question_about_a_day_gets_that_days_topics() {
    let mut rig = week();
    rig.engine.open(r#"{"reflection": {"enabled": false}}"#).unwrap();
    for question in
        ["What did we talk about last Tuesday?", "what were we discussing on March 4th", "上周二我们聊了什么？"]
    {
        for text in [rig.prompt(question).context, rig.recalled(question)] {
            assert!(["Lisbon", "radiator", "番茄"].iter().all(|topic| text.contains(topic)), "{question}: {text}");
            assert!(!text.contains("mortgage"), "{question}: {text}");
        }
    }
    let latest = rig.prompt("What did we talk about last time?").context;
    assert!(latest.contains("mortgage") && !latest.contains("Lisbon"), "{latest}");
}
