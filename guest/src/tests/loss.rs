//! Nothing true is lost: not to a remark, a date, a careless quote, eviction, a wrong clock or an odd embedder.

use super::answering;
use crate::Engine;
use crate::api::*;
use crate::model::Timestamp;
use crate::testing::*;
use serde_json::json;

const YEAR: i64 = 365 * Timestamp::DAY;

#[test]
fn a_remark_on_the_same_subject_retires_nothing() {
    for (fact, remark) in [
        ("My phone number is 555 0142", "My phone number is easy to remember"),
        ("My address is 4 Mill Lane", "My address is hard to find"),
        ("My manager is Odile", "My manager is on holiday"),
        ("My birthday is 9 May", "My birthday is coming up"),
        ("I work at Initech", "I work at night"),
        ("I work for the council", "I also work for a bakery"),
        ("I live in Ghent", "I live in a houseboat"),
        ("My name is Ilse", "My name is often misspelled"),
        ("我的邮箱是lin@example.org", "我的邮箱是公司配的"),
        ("我叫林晓", "我叫了一辆出租车"),
        ("我在银行工作", "我在家里工作"),
        ("我的经理是周敏", "我的经理在开会"),
        ("我住在苏州", "我住在六楼"),
        ("我的生日是五月九日", "我的生日是个工作日"),
    ] {
        let mut rig = Rig::new();
        rig.store(fact);
        rig.pass(Timestamp::DAY);
        rig.store(remark);
        assert_eq!(rig.texts().len(), 2, "{fact}, then {remark}");
    }
}

#[test]
fn of_two_facts_that_may_disagree_both_stay_and_the_newer_comes_first() {
    for (old, new, question) in [
        ("I live in Leeds", "I moved to Porto", "Where do I live?"),
        ("I work at Initech", "I work at Hooli", "Where do I work?"),
        ("I enjoy jogging", "I cannot stand jogging now", "Do I enjoy jogging?"),
        ("My favourite tea is sencha", "My favourite tea is rooibos", "What is my favourite tea?"),
        ("我住在成都", "我搬到杭州了", "我住在哪里"),
        ("我最喜欢的茶是龙井", "我最喜欢的茶是普洱", "我最喜欢的茶是什么"),
    ] {
        let mut rig = Rig::new();
        rig.say(old);
        rig.pass(Timestamp::DAY);
        rig.say(new);
        assert_eq!(rig.recall(question), [new, old]);
        let context = rig.prompt(question).context;
        assert!(context.contains(new) && context.find(old).is_none_or(|at| Some(at) > context.find(new)), "{context}");
    }
}

#[test]
fn rules_retire_nothing_that_the_model_kept_apart() {
    for (old, new) in [
        ("My email is ida@example.org", "My email is berg@example.net"),
        ("我的手机号是13800138000", "我的手机号是13912345678"),
    ] {
        for (relation, left) in [("new", 2), ("replaces", 1)] {
            let mut rig = Rig::new();
            let id = rig.store(old).id;
            rig.pass(Timestamp::DAY);
            let memory =
                json!({"summary": new, "category": "profile", "quote": new, "known": id, "relation": relation});
            rig.script_chat(move |_| Ok(json!({"memories": [memory]}).to_string()));
            rig.say(new);
            assert_eq!(rig.texts().len(), left, "{new}: {relation}");
        }
    }
}

#[test]
fn words_are_kept_as_they_were_said_and_last() {
    for said in [
        "I water the orchids on the last Sunday of each month",
        "I got my driving licence yesterday",
        "I am on warfarin, the clinic started me today",
        "I am out of hospital for good as of this week",
        "我的基本月租是三千",
        "我昨天拿到了驾照",
        "我今天在医院确诊了哮喘",
        "我们这个月在装修新房子",
    ] {
        let mut rig = Rig::new();
        rig.say(said);
        rig.pass(YEAR);
        assert_eq!(rig.texts(), [said]);
    }
}

