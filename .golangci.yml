version: "2"

run:
  build-tags: [bench]

linters:
  default: standard
  enable:
    - bodyclose
    - copyloopvar
    - depguard
    - errorlint
    - gocognit
    - gocritic
    - intrange
    - misspell
    - modernize
    - nolintlint
    - revive
    - unconvert
    - usestdlibvars
    - wastedassign
  settings:
    depguard:
      rules:
        host:
          files: ["${base-path}/host/**"]
          deny:
            - pkg: github.com/adit-miner/adit/plugins
              desc: the host knows no algorithm
        sdk:
          files: ["${base-path}/sdk/**"]
          deny:
            - pkg: github.com/adit-miner/adit/host
              desc: the SDK stands alone
            - pkg: github.com/adit-miner/adit/plugins
              desc: the SDK stands alone
        ethash:
          files: ["${base-path}/plugins/ethash/**"]
          list-mode: lax
          allow: [github.com/adit-miner/adit/plugins/ethash]
          deny: &only-the-sdk
            - pkg: github.com/adit-miner/adit/host
              desc: a plugin imports only the SDK
            - pkg: github.com/adit-miner/adit/plugins
              desc: what two plugins share belongs in the SDK
        haval256:
          files: ["${base-path}/plugins/haval256/**"]
          list-mode: lax
          allow: [github.com/adit-miner/adit/plugins/haval256]
          deny: *only-the-sdk
        pluck:
          files: ["${base-path}/plugins/pluck/**"]
          list-mode: lax
          allow: [github.com/adit-miner/adit/plugins/pluck]
          deny: *only-the-sdk
        scrypt:
          files: ["${base-path}/plugins/scrypt/**"]
          list-mode: lax
          allow: [github.com/adit-miner/adit/plugins/scrypt]
          deny: *only-the-sdk
        sm3:
          files: ["${base-path}/plugins/sm3/**"]
          list-mode: lax
          allow: [github.com/adit-miner/adit/plugins/sm3]
          deny: *only-the-sdk
    gocognit:
      min-complexity: 30
  exclusions:
    generated: strict
    presets: [std-error-handling]
    rules:
      # avo generators read as assembly only with its instructions unqualified.
      - path: _asm/
        text: dot.import

formatters:
  enable: [gofmt, goimports]
  settings:
    goimports:
      local-prefixes: [github.com/adit-miner/adit]
