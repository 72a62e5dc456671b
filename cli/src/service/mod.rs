//! The one call path. Every front end makes a [`Request`] and hands it to the [`Service`].

mod background;
pub mod mistakes;
pub mod repair;
mod request;
mod running;
mod sealing;
mod throttle;

pub use request::{Request, too_large};
pub use running::Running;

use crate::backup::Scheduler;
use crate::component::{self, Loaded};
use crate::config::{self, Sources, Stamp, Token};
use crate::failure::{Kind, Result};
use crate::models::{ConfiguredModels, LentChat};
use mymem_config::server::ServerConfig;
use mymem_host::Memory;
use mymem_host::manifest::MANIFEST;
use mymem_models::Models;
use mymem_storage::Location;
use mymem_storage::metadata::Metadata;
use parking_lot::Mutex;
use serde_json::Value;
use std::ffi::OsString;
use std::path::{Path, PathBuf};
use std::sync::atomic::AtomicBool;
use std::sync::{Arc, OnceLock};
use std::time::Duration;

/// A config that has been read and accepted.
pub struct Settings {
    pub document: Value,
    /// Keys that nothing reads.
    pub unknown_keys: Vec<String>,
    pub location: Location,
    pub scheduler: Scheduler,
    pub tokens: Vec<Token>,
    offers_management_tools: bool,
    recall_deadline: Duration,
}

/// It starts whatever is not running yet on each call, so it recovers once a wrong config or home is mended.
pub struct Service {
    pub sources: Sources,
    /// Runs in place of the embedded component.
    component: Option<PathBuf>,
    pub lent_chat: LentChat,
    withholds_embedder: Arc<AtomicBool>,
    /// The last good config, and the state of the files when they were last tried.
    settings: Mutex<Option<(Arc<Settings>, Stamp)>>,
    /// It is there once there are settings.
    loaded: OnceLock<Loaded>,
    background: background::Signals,
    /// For finishing the erases of anyone but the owner.
    throttle: throttle::Throttle,
}

impl Service {
    pub fn new(sources: Sources) -> Self {
        Self {
            sources,
            component: None,
            lent_chat: LentChat::default(),
            withholds_embedder: Arc::default(),
            settings: Mutex::default(),
            loaded: OnceLock::new(),
            background: background::Signals::default(),
            throttle: throttle::Throttle::default(),
        }
    }

    pub fn with_component(self, component: Option<PathBuf>) -> Self {
        Self { component, ..self }
    }

    /// The options with which another `mymem` process, in any folder, uses the same files.
    pub fn options(&self) -> Vec<OsString> {
        let given = [
            ("--home", Some(self.sources.home.path())),
            ("--config", self.sources.file.as_deref()),
            ("--component", self.component.as_deref()),
        ];
        let option = |(flag, path): (&str, Option<&Path>)| Some([flag.into(), std::path::absolute(path?).ok()?.into()]);
        given.into_iter().filter_map(option).flatten().collect()
    }

    /// From the config as it is now, without starting the component, so that it works when little else does.
    pub fn scheduler(&self) -> Result<Scheduler> {
        Scheduler::from_config(&self.sources.read()?, &self.sources.home, self.component.clone())
    }

    /// Runs a request that is one call into the component to its end. `dispatch::call` also runs the others.
    pub fn call(&self, request: Request) -> Result<Value> {
        self.begin(request)?.finish()
    }

