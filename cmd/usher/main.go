// Usher is a self-hosted personalization engine for web sites.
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
