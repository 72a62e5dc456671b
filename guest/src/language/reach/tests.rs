use super::*;
use crate::text::sentences;

fn found(message: &str, reach: Reach) -> Vec<String> {
    let all = statements(&sentences(message)).into_iter();
    all.filter(|statement| statement.reach == reach).map(|statement| statement.text).collect()
}

#[test]
fn a_habit_that_is_said_of_all_projects_holds_everywhere() {
    let missed: Vec<_> = [
        "In all my projects, write the tests first.",
        "In every repo I work on, commit messages are in English",
        "I use pnpm in all of my repos.",
        "Never force-push in any repository.",
        "From now on, across all my projects, keep functions short",
        "No matter which project, run the formatter before a commit",
        "All my projects use the MIT licence",
        "Prefer small commits, and not just in this repo.",
        "Global rule: no default exports",
        "User prefers tabs in all their projects",
        "Please prefer composition across all projects",
        "In any Rust project I want clippy clean",
        "I don't use yarn in all my repos anymore",
        "我向来手写迁移脚本，每个项目都一样",
        "Also, in all my repos use just instead of make",
        "Stop adding emoji in all my projects",
        "Could you always sort imports, in every repo?",
        "我习惯先写文档，哪个项目都是",
        "In everything I build, pin the dependencies",
        "Prefer small functions here and in all my other repos",
        "Whenever we start a new repo, always add a licence",
        "Whichever repository we're in, list your assumptions",
        "It isn't only for this codebase: never log tokens",
        "Remember this everywhere: show diffs in unified form",
        "In future projects, put the licence at the top",
        "跨项目的习惯：别改我的注释",
        "只要是我的项目，注释都用英文",
        "我所有的项目都用 pnpm。",
        "在我所有项目里，提交信息写英文",
        "以后所有仓库一律先跑测试再提交",
        "不管哪个项目，都不要用默认导出",
        "我在每個專案裡都用四個空格縮排",
    ]
    .into_iter()
    .filter(|habit| !is_general_habit(habit))
    .collect();
    assert_eq!(missed, [""; 0]);
}

#[test]
fn a_task_a_complaint_or_a_narrower_claim_does_not() {
    let mistaken: Vec<_> = [
        "Bump the linter in all my repos",
        "In all my projects, replace the old logo",
        "In all my repos the build is failing",
        "The installer always crashes in all my projects",
        "Do I use pnpm in all my projects?",
        "Always show a badge on every project card",
        "For each project, always render the owner's name",
        "Use strict mode in all projects in this workspace",
        "All my projects for Brightwater use their VPN",
        "I don't use Docker in all my projects",
        "Noor always vendors dependencies in all her repos",
        "The wiki says in all projects, always use Gradle",
        "Never use make here, although I prefer it in all my projects",
        "Don't apply that to all my repos",
        "I always use tabs",
        "Use the old client in the importer, and the new one everywhere else",
        "Always use the logger everywhere",
        "Always use the logger, everywhere",
        "The terminal hangs no matter which project is open",
        "Whatever the repo, grep for the old host name",
        "Tag the release. Same for my other repos.",
        "I used to always vendor dependencies in all my repos",
        "I use Gradle in my other projects",
        "Never let admins rename tasks in any project",
        "Set the hint to \"Always use a short name in all my projects\"",
        "换了电脑以后，我所有的项目都打不开了",
        "把我所有项目的依赖升级一下",
        "我所有的项目今天都报错",
        "这个仓库里的所有项目都用同一个配置",
        "不是所有项目都用 pnpm",
        "每个项目的负责人都要显示出来",
    ]
    .into_iter()
    .filter(|remark| !found(remark, Reach::Everywhere).is_empty())
    .collect();
    assert_eq!(mistaken, [""; 0]);
}

#[test]
fn the_reach_may_stand_in_another_sentence() {
    for (message, habits) in [
        ("Keep commits small. That goes for all my repos.", &["Keep commits small. That goes for all my repos."][..]),
        ("Never amend. Ever. In any repo.", &["Never amend. In any repo."]),
        ("Avoid mocks. Same for my other repos.", &["Avoid mocks. Same for my other repos."]),
        ("提交前先跑测试。这条适用于所有项目。", &["提交前先跑测试。 这条适用于所有项目。"]),
        (
            "For all my projects:\n- use pnpm\n- no emoji in commits\nThe invoice page is next.",
            &["For all my projects: use pnpm", "For all my projects: no emoji in commits"],
        ),
    ] {
        assert_eq!(found(message, Reach::Everywhere), habits);
    }
}

#[test]
fn an_exception_stays_in_its_project() {
    for (message, habit, exception) in [
        (
            "I use pnpm in all my projects, but here Brightwater wants yarn",
            "I use pnpm in all my projects",
            "here Brightwater wants yarn",
        ),
        (
            "In all my repos use tabs, and ship this one to kiln-7",
            "In all my repos use tabs",
            "ship this one to kiln-7",
        ),
        ("我所有项目都用 pnpm，但这个项目用 yarn", "我所有项目都用 pnpm", "这个项目用 yarn"),
    ] {
        assert_eq!(found(message, Reach::Everywhere), [habit]);
        assert_eq!(found(message, Reach::Here), [exception]);
        assert!(!is_general_habit(message));
    }
}

#[test]
fn a_convention_of_this_project_is_told_from_a_task_in_it() {
    for (sentence, is_request) in [
        ("In this repo, always start a commit with its ticket", Some(true)),
        ("Don't use lodash in this project.", Some(true)),
        ("In this codebase we use SQLite", Some(false)),
        ("This service runs on Fly", Some(false)),
        ("这个项目用 PostgreSQL", Some(false)),
        ("这个仓库里，提交信息必须带工单号", Some(true)),
        ("For all packages under libs/, never edit the lockfile", Some(true)),
        ("魔法数字一律不要用", Some(true)),
        ("Odd, never seen that", None),
        ("In this repo, find the login handler", None),
        ("Here is the stack trace", None),
        ("这个项目今天报错了", None),
    ] {
        assert_eq!(statements(&[sentence]).first().map(|statement| statement.is_request), is_request, "{sentence}");
    }
}
