//! The `/mymem` chat command, with which the owner looks after the memory from any chat.

mod personal;
mod review;

use crate::access::Access;
use crate::api::*;
use crate::call::Call;
use crate::conversation::{self, Conversation, ConversationContext, LiveState, Offers, PromptLog};
use crate::episodes;
use crate::forget::{self, PartialErasures};
use crate::index::IndexCache;
use crate::model::{Memory, SHORT_ID};
use crate::search::{self, Searcher};
use crate::{edit, report, text};

const LISTED: u32 = 10;
/// Anything shorter is taken for a word.
const MIN_ID: usize = 6;

/// Replies are in Chinese when the command is.
#[derive(Clone, Copy)]
struct Language {
    is_chinese: bool,
}

impl Language {
    fn say<T>(self, english: T, chinese: T) -> T {
        if self.is_chinese { chinese } else { english }
    }
}

pub fn on_command(
    call: &Call,
    indexes: &mut IndexCache,
    searcher: &mut Searcher,
    live: &mut LiveState,
    erasures: &mut PartialErasures,
    access: &Access,
    request: &MessageRequest,
) -> Result<CommandReply> {
    let typed = text::one_line(&request.text, 500);
    let typed = typed.strip_prefix("/mymem").unwrap_or(&typed).trim();
    let language = Language { is_chinese: typed.contains(text::is_cjk) };
    let (verb, rest) =
        typed.split_once(' ').or_else(|| typed.strip_prefix("忘记").map(|rest| ("忘记", rest))).unwrap_or((typed, ""));
    let outcome = match verb.to_lowercase().as_str() {
        _ if !access.is_owner() => Ok(language
            .say("Only the owner can use /mymem, in a private chat.", "只有主人可以在私聊中使用 /mymem。")
            .into()),
        "list" | "列表" => list(call, indexes, searcher, access, rest, language),
        "why" | "为什么" => why(call, indexes, &live.offers, access, language),
        "profile" | "档案" | "画像" => personal::profile(call, indexes, access, language),
        "agenda" | "日程" => personal::agenda(call, indexes, access, rest, language),
        "pin" | "置顶" if !rest.is_empty() => personal::pin(call, indexes, access, rest, true, language),
        "unpin" | "取消置顶" if !rest.is_empty() => personal::pin(call, indexes, access, rest, false, language),
        "forget" | "忘记" if !rest.is_empty() => forget(call, indexes, searcher, erasures, access, rest, language),
        "review" | "审阅" => review::list(call, indexes, access, language),
        "keep" | "保留" if !rest.is_empty() => {
            review::settle(call, indexes, access, rest, ReviewVerdict::Keep, language)
        }
        "reject" | "否决" if !rest.is_empty() => {
            review::settle(call, indexes, access, rest, ReviewVerdict::Reject, language)
        }
        "both" | "都对" if !rest.is_empty() => {
            review::settle(call, indexes, access, rest, ReviewVerdict::Both, language)
        }
        "undo" | "撤销" => undo(call, indexes, access, rest, language),
        "pause" | "暂停" => pause(call, access, true, language),
        "resume" | "恢复" => pause(call, access, false, language),
        "status" | "状态" => status(call, indexes, &mut live.prompts, access, language),
        _ => Ok(language.say(HELP, HELP_IN_CHINESE).into()),
    };
    match outcome {
        Ok(text) | Err(Fault::Invalid(text) | Fault::NotFound(text) | Fault::Denied(text)) => {
            Ok(CommandReply { text: mymem_escape::for_person(&text) })
        }
        Err(fault) => Err(fault),
    }
}

const HELP: &str = "/mymem list [words]: the latest memories, or those that match
/mymem why: the memories behind the last reply
/mymem profile: what goes with every message
/mymem pin ID, /mymem unpin ID: put a memory in the profile, or take it out
/mymem agenda [days]: what is coming up
/mymem review: what was learned, replaced, evicted or is in conflict
/mymem keep ID, /mymem reject ID, /mymem both ID: settle one of those
/mymem forget ID or words
/mymem undo: take back the last change
/mymem pause, /mymem resume: stop and start remembering
/mymem status";

