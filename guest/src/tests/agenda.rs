//! What is coming up. The tests begin on Tuesday 2031-03-04, at 09:00 UTC.

use crate::Engine;
use crate::api::*;
use crate::model::Timestamp;
use crate::testing::*;

fn agenda(rig: &mut Rig, days: u32) -> Vec<String> {
    let items = rig.call(Engine::mymem_agenda, &AgendaRequest { days: Some(days) }).unwrap().items;
    items.into_iter().map(|item| format!("{} {}", item.day, item.summary)).collect()
}

fn new_conversation(rig: &mut Rig, days_later: i64) {
    rig.pass(days_later * Timestamp::DAY);
    rig.reset(&[]);
}

#[test]
fn a_birthday_said_in_march_comes_up_in_its_week_each_year() {
    let mut rig = Rig::new();
    rig.tell("My sister's birthday is on 16 October");
    rig.tell("我妈的生日是10月17号");
    assert_eq!(agenda(&mut rig, 7), [""; 0]);
    for days_later in [224, 364] {
        new_conversation(&mut rig, days_later);
        for question in ["What's coming up this week?", "这周有什么安排", "anything planned for the next 5 days"]
        {
            let lines = rig.block("agenda", question);
            assert!(lines.concat().contains("-10-16, yearly: My sister's birthday"), "{question}: {lines:?}");
        }
        assert_eq!(agenda(&mut rig, 7).len(), 2);
    }
}

#[test]
fn items_are_in_order_and_leave_once_they_are_past() {
    let mut rig = Rig::new();
    let facts = [
        "I have the dentist on Friday at 3pm",
        "Choir is every Wednesday",
        "I have a meeting with the bank on Friday at 9am",
        "I saw the optician on Monday",
    ];
    rig.store_all(&facts);
    let dated = |day: &str, index: usize| format!("2031-03-{day} {}", facts[index]);
    assert_eq!(agenda(&mut rig, 9), [dated("05", 1), dated("07", 2), dated("07", 0), dated("12", 1)]);
    rig.pass(4 * Timestamp::DAY);
    assert_eq!(agenda(&mut rig, 7), [dated("12", 1)]);
}

#[test]
fn days_are_those_of_the_users_zone() {
    let mut rig = Rig::new();
    rig.caller.zone = Some("Pacific/Honolulu".into());
    rig.store("The plumber comes tomorrow");
    assert_eq!(
        (agenda(&mut rig, 1).len(), agenda(&mut rig, 2)),
        (0, vec!["2031-03-04 The plumber comes tomorrow".to_owned()])
    );
    rig.caller.zone = Some("Asia/Shanghai".into());
    assert_eq!(agenda(&mut rig, 1).len(), 1);
}

#[test]
fn today_and_tomorrow_go_with_the_first_turn_of_a_conversation_and_of_a_day() {
    let mut rig = Rig::new();
    rig.store_all(&["The plumber comes tomorrow", "I have the dentist on Friday"]);
    let lines = rig.block("agenda", "Good morning");
    assert!(lines.len() == 1 && lines[0].starts_with("Wed 2031-03-05: The plumber"), "{lines:?}");
    rig.turn(&[user("Good morning"), assistant("Morning!")]);
    assert_eq!(rig.prompt("What is the capital of Peru?").context, "");
    rig.pass(2 * Timestamp::DAY);
    assert!(rig.block("agenda", "Good morning")[0].contains("dentist"));
    rig.caller = guest("7");
    assert_eq!(rig.prompt("What's coming up this week?").context, "");
}

#[test]
fn it_follows_a_correction_and_a_forget() {
    let mut rig = Rig::new();
    let id = rig.store("I have the dentist on Friday").id;
    let id = rig.update(&id, "I have the dentist on Thursday").id;
    assert_eq!(agenda(&mut rig, 7), ["2031-03-06 I have the dentist on Thursday"]);
    rig.forget(&id, false).unwrap();
    assert_eq!(agenda(&mut rig, 7), [""; 0]);
}

#[test]
fn a_later_change_of_plan_is_given_with_the_item() {
    let mut rig = Rig::new();
    rig.store("I have a dentist appointment on Friday");
    rig.pass(Timestamp::HOUR);
    rig.store("The vet appointment has moved to Friday");
    assert!(!rig.block("agenda", "What's on my calendar this week?").concat().contains("Later"));
    rig.turn(&[user("Ugh. The dentist appointment has been cancelled"), assistant("Noted.")]);
    assert!(rig.block("agenda", "What's on my calendar this week?")[0].ends_with("has been cancelled"));
}

#[test]
fn a_recalled_event_comes_with_its_cancellation() {
    let mut rig = Rig::new();
    rig.tell("周日中午跟老同学聚餐");
    rig.tell("跟老同学的聚餐取消了");
    rig.caller.session = Some("later".into());
    let context = rig.prompt("我周日中午要干什么？").context;
    let memories = context.split("</mymem-memories>").next().unwrap();
    assert!(memories.contains("<mymem-memories>") && memories.contains("取消了"), "{context}");
}

#[test]
fn the_chat_model_gives_the_time_and_one_that_cannot_be_read_falls_back_to_the_words() {
    let mut rig = Rig::new();
    let memories = serde_json::json!([
        {"summary": "User has pottery after work", "quote": "pottery after work", "when": "2031-03-06T18:30", "repeats": "weekly"},
        {"summary": "User has a scan on 2031-03-08", "quote": "a scan", "when": ["soon", 5]},
    ]);
    rig.script_chat(move |_| Ok(serde_json::json!({"memories": memories}).to_string()));
    rig.tell("I do pottery after work the day before Fridays, and there's a scan at the weekend");
    let days: Vec<String> = agenda(&mut rig, 10).iter().map(|item| item[..10].to_owned()).collect();
    assert_eq!(days, ["2031-03-06", "2031-03-08", "2031-03-13"]);
}

#[test]
fn a_fact_that_was_stored_with_no_time_is_read_from_its_words() {
    let mut rig = Rig::new();
    rig.import([r#"{"text": "Our anniversary is 6 March", "at": "2024-05-01"}"#]).unwrap();
    assert_eq!(agenda(&mut rig, 7), ["2031-03-06 Our anniversary is 6 March"]);
    let reply = rig.call(Engine::on_command, &MessageRequest { text: "agenda 3".into() }).unwrap().text;
    assert!(reply.starts_with("2031-03-06") && reply.ends_with("6 March"), "{reply}");
}

#[test]
fn a_number_of_days_out_of_range_is_named() {
    let fault = Rig::new().call(Engine::mymem_agenda, &AgendaRequest { days: Some(0) }).unwrap_err();
    assert_eq!(fault.cause(), "days must be from 1 to 366, not 0");
}
