//! Every coded message, as `code(values) = "English template";`.
//!
//! To add one, add a line here and its Chinese to `cli/dashboard/text/messages.js`. A test fails if the two disagree,
//! or if no code calls it.

use crate::collector::written;
use std::fmt::Display;

/// Makes a function of each line. `format!` checks that the template and the parameters name the same values.
macro_rules! catalogue {
    ($($code:ident($($value:ident),*) = $template:literal;)+) => {$(
        #[doc = concat!("```text\n", $template, "\n```")]
        pub fn $code($($value: impl Display),*) -> String {
            let text = format!($template $(, $value = $value)*);
            written(stringify!($code), &[$((stringify!($value), &$value)),*], text)
        }
    )+};
}

catalogue! {
    // The stages of a search, as `explain` describes them.
    stage_idle() = "nothing to do";
    stage_disabled() = "turned off by retrieval.disabledStages";
    intent_why() = "why";
    intent_when() = "when";
    intent_general() = "general";
    intent_favouring(intent, category) = "{intent}, favouring {category}";
    expanded() = "matched relatives of the query's words";
    expanded_with_question(question) = "matched relatives of the query's words; the question is {question}";
    no_embedder_used() = "no embedder was used";
    no_vectors_yet() = "no memory has a vector yet";
    best_cosine(cosine) = "the best cosine is {cosine}";
    keyword_only(cause) = "searched by keyword only: {cause}";
    terms_held(held, total) = "the store holds {held} of the query's {total} terms";
    gate_open(margin, evidence) = "as a prompt, it would get memories ({margin}): {evidence}";
    gate_closed(margin, evidence) = "as a prompt, it would get no memories ({margin}): {evidence}";
    names_no_speaker() = "names no speaker";
    names_speakers(speakers) = "names {speakers}";
    names_no_period() = "names no period";
    period(start, end) = "from {start} until {end}";
    yearly_period(start, end) = "from {start} until {end}, or the same days of an earlier year";
    scored_by_neighbours() = "scored by their neighbours in a conversation";
    graph_walked(count) = "walked from {count} hits";
    share_rare_terms() = "share rare terms with the best hits";
    fused(count) = "fused by reciprocal rank; the pool has {count} with those reached from them";
    weighed_by_form() = "weighed by length and manner";
    weighed_by_importance() = "have other than the default importance or confidence";
    weighed_by_age() = "weighed by age";
    reranked(model) = "blended in the scores of {model}";
    repeat_better_results() = "repeat a better result";
    have_feedback() = "have feedback";
    result_limit(limit) = "the limit is {limit}";

    // Why a memory is not among the results.
    outscored(score, last) = "it scores {score}, and the last result {last}";
    dropped_by_reranker(scores) = "the reranker preferred others: {scores}";
    dropped_as_repeat(scores) = "it repeats a better result: {scores}";
    dropped_by_scope(scope) = "it is in scope {scope}, which was not searched";
    dropped_as_neighbour() = "it lies near a match, but the query leads to it too faintly";
    dropped_from_pool(size) = "it matches, but not well enough for the pool of at most {size}";
    no_match() = "it shares no term with the query, and no link leads to it";
    no_match_by_vector() =
        "it shares no term with the query, its vector is not among the nearest, and no link leads to it";
    dropped_as_noise() = "it has only function words and punctuation";
    dropped_by_category() = "it is of another category";
    dropped_by_type() = "it is of the other type";
    dropped_by_tags() = "it lacks one of the tags";
    dropped_by_time() = "it was not in force at that time";
    dropped_as_forgotten() = "it was forgotten";
    dropped_as_archived() = "it was set aside; promote brings it back";
    dropped_as_superseded() = "a newer version replaced it; asOf finds it";
    dropped_as_expired() = "it is no longer valid; asOf finds it";

    // Errors.
    unknown_id(id) = "no memory has the id {id}; recall and list print ids";
    id_too_short(id, minimum) = "{id} is too short for an id; give {minimum} characters or more";
    cannot_link_forgotten(id) = "memory {id} is forgotten; undo restores it";
    cannot_change_forgotten(id) = "memory {id} is forgotten; `mymem undo` restores it";
    cannot_change_passage(id) =
        "{id} is a passage of a conversation, which stays as it was said; store a fact in its place, or forget it";
    cannot_change_note(id, file, line) = "{id} is a note, which follows its file; edit {file} at line {line}";
    conversations_stay() = "the conversations that they came from have not moved, and can still be recalled";
    memory_replaced(id, newest) = "memory {id} was replaced by {newest}; use that id";
    not_in_conflict(first, second) = "memories {first} and {second} are not in conflict";
    nothing_to_change() = "nothing to change: give text, importance, category or feedback";
    nothing_to_undo() = "there is no change to undo";
    erase_is_final() = "the last change was a hard delete, which is final";
    one_memory() = "1 memory";
    count_of_memories(count) = "{count} memories";
    change_in_words(id, action, what, time) = "change {id} ({action}: {what}, at {time})";
    undid(change) = "Undid {change}";
    undid_part(change) = "Undid what {change} did to this memory";
    undo_blocked(change, later) = "cannot undo {change}, since the later {later} depends on it; undo that one first";
    undo_target_gone(change) = "cannot undo {change}: its memories have since been erased, moved or deleted from their file";
    already_undone(change) = "{change} has been undone already";
    undo_of_undo() = "an undo cannot be undone; make the change again";
    import_too_large_to_undo(limit) = "that import corrected over {limit} memories, so it cannot be undone; restore a backup";
    moved_back(scope) = "They are back in {scope}";
    too_many_matches(count, limit) = "{count} memories match, and one change takes at most {limit}; narrow the filter";
    bulk_stopped(cause, count, change) = "{cause}. The {count} before it were changed; `mymem undo {change}` takes that back";
    not_to_review(id) = "memory {id} is not on the review list";
    both_needs_conflict(id) = "memory {id} is in no conflict, so keep it or reject it";
    gate_empty() = "as a prompt it would get no memories, since none was found";
    not_in_recent_prompt() = "that memory went with no such recent prompt";
    argument_empty(argument) = "{argument} is empty";
    argument_too_long(argument, limit) = "{argument} is longer than the limit of {limit} characters";
    not_a_time(argument, given) = "{argument} must be a time like 2026-03-01T09:30:00Z or 2026-03-01, not {given}";
    scope_denied(agent, scope, allowed) =
        "agent {agent} may not use scope {scope}. It may use {allowed}; scopes.agentAccess in the config sets that list";
    agent_has_no_scope(agent) = "scopes.agentAccess gives agent {agent} no scope";
    wrong_config_value(key, expected) = "config key {key} must be {expected}";
    shutting_down() = "MyMem is shutting down";

    // Notices.
    secret_redacted(placeholder) =
        "A secret was redacted: {placeholder} was kept in place of the value. The owner can keep one on purpose with `mymem store --keep-secret`";
    secrets_redacted(count, placeholder) =
        "{count} secrets were redacted: {placeholder} was kept in place of the value. The owner can keep one on purpose with `mymem store --keep-secret`";
    resolved_dates(id, dates) = "In {id}, {dates}";
    twin_stays(id) = "Memory {id} came from the same turn, and may say the same. Forget it too if it does";
    file_still_holds(file, lines) = "{file}, line {lines}, which still holds the words; MyMem never writes to a note";
    file_may_hold(file) = "{file}, from which it was imported";
    private_left_out() = "What was marked private was left out";

    // What an import says of one line, as an error or a notice.
    about_line(number, remark) = "line {number}: {remark}";
    line_skipped(number, cause) = "line {number}: {cause}; it is skipped";
    would_keep(words, time, state) = "it would keep: {words} ({time}, {state})";
    scope_unreadable(agent, scope) =
        "agent {agent} cannot see the memories in scope {scope}, unless scopes.agentAccess in the config lists it";

    // The archive.
    archive_unreachable(cause) =
        "archived memories are given as summaries, since their originals are out of reach: {cause}";
    unreached_archive(cause) = "the archive, which is purged once it can be reached: {cause}";
    archive_holds_erased() = "it still holds erased memories";
    fix_archive() = "Check the archive section of the config. Recall works meanwhile";
    archive_works(location, count) = "{location} took a test write, and has {count} of this caller's memories";

    // Backups, encryption and damage.
    unreached_own_copies() = "backups and exports that you made yourself, and the assistant's own transcripts";
    no_backup_yet() = "none yet; `mymem backup` makes one";
    backups_off() = "off, since backup.keep is 0";
    backups_intact(count, newest) = "{count} kept; the newest, {newest}, is whole";
    backup_overdue(newest) = "the newest, {newest}, is overdue";
    erase_unfinished(cause) = "an erased memory may still be in the store's files or in an automatic backup{cause}";
    erase_missed_file(file) = "an erased memory may still be in {file}";
    encryption_off() = "off; `mymem encrypt` turns it on";
    encryption_on(id, source) = "on, with the key {id} from {source}";
    key_unused() = "the config names a key, but the store is not encrypted";
    records_readable(total) = "all {total} can be read";
    records_damaged(count, total, keys) = "{count} of {total} are damaged: {keys}";

    // Handoffs.
    handoff_changed() = "it changed after it was written";
    handoff_predecessor_missing() = "the file before it is missing";
    handoff_unverified() = "unverified: its checksum is missing or is not MyMem's";
    handoff_starts_other_chain() = "verified, and starts another chain";

    // Coding agents and projects.
    agent_works() = "its MCP server and hooks answer, and each repository has its own memory";
    agent_hooks_work() = "its hooks answer, and each repository has its own memory";
    agent_server_fails(cause) = "its MCP server does not start: {cause}";
    agent_hooks_fail(cause) = "its hooks do not work: {cause}";
    agent_hooks_missing(events) = "it has no hook for {events}";
    agent_shares_everything() =
        "its MCP server shares everything: every repository and your assistant have one memory";
    agent_shares_one_memory() = "it is wired with --agent, so all repositories share one memory";
    agent_withholds_variables(variables) = "it does not pass {variables} to its MCP server";
    agent_hooks_off() = "its hooks are switched off";
    agent_hooks_untrusted() = "its hooks are not trusted yet, or are switched off";
    fix_disabled_hooks() = "Take disableAllHooks out of its settings";
    fix_untrusted_hooks() = "Type /hooks in Codex, and trust MyMem's hooks";
    fix_team_file() = "Mend that file. Its facts stay as they were until then";
    fix_project_list() =
        "Mend or delete that file. Without it, run `mymem follow` again where you follow a team's file";

    // OpenClaw.
    plugin_in_place() = "the plugin and its binary are in place";
    plugin_allowed() = "the plugin is allowed";
    holds_memory_slot() = "MyMem holds the memory slot";
    conversations_allowed() = "MyMem may read conversations";
    conversations_withheld() = "OpenClaw withholds conversations, so nothing is captured or recalled by itself";
    injection_allowed() = "MyMem may add memories to prompts";
    tools_allowed() = "the model may recall, update and check memories";
    tool_hidden(policy, tool) = "the policy in {policy} hides {tool}";
    memory_core_off() = "memory-core is off";
    memory_core_loads() = "memory-core still loads, and schedules its nightly dreaming job";
    channels_have_owners() = "every channel has an owner";
    channels_lack_owners(channels) =
        "everyone on {channels} counts as a guest, so your own memories are not recalled there";
    fix_owner(channel) = "Add your id, as \"{channel}:ID\", to commands.ownerAllowFrom";
    has_own_chat_model() = "MyMem has a chat model of its own";
    may_borrow_chat_model() = "OpenClaw's config lets it lend its model";
    openclaw_not_set_up(file) = "{file} does not use MyMem";
    fix_openclaw_config() = "Correct the file; `openclaw doctor` may help";
    plugin_disabled(key) = "{key} is false, so MyMem does not load";
    file_missing(file) = "{file} is missing";
    typescript_plugin() = "plugins.load.paths names the TypeScript MyMem";
    plugin_not_found() = "no folder in plugins.load.paths holds MyMem";
    plugin_denied() = "plugins.deny blocks MyMem";
    plugin_not_allowed() = "plugins.allow leaves MyMem out";
    fix_remove(entry, list) = "Remove \"{entry}\" from {list}";
    fix_add(entry, list) = "Add \"{entry}\" to {list}";
    sandbox_lacks_tools() = "sandboxed sessions do not get MyMem's tools";
    slot_taken() = "MyMem does not hold the memory slot";
    injection_denied() = "OpenClaw keeps memories out of prompts";
    model_not_lent() = "with several agents, OpenClaw does not lend its model, so only rules capture memories";
    tools_of_agent(id) = "the tools of agent {id}";
    fix_in(fix, place) = "{fix} in {place}";
    plugin_outdated(folder) = "the plugin in {folder} is not this MyMem's";
    memory_tools_allowed() = "the model may use memory_search and memory_get";
    active_memory_off() = "OpenClaw's Active Memory is not turned on";
    active_memory_served() = "Active Memory searches MyMem through memory_search";
    active_memory_lacks_tools(tools) = "Active Memory may use only {tools}, which MyMem does not offer";
    fix_active_memory() = "Add \"memory_search\" to plugins.entries.active-memory.config.toolsAllow";
    gateway_lends_model() = "the running gateway lends OpenClaw's model, which this process cannot test";
    gateway_not_running(fallback) = "no gateway is running to lend OpenClaw's model, so {fallback}";
    fix_setup() = "Run `./x run setup` in a checkout, otherwise `mymem setup`";

    // What is wrong with a model, the config or the store.
    fix_outgrown() = "Move some to another home, or raise index.memoryMb if it is set";
    fix_unwritable() = "Free some disk space, and make the home folder writable";
    index_behind() = "the index lacks the newest memory";
    fix_model(address, key, model) = "Check {address}, {key} and {model} in the config";
    embedder_unusable(cause) = "this process searches by keyword: {cause}";
    embedder_failing(cause) = "recall is by keyword for now: {cause}";
    vectors_missing(state, left) = "{state}; {left} memories have no vector yet";
    model_unusable(model, problem) = "this process cannot call {model}: {problem}";
    model_refuses(cause, fallback) = "{cause}; meanwhile {fallback}";
    fix_config() = "Correct that key or file; docs/configuration.md lists the keys";
    fix_store() = "Mend what the message names. --home, MYMEM_HOME and storage.url choose the store";
    fix_component() = "Reinstall MyMem, and report this message if it stays";
    config_changed() = "it has just changed";
    fix_unknown_keys() = "Remove them; docs/configuration.md lists the keys";
    fix_unverified() = "Add sslmode=verify-full to storage.url, unless the network is private";
    database_unverified(found) = "{found}; who it is was not verified";
    may_store() = "store (read and write MyMem's records)";
    may_ask_models() = "models (send text to the configured models)";
    may_archive() = "archive (keep old memories in the configured folder or bucket)";
    may_read_clock() = "clock (read the time)";
    may_get_seed() = "random (get a seed)";
    may_log() = "log (write a diagnostic line)";
    and(first, second) = "{first}, {second}";
    counted(term, count) = "{term} {count}";
    config_not_json(file, cause) = "{file} is not valid JSON: {cause}";
    config_not_object(name) = "{name} must hold one JSON object";
    config_file(path) = "config {path}";

    // Notes.
    no_notes() = "no workspace or folder is mirrored; notes.folders adds one";
    notes_mirrored(notes, files, folders) = "{notes} notes from {files} files in {folders} are up to date";
    notes_left_out(mirrored, count) = "{mirrored}; {count} saved conversations among them are left to `mymem import`";
    notes_unreadable(count, problems) = "{count} files or folders are not mirrored: {problems}";
    fix_notes() = "Mend what the message names. The other notes work meanwhile";

    // The doctor's other checks.
    run_command(command) = "Run `{command}`";
    config_default(file) = "valid; {file} would override it";
    config_valid(file) = "{file} is valid";
    config_unknown_keys(keys) = "unknown keys are ignored: {keys}";
    built_in_component() = "the built-in component";
    component_limits(component, digest, memory, seconds, reply) =
        "{component} has SHA-256 {digest}. It may use {memory} MiB, run {seconds} s at a time and hand out {reply} MiB at once";
    capabilities(granted) = "{granted}; no files, network, environment or keys";
    sqlite_intact(file) = "{file} passes SQLite's integrity check";
    store_works(format, count) = "format {format}; a test write worked; this caller has {count} memories";
    no_embedder() = "none is configured, so recall is by keyword; `mymem models pull` adds a local one";
    no_model(fallback) = "none is configured, so {fallback}";
    without_reranker() = "results keep the first-stage order";
    without_chat_model() = "rules capture explicit statements and write reflections";
    model_untested(model) = "{model} was not tested";
    embedder_answers(model, dimensions) = "{model} answers with {dimensions} dimensions";
    model_answers(model) = "{model} answers";
    search_works() = "the newest memory is found by its own words";
    nothing_to_search() = "there is no memory to search for yet";
    no_turn_seen() = "no turn has been seen yet";
    last_capture(time, counts) = "last at {time}; {counts}";
    nothing_captured(counts) = "nothing captured yet; {counts}";
    capture_off() = "autoCapture is off";
    recall_off() = "prompts get no memories, since autoRecall is off for this agent";
    reflection_off() = "reflection.enabled is false";
    reflects_on_reset() = "a conversation is reviewed when it is reset";
    reflects_when_idle(minutes) = "a conversation is reviewed when it is reset, or has been idle for {minutes} minutes";
    no_reflection_yet(when) = "none yet; {when}";
    last_reflection(time, when) = "last at {time}; {when}";
    no_intents() = "no standing intent is set";
    intents_active(count) = "{count} standing intents may fire";
    capture_paused() = "it is paused";
    fix_paused() = "Send /mymem resume in the chat";
    jobs_waiting(count) = "{count} waiting, none failed";
    job_failed(count, cause) = "{count} waiting; one failed: {cause}";
    fix_failed_job(minutes) =
        "Mend the chat model, then run `mymem maintain`. Rules take over after {minutes} minutes";
    jobs_set_aside(count, time) =
        "{count} set aside, since each stopped the memory component whenever it ran; the first is from {time}";
    fix_jobs_set_aside() = "Upgrade MyMem. `mymem doctor --repair` then tries them again";
    memories_evicted(count, capacity, time) =
        "{count} minor memories were evicted to stay within lifecycle.capacity ({capacity}), the latest at {time}";
    instructions_left_out(count) = "{count} of the oldest standing instructions no longer fit into a prompt";
    budgets_reached(count, names) = "{count} guests or groups have reached a budget: {names}";
    turns_waiting(spooled, size, limit, prompts) =
        "{spooled} turns wait in spool/ ({size} KiB of at most {limit} MiB), and {prompts} in prompts/";
    turns_lost(waiting, count, time, cause) = "{waiting}; {count} were not captured, the last at {time}: {cause}";
    fix_lost_turns(file) = "Mend that cause, and delete {file} to clear this";
    fix_undelivered_turns() = "Run `openclaw gateway restart`; its log says why a turn is not delivered";
    guesses_found(count, details) =
        "the rules of MyMem 1.0 appear to have changed {count} memories on a guess{details}";
    fix_guesses() = "Run `mymem doctor --repair` to take that back";
    no_unknown_senders() = "no unrecognised sender has written in private";
    unknown_senders(count, names) = "{count} treated as guests, each with a memory of their own: {names}";
    fix_unknown_senders() = "If one of them is you, tell the host so. In OpenClaw, add it to commands.ownerAllowFrom";
}
