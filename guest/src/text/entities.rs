//! Finds names in text, by their shape and from dictionaries.

use super::words::{is_stop_word, is_weak_word, listed};
use super::{calendar, fold, is_cjk, offset, sentences, simplified};
use mymem_lexicon::{chinese_names, is_english_word, is_given_name};

const MAX_NAMES: usize = 50;
const LONGEST_NAME: usize = 100;
const TITLE_MARKS: [(char, char); 3] = [('《', '》'), ('「', '」'), ('`', '`')];

/// The form in which two names are the same, whatever their case, width and Chinese script.
pub fn entity_key(name: &str) -> String {
    simplified(&fold(name)).into_owned()
}

/// The distinct names as written: people, capitalised words, CamelCase, acronyms, paths, addresses, `@handles`,
/// 《titles》 and well-known technical terms.
pub fn entities(text: &str) -> Vec<String> {
    let mut found: Vec<&str> = Vec::new();
    for sentence in sentences(text) {
        let mut opens = true;
        for written in sentence.split(|character: char| {
            matches!(character, ',' | '(' | ')' | '，' | '、' | '（' | '）' | '：')
                || character.is_whitespace()
                || is_cjk(character)
        }) {
            let word = written.trim_matches(|character: char| !character.is_alphanumeric());
            let word = word.split(['\'', '’']).next().unwrap_or(word);
            let rest = || &sentence[offset(sentence, word) + word.len()..];
            if written.starts_with('@') || is_name(word, opens) || (opens && opens_as_name(word, rest())) {
                found.push(word);
            }
            opens = written.ends_with(':');
        }
        found.extend(chinese_names(sentence));
    }
    for (open, close) in TITLE_MARKS {
        let mut rest = text;
        while let Some((title, after)) = rest.split_once(open).and_then(|(_, inside)| inside.split_once(close)) {
            found.push(title.trim());
            rest = after;
        }
    }
    let mut names: Vec<String> = Vec::new();
    for name in found.into_iter().filter(|name| (2..=LONGEST_NAME).contains(&name.len())) {
        if names.len() < MAX_NAMES && !names.iter().any(|known| known.eq_ignore_ascii_case(name)) {
            names.push(name.to_owned());
        }
    }
    names
}

fn is_name(word: &str, opens_sentence: bool) -> bool {
    if word.len() < 2 || !word.contains(char::is_alphabetic) {
        return false;
    }
    // Most are one plain word.
    if word.bytes().all(|byte| byte.is_ascii_lowercase()) {
        return is_technical(word) || (is_given_name(word) && !is_english_word(word));
    }
    let lower = word.to_lowercase();
    if is_function_or_date(&lower) {
        return false;
    }
    let is_address = word.contains(['\\', '@', '_'])
        || word.matches('/').count() > 1
        || (word.contains('.') && word.len() > 4 && !word.contains(".."));
    is_address || word.chars().skip(usize::from(opens_sentence)).any(char::is_uppercase) || is_technical(&lower)
}

/// Whether the word that opens a sentence has its capital as a name. `rest` is the sentence after it.
fn opens_as_name(word: &str, rest: &str) -> bool {
    // A word before a colon is a label, such as a speaker's.
    if !word.starts_with(char::is_uppercase) || rest.starts_with([':', '：']) {
        return false;
    }
    let lower = word.to_lowercase();
    let next = rest.trim_start_matches([',', ' ']).split([' ', ',', '\'', '’']).next().unwrap_or_default();
    let is_owner = rest.starts_with("'s") || rest.starts_with("’s");
    let is_subject = rest.starts_with(' ') && is_finite_verb(next);
    match (is_given_name(&lower), is_english_word(&lower)) {
        _ if is_function_or_date(&lower) => false,
        (true, false) => true,
        // "Mark is away", but not "Mark the date".
        (true, true) => is_owner || is_subject,
        (false, true) => false,
        // Slang is in no dictionary either, as in "Haha, nice" and "Tbh I agree".
        (false, false) if rest.starts_with(',') => listed!(next, "my" "our" "who"),
        (false, false) => {
            let opens_a_clause = listed!(next, "I" "i" "we" "you" "he" "she" "they" "it" "that" "this" "the" "my" "so");
            is_owner || rest.starts_with(is_cjk) || (rest.starts_with(' ') && !opens_a_clause)
        }
    }
}

/// Whether a word may be the verb of a subject in the third person.
fn is_finite_verb(word: &str) -> bool {
    let has_ending = word.ends_with("ed") || (word.ends_with('s') && !word.ends_with("ss") && !is_stop_word(word));
    has_ending || listed!(word, "is" "was" "has" "had" "does" "did" "will" "can" "isn" "doesn" "said" "and")
}

fn is_function_or_date(word: &str) -> bool {
    is_stop_word(word) || is_weak_word(word) || calendar::is_calendar_word(word)
}

/// Names that people often type in lower case. Those that are also everyday words, such as "rust", are left out.
pub fn is_technical(word: &str) -> bool {
    listed!(word, "android" "ansible" "apache" "aws" "azure" "bazel" "clickhouse" "cloudflare" "cmake" "css" "cuda"
        "debian" "deno" "django" "docker" "dynamodb" "elasticsearch" "emacs" "eslint" "fastapi" "fedora" "ffmpeg"
        "figma" "firebase" "firefox" "gcp" "git" "github" "gitlab" "golang" "gradle" "grafana" "graphql" "grpc"
        "hadoop" "haskell" "heroku" "homebrew" "html" "ios" "java" "javascript" "jenkins" "jira" "json" "jupyter"
        "k8s" "kafka" "kotlin" "kubernetes" "laravel" "linux" "llvm" "lua" "macos" "mariadb" "matlab" "maven"
        "memcached" "mongodb" "mysql" "neovim" "nextjs" "nginx" "nixos" "nodejs" "npm" "numpy" "oauth" "ollama"
        "openclaw" "openssl" "perl" "php" "pnpm" "podman" "postgres" "postgresql" "powershell" "prometheus"
        "protobuf" "pytest" "python" "pytorch" "rabbitmq" "redis" "scala" "sqlite" "ssh" "supabase" "svelte"
        "systemd" "tailscale" "tensorflow" "terraform" "tmux" "tokio" "typescript" "ubuntu" "vercel" "vim" "vite"
        "vscode" "vue" "wasm" "webpack" "wechat" "wireguard" "wordpress" "xcode" "yaml" "zsh")
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn names_are_found_by_shape_and_by_dictionary() {
        for (text, expected) in [
            ("Yesterday I met Noor's brother in Leeds on Monday. Then I left.", &["Noor", "Leeds"][..]),
            ("GitHub runs redis from /etc/app/main.toml for @sam", &["GitHub", "redis", "etc/app/main.toml", "sam"]),
            ("先重启nginx，再读《三体》", &["nginx", "三体"]),
            ("Ana: Lovely weather, and/or so I'm told...", &[]),
            (
                "Oluwaseun runs the shop. Mark is away. Grace's van broke. ask darren",
                &["Oluwaseun", "Mark", "Grace", "darren"],
            ),
            ("Mark the date. Haha, nice. Tbh I agree. Coffee is ready. Don't wait.", &[]),
            ("陳靜是我的房东，周末和Ingrid去找老刘", &["Ingrid", "陳靜", "老刘"]),
        ] {
            assert_eq!(entities(text), expected);
        }
    }
}
