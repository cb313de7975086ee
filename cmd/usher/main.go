// Usher learns from a web site's traffic, and adapts the site to each visitor.
package main

import (
	"os"

	"example.com/usher/internal/cli"
)

func main() {
	if os.Getenv("GOGC") == "" {
		paceCollector()
	}
	os.Exit(cli.Main())
}
