//! Finds names in text, by their shape and from a dictionary of technical terms.

use super::words::{is_stop_word, is_weak_word, listed};
use super::{calendar, is_cjk, sentences};

const MAX_NAMES: usize = 50;
const LONGEST_NAME: usize = 100;
const TITLE_MARKS: [(char, char); 3] = [('《', '》'), ('「', '」'), ('`', '`')];

/// The distinct names as written, in order: capitalised words that do not open a sentence, CamelCase, acronyms,
/// paths, addresses, `@handles`, 《titles》 and well-known technical terms.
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
            if written.starts_with('@') || is_name(word, opens) {
                found.push(word);
            }
            opens = written.ends_with(':');
        }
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
        return is_technical(word);
    }
    let lower = word.to_lowercase();
    if is_stop_word(&lower) || is_weak_word(&lower) || calendar::is_calendar_word(&lower) {
        return false;
    }
    let is_address = word.contains(['\\', '@', '_'])
        || word.matches('/').count() > 1
        || (word.contains('.') && word.len() > 4 && !word.contains(".."));
    is_address || word.chars().skip(usize::from(opens_sentence)).any(char::is_uppercase) || is_technical(&lower)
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
        ] {
            assert_eq!(entities(text), expected);
        }
    }
}
