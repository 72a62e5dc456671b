//! The phrases that say whose a statement is, whether it is about this project, and whether it lasts.

use crate::text::{Pattern, pattern};

/// Says that something does not hold in all projects.
pub static DENIES_REACH: Pattern = pattern!(
    r"(?i:\bnot (in|for|on|across) (all|every)\b|\b(i|we|it|that|this) (don['’]t|do not|doesn['’]t|does not) [^,]*\b(all|every) ",
    r"|\b(don['’]t|do not|never) (apply|save|remember|make) (this|that|it)\b)",
    r"|不是(在|我的?)*(所有|全部|每)|[并並]非|不[适適]用[于於]|(不要|[别別])(用到|[应應]用到|[带帶]到)",
);
/// Makes it someone else's: by reported speech, by their projects or role, or by a third person's "always does".
pub static SOMEONE_ELSES: Pattern = pattern!(
    r"(?i:\b(says|said|claims|wrote|told|insists)\b|\b(his|her|their) (\w+ )?(project|repo|code)|\b(he|she|they)\b",
    r"|\b(colleague|coworker|teammate|boss|manager|employer|company|client|customer|maintainer|admin)s?\b|\busers\b",
    r"|\w (always|never|usually) (has|does|is|\w*[^s\W]s)\b|\b(all|every) \w+, the \w+ )|(^|[^其])[他她]|[说說]过?[，,：:“]|写着",
    r"|同事|[组組][长長]|老板|[领領][导導]|客[户戶]|甲方|管理[员員]|[听聽][说說]",
);
/// How a model writes of the user's own habit.
pub static THE_USERS: Pattern = pattern!(r"^(?i:(the )?user\b|用[户戶])");
/// Any mention of this project.
pub static THIS_PROJECT: Pattern = pattern!(
    r"(?i:\b(here|this (one|project|repo|repository))\b)|[这這]([个個]([项項]目|專案|[仓倉][库庫])|[里裡])|本([项項]目|[仓倉][库庫])",
);
/// "In this repo", at the start or the end of a sentence.
pub static HERE: Pattern = pattern!(
    r"(?i:^((in|for|on|within) (this|our) (project|repo|repository|code ?base|service|package|crate)\b|here\b)[,:]? ",
    r"| (in|for) this (project|repo|repository|code ?base)[.!]?$)",
    r"|^在?(([这這][个個]|本|[当當]前|我[们們]的?)([项項]目|專案|[仓倉][库庫]|代[码碼][库庫]|工程)|[这這][里裡])[里裡中的]?[，,：:]?",
);
/// The project as the subject of a lasting fact.
pub static PROJECT_FACT: Pattern = pattern!(
    r"^(?i:(this|the) (project|repo|repository|code ?base|service|app|backend|frontend|api) ",
    r"(uses|runs (on|in)|deploys|targets|requires|depends on|follows|stores|is (built|written|deployed|hosted|licensed))\b)",
);
/// Where a general habit gives way to this project's exception.
pub static EXCEPTION: Pattern = pattern!(
    r"(?i:([,;]? +(but|though|although|except( that)?|while|and)|;) (?<rest>.*\b(here|this (one|project|repo|repository))\b.*))",
    r"|[，,；;](但是?|不[过過]|只有|而)?(?<chinese>[^，,；;]*([这這]([个個]([项項]目|專案|[仓倉][库庫])|[里裡])|本([项項]目|[仓倉][库庫])).*)",
);
/// Counts this project among the others.
pub static HERE_TOO: Pattern = pattern!(
    r"(?i:\b(including|as well as) this\b|\bthis (one|project|repo) included\b|\bfrom here on\b",
    r"|\b(here|this (one|project|repo))(, | (and|or|as well as) )(in |for )?(all|every|any|else)\w*)",
);
/// A lasting request that does not open its sentence, as after a phrase that narrows it.
pub static LASTING_CLAUSE: Pattern = pattern!(
    r"(?i:([,:]|\bhere) (please )?(always|never) (?<verb>\w+))|一律(不要|不[许許准用]|禁止|要|用|使用|必[须須])",
);
/// Talk of a rule as such, which shows that it is meant to last.
pub static ABOUT_A_RULE: Pattern = pattern!(
    r"(?i:\b(rule|preference|habit|policy|default|remember|in mind|assume|save this|(goes|holds|counts) (for|in|across)|appl(y|ies))\b)",
    r"|[规規][则則矩]|原[则則]|[习習][惯慣]|偏好|[记記](住|一下)|[适適通]用|生效",
);
/// The words with which people say how far a rule holds. A clause that has no others says nothing but that.
pub static FILLER: Pattern = pattern!(
    r"(?i:\b(rule|preference|habit|policy|default|remember|mind|assume|save|note|treat|make|keep|carry|do|want|mean|goes|holds|counts|appl(y|ies)",
    r"|work(ing)?|standing|personal|general|thing|same|also|too|well|ever|always|just|only|not|please|pls|ok(ay)?|oh|btw|actually|going|forward|from|now",
    r"|here|this|that|thats|it|its|one|all|every|other|project|repo|a|an|the|i|me|my|we|you|your|is|are|am|be|can|s|m|re|how|so|as|and|or|for|in|on|to|of|over|with)\b)",
    r"|[规規][则則矩]|原[则則]|[习習][惯慣]|偏好|要求|[记記](住|一下)|[适適通]用|生效|以[后後上]|今[后後]|一[样樣]|如此|[这這][样樣么麼]",
    r"|[这這个個条條点點一都也是我的你对對于於在到里裡按照来來做还還有把了]",
);
pub static CLAUSE_END: Pattern = pattern!(r"[,:;，：；—–()（）]| - ");
pub static LIST_MARKER: Pattern = pattern!(r"^([-*•] *|\d+[)、] *)");

