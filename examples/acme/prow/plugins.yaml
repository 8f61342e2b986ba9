plugins:
  acme:
    plugins: [approve, assign, hold, lgtm, trigger, verify-owners, wip]
  acme/infra:
    plugins: [config-updater]

approve:
- repos: [acme]
  require_self_approval: false

config_updater:
  maps:
    prow/config.yaml:
      name: config
    prow/plugins.yaml:
      name: plugins
    jobs/**/*.yaml:
      name: job-config
      gzip: true
