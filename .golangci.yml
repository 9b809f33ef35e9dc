version: "2"
linters:
  enable:
    - bodyclose
    - depguard
    - errorlint
    - misspell
    - nolintlint
    - revive
    - unconvert
    - unparam
  settings:
    # The layers of ARCHITECTURE.md. A rule covers one layer and all before it, and denies them the next.
    depguard:
      rules:
        layer-0:
          files: ["${config-path}/{gpu,internal/fault,internal/atomicfile,internal/osfile,internal/cpu}/**", "!$test"]
          deny:
            - pkg: github.com/vmaf-pipe/vmaf-pipe/frame
            - pkg: github.com/vmaf-pipe/vmaf-pipe/internal/model
            - pkg: github.com/vmaf-pipe/vmaf-pipe/internal/input
            - pkg: github.com/vmaf-pipe/vmaf-pipe/internal/ffmpeg
        layer-1:
          files: ["${config-path}/{gpu,internal/fault,internal/atomicfile,internal/osfile,internal/cpu,frame,internal/model,internal/input,internal/ffmpeg}/**", "!$test"]
          deny:
            - pkg: github.com/vmaf-pipe/vmaf-pipe/decode
            - pkg: github.com/vmaf-pipe/vmaf-pipe/kernels
        layer-2:
          files: ["${config-path}/{gpu,internal/fault,internal/atomicfile,internal/osfile,internal/cpu,frame,internal/model,internal/input,internal/ffmpeg,decode,kernels}/**", "!$test"]
          deny:
            - pkg: github.com/vmaf-pipe/vmaf-pipe/extractors
            - pkg: github.com/vmaf-pipe/vmaf-pipe/internal/encode
            - pkg: github.com/vmaf-pipe/vmaf-pipe/internal/synth
        layer-3:
          files: ["${config-path}/{gpu,internal/fault,internal/atomicfile,internal/osfile,internal/cpu,frame,internal/model,internal/input,internal/ffmpeg,decode,kernels,extractors,internal/encode,internal/synth}/**", "!$test"]
          deny:
            - pkg: github.com/vmaf-pipe/vmaf-pipe/pipeline
        layer-4:
          files: ["${config-path}/{gpu,internal/fault,internal/atomicfile,internal/osfile,internal/cpu,frame,internal/model,internal/input,internal/ffmpeg,decode,kernels,extractors,internal/encode,internal/synth,pipeline}/**", "!$test"]
          deny:
            - pkg: github.com/vmaf-pipe/vmaf-pipe/report
            - pkg: github.com/vmaf-pipe/vmaf-pipe/internal/backend
            - pkg: github.com/vmaf-pipe/vmaf-pipe/internal/crosscheck
            - pkg: github.com/vmaf-pipe/vmaf-pipe/internal/bench
        layer-5:
          files: ["${config-path}/{gpu,internal/fault,internal/atomicfile,internal/osfile,internal/cpu,frame,internal/model,internal/input,internal/ffmpeg,decode,kernels,extractors,internal/encode,internal/synth,pipeline,report,internal/backend,internal/crosscheck,internal/bench}/**", "!$test"]
          deny:
            - pkg: github.com/vmaf-pipe/vmaf-pipe/internal/shard
            - pkg: github.com/vmaf-pipe/vmaf-pipe/internal/survey
            - pkg: github.com/vmaf-pipe/vmaf-pipe/internal/pairs
            - pkg: github.com/vmaf-pipe/vmaf-pipe/internal/search
        layer-6:
          files: ["${config-path}/{gpu,internal/fault,internal/atomicfile,internal/osfile,internal/cpu,frame,internal/model,internal/input,internal/ffmpeg,decode,kernels,extractors,internal/encode,internal/synth,pipeline,report,internal/backend,internal/crosscheck,internal/bench,internal/shard,internal/survey,internal/pairs,internal/search}/**", "!$test"]
          deny:
            - pkg: github.com/vmaf-pipe/vmaf-pipe/internal/run
        layer-7:
          files: ["${config-path}/{gpu,internal/fault,internal/atomicfile,internal/osfile,internal/cpu,frame,internal/model,internal/input,internal/ffmpeg,decode,kernels,extractors,internal/encode,internal/synth,pipeline,report,internal/backend,internal/crosscheck,internal/bench,internal/shard,internal/survey,internal/pairs,internal/search,internal/run}/**", "!$test"]
          deny:
            - pkg: github.com/vmaf-pipe/vmaf-pipe$
            - pkg: github.com/vmaf-pipe/vmaf-pipe/internal/standin
            - pkg: github.com/vmaf-pipe/vmaf-pipe/internal/testkit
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