const HELP_IN_CHINESE: &str = "/mymem 列表 [关键词]：最近的记忆，或匹配的记忆
/mymem 为什么：上一条回复用到的记忆
/mymem 档案：每条消息都会带上的信息
/mymem 置顶 编号、/mymem 取消置顶 编号：把记忆放进档案，或取消
/mymem 日程 [天数]：接下来的安排
/mymem 审阅：新学到的、被替换的、被淘汰的和有冲突的记忆
/mymem 保留 编号、/mymem 否决 编号、/mymem 都对 编号：处理其中一条
/mymem 忘记 编号或关键词
/mymem 撤销：撤销上一次改动
/mymem 暂停、/mymem 恢复：停止或继续记忆
/mymem 状态";

fn line(id: &str, summary: &str) -> String {
    format!("{id:.SHORT_ID$}  {}", text::shorten(summary, 120))
}

fn matching(
    call: &Call,
    indexes: &mut IndexCache,
    searcher: &mut Searcher,
    access: &Access,
    words: &str,
) -> Result<Vec<String>> {
    Ok(search::candidates(call, indexes, searcher, access, &search::plain_request(words))?
        .iter()
        .map(|hit| line(&hit.id, &hit.summary))
        .collect())
}

fn list(
    call: &Call,
    indexes: &mut IndexCache,
    searcher: &mut Searcher,
    access: &Access,
    words: &str,
    language: Language,
) -> Result<String> {
    let request = ListRequest { limit: Some(LISTED), offset: None, scope: None, category: None, state: None };
    let lines = match words {
        "" => report::list(call, indexes, access, &request)?
            .memories
            .iter()
            .map(|memory| line(&memory.id, &memory.summary))
            .collect(),
        words => matching(call, indexes, searcher, access, words)?,
    };
    Ok(if lines.is_empty() { language.say("No memories.", "没有记忆。").into() } else { lines.join("\n") })
}

fn why(call: &Call, indexes: &mut IndexCache, offers: &Offers, access: &Access, language: Language) -> Result<String> {
    let namespaces = access.collections(None)?;
    indexes.load(&namespaces)?;
    let ids = match ConversationContext::of(access).map(|context| (offers.of(context.id()), context)) {
        Some((Some(offer), _)) => offer.all().collect(),
        Some((None, context)) => {
            Conversation::read(call.host, context, call.now)?.value.served.iter().map(|served| served.id).collect()
        }
        None => Vec::new(),
    };
    let corpus = indexes.corpus(&namespaces);
    let mut memories = corpus.memories(&ids.into_iter().filter_map(|id| corpus.find(id)).collect::<Vec<_>>())?;
    memories.retain(|memory| memory.forgotten_at.is_none());
    if memories.is_empty() {
        return Ok(language.say("The last reply was given no memories.", "上一条回复没有用到记忆。").into());
    }
    let account = |memory: &Memory| {
        let date = access.zone.date(memory.at);
        let origin = match memory.source.quote.as_deref().map(|quote| text::one_line(quote, 120)) {
            Some(quote) => language.say(format!("on {date} you said “{quote}”"), format!("你在 {date} 说过“{quote}”")),
            None if memory.place.is_some() => {
                let place = memory.external_reference().unwrap_or_default();
                language.say(format!("from {place}"), format!("来自 {place}"))
            }
            None if memory.passage.is_some() => {
                language.say(format!("from a conversation on {date}"), format!("来自 {date} 的对话"))
            }
            None => language.say(format!("saved on {date}"), format!("保存于 {date}")),
        };
        format!("\n{}\n    {origin}", line(&memory.id.to_string(), &episodes::summary(memory)))
    };
    let lead = language.say(
        "The last reply was given these, as they matched your message:",
        "上一条回复用到了这些与你的消息相关的记忆：",
    );
    Ok(std::iter::once(lead.to_owned()).chain(memories.iter().map(account)).collect())
}

