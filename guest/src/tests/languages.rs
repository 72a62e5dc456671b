//! Names, scripts and word endings.

use crate::index::Marker;
use crate::model::{Audience, Namespace};
use crate::testing::*;

#[test]
fn a_person_is_one_entity_wherever_the_name_stands() {
    for (name, facts) in [
        ("Thandiwe", ["Thandiwe tunes the piano", "Thandiwe's van is red", "The ladder is with Thandiwe"]),
        ("陈静", ["陈静会调钢琴", "陳靜的貨車是紅色的", "梯子借给陈静了"]),
    ] {
        let mut rig = Rig::new();
        facts.into_iter().for_each(|fact| drop(rig.store(fact)));
        rig.list();
        let namespaces = [Namespace::new("agent:main", Audience::Owner)];
        assert_eq!(rig.engine.indexes().corpus(&namespaces).marked(Marker::Entity(name)).count(), 3, "{name}");
    }
}

#[test]
fn a_prompt_finds_another_script_or_ending() {
    for (fact, prompt) in [
        ("我的龜叫阿寶，愛吃萵苣", "我的龟爱吃什么？"),
        ("我的鹦鹉会说话", "我的鸚鵡會什麼？"),
        ("Я купила новую лампу", "лампа"),
        ("Mis hermanos bailaban en el teatro los domingos", "bailar"),
        ("Mes cousins chantaient toujours dans la petite chapelle du village", "chanter"),
    ] {
        let mut rig = Rig::new();
        ["The kiln is cold", fact, "梯子在车库"].into_iter().for_each(|fact| drop(rig.store(fact)));
        assert!(rig.prompt(prompt).context.contains(fact), "{prompt}");
    }
}