#[test]
fn a_near_exact_quote_supports_a_memory_and_one_that_differs_in_substance_does_not() {
    for (said, quote, is_kept) in [
        ("Well, Theo can’t eat shellfish", "theo can't eat shellfish.", true),
        ("Theo’s   locker is number 48", "Theo's locker is number 48", true),
        ("小明不能吃虾，也不能吃蟹", "小明不能吃虾,也不能吃蟹。", true),
        ("Well, Theo can’t eat shellfish", "Theo can eat shellfish", false),
        ("Well, Theo can’t eat shellfish", "Leo can't eat shellfish", false),
        ("Theo’s locker is number 48", "Theo's locker is number 43", false),
        ("小明不能吃虾，也不能吃蟹", "小明能吃虾，也能吃蟹", false),
        ("小明的柜子是48号", "小明的柜子是43号", false),
    ] {
        let mut rig = answering(json!([{"summary": quote, "quote": quote}]));
        rig.say(said);
        assert_eq!(rig.texts().contains(&quote.to_owned()), is_kept, "{quote}");
    }
}

#[test]
fn rules_read_a_turn_when_none_of_the_models_quotes_holds() {
    for said in ["I am allergic to latex", "我对乳胶过敏"] {
        let mut rig = answering(json!([{"summary": "User avoids rubber", "quote": "something else entirely"}]));
        rig.say(said);
        assert_eq!(rig.texts(), [said]);
    }
}

