//go:build linux

package main

import (
	"cmp"
	"encoding/json"
	"math"
	"os"
	"os/exec"
	"path/filepath"
	"regexp"
	"slices"
	"strconv"
	"strings"
	"testing"

	vmafpipe "github.com/vmaf-pipe/vmaf-pipe"
	"github.com/vmaf-pipe/vmaf-pipe/frame"
	"github.com/vmaf-pipe/vmaf-pipe/internal/testkit"
)

// standInFolder has the stand-in, first on PATH, and some lossless clips of 24 frames at 23.976 a second.
type standInFolder struct{ bin, clips, real string }

func newStandInFolder(t *testing.T) standInFolder {
	ref := testkit.Y4M(t, frame.Format{Width: 128, Height: 96, BitDepth: 8, Chroma: frame.YUV420}, 24, false)
	dis := testkit.Y4M(t, frame.Format{Width: 128, Height: 96, BitDepth: 8, Chroma: frame.YUV420}, 24, true)
	f := standInFolder{bin: filepath.Join(t.TempDir(), "it's here"), clips: t.TempDir()}
	testkit.FFmpeg(t, ref, "-f null", "unused") // skips without FFmpeg
	f.real, _ = exec.LookPath("ffmpeg")
	printed(t, "shim", f.bin)
	const lossless = " -c:v libx264 -preset ultrafast -qp 0 "
	f.mustRun(t, f.real, "ffmpeg -v error -r 24000/1001 -i '"+ref+"'"+lossless+"ref.mp4 ref.y4m ref.yuv -vf trim=start_frame=3,setpts=PTS-STARTPTS"+lossless+"shifted.mp4"+
		" && ffmpeg -v error -r 24000/1001 -i '"+dis+"'"+lossless+"dis.mp4"+lossless+"dis.mkv dis.yuv -frames:v 15"+lossless+"short.mp4 -frames:v 23"+lossless+"nearly.mp4"+
		" -vf framestep=2"+lossless+"half.mp4 -pix_fmt yuv420p10le"+lossless+"deep.mp4 -vf scale=64:48:flags=bicubic+accurate_rnd+bitexact"+lossless+"low.mp4")
	return f
}

// command is a shell's command line, for which ffmpeg is the stand-in, or another program if that is not "".
func (f standInFolder) command(program, line string) *exec.Cmd {
	if program != "" {
		line = `ffmpeg() { "$PROGRAM" "$@"; }; ` + line
	}
	cmd := exec.Command("bash", "-c", line)
	cmd.Dir, cmd.Env = f.clips, append(os.Environ(), "RUN_AS_COMMAND=1", "PATH="+f.bin+":"+os.Getenv("PATH"), "PROGRAM="+program, "VMAF_SHIM_FLAGS=--backend cpu")
	return cmd
}

func (f standInFolder) run(program, line string) (stdout, stderr string, code int) {
	var out, errOut strings.Builder
	cmd := f.command(program, line)
	cmd.Stdout, cmd.Stderr = &out, &errOut
	_ = cmd.Run()
	return out.String(), errOut.String(), cmd.ProcessState.ExitCode()
}

func (f standInFolder) mustRun(t *testing.T, program, line string) (stdout, stderr string) {
	t.Helper()
	stdout, stderr, code := f.run(program, line)
	if code != 0 {
		t.Fatalf("%s: exit %d\n%s", line, code, stderr)
	}
	return stdout, stderr
}

func needPublishedModels(t *testing.T) {
	if slices.ContainsFunc(vmafpipe.PublishedModels(), func(m vmafpipe.PublishedModel) bool { return m.Location == "" }) && os.Getenv("CI") == "" {
		t.Skip("needs the published models: run make models")
	}
}