/// Words only list candidates. Forgetting takes an id, so that a loose match removes nothing.
fn forget(
    call: &Call,
    indexes: &mut IndexCache,
    searcher: &mut Searcher,
    erasures: &mut PartialErasures,
    access: &Access,
    target: &str,
    language: Language,
) -> Result<String> {
    let memory_ids = ids_in(target);
    let is_id = |id: &String| id.len() >= MIN_ID && id.chars().all(|digit| digit.is_ascii_hexdigit());
    if memory_ids.len() > 1 && memory_ids.iter().all(is_id) {
        let request = BulkRequest { memory_ids, action: BulkAction::Forget, category: None, to: None, change: None };
        let Changed { memories, unreached, .. } = edit::bulk(call, indexes, access, &request)?;
        return Ok(forgot(&memories.len().to_string(), &unreached, language));
    }
    let request = MemoryRequest { memory_id: target.to_owned() };
    let shown = match report::show(call, indexes, access, &request) {
        Ok(shown) if target.len() >= MIN_ID => shown,
        Ok(_) | Err(Fault::Invalid(_) | Fault::NotFound(_)) => {
            let lines = matching(call, indexes, searcher, access, target)?.join("\n");
            return Ok(match lines.is_empty() {
                true => language.say("No memory matches.", "没有匹配的记忆。").into(),
                false => language.say(
                    format!("Send /mymem forget and one of these ids:\n{lines}"),
                    format!("请发送 /mymem 忘记 加上编号：\n{lines}"),
                ),
            });
        }
        Err(fault) => return Err(fault),
    };
    let forgotten = forget::forget(
        call,
        indexes,
        searcher,
        erasures,
        access,
        &ForgetRequest { memory_id: Some(shown.memory.id), query: None, scope: None, hard: None },
    )?;
    Ok(forgot(&shown.memory.summary, &forgotten.unreached, language))
}

fn forgot(what: &str, unreached: &[String], language: Language) -> String {
    let label = language.say("Not reached: ", "未能清除：");
    let files: String = unreached.iter().map(|file| format!("\n{label}{file}")).collect();
    language.say(
        format!("Forgot: {what}{files}\n/mymem undo brings it back."),
        format!("已忘记：{what}{files}\n/mymem 撤销 可以找回。"),
    )
}

fn ids_in(typed: &str) -> Vec<String> {
    typed.split([' ', ',', '，', '、']).filter(|id| !id.is_empty()).map(str::to_owned).collect()
}

fn undo(call: &Call, indexes: &mut IndexCache, access: &Access, id: &str, language: Language) -> Result<String> {
    let undone =
        edit::undo(call, indexes, access, &UndoRequest { memory_id: (!id.is_empty()).then(|| id.to_owned()) })?;
    let lead = match undone.action.as_str() {
        "forgotten" => language.say("No longer remembered: ", "已不再记住："),
        "restored" => language.say("Restored: ", "已找回："),
        _ => language.say("Back to: ", "已改回："),
    };
    let others = call.take_notices().into_iter().filter(|_| !language.is_chinese).map(|notice| format!("\n{notice}"));
    let way_back = match undone.action.as_str() {
        "forgotten" => language.say("\n/mymem undo ID brings a memory back.", "\n/mymem 撤销 编号 可以找回一条。"),
        _ => "",
    };
    Ok(format!("{lead}{}{}{way_back}", undone.summary, others.collect::<String>()))
}

fn pause(call: &Call, access: &Access, is_paused: bool, language: Language) -> Result<String> {
    conversation::set_paused(call, &access.writable(None)?.audience, is_paused)?;
    Ok(match is_paused {
        true => language.say(
            "Paused: nothing you say is captured until /mymem resume.",
            "已暂停：在 /mymem 恢复 之前不会自动记住你说的话。",
        ),
        false => language.say("Remembering again.", "已恢复记忆。"),
    }
    .into())
}

fn status(
    call: &Call,
    indexes: &mut IndexCache,
    prompts: &mut PromptLog,
    access: &Access,
    language: Language,
) -> Result<String> {
    let stats = report::stats(call, indexes, prompts, access, &StatsRequest { scope: None })?;
    let figure = |name: &str| stats.activity.iter().find(|(known, _)| known == name).map_or(0.0, |(_, count)| *count);
    let total = stats.total;
    let waiting = figure("waiting jobs");
    let calls = figure("chat calls");
    let last = stats
        .last_capture
        .and_then(|at| at.parse().ok())
        .map(|at| access.zone.local(at).strftime("%Y-%m-%d %H:%M").to_string());
    let last = last.unwrap_or(language.say("none yet", "暂无").into());
    let is_on = call.config.auto_capture && !conversation::is_paused(call.host, &crate::model::Audience::Owner)?;
    let state = if is_on { language.say("on", "开启") } else { language.say("paused", "已暂停") };
    Ok(language.say(
        format!(
            "Memories: {total}\nCapture: {state}\nLast capture: {last}\nWaiting jobs: {waiting}\nModel calls: {calls}"
        ),
        format!("记忆：{total} 条\n自动记忆：{state}\n最近一次：{last}\n等待中的任务：{waiting}\n模型调用：{calls} 次"),
    ))
}