#[test]
fn eviction_spares_health_identity_and_what_was_asked_for_and_is_reported() {
    let vital = [
        "I take levothyroxine for my thyroid",
        "My daughter is called Wren",
        "Remember that the stopcock is behind the dryer",
        "我对头孢过敏",
        "我的女儿叫小雨",
        "记住：水阀在洗衣机后面",
    ];
    let mut rig = Rig::new();
    rig.engine.open(r#"{"lifecycle": {"capacity": 8}}"#).unwrap();
    vital.iter().for_each(|said| rig.say(said));
    rig.pass(YEAR);
    for thing in ["kettle", "ladder", "doormat", "teapot", "bucket", "lantern"] {
        rig.store(&format!("A {thing} stands in the shed"));
    }
    rig.pass(2 * Timestamp::DAY);
    rig.store("A rake leans on the fence");
    let mut notices = Vec::new();
    while rig.step(true).did.is_some() {
        notices.extend(rig.engine.notices().unwrap());
    }
    let texts = rig.texts();
    assert_eq!(texts.len(), 8, "{texts:?}");
    assert!(vital.iter().all(|said| texts.iter().any(|text| said.ends_with(text))), "{texts:?}");
    assert!(notices[0].starts_with("Evicted 5 "), "{notices:?}");
    assert!(rig.check("evictions").unwrap().message.starts_with("5 "));
}

#[test]
fn what_arrives_last_wins_over_what_was_stored_while_the_clock_was_ahead() {
    for (old, new, question, left) in [
        ("My locker is number 12", "My locker is number 31", "locker number", 1),
        ("I live in Leeds", "I live in Porto", "Where do I live?", 2),
        ("我的工位在2楼", "我的工位在5楼", "我的工位在哪", 1),
        ("我住在成都", "我住在杭州", "我住在哪里", 2),
    ] {
        for is_spoken in [false, true] {
            let mut rig = Rig::new();
            let tell = |rig: &mut Rig, words| if is_spoken { rig.say(words) } else { drop(rig.store(words)) };
            rig.pass(YEAR);
            tell(&mut rig, old);
            rig.pass(-YEAR);
            tell(&mut rig, new);
            let found = rig.recall(question);
            assert_eq!((&*found[0], found.len()), (new, left), "{found:?}");
            rig.pass(2 * YEAR);
            assert_eq!(rig.recall(question)[0], new);
        }
    }
}

#[test]
fn a_delete_while_the_clock_was_ahead_does_not_silence_what_is_said_later() {
    for said in ["I keep ferrets in the barn", "我在谷仓里养雪貂"] {
        let mut rig = Rig::new();
        rig.pass(YEAR);
        let id = rig.store(said).id;
        rig.forget(&id, true).unwrap();
        rig.pass(-YEAR);
        rig.say(said);
        assert_eq!(rig.texts(), [said]);
    }
}

#[test]
fn a_reply_of_another_width_is_refused_and_the_vectors_stay() {
    let mut rig = Rig::new();
    rig.host.embedder.replace(word_embedder("words", 32));
    rig.store("My canoe is green");
    rig.store("我的独木舟是绿色的");
    let calls = std::cell::Cell::new(0);
    let wavering = move |_: &str| Ok(vec![1.0; [48, 32][calls.replace(calls.get() + 1) % 2]]);
    rig.host.embedder.replace(Some(("words".into(), Box::new(wavering))));
    rig.store("My kayak is red");
    for _ in 0..5 {
        assert!(rig.count("vectors") >= 2.0);
        assert_eq!(rig.recall("kayak")[0], "My kayak is red");
        rig.pass(Timestamp::HOUR);
        rig.maintain();
    }
    assert!(rig.count("vectors") >= 2.0);
}

#[test]
fn an_import_leaves_out_what_was_erased_and_says_so() {
    for (erased, kept) in [("The safe is behind the mirror", "The attic is dry"), ("保险箱在镜子后面", "阁楼很干燥")]
    {
        let mut rig = Rig::new();
        let lines = [json!({"text": kept}), json!({"text": erased})];
        rig.import(&lines).unwrap();
        let id = rig.list().into_iter().find(|memory| memory.content == erased).unwrap().id;
        rig.forget(&id, true).unwrap();
        assert_eq!(rig.import(&lines).unwrap().ignored, 1);
        assert_eq!(Engine::notices(&mut rig.engine).unwrap(), ["line 2: it was erased earlier, and is left out"]);
        assert_eq!(rig.texts(), [kept]);
        assert_eq!(rig.store(erased).action, Action::Created);
    }
}

#[test]
fn a_new_value_retires_nothing_if_the_next_sentence_qualifies_it() {
    for (old, new, left) in [
        ("My email is ida@example.org", "My email is berg@example.net. The first one still works.", 2),
        ("My flight is at 9:30", "My flight is at 18:10. That is the one home.", 2),
        ("My email is ida@example.org", "My email is berg@example.net. Write there.", 1),
        ("我的手机号是13800138000", "我的手机号是13912345678。旧号还在用。", 2),
        ("我的生日是5月6日", "我的生日是5月16日。", 1),
    ] {
        let mut rig = Rig::new();
        rig.say(old);
        rig.pass(Timestamp::DAY);
        rig.say(new);
        assert_eq!(rig.texts().len(), left, "{new}");
    }
    for (fact, joke) in
        [("I am 41 years old", "I am 19 years old. Only joking."), ("我今年41岁", "我今年19岁。逗你的。")]
    {
        let mut rig = Rig::new();
        rig.say(fact);
        rig.say(joke);
        assert_eq!(rig.texts(), [fact]);
    }
}

#[test]
fn a_number_that_the_model_miscopied_gives_way_to_the_users_words() {
    for (said, summary, is_right) in [
        ("I take 25mg of atenolol", "User takes 250 mg of atenolol", false),
        ("我每天吃25毫克阿替洛尔", "用户每天吃250毫克阿替洛尔", false),
        ("I take 25mg of atenolol", "User takes 25 mg of atenolol (as of 2031)", true),
        ("I earn 52k", "User earns 52,000 a year", true),
    ] {
        let mut rig = answering(json!([{"summary": summary, "quote": said}]));
        rig.say(said);
        assert_eq!(rig.texts(), [if is_right { summary } else { said }]);
    }
}
