package main

import (
	"context"
	"fmt"
	"io"
	"strings"

	"github.com/vmaf-pipe/vmaf-pipe/internal/fault"
)

var shells = map[string]func(w io.Writer, scoring commandOutline, others []commandOutline){
	"bash": completeBash, "zsh": completeZsh, "fish": completeFish,
}

const completionHelp = `vmaf-pipe completion prints a script that completes commands, flags and values.

  source <(vmaf-pipe completion bash)
  source <(vmaf-pipe completion zsh)
  vmaf-pipe completion fish | source
`

func printCompletion(ctx context.Context, args []string, stdout, _ io.Writer) error {
	var script strings.Builder
	switch name := strings.Join(args, " "); {
	case name == "--help":
		script.WriteString(completionHelp)
	case shells[name] == nil:
		return fault.Usage("completion takes the name of a shell: bash, zsh or fish")
	default:
		scoring, others := outline(ctx)
		shells[name](&script, scoring, others)
	}
	_, err := io.WriteString(stdout, script.String())
	return err
}

// operands are the words that a command takes besides flags; nil means files.
func (c commandOutline) operands() []string {
	if c.name == "completion" {
		return []string{"bash", "zsh", "fish"}
	}
	return nil
}

func names(list []commandOutline) (all []string) {
	for _, c := range list {
		all = append(all, c.name)
	}
	return all
}

const bashScript = `# bash completion for vmaf-pipe
_vmaf_pipe() {
  local word=${COMP_WORDS[COMP_CWORD]} before=${COMP_WORDS[COMP_CWORD-1]} command='' flags='' words='' files=''
  ((COMP_CWORD > 1)) && command=${COMP_WORDS[1]}
  # bash splits --flag=value into three words.
  if [[ $word == = ]]; then word=''; elif [[ $before == = ]]; then before=${COMP_WORDS[COMP_CWORD-2]}; fi
  case $command in
%s  esac
  [[ $word == -* ]] && words=$flags files=''
  COMPREPLY=()
  if [[ $files ]]; then
    compopt -o default
  else
    IFS=$'\n' read -r -d '' -a COMPREPLY < <(compgen -W "$words" -- "$word")
  fi
  return 0
}
complete -F _vmaf_pipe vmaf-pipe
`

func completeBash(w io.Writer, scoring commandOutline, others []commandOutline) {
	offer := func(words []string, files bool) string {
		if files {
			return "files=yes"
		}
		return "words='" + strings.Join(words, " ") + "'"
	}
	var cases strings.Builder
	write := func(pattern string, c commandOutline, otherwise string) {
		var flags []string
		fmt.Fprintf(&cases, "  %s)\n    case $before in\n", pattern)
		for _, f := range c.flags {
			if flags = append(flags, "--"+f.long); f.value != "" {
				fmt.Fprintf(&cases, "    %s) %s ;;\n", strings.Join(f.spellings(), "|"), offer(f.choices(), f.takesPath()))
			}
		}
		fmt.Fprintf(&cases, "    *) %s ;;\n    esac\n    flags='%s' ;;\n", otherwise, strings.Join(flags, " "))
	}
	for _, c := range others {
		write(c.name, c, offer(c.operands(), c.operands() == nil))
	}
	write("*", scoring, "((COMP_CWORD == 1)) && "+offer(names(others), false))
	fmt.Fprintf(w, bashScript, cases.String())
}

const zshScript = `#compdef vmaf-pipe
_vmaf-pipe() {
  local command
  (( CURRENT > 2 )) && command=$words[2]
  case $command in
%s  esac
}
if [[ $funcstack[1] == _vmaf-pipe ]]; then _vmaf-pipe "$@"; else compdef _vmaf-pipe vmaf-pipe; fi
`

func completeZsh(w io.Writer, scoring commandOutline, others []commandOutline) {
	escape := strings.NewReplacer(`\`, `\\`, "[", `\[`, "]", `\]`, ":", `\:`, "'", `'\''`).Replace
	action := func(words []string, files bool) string {
		if files {
			return "_files"
		}
		return "(" + strings.Join(words, " ") + ")"
	}
	var cases strings.Builder
	write := func(c commandOutline, operands string) {
		cases.WriteString("    _arguments -s \\\n")
		for _, f := range c.flags {
			for _, spelling := range f.spellings() {
				// The star lets a flag be repeated. A value may be joined to a long one by =, and to a short one directly.
				joint, value := "", ""
				if f.value != "" {
					joint, value = "+", ":"+escape(f.value)+":"+action(f.choices(), f.takesPath())
				}
				if value != "" && strings.HasPrefix(spelling, "--") {
					joint = "="
				}
				fmt.Fprintf(&cases, "      '*%s%s[%s]%s' \\\n", spelling, joint, escape(f.about), value)
			}
		}
		fmt.Fprintf(&cases, "      '%s' ;;\n", operands)
	}
	for _, c := range others {
		fmt.Fprintf(&cases, "  %s)\n    shift words && (( CURRENT-- ))\n", c.name)
		write(c, "*:argument:"+action(c.operands(), c.operands() == nil))
	}
	cases.WriteString("  *)\n")
	write(scoring, "1::command:"+action(names(others), false))
	fmt.Fprintf(w, zshScript, cases.String())
}

const fishHead = `# fish completion for vmaf-pipe
function __vmaf_pipe_runs
    set -l words (commandline -opc)
    contains -- "$words[2]" $argv
end
`

func completeFish(w io.Writer, scoring commandOutline, others []commandOutline) {
	escape := strings.NewReplacer(`\`, `\\`, "'", `\'`).Replace
	complete := func(condition, rest string) { fmt.Fprintf(w, "complete -c vmaf-pipe -n '%s' %s\n", condition, rest) }
	write := func(condition string, c commandOutline) {
		for _, f := range c.flags {
			rest := "-l " + f.long
			if f.short != "" {
				rest += " -s " + f.short
			}
			if f.takesPath() {
				rest += " -r -F"
			} else if f.value != "" {
				rest += " -x -a '" + strings.Join(f.choices(), " ") + "'"
			}
			complete(condition, rest+" -d '"+escape(f.about)+"'")
		}
	}
	fmt.Fprint(w, fishHead)
	scores := "not __vmaf_pipe_runs " + strings.Join(names(others), " ")
	complete(scores, "-f")
	write(scores, scoring)
	for _, c := range others {
		complete("test (count (commandline -opc)) = 1", "-a "+c.name+" -d '"+escape(c.about)+"'")
		if words := c.operands(); words != nil {
			complete("__vmaf_pipe_runs "+c.name, "-f -a '"+strings.Join(words, " ")+"'")
		}
		write("__vmaf_pipe_runs "+c.name, c)
	}
}
