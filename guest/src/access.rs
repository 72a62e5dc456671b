//! The one place that decides what a caller may read and write.
//!
//! Indexes and records are kept per [`Namespace`], and operations get their namespaces only from here,
//! so a memory outside them cannot be matched, counted or named.

use crate::api::{Caller, ChatKind, Fault, Result};
use crate::config::Config;
use crate::limits::{self, NAME_CHARS, check_scope};
use crate::model::{Audience, Collection, Namespace, Zone, scope};
use mymem_messages as messages;
use mymem_session_key::SessionKey;

/// A caller, resolved against the config.
#[derive(Debug, Clone)]
pub struct Access {
    pub agent: String,
    pub session: Option<String>,
    pub sender: Option<String>,
    pub channel: Option<String>,
    pub chat_id: Option<String>,
    /// Whether the owner is speaking, be it in a group.
    pub is_owner_speaking: bool,
    pub zone: Zone,
    /// What started the turn, unless a person did.
    pub automation: Option<String>,
    /// Whether it is a cron job that the owner has opted in.
    pub is_trusted_job: bool,
    /// None for a guest who cannot be told from other guests, and so has no memory.
    audience: Option<Audience>,
    readable: Vec<String>,
    /// Such as `project:*`. [`Access::add_matching`] adds the scopes that they stand for.
    patterns: Vec<String>,
    writes_to: Option<String>,
}

impl Access {
    pub fn new(caller: &Caller, config: &Config) -> Result<Self> {
        let agent = limits::text("agent", &caller.agent, NAME_CHARS)?.to_owned();
        let ids = [
            ("session", &caller.session),
            ("sender", &caller.sender),
            ("channel", &caller.channel),
            ("chatId", &caller.chat_id),
        ];
        for (name, id) in ids {
            limits::length(name, id.as_deref().unwrap_or_default(), limits::ID_CHARS)?;
        }
        if scope::is_pattern(&agent) {
            return Err(Fault::Invalid(format!("agent {agent:?} is a pattern; name one project")));
        }
        let (patterns, readable): (Vec<_>, Vec<_>) =
            config.scopes_of(&agent).into_iter().partition(|listed| scope::is_pattern(listed));
        let own = scope::of_agent(&agent);
        let default = config.default_scope.iter().filter(|_| !scope::is_project(&agent));
        let preferred = default.chain([&own]).find(|scope| readable.contains(scope));
        let writes_to = preferred.or(readable.first()).cloned();
        let given = |part: &Option<String>| part.clone().filter(|part| !part.trim().is_empty());
        let session = given(&caller.session);
        let sender = given(&caller.sender);
        let channel = caller.channel.as_deref().unwrap_or_default();
        let automation = given(&caller.trigger).filter(|trigger| trigger != "user");
        let job = session.as_deref().and_then(|session| SessionKey(session).cron_job());
        let is_trusted_job = automation.as_deref() == Some("cron")
            && sender.is_none()
            && config.cron_jobs.iter().any(|trusted| Some(trusted.as_str()) == job);
        let audience = match caller.chat {
            ChatKind::Group => given(&caller.chat_id).or(session.clone()).map(|id| Audience::chat(channel, &id)),
            ChatKind::Direct if caller.owner || is_trusted_job => Some(Audience::Owner),
            ChatKind::Direct => sender.as_ref().map(|id| Audience::sender(channel, id)),
        };
        let zone = Zone::parse(caller.zone.as_deref())?;
        Ok(Self {
            agent,
            session,
            sender,
            channel: given(&caller.channel),
            chat_id: given(&caller.chat_id),
            is_owner_speaking: caller.owner,
            zone,
            automation,
            is_trusted_job,
            audience,
            readable,
            patterns,
            writes_to,
        })
    }

    pub fn has_patterns(&self) -> bool {
        !self.patterns.is_empty()
    }

