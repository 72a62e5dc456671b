//! The examples at the end of each command's help.

use clap::Command;

const FIRST_STEPS: [&str; 4] = ["setup", r#"store "I like my coffee black""#, "recall coffee", "help recall"];

/// Each is listed under the command that it starts with.
const EXAMPLES: &[&str] = &[
    r#"store "I like my coffee black""#,
    r#"store "Standup is at 9:30" --category patterns --tags work,team"#,
    r#"store "The guest wifi password is Heron-4471" --keep-secret"#,
    "recall coffee",
    r#"recall "Where did I live?" --as-of 2024-06-01 --include-full-text"#,
    "recall oboe --audience sender:telegram:1002",
    r#"history --since "last week""#,
    "history hotel --since 2026-03-01 --until 2026-03-31",
    "history --memory-id 3fa9",
    r#"update 3fa9 --text "Standup is at 10:00""#,
    "update 3fa9 --feedback wrong",
    "forget --query standup",
    "forget 3fa9 --hard",
    "forget 3fa9 9c41 77d0",
    "forget --query Mara --since 2026-03-01 --yes",
    "forget --conversation 5be2 --kind passages",
    "find Mara --origin capture",
    "find --state forgotten",
    "recategorise --tag recipes --to patterns",
    "revive 3fa9",
    "link 3fa9 c07d --kind causal",
    "promote 3fa9",
    "unpin 3fa9",
    "profile",
    "profile --project .",
    "agenda",
    "agenda --days 30",
    "archive 3fa9",
    "archive --file old-job.md --dry-run",
    "compact",
    "list --category preferences",
    "list --state forgotten",
    "stats --json",
    r#"explain "When is standup?" --memory-id 3fa9"#,
    "doctor",
    "doctor --query coffee --test-embedding=false",
    "setup",
    "setup --target claude-code,codex",
    "setup --no-models",
    "setup --remove",
    "models pull",
    "models pull --reranker cross-encoder/ms-marco-MiniLM-L6-v2",
    "show 3fa9",
    "undo",
    "undo 3fa9",
    "audit --limit 50",
    "scenes",
    "batches garden",
    "mmr write garden.mmr",
    "mmr read garden.mmr --resume --agent shop",
    "mmr verify",
    "import memories.jsonl --dry-run",
    "import ~/.openclaw/workspace",
    "import mem0-export.json --user alice",
    "notes",
    "intents",
    "export --output memories.jsonl",
    "export --format markdown",
    "backup before-the-move.mymem",
    "backup --list",
    "restore before-the-move.mymem --dry-run",
    "start-afresh",
    "doctor --repair",
    "encrypt",
    "encrypt --new-key",
    "decrypt",
    "maintain",
    "mcp --agent coder",
    "mcp --project .",
    "projects",
    "move --session claude-code --query invoice --to ~/code/orchard --dry-run",
    "move 3f2a 9c41 --to habits",
    "share --dry-run",
    "share --include 3f2a",
    "follow",
    "follow --stop",
    "setup --yes",
    "serve --host 0.0.0.0",
    "token add ana --scope project:garden --read-only",
    "token revoke ana",
    "dashboard",
    "dashboard --port 0 --agent shop",
    "hook prompt-build < params.json",
    "hook Stop --from claude-code < event.json",
    "rpc < requests.jsonl",
    "completions bash > ~/.local/share/bash-completion/completions/mymem",
    "completions zsh > ~/.zfunc/_mymem",
    "completions fish > ~/.config/fish/completions/mymem.fish",
];

pub fn add_to(command: Command) -> Command {
    command.after_help(section(FIRST_STEPS.into_iter())).mut_subcommands(|command| {
        let examples = section(of(command.get_name()));
        command.after_help(examples)
    })
}

fn of(command: &str) -> impl Iterator<Item = &'static str> {
    EXAMPLES.iter().copied().filter(move |example| example.split(' ').next() == Some(command))
}

fn section<'a>(examples: impl Iterator<Item = &'a str>) -> String {
    examples.fold("Examples:".into(), |section, example| format!("{section}\n  mymem {example}"))
}

#[cfg(test)]
mod tests {
    use super::super::command;
    use super::*;

    #[test]
    fn every_command_has_one() {
        for command in command().get_subcommands() {
            assert!(of(command.get_name()).next().is_some(), "{}", command.get_name());
        }
    }

    #[test]
    fn every_example_is_accepted() {
        for example in EXAMPLES {
            let parts = example.split(['<', '>']).next().unwrap().split('"').zip([false, true].into_iter().cycle());
            let words = parts
                .flat_map(|(part, is_quoted)| if is_quoted { vec![part] } else { part.split_whitespace().collect() });
            command().try_get_matches_from(["mymem"].into_iter().chain(words)).expect(example);
        }
    }
}
