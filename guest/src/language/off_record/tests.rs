use super::*;

#[track_caller]
fn check(expected: Option<OffRecord>, messages: &[&str]) {
    let wrong: Vec<_> =
        messages.iter().map(|said| (said, off_record(said))).filter(|(_, it)| *it != expected).collect();
    assert!(wrong.is_empty(), "not {expected:?}: {wrong:?}");
}

#[test]
fn a_request_covers_the_message_that_it_is_in() {
    check(
        Some(OffRecord::This),
        &[
            "I was sacked in May. Don’t remember this, please.",
            "I'm pregnant, don't save that",
            "Do not store this: my brother is in prison",
            "Off the record, I am looking for another job",
            "I owe the bank a fortune (please don't keep that in your memory)",
            "I'd rather you didn't record any of this, but I drink too much",
            "My marriage is over. I don't want you to remember that.",
            "I failed the exam. Keep this between us.",
            "i got a dui last year dont store that haha",
            "Theo has lice, could you not log this?",
            "I quit on Friday and I don't want that remembered",
            "My salary is 61k. Please don't record my salary.",
            "Don't remember that I was in rehab",
            "Just between ourselves: the merger is off",
            "We are separating. You don't need to note that down 🙏",
            "I am in debt, don't add that to my profile",
            "This is strictly off the record: we are selling the firm",
            "I cheated on the test. Forget I said that.",
            "我被裁员了，这个不要记。",
            "别记下来：我在偷偷找工作",
            "我欠了很多錢，請不要保存這句話",
            "我怀孕了，别把这件事存进记忆里",
            "我上周去做了胃镜 这段就甭记了哈",
            "我在吃抗抑郁药，我不希望你记住",
            "我要離職了，替我保密",
            "我挂科了，能不能不要留记录好不好",
        ],
    );
}

#[test]
fn a_request_that_stands_alone_points_to_another_message() {
    check(
        Some(OffRecord::Previous),
        &[
            "Oops, please don't remember what I just said",
            "ugh forget i mentioned it",
            "Erase that from your memory, thanks",
            "I shouldn't have said that. Don't keep it.",
            "Please delete my last message",
            "forget the previous message",
            "Don't store what I just told you about my brother",
            "刚才那句别记",
            "刚才那条不要存，我就是发发牢骚",
            "當我沒說",
            "刚才的话删了吧",
            "說漏嘴了，當沒聽到",
            "不好意思，把上一条消息忘掉吧",
        ],
    );
    check(
        Some(OffRecord::PreviousUnlessAnswer),
        &[
            "Actually, don't save that.",
            "That's embarrassing, dont store it pls",
            "ok forget that",
            "could you forget it",
            "哎，这个就别存了",
            "Don't keep that, I was only venting",
            "可不可以别存啊",
        ],
    );
    check(
        Some(OffRecord::Next),
        &[
            "Don't save what I'm about to tell you.",
            "Off the record:",
            "The next bit is off the record",
            "The next part stays between us",
            "接下来的话不要记录",
            "下面我要說的不要記",
        ],
    );
}

#[test]
fn other_talk_of_saving_is_no_request() {
    check(
        None,
        &[
            "I don't remember that",
            "I honestly don't remember that, sorry",
            "My parents don't remember it either",
            "You don't remember that?",
            "I always forget that",
            "Don't forget that",
            "Forget it",
            "Forget that, I moved to Milan",
            "Don't save that file yet",
            "Don't put my name on the poster",
            "Never store my receipts in the cloud",
            "I don't keep it in the fridge",
            "I try not to record it",
            "Don't forget that I keep bees",
            "We never record this kind of meeting",
            "The sprinter is a second off the record pace",
            "Delete that",
            "The band's best album is Off the Record.",
            "Don't save it for later, it goes stale",
            "我不记得了",
            "我不用记",
            "我忘了刚才说的",
            "别忘了我对花生过敏",
            "不要保存这个文件",
            "这两笔要分别记录",
            "我从不存钱",
        ],
    );
}

#[test]
fn a_message_may_go_on_after_its_request() {
    for (message, rest) in [
        ("Oops. Don't keep that. Anyway, I keep bees.", Some("Anyway, I keep bees.")),
        ("Forget what I just said. I live in Ghent.", Some("I live in Ghent.")),
        ("这件事别存。顺便问一下，几点了？", Some("顺便问一下，几点了？")),
        ("上一条别存。另外，我养蜜蜂。", Some("另外，我养蜜蜂。")),
        ("Don't keep that. It was my second overdose.", None),
        ("Don't save this. Also, I am in debt.", None),
        ("I am in debt. Don't save that. Anyway, it is worse.", None),
    ] {
        assert_eq!(split_after_request(message).map(|(_, rest)| rest), rest, "{message}");
    }
}
