package main

import (
	"context"
	"fmt"
	"io"

	vmafpipe "github.com/vmaf-pipe/vmaf-pipe"
	"github.com/vmaf-pipe/vmaf-pipe/internal/fault"
)

// printTable runs a command that takes no arguments and prints columns.
func printTable(args []string, stdout io.Writer, rows func(w io.Writer)) error {
	if len(args) > 0 {
		return fault.Usage("this command takes no arguments, but got %q", args[0])
	}
	_, err := stdout.Write(table(rows))
	return err
}

func listDevices(_ context.Context, args []string, stdout, _ io.Writer) error {
	return printTable(args, stdout, func(w io.Writer) {
		fmt.Fprintln(w, "BACKEND\tDEVICE\tSTATUS")
		for _, d := range vmafpipe.Devices() {
			device, status := "-", "usable"
			if d.Name != "" {
				device = fmt.Sprintf("%d: %s", d.Index, d.Name)
			}
			if d.Err != nil {
				status = fmt.Sprint("not usable: ", d.Err)
			}
			if d.Note != "" {
				status += " (" + d.Note + ")"
			}
			fmt.Fprintf(w, "%s\t%s\t%s\n", d.Backend, device, status)
		}
	})
}

func listModels(_ context.Context, args []string, stdout, _ io.Writer) error {
	return printTable(args, stdout, func(w io.Writer) {
		fmt.Fprintln(w, "NAME\tVERSION\tFOR\tWHERE")
		for _, m := range vmafpipe.PublishedModels() {
			if m.Location == "" {
				m.Location = "not here: downloaded on first use"
			}
			fmt.Fprintf(w, "%s\t%s\t%s\t%s\n", m.ShortName, m.Version, m.Description, m.Location)
		}
	})
}
