use super::*;

/// Each secret is marked «so». The rest must stay as it is.
#[track_caller]
fn check(texts: &[&str]) {
    let expected = |marked: &str| {
        let pieces = marked.split(['«', '»']).enumerate();
        pieces.map(|(index, piece)| if index % 2 == 1 { REDACTED } else { piece }).collect::<String>()
    };
    let outcomes = texts.iter().map(|marked| (redact(&marked.replace(['«', '»'], "")), expected(marked)));
    let wrong: Vec<_> = outcomes.filter(|(found, expected)| found != expected || redact(found) != *found).collect();
    assert!(wrong.is_empty(), "{wrong:#?}");
}

#[test]
fn a_labelled_password_is_taken_out() {
    check(&[
        "My wifi password is «tulip».",
        "the password for the shed router is «Mapl3s» and it works",
        "The password to server01 is «k9!Fjord»",
        "I reset the NAS password to «Otter-4471» last night",
        "Changed my password from «Otter11» to «Heron22».",
        "pw «Gr33nhouse»",
        "«Birch#2031» is my new password",
        "Use «4471» as the PIN",
        "I have a new password. It's «Quill_88»",
        "password: \"«open sesame please»\"",
        "My passphrase is «maple river candle stone».",
        "My card PIN is «90 12», the CVV «417»",
        "The alarm code's «558201»",
        "the vpn pass, if anyone asks, is «Badger#19x»",
        "login: ida / «Tern5!plume»",
        "My password was short so these days it goes «Stoat7712k»",
        "The new password is\n«Plover8841»",
        "my password is «amber kettle river»",
        "my password is «simple otter lantern moss»",
        "Wifi password: «green heron 77»",
        "The PIN has not changed, «90417».",
        "密码跟以前一样，«mei2288»",
        "You sign in with «Kestrel#90»",
        "The safe unlocks with «550913»",
        "The NAS password, which nobody knows, is «marshfern».",
        "The shed password, since the break-in, is «marshfern».",
        "门禁密码，物业给的那个，是«marshfern»",
        "拿«Tao!8842x»登入後台",
        "我的取款密码是«七三零九一四»",
        "锁屏密码是«９０４４１７»",
        "我一直拿«Mei2288!»当密码",
        "我的邮箱密码是«hunter22»，别告诉别人",
        "我把路由器密碼改成了«Lotus#778»",
        "门禁密码«662901»",
        "WiFi密碼：«plumblossom»",
        "密码我已经设为«Zhu2031abc»了",
        "«Qing-5521»是我的新密码",
        "驗證碼為«830172»",
        "我换密码了，现在是«Hu4nle99»",
    ]);
}

#[test]
fn a_key_is_taken_out_by_its_label_its_issuer_or_its_entropy() {
    check(&[
        "export FORGE_TOKEN=«9be07c1d52aa43f8b6e1d0c7743a9f25»",
        "PGPASSWORD=«orchard» psql -h db",
        "DB_PASS='«two words»'",
        "def connect(password=\"«Marten4x7»\"):",
        "```python\nlogin(password='«Marten4x7»')\npin = «4821»\n```",
        "```python\nconfig = \"\"\"\npassword: «Marten4x7»\n\"\"\"\n```",
        "```yaml\npassword: «Marten4x7»\n```",
        "Then «Ty6#mothBall29» will do.",
        "def connect():  # the password is «Marten4x7»",
        "set $db_pass «Marten4x7»;",
        r#"{"clientSecret": "«q8Zr2mXv71Lp»", "port": 8080}"#,
        "STRIPE_KEY_LIVE=«7c1d52aa43f8b6e1d0c7»",
        "https://example.org/feed?access_token=«a81Kd0Zq77bX»&page=2",
        "my token for the registry is «e3b7a1c94f0d48a2b5c6d7e8f9012345»",
        "use «sk-abcdefghijklmnop1234» for now",
        "«ghp_0123456789abcdefghijABCDEFGHIJ012345»",
        "use postgres://ana:«s3cret»@db/garden",
        "curl -s -u ana:«plum-tree» localhost",
        "mysql -u root -p«Orchard9» shop",
        "Authorization: Bearer «abc.def-0123456789xyz»",
        "try «q7Xk2Lw9Zp4Rt1Vb8Nc3Md6Hf0Jg5Ys2Ae» instead",
        "«-----BEGIN OPENSSH PRIVATE KEY-----\nb3BlbnNzaA\n-----END OPENSSH PRIVATE KEY-----» is on the laptop",
        "接口的密钥是«7f3a9c21e8b04d55»",
        "My recovery codes are «4f7a-91c2», «b03e-77d1» and «c9a4-0e65» for now",
        "邮箱的授權碼是«qhzvnwkdbjrtcxfa»",
        "權杖：«Zx81kq0Pw7»",
    ]);
}

#[test]
fn a_card_number_is_taken_out() {
    check(&[
        "Pay with «4111 1111 1111 1111» 12 31",
        "«5500-0000-0000-0004» is the one for travel",
        "amex «378282246310005»",
        "我的银行卡号是«6222020200112233445»",
        "卡号«４１１１ １１１１ １１１１ １１１１»",
        "卡號«4012888888881881»",
    ]);
}

