// Package sdk tests the JavaScript package, the Python package and the WordPress
// plug-in in this folder. Each is built, installed elsewhere, and run against the program.
package sdk
