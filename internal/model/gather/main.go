// Command gather copies the published models into a folder and into the
// user's cache, for the build. Models that cannot be had are no failure.
//
// Usage: gather DESTINATION [FOLDER TO LOOK IN ...]
package main

import (
	"context"
	"fmt"
	"log"
	"os"

	"github.com/vmaf-pipe/vmaf-pipe/internal/model"
)

func main() {
	store := model.DefaultStore()
	store.Folders = append(store.Folders, os.Args[2:]...)
	found := 0
	for _, p := range model.Catalog {
		data, err := store.Get(context.Background(), p)
		if err != nil {
			store.URL = "" // one failed download is enough to wait for
			continue
		}
		found++
		if err := model.Save(os.Args[1], p, data); err != nil {
			log.Fatal(err)
		}
		if store.Cache != "" {
			_ = model.Save(store.Cache, p, data) // the cache only serves builds that embed no models
		}
	}
	fmt.Printf("Models: %d of %d built in\n", found, len(model.Catalog))
}
