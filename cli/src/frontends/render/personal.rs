//! The profile, the agenda, and the size of what a turn was given.

use super::{Renderer, items, or_else};
use serde_json::Value;

impl Renderer {
    pub(super) fn profile(&self, result: &Value) -> Vec<String> {
        let line = |line: &Value| {
            let [facet, text, ids] = ["facet", "text", "ids"].map(|key| self.escaped(&line[key]));
            let pinned = (line["pinned"] == true && facet != "pinned").then(|| "pinned".to_owned());
            let particulars = [self.optional("", &line["said"]), self.optional("said by ", &line["speaker"]), pinned];
            let particulars: Vec<String> = particulars.into_iter().flatten().chain([format!("id {ids}")]).collect();
            format!("{facet:<11}{text} ({})", particulars.join(", "))
        };
        let mut lines = or_else(self.labelled(items(&result["lines"]).map(line).collect()), "The profile is empty.");
        let left_out = self.labelled(items(&result["leftOut"]).map(line).collect());
        if !left_out.is_empty() {
            lines.push("\nNo room for these. Pin one, or raise profile.maxChars:".into());
        }
        [lines, left_out].concat()
    }

    pub(super) fn agenda(&self, result: &Value) -> Vec<String> {
        let item = |item: &Value| {
            let [day, summary, said, id] = ["day", "summary", "said", "id"].map(|key| self.escaped(&item[key]));
            let weekday =
                day.parse::<jiff::civil::Date>().map(|day| day.strftime("%a").to_string()).unwrap_or_default();
            let [time, end, repeats, speaker, later] = [
                (" ", "time"),
                (" to ", "lastDay"),
                (", ", "repeats"),
                (" by ", "speaker"),
                ("\n    later: ", "later"),
            ]
            .map(|(lead, key)| self.optional(lead, &item[key]).unwrap_or_default());
            format!("{weekday} {day}{time}{end}{repeats}  {summary} (said {said}{speaker}, id {id}){later}")
        };
        let listed: Vec<String> = items(&result["items"]).map(item).collect();
        let more =
            (result["total"] != listed.len()).then(|| format!("Showing {} of {}.", listed.len(), result["total"]));
        let nothing = format!("Nothing is coming up by {}.", self.escaped(&result["lastDay"]));
        or_else(self.labelled(listed).into_iter().chain(more).collect(), &nothing)
    }

    pub(super) fn injected(&self, turn: &Value) -> String {
        let [at, characters, blocks] = ["at", "characters", "blocks"].map(|key| self.escaped(&turn[key]));
        format!("  {at:.19}Z {characters:>6}  {blocks}").trim_end().to_owned()
    }

    fn optional(&self, lead: &str, value: &Value) -> Option<String> {
        (!value.is_null()).then(|| format!("{lead}{}", self.escaped(value)))
    }
}
