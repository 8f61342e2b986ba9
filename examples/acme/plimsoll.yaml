config: prow/config.yaml
plugins: prow/plugins.yaml
jobs: jobs
templates: [templates]
manifests: [deploy]
clusters:
  default:
    manifests: [clusters/default]
    containerd_config: clusters/default/containerd.toml
  trusted:
    manifests: [clusters/trusted]