/// Says that something holds from now on, or always has.
pub static PERMANENT: Pattern = pattern!(
    r"(?i:\b(always|never|from (now|here|today) on|permanently|going forward|by default|as a rule|prefers?|preference|(my|your) default|remember|habit|convention|no longer|any ?more)\b)",
    r"|(?i:\b(stop \w+ing|switched to|rather|(whenever|any ?time|every time) you)\b)",
    r"|一向|一[贯貫]|向[来來]|不再",
    r"|(^|[，,：: 我你住])以[后後]|今[后後]|([别別]|不要)再|一律|始[终終]|永[远遠]|[总總]是|默[认認]|[习習][惯慣]|喜[欢歡]|偏好|[记記]住|[统統]一",
);
/// Describes a usual way of working: "I use", "before you commit".
pub static HABIT: Pattern = pattern!(
    r"(?i:\b(i|we|user) (usually |only |also )?(use|like|want|write|run|keep|avoid|follow|stick|indent|format|sign|deploy|squash|rebase|expect)s?\b",
    r"|\b(before|unless) (you|i)\b|\b(should|must|instead of)\b",
    r"|\b(before|after|when|whenever) (you |every |each |any )?(commit|push|merg|releas|writ|review|open)\w*)",
    r"|(都|只|我[们們]?|^)(是|[会會])?[使采採]?用[^户戶例]|都(要|得|必[须須]|先|不[要用想]|[别別])|前(先|必[须須])",
);
/// A request of a kind that is meant to hold from then on.
pub static REQUEST: Pattern = pattern!(
    r"(?i:(^|[,:] |\b(please|so) )(always|never|use|prefer|avoid|follow|stick|keep|indent|don['’]?t|do not|only|no)\b)",
    r"|(^|[，,：:]) ?[请請别別]|不要|[别別]用|不[许許准]|禁止|必[须須]|一律|[务務]必|[记記]得|以[后後]|今[后後]",
);
/// An order on how to work, which may be a task as well. In English, a clause opens with its verb.
/// In Chinese, "first", "don't" or "only" stands anywhere in the sentence.
pub static IMPERATIVE: Pattern = pattern!(
    r"(?i:(^|[,:] |\b(please|so) )(ask|tell|show|give|explain|write|run|put|leave|read|sign|pin|store|name|add|list|skip|check|commit)\b)",
    r"|[先别別只]",
);
/// A change or a search that is done once.
pub static TASK: Pattern = pattern!(
    r"(?i:(^|[,:] |\b(please|(can|could) you|to) )(bump|upgrade|update|find|search|grep|fix|replace|rename|remove|delete|migrate|copy|change",
    r"|count|look|scan|audit|install|clone|set up|check (if|whether|for)|help)\b)|[帮幫]我|[^记記]一下|列出|查找|搜索",
);
/// Verbs that ask for a task about as often as they state a habit.
pub static LIKELY_TASK: Pattern =
    pattern!(r"(?i:(^|[,:] |\b(please|(can|could) you|to) )(list|show|add|create|tell me)\b)|把");
/// A limit in time, or news of what has happened.
pub static PASSING: Pattern = pattern!(
    r"(?i:\b(today|yesterday|for now|right now|this (time|once|morning|afternoon|week|session)|since (the|last)|just now|suddenly|fail(s|ed)|broken?|crash\w*",
    r"|(is|are|am|['’]m|['’]re|keeps?) \w+ing|(get|got|see|saw) (an?|this|that)|(got|saw) the|(was|were|did))\b)",
    r"|[报報][错錯]|失[败敗]|[挂掛坏壞]了|今天|昨天|[刚剛]才|[这這]次|[暂暫][时時]|了。?$|[烦煩累]死|真[烦煩]",
);
/// A fault that recurs, and a habit that has ended, which both sound like a habit.
pub static SEEMING_HABIT: Pattern =
    pattern!(r"(?i:\balways (fail|crashe|break|hang|time)s\b|\b(i|we) used to\b)|[总總]是([报報][错錯]|失[败敗])");
/// A standing instruction in the form of a question.
pub static POLITE_REQUEST: Pattern = pattern!(r"^(?i:(can|could|would) you (please )?(always|never|from now on)\b)");
pub static QUESTION: Pattern = pattern!(
    r"(?i:[?？]\W*$|^(what|which|why|how|where|when (do|does|did|is|are|should|can|will)|who|if (i|we)|suppose|should|is|are|does|do (i|we|you))\b)",
    r"|[吗嗎呢][。！!]?$|是不是|有[没沒]有|怎[么麼]|[为為]什[么麼][^，,。]|^(如果|假如|要是)",
);
