//! Prints the features of each line of its input, for `fit.py`.

fn main() -> std::io::Result<()> {
    for line in std::io::stdin().lines() {
        let features: Vec<String> = mymem_classifier::features(&line?).iter().map(u32::to_string).collect();
        println!("{}", features.join(" "));
    }
    Ok(())
}
