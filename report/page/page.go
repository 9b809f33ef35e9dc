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

// Write writes the page.
func Write(w io.Writer, r Report) error {
	v, err := newView(r)
	if err != nil {
		return err
	}
	return write(w, "page.html", v, &v.shell, "series.js", "timeline.js", "cursor.js", "distribution.js", "gates.js", "viewer.js", "main.js")
}

// shell is what every page has around its content.
type shell struct {
	Policy string
	Script template.JS
	Style  template.CSS
}

// write fills a view's shell, and then its template. The scripts share one scope, in their order, after those that all pages have.
func write(w io.Writer, name string, view any, s *shell, scripts ...string) error {
	script, err := bundle(append([]string{"uplot/uPlot.iife.min.js", "common.js", "chart.js", "curves.js"}, scripts...)...)
	if err != nil {
		return err
	}
	style, err := bundle("uplot/uPlot.min.css", "page.css")
	if err != nil {
		return err
	}
	// The browser itself then refuses any other script, and any request.
	sum := sha256.Sum256([]byte(script))
	s.Policy = fmt.Sprintf("default-src 'none'; img-src data:; style-src 'unsafe-inline'; script-src 'sha256-%s'", base64.StdEncoding.EncodeToString(sum[:]))
	s.Script, s.Style = template.JS(script), template.CSS(style)

	page, err := template.New(name).Funcs(formats).ParseFS(assets, "assets/*.html")
	if err != nil {
		return err
	}
	buffered := bufio.NewWriter(w)
	if err := page.Execute(buffered, view); err != nil {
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
