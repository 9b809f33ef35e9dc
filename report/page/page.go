package page

import (
	"bufio"
	"crypto/sha256"
	"embed"
	"encoding/base64"
	"fmt"
	"html/template"
	"io"
	"strings"
)

// The folder uplot holds release 1.6.32 of that chart library, unchanged.
//
//go:embed assets/*.js assets/*.css assets/*.html assets/uplot/*.min.*
var assets embed.FS

// scripts share one scope, in this order.
var scripts = []string{"uplot/uPlot.iife.min.js", "data.js", "chart.js", "timeline.js", "distribution.js", "ladder.js", "viewer.js", "main.js"}

// Write writes the page.
func Write(w io.Writer, r Report) error {
	v, err := newView(r)
	if err != nil {
		return err
	}
	script, err := bundle(scripts...)
	if err != nil {
		return err
	}
	style, err := bundle("uplot/uPlot.min.css", "page.css")
	if err != nil {
		return err
	}
	// The browser itself then refuses any other script, and any request.
	sum := sha256.Sum256([]byte(script))
	v.Policy = fmt.Sprintf("default-src 'none'; img-src data:; style-src 'unsafe-inline'; script-src 'sha256-%s'", base64.StdEncoding.EncodeToString(sum[:]))
	v.Script, v.Style = template.JS(script), template.CSS(style)

	page, err := template.New("page.html").Funcs(formats).ParseFS(assets, "assets/page.html")
	if err != nil {
		return err
	}
	buffered := bufio.NewWriter(w)
	if err := page.Execute(buffered, v); err != nil {
		return err
	}
	return buffered.Flush()
}

// bundle joins some assets.
func bundle(names ...string) (text string, _ error) {
	for _, name := range names {
		data, err := assets.ReadFile("assets/" + name)
		if err != nil {
			return "", err
		}
		text += "\n" + string(data)
	}
	// A browser drops carriage returns before it hashes a script.
	return strings.ReplaceAll(text, "\r", ""), nil
}