const (
	direct, piped = false, true
	pipedNote     = "FFmpeg decodes and filters, because of"
	// BICUBIC stands for the tools' "bicubic". FFmpeg's values were recorded with these flags, under which it scales as we do on every CPU.
	exactBicubic = "bicubic+accurate_rnd+bitexact"

	abAV1Options = `libvmaf=shortest=true:ts_sync_mode=nearest:n_threads=2' -an -sn -dn -f null -`
	av1anInputs  = `ffmpeg -loglevel error -hide_banner -nostdin -y -thread_queue_size 1024 -r 60 -i dis.mkv -r 60 -i - <ref.y4m -filter_complex `
	av1anScale   = `scale=256x256:flags=BICUBIC:force_original_aspect_ratio=decrease,setpts=PTS-STARTPTS,setsar=1`
	av1anPlane   = `:log_fmt=json:n_threads=2:n_subsample=1:model='version=vmaf_v0.6.1':eof_action=endall`
	qualityStart = `ffmpeg -nostdin -nostats -y -threads 0 -r 23.98 -i ref.mp4 -r 23.98 -i low.mp4 -filter_complex "[0]settb=AVTB,setpts=PTS-STARTPTS[refaligned];` +
		`[refaligned]split=2[refscale][refpts];[1]settb=AVTB,setpts=PTS-STARTPTS[distaligned];[distaligned][refscale]scale=rw:rh:flags=BICUBIC[distpts];`
	qualityVMAF = `libvmaf='model=path=small.json:log_path=LOG:log_fmt=json:n_threads=0:n_subsample=1:shortest=1:repeatlast=0`
	easyStart   = `ffmpeg -y -hide_banner -stats -loglevel info -i dis.mp4 -i ref.mp4 -map 0:v -map 1:v -lavfi `
	easyModels  = `=log_fmt=json:model=version=vmaf_v0.6.1\\:name=vmaf_hd|version=vmaf_v0.6.1neg\\:name=vmaf_hd_neg|version=vmaf_v0.6.1\\:name=vmaf_hd_phone\\:enable_transform=true` +
		`:n_subsample=1:log_path=LOG:n_threads=2:shortest=0:feature=name=psnr' -f null -`
)

func pairOf(options, first, second, graph string) string {
	return "ffmpeg " + options + " -i " + first + " " + options + " -i " + second + ` -lavfi "` + graph + `" -f null -`
}