    /// Makes those of the store's namespaces readable that a pattern covers.
    pub fn add_matching<'a>(&mut self, namespaces: impl IntoIterator<Item = &'a Namespace>) {
        for namespace in namespaces {
            if Some(&namespace.audience) == self.audience.as_ref() && self.is_covered(&namespace.scope) {
                self.readable.push(namespace.scope.clone());
            }
        }
    }

    fn is_covered(&self, name: &str) -> bool {
        !scope::is_pattern(name) && self.patterns.iter().any(|pattern| scope::covers(pattern, name))
    }

    /// Whether this is the owner, in private.
    pub fn is_owner(&self) -> bool {
        self.audience == Some(Audience::Owner)
    }

    /// Who is speaking, where the audience does not say: in a group.
    pub fn speaker(&self) -> Option<String> {
        self.sender.clone().filter(|_| self.is_group())
    }

    pub fn is_group(&self) -> bool {
        matches!(self.audience, Some(Audience::Chat(_)))
    }

    pub fn require_owner(&self, action: &str) -> Result<()> {
        if self.is_owner() { Ok(()) } else { Err(Fault::Denied(format!("only the owner may {action}, in private"))) }
    }

    /// The namespaces that the caller may read: all of them, or the one in `scope`.
    pub fn readable(&self, scope: Option<&str>) -> Result<Vec<Namespace>> {
        let mut scopes = match scope {
            Some(scope) => vec![self.allowed(scope)?],
            None => self.readable.iter().map(String::as_str).collect(),
        };
        scopes.sort_unstable();
        scopes.dedup();
        let Some(audience) = &self.audience else { return Ok(Vec::new()) };
        Ok(scopes.into_iter().map(|scope| Namespace::new(scope, audience.clone())).collect())
    }

    /// The episodes that the caller may read, which are those of the same scopes and audience as their facts.
    pub fn episodes(&self, scope: Option<&str>) -> Result<Vec<Namespace>> {
        Ok(self.readable(scope)?.iter().map(Namespace::episodes).collect())
    }

    /// All of those, or none if episodes are turned off.
    pub fn episodes_in_use(&self, config: &Config) -> Result<Vec<Namespace>> {
        if config.episodes { self.episodes(None) } else { Ok(Vec::new()) }
    }

    /// The mirrored notes that the caller may read: the agent's own, and those of agents whose scopes it has.
    pub fn notes(&self, scope: Option<&str>) -> Result<Vec<Namespace>> {
        let mut namespaces = self.readable(scope)?;
        namespaces.extend(self.private().filter(|own| scope.is_none() && !namespaces.contains(own)));
        namespaces
            .retain(|it| self.is_owner() && scope::agent_of(&it.scope).is_some() && !scope::is_project(&it.scope));
        Ok(namespaces.iter().map(|namespace| namespace.with(Collection::Notes)).collect())
    }

    /// The facts, the episodes and the notes, for an operation that takes the id of any.
    pub fn collections(&self, scope: Option<&str>) -> Result<Vec<Namespace>> {
        Ok([self.readable(scope)?, self.episodes(scope)?, self.notes(scope)?].concat())
    }

    /// Whether the caller's prompts are OpenClaw's, and so already hold the agent's `MEMORY.md` and `USER.md`.
    pub fn has_workspace_prompt(&self) -> bool {
        let prefix = format!("agent:{}:", self.agent);
        self.automation.is_none() && self.session.as_ref().is_some_and(|session| session.starts_with(&prefix))
    }

    /// The namespace for the caller's new memories.
    pub fn writable(&self, scope: Option<&str>) -> Result<Namespace> {
        if self.automation.as_deref() == Some("incognito") {
            return Err(Fault::Denied("nothing is remembered from an incognito conversation".into()));
        }
        let scope = match (scope, &self.writes_to) {
            (Some(scope), _) => self.allowed(scope)?,
            (None, Some(scope)) => scope,
            (None, None) => {
                return Err(Fault::Denied(messages::agent_has_no_scope(&self.agent)));
            }
        };
        let unknown = || Fault::Denied("this caller is not the owner and has no sender id, so it has no memory".into());
        Ok(Namespace::new(scope, self.audience.clone().ok_or_else(unknown)?))
    }

    /// The namespace of the caller's conversations and reflections, which agents never share.
    pub fn private(&self) -> Option<Namespace> {
        self.audience.clone().map(|audience| Namespace::new(&scope::of_agent(&self.agent), audience))
    }

    /// The namespace for a developer's general habits, if the caller may write there.
    pub fn habits(&self) -> Option<Namespace> {
        self.writable(Some(scope::HABITS)).ok()
    }

    fn allowed<'a>(&self, scope: &'a str) -> Result<&'a str> {
        let scope = check_scope(scope)?;
        if self.readable.iter().any(|readable| readable == scope) || self.is_covered(scope) {
            return Ok(scope);
        }
        Err(Fault::Denied(messages::scope_denied(
            &self.agent,
            format_args!("{scope:?}"),
            [self.readable.as_slice(), &self.patterns].concat().join(", "),
        )))
    }
}
