// The Chinese of what comes with no code: causes that are stored with a job or worded by a library, and leading words.
// What a provider or the system says in its own words stays as it is.

/** @type {[RegExp, string][]} */
export const CAUSES = [
  [/ answered HTTP (\d+):/, " 返回了 HTTP $1："],
  [/ \(skipped until it answers again\)$/, "（在它恢复前暂不调用）"],
  [/: no (?:answer in time|time was left to ask)/, "：没有及时响应"],
  [/: Connection refused(?: \(os error \d+\))?/, "：连接被拒绝"],
  [/^(\S+) needs the environment variable (\S+); set it for this process$/, "$1 需要环境变量 $2；请为本进程设置它"],
  [
    /^(\S+) is (?:held only by OpenClaw|a SecretRef).*/,
    "$1 只有 OpenClaw 能读到；请通过 `openclaw mymem` 运行，或写在 config.json 中",
  ],
  [/^set (\S+) for OpenAI, or (\S+) for another service$/, "用 OpenAI 请设置 $1，用其他服务请设置 $2"],
  [/^config key (\S+) is missing; .*/, "缺少配置项 $1"],
  [/^[\w ]+ on line (\d+) column (\d+)$/, "第 $1 行第 $2 列有误"],

  // What a config key must be.
  [/^true or false/, "true 或 false"],
  [/^a list/, "列表"],
  [/^an object/, "对象"],
  [/^(?:text|a string)\b/, "文本"],
  [/^one of (.*?)(?=, not |$)/, "$1 之一"],
  [/^a whole number/, "整数"],
  [/^a number/, "数字"],
  [/^(整数|数字) from (\S+) to ([\d.]+)/, "$2 到 $3 之间的$1"],
  [/^(整数|数字) of at least ([\d.]+)/, "不小于 $2 的$1"],
  [/^an? (?:http or https )?URL/, "网址"],
  [/(?<=[\p{sc=Han}e]), not (?=["\d[{tfn-])/u, "，而不是 "],
];

/**
 * How MyMem begins a passage's summary, or a line of a handoff.
 * @type {Record<string, string>}
 */
export const LEADS = {
  "The user said: ": "用户说：",
  "The user pasted or forwarded: ": "用户粘贴或转发：",
  "The assistant said: ": "助手说：",
  "The assistant quoted pasted text: ": "助手引用了粘贴的内容：",
  "A conversation had the title: ": "对话标题：",
  "Decided: ": "决定：",
  "Lesson: ": "经验：",
};
