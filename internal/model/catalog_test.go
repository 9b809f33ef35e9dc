package model

import "testing"

func TestEveryNameFindsItsModel(t *testing.T) {
	sums := map[string]bool{}
	for _, p := range Catalog {
		for _, name := range []string{p.Version, p.Short} {
			if found, _ := Lookup(name); found != p {
				t.Errorf("%s finds %s, want %s", name, found.Version, p.Version)
			}
		}
		if len(p.SHA256) != 64 || sums[p.SHA256] {
			t.Errorf("%s has no checksum of its own", p.Version)
		}
		sums[p.SHA256] = true
	}
}
