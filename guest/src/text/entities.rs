//! Finds names in text.

/// The capitalised words that do not open a sentence.
pub fn entities(text: &str) -> Vec<String> {
    let words = super::sentences(text).into_iter().flat_map(|sentence| sentence.split_whitespace().skip(1));
    let names = words.map(|word| word.trim_matches(|character: char| !character.is_alphanumeric()));
    let mut names: Vec<String> = names
        .filter(|name| name.len() > 1 && name.starts_with(char::is_uppercase) && !name.contains(['\'', '’']))
        .map(str::to_owned)
        .collect();
    names.sort();
    names.dedup();
    names
}
