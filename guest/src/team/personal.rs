//! Tells the facts of a project from what its developer said about people, themselves included.
//!
//! Private life has too many words to list. So a fact must also show that it is about the work: an allowlist behind a
//! denylist. The user is shown what was left out, and can name it to be shared.

use crate::api::Category;
use crate::model::Memory;
use crate::text::{self, Pattern, pattern};

/// The first person singular, and the third person in which a model writes about the user.
static THE_USER: Pattern = pattern!(
    r"(^|[^\w/.-])(i|me|my|mine|myself)($|[^\w/.-]|\.($| ))|\bthe (user|developer|owner) (\w+ )?(prefers|likes|wants|said|asked)\b",
    r"|(^|\. )(the )?(user|developer)('s\b| \w+(s|ed)\b| (can|will|would|always|never|often|usually)\b)",
    r"|[我俺]($|[^们們方司])|本人|(^|[。，,])用[户戶](的|[是有在会會不每想说說]|喜|偏|希望|要求|[习習][惯慣]|住|叫|正)",
);
/// Makes a standing instruction a convention of the team's, and not a wish of one member.
static THE_PROJECT: Pattern = pattern!(
    r"\b((this|the|our) (project|repo|repository|code ?base|team)|we)\b|[项項]目|專案|[仓倉][库庫]|我[们們]|[团團][队隊]"
);
/// Someone's health, family, beliefs, pay, job prospects or time off. Words that software also uses, such as "child"
/// or "health", need more.
static PRIVATE_LIFE: Pattern = pattern!(
    r"\b(wife|husband|spouse|girlfriend|boyfriend|fianc\w+|daughter|son|kids?|baby|mum|mom|dad|mother|father|grand(ma|pa)\w*",
    r"|(our|their|\w+'s) (\w+ )?(child|children|family|partner|parents?|sister|brother|dog|cat|house|flat|home|mental health)",
    r"|wedding|honeymoon|married|divorc\w+|dating|funeral|birthday|holidays?|vacation|(on|sick|\w+ity|parental) leave|days? off",
    r"|salary|salaries|a raise|bonus|mortgage|rent|landlord|earns|(makes|paid) \S*\d\S* (a|an|per) (year|month|hour)",
    r"|(be|was|were|is|got|being) (fired|let go|sacked|promoted|demoted)|la(y|id|ying) ?offs?|redundan(t|cy|cies)|quitting|resign\w*",
    r"|interview(ing|s)?|job offer|performance (review|plan)|on (a pip|probation)|arrest\w*|lawsuit|immigration|visa (status|application)",
    r"|\w+'s (visa|permit|contract)|(to|with|by|from) hr|harass\w*|bull(y|ied|ying)|disciplinary|misconduct|grievance|affair",
    r"|miscarr\w+|ivf|abortion|bereave\w+|grieving|passed away|insomnia|panic attacks?|addict\w*|alcohol\w*|suicid\w+",
    r"|therap\w+|doctor|dentist|hospital|surgery|pregnan\w+|allerg\w+|diabet\w+|cancer|chemo\w*|migraines?|asthma|medication|rehab",
    r"|depress\w+|anxi\w+|adhd|autis\w+|bipolar|disab(led person|ility)|burn(ed |t )?out|diagnosed with|ill|sick|sober|drunk|hungover",
    r"|church|mosque|synagogue|religio\w+|gay|lesbian|bisexual|transgender|(home|personal|private) (address|email|phone|mobile|number)",
    r"|(is|are) (lazy|useless|incompetent|rude|unreliable)|he|she|his|her|him)\b|\d ?mg\b",
    r"|老[公婆]|丈夫|妻子|[男女]朋友|[儿兒]子|女[儿兒]|孩子|[宝寶]{2}|[爸妈媽]|父母|家[里裡人]|[结結离離]婚|婚[礼禮]|生日|去世|[请請休产產病年度]假|旅[游遊行]",
    r"|工[资資]|薪|[奖獎]金|房[贷貸租]|搬家|[离離辞辭][职職]|跳槽|面[试試]|裁[员員掉]|被裁|辞退|[骚騷][扰擾]|靠[关關][系係]|太[烂爛]|流[产產]|失眠|[签簽][证證]|[开開]除|[绩績]效|[怀懷]孕|[过過]敏|抑[郁鬱]|焦[虑慮]|[医醫][生院]|[生看]病",
    r"|住院|手[术術]|吃[药藥]|心理|[癌症]|同性[恋戀]|信[教佛]|住址|身份[证證]|(^|[^其])[他她]",
);
/// A phone number, the number of an identity card, or a private mailbox.
static CONTACT: Pattern = pattern!(
    r"\+\d[\d ()-]{8,}|\b\d{3}\)?[ .-]\d{3}[ .-]\d{4}\b|\b\d{3}-\d\d-\d{4}\b|\b(1[3-9]\d{9}|0\d{4} ?\d{6}|\d{17}[\dx])\b",
    r"|@(gmail|outlook|hotmail|yahoo|icloud|qq|163)\.",
);
/// Code, and the name of a part of the software. Software may be about holidays or pay, as in "the holiday calendar".
static ARTEFACT: Pattern = pattern!(
    r"`[^`]+`|\w+(_\w+)+|[\w.-]*/[\w./-]+|\b\w+\.(rs|go|py|[jt]sx?|java|rb|md|json|ya?ml|toml|sql|css|html|sh)\b",
    r"|\b\w+(-\w+)?[ -](command|calendar|form|service|module|table|column|field|endpoint|api|page|screen|feature|job|model|flow)s?\b",
    r"|[一-鿿]{2}([审審]批|管理|[计計]算)?(模[块塊]|接口|[页頁]面|字段|功能|流程|服[务務]|系[统統]|表[单單]?)",
);
/// The vocabulary of software, of the work on it, and of the business that it serves.
static WORK: Pattern = pattern!(
    r"\b(us(es?|ed|ing)|r[au]n|deploy|releas|ship|buil[dt]|compil|test|lint|format|commit|branch|merg|rebas|review|migrat|upgrad",
    r"|config|install|depend|requir|support|stor|cach|log|monitor|metric|alert|host|serv(er|ice|es|ed)|databas|quer|index|schema|queue",
    r"|backup|auth|login|token|sessions?\b|cookie|encrypt|request|respon|return|call(s|ed|back)\b|timeout|retr[yi]|limit|latenc|error|bug",
    r"|crash|fail|flak|fix|patch|version|librar|framework|packag|crate|function|method|class(es)?\b|variable|type[sd]?\b|file|folder|director",
    r"|script|code|repo|project|product|feature|flag|front-?end|back-?end|client|customer|tenant|account|admin|invoic|bill|pay(ment|roll)",
    r"|pric|discount|order|checkout|subscri|export|import|upload|download|render|generat|valid|pars|process|worker|thread|cluster|container",
    r"|pipeline|staging|sandbox|environment|domain|network|prox|port\b|url|http|json|sql|e?mail|webhook|cron|doc(s|ument|ker)|ticket|issue",
    r"|sprint|stand-?up|roadmap|milestone|deadline|launch|on-?call|owns|maintain|convention|standard|architect|design|component|button",
    r"|style|theme|locale|translat|timestamp|currenc|amount|data|record|field|table|page|app\b|website|site\b|game|player|level|team",
    r"|refund|cancel|approv|book(ing|ed)|polic(y|ies)|regist|notif|sms|font|layout|pin(s|ned)\b|means\b|stands for",
    r"|written in|switch|replac|deprecat|decid|chose|allow|must\b|default|[ca]pi\b|ci\b|ui\b|db\b|prs?\b|ids?\b|utc\b)",
    r"|用[^户戶]|部署|[发發][布佈版]|上[线線]|[构構]建|[编編][译譯码碼]|[测測][试試]|提交|分支|合[并併]|[评評][审審]|[迁遷]移|升[级級]|配置|依[赖賴]|支持|存|日志|[监監]控",
    r"|服[务務]|[数數][据據]|[库庫]|表|索引|[队隊]列|[备備]份|登[录錄]|[权權]限|[请請]求|返回|[调調]用|超[时時]|重[试試]|限[制流]|[错錯]|故障|修[复復]|版本|框架",
    r"|函[数數]|文件|目[录錄]|[脚腳]本|代[码碼]|[项項]目|[产產]品|功能|[前后後]端|客[户戶]|[订訂][单單]|支付|[发發]票|金[额額]|[导導][入出]|[环環]境|域名|端口",
    r"|[会會][员員]|商[家户品]|退款|[审審][批核]|[验驗][证證]|有效期|文[档檔]|需求|迭代|[负負][责責]|[维維][护護]|[规規][范範]|架[构構]|[设設][计計]|[组組]件|任[务務]|[团團][队隊]|默[认認]|必[须須]",
);

