//go:build unix

package sdk

import (
	"os"
	"os/exec"
	"testing"

	"example.com/usher/internal/testenv"
	"example.com/usher/internal/web/webtest"
)

func TestPython(t *testing.T) {
	t.Parallel()
	python := testenv.Program(t, "python3")
	testenv.Program(t, "pyproject-build")
	if exec.Command(python, "-c", "import pip; from typing import Unpack").Run() != nil {
		testenv.Missing(t, "Python 3.11 with pip")
	}
	app := t.TempDir()
	output(t, exec.Command(python, "-m", "pip", "install", "--no-index", "--disable-pip-version-check", "--target", app, build(t, "python")))
	webtest.Must(t, os.CopyFS(app, os.DirFS("python/tests")))
	startShop(t).test(t, app, python, "-m", "unittest", "test_client")
}
