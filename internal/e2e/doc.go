// Package e2e tests Usher as it is run: as separate processes on real
// databases, which the tests kill, fill, cut off and restore.
package e2e
