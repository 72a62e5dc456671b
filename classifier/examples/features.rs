//! Prints the features of each line of its input, for `fit.py`. Its argument is `sentence`, `role` or `topics`.

use mymem_classifier::{Bag, features};

fn main() -> std::io::Result<()> {
    let model = std::env::args().nth(1).unwrap_or_default();
    for line in std::io::stdin().lines() {
        let features = match model.as_str() {
            "role" => Bag::of(&line?).phrases,
            "topics" => Bag::of(&line?).words,
            _ => features(&line?),
        };
        println!("{}", features.iter().map(u32::to_string).collect::<Vec<_>>().join(" "));
    }
    Ok(())
}
