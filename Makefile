# `make` builds bin/vmaf-pipe. README.md describes the other targets.

GO ?= go
BUILD := .build
STATIC := $(abspath $(BUILD)/static)
# Runs a command with FFmpeg found or installed, and with GOFLAGS and PATH set for it.
WITH_FFMPEG := scripts/with-ffmpeg
# The linter's cache holds paths, so one shared with another checkout gives that checkout's findings.
export GOLANGCI_LINT_CACHE := $(abspath $(BUILD)/lint)

.PHONY: all build models demo test devices test-go test-race test-arm64 race examples conformance static arm64 windows check-arm64 check-windows check-static check-released check-ffmpegs check-callers check-page dist cross kernels simd lint lint-generated lint-platforms lint-code bench clean

all: build

build: models
	@$(WITH_FFMPEG) --say $(GO) build -o bin/vmaf-pipe ./cmd/vmaf-pipe

models:
	@$(GO) run ./internal/model/gather internal/model/bundled ../shared/models

demo: build
	@$(WITH_FFMPEG) scripts/demo

test: test-go
	@$(MAKE) --no-print-directory -j2 test-race conformance

# Listing the devices runs the known-answer check once, and not in several tests at a time.
devices: build
	bin/vmaf-pipe devices

test-go: devices
	$(WITH_FFMPEG) $(GO) test -vet=off -timeout 20m ./...

# Compiling everything again for the race detector takes minutes, so all but the pipeline is left to `race`.
test-race:
	$(WITH_FFMPEG) $(GO) test -vet=off -tags= -race -run 'Concurrent(St|Fail|Block|Runs)' -skip /vulkan ./pipeline

# The NEON kernels against plain Go, under qemu.
test-arm64:
	CGO_ENABLED=0 GOOS=linux GOARCH=arm64 QEMU_LD_PREFIX=/usr/aarch64-linux-gnu $(GO) test -tags= -vet=off -exec qemu-aarch64 \
		./internal/cpu ./kernels/vif ./kernels/adm ./kernels/convert ./kernels/internal/simdtest \
		-skip 'Allocate|FFmpeg|Level/^(.*ssim.*|float_.*|thumbnail|moment|ansnr|ciede|.*psnr_hvs|xpsnr|ssimulacra2.*|ictcp)$$'

# The race detector makes pixel work ten times as slow, so it gets only the tests of concurrency.
race: build
	$(WITH_FFMPEG) $(GO) test -race -run Concurrent ./...

examples:
	$(WITH_FFMPEG) $(GO) -C examples/temporal test -vet=off ./...

conformance:
	@$(WITH_FFMPEG) scripts/conformance

# The Go tool would not notice that FFmpeg's libraries have changed, so the old binary goes first.
# It names its commit wherever git can tell it, whatever GOFLAGS says.
RELEASE = $(GO) build -trimpath -ldflags=-s -buildvcs=$$(git status >/dev/null 2>&1 && echo auto || echo false)
static: models $(STATIC)/done
	rm -f bin/vmaf-pipe-static
	PKG_CONFIG_PATH=$(STATIC)/lib/pkgconfig CGO_CFLAGS="-O2 -I$(STATIC)/include" $(RELEASE) -tags libav -o bin/vmaf-pipe-static ./cmd/vmaf-pipe

# These two decode through the ffmpeg program.
arm64: models
	CGO_ENABLED=0 GOOS=linux GOARCH=arm64 $(RELEASE) -tags= -o bin/vmaf-pipe-arm64 ./cmd/vmaf-pipe

windows: models
	CGO_ENABLED=0 GOOS=windows GOARCH=amd64 $(RELEASE) -tags= -o bin/vmaf-pipe.exe ./cmd/vmaf-pipe

check-arm64: arm64
	$(WITH_FFMPEG) scripts/check-emulated arm64

check-windows: windows
	GO=$(GO) $(WITH_FFMPEG) scripts/check-emulated windows

# The packaged binary must read what the built one reads.
check-static: static
	for cases in inputs field faults; do \
		$(WITH_FFMPEG) python3 ../shared/conformance/check-inputs bin/vmaf-pipe-static --cases ../shared/conformance/$$cases.toml -- --backend cpu || exit; done

