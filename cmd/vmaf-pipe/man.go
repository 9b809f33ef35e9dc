package main

import (
	"context"
	"fmt"
	"io"
	"os"
	"strconv"
	"strings"
	"time"

	vmafpipe "github.com/vmaf-pipe/vmaf-pipe"
	"github.com/vmaf-pipe/vmaf-pipe/internal/fault"
)

const manHead = `.TH VMAF\-PIPE 1 %s "vmaf\-pipe %s" "User Commands"
.SH NAME
vmaf\-pipe \- score a video against its reference with VMAF
.SH SYNOPSIS
.B vmaf\-pipe
.BI \-i " REFERENCE"
.BI \-i " DISTORTED"
.RI [ FLAGS ]
.br
.B vmaf\-pipe
.I COMMAND
.RI [ ARGUMENTS ]
.SH DESCRIPTION
`

const manFoot = `.SH SEE ALSO
The manual, with log formats and environment variables, is installed in
.IR share/doc/vmaf\-pipe/docs .
.PP
.BR ffmpeg (1)
`

func printMan(ctx context.Context, args []string, stdout, _ io.Writer) error {
	if len(args) > 0 {
		return fault.Usage("man takes no arguments, but got %q; read its output with: vmaf-pipe man | man -l -", args[0])
	}
	date := time.Now()
	if seconds, err := strconv.ParseInt(os.Getenv("SOURCE_DATE_EPOCH"), 10, 64); err == nil {
		date = time.Unix(seconds, 0).UTC()
	}
	var page strings.Builder
	fmt.Fprintf(&page, manHead, date.Format(time.DateOnly), roff(vmafpipe.Version()))
	scoring, others := outline(ctx)
	writeRoff(&page, scoring.help)
	for _, c := range others {
		if len(c.help) > 0 {
			fmt.Fprintf(&page, ".SH THE %s COMMAND\n", strings.ToUpper(c.name))
			writeRoff(&page, c.help)
		}
	}
	_, err := io.WriteString(stdout, page.String()+manFoot)
	return err
}

// roff escapes text, so that it is no request and its commands can be pasted.
var roff = strings.NewReplacer(`\`, `\e`, "-", `\-`, "'", `\(aq`, "`", `\(ga`, `"`, `\(dq`, "^", `\(ha`, "~", `\(ti`).Replace

// writeRoff sets a help text: headings, flags and commands, indented examples, and paragraphs.
func writeRoff(page *strings.Builder, help []string) {
	opening := "" // what the next text starts with
	for _, line := range help {
		f, isFlag := flagIn(line)
		switch command := commandLine.FindStringSubmatch(line); {
		case line == "":
			opening = ".PP\n"
			continue
		case isFlag:
			fmt.Fprintf(page, ".TP\n\\fB%s\\fR", roff(strings.Join(f.spellings(), ", ")))
			if f.value != "" {
				fmt.Fprintf(page, ` \fI%s\fR`, roff(f.value))
			}
			fmt.Fprintf(page, "\n\\&%s\n", roff(f.about))
		case command != nil:
			fmt.Fprintf(page, ".TP\n.B %s\n\\&%s\n", command[1], roff(command[2]))
		case line[0] == ' ':
			fmt.Fprintf(page, "%s.nf\n%s\n.fi\n", opening, roff(line))
		case opening != "" && strings.HasSuffix(line, ":") && len(strings.Fields(line)) <= 4:
			fmt.Fprintf(page, ".SS %s\n", roff(strings.TrimSuffix(line, ":")))
		default:
			fmt.Fprintf(page, "%s\\&%s\n", opening, roff(line))
		}
		opening = ""
	}
}
