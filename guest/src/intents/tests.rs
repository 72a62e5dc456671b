use crate::Engine;
use crate::api::{
    Caller, Fault, IntentAction, IntentRequest, IntentScope, IntentStatus, IntentView, Result, SenderScope,
};
use crate::model::Timestamp;
use crate::testing::{Rig, guest, in_group, owner};

fn request(action: IntentAction) -> IntentRequest {
    IntentRequest {
        action,
        id: None,
        status: None,
        description: None,
        trigger_keywords: vec![],
        scope: None,
        sender_scope: None,
        expires_at: None,
        max_fires: None,
        cooldown_seconds: None,
    }
}

fn on(keywords: &[&str]) -> IntentRequest {
    let trigger_keywords = keywords.iter().map(ToString::to_string).collect();
    IntentRequest {
        description: Some("Ask about the deposit".into()),
        trigger_keywords,
        ..request(IntentAction::Create)
    }
}

fn intent(rig: &mut Rig, request: IntentRequest) -> Result<Vec<IntentView>> {
    rig.call(Engine::mymem_intent, &request).map(|list| list.intents)
}

fn create(rig: &mut Rig, request: IntentRequest) -> IntentView {
    intent(rig, request).unwrap().remove(0)
}

fn fires(rig: &mut Rig, prompt: &str) -> bool {
    !rig.block("intents", prompt).is_empty()
}

#[test]
fn it_fires_on_every_word_of_a_keyword_in_english_and_chinese() {
    let mut rig = Rig::new();
    create(&mut rig, IntentRequest { cooldown_seconds: Some(0), ..on(&["letting agent", "房东"]) });
    assert!(!fires(&mut rig, "The travel agent rang"));
    assert!(fires(&mut rig, "The Letting Agents rang"));
    assert!(fires(&mut rig, "今天房東来了"));
}

#[test]
fn it_rests_for_its_cooldown_and_ends_after_its_last_firing() {
    let mut rig = Rig::new();
    create(&mut rig, IntentRequest { max_fires: Some(2), ..on(&["landlord"]) });
    let on_three_days = [(); 3].map(|()| {
        rig.pass(Timestamp::DAY);
        [fires(&mut rig, "landlord"), fires(&mut rig, "landlord")]
    });
    assert_eq!(on_three_days, [[true, false], [true, false], [false, false]]);
    assert_eq!(intent(&mut rig, request(IntentAction::List)).unwrap()[0].status, IntentStatus::Done);
}

#[test]
fn a_cancelled_or_expired_one_is_silent() {
    let mut rig = Rig::new();
    let id = create(&mut rig, on(&["landlord"])).id;
    create(&mut rig, IntentRequest { expires_at: Some("2031-03-05".into()), ..on(&["landlord"]) });
    assert_eq!(intent(&mut rig, IntentRequest { id: Some(id), ..request(IntentAction::Cancel) }).unwrap().len(), 1);
    rig.pass(2 * Timestamp::DAY);
    assert!(!fires(&mut rig, "landlord"));
}

#[test]
fn others_neither_hear_nor_manage_the_owners_reminders() {
    let mut rig = Rig::new();
    create(&mut rig, IntentRequest { scope: Some(IntentScope::Anywhere), ..on(&["landlord"]) });
    create(
        &mut rig,
        IntentRequest {
            scope: Some(IntentScope::Anywhere),
            sender_scope: Some(SenderScope::Anyone),
            ..on(&["parcel"])
        },
    );
    rig.caller = in_group(owner(), "-5");
    assert!(!fires(&mut rig, "landlord"));
    assert!(intent(&mut rig, request(IntentAction::List)).unwrap().is_empty());
    rig.caller = guest("7");
    assert!(!fires(&mut rig, "landlord") && fires(&mut rig, "parcel"));
    assert!(matches!(intent(&mut rig, request(IntentAction::List)), Err(Fault::Denied(_))));
}

#[test]
fn it_keeps_to_its_channel() {
    let through = |channel: &str| Caller { channel: Some(channel.into()), ..owner() };
    let mut rig = Rig { caller: through("telegram"), ..Rig::new() };
    create(&mut rig, on(&["landlord"]));
    rig.caller = through("discord");
    assert!(!fires(&mut rig, "landlord"));
    rig.caller = through("telegram");
    assert!(fires(&mut rig, "landlord"));
}
