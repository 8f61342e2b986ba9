//! The volumes and mounts that decoration adds.

use k8s_openapi::api::core::v1::{KeyToPath, SecretVolumeSource, Volume, VolumeMount};

use super::origin::{Inside, Root};
use crate::project::model::{DecorationConfig, SecretKey};
use crate::syntax::go::glob;

pub const LOGS: &str = "/logs";
pub const TOOLS: &str = "/tools";
pub const CODE: &str = "/home/prow/go";
/// The volume that takes the place of the bucket in a local pod.
pub const OUTPUT_VOLUME: &str = "output";

/// The settings that decide the volumes.
#[derive(PartialEq, Eq, Hash)]
pub struct SecretNames<'a> {
    gcs: Option<&'a str>,
    s3: Option<&'a str>,
    ssh_keys: &'a [String],
    oauth: Option<(&'a str, &'a str)>,
    github_app: Option<(&'a str, &'a str)>,
    cookies: Option<&'a str>,
}

impl<'a> SecretNames<'a> {
    pub fn of(config: &'a DecorationConfig) -> Self {
        let named = |name: &'a Option<String>| name.as_deref().filter(|name| !name.is_empty());
        let keyed = |secret: &'a Option<SecretKey>| secret.as_ref().map(|it| (it.name.as_str(), it.key.as_str()));
        Self {
            gcs: named(&config.gcs_credentials_secret),
            s3: named(&config.s3_credentials_secret),
            ssh_keys: &config.ssh_key_secrets,
            oauth: keyed(&config.oauth_token_secret),
            github_app: keyed(&config.github_app_private_key_secret),
            cookies: named(&config.cookiefile_secret),
        }
    }
}

/// A volume with the mount that every utility uses for it.
pub struct Attachment {
    pub volume: Volume,
    pub mount: VolumeMount,
    /// The key of the Secret that the utility opens, if it opens just one.
    pub key: Option<String>,
    pub(super) origin: (Root<'static>, Inside<'static>),
}

pub struct Utilities {
    pub logs: Attachment,
    pub tools: Attachment,
    pub code: Attachment,
    pub gcs: Option<Attachment>,
    pub s3: Option<Attachment>,
    pub output: Option<Attachment>,
    pub ssh_keys: Vec<Attachment>,
    pub oauth: Option<Attachment>,
    pub github_app: Option<Attachment>,
    pub clone_scratch: Attachment,
    pub cookies: Option<Attachment>,
}

impl Utilities {
    pub fn new(names: &SecretNames) -> Self {
        let storage = |setting, volume, path, secret| {
            Attachment::secret(setting, volume, path, secret).opened_at("service-account.json")
        };
        let one_key = |setting, path, (secret, key): (&str, &str)| {
            let only = KeyToPath { key: key.into(), path: format!("./{key}"), mode: None };
            let attachment = Attachment::secret(setting, secret, path, secret).opened_at(key).read_only();
            attachment.with_source(|source| source.items = Some(vec![only]))
        };
        let ssh_key = |(index, secret): (usize, &String)| {
            let (volume, path) = (format!("ssh-keys-{secret}"), join("/secrets/ssh", secret));
            let mut attachment = Attachment::secret("ssh_key_secrets", &volume, &path, secret).private();
            attachment.origin.1 = Inside::Index(index);
            attachment
        };
        let cookies = |setting: &str| {
            let (secret, key) = setting.split_once('/').unwrap_or((setting, setting));
            Attachment::secret("cookiefile_secret", "cookiefile", "/secrets/cookiefile", secret)
                .opened_at(key)
                .private()
        };
        Self {
            logs: Attachment::scratch("logs", LOGS),
            tools: Attachment::scratch("tools", TOOLS),
            code: Attachment::scratch("code", CODE),
            gcs: names.gcs.map(|name| storage("gcs_credentials_secret", "gcs-credentials", "/secrets/gcs", name)),
            s3: names.s3.map(|name| storage("s3_credentials_secret", "s3-credentials", "/secrets/s3-storage", name)),
            output: None,
            ssh_keys: names.ssh_keys.iter().enumerate().map(ssh_key).collect(),
            oauth: names.oauth.map(|secret| one_key("oauth_token_secret", "/secrets/oauth", secret)),
            github_app: names
                .github_app
                .map(|key| one_key("github_app_private_key_secret", "/secrets/github-app", key)),
            clone_scratch: Attachment::scratch("clonerefs-tmp", "/tmp"),
            cookies: names.cookies.map(cookies),
        }
    }

    /// Makes initupload and the sidecar copy to a volume, and not upload.
    pub fn localise(&mut self) {
        (self.gcs, self.s3, self.output) = (None, None, Some(Attachment::scratch(OUTPUT_VOLUME, "/output")));
    }

    /// What initupload and the sidecar upload with.
    pub fn for_uploading(&self) -> impl Iterator<Item = &Attachment> {
        self.gcs.iter().chain(&self.s3).chain(&self.output)
    }

    /// What only clonerefs has.
    pub fn for_cloning(&self) -> impl Iterator<Item = &Attachment> {
        let credentials = self.ssh_keys.iter().chain(&self.oauth).chain(&self.github_app);
        credentials.chain([&self.clone_scratch]).chain(&self.cookies)
    }
}

impl Attachment {
    fn new(name: &str, path: &str, root: Root<'static>) -> Self {
        Self {
            volume: Volume { name: name.into(), ..Volume::default() },
            mount: VolumeMount { name: name.into(), mount_path: path.into(), ..VolumeMount::default() },
            key: None,
            origin: (root, Inside::Whole),
        }
    }

    fn scratch(name: &str, path: &str) -> Self {
        let mut attachment = Self::new(name, path, Root::Prow);
        attachment.volume.empty_dir = Some(Default::default());
        attachment
    }

    fn secret(setting: &'static str, name: &str, path: &str, secret: &str) -> Self {
        Self::new(name, path, Root::Setting(setting)).with_source(|source| source.secret_name = Some(secret.into()))
    }

    fn with_source(mut self, change: impl FnOnce(&mut SecretVolumeSource)) -> Self {
        change(self.volume.secret.get_or_insert_default());
        self
    }

    fn opened_at(self, key: &str) -> Self {
        Self { key: Some(key.into()), ..self }
    }

    fn read_only(mut self) -> Self {
        self.mount.read_only = Some(true);
        self
    }

    fn private(self) -> Self {
        self.read_only().with_source(|source| source.default_mode = Some(0o400))
    }

    /// The path that the utility is told to read.
    pub fn path(&self) -> String {
        join(&self.mount.mount_path, self.key.as_deref().unwrap_or_default())
    }
}

/// Joins onto an absolute path and drops empty, `.` and `..` components, as Go's `path.Join` does.
pub fn join(folder: &str, rest: &str) -> String {
    glob::clean(&format!("/{folder}/{rest}"))
}