// calls are the command lines of ab-av1 0.11.7, Av1an, ffmpeg-quality-metrics 3.12.1 and easyVmaf, and then those of scripts.
// scores is what FFmpeg 8.1.2 with libvmaf 3.2 gives for them: its printed scores, and then the mean of the frames' vmaf in each log.
// A call with like is held to FFmpeg's scores for that other command line.
var calls = []struct {
	name       string
	piped      bool
	line, like string
	scores     string
}{
	{name: "ab-av1 vmaf", line: `ffmpeg -r 25 -i dis.mkv -r 25 -i ref.mp4 -filter_complex '[0:v]format=yuv420p,setpts=PTS-STARTPTS,settb=AVTB[dis];` +
		`[1:v]format=yuv420p,setpts=PTS-STARTPTS,settb=AVTB[ref];[dis][ref]` + abAV1Options, scores: "87.899002"},
	{name: "ab-av1 vmaf, deeper and scaled", line: `ffmpeg -r 25 -i deep.mp4 -r 25 -i ref.mp4 -filter_complex '[0:v]format=yuv420p10le,scale=-1:192:flags=BICUBIC,setpts=PTS-STARTPTS,settb=AVTB[dis];` +
		`[1:v]format=yuv420p10le,scale=-1:192:flags=BICUBIC,setpts=PTS-STARTPTS,settb=AVTB[ref];[dis][ref]` + abAV1Options, scores: "76.545158"},
	{name: "ab-av1 vmaf, filtered", piped: true, line: `ffmpeg -i dis.mkv -i ref.mp4 -filter_complex '[0:v]format=yuv420p,setpts=PTS-STARTPTS,settb=AVTB[dis];` +
		`[1:v]format=yuv420p,vflip,vflip,setpts=PTS-STARTPTS,settb=AVTB[ref];[dis][ref]` + abAV1Options, scores: "87.899002"},
	{name: "Av1an", line: av1anInputs + `"[0:v]` + av1anScale + `[distorted];[1:v]` + av1anScale + `[ref];[distorted][ref]libvmaf=log_fmt='json':eof_action=endall:log_path=LOG` +
		`:model='version=vmaf_v0.6.1\:motion.motion_force_zero=true':n_threads=2" -f null -`, scores: "72.642311"},
	{name: "Av1an, every second frame", piped: true, line: strings.Replace(av1anInputs, "dis.mkv", "half.mp4", 1) + `"[0:v]` + av1anScale + `[distorted];[1:v]select=not(mod(n\,2)),setpts=0.5000*PTS,` + av1anScale +
		`[ref];[distorted][ref]libvmaf=log_fmt='json':eof_action=endall:log_path=LOG:n_threads=2" -f null -`, scores: "78.657016"},
	{name: "Av1an, weighted", piped: true, line: av1anInputs + `"[1:v]format=yuv420p[ref];[0:v]format=yuv420p[dis];[dis]extractplanes=y+u+v[dis_y][dis_u][dis_v];[ref]extractplanes=y+u+v[ref_y][ref_u][ref_v];` +
		`[dis_y][ref_y]libvmaf=log_path=LOG1` + av1anPlane + `[vmaf_y_out];[dis_u][ref_u]libvmaf=log_path=LOG2` + av1anPlane + `[vmaf_u_out];[dis_v][ref_v]libvmaf=log_path=LOG3` + av1anPlane +
		`[vmaf_v_out]" -map '[vmaf_y_out]' -map '[vmaf_u_out]' -map '[vmaf_v_out]' -an -sn -dn -f null -`, scores: "88.471336 89.351566 88.221348"},
	{name: "ffmpeg-quality-metrics", line: qualityStart + `[distpts][refpts]` + qualityVMAF + `'" -an -f null /dev/null`, scores: "41.760316 41.760316"},
	{name: "easyVmaf", piped: true, line: easyStart + `'[0:v]scale=192:108:flags=BICUBIC[input0_0];[input0_0]fps=fps=23.97602[input0_1];` +
		`[1:v]scale=192:108:flags=BICUBIC[input1_0];[input1_0]fps=fps=23.97602[input1_1];[input0_1][input1_1]libvmaf` + easyModels, scores: "84.739944 81.929873 97.305271 81.929873"},
	{name: "easyVmaf --gpu", piped: true, line: easyStart + `'[0:v]fps=fps=23.97602[a];[a]format=yuv420p[b];[b]setparams=colorspace=unknown:range=unknown[c];[c]hwupload_cuda[d];` +
		`[1:v]fps=fps=23.97602[e];[e]format=yuv420p[f];[f]setparams=colorspace=unknown:range=unknown[g];[g]hwupload_cuda[h];[d][h]libvmaf_cuda` + easyModels,
		like: easyStart + `'[0:v][1:v]libvmaf` + easyModels, scores: "87.899002 85.747883 98.855353 85.747883"},

	{name: "plain", line: pairOf("", "dis.mp4", "ref.mp4", "libvmaf"), scores: "87.899002"},
	{name: "on the card", line: pairOf("-hwaccel cuda -hwaccel_output_format cuda", "dis.mp4", "ref.mp4", "[0:v]scale_cuda=format=yuv420p[a];[1:v]scale_cuda=format=yuv420p[b];[a][b]libvmaf_cuda"),
		like: pairOf("", "dis.mp4", "ref.mp4", "libvmaf"), scores: "87.899002"},
	{name: "rounded times", line: pairOf("", "dis.mkv", "ref.mp4", "libvmaf"), like: pairOf("-r 25", "dis.mkv", "ref.mp4", "libvmaf"), scores: "87.899002"},
	{name: "rounded times, by pipe", piped: true, line: pairOf("-t 9", "dis.mkv", "ref.mp4", "libvmaf=shortest=1"), like: pairOf("-r 25", "dis.mkv", "ref.mp4", "libvmaf"), scores: "87.899002"},
	{name: "labels before the chain", line: pairOf("", "ref.mp4", "dis.mp4", "[0]null,[1]libvmaf=LOG:json:min"), scores: "83.394086 87.899002"},
	{name: "a chain, by pipe", piped: true, line: pairOf("", "ref.mp4", "dis.mp4", "[1]hflip[a];[0]hflip,[a]libvmaf=pool=harmonic_mean:n_subsample=3"), scores: "87.677273"},
	{name: "raw", line: pairOf("-s 128x96 -pix_fmt yuv420p", "dis.yuv", "ref.yuv", "libvmaf=pool=harmonic_mean:n_subsample=3"), scores: "87.438955"},
	{name: "crops", line: pairOf("", "dis.mp4", "ref.mp4", "[0]crop=101:ih-21,crop=96:64:y=3[a];[1]crop=101:ih-21,crop=96:64:y=3[b];[a][b]libvmaf"), scores: "87.973405"},
	{name: "CAMBI after scaling", line: pairOf("", "dis.mp4", "ref.mp4", "[0]scale=384:-2:BICUBIC[a];[1]scale=384:-2:BICUBIC[b];[a][b]libvmaf=model=version=vmaf_v1.0.16_3d0h"), scores: "74.767473"},
	{name: "another scaler", piped: true, line: pairOf("", "low.mp4", "ref.mp4", "[0]scale=128:96:flags=lanczos+accurate_rnd+bitexact[a];[a][1]libvmaf"), scores: "76.187353"},
	{name: "a deeper encode", line: pairOf("", "deep.mp4", "ref.mp4", "libvmaf"), scores: "87.899002"},
	{name: "a deeper reference", piped: true, line: pairOf("", "ref.mp4", "deep.mp4", "libvmaf"), scores: "91.820689"},
	{name: "an excerpt", piped: true, line: pairOf("-ss 0.25 -t 0.5", "dis.mp4", "ref.mp4", "libvmaf"), scores: "88.358517"},
	{name: "-frames", line: "ffmpeg -i dis.mp4 -i ref.mp4 -lavfi libvmaf -frames:v 15 -f null -", like: pairOf("", "short.mp4", "ref.mp4", "libvmaf=shortest=1"), scores: "87.848418"},
	{name: "the output's -t", piped: true, line: "ffmpeg -i dis.mp4 -i ref.mp4 -lavfi libvmaf -t 0.6 -f null -", like: pairOf("", "short.mp4", "ref.mp4", "libvmaf=shortest=1"), scores: "87.848418"},
	{name: "a late reference", piped: true, line: pairOf("", "dis.mp4", "ref.mp4", "[1]trim=start_frame=5[r];[0][r]libvmaf=repeatlast=0"), scores: "87.807771"},
	{name: "shortest", line: pairOf("", "short.mp4", "ref.mp4", "libvmaf=eof_action=endall"), scores: "87.848418"},
	{name: "pass", piped: true, line: pairOf("-t 9", "ref.mp4", "short.mp4", "libvmaf=eof_action=pass"), scores: "91.703610"},
	{name: "repeat", piped: true, line: pairOf("", "nearly.mp4", "ref.mp4", "libvmaf=eof_action=repeat"), scores: "85.890859"},
	{name: "half the rate", piped: true, line: pairOf("", "half.mp4", "ref.mp4", "libvmaf"), scores: "85.493853"},
	{name: "a pipe by name", piped: true, line: pairOf("", "dis.mp4", "<(cat ref.y4m)", "libvmaf"), scores: "87.899002"},
	{name: "standard input, by pipe", piped: true, line: pairOf("", "deep.mp4", "-", "[1]scale=iw:ih[r];[0]format=yuv420p[d];[d][r]libvmaf") + " <ref.y4m", scores: "87.899002"},
	{name: "-vf", piped: true, line: `ffmpeg -i dis.mp4 -vf "movie=ref.mp4[r];[in][r]libvmaf[out]" -f null -`, like: pairOf("", "dis.mp4", "ref.mp4", "libvmaf"), scores: "87.899002"},
	{name: "a graph in a file", line: `echo libvmaf >LOG.txt; ffmpeg -i dis.mp4 -i ref.mp4 -/filter_complex LOG.txt -f null -`, scores: "87.899002"},
	{name: "old options", line: pairOf("", "low.mp4", "ref.mp4", "[0][1]scale2ref=flags=BICUBIC,libvmaf=phone_model=1:psnr=1"),
		like: pairOf("", "low.mp4", "ref.mp4", "[0]scale=128:96:BICUBIC[a];[a][1]libvmaf=model=version=vmaf_v0.6.1\\\\\\\\:enable_transform=true"), scores: "91.212081"},
}

