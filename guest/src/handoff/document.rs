//! The .mmr text format. `docs/handoff.md` specifies it.

use crate::model::{Timestamp, is_default};
use serde::{Deserialize, Serialize};
use sha2::{Digest, Sha256};

const MAX_INSIGHTS: usize = 7;
const MAX_TOKENS: usize = 300;

/// Items are single lines. Code is kept byte for byte.
#[derive(Debug, Clone, Default, PartialEq, Serialize, Deserialize)]
#[serde(rename_all = "camelCase", default)]
pub struct Document {
    /// `name.module.vN`
    pub name: String,
    pub time: Option<Timestamp>,
    #[serde(skip_serializing_if = "is_default")]
    pub model: Option<String>,
    /// The checksum of the file before it in the chain.
    #[serde(skip_serializing_if = "is_default")]
    pub previous: Option<String>,
    pub insights: Vec<String>,
    /// Lines of the form `$object.property=value`. Other tools write freer ones, which are kept as they are.
    pub state: Vec<String>,
    pub open_loops: Vec<String>,
    pub code: Vec<String>,
}

impl Document {
    pub fn is_empty(&self) -> bool {
        self.insights.is_empty() && self.state.is_empty() && self.open_loops.is_empty() && self.code.is_empty()
    }

    /// What it says, without its headings.
    pub fn items(&self) -> impl Iterator<Item = &String> {
        self.insights.iter().chain(&self.state).chain(&self.open_loops).chain(&self.code)
    }

    /// All that the checksum covers.
    pub fn body(&self) -> String {
        let mut lines = vec![format!("@SESSION {}", self.name)];
        lines.extend(
            self.time.map(|time| format!("$TIME {}", Timestamp(time.0 - time.0.rem_euclid(Timestamp::SECOND)))),
        );
        lines.extend(self.model.iter().map(|model| format!("$MODEL {model}")));
        lines.extend(self.previous.iter().map(|previous| format!("$PREV #{previous}")));
        for (title, mark, items) in [
            ("KEY_INSIGHTS", "- ", &self.insights),
            ("STATE_OBJECTS", "", &self.state),
            ("OPEN_LOOPS", "- ", &self.open_loops),
        ] {
            lines.extend((!items.is_empty()).then(|| format!(">{title}")));
            lines.extend(items.iter().map(|item| format!("{mark}{item}")));
        }
        for code in &self.code {
            // Code that holds the closing marker gets a numbered pair that it does not hold.
            let mut tags = std::iter::once(String::new()).chain((1..).map(|number| format!(":{number}")));
            let upper = code.to_ascii_uppercase();
            let tag = tags.find(|tag| !upper.contains(&format!("[[/CODE{tag}]]"))).unwrap_or_default();
            lines.push(format!("[[CODE{tag}]]\n{code}\n[[/CODE{tag}]]"));
        }
        lines.join("\n") + "\n"
    }

    pub fn checksum(&self) -> String {
        checksum(&self.body())
    }

    pub fn text(&self) -> String {
        format!("{}@CHECKSUM #{}\n", self.body(), self.checksum())
    }

    /// The SHA-256 of the file, by which it is addressed.
    pub fn hash(&self) -> String {
        Sha256::digest(self.text()).iter().map(|byte| format!("{byte:02x}")).collect()
    }

    pub fn warnings(&self) -> Vec<String> {
        let insights = self.insights.len();
        let tokens = tokens(&self.text());
        let many = (insights > MAX_INSIGHTS).then(|| format!("it has {insights} insights; 3 to 5 serve best"));
        many.into_iter()
            .chain((tokens > MAX_TOKENS).then(|| format!("it takes about {tokens} tokens; 50 to 200 serve best")))
            .collect()
    }
}

/// CRC32 of the text with LF line endings. It catches accidents, not tampering.
pub fn checksum(body: &str) -> String {
    format!("{:08x}", crc32fast::hash(body.replace("\r\n", "\n").as_bytes()))
}

/// An estimate: a token per CJK character, and one per four others.
pub fn tokens(text: &str) -> usize {
    text.chars().map(|character| if crate::text::is_cjk(character) { 4 } else { 1 }).sum::<usize>().div_ceil(4)
}
