use super::*;

/// Each pair is the old statement and then the new one.
#[track_caller]
fn check(expected: Relation, pairs: &[(&str, &str)]) {
    let relation = |(old, new): &(&str, &str)| Claim::new(new).unwrap().relation_to(&Claim::new(old).unwrap());
    let wrong: Vec<_> =
        pairs.iter().map(|pair| (pair, relation(pair))).filter(|(_, found)| *found != expected).collect();
    assert!(wrong.is_empty(), "not {expected:?}: {wrong:?}");
}

#[test]
fn the_same_statement_negated_replaces() {
    check(
        Relation::Replaces,
        &[
            ("The annex door may be propped open", "The annex door may not be propped open"),
            ("I don't drink coffee", "I drink coffee now"),
            ("User eats fish", "I no longer eat fish"),
            ("I have a car", "I don’t have a car any more."),
            ("I work at Initech", "I no longer work at Initech"),
            ("I love jogging", "I don't like jogging anymore"),
            ("I eat okra", "i dont eat okra anymore"),
            ("I can drive", "sorry, i cant drive"),
            ("Always use emoji", "Never use emoji"),
            ("我吃香菜", "我不吃香菜"),
            ("我有车", "我现在没有车了"),
            ("我喜歡跑步", "我不再喜歡跑步了"),
            ("以后用表格", "以后不要用表格"),
        ],
    );
}

#[test]
fn the_same_subject_with_a_new_value_of_the_same_type_replaces() {
    check(
        Relation::Replaces,
        &[
            ("My email is ida@example.net", "My new email address is ida.b@example.com"),
            ("My phone number is +44 20 7946 0958", "My phone number is now 07700 900123"),
            ("The build server's address is 10.0.4.7", "The build server's address is 10.0.4.19"),
            ("Our wiki is at https://wiki.example.org", "Our wiki moved to https://docs.example.org/wiki"),
            ("My desk is on floor 2", "My desk is on floor 5"),
            ("My rent is $900 a month", "Actually, my rent is $1,050 a month"),
            ("The deadline is March 3rd", "The deadline is 17 April"),
            ("Standup is at 9:30", "Standup moved to 10am"),
            ("My parking space is B12", "My parking space is C7"),
            ("I am 33 years old", "I'm 34 years old"),
            ("Bins go out on Monday", "Bins now go out on Thursday"),
            ("From now on, answer in Chinese", "Please reply in English"),
            ("我的邮箱是ida@example.net", "我的新邮箱是ida.b@example.com"),
            ("我的手機號碼是0912345678", "我的手機號碼換成0987654321了"),
            ("我的工位在2楼", "我的工位搬到5楼了"),
            ("我在公司的分机是801", "我在公司的分机是815"),
            ("周会在下午三点", "周会改到上午十点半了"),
            ("以后请用中文回答", "以后用英文回复"),
        ],
    );
}

#[test]
fn a_remark_or_a_likeness_changes_nothing() {
    check(
        Relation::Distinct,
        &[
            ("My phone number is 07700 900123", "My phone number is on the website"),
            ("My address is 4 Mill Lane", "My address is hard to find"),
            ("My email is ida@example.net", "My email is full now"),
            ("My email is ida@example.net", "My email is also ida@example.com"),
            ("My email is ida@example.net", "My work email is ida@example.com"),
            ("My manager is Noor", "My manager is on holiday"),
            ("My name is Ida", "My name is misspelled on the badge"),
            ("My car is 5 years old", "My car is 5 metres long"),
            ("My flight is at 9:30", "My flight is on Monday"),
            ("My salary is 500", "My salary is secret"),
            ("Room 4 is on floor 2", "Room 9 is on floor 3"),
            ("I work at Initech", "I also work at the food bank"),
            ("I work at Initech", "I work at night"),
            ("I live in Leeds", "I live in a small flat"),
            ("My desk is on floor 2", "I moved to floor 5"),
            ("I drink tea", "I don't always drink tea"),
            ("I eat fish", "I didn't eat fish"),
            ("I have a car", "I don't have the car"),
            ("If it rains I cycle", "If it doesn't rain I cycle"),
            ("Some of my plants like shade", "Some of my plants don't like shade"),
            ("I like fish", "I like fish and chips"),
            ("I like tea", "I don't love tea or coffee"),
            ("I drink coffee", "I switched from coffee to tea"),
            ("The north kiln fires at 1200 C", "The south kiln fires at 1200 C"),
            ("The ferry no longer runs on Sundays", "The ferry no longer takes bicycles"),
            ("Locker 48 is mine", "Locker 49 is mine"),
            ("Ana owes Bo money", "Bo owes Ana money"),
            ("I write C", "I write C++"),
            ("I live on a boat", "I lived on a boat"),
            ("I am allergic to peanuts", "I am allergic to shellfish"),
            ("My sister is a doctor", "My sister is left-handed"),
            ("我叫李静", "我叫了一辆出租车"),
            ("我的电话是13800138000", "我的电话是坏的"),
            ("我的老板是陈总", "我的老板在出差"),
            ("我在银行工作", "我也在书店工作"),
            ("我吃香菜", "我没吃香菜"),
            ("我喜欢辣", "我不是很喜欢辣"),
            ("我有吃素的朋友", "我有不吃素的朋友"),
            ("北窑的温度是1200度", "南窑的温度是1200度"),
            ("我对花生过敏", "我对海鲜过敏"),
        ],
    );
}

#[test]
fn what_only_looks_like_a_change_is_a_conflict() {
    check(
        Relation::Conflicts,
        &[
            ("Bins go out on Monday", "Bins go out on Thursday"),
            ("The north kiln fires at 1200 C", "The north kiln fires at 1250 C"),
            ("My son is 5", "My son is 8"),
            ("I live in Leeds", "I moved to Porto"),
            ("I live in Leeds", "I live in England"),
            ("I work at Initech", "I work for IBM"),
            ("I enjoy jogging", "I cannot stand jogging now"),
            ("My favourite tea is oolong", "My favourite tea is sencha"),
            ("我每天跑步5公里", "我每天跑步8公里"),
            ("我住在成都", "我搬到杭州了"),
            ("我喜欢跑步", "我现在讨厌跑步了"),
            ("我最喜欢的茶是乌龙", "我最喜欢的茶是龙井"),
        ],
    );
}

#[test]
fn rewordings_repeat_and_further_clauses_extend() {
    check(
        Relation::Repeats,
        &[
            ("User keeps bees", "I also keep bees."),
            ("I eat fish", "No, I eat fish"),
            ("I like tea", "I really love tea!"),
            ("I keep bees, mostly Carniolans", "I keep bees"),
            ("用户喜欢爬山", "我也很喜欢爬山"),
            ("My desk moved to floor 5", "My desk is on floor 5"),
        ],
    );
    check(Relation::Extends, &[("I keep bees", "I keep bees, mostly Carniolans"), ("我养蜜蜂", "我养蜜蜂，一共三箱")]);
}