# What earlier releases stored must open, and their flags and Go API must remain. The last needs apidiff on PATH.
check-released: build
	@if [ -d ../shared/released ]; then $(WITH_FFMPEG) ../shared/released/check bin/vmaf-pipe; else echo "Skipping the check of releases: ../shared/released is not there."; fi

check-ffmpegs:
	GO=$(GO) $(WITH_FFMPEG) scripts/check-ffmpegs

# The report page in real browsers. It needs Node.js 18 or later, npm, and those of BROWSERS.
BROWSERS ?= chromium firefox
PAGE := report/page/testdata/browser
check-page: $(PAGE)/node_modules
	mkdir -p $(BUILD)/page
	$(WITH_FFMPEG) $(GO) test -vet=off ./report/page -count=1 -run Samples -samples $(abspath $(BUILD)/page)
	$(PAGE)/node_modules/.bin/tsc -p $(PAGE)/jsconfig.json
	BROWSERS='$(BROWSERS)' SAMPLES=$(abspath $(BUILD)/page) node $(PAGE)/check.js

$(PAGE)/node_modules: $(PAGE)/package.json
	cd $(PAGE) && npm install --no-package-lock --no-audit --no-fund --ignore-scripts
	touch $@

# For example: make check-callers FFMPEG=/opt/ffmpeg, which has libvmaf. docs/ffmpeg.md names the programs that it runs.
check-callers: build
	$(WITH_FFMPEG) scripts/check-callers --ffmpeg '$(FFMPEG)' $(BENCHFLAGS) $(CLIPS)
	LIBVMAF_FFMPEG='$(abspath $(FFMPEG))' $(WITH_FFMPEG) $(GO) test -vet=off -count=1 -run TestRecordedCalls ./cmd/vmaf-pipe

dist: static windows arm64
	GO=$(GO) scripts/dist $(STATIC)

$(STATIC)/done: scripts/build-static-ffmpeg
	scripts/build-static-ffmpeg $(STATIC)
	touch $@

kernels:
	scripts/build-kernels

simd:
	cd kernels/_gen && $(GO) run .

# Nearly every file is in the build of Linux on amd64 or in that of Windows on arm64, so lint needs only those.
cross:
	for target in linux/arm64 darwin/amd64 darwin/arm64 windows/amd64; do \
		CGO_ENABLED=0 GOOS=$${target%/*} GOARCH=$${target#*/} $(GO) build -o bin/$$target/ ./cmd/vmaf-pipe || exit; done

# Small parts with large dependencies get only the linters that need no types.
lint: lint-generated lint-platforms lint-code

lint-generated: simd
	git diff --exit-code -- 'kernels/*/loops*'
	cd kernels/_gen && $(GO) vet . && golangci-lint run --allow-parallel-runners --fast-only

lint-platforms:
	CGO_ENABLED=0 GOOS=windows GOARCH=arm64 $(GO) vet -gcflags='all=-N -l -dwarf=false' ./...

# All of this has FFmpeg's C flags, tag or no tag, so that dependencies are compiled once. Only decode has the tag.
lint-code:
	@test -z "$$(gofmt -l $$(git ls-files '*.go'))" || { gofmt -d $$(git ls-files '*.go'); exit 1; }
	$(WITH_FFMPEG) $(GO) vet -tags libav ./...
	$(WITH_FFMPEG) $(GO) vet -tags= ./decode/...
	$(WITH_FFMPEG) golangci-lint run --allow-parallel-runners --build-tags libav
	GOFLAGS= golangci-lint run --allow-parallel-runners --fast-only ./decode
	cd examples/temporal && ../../$(WITH_FFMPEG) sh -c '$(GO) vet . && golangci-lint run --allow-parallel-runners --fast-only'

# For example: make bench CLIPS='ref.mp4 dis.mp4' FFMPEG=/opt/ffmpeg VMAF=/opt/vmaf
bench: build
	scripts/bench --ffmpeg '$(FFMPEG)' --vmaf '$(VMAF)' $(BENCHFLAGS) $(CLIPS)

clean:
	rm -rf bin $(BUILD) internal/model/bundled/*.json