// scoresOf runs a call, in which LOG stands for a path, and returns its scores.
func (f standInFolder) scoresOf(t *testing.T, program, line, bicubic string) (scores []float64, stderr string) {
	log := filepath.Join(t.TempDir(), "log")
	_, stderr = f.mustRun(t, program, strings.NewReplacer("BICUBIC", bicubic, "LOG", log).Replace(line))
	for _, m := range regexp.MustCompile(`VMAF score: (.*)\n`).FindAllStringSubmatch(stderr, -1) {
		score, err := strconv.ParseFloat(m[1], 64)
		testkit.Must(t, err)
		scores = append(scores, score)
	}
	logs, _ := filepath.Glob(log + "*")
	for _, path := range slices.DeleteFunc(logs, func(path string) bool { return strings.HasSuffix(path, ".txt") }) {
		var parsed struct {
			Frames []struct {
				FrameNum int
				Metrics  map[string]float64
			}
		}
		data, _ := os.ReadFile(path)
		testkit.Must(t, json.Unmarshal(data, &parsed))
		sum := 0.0
		for n, frame := range parsed.Frames {
			if sum += frame.Metrics["vmaf"] + frame.Metrics["vmaf_hd_neg"]; frame.FrameNum != n {
				t.Errorf("frame %d has the number %d", n, frame.FrameNum)
			}
		}
		scores = append(scores, sum/float64(len(parsed.Frames)))
	}
	return scores, stderr
}

