version: "2"
linters:
  enable:
    - bodyclose
    - errorlint
    - misspell
    - nolintlint
    - revive
    - unconvert
    - unparam
  exclusions:
    presets:
      - std-error-handling
    rules:
      # avo is made to be imported so, to read as assembly.
      - path: _gen/
        text: dot imports
issues:
  max-issues-per-linter: 0
  max-same-issues: 0