    /// Checks a request against the manifest, and readies it.
    pub fn begin(&self, request: Request) -> Result<Running<'_>> {
        let Some(method) = MANIFEST.method(&request.method) else {
            let names: Vec<_> = MANIFEST.methods().map(|method| method.name.as_str()).collect();
            let shown: String = request.method.chars().take(60).collect();
            return Err(Kind::UnknownMethod
                .because(format!("there is no method {shown:?}; there are {}, maintain", names.join(", "))));
        };
        if request.size() > MANIFEST.limits.request_bytes {
            return Err(request::too_large());
        }
        let settings = self.settings()?;
        if method.management && !request.is_from_person && !settings.offers_management_tools {
            return Err(
                Kind::UnknownMethod.because(format!("{} needs enableManagementTools: true in the config", method.name))
            );
        }
        Running::new(self, &settings, method, request)
    }

    /// The config in force, read again if its files have changed. A running process keeps the last good one.
    pub fn settings(&self) -> Result<Arc<Settings>> {
        let mut current = self.settings.lock();
        let stamp = self.sources.stamp();
        if let Some((settings, _)) = current.as_ref().filter(|(_, known)| *known == stamp) {
            return Ok(Arc::clone(settings));
        }
        let settings = match (self.read_settings(), current.take()) {
            (Ok(settings), _) => Arc::new(settings),
            (Err(failure), None) => return Err(failure),
            (Err(failure), Some((last_good, _))) => {
                crate::warn(format!("keeping the config as it was: {failure}"));
                last_good
            }
        };
        *current = Some((Arc::clone(&settings), stamp));
        Ok(settings)
    }

    /// Reads the config, and puts it in force in the component.
    pub fn read_settings(&self) -> Result<Settings> {
        let document = self.sources.read()?;
        let home = &self.sources.home;
        let server: ServerConfig = mymem_config::read(&document)?;
        mymem_config::read::<mymem_config::notes::NotesConfig>(&document)?;
        let models = Models::from_config(&document)?;
        let location = config::location(&document, home)?;
        let tokens = config::tokens(&server.serve)?;
        let archive = config::archive(&document, home)?;
        let scheduler = Scheduler::from_config(&document, home, self.component.clone())?;

        let memory = self.load(&location)?;
        let opened = memory.configure(&config::without_secrets(&document))?;
        memory.switch_store(location.clone());
        let models = ConfiguredModels {
            models,
            lent_chat: Arc::clone(&self.lent_chat),
            withholds_embedder: Arc::clone(&self.withholds_embedder),
        };
        memory.lend(Box::new(models), archive.map(|archive| Box::new(archive) as _));

        let component_keys: Vec<String> = serde_json::from_value(opened["configKeys"].clone()).unwrap_or_default();
        let unknown_keys = config::unknown_keys(&document, &component_keys);
        if !unknown_keys.is_empty() {
            crate::warn(format!("warning: unknown config keys are ignored: {}", unknown_keys.join(", ")));
        }
        let recall_deadline = Duration::from_millis(opened["deadlineMs"].as_u64().unwrap_or_default());
        let offers_management_tools = server.enable_management_tools;
        Ok(Settings { document, unknown_keys, location, scheduler, tokens, offers_management_tools, recall_deadline })
    }

    fn load(&self, location: &Location) -> Result<&Memory<Location>> {
        if self.loaded.get().is_none() {
            let loaded = component::load(self.component.as_deref(), location.clone())?;
            self.loaded.get_or_init(|| loaded);
        }
        Ok(&self.loaded()?.memory)
    }

    /// The component, without trying to load it.
    pub fn loaded(&self) -> Result<&Loaded> {
        if self.background.is_closed() {
            return Err(mymem_host::Error::Closed.into());
        }
        self.loaded.get().ok_or_else(|| Kind::Failed.because("the memory component is not loaded"))
    }

    /// The store's metadata, if a call has reached it.
    fn metadata(&self) -> Option<Metadata> {
        self.loaded().ok()?.memory.inspect_store(|store| store.metadata().cloned())?
    }

    /// Calls an export that has no caller, under the config as it is now. Only each model's own timeout bounds it.
    fn call_export(&self, export: &str, request: Value) -> Result<Value> {
        self.settings()?;
        Ok(running::with_notices(self.loaded()?.memory.call_json(export, vec![request])?))
    }

    /// Stores what went with this process's prompts, before it ends. The prompt is served even if that fails.
    pub fn save_prompts(&self) {
        let saved = self.loaded().and_then(|loaded| Ok(loaded.memory.call_json("save-prompts", Vec::new())?));
        saved.map(drop).unwrap_or_else(crate::warn);
    }

    pub fn is_closed(&self) -> bool {
        self.background.is_closed()
    }

    /// Lets the current call finish, and closes the store. Work that waits for a model stays queued.
    pub fn close(&self) {
        self.background.close();
        if let Some(loaded) = self.loaded.get() {
            loaded.memory.close();
        }
    }
}