// With LIBVMAF_FFMPEG naming an FFmpeg that has libvmaf, this also checks that the recorded scores are its.
func TestRecordedCallsGiveFFmpegsScores(t *testing.T) {
	needPublishedModels(t)
	f := newStandInFolder(t)
	data, err := os.ReadFile(strings.TrimPrefix(model, "path="))
	testkit.Must(t, cmp.Or(err, os.WriteFile(filepath.Join(f.clips, "small.json"), data, 0o666)))
	for i, c := range calls {
		t.Run(strconv.Itoa(i), func(t *testing.T) {
			t.Parallel()
			check := func(who string, got []float64, within float64) {
				if !slices.EqualFunc(got, strings.Fields(c.scores), func(got float64, text string) bool {
					want, err := strconv.ParseFloat(text, 64)
					return err == nil && math.Abs(got-want) <= within
				}) {
					t.Errorf("%s: %s gives %.6f, and %s is recorded", c.name, who, got, c.scores)
				}
			}
			if oracle := os.Getenv("LIBVMAF_FFMPEG"); oracle != "" {
				theirs, _ := f.scoresOf(t, oracle, cmp.Or(c.like, c.line), exactBicubic)
				check("FFmpeg", theirs, 0.01) // libvmaf's SIMD code strays by processor
			}
			ours, stderr := f.scoresOf(t, "", c.line, map[bool]string{direct: "bicubic", piped: exactBicubic}[c.piped])
			check("the stand-in", ours, 0.001)
			if strings.Contains(c.line, "-loglevel error") {
				if stderr != "" {
					t.Errorf("%s prints %q", c.name, stderr)
				}
				_, stderr = f.scoresOf(t, "", strings.Replace(c.line, "-loglevel error", "", 1), "bicubic")
			}
			if strings.Contains(stderr, pipedNote) != c.piped {
				t.Errorf("%s takes the wrong way:\n%s", c.name, stderr)
			}
		})
	}
}
