//! The wordings that lead into brought-in text, point back at it, or return to the user's own voice.

use crate::text::{Pattern, pattern};

/// Opens make-believe, or the account of a dream.
pub static MAKE_BELIEVE: Pattern = pattern!(
    r"(?i)^((ok(ay)?|so|now|and|but|just|please|last night|for (my|a|an|the|this) [\w -]{1,30}),? )*",
    r"((let['’]?s |let us |can we |we['’]ll )?(say (that )?(i|we|my|you)\b|if (i|we) (won|were|was|had|became) [^,]*(\.\.\.|…|:)|pretend|imagine|suppos(e|ing)|assume|role-?play|picture this)",
    r"|let['’]?s say|let['’]?s play|what if|hypothetical|act as|you('re| are) (now )?playing|(i'll|i will) play",
    r"|(i )?(dream(t|ed) (that|last|i|we|my)|had (an?|the|this) (\w+ ){0,2}(dream|nightmare)( last night| again| that .*)?\W*$)",
    r"|(in|for) (my|a|the|this|our) ([\w-]+ )?(story|novel|script|screenplay|game|dream|scenario|campaign|role-?play)\b)",
    r"|^(那|好|[现現]在|[请請]你?|我[们們][来來]?|咱[们們]|[，,])*(假[设設装裝如使想]|想象|想像|[设設]想|比[如方][说說]|打[个個]比方|(玩[个個]?)?角色扮演|你?扮演",
    r"|(我|昨[天晚]|晚上|夜[里裡])*([梦夢][见見到]|做了?一?[个個].{0,4}[梦夢])",
    r"|在?(我的|[这這][个個])?(小[说說]|故事|[剧劇]本|[梦夢])[里裡中]|(如果|要是)我[^，,就]*[。.]$)",
);
/// Ends make-believe.
pub static BACK_TO_LIFE: Pattern = pattern!(
    r"(?i)^(btw|by the way|in real life|irl|in reality|back to reality|seriously though|jokes aside|unrelated)\b",
    r"|^([对對]了[，,]|[顺順]便[说說提]|[说說]正[经經]的|言[归歸]正[传傳]|[现現][实實](中|[里裡]|生活))",
);
/// Asks for work on a text, which then follows.
pub static TEXT_TASK: Pattern = pattern!(
    r"(?i)^(please,? |(can|could|would) you (please )?|help me )*(translate|proofread|rewrite|rephrase|reword|polish|tl;?dr)\b",
    r"|^([请請]你?|麻[烦煩]你?|[帮幫]我|[帮幫]忙)*(把.{0,12})?(翻[译譯]|[润潤]色|改[写寫]|校[对對])",
);
/// A whole line that asks for work and names no object, which must then be the lines beside it.
pub static BARE_TASK: Pattern = pattern!(
    r"(?i)^(pl(ease|s|z),? |(can|could|would) you |help me )*",
    r"(summari[sz]e|summary|shorten|simplify|condense|edit|improve|fix|correct|check|clean up|tidy up|explain|review|critique",
    r"|analy[sz]e|rate|reply|respond|(draft|write) an? (\w+ )?(reply|response|answer)|make (it|this|that) (more |less |sound )*\w+)",
    r"(,? (it|this|that|to|the|my|and|grammar|typos|spelling|wording|tone|english|briefly|pl(ease|s|z)|for me|in \w+( \w+)?))*\W*$",
    r"|^([请請]你?|麻[烦煩]你?|[帮幫给給]我|[帮幫]忙)*(([总總][结結]|概括|精[简簡]|[缩縮][写寫]|修?改|[检檢]查|解[释釋]|分析|回[复覆]?|[优優]化)",
    r"(一?下|改|[个個]?([错錯][别別]?字|[语語][法病]|重[点點]))*|用?.{1,3}[文语語]怎[么麼][说說写寫])吧?[。！？：.!?:]?$",
);
/// Says where the text that follows is from.
pub static SOURCE: Pattern = pattern!(
    r"(?i)\b((got|found|saw|received|copied|pasted) (this|these)( (from|on|in|online|today)\b|\W*$)|(this|these) (is|was|are|came) from",
    r"|(sent|forwarded|texted|emailed|wrote|posted)( me| us)? (this|these|the following)\b)",
    r"|(看到|收到|刷到|[抄转轉发發传傳寄][来來]|[复複][制製]|[发發转轉传傳][给給]?我|[发發][过過][来來])的[^,，:：]{0,4}([:：]|$)",
);
pub static POINTER: Pattern = pattern!(
    r"(?i)\b(this|these|the following|below|attached|here['’]?s|here (is|are))\b",
    r"|[这這](一?[个個段封篇份条條位些则則]|人|是)|下面|以下|如下",
);
pub static TIME_POINTER: Pattern = pattern!(
    r"(?i)\b(this|these) (morning|afternoon|evening|week|weekend|month|year|time|summer|winter|spring|autumn|\w*days?)\b",
    r"|[这這][个個](月|星期|周|週|[礼禮]拜)",
);
/// Ends a sentence that hands over to a text.
pub static FOLLOWS: Pattern = pattern!(r"(?i)(\b(as follows|is below|follows)|如下)[.。]?$");
/// Opens a sentence that says what a text is.
pub static PRESENTS: Pattern = pattern!(
    r"(?i)^(here['’]?s|here (is|are)|(this|that)( is| was|['’]s)) (from|the|an?|his|her|their|my|our|what)\b|^([这這]|以上|上面)是"
);
/// Gives a text to someone, as "my son's essay" does.
pub static POSSESSIVE: Pattern = pattern!(r"(?i)\b(my|our|a) \w+['’]s \w|^我[^的，,]{1,4}的");
pub static BACK_POINTER: Pattern = pattern!(r"(?i)\babove\b|上面|以上|上述");
pub static REQUEST: Pattern = pattern!(
    r"(?i)[?？:：]$|^(please|can|could|would|what|how|is|are|does|thoughts|look|take|have|check|read|review|summari[sz]e|rate",
    r"|edit|fix|improve|shorten|answer|reply|draft|explain|analy[sz]e|help|tell|give|make|turn|here)\b",
    r"|[帮幫请請]|看看|看一?下|怎[么麼]|如何|[吗嗎]|[总總][结結]|[评評][价價估]|分析|^(下面|以下|[这這]是)",
);
/// Things that people paste, and the people who wrote them.
pub static DOCUMENT: Pattern = pattern!(
    r"(?i)\b(e-?mail|message|text|letter|post|tweet|comment|review|cv|r[eé]sum[eé]|bio|profile|application|candidate|applicant",
    r"|essay|article|paragraph|passage|excerpt|draft|story|poem|lyrics|transcript|ticket|complaint|listing|reply|log|output",
    r"|novel|prompt|chapter|scene|dialogue|monologue|(first|opening|last) (line|sentence)|guy|person)s?\b",
    r"|[邮郵]件|消息|[讯訊]息|[来來]信|帖子|[评評][论論]|[简簡][历歷]|履[历歷]|候[选選]人|求[职職]|文章|作文|段落|草稿|留言|私信|工[单單]",
    r"|小[说說]|原[话話文]|[台臺][词詞]|[开開][头頭]|第一[章段句]|[这這][个個]?人",
);
/// Leads into the user's own words, whatever else the sentence holds.
pub static ABOUT_SELF: Pattern = pattern!(
    r"(?i)\b(about (me|myself|us)|remember|note (that|this|these)|keep in mind|background|context|the (thing|deal)|from now on",
    r"|going forward|my (own )?(situation|setup|routine|preferences|rules|details|plan|schedule|goals?|news|update|bio|cv))\b",
    r"|[关關][于於]我|我的(情[况況]|背景|[习習][惯慣]|偏好|信息|[计計][划劃]|[简簡][介历歷]|自我介[绍紹])|[记記](住|一下)|背景|以[后後]",
);
pub static REPORTED: Pattern = pattern!(
    r#"(?i)(\b(wrote|writes|said|says|sent( me)?|texted( me)?|replied|posted|reads)|[说說]|[写寫]道|[发發][来來]的?|回[复覆])(,? ?["“「]| ?[:：])"#
);
pub static SPEAKS_AS_SOMEONE: Pattern = pattern!(r"(?i)\b(i|my|we|our|you|always|never|from now on)\b|[我你]|以[后後]");
/// Asks what follows from the user's own facts.
pub static REASONING: Pattern = pattern!(
    r"(?i)\b(based on|given|considering|in light of)\b.*\b(i|me|my|we|us|our)\b|(根[据據]|基[于於]|[结結]合).*我"
);
pub static REPLY_TASK: Pattern = pattern!(
    r"(?i)\b(how (should|do) i|help me|draft an?) (reply|respond|answer|response)\b|(怎[么麼]|如何|[帮幫]我)回([复覆信]|[?？]|$)"
);
/// The first line of a letter, of a forwarded message or of a ticket.
pub static HEADER: Pattern = pattern!(
    r"^((From|Subject|[发發寄]件人|主[题題旨]) ?[:：]|Dear [A-Z][\w .]{1,40},$|To whom it may concern|On .{6,80} wrote:$|尊敬的.{1,12}[:：，]$",
    r"|(?i:[-\[【(（ ]*(fwd?|(begin )?forwarded( message)?|original message|[转轉][发發寄载載]?(消息)?) ?[-\]】)）:：]",
    r"|(\w+ )?(ticket|case|complaint|inquiry) (#|no\.? ?)\d+ ?([-:(–—].*)?$|.{0,4}工[单單][号號]? ?[#:：]? ?\d+ ?([-:：（].*)?$))",
);