/// Why a memory is not for the team, if so.
pub fn objection(memory: &Memory) -> Option<&'static str> {
    let words = plain(&memory.text);
    let is_private = |words: String| CONTACT.is_match(&words) || PRIVATE_LIFE.is_match(&without_artefacts(&words));
    if memory.tags.iter().any(|tag| tag.eq_ignore_ascii_case(Memory::PERSONAL_TAG)) {
        Some("it is tagged as personal")
    } else if memory.standing && !THE_PROJECT.is_match(&words) {
        Some("it is your standing instruction")
    } else if memory.category == Category::Profile || THE_USER.is_match(&words) {
        Some("it is about you")
    } else if memory.wordings().map(plain).any(is_private) {
        Some("it may be about someone's private life")
    } else if memory.valid_until.is_some() {
        Some("it holds only for a while")
    } else if !WORK.is_match(&words) && !ARTEFACT.is_match(&words) {
        Some("nothing shows that it is about the project")
    } else {
        None
    }
}

/// A pronoun stays, since "her page" is still about a person.
fn without_artefacts(words: &str) -> String {
    static PRONOUN: Pattern = pattern!(r"^(he|she|his|her|him)\b|[他她]");
    let keep_pronoun =
        |found: &regex::Captures| if PRONOUN.is_match(&found[0]) { found[0].to_owned() } else { " ".into() };
    ARTEFACT.replace_all(words, keep_pronoun).into_owned()
}

fn plain(wording: &str) -> String {
    text::straighten(&text::fold(wording))
}
