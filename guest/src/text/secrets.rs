//! Spots credentials, so that capture never keeps them and never sends them to a model.

use super::{Pattern, pattern};

/// Stands where a secret was.
pub const REDACTED: &str = "[secret]";

static SECRET: Pattern = pattern!(
    // Shapes that issuers give their keys.
    r"(?s:-----BEGIN [A-Z ]*PRIVATE KEY-----.*?(-----END [A-Z ]*PRIVATE KEY-----|$))",
    r"|\b(sk|pk|rk)[-_][\w-]{16,}|\b(gh[pousr]|github_pat|hf|npm)_\w{20,}|\bglpat-[\w-]{16,}|\bxox[a-z]-[\w-]{10,}",
    r"|\b(AKIA|ASIA|LTAI)[0-9A-Za-z]{12,}|\bAIza[\w-]{30,}|\beyJ[\w-]{8,}\.[\w-]{8,}\.[\w-]+|\b\d{8,10}:[\w-]{35}\b",
    r"|\bBearer [\w.~+/=-]{16,}|://[^\s/:@]+:[^\s/@]+@",
    // A value that is introduced as a secret.
    r"|(?i:(password|passphrase|passcode|passwd|\bpin( code| number)?|\bcvv|api[ _-]?key|secret([ _-]?key)?",
    r"|(access|auth|api|bot)[ _-]?token)( (for|to|of|on) [\w .-]{1,30}?)?\s*(\bis\b|\bwas\b|=|:)\s*",
    r#"(["'`][^"'`\n]+["'`]|\S*[\d!@#$%^&*_]\S*|\S+\s*(?m:$)))"#,
    r"|(密码|口令|密钥|秘钥|令牌|验证码)\s*(是|为|改成了?|[:：=])?\s*[!-~]{4,}",
);

pub fn redact(text: &str) -> String {
    SECRET.replace_all(text, REDACTED).into_owned()
}

/// Whether a text holds a secret, or the mark of one that was taken out.
pub fn holds_secret(text: &str) -> bool {
    text.contains(REDACTED) || SECRET.is_match(text)
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn values_are_taken_out() {
        for (text, secret) in [
            ("My wifi password is tulip.", "tulip"),
            ("the password for the shed router is Tul1p and it works", "Tul1p"),
            ("export OPENAI_API_KEY=sk-abcdefghijklmnop1234", "abcdefgh"),
            ("use postgres://ana:s3cret@db/garden", "s3cret"),
            ("我的邮箱密码是hunter22，别告诉别人", "hunter22"),
        ] {
            assert!(holds_secret(text) && !redact(text).contains(secret), "{text}");
        }
    }

    #[test]
    fn talk_about_secrets_is_not_one() {
        for text in ["I use a password manager", "The secret is to water early in the day", "我经常忘记密码"] {
            assert!(!holds_secret(text), "{text}");
        }
    }
}