#[test]
fn ids_hashes_numbers_and_talk_about_secrets_stay() {
    check(&[
        "I use a password manager, and my password manager is 1Password",
        "My password is stored in Bitwarden2",
        "My password is too short. The password was changed. My password is weak",
        "I changed my password on 2031-03-04 and my username is ana92",
        "The password must be 12 characters",
        "The secret is to water early in the day",
        "The key is under the fern; the spare key is in locker 4821",
        "The primary key is 550e8400-e29b-41d4-a716-446655440000",
        "Fixed in commit 9fceb02d0ae598e95dc970b74767f19372d61af8",
        "sha256 e3b0c44298fc1c149afbf4c8996fb92427ae41e4649b934ca495991b7852b855",
        "The sheet id is 1BxiMVs0XRA5nFMdKvBdBZjgmUUqptlbs74OgvE2upms",
        "See https://docs.example.org/d/1BxiMVs0XRA5nFMdKvBdBZjgmUUqptlbs74OgvE2upms/edit",
        "The reply was msg_01XFDUDYJgAACzvnptvVoYELq7Xk2Lw9",
        "AbstractSingletonProxyFactoryBean2031Builder is slow",
        "My order number is 4111111111111111, tracking 1Z999AA10123456784",
        "Call +44 20 7946 0958 or 13800138000",
        "uwsgi_pass backend:3031;",
        "grpc_pass\tgrpc://app:50051;",
        "def check(password: str) -> Result2Fa:",
        "```python\nok = verify(password.encode('ascii7'), stored)\n```",
        "```js\nsave({ password: md5(typed) })\n```",
        "See Sheet1!B2:B30, Vec3#normalize2.call and Base64$Encoder",
        "func Login(password string) Token2FA {",
        "export async function signIn(user: string, password: string): Oauth2Token {",
        "public Oauth2Token signIn(String password) {",
        "max_tokens=4096, API_KEY=$OPENAI_API_KEY, PWD=/home/ana, password=${DB_PASSWORD}",
        "The LED is on pin 13. I follow sk-learn-for-complete-beginners",
        "Shipping 2031 boxes is the plan; my passport number is 533401278",
        "I forgot my Office365 password, and the login for Dynamics365 too",
        "The password digest is PBKDF2, and the password is 14 random characters",
        "I reset my password, 2FA is next",
        "数据库密码都用SHA-256处理",
        "The tests pass on Ubuntu2404",
        "我的密码本是2021年买的",
        "我经常忘记密码，订单号是A12345678",
        "我的密码是什么来着",
        "我在学密码学，课程号是CS4830",
        "快递单号6011000990139424，身份证号是110101199003074514",
    ]);
}

#[test]
fn a_secret_is_followed_through_a_conversation() {
    let redacted = |messages: [&str; 2]| {
        let mut redactor = Redactor::default();
        messages.map(|message| redactor.redact(message))[1].clone()
    };
    assert_eq!(redacted(["My password is Otter-4471", "Got it: Otter-4471."]), "Got it: [secret].");
    assert_eq!(redacted(["请问路由器的密码是？", "应该是 Lotus778"]), "应该是 [secret]");
    assert_eq!(redacted(["Which locker is yours?", "B4471"]), "B4471");
    assert_eq!(
        redacted(["Make up two passwords", "1. wT4#nnQe8\n2. `Zp9!kkrs2`, maybe"]),
        "1. [secret]\n2. `[secret]`, maybe"
    );
    assert_eq!(redacted(["帮我生成一个密码", "用 **Hq7&mzoo3** 吧"]), "用 **[secret]** 吧");
    assert_eq!(redacted(["A new wifi password, please", "Try `Elm-Harbour-63`"]), "Try `[secret]`");
    assert_eq!(redacted(["想个路由器密码", "就用「Qe3#luo8T」吧"]), "就用「[secret]」吧");
    assert_eq!(redacted(["Choose a PIN for the safe", "Perhaps 90417."]), "Perhaps [secret].");
    assert_eq!(redacted(["Invent a passphrase", "`elk-moss-tide-fern`"]), "`[secret]`");
    assert_eq!(redacted(["Which password should the script use?", "Otter4471x"]), "[secret]");
    assert_eq!(redacted(["Make a password for my script", "Is `Heron2031` fine?"]), "Is `[secret]` fine?");
    assert_eq!(redacted(["Make a password", "Try `Heron2031`; it is short"]), "Try `[secret]`; it is short");
    assert_eq!(redacted(["How do I make a password?", "pwgen -s1 24"]), "pwgen -s1 24");
    assert_eq!(redacted(["How are passwords hashed?", "With `Argon2id`"]), "With `Argon2id`");
    assert_eq!(redacted(["Make a password form", "Use Base64Url here"]), "Use Base64Url here");
}

#[test]
fn a_statement_may_say_more_than_its_secret() {
    assert!(tells_only_a_secret("My password is [secret]") && tells_only_a_secret("密码是[secret]"));
    assert!(!tells_only_a_secret("I bank with Monzo and my PIN is [secret]") && !tells_only_a_secret("I keep bees"));
}

#[test]
fn any_mixture_of_labels_and_marks_is_read_without_a_panic() {
    let pieces =
        ["password", "密碼", " is ", "=", "“", "\"", "é", "🪴", "pin", "4111", " ", "_", "token", "是我", "\n", "Ab1"];
    let mut random = fastrand::Rng::with_seed(13);
    for _ in 0..3000 {
        let text: String = (0..random.usize(..14)).map(|_| pieces[random.usize(..pieces.len())]).collect();
        assert!(find(&text).windows(2).all(|pair| pair[0].end < pair[1].start), "{text:?}");
        redact(&text);
    }
}
